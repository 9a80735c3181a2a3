#ifndef Arete_RegionPreview_h
#define Arete_RegionPreview_h

#include "arete/elasticity.h"

class vtkPolyData;

namespace arete {

// The shape of a condition's region. Sides and planes take their size from the bounds.
void DrawRegion(const arete_condition &condition, const double bounds[6], vtkPolyData *preview);

} // namespace arete

#endif
