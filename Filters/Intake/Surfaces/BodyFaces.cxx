#include "Intake/Surfaces/BodyFaces.h"
#include "Common/Outputs.h"
#include "Intake/Cells.h"
#include "Intake/Masks.h"

#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkUnstructuredGrid.h>

namespace arete {
namespace {

using Triple = std::array<int64_t, 3>;

Triple PlaceOfCell(const Triple &size, int64_t cell) {
  return {cell % (size[0] - 1), cell / (size[0] - 1) % (size[1] - 1),
          cell / (size[0] - 1) / (size[1] - 1)};
}

// Each is 6 cell + 2 axis + whether it is the upper side.
std::vector<std::vector<int64_t>> BareSides(vtkDataSet *data, const Triple &size,
                                            const int32_t *body, const arete_execution &execution) {
  Views views;
  const uint8_t *hidden = HiddenIn(views, data, true);
  const Triple stride{1, size[0] - 1, (size[0] - 1) * (size[1] - 1)};
  return MapRanges(
      data->GetNumberOfCells(), LightGrain,
      [&](int64_t first, int64_t end) {
        std::vector<int64_t> sides;
        for (int64_t cell = first; cell < end; cell++) {
          const Triple at = PlaceOfCell(size, cell);
          for (int side = 0; side < 6 && !(hidden && hidden[cell]); side++) {
            const int axis = side / 2;
            const int64_t next = cell + (side % 2 ? stride[axis] : -stride[axis]);
            if (at[axis] == (side % 2 ? size[axis] - 2 : 0) || body[next] != body[cell] ||
                (hidden && hidden[next]))
              sides.push_back(6 * cell + side);
          }
        }
        return sides;
      },
      &execution);
}

// A grid is not turned into a mesh, which would take a hundred times its memory.
template <typename Real>
vtkSmartPointer<vtkPolyData> FacesInGrid(vtkDataSet *data, const int32_t *body,
                                         const arete_execution &execution) {
  const Triple size = GridSizeOf(data);
  const auto parts = BareSides(data, size, body, execution);
  std::vector<vtkIdType> start{0};
  for (const auto &part : parts)
    start.push_back(start.back() + static_cast<vtkIdType>(part.size()));
  const auto cells = NewArray<int64_t>(InputIdsName, start.back());
  const auto corners = NewArray<Real>("Points", 4 * start.back(), 3);
  ForEachRange(static_cast<int64_t>(parts.size()), 1, [&](int64_t part, int64_t) {
    vtkIdType face = start[part];
    for (const int64_t side : parts[part]) {
      const int64_t axis = side % 6 / 2, upper = side % 2;
      for (int k = 0; k < 4; k++) {
        Triple at = PlaceOfCell(size, side / 6);
        at[axis] += upper;
        at[(axis + 2 - upper) % 3] += k == 1 || k == 2;
        at[(axis + 1 + upper) % 3] += k >= 2;
        double position[3];
        data->GetPoint(at[0] + size[0] * (at[1] + size[1] * at[2]), position);
        corners->SetTuple(4 * face + k, position);
      }
      cells->SetValue(face++, side / 6);
    }
  });
  vtkNew<vtkPoints> points;
  points->SetData(corners);
  auto faces = vtkSmartPointer<vtkPolyData>::New();
  faces->SetPoints(points);
  faces->SetPolys(SeparateCells(start.back(), 4));
  faces->GetCellData()->AddArray(cells);
  return faces;
}

// The highest body at a point keeps it, and each other one gets a copy after the given points.
class PointCopies {
public:
  PointCopies(vtkDataSet *data, const int32_t *body)
      : Given(data->GetNumberOfPoints()), Keeper(this->Given, INT32_MIN) {
    ForEachCell(data, [&](vtkIdType cell, vtkIdList &points) {
      for (const vtkIdType point : points)
        RaiseAtomically(this->Keeper[point], body[cell]);
    });
    for (const auto &part :
         MapRanges(data->GetNumberOfCells(), 8 * CellGrain, [&](int64_t first, int64_t end) {
           List own;
           vtkNew<vtkIdList> points;
           for (vtkIdType cell = first; cell < end; cell++) {
             data->GetCellPoints(cell, points);
             for (const vtkIdType point : *points)
               if (this->Keeper[point] != body[cell])
                 own.emplace_back(point, body[cell]);
           }
           Tidy(own);
           return own;
         }))
      this->Copies.insert(this->Copies.end(), part.begin(), part.end());
    Tidy(this->Copies);
  }

  vtkIdType IdOf(vtkIdType point, int32_t body) const {
    if (this->Keeper.at(point) == body)
      return point;
    return this->Given +
           (std::lower_bound(this->Copies.begin(), this->Copies.end(), std::pair(point, body)) -
            this->Copies.begin());
  }
  vtkSmartPointer<vtkDataArray> Extended(vtkDataArray *array) const {
    return Gathered(array, this->Given + static_cast<vtkIdType>(this->Copies.size()),
                    [&](vtkIdType point) {
                      return point < this->Given ? point : this->Copies[point - this->Given].first;
                    });
  }
  bool IsEmpty() const { return this->Copies.empty(); }

private:
  using List = std::vector<std::pair<vtkIdType, int32_t>>;
  static void Tidy(List &list) {
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }

  vtkIdType Given;
  std::vector<int32_t> Keeper;
  List Copies;
};

// The same cells, but those of different bodies share no point.
vtkSmartPointer<vtkDataSet> TakenApart(vtkPointSet *data, const int32_t *body) {
  CheckPointIds(data);
  const PointCopies copies(data, body);
  if (copies.IsEmpty())
    return data;
  RequireMemory(2 * BytesOfCopy(data));
  auto apart = vtkSmartPointer<vtkUnstructuredGrid>::New();
  vtkNew<vtkPoints> points;
  points->SetData(copies.Extended(data->GetPoints()->GetData()));
  apart->SetPoints(points);
  apart->AllocateEstimate(data->GetNumberOfCells(), 4);
  auto *mesh = vtkUnstructuredGrid::SafeDownCast(data);
  vtkNew<vtkIdList> ids;
  for (vtkIdType cell = 0; cell < data->GetNumberOfCells(); cell++) {
    const int type = data->GetCellType(cell);
    const bool byFaces = mesh && type == VTK_POLYHEDRON;
    if (byFaces)
      mesh->GetFaceStream(cell, ids);
    else
      data->GetCellPoints(cell, ids);
    // A stream holds the number of faces, and the number of points before each.
    for (vtkIdType at = byFaces, nextCount = byFaces ? 1 : -1; at < ids->GetNumberOfIds(); at++)
      if (at == nextCount)
        nextCount += ids->GetId(at) + 1;
      else
        ids->SetId(at, copies.IdOf(ids->GetId(at), body[cell]));
    apart->InsertNextCell(type, ids);
  }
  apart->GetCellData()->ShallowCopy(data->GetCellData());
  if (vtkDataArray *ghosts = data->GetPointGhostArray();
      ghosts && ghosts->GetNumberOfValues() == data->GetNumberOfPoints())
    apart->GetPointData()->AddArray(copies.Extended(ghosts));
  return apart;
}

} // namespace

vtkSmartPointer<vtkPolyData> FacesAroundBodies(vtkDataSet *data,
                                               const std::function<int64_t(vtkIdType cell)> &bodyOf,
                                               const arete_execution &execution) {
  const vtkIdType count = data->GetNumberOfCells();
  const int64_t first = count > 0 ? bodyOf(0) : 0;
  if (DimensionOf(data) < 3 || !AnyOf(count, [&](int64_t cell) { return bodyOf(cell) != first; }))
    return OuterFaces(data, Faces::Bare, execution);
  const auto bodies = NewArray<int32_t>(nullptr, count);
  int32_t *body = bodies->GetPointer(0);
  ForEach(count, [&](int64_t cell) { body[cell] = static_cast<int32_t>(bodyOf(cell)); });
  if (GridSizeOf(data)[0] > 0)
    return HasFloatPoints(data) ? FacesInGrid<float>(data, body, execution)
                                : FacesInGrid<double>(data, body, execution);
  auto *mesh = vtkPointSet::SafeDownCast(data);
  return OuterFaces(mesh ? TakenApart(mesh, body).Get() : data, Faces::Bare, execution);
}

} // namespace arete
