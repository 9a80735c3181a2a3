#include "Intersection/vtkAreteMeshIntersections.h"

#include "Common/Progress.h"
#include "Common/Run.h"
#include "Intake/Arrays.h"
#include "Intake/Blocks.h"
#include "Intake/Identities.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Surfaces/InnerFaces.h"
#include "Intersection/PartNames.h"
#include "arete/mesh_intersections.h"

#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkTable.h>

#include <cmath>
#include <optional>

vtkStandardNewMacro(vtkAreteMeshIntersections);

namespace {

// One input, as the kernel takes it.
class Assembly {
public:
  Assembly(const arete::Run &run, bool isOther, const arete::ArrayChoice &partArray) {
    const arete::Team &team = run.Ranks;
    vtkDataObject *data = isOther ? run.Other : run.Input;
    this->Blocks = arete::InBlock(
        isOther, {}, [&] { return arete::DataSetsOf(team, data, "MeshIntersections"); });
    const auto grid = arete::Lattice::Of(team, this->Blocks);
    const bool isOneImage = grid && (!grid->OfVoxels || grid->Nested) && grid->IsTiled();
    const int32_t firstId =
        team.Reduced(this->Blocks.empty() ? INT32_MAX : this->Blocks[0].Id, ARETE_MINIMUM);
    const auto firsts = arete::FirstPartitions(team.Several() ? nullptr : data);
    for (const arete::Block &block : this->Blocks) {
      this->Labels.push_back(arete::InBlock(
          isOther, block, [&] { return LabelsOf(block.Set(), partArray, !isOther); }));
      this->Bodies.push_back(isOneImage               ? firstId
                             : firsts.count(block.Id) ? firsts.at(block.Id)
                                                      : block.Id);
    }
    arete::ProgressShare first{run.Execution, 0, 0.5};
    this->Faces = arete::FacesOfBodies(
        run, this->Blocks, grid, [&](size_t i, vtkIdType cell) { return this->PartOf(i, cell); },
        arete::Faces::Bare, first.Execution());
    bool hasFaces = false;
    for (size_t i = 0; i < this->Blocks.size(); i++) {
      this->Views.push_back(
          arete::InBlock(isOther, this->Blocks[i], [&] { return this->ViewOf(i); }));
      hasFaces |= this->Views[i].surface.polygons.count + this->Views[i].surface.strips.count > 0;
      // An image does not cut itself, although fine faces end on the edges of coarse ones.
      if (isOneImage && !run.Other && !this->Labels[i])
        this->Views[i].surface = {};
    }
    if (!team.Any(hasFaces) && team.Any(!this->Blocks.empty()))
      throw arete::UserError(
          std::string("MeshIntersections needs a surface, and ") +
          (isOther ? "Other" : "the input") +
          " has no faces. Make some first, for example with Tube or Glyph, or use "
          "Box Intersections.");
    this->HasLabels = team.Any(std::any_of(this->Labels.begin(), this->Labels.end(),
                                           [](vtkDataArray *labels) { return labels; }));
    this->Names = arete::NamesOfBlocks(team, data);
    this->Names[0] = isOther ? "Other" : "Input";
    if (team.Several())
      this->Identities.emplace(team, this->Blocks, vtkDataObject::CELL).Describe(this->Views);
  }

  arete_mesh_blocks View() const {
    return {this->Views.data(), static_cast<int>(this->Views.size())};
  }
  bool HasBlocks() const { return !this->Blocks.empty() && this->Blocks.back().Id != 0; }
  std::string NameOf(int64_t part) const {
    if (this->HasLabels)
      return std::to_string(part);
    const auto found = this->Names.find(static_cast<int32_t>(part));
    return found != this->Names.end() ? found->second : "Block " + std::to_string(part);
  }

  std::optional<arete::Identities> Identities;

private:
  static vtkDataArray *LabelsOf(vtkDataSet *data, const arete::ArrayChoice &choice, bool needed) {
    vtkDataArray *labels =
        choice.IsSet() ? data->GetCellData()->GetArray(choice.Name.c_str()) : nullptr;
    if (labels ? labels->GetNumberOfTuples() != data->GetNumberOfCells() : needed && choice.IsSet())
      throw arete::UserError("There is no numeric cell array named '" + choice.Name +
                             "'. Choose another for PartArray, or make one with Connectivity.");
    if (labels)
      arete::RequireScalar(labels, "PartArray");
    return labels;
  }

  // The kernel refuses labels that are no whole numbers.
  int64_t PartOf(size_t block, vtkIdType cell) const {
    return this->Labels[block] ? std::llround(this->Labels[block]->GetComponent(cell, 0))
                               : this->Bodies[block];
  }

  arete_mesh_block ViewOf(size_t block) {
    vtkDataSet *data = this->Blocks[block].Set();
    vtkPolyData *surface = this->Faces[block];
    arete_mesh_block view{};
    view.block_id = this->Blocks[block].Id;
    view.cell_count = data->GetNumberOfCells();
    view.ignored = arete::HiddenIn(this->Memory, data, true, true);
    view.surface = this->Memory.Surface(surface);
    view.cell_of_face = arete::CellsOfFaces(data, surface);
    if (this->Labels[block]) {
      view.parts = this->Memory.Values(this->Labels[block]);
    } else if (this->Bodies[block] != view.block_id) {
      const auto parts = arete::NewArray<int32_t>(nullptr, view.cell_count);
      arete::ForEach(view.cell_count,
                     [&](vtkIdType cell) { parts->SetValue(cell, this->Bodies[block]); });
      view.parts = this->Memory.ValuesOrNone(parts);
    }
    return view;
  }

  std::vector<arete::Block> Blocks;
  std::vector<vtkDataArray *> Labels;
  bool HasLabels = false;
  std::map<int32_t, std::string> Names;
  std::vector<int32_t> Bodies;
  std::vector<vtkSmartPointer<vtkPolyData>> Faces;
  std::vector<arete_mesh_block> Views;
  arete::Views Memory;
};

// Each line has two points of its own, and the columns of its pair.
void WriteCurves(arete_mesh_intersection_result &result, vtkTable *pairs, vtkPolyData *curves) {
  const vtkIdType count = result.line_count;
  curves->SetPoints(arete::AdoptPoints(result.line_ends, 2 * count));
  curves->SetLines(arete::SeparateCells(count, 2));
  vtkNew<vtkIdList> rows;
  std::copy_n(result.line_pairs, count, arete::NewIds(rows, count));
  for (vtkIdType i = 0; i < pairs->GetNumberOfColumns(); i++) {
    auto column = vtk::TakeSmartPointer(pairs->GetColumn(i)->NewInstance());
    column->SetName(pairs->GetColumnName(i));
    arete::SetLength(column, count);
    pairs->GetColumn(i)->GetTuples(rows, column);
    curves->GetCellData()->AddArray(column);
  }
}

void WriteParts(arete_mesh_intersection_result &result, const Assembly &first,
                const Assembly &second, vtkTable *parts) {
  const vtkIdType count = result.meeting_count;
  const auto addText = [&](const char *name, const auto &textOf) {
    vtkNew<vtkStringArray> column;
    column->SetName(name);
    column->SetNumberOfValues(count);
    for (vtkIdType row = 0; row < count; row++)
      column->SetValue(row, std::string(textOf(row)));
    parts->AddColumn(column);
  };
  static const char *const relations[] = {"Crosses", "Touches", "Contains", "Near"};
  static const char *const inner[] = {"", "First", "Second", "Both"};
  const int64_t *firsts = result.first_part, *seconds = result.second_part;
  parts->AddColumn(arete::Adopt(result.first_part, "First", count));
  parts->AddColumn(arete::Adopt(result.second_part, "Second", count));
  parts->AddColumn(arete::Adopt(result.pairs_of_meeting, "NumberOfPairs", count));
  addText("FirstName", [&](vtkIdType row) { return first.NameOf(firsts[row]); });
  addText("SecondName", [&](vtkIdType row) { return second.NameOf(seconds[row]); });
  addText("Relation", [&](vtkIdType row) { return relations[result.relations[row]]; });
  addText("Inner", [&](vtkIdType row) { return inner[result.inner[row]]; });
  parts->AddColumn(arete::Adopt(result.part_distances, "Distance", count));
  parts->AddColumn(arete::Adopt(result.depths, "Depth", count));
  parts->AddColumn(arete::Adopt(result.first_points, "FirstPoint", count, 3));
  parts->AddColumn(arete::Adopt(result.second_points, "SecondPoint", count, 3));
}

void WriteOutputs(arete::Run &run, const std::optional<arete::Identities> &identities,
                  arete_mesh_intersection_result &result, bool withBlocks) {
  auto *output = run.Output<vtkDataObject>(0);
  const std::vector<arete::Block> blocks = arete::CopyDataSets(run, "MeshIntersections");
  const auto onCells = [](const arete::Block &) { return vtkDataObject::CELL; };
  if (identities) {
    identities->FillCopies(result.counts);
    identities->FillCopies(result.degenerate);
    identities->FillCopies(result.distances);
    identities->WriteIds(blocks);
  }
  arete::SpreadOverBlocks(result.counts, "IntersectionCount", blocks, onCells);
  arete::SpreadOverBlocks(result.degenerate, "Degenerate", blocks, onCells);
  arete::SpreadOverBlocks(result.distances, "Distance", blocks, onCells);
  for (const arete::Block &block : blocks)
    block.Data->GetAttributes(vtkDataObject::CELL)->SetActiveScalars("IntersectionCount");
  arete::AddField(output->GetFieldData(), "NumberOfPairs", result.total_pair_count);

  auto *pairs = run.Output<vtkTable>(1);
  pairs->AddColumn(arete::Adopt(result.first, "First", result.pair_count));
  pairs->AddColumn(arete::Adopt(result.second, "Second", result.pair_count));
  if (withBlocks) {
    pairs->AddColumn(arete::Adopt(result.first_block, "FirstBlock", result.pair_count));
    pairs->AddColumn(arete::Adopt(result.second_block, "SecondBlock", result.pair_count));
  }
  WriteCurves(result, pairs, run.Output<vtkPolyData>(2));
}

} // namespace

vtkAreteMeshIntersections::vtkAreteMeshIntersections() {
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({nullptr, "vtkTable", "vtkPolyData", "vtkTable"});
}

void vtkAreteMeshIntersections::Execute(arete::Run &run) {
  const Assembly input(run, false, run.Arrays[0]), second(run, true, run.Arrays[0]);
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  arete::ProgressShare rest{run.Execution, this->GetProgress(), 1};
  options.execution = rest.Execution();
  options.maximum_pairs = this->MaximumPairs;
  options.clearance = this->Clearance;
  const arete_mesh_blocks mesh = input.View(), other = second.View();
  arete::Owned<arete_mesh_intersection_result, arete_mesh_intersection_result_free> result;
  arete_intersect_meshes(&mesh, run.Other ? &other : nullptr, &options, &result, &run.Status);
  arete::Check(run.Status);
  WriteOutputs(run, input.Identities, result,
               run.Ranks.Any(input.HasBlocks() || second.HasBlocks()));
  WriteParts(result, input, run.Other ? second : input, run.Output<vtkTable>(3));
  arete::KeepRowsOnFirst(run.Ranks, run.Output<vtkTable>(3));
}
