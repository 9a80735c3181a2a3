#include "Intake/Images/Frames.h"
#include "Intake/Cells.h"
#include "Intake/Images.h"

#include <vtkBoundingBox.h>

#include <cfloat>
#include <cmath>

namespace arete {
namespace {

vtkVector3d PointOf(vtkDataSet *data, vtkIdType id) {
  vtkVector3d position;
  data->GetPoint(id, position.GetData());
  return position;
}

// A flat grid is as thick as its finest spacing.
bool CompleteSteps(Frame &frame) {
  for (int axis = 0; axis < 3; axis++) {
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    if (frame.Size[axis] > 1)
      continue;
    if (frame.Size[a] < 2 || frame.Size[b] < 2)
      return false;
    frame.Step[axis] = frame.Step[a].Cross(frame.Step[b]).Normalized() *
                       std::min(frame.Step[a].Norm(), frame.Step[b].Norm());
  }
  return std::isnormal(frame.Step[0].Cross(frame.Step[1]).Dot(frame.Step[2]));
}

Frame FrameOfGrid(vtkDataSet *data, const Index &size) {
  Frame frame{Frame::Curved, PointOf(data, 0), {}, size};
  double finest = INFINITY, skew = 0;
  frame.CellsCovered = static_cast<double>(data->GetNumberOfCells());
  for (int64_t axis = 0, stride = 1; axis < 3; stride *= size[axis++])
    frame.Step[axis] = (PointOf(data, stride * (size[axis] - 1)) - frame.Origin) *
                       (1.0 / static_cast<double>(std::max<int64_t>(size[axis] - 1, 1)));
  if (!CompleteSteps(frame))
    return frame;
  for (int axis = 0; axis < 3; axis++) {
    finest = std::min(finest, frame.Step[axis].Norm());
    skew = std::max(
        skew, std::abs(frame.Step[axis].Normalized().Dot(frame.Step[(axis + 1) % 3].Normalized())));
  }
  const double farthest = std::max(frame.Origin.Norm(),
                                   PointOf(data, data->GetNumberOfPoints() - 1).Norm()),
               tolerance = std::min(0.05 * finest, 1e-3 * finest + 2 * FLT_EPSILON * farthest);
  const bool affine = !AnyOf(data->GetNumberOfPoints(), [&](int64_t id) {
    const Index at{id % size[0], id / size[0] % size[1], id / size[0] / size[1]};
    vtkVector3d offset = PointOf(data, id) - frame.Origin;
    for (int axis = 0; axis < 3; axis++)
      offset = offset - frame.Step[axis] * static_cast<double>(at[axis]);
    return !(offset.SquaredNorm() <= tolerance * tolerance);
  });
  if (affine || data->IsA("vtkRectilinearGrid"))
    frame.Is = affine && skew < 1e-4 ? Frame::Regular : Frame::Uneven;
  return frame;
}

using Axes = std::array<vtkVector3d, 3>;

// Summed over all cells, since the rounding of one would show at the far end of the lattice.
Axes AxesOfHexahedra(vtkDataSet *data) {
  const auto edgesOf = [=](vtkIdType cell, vtkIdList *ids) {
    data->GetCellPoints(cell, ids);
    const bool voxel = data->GetCellType(cell) == VTK_VOXEL;
    const int ends[3] = {1, voxel ? 2 : 3, 4};
    Axes edges;
    for (int k = 0; k < 3; k++)
      edges[k] = ids->GetNumberOfIds() == 8
                     ? PointOf(data, ids->GetId(ends[k])) - PointOf(data, ids->GetId(0))
                     : vtkVector3d(0.0);
    return edges;
  };
  const Axes guess = edgesOf(0, vtkNew<vtkIdList>());
  vtkVector3d x(0.0), y(0.0);
  for (const auto &part : MapRanges(data->GetNumberOfCells(), CellGrain, [&](auto first, auto end) {
         std::array<vtkVector3d, 2> sums{vtkVector3d(0.0), vtkVector3d(0.0)};
         vtkNew<vtkIdList> ids;
         for (vtkIdType cell = first; cell < end; cell++)
           for (const vtkVector3d &edge : edgesOf(cell, ids))
             for (int axis = 0; axis < 2; axis++)
               sums[axis] = sums[axis] +
                            edge * std::round(edge.Dot(guess[axis]) / guess[axis].SquaredNorm());
         return sums;
       })) {
    x = x + part[0];
    y = y + part[1];
  }
  const vtkVector3d z = x.Cross(y).Normalized();
  return {x.Normalized(), z.Cross(x.Normalized()), z};
}

struct VoxelSizes {
  vtkBoundingBox Bounds;
  vtkVector3d Least{INFINITY}, Most{0.0};
  double Volume = 0;
};

vtkBoundingBox BoundsOfCell(vtkDataSet *data, const Axes &axes, vtkIdList &ids) {
  vtkBoundingBox box;
  for (const vtkIdType point : ids) {
    const vtkVector3d x = PointOf(data, point);
    box.AddPoint(x.Dot(axes[0]), x.Dot(axes[1]), x.Dot(axes[2]));
  }
  return box;
}

VoxelSizes MeasureVoxels(vtkDataSet *data, const Axes &axes) {
  const auto add = [](VoxelSizes &sum, const VoxelSizes &part) {
    sum.Bounds.AddBox(part.Bounds);
    sum.Volume += part.Volume;
    for (int axis = 0; axis < 3; axis++) {
      sum.Least[axis] = std::min(sum.Least[axis], part.Least[axis]);
      sum.Most[axis] = std::max(sum.Most[axis], part.Most[axis]);
    }
  };
  VoxelSizes all;
  for (const VoxelSizes &part :
       MapRanges(data->GetNumberOfCells(), 8 * CellGrain, [&](auto first, auto end) {
         VoxelSizes own;
         vtkNew<vtkIdList> ids;
         for (vtkIdType cell = first; cell < end; cell++) {
           data->GetCellPoints(cell, ids);
           VoxelSizes one{BoundsOfCell(data, axes, *ids)};
           one.Bounds.GetLengths(one.Least.GetData());
           one.Most = one.Least;
           one.Volume = 1;
           for (int axis = 0; axis < 3; axis++)
             one.Volume *= one.Least[axis] > 0 ? one.Least[axis] : 1;
           add(own, one);
         }
         return own;
       }))
    add(all, part);
  return all;
}

// Cells of several sizes must be like each other: those of a graded mesh are not.
bool LiesOnFrame(const Frame &frame, vtkDataSet *data, const Axes &axes, vtkIdList &ids) {
  const vtkBoundingBox box = BoundsOfCell(data, axes, ids);
  double size = 0;
  for (const vtkIdType point : ids) {
    const vtkVector3d index = frame.IndexOf(PointOf(data, point));
    for (int axis = 0; axis < 3; axis++) {
      const double own = std::round(box.GetLength(axis) / frame.Step[axis].Norm());
      if (!IsWhole(index[axis]) || (frame.Size[axis] > 1 && size > 0 && own != size))
        return false;
      size = std::max(size, own);
    }
  }
  return size > 0;
}

Frame FrameOfVoxels(vtkDataSet *data, bool hexahedra) {
  CheckPointIds(data);
  const Axes axes = hexahedra
                        ? AxesOfHexahedra(data)
                        : Axes{vtkVector3d(1, 0, 0), vtkVector3d(0, 1, 0), vtkVector3d(0, 0, 1)};
  const VoxelSizes sizes = MeasureVoxels(data, axes);
  Frame frame{Frame::Voxels};
  frame.CellsCovered = sizes.Volume;
  for (int axis = 0; axis < 3; axis++) {
    const double length = sizes.Bounds.GetLength(axis),
                 cells = length > 0 ? std::round(length / sizes.Least[axis]) : 0;
    if (!(cells < 1e7))
      return {};
    frame.Size[axis] = static_cast<int64_t>(cells) + 1;
    frame.Origin = frame.Origin + axes[axis] * sizes.Bounds.GetMinPoint()[axis];
    frame.Step[axis] = axes[axis] * (length / std::max(cells, 1.0));
    frame.CellsCovered /= cells > 0 ? length / cells : 1;
    frame.Nested |= sizes.Most[axis] > 1.5 * sizes.Least[axis];
  }
  // The rounding of turned cells adds to their bounds.
  frame.CellsCovered =
      hexahedra ? static_cast<double>(data->GetNumberOfCells()) : frame.CellsCovered;
  std::atomic<bool> fits{CompleteSteps(frame) && !(hexahedra && frame.Nested)};
  ForEachCell(data, [&](vtkIdType, vtkIdList &ids) {
    if (fits && !LiesOnFrame(frame, data, axes, ids))
      fits = false;
  });
  return fits ? frame : Frame{};
}

} // namespace

bool IsWhole(double index) {
  return std::abs(index) < 1e9 && std::abs(index - std::round(index)) < 0.02;
}

vtkVector3d Frame::IndexOf(const vtkVector3d &position) const {
  vtkVector3d index;
  for (int axis = 0; axis < 3; axis++)
    index[axis] = (position - this->Origin).Dot(this->Step[axis]) / this->Step[axis].SquaredNorm();
  return index;
}

Index Frame::NearestTo(const vtkVector3d &position) const {
  const vtkVector3d index = this->IndexOf(position);
  return {std::llround(index[0]), std::llround(index[1]), std::llround(index[2])};
}

Frame FrameOf(vtkDataSet *data, bool hexahedraToo) {
  const Index size = GridSizeOf(data);
  if (auto *image = vtkImageData::SafeDownCast(data)) {
    const arete_grid grid = GridOf(image, false);
    return {Frame::Regular,
            vtkVector3d(grid.origin),
            {vtkVector3d(grid.step[0]), vtkVector3d(grid.step[1]), vtkVector3d(grid.step[2])},
            size,
            false,
            static_cast<double>(data->GetNumberOfCells())};
  }
  if (size[0] > 0)
    return FrameOfGrid(data, size);
  if (!data->IsA("vtkUnstructuredGrid"))
    return {};
  auto types = CellTypesIn(data);
  if (std::count(types.begin(), types.end(), true) != 1)
    return {};
  const Frame frame = types[VTK_VOXEL] || types[VTK_PIXEL] ? FrameOfVoxels(data, false) : Frame{};
  // Transform turns voxels without changing their type.
  return frame.Is == Frame::None && hexahedraToo && (types[VTK_HEXAHEDRON] || types[VTK_VOXEL])
             ? FrameOfVoxels(data, true)
             : frame;
}

} // namespace arete
