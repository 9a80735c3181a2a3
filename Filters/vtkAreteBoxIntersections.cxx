#include "vtkAreteBoxIntersections.h"

#include "Adapters/Inputs.h"
#include "Adapters/Outputs.h"
#include "Adapters/Run.h"
#include "arete/boxes.h"

#include <vtkDataSetAttributes.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkTable.h>
#include <vtkUnstructuredGrid.h>

vtkStandardNewMacro(vtkAreteBoxIntersections);

namespace {

// The numbers are stored in state files.
enum Kind { Automatic = 0, CubesAtPoints = 1, CellBounds = 3 };

bool HasOnlyVertices(vtkDataSet *data) {
  if (auto *polygons = vtkPolyData::SafeDownCast(data))
    return polygons->GetNumberOfCells() == polygons->GetNumberOfVerts();
  for (vtkIdType cell = 0; cell < data->GetNumberOfCells(); cell++)
    if (data->GetCellType(cell) != VTK_VERTEX && data->GetCellType(cell) != VTK_POLY_VERTEX)
      return false;
  return true;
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

arete_values EdgeLengths(arete::Views &views, vtkAlgorithm *filter, vtkDataSet *data) {
  const arete::ChosenArray edges = arete::FindArray(filter, 0, data, "EdgeLengthArray");
  if (edges.OnCells)
    throw arete::UserError("EdgeLengthArray is a cell array. Apply Cell Data to Point Data first.");
  arete::RequireScalar(edges.Array, "EdgeLengthArray");
  return views.Values(edges.Array);
}

} // namespace

vtkAreteBoxIntersections::vtkAreteBoxIntersections() {
  this->SetOutputTypes({nullptr, "vtkTable"});
}

void vtkAreteBoxIntersections::Execute(arete::Run &run) {
  vtkDataSet *input = arete::RequireDataSet(run.Input, "BoxIntersections");
  if (this->Boxes != Automatic && this->Boxes != CubesAtPoints && this->Boxes != CellBounds)
    throw arete::UserError("Boxes names no kind of box. Choose one from its list.");
  const bool sized = arete::HasChosenArray(this, 0);
  const bool cells =
      this->Boxes == CellBounds || (this->Boxes == Automatic && !HasOnlyVertices(input));

  arete::Views views;
  arete_boxes boxes{};
  if (cells) {
    boxes = BoundsOfCells(views, input);
  } else {
    boxes.points = views.Points(input);
    boxes.edge_length = this->EdgeLength;
    boxes.edge_lengths = sized ? EdgeLengths(views, this, input) : arete_values{};
  }
  boxes.ignored = views.Hidden(input, cells, true);

  arete_box_options options = arete_box_defaults();
  options.execution = run.Execution;
  options.padding = this->Padding;
  options.touching = this->Touching;
  options.list_pairs = this->ListPairs;
  options.maximum_pairs = this->MaximumPairs;
  arete::Owned<arete_box_result, arete_box_result_free> result;
  arete_intersect_boxes(&boxes, &options, &result, &run.Status);
  arete::Check(run.Status);

  auto *output = run.Output<vtkDataSet>(0);
  output->ShallowCopy(input);
  vtkDataSetAttributes *attributes =
      output->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
  attributes->AddArray(arete::Adopt(result.counts, "IntersectionCount", result.box_count));
  attributes->SetActiveScalars("IntersectionCount");
  arete::AddField(output->GetFieldData(), "NumberOfPairs", result.pair_count);
  run.Output<vtkTable>(1)->AddColumn(arete::Adopt(result.first, "First", result.pair_count));
  run.Output<vtkTable>(1)->AddColumn(arete::Adopt(result.second, "Second", result.pair_count));
}
