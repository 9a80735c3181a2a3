#include "Intake/Pieces.h"
#include "Common/Messages.h"
#include "Intake/Cells.h"
#include "Intake/Tables.h"

#include <vtkDataObjectTreeIterator.h>
#include <vtkPartitionedDataSet.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

#include <array>

namespace arete {
namespace {

// Its sizes, and a few points.
std::string Outline(vtkDataObject *block) {
  std::string outline;
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW})
    Append(outline, block->GetNumberOfElements(kind));
  auto *data = vtkDataSet::SafeDownCast(block);
  for (int third = 0; data && data->GetNumberOfPoints() > 0 && third <= 3; third++) {
    std::array<double, 3> point{};
    data->GetPoint((data->GetNumberOfPoints() - 1) * third / 3, point.data());
    Append(outline, point);
  }
  return outline;
}

std::vector<vtkAbstractArray *> DefiningArrays(vtkDataObject *data) {
  std::vector<vtkAbstractArray *> arrays;
  std::vector<vtkCellArray *> lists;
  if (auto *table = vtkTable::SafeDownCast(data))
    for (vtkIdType i = 0; i < table->GetNumberOfColumns(); i++)
      arrays.push_back(table->GetColumn(i));
  if (auto *points = vtkPointSet::SafeDownCast(data); points && points->GetPoints())
    arrays.push_back(points->GetPoints()->GetData());
  if (auto *surface = vtkPolyData::SafeDownCast(data))
    lists = {surface->GetVerts(), surface->GetLines(), surface->GetPolys(), surface->GetStrips()};
  if (auto *grid = vtkUnstructuredGrid::SafeDownCast(data); grid && grid->GetCells())
    lists = {grid->GetCells()};
  for (vtkCellArray *cells : lists)
    arrays.push_back(cells->GetConnectivityArray());
  if (auto *set = vtkDataSet::SafeDownCast(data))
    for (vtkAbstractArray *ghosts : {set->GetPointGhostArray(), set->GetCellGhostArray()})
      if (ghosts)
        arrays.push_back(ghosts);
  return arrays;
}

std::string Contents(vtkDataObject *block) {
  std::string hashes;
  for (vtkAbstractArray *array : DefiningArrays(block))
    Append(hashes, std::hash<std::string>()(Packed(array)));
  return hashes;
}

// Keeps the blocks that all ranks describe alike.
void KeepAlike(const Team &team, std::string (*describe)(vtkDataObject *),
               std::vector<Block> &blocks) {
  std::string message;
  for (const Block &block : blocks)
    Append(message, std::hash<std::string>()(describe(block.Data) + std::to_string(block.Id) + " " +
                                             std::to_string(block.Partition)));
  std::map<size_t, int> ranks;
  for (const size_t hash : team.GatherItems<size_t>(message))
    ranks[hash]++;
  const std::vector<size_t> own = ItemsIn<size_t>(message);
  std::vector<Block> alike;
  for (size_t i = 0; i < own.size(); i++)
    if (ranks[own[i]] == team.Count())
      alike.push_back(blocks[i]);
  blocks = alike;
}

std::string WithoutPoints(vtkDataObject *data, const std::string &filter) {
  auto *table = vtkTable::SafeDownCast(data);
  const std::string cause =
      filter + " needs data with points, and the input is a " + data->GetClassName() + ". ";
  if (const std::string misread = table ? HowMisread(table) : ""; !misread.empty())
    return cause + misread + " Then apply Table To Points.";
  if (table && IsCaption(table))
    return cause + "It holds only text. Choose another input.";
  return cause + "Convert it first, for example with " +
         (table                      ? "Table To Points."
          : data->IsA("vtkMolecule") ? "Molecule To Lines."
                                     : "a Programmable Filter.");
}

} // namespace

vtkSmartPointer<vtkDataObject> WithoutRepeats(const Team &team, vtkDataObject *data) {
  if (!team.Several())
    return data;
  std::vector<Block> repeated = PiecesOf(team, data);
  KeepAlike(team, Outline, repeated);
  KeepAlike(team, Contents, repeated);
  if (team.Rank() == 0 || repeated.empty())
    return data;
  auto rest = vtk::TakeSmartPointer(data->NewInstance());
  auto *from = vtkCompositeDataSet::SafeDownCast(data),
       *to = vtkCompositeDataSet::SafeDownCast(rest);
  if (!from)
    return rest;
  to->CopyStructure(from);
  auto next = repeated.begin();
  auto leaf = vtk::TakeSmartPointer(from->NewIterator());
  for (leaf->InitTraversal(); !leaf->IsDoneWithTraversal(); leaf->GoToNextItem())
    if (next != repeated.end() && next->Data == leaf->GetCurrentDataObject())
      ++next;
    else
      to->SetDataSet(leaf, leaf->GetCurrentDataObject());
  return rest;
}

std::vector<Block> PiecesOf(const Team &team, vtkDataObject *data) {
  std::vector<Block> blocks = BlocksOf(data);
  auto *tree = vtkDataObjectTree::SafeDownCast(data);
  if (!team.Several() || !tree)
    return blocks;
  // As if each partitioned object had one partition.
  std::map<int32_t, int32_t> partitions;
  if (auto *whole = vtkPartitionedDataSet::SafeDownCast(data))
    partitions[0] = static_cast<int32_t>(whole->GetNumberOfPartitions());
  auto node = vtk::TakeSmartPointer(tree->NewTreeIterator());
  node->VisitOnlyLeavesOff();
  for (node->InitTraversal(); !node->IsDoneWithTraversal(); node->GoToNextItem())
    if (auto *whole = vtkPartitionedDataSet::SafeDownCast(node->GetCurrentDataObject()))
      partitions[static_cast<int32_t>(node->GetCurrentFlatIndex())] =
          static_cast<int32_t>(whole->GetNumberOfPartitions());
  auto next = partitions.begin();
  int32_t extra = 0;
  for (Block &block : blocks) {
    for (; next != partitions.end() && next->first + next->second < block.Id; ++next)
      extra += next->second - 1;
    block.Partition =
        next != partitions.end() && next->first < block.Id ? block.Id - next->first - 1 : 0;
    block.Id -= extra + block.Partition;
    block.Number -= extra + block.Partition;
  }
  return blocks;
}

std::vector<Block> DataSetsOf(const Team &team, vtkDataObject *data, const std::string &filter) {
  const std::vector<Block> all = PiecesOf(team, data);
  std::vector<Block> sets;
  std::copy_if(all.begin(), all.end(), std::back_inserter(sets),
               [](const Block &block) { return block.Set() != nullptr; });
  if (!team.Any(!sets.empty()) && !all.empty())
    throw UserError(WithoutPoints(all[0].Data, filter));
  return sets;
}

std::vector<Block> CopyDataSets(const Run &run, const std::string &filter) {
  CopyBlocks(run.Input, run.Output<vtkDataObject>(0));
  return DataSetsOf(run.Ranks, run.Output<vtkDataObject>(0), filter);
}

int KeepHighestDimension(const Team &team, std::vector<Block> &blocks) {
  std::map<int, std::vector<Block>> byDimension;
  for (const Block &block : blocks)
    byDimension[DimensionOf(block.Set())].push_back(block);
  const int highest = team.Most(byDimension.empty() ? 0 : byDimension.rbegin()->first);
  blocks = byDimension[highest];
  return highest;
}

bool HasSeveralBlocks(const Team &team, const std::vector<Block> &blocks) {
  const int32_t highest = team.Most(blocks.empty() ? 0 : blocks.back().Id);
  return team.Any(blocks.size() > 1 || (!blocks.empty() && blocks[0].Id != highest));
}

void KeepRowsOnFirst(const Team &team, vtkTable *table) {
  for (vtkIdType i = 0; team.Rank() > 0 && i < table->GetNumberOfColumns(); i++)
    table->GetColumn(i)->SetNumberOfTuples(0);
}

} // namespace arete
