#ifndef Arete_RegionPreview_h
#define Arete_RegionPreview_h

#include "Elasticity/Conditions.h"

class vtkPolyData;

namespace arete {

// Takes the box as a scaling, turn and move of these bounds, and makes it the box that results.
void PlaceBounds(const double bounds[6], arete_condition &box);

// Gives the region those of its numbers that are automatic.
void PlaceRegion(const Team &team, const std::vector<Block> &blocks, arete_condition &condition);

// The shape of a condition's region, on the first rank. Sides and planes take their size from the
// bounds.
void DrawRegion(const Run &run, const Condition &condition, const std::vector<Block> &blocks,
                vtkPolyData *preview);

} // namespace arete

#endif
