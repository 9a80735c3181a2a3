#ifndef Arete_RegionPreview_h
#define Arete_RegionPreview_h

#include "Conditions.h"

class vtkPolyData;

namespace arete {

// The shape of a condition's region. Sides and planes take their size from the bounds.
// Takes the box as a scaling, turn and move of these bounds, and makes it the box that results.
void PlaceBounds(const double bounds[6], arete_condition &box);

void DrawRegion(const Condition &condition, const std::vector<Block> &blocks, vtkPolyData *preview);

} // namespace arete

#endif
