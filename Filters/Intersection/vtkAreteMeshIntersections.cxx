#include "Intersection/vtkAreteMeshIntersections.h"

#include "Common/Progress.h"
#include "Common/Run.h"
#include "Intake/Arrays.h"
#include "Intake/Blocks.h"
#include "Intake/Identities.h"
#include "Intake/Masks.h"
#include "Intake/Pieces.h"
#include "Intake/Surfaces/InnerFaces.h"
#include "Intersection/PartFaces.h"
#include "Intersection/PartNames.h"
#include "arete/mesh_intersections.h"

#include <vtkCellData.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStringArray.h>
#include <vtkTable.h>
#include <vtkVector.h>

#include <cmath>
#include <optional>

vtkStandardNewMacro(vtkAreteMeshIntersections);

namespace {

// Blocks on one lattice are parts, unless they are levels of AMR, or tiles that fill a box. Tiles
// with names must also count from one origin, as those cut from one image do.
bool IsOneImage(const arete::Team &team, vtkDataObject *data,
                const std::vector<arete::Block> &blocks, const arete::Lattice &grid,
                bool severalObjects, bool named) {
  if ((grid.OfVoxels && !grid.Nested) || !grid.IsTiled())
    return false;
  if (!severalObjects ||
      team.Any(data && (data->IsA("vtkUniformGridAMR") || data->IsA("vtkAMRDataObject"))))
    return true;
  vtkBoundingBox origins;
  for (const arete::Block &block : blocks)
    if (auto *image = vtkImageData::SafeDownCast(block.Data))
      origins.AddPoint(image->GetOrigin());
  return grid.Full &&
         (!named || grid.Nested || (grid.OfImages && team.Bounds(origins).GetMaxLength() == 0));
}

// One input, as the kernel takes it.
class Assembly {
public:
  Assembly(const arete::Run &run, bool isOther, const arete::ArrayChoice &partArray) {
    const arete::Team &team = run.Ranks;
    vtkDataObject *data = isOther ? run.Other : run.Input;
    this->Blocks = arete::InBlock(
        isOther, {}, [&] { return arete::DataSetsOf(team, data, "MeshIntersections"); });
    const auto grid = arete::Lattice::Of(team, this->Blocks);
    const int32_t firstId =
        team.Reduced(this->Blocks.empty() ? INT32_MAX : this->Blocks[0].Id, ARETE_MINIMUM);
    const auto firsts = arete::FirstPartitions(team.Several() ? nullptr : data);
    for (const arete::Block &block : this->Blocks) {
      this->Labels.push_back(arete::InBlock(
          isOther, block, [&] { return LabelsOf(block.Set(), partArray, !isOther); }));
      this->Bodies.push_back(firsts.count(block.Id) ? firsts.at(block.Id) : block.Id);
    }
    this->HasLabels = team.Any(std::any_of(this->Labels.begin(), this->Labels.end(),
                                           [](vtkDataArray *labels) { return labels; }));
    this->Names = arete::NamesOfBlocks(team, data);
    const int32_t lastBody = team.Most(this->Bodies.empty() ? 0 : this->Bodies.back());
    const bool severalObjects = team.Any(!this->Bodies.empty() && this->Bodies[0] != lastBody);
    const bool isOneImage =
        grid && IsOneImage(team, data, this->Blocks, *grid, severalObjects, !this->Names.empty());
    if (isOneImage)
      this->Bodies.assign(this->Blocks.size(), firstId);
    else if (severalObjects &&
             (partArray.Name == "RegionId" || partArray.Name == "STLSolidLabeling"))
      this->NumberThroughBlocks(team);
    arete::ProgressShare first{run.Execution, 0, 0.5};
    const auto partOf = [&](size_t i, vtkIdType cell) { return this->PartOf(i, cell); };
    this->Faces = arete::FacesOfBodies(run, this->Blocks, grid, partOf, arete::Faces::Bare,
                                       first.Execution(), this->HasLabels);
    arete::RemoveSkins(run, this->Blocks, partOf, this->Faces);
    bool hasFaces = false;
    for (size_t i = 0; i < this->Blocks.size(); i++) {
      this->Views.push_back(
          arete::InBlock(isOther, this->Blocks[i], [&] { return this->ViewOf(i); }));
      hasFaces |= this->Views[i].surface.polygons.count + this->Views[i].surface.strips.count > 0;
      // An image does not cut itself, although fine faces end on the edges of coarse ones.
      if (isOneImage && !run.Other && !this->Labels[i])
        this->Views[i].surface = {};
      if (run.Other || this->HasLabels || severalObjects)
        arete::StartAtLeastCorners(this->Memory, this->Views[i].surface);
    }
    if (!team.Any(hasFaces) && team.Any(!this->Blocks.empty()))
      throw arete::UserError(
          std::string("MeshIntersections needs a surface, and ") +
          (isOther ? "Other" : "the input") +
          " has no faces. Make some first, for example with Tube or Glyph, or use "
          "Box Intersections.");
    this->Names[0] = isOther ? "Other" : "Input";
    if (team.Several())
      this->Identities.emplace(team, this->Blocks, vtkDataObject::CELL).Describe(this->Views);
  }

  arete_mesh_blocks View() const {
    return {this->Views.data(), static_cast<int>(this->Views.size())};
  }
  bool HasBlocks() const { return !this->Blocks.empty() && this->Blocks.back().Id != 0; }
  std::string NameOf(int64_t part) const {
    if (auto next = this->BodyFromPart.upper_bound(part); next != this->BodyFromPart.begin()) {
      const auto [first, body] = *--next;
      return this->NameOfBody(body) + "/" + std::to_string(part - first);
    }
    return this->HasLabels ? std::to_string(part) : this->NameOfBody(part);
  }

  std::optional<arete::Identities> Identities;

private:
  static vtkDataArray *LabelsOf(vtkDataSet *data, const arete::ArrayChoice &choice, bool needed) {
    vtkDataArray *labels =
        choice.IsSet() ? data->GetCellData()->GetArray(choice.Name.c_str()) : nullptr;
    if (labels && labels->GetNumberOfTuples() != data->GetNumberOfCells())
      throw arete::UserError(
          "The array '" + choice.Name + "' does not have one value for each cell. " +
          (choice.Name == "RegionId"
               ? "ParaView 6.1's Connectivity gives all blocks the array of the last: apply Merge "
                 "Blocks before it, without Merge Points."
               : "The data is damaged: read or make it again."));
    if (!labels && needed && choice.IsSet())
      throw arete::UserError("There is no numeric cell array named '" + choice.Name +
                             "'. Choose another for PartArray, or make one with Connectivity.");
    if (labels)
      arete::RequireScalar(labels, "PartArray");
    return labels;
  }

  std::string NameOfBody(int64_t body) const {
    const auto found = this->Names.find(static_cast<int32_t>(body));
    return found != this->Names.end() ? found->second : "Block " + std::to_string(body);
  }

  // Connectivity and the STL reader count from 0 in each object. Other labels stay as they are.
  void NumberThroughBlocks(const arete::Team &team) {
    using Span = std::array<double, 3>; // a body, its least label and its greatest
    std::string own;
    for (size_t i = 0; i < this->Blocks.size(); i++)
      if (this->Blocks[i].Set()->GetNumberOfCells() > 0) {
        Span span{static_cast<double>(this->Bodies[i]), -1, -1};
        if (this->Labels[i])
          this->Labels[i]->GetRange(&span[1], 0);
        arete::Append(own, span);
      }
    std::map<int32_t, vtkVector2d> ranges;
    for (const auto &[body, least, most] : team.GatherItems<Span>(own)) {
      auto &range = ranges.try_emplace(static_cast<int32_t>(body), least, most).first->second;
      range = {std::min(range[0], least), std::max(range[1], most)};
    }
    std::map<int32_t, double> firsts;
    double count = 0;
    for (const auto &[body, range] : ranges) {
      firsts[body] = std::exchange(count, count + std::floor(range[1]) + 1);
      if (range[0] != 0 || !(count <= INT32_MAX))
        return;
    }
    for (const auto &[body, first] : firsts)
      this->BodyFromPart[std::llround(first)] = body;
    for (size_t i = 0; i < this->Blocks.size(); i++) {
      const auto parts =
          arete::NewArray<double>(nullptr, this->Blocks[i].Set()->GetNumberOfCells());
      const double first = firsts[this->Bodies[i]];
      arete::ForEach(parts->GetNumberOfValues(), [&](vtkIdType cell) {
        parts->SetValue(cell, first + this->Labels[i]->GetComponent(cell, 0));
      });
      this->Labels[i] = this->Memory.Keep(parts);
    }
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
  std::map<int64_t, int32_t> BodyFromPart; // where the labels are numbered through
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
