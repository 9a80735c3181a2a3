#ifndef Arete_RegionPreview_h
#define Arete_RegionPreview_h

#include "Conditions.h"

class vtkPolyData;

namespace arete {

// The shape of a condition's region. Sides and planes take their size from the bounds.
void DrawRegion(const Condition &condition, vtkDataSet *data, vtkPolyData *preview);

} // namespace arete

#endif
