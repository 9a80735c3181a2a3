#include "vtkAreteMeshIntersections.h"

#include "Adapters/Blocks.h"
#include "Adapters/Inputs.h"
#include "Adapters/Progress.h"
#include "Adapters/Run.h"
#include "Adapters/Visible.h"
#include "Ranks/Identities.h"
#include "Ranks/Pieces.h"
#include "Ranks/SurfacePieces.h"
#include "arete/mesh_intersections.h"

#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

#include <optional>

vtkStandardNewMacro(vtkAreteMeshIntersections);

namespace {

class Meshes {
public:
  arete_mesh_block View(vtkAlgorithm *filter, vtkDataSet *data, vtkPolyData *surface,
                        bool needsParts) {
    arete_mesh_block view{};
    view.cell_count = data->GetNumberOfCells();
    view.ignored = this->Views.Hidden(data, true, true);
    const std::string name = arete::ChosenName(filter, 0);
    if (arete::HasChosenArray(filter, 0) &&
        (needsParts || data->GetCellData()->HasArray(name.c_str())))
      view.parts = this->Parts(data, name);
    if (surface != data) {
      this->Faces.emplace_back(surface);
      auto *cells =
          vtkIdTypeArray::SafeDownCast(surface->GetCellData()->GetArray(arete::InputIdsName));
      if (cells)
        view.cell_of_face = reinterpret_cast<const int64_t *>(cells->GetPointer(0)) +
                            surface->GetNumberOfVerts() + surface->GetNumberOfLines();
    }
    view.surface = this->Views.Surface(surface);
    return view;
  }

  void SetPart(arete_mesh_block &view, int32_t part) {
    auto parts = arete::NewArray<int32_t>(nullptr, view.cell_count);
    parts->Fill(part);
    view.parts = this->Views.Values(this->Views.Keep(parts));
  }

private:
  arete_values Parts(vtkDataSet *data, const std::string &name) {
    vtkDataArray *parts = data->GetCellData()->GetArray(name.c_str());
    if (!parts || parts->GetNumberOfTuples() != data->GetNumberOfCells())
      throw arete::UserError("There is no numeric cell array named '" + name +
                             "'. Choose another for PartArray, or make one with Connectivity.");
    arete::RequireScalar(parts, "PartArray");
    return this->Views.Values(parts);
  }

  arete::Views Views;
  std::vector<vtkSmartPointer<vtkPolyData>> Faces;
};

void RequireFaces(const arete::Team &team, const std::vector<arete_mesh_block> &blocks,
                  const std::string &which) {
  bool hasFaces = false;
  for (const arete_mesh_block &block : blocks)
    hasFaces |= block.surface.polygons.count + block.surface.strips.count > 0;
  if (!team.Any(hasFaces) && team.Any(!blocks.empty()))
    throw arete::UserError("MeshIntersections needs a surface, and " + which +
                           " has no faces. Make some first, for example with Tube or Glyph, or use "
                           "Box Intersections.");
}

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

void WriteOutputs(arete::Run &run, const std::optional<arete::Identities> &identities,
                  arete_mesh_intersection_result &result, bool withBlocks) {
  auto *output = run.Output<vtkDataObject>(0);
  arete::CopyBlocks(run.Input, output);
  const std::vector<arete::Block> blocks = arete::BlocksOf(output);
  if (identities) {
    identities->FillCopies(result.counts);
    identities->FillCopies(result.degenerate);
    identities->WriteIds(blocks);
  }
  arete::SpreadOverBlocks(result.counts, "IntersectionCount", blocks, vtkDataObject::CELL);
  arete::SpreadOverBlocks(result.degenerate, "Degenerate", blocks, vtkDataObject::CELL);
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
  auto *parts = run.Output<vtkTable>(3);
  parts->AddColumn(arete::Adopt(result.first_part, "First", result.meeting_count));
  parts->AddColumn(arete::Adopt(result.second_part, "Second", result.meeting_count));
  parts->AddColumn(arete::Adopt(result.pairs_of_meeting, "NumberOfPairs", result.meeting_count));
  arete::KeepRowsOnFirst(run.Ranks, parts);
}

} // namespace

vtkAreteMeshIntersections::vtkAreteMeshIntersections() {
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({nullptr, "vtkTable", "vtkPolyData", "vtkTable"});
}

void vtkAreteMeshIntersections::Execute(arete::Run &run) {
  Meshes meshes;
  std::vector<arete_mesh_block> views[2];
  bool withBlocks = false;
  std::optional<arete::Identities> identities[2];
  for (const int input : {0, 1}) {
    vtkDataObject *data = input ? run.Other : run.Input;
    const auto firsts = arete::FirstPartitions(run.Ranks.Several() ? nullptr : data);
    const std::vector<arete::Block> blocks = arete::PiecesOf(run.Ranks, data);
    for (const arete::Block &block : blocks)
      arete::InBlock(input == 1, block,
                     [&] { return arete::RequireDataSet(block.Data, "MeshIntersections"); });
    arete::ProgressShare first{run.Execution, 0, 0.5};
    const auto faces =
        arete::FacesOfPieces(run.Ranks, blocks, arete::Faces::WithCellIds, first.Execution());
    for (const arete::Block &block : blocks) {
      views[input].push_back(arete::InBlock(input == 1, block, [&] {
        return meshes.View(this, vtkDataSet::SafeDownCast(block.Data), faces[views[input].size()],
                           input == 0);
      }));
      views[input].back().block_id = block.Id;
      if (!views[input].back().parts.data && firsts.count(block.Id))
        meshes.SetPart(views[input].back(), firsts.at(block.Id));
      withBlocks |= block.Id != 0;
    }
    RequireFaces(run.Ranks, views[input], input ? "Other" : "the input");
    if (run.Ranks.Several())
      identities[input].emplace(run.Ranks, blocks, vtkDataObject::CELL).Describe(views[input]);
  }
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  arete::ProgressShare rest{run.Execution, this->GetProgress(), 1};
  options.execution = rest.Execution();
  options.maximum_pairs = this->MaximumPairs;
  const arete_mesh_blocks mesh{views[0].data(), static_cast<int>(views[0].size())},
      other{views[1].data(), static_cast<int>(views[1].size())};
  arete::Owned<arete_mesh_intersection_result, arete_mesh_intersection_result_free> result;
  arete_intersect_meshes(&mesh, run.Other ? &other : nullptr, &options, &result, &run.Status);
  arete::Check(run.Status);
  WriteOutputs(run, identities[0], result, run.Ranks.Any(withBlocks));
}
