#include "Elasticity/Scaling.h"
#include "Common/Loops.h"

#include <vtkMath.h>

#include <sstream>

namespace arete {
namespace {

constexpr const char *OfRotations = "linear model"; // in the kernel's warning

void Move(double scale, const arete_fields &fields, double *points) {
  if (points)
    ForEach(3 * fields.count, [&](int64_t i) { points[i] += scale * fields.displacement[i]; });
}

} // namespace

Bend::Bend(const Team &team, const arete_elasticity_result &result) {
  const arete_fields &fields = result.fields;
  double square = 0;
  for (const double ofRange : MapRanges(fields.count, LightGrain, [&](int64_t first, int64_t end) {
         double most = 0;
         for (int64_t i = first; i < end; i++)
           most = std::max(most, vtkMath::SquaredNorm(fields.displacement + 3 * i));
         return most;
       }))
    square = std::max(square, ofRange);
  const double largest = std::sqrt(team.Most(square)),
               diagonal = vtkBoundingBox(result.solid_bounds).GetDiagonalLength();
  this->Share = std::isnormal(largest / diagonal) ? largest / diagonal : 0;
}

void MovePoints(double scale, arete_elasticity_result &result) {
  Move(scale, result.fields, result.moved_points);
  Move(scale, result.elements.at_nodes, result.elements.points);
}

bool IsBeyondLinear(const Run &run, const Bend &bend) {
  return run.Ranks.Any(bend.Share > 1 || std::strstr(run.Status.warnings, OfRotations));
}

void WarnOfModulus(Run &run, const Bend &bend, double shrinking) {
  std::ostringstream text;
  text.precision(3);
  text << "YoungsModulus is still 1, so the solid moves by " << bend.Share
       << " times its size, which a linear model gets wrong. Choose a Material, or set "
          "YoungsModulus in the units of your loads. If 1 is right, set Model to Corotational.";
  if (shrinking < 1)
    text << " The view draws the displacement " << 1 / shrinking << " times smaller.";
  run.Warn(text.str());
  std::istringstream others(run.Status.warnings);
  for (std::string line; std::getline(others, line);)
    if (line.find(OfRotations) == std::string::npos)
      run.Warn(line);
  run.Status.warnings[0] = '\0';
}

} // namespace arete
