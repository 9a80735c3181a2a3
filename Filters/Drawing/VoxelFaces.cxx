#include "Drawing/VoxelFaces.h"
#include "Common/Outputs.h"
#include "Intake/Cells.h"
#include "Intake/Images/Frames.h"

#include <vtkCellData.h>
#include <vtkMatrix4x4.h>
#include <vtkPointData.h>

namespace arete {
namespace {

struct Voxels {
  Index Size;
  const uint8_t *Solid;

  // -1 unless it is solid.
  int64_t At(const Index &at) const {
    for (int axis = 0; axis < 3; axis++)
      if (at[axis] < 0 || at[axis] >= this->Size[axis])
        return -1;
    const int64_t id = at[0] + this->Size[0] * (at[1] + this->Size[1] * at[2]);
    return this->Solid[id] ? id : -1;
  }
  int64_t Beside(const Index &corner, int k) const {
    return this->At({corner[0] - (k & 1), corner[1] - (k >> 1 & 1), corner[2] - (k >> 2)});
  }
  int64_t CornerId(const Index &at) const {
    return at[0] + (this->Size[0] + 1) * (at[1] + (this->Size[1] + 1) * at[2]);
  }
  Index Corner(int64_t id) const {
    const int64_t row = this->Size[0] + 1, rows = this->Size[1] + 1;
    return {id % row, id / row % rows, id / row / rows};
  }
};

// What visit(index, list) adds for each index below `size`, in order.
template <typename Visit> ArrayPointer<int64_t> Collect(const Index &size, Visit visit) {
  const auto layers = MapRanges(size[2], 1, [&](int64_t z, int64_t) {
    std::vector<int64_t> found;
    for (int64_t y = 0; y < size[1]; y++)
      for (int64_t x = 0; x < size[0]; x++)
        visit(Index{x, y, z}, found);
    return found;
  });
  std::vector<int64_t> start{0};
  for (const auto &layer : layers)
    start.push_back(start.back() + static_cast<int64_t>(layer.size()));
  auto all = NewArray<int64_t>(nullptr, start.back());
  ForEachRange(size[2], 1, [&](int64_t z, int64_t) {
    std::copy(layers[z].begin(), layers[z].end(), all->GetPointer(start[z]));
  });
  return all;
}

// The ids, which rise, of the corners between the solid and the rest.
ArrayPointer<int64_t> OuterCorners(const Voxels &voxels) {
  const Index &size = voxels.Size;
  return Collect({size[0] + 1, size[1] + 1, size[2] + 1}, [&](const Index &at, auto &found) {
    int count = 0;
    for (int k = 0; k < 8; k++)
      count += voxels.Beside(at, k) >= 0;
    if (count % 8 != 0)
      found.push_back(voxels.CornerId(at));
  });
}

// Six times the voxel, plus the side.
ArrayPointer<int64_t> OuterSides(const Voxels &voxels) {
  return Collect(voxels.Size, [&](const Index &at, auto &found) {
    const int64_t voxel = voxels.At(at);
    for (int side = 0; voxel >= 0 && side < 6; side++) {
      Index beyond = at;
      beyond[side / 2] += side % 2 ? 1 : -1;
      if (voxels.At(beyond) < 0)
        found.push_back(6 * voxel + side);
    }
  });
}

vtkSmartPointer<vtkCellArray> Quads(const Voxels &voxels, vtkIdTypeArray *sides,
                                    vtkIdTypeArray *corners, bool mirrored) {
  const auto ids = NewArray<int64_t>(nullptr, 4 * sides->GetNumberOfValues());
  const vtkIdType *first = corners->GetPointer(0), *end = first + corners->GetNumberOfValues();
  ForEach(ids->GetNumberOfValues(), [&](int64_t i) {
    const int64_t voxel = sides->GetValue(i / 4) / 6, side = sides->GetValue(i / 4) % 6,
                  axis = side / 2, k = (side % 2 == 1) != mirrored ? i % 4 : 3 - i % 4;
    Index at{voxel % voxels.Size[0], voxel / voxels.Size[0] % voxels.Size[1],
             voxel / voxels.Size[0] / voxels.Size[1]};
    at[axis] += side % 2;
    at[(axis + 1) % 3] += k == 1 || k == 2;
    at[(axis + 2) % 3] += k >= 2;
    ids->SetValue(i, std::lower_bound(first, end, voxels.CornerId(at)) - first);
  });
  auto quads = vtkSmartPointer<vtkCellArray>::New();
  quads->SetData(4, ids);
  return quads;
}

template <typename Source>
void GatherArrays(vtkDataSetAttributes *from, vtkIdType count, Source source,
                  vtkDataSetAttributes *to) {
  for (int i = 0; i < from->GetNumberOfArrays(); i++)
    if (vtkDataArray *array = from->GetArray(i);
        array && array->GetDataType() != VTK_BIT &&
        array != from->GetArray(vtkDataSetAttributes::GhostArrayName()))
      to->AddArray(Gathered(array, count, source));
}

} // namespace

vtkSmartPointer<vtkPolyData> VoxelFaces(vtkImageData *image, bool onCells,
                                        const std::function<bool(vtkIdType)> &isSolid,
                                        double scale) {
  const auto solid =
      NewArray<uint8_t>(nullptr, onCells ? image->GetNumberOfCells() : image->GetNumberOfPoints());
  ForEach(solid->GetNumberOfValues(), [&](vtkIdType i) { solid->SetValue(i, isSolid(i)); });
  Voxels voxels{GridSizeOf(image), solid->GetPointer(0)};
  for (int64_t &along : voxels.Size)
    along -= onCells;
  const auto corners = OuterCorners(voxels), sides = OuterSides(voxels);
  const vtkIdType count = corners->GetNumberOfValues();
  const auto xyz = NewArray<double>("Points", count, 3);
  const auto sources = NewArray<int64_t>(nullptr, count);
  vtkDataArray *rank = image->GetPointData()->GetScalars(),
               *displacement =
                   scale != 0 ? image->GetPointData()->GetArray("Displacement") : nullptr;
  const int *extent = image->GetExtent();
  ForEach(count, [&](vtkIdType point) {
    const Index at = voxels.Corner(corners->GetValue(point));
    std::array<int64_t, 8> samples{corners->GetValue(point)};
    int used = onCells;
    for (int k = 0; !onCells && k < 8; k++)
      if (const int64_t voxel = voxels.Beside(at, k); voxel >= 0)
        samples[used++] = voxel;
    sources->SetValue(point, *std::max_element(samples.begin(), samples.begin() + used,
                                               [&](int64_t a, int64_t b) {
                                                 return rank && rank->GetComponent(a, 0) <
                                                                    rank->GetComponent(b, 0);
                                               }));
    double index[3], *position = xyz->GetPointer(3 * point);
    for (size_t axis = 0; axis < 3; axis++)
      index[axis] = static_cast<double>(extent[2 * axis] + at[axis]) - (onCells ? 0 : 0.5);
    image->TransformContinuousIndexToPhysicalPoint(index, position);
    for (int k = 0; displacement && k < used; k++)
      for (int axis = 0; axis < 3; axis++)
        position[axis] += scale / used * displacement->GetComponent(samples[k], axis);
  });
  auto faces = vtkSmartPointer<vtkPolyData>::New();
  vtkNew<vtkPoints> points;
  points->SetData(xyz);
  faces->SetPoints(points);
  faces->SetPolys(
      Quads(voxels, sides, corners, image->GetIndexToPhysicalMatrix()->Determinant() < 0));
  GatherArrays(
      image->GetPointData(), count, [&](vtkIdType i) { return sources->GetValue(i); },
      faces->GetPointData());
  if (onCells)
    GatherArrays(
        image->GetCellData(), sides->GetNumberOfValues(),
        [&](vtkIdType i) { return sides->GetValue(i) / 6; }, faces->GetCellData());
  return faces;
}

} // namespace arete
