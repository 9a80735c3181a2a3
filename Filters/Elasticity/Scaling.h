// The scale at which a displacement shows well.
#ifndef Arete_Scaling_h
#define Arete_Scaling_h

#include "Common/Run.h"
#include "arete/elasticity.h"

namespace arete {

// Field data: the scale of the output's points, and that of the solid in the view.
constexpr const char *AppliedScaleName = "AppliedDisplacementScale";
constexpr const char *DrawnScaleName = "DrawnDisplacementScale";

struct Bend {
  Bend(const Team &team, const arete_elasticity_result &result);
  // At which it is a tenth of the solid; 1 if nothing moves.
  double VisibleScale() const { return this->Share > 0 ? 0.1 / this->Share : 1; }

  double Share = 0; // the largest displacement, over the solid's diagonal
};

// Of a result that was made with a scale of 0.
void MovePoints(double scale, arete_elasticity_result &result);

// Whether the solid moves by more than its size, or the kernel has warned of large rotations.
bool IsBeyondLinear(const Run &run, const Bend &bend);
// In place of that warning. `shrinking` is the view's scale over the output's.
void WarnOfModulus(Run &run, const Bend &bend, double shrinking);

} // namespace arete

#endif
