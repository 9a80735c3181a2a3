#include "Intake/Cells.h"
#include "Common/Outputs.h"
#include "Common/Run.h"
#include "Common/Versions.h"

#include <vtkImageData.h>
#include <vtkPolyData.h>
#include <vtkRectilinearGrid.h>
#include <vtkStructuredGrid.h>

#include <cmath>

namespace arete {
namespace {

// 0 for a type of face or solid that has any number, and for vertices and lines.
vtkIdType PointsOfType(int type) {
  switch (type) {
  case VTK_TRIANGLE: return 3;
  case VTK_PIXEL:
  case VTK_QUAD:
  case VTK_TETRA: return 4;
  case VTK_PYRAMID: return 5;
  case VTK_WEDGE:
  case VTK_QUADRATIC_TRIANGLE:
  case VTK_QUADRATIC_LINEAR_QUAD: return 6;
  case VTK_BIQUADRATIC_TRIANGLE: return 7;
  case VTK_VOXEL:
  case VTK_HEXAHEDRON:
  case VTK_QUADRATIC_QUAD: return 8;
  case VTK_BIQUADRATIC_QUAD: return 9;
  case VTK_PENTAGONAL_PRISM:
  case VTK_QUADRATIC_TETRA: return 10;
  case VTK_HEXAGONAL_PRISM:
  case VTK_QUADRATIC_LINEAR_WEDGE: return 12;
  case VTK_QUADRATIC_PYRAMID: return 13;
  case VTK_QUADRATIC_WEDGE: return 15;
  case VTK_BIQUADRATIC_QUADRATIC_WEDGE: return 18;
  case VTK_TRIQUADRATIC_PYRAMID: return 19;
  case VTK_QUADRATIC_HEXAHEDRON: return 20;
  case VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON: return 24;
  case VTK_TRIQUADRATIC_HEXAHEDRON: return 27;
  default: return 0;
  }
}

} // namespace

std::array<double, 3> FinitePoint(vtkDataSet *data, vtkIdType id) {
  std::array<double, 3> point{};
  data->GetPoint(id, point.data());
  if (!std::isfinite(point[0]) || !std::isfinite(point[1]) || !std::isfinite(point[2]))
    throw UserError("Point " + std::to_string(id) +
                    " has a coordinate that is NaN or infinite. Correct or remove that point.");
  return point;
}

void CheckCells(vtkDataSet *data) {
  std::vector<vtkCellArray *> lists;
  if (auto *surface = vtkPolyData::SafeDownCast(data))
    lists = {surface->GetVerts(), surface->GetLines(), surface->GetPolys(), surface->GetStrips()};
  if (auto *grid = vtkUnstructuredGrid::SafeDownCast(data); grid && grid->GetNumberOfCells() > 0) {
    if (!CellTypesOf(grid) || CellTypesOf(grid)->GetNumberOfValues() < grid->GetNumberOfCells())
      throw UserError("Some cells have no type. The mesh is damaged: export it again.");
    lists = {grid->GetCells()};
  }
  Views views;
  for (vtkCellArray *list : lists) {
    const arete_cells cells = views.Cells(list);
    if (cells.count > 0 && (OffsetOf(cells, 0) != 0 || AnyOf(cells.count, [&](int64_t cell) {
                              return OffsetOf(cells, cell) > OffsetOf(cells, cell + 1);
                            })))
      throw UserError(
          "The offsets of the cells do not rise. The mesh is damaged: export it again.");
  }
  // The first of these calls builds tables.
  data->GetPointGhostArray();
  data->GetCellGhostArray();
  if (data->GetNumberOfCells() > 0)
    data->GetCellPoints(0, vtkNew<vtkIdList>());
}

void CheckPointIds(vtkDataSet *data) {
  const vtkIdType count = data->GetNumberOfPoints();
  auto *mesh = vtkUnstructuredGrid::SafeDownCast(data);
  ForEachCell(data, [&](vtkIdType cell, vtkIdList &points) {
    if (const vtkIdType needed = mesh ? PointsOfType(mesh->GetCellType(cell)) : 0;
        needed > 0 && points.GetNumberOfIds() != needed)
      throw UserError("Cell " + std::to_string(cell) + " has " +
                      std::to_string(points.GetNumberOfIds()) + " points, and its type needs " +
                      std::to_string(needed) + ". The mesh is damaged: export it again.");
    for (const vtkIdType point : points)
      if (point < 0 || point >= count)
        throw UserError("Cell " + std::to_string(cell) +
                        " refers to a point that does not exist. The mesh is damaged: export it "
                        "again.");
  });
}

std::array<bool, 256> CellTypesIn(vtkDataSet *data) {
  using Types = std::array<bool, 256>;
  Types all{};
  if (const auto size = GridSizeOf(data); size[0] > 0) {
    const int dimension = (size[0] > 1) + (size[1] > 1) + (size[2] > 1);
    const bool curved = data->IsA("vtkStructuredGrid");
    all[std::array<int, 4>{VTK_VERTEX, VTK_LINE, curved ? VTK_QUAD : VTK_PIXEL,
                           curved ? VTK_HEXAHEDRON : VTK_VOXEL}[dimension]] = true;
    return all;
  }
  CheckCells(data);
  for (const Types &part :
       MapRanges(data->GetNumberOfCells(), LightGrain, [&](auto first, auto end) {
         Types own{};
         for (vtkIdType cell = first; cell < end; cell++)
           own[static_cast<uint8_t>(data->GetCellType(cell))] = true;
         return own;
       }))
    std::transform(part.begin(), part.end(), all.begin(), all.begin(), std::logical_or<>());
  all[VTK_EMPTY_CELL] = false;
  return all;
}

int DimensionOf(vtkDataSet *data) {
  if (auto *polygons = vtkPolyData::SafeDownCast(data))
    return polygons->GetNumberOfPolys() + polygons->GetNumberOfStrips() > 0
               ? 2
               : polygons->GetNumberOfLines() > 0;
  const auto types = CellTypesIn(data);
  int dimension = 0;
  for (int type = 0; type < 256; type++)
    if (types[type])
      dimension = std::max(dimension, type < VTK_NUMBER_OF_CELL_TYPES ? DimensionOfCell(type) : 3);
  return dimension;
}

std::array<int64_t, 3> GridSizeOf(vtkDataObject *data) {
  int size[3] = {0, 0, 0};
  if (auto *image = vtkImageData::SafeDownCast(data))
    image->GetDimensions(size);
  else if (auto *straight = vtkRectilinearGrid::SafeDownCast(data))
    straight->GetDimensions(size);
  else if (auto *curved = vtkStructuredGrid::SafeDownCast(data))
    curved->GetDimensions(size);
  if (*std::min_element(size, size + 3) < 1 ||
      int64_t{size[0]} * size[1] * size[2] != data->GetNumberOfElements(vtkDataObject::POINT))
    return {};
  return {size[0], size[1], size[2]};
}

bool HasFloatPoints(vtkDataObject *data) {
  if (auto *straight = vtkRectilinearGrid::SafeDownCast(data))
    return straight->GetXCoordinates() && straight->GetXCoordinates()->GetDataType() == VTK_FLOAT;
  auto *points = vtkPointSet::SafeDownCast(data);
  return points && points->GetPoints() && points->GetPoints()->GetDataType() == VTK_FLOAT;
}

// Not GetCellBounds, which passes over NaN and, on an image, over its direction matrix.
arete_points CellCorners(Views &views, vtkDataSet *data, const arete_execution &reporting) {
  const vtkIdType count = data->GetNumberOfCells();
  const auto corners = NewArray<double>(nullptr, count, 6);
  views.Keep(corners);
  ForEachCell(
      data,
      [&](vtkIdType cell, vtkIdList &ids) {
        double *box = corners->GetPointer(6 * cell);
        std::fill_n(box, 6, 0.0);
        for (vtkIdType i = 0; i < ids.GetNumberOfIds(); i++) {
          const std::array<double, 3> point = FinitePoint(data, ids.GetId(i));
          for (int axis = 0; axis < 3; axis++) {
            box[axis] = i == 0 ? point[axis] : std::min(box[axis], point[axis]);
            box[3 + axis] = i == 0 ? point[axis] : std::max(box[3 + axis], point[axis]);
          }
        }
      },
      &reporting);
  return {corners->GetPointer(0), ARETE_FLOAT64, 2 * count};
}

} // namespace arete
