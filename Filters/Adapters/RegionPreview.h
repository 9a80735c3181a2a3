#ifndef Arete_RegionPreview_h
#define Arete_RegionPreview_h

#include "Conditions.h"

class vtkPolyData;

namespace arete {

// Takes the box as a scaling, turn and move of these bounds, and makes it the box that results.
void PlaceBounds(const double bounds[6], arete_condition &box);

// The shape of a condition's region, on the first rank. Sides and planes take their size from the
// bounds.
void DrawRegion(const Team &team, const Condition &condition, const std::vector<Block> &blocks,
                const arete_execution &execution, vtkPolyData *preview);

} // namespace arete

#endif
