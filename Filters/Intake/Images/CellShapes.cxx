#include "Intake/Images/CellShapes.h"

#include <algorithm>
#include <cmath>

namespace arete {
namespace {

// The longest offset from the origin, without its parts along so many of the axes.
vtkVector3d Farthest(const std::vector<vtkVector3d> &points, const vtkVector3d &origin,
                     const std::array<vtkVector3d, 3> &axes, int known) {
  vtkVector3d best(0.0);
  double most = 0;
  for (const vtkVector3d &point : points) {
    vtkVector3d offset = point - origin;
    for (int k = 0; k < known; k++)
      offset = offset - axes[k] * offset.Dot(axes[k]);
    if (offset.SquaredNorm() > most) {
      most = offset.SquaredNorm();
      best = offset;
    }
  }
  return best;
}

// Of the parallelepiped that four of its corners span, by the number of points.
double ShareOfSpan(size_t points, int dimension) {
  if (dimension == 2)
    return points == 3 ? 0.5 : 1;
  switch (points) {
  case 4:
  case 10: return 1.0 / 6;
  case 5:
  case 13: return 1.0 / 3;
  case 6:
  case 15: return 0.5;
  default: return 1;
  }
}

double ShortestEdge(const std::vector<vtkVector3d> &points) {
  double least = INFINITY;
  for (size_t i = 0; i < points.size(); i++)
    for (size_t j = 0; j < i; j++)
      least = std::min(least, (points[i] - points[j]).SquaredNorm());
  return std::sqrt(least);
}

} // namespace

// Its longest chord, the farthest point from that, and the farthest from their plane. For a cube
// these measure 1.73, 0.82 and 0.71 sides, and for a square the first two are 1.41 and 0.71.
CellShape ShapeOf(const std::vector<vtkVector3d> &points, int dimension) {
  if (static_cast<int>(points.size()) <= dimension)
    return {};
  std::array<vtkVector3d, 3> axes{};
  std::array<double, 3> spans{};
  const vtkVector3d origin = points[0] + Farthest(points, points[0], axes, 0);
  CellShape shape{0, 0, 0, ShareOfSpan(points.size(), dimension), origin};
  shape.Edges.fill(vtkVector3d(0.0));
  for (int k = 0; k < dimension; k++) {
    axes[k] = Farthest(points, origin, axes, k);
    spans[k] = axes[k].Normalize();
    if (!(spans[k] > 1e-9 * spans[0]))
      return {};
    double least = 0;
    for (const vtkVector3d &point : points)
      least = std::min(least, (point - origin).Dot(axes[k]));
    shape.Corner = shape.Corner + axes[k] * least;
    shape.Edges[k] = axes[k] * (spans[k] - least);
    shape.Volume *= spans[k];
  }
  shape.Length = spans[0];
  shape.Coarse = dimension == 3 ? 1.1 * spans[1] : spans[0] / 1.3;
  shape.Fine = 1.25 * spans[dimension - 1];
  // A sliver is thin, but its points are no closer than those of its neighbours.
  if (static_cast<int>(points.size()) == dimension + 1)
    shape.Fine = std::max(shape.Fine, ShortestEdge(points));
  shape.Fine = std::min(shape.Fine, shape.Coarse);
  return shape;
}

} // namespace arete
