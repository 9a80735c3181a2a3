#include "Intake/Planes.h"
#include "Intake/Cells.h"

#include <vtkPolyData.h>

#include <cfloat>
#include <cmath>

namespace arete {
namespace {

template <typename Measure> vtkVector3d Farthest(vtkDataSet *data, Measure measure) {
  const auto lesser = [&](const vtkVector3d &a, const vtkVector3d &b) {
    return measure(a) < measure(b);
  };
  const auto found = MapRanges(data->GetNumberOfPoints(), LightGrain, [&](auto first, auto end) {
    vtkVector3d best, point;
    data->GetPoint(first, best.GetData());
    for (vtkIdType i = first + 1; i < end; i++) {
      data->GetPoint(i, point.GetData());
      best = std::max(best, point, lesser);
    }
    return best;
  });
  return *std::max_element(found.begin(), found.end(), lesser);
}

// The fourth lies farthest from the plane of the others.
std::array<vtkVector3d, 4> SpanningPoints(vtkDataSet *data) {
  const vtkVector3d a(data->GetPoint(0));
  const vtkVector3d b = Farthest(data, [&](const vtkVector3d &p) { return (p - a).SquaredNorm(); });
  const vtkVector3d c =
      Farthest(data, [&](const vtkVector3d &p) { return (p - a).Cross(b - a).SquaredNorm(); });
  const vtkVector3d normal = (b - a).Cross(c - a).Normalized();
  return {a, b, c,
          Farthest(data, [&](const vtkVector3d &p) { return std::abs((p - a).Dot(normal)); })};
}

// Whether the faces cover their plane as much from below as from above, as a closed surface does.
bool HasTwoSides(const Team &team, const std::vector<Block> &blocks, const vtkVector3d &normal) {
  std::string message;
  for (const Block &block : blocks) {
    vtkDataSet *data = block.Set();
    CheckCells(data);
    for (const auto &sums :
         MapRanges(data->GetNumberOfCells(), CellGrain, [&](auto first, auto end) {
           std::array<double, 2> sides{};
           vtkNew<vtkIdList> ids;
           for (vtkIdType cell = first; cell < end; cell++) {
             data->GetCellPoints(cell, ids);
             double area = 0;
             for (vtkIdType k = 2; k < ids->GetNumberOfIds(); k++) {
               vtkVector3d a, b, c;
               data->GetPoint(ids->GetId(0), a.GetData());
               data->GetPoint(ids->GetId(k - 1), b.GetData());
               data->GetPoint(ids->GetId(k), c.GetData());
               area += (b - a).Cross(c - a).Dot(normal);
             }
             sides[area > 0] += std::abs(area);
           }
           return sides;
         }))
      Append(message, sums);
  }
  double below = 0, above = 0;
  for (const auto &sums : team.GatherItems<std::array<double, 2>>(message)) {
    below += sums[0];
    above += sums[1];
  }
  return std::abs(above - below) < 1e-9 * above;
}

} // namespace

std::optional<vtkVector3d> CommonPlane(const Team &team, const std::vector<Block> &blocks) {
  std::string message;
  bool narrow = false;
  for (const Block &block : blocks) {
    narrow |= HasFloatPoints(block.Data);
    if (block.Set()->GetNumberOfPoints() > 0)
      for (const vtkVector3d &point : SpanningPoints(block.Set()))
        Append(message, std::array<double, 3>{point[0], point[1], point[2]});
  }
  vtkNew<vtkPoints> points;
  vtkNew<vtkPolyData> all;
  points->SetDataTypeToDouble();
  all->SetPoints(points);
  for (const auto &point : team.GatherItems<std::array<double, 3>>(message))
    points->InsertNextPoint(point.data());
  if (points->GetNumberOfPoints() == 0)
    return {};
  const auto [a, b, c, d] = SpanningPoints(all);
  const vtkVector3d normal = (b - a).Cross(c - a).Normalized();
  const double rounding = team.Any(narrow) ? FLT_EPSILON : DBL_EPSILON;
  const double height = std::abs((d - a).Dot(normal)) - 2e-6 * (b - a).Norm();
  // Far from the origin, a thin solid is no thicker than the rounding.
  if (height <= 0 || (height <= 4 * rounding * a.Norm() && !HasTwoSides(team, blocks, normal)))
    return normal;
  return {};
}

std::optional<vtkVector3d> PlaneOfFaces(const Team &team, const std::vector<Block> &blocks) {
  const auto normal = CommonPlane(team, blocks);
  if (normal && !(normal->Norm() > 0))
    throw UserError("The faces have no width. If they come from Ribbon or Tube, raise its Width or "
                    "Radius.");
  return normal;
}

} // namespace arete
