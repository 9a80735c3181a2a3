#include "Intake/Meshes/HigherOrder.h"
#include "Intake/Cells.h"

#include <vtkGenericCell.h>

namespace arete {
namespace {

struct Equivalent {
  int Type, Points, Element, Nodes;
};

constexpr Equivalent Equivalents[] = {
    {VTK_LAGRANGE_TRIANGLE, 3, VTK_TRIANGLE, 3},
    {VTK_LAGRANGE_TRIANGLE, 6, VTK_QUADRATIC_TRIANGLE, 6},
    {VTK_LAGRANGE_TRIANGLE, 7, VTK_QUADRATIC_TRIANGLE, 6},
    {VTK_BIQUADRATIC_TRIANGLE, 7, VTK_QUADRATIC_TRIANGLE, 6},
    {VTK_LAGRANGE_QUADRILATERAL, 4, VTK_QUAD, 4},
    {VTK_LAGRANGE_QUADRILATERAL, 9, VTK_BIQUADRATIC_QUAD, 9},
    {VTK_LAGRANGE_TETRAHEDRON, 4, VTK_TETRA, 4},
    {VTK_LAGRANGE_TETRAHEDRON, 10, VTK_QUADRATIC_TETRA, 10},
    {VTK_LAGRANGE_TETRAHEDRON, 15, VTK_QUADRATIC_TETRA, 10},
    {VTK_LAGRANGE_HEXAHEDRON, 8, VTK_HEXAHEDRON, 8},
    {VTK_LAGRANGE_HEXAHEDRON, 27, VTK_TRIQUADRATIC_HEXAHEDRON, 27},
    {VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON, 24, VTK_QUADRATIC_HEXAHEDRON, 20},
    {VTK_LAGRANGE_WEDGE, 6, VTK_WEDGE, 6},
    {VTK_LAGRANGE_WEDGE, 18, VTK_BIQUADRATIC_QUADRATIC_WEDGE, 18},
    {VTK_LAGRANGE_WEDGE, 21, VTK_QUADRATIC_WEDGE, 15},
    {VTK_TRIQUADRATIC_PYRAMID, 19, VTK_QUADRATIC_PYRAMID, 13}};

bool IsBezier(int type) { return type >= VTK_BEZIER_CURVE && type <= VTK_BEZIER_PYRAMID; }

// The last of a point's cells places it, so that all agree on it to the bit.
vtkSmartPointer<vtkPoints> PointsOnCells(vtkUnstructuredGrid *grid) {
  std::vector<vtkIdType> placer(grid->GetNumberOfPoints(), -1);
  ForEachCell(grid, [&](vtkIdType cell, vtkIdList &ids) {
    for (vtkIdType k = 0; IsBezier(grid->GetCellType(cell)) && k < ids.GetNumberOfIds(); k++)
      RaiseAtomically(placer[ids.GetId(k)], cell);
  });
  auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetData(JoinPoints({{grid}}));
  ForEachRange(grid->GetNumberOfCells(), CellGrain, [&](vtkIdType first, vtkIdType end) {
    vtkNew<vtkGenericCell> loaded;
    for (vtkIdType cell = first; cell < end; cell++) {
      if (!IsBezier(grid->GetCellType(cell)))
        continue;
      grid->GetCell(cell, loaded);
      std::vector<double> weights(loaded->GetNumberOfPoints());
      for (vtkIdType k = 0; k < loaded->GetNumberOfPoints(); k++) {
        double position[3];
        int unused = 0;
        if (placer[loaded->GetPointId(k)] != cell)
          continue;
        loaded->EvaluateLocation(unused, loaded->GetParametricCoords() + 3 * k, position,
                                 weights.data());
        points->GetData()->SetTuple(loaded->GetPointId(k), position);
      }
    }
  });
  return points;
}

Blend Interpolated(vtkDataSet *data, vtkGenericCell *element, int64_t point) {
  Blend blend{point, {}, {}};
  data->GetPoint(point, blend.Position.GetData());
  double weights[27] = {}, place[3], nearest[3], distance = 0;
  int unused = 0;
  element->EvaluatePosition(blend.Position.GetData(), nearest, unused, place, distance, weights);
  for (vtkIdType k = 0; k < element->GetNumberOfPoints(); k++)
    blend.Weights.emplace_back(element->GetPointId(k), weights[k]);
  return blend;
}

} // namespace

vtkSmartPointer<vtkDataSet> WithoutBezierCells(vtkDataSet *data) {
  auto *grid = vtkUnstructuredGrid::SafeDownCast(data);
  const auto present = grid ? CellTypesIn(grid) : std::array<bool, 256>{};
  if (!std::count(&present[VTK_BEZIER_CURVE], &present[VTK_BEZIER_PYRAMID + 1], true))
    return data;
  CheckPointIds(grid);
  const auto types = NewArray<uint8_t>(nullptr, grid->GetNumberOfCells());
  ForEach(grid->GetNumberOfCells(), [&](vtkIdType cell) {
    const int type = grid->GetCellType(cell);
    types->SetValue(
        cell,
        static_cast<uint8_t>(IsBezier(type) ? type - VTK_BEZIER_CURVE + VTK_LAGRANGE_CURVE : type));
  });
  auto copy = vtkSmartPointer<vtkUnstructuredGrid>::New();
  copy->ShallowCopy(grid);
  copy->SetPoints(PointsOnCells(grid));
  copy->SetCells(types, grid->GetCells());
  return copy;
}

bool AddAsElement(vtkDataSet *data, int type, vtkIdList &points, vtkGenericCell *scratch,
                  CellList &cells) {
  const auto *same =
      std::find_if(std::begin(Equivalents), std::end(Equivalents), [&](const Equivalent &each) {
        return each.Type == type && each.Points == points.GetNumberOfIds();
      });
  if (same == std::end(Equivalents))
    return false;
  cells.Add(same->Element, std::vector<int64_t>(points.begin(), points.begin() + same->Nodes));
  if (same->Nodes == same->Points)
    return true;
  scratch->SetCellType(same->Element);
  for (int k = 0; k < same->Nodes; k++) {
    double position[3];
    data->GetPoint(points.GetId(k), position);
    scratch->GetPointIds()->SetId(k, points.GetId(k));
    scratch->GetPoints()->SetPoint(k, position);
  }
  for (int k = same->Nodes; k < same->Points; k++)
    cells.Dropped.push_back(Interpolated(data, scratch, points.GetId(k)));
  return true;
}

} // namespace arete
