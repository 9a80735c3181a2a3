#include "vtkAreteBoxIntersections.h"

#include "Adapters/Blocks.h"
#include "Adapters/Progress.h"
#include "Adapters/Run.h"
#include "Adapters/Tables.h"
#include "Ranks/Identities.h"
#include "Ranks/Pieces.h"

#include <vtkBoundingBox.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

#include <optional>

vtkStandardNewMacro(vtkAreteBoxIntersections);

namespace {

// The numbers are stored in state files.
enum Kind { Automatic = 0, CubesAtPoints = 1, SpheresAtPoints = 2, CellBounds = 3, Columns = 4 };

int AutomaticKind(const std::vector<arete::Block> &blocks, bool hasRadii) {
  for (const arete::Block &block : blocks) {
    if (vtkTable::SafeDownCast(block.Data))
      return Columns;
    if (!arete::HasOnlyVertices(arete::RequireDataSet(block.Data, "BoxIntersections")))
      return CellBounds;
  }
  return hasRadii ? SpheresAtPoints : CubesAtPoints;
}

bool HasPointCloud(vtkDataObject *data) {
  const std::vector<arete::Block> blocks = arete::BlocksOf(data);
  return std::any_of(blocks.begin(), blocks.end(), [](const arete::Block &block) {
    return arete::HasOnlyVertices(arete::RequireDataSet(block.Data, "BoxIntersections"));
  });
}

// ParaView starts the edge at 1 % of the longest side, and the radius at half of that.
bool OnlyRadiusWasSet(const arete::Run &run, double edge, double radius) {
  if (!(std::abs(2 * radius - edge) > 1e-5 * edge))
    return false;
  vtkBoundingBox box;
  for (const arete::Block &block : arete::BlocksOf(run.Input))
    box.AddBounds(vtkDataSet::SafeDownCast(block.Data)->GetBounds());
  return std::abs(run.Ranks.Bounds(box).GetMaxLength() / 100 - edge) < 1e-5 * edge;
}

arete_boxes BoundsOfCells(arete::Views &views, vtkDataSet *data) {
  arete_boxes boxes{};
  auto *polygons = vtkPolyData::SafeDownCast(data);
  auto *grid = vtkUnstructuredGrid::SafeDownCast(data);
  boxes.kind = polygons || grid ? ARETE_CELL_BOUNDS : ARETE_CORNER_PAIRS;
  boxes.points = polygons || grid ? views.Points(data) : views.CellCorners(data);
  if (polygons) {
    arete_cells *list = boxes.cells;
    for (vtkCellArray *cells :
         {polygons->GetVerts(), polygons->GetLines(), polygons->GetPolys(), polygons->GetStrips()})
      *list++ = views.Cells(cells);
  } else if (grid) {
    boxes.cells[0] = views.Cells(grid->GetCells());
  }
  return boxes;
}

arete_values Sizes(arete::Views &views, vtkAlgorithm *filter, int index, vtkDataSet *data,
                   const std::string &property) {
  if (!arete::HasChosenArray(filter, index))
    return {};
  const arete::ChosenArray sizes = arete::FindArray(filter, index, data, property);
  if (sizes.OnCells)
    throw arete::UserError(property + " is a cell array. Apply Cell Data to Point Data first.");
  arete::RequireScalar(sizes.Array, property);
  return views.Values(sizes.Array);
}

int AssociationOf(int kind) {
  return kind == Columns      ? vtkDataObject::ROW
         : kind == CellBounds ? vtkDataObject::CELL
                              : vtkDataObject::POINT;
}

void WriteCounts(arete::Run &run, int kind, const std::optional<arete::Identities> &identities,
                 const arete_box_options &options, arete_box_result &result) {
  auto *output = run.Output<vtkDataObject>(0);
  arete::CopyBlocks(run.Input, output);
  const std::vector<arete::Block> blocks = arete::BlocksOf(output);
  const int association = AssociationOf(kind);
  if (identities)
    identities->FillCopies(result.counts);
  if (identities && options.compute_clusters)
    identities->FillCopies(result.cluster_ids);
  if (identities && options.list_pairs)
    identities->WriteIds(blocks);
  arete::SpreadOverBlocks(result.counts, "IntersectionCount", blocks, association);
  for (const arete::Block &block : blocks)
    block.Data->GetAttributes(association)->SetActiveScalars("IntersectionCount");
  arete::AddField(output->GetFieldData(), "NumberOfPairs", result.total_pair_count);
  output->GetFieldData()->RemoveArray("NumberOfClusters");
  if (result.cluster_ids) {
    arete::SpreadOverBlocks(result.cluster_ids, "ClusterId", blocks, association);
    arete::AddField(output->GetFieldData(), "NumberOfClusters", result.cluster_count);
  }
}

} // namespace

vtkAreteBoxIntersections::vtkAreteBoxIntersections() {
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({nullptr, "vtkTable"});
}

void vtkAreteBoxIntersections::SetColumns(std::vector<std::string> &columns, const char *added) {
  if (!added)
    columns.clear();
  else if (*added)
    columns.emplace_back(added);
  this->Modified();
}

arete_boxes vtkAreteBoxIntersections::BoxesOf(arete::Views &views, vtkDataObject *block, int kind,
                                              std::string &warning) {
  if (kind == Columns) {
    if (!vtkTable::SafeDownCast(block))
      throw arete::UserError(std::string("Table Columns needs a table, and this is a ") +
                             block->GetClassName() + ". Choose another kind of Boxes.");
    return arete::BoxesInColumns(views, vtkTable::SafeDownCast(block), this->MinimumColumns,
                                 this->MaximumColumns, warning);
  }
  vtkDataSet *data = arete::RequireDataSet(block, "BoxIntersections");
  arete_boxes boxes{};
  if (kind == CellBounds) {
    boxes = BoundsOfCells(views, data);
  } else if (kind == SpheresAtPoints) {
    boxes.kind = ARETE_SPHERES_AT_POINTS;
    boxes.points = views.Points(data);
    boxes.radius = this->Radius;
    boxes.radii = Sizes(views, this, 1, data, "RadiusArray");
    if (!boxes.radii.data)
      arete::RequireLength(this->Radius, "Radius");
  } else {
    boxes.points = views.Points(data);
    boxes.edge_length = this->EdgeLength;
    boxes.edge_lengths = Sizes(views, this, 0, data, "EdgeLengthArray");
    if (!boxes.edge_lengths.data)
      arete::RequireLength(this->EdgeLength, "EdgeLength");
  }
  boxes.ignored = views.Hidden(data, kind == CellBounds, true);
  return boxes;
}

void vtkAreteBoxIntersections::Execute(arete::Run &run) {
  if (this->Boxes < Automatic || this->Boxes > Columns)
    throw arete::UserError("Boxes names no kind of box. Choose one from its list.");
  const bool hasRadii = arete::HasChosenArray(this, 1) && !arete::HasChosenArray(this, 0);
  arete::ProgressShare copying{run.Execution, 0, 0.7};
  arete::Views views(copying.Execution());
  std::vector<arete_boxes> sets[2];
  std::string warning;
  int kinds[2] = {};
  std::optional<arete::Identities> identities[2];
  arete_box_options options = arete_box_defaults();
  for (const int input : {0, 1}) {
    const std::vector<arete::Block> blocks =
        arete::PiecesOf(run.Ranks, input ? run.Other : run.Input);
    kinds[input] =
        this->Boxes == Automatic ? run.Ranks.Most(AutomaticKind(blocks, hasRadii)) : this->Boxes;
    for (const arete::Block &block : blocks) {
      sets[input].push_back(arete::InBlock(input == 1, block, [&] {
        return this->BoxesOf(views, block.Data, kinds[input], warning);
      }));
      sets[input].back().block_id = block.Id;
      options.list_blocks |= block.Id != 0;
      arete::CompareAxes(sets[sets[0].empty()].front(), sets[input].back(), warning);
    }
    if (run.Ranks.Several())
      identities[input]
          .emplace(run.Ranks, blocks, AssociationOf(kinds[input]))
          .Describe(sets[input]);
  }
  options.list_blocks = run.Ranks.Any(options.list_blocks);
  const bool hasSizes = arete::HasChosenArray(this, 0) || arete::HasChosenArray(this, 1);
  if (this->Boxes == Automatic && kinds[0] == CellBounds &&
      (!run.Other || kinds[1] == CellBounds) && (hasSizes || HasPointCloud(run.Input)))
    warning = "The input has cells, so their bounds are the boxes, and no edge length or radius is "
              "used. For cubes or spheres at all points, set Boxes. To test a point cloud against "
              "cells, make one of them Other.";
  if (this->Boxes == Automatic && kinds[0] == CubesAtPoints && !hasSizes &&
      OnlyRadiusWasSet(run, this->EdgeLength, this->Radius))
    warning = "The boxes are cubes, so Radius is not used. Set Boxes to Spheres at Points.";
  arete::ProgressShare rest{run.Execution, this->GetProgress(), 1};
  options.execution = rest.Execution();
  options.padding = this->Padding;
  options.touching = this->Touching;
  options.list_pairs = this->ListPairs;
  options.maximum_pairs = this->MaximumPairs;
  options.compute_clusters = this->ComputeClusters;
  const arete_box_blocks boxes{sets[0].data(), static_cast<int>(sets[0].size())},
      other{sets[1].data(), static_cast<int>(sets[1].size())};
  arete::Owned<arete_box_result, arete_box_result_free> result;
  arete_intersect_box_blocks(&boxes, run.Other ? &other : nullptr, &options, &result, &run.Status);
  arete::Check(run.Status);
  run.Warn(warning);

  WriteCounts(run, kinds[0], identities[0], options, result);
  auto *pairs = run.Output<vtkTable>(1);
  pairs->AddColumn(arete::Adopt(result.first, "First", result.pair_count));
  pairs->AddColumn(arete::Adopt(result.second, "Second", result.pair_count));
  if (kinds[0] == SpheresAtPoints)
    pairs->AddColumn(arete::Adopt(result.gaps, "Gap", result.pair_count));
  if (options.list_blocks) {
    pairs->AddColumn(arete::Adopt(result.first_block, "FirstBlock", result.pair_count));
    pairs->AddColumn(arete::Adopt(result.second_block, "SecondBlock", result.pair_count));
  }
}
