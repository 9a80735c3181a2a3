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
  if (std::abs((d - a).Dot(normal)) <= 2e-6 * (b - a).Norm() + 4 * rounding * a.Norm())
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
