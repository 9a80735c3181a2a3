// Supports and loads as coloured faces, cones and arrows.
#ifndef Arete_Marks_h
#define Arete_Marks_h

#include "Elasticity/Conditions.h"

#include <vtkPolyData.h>

namespace arete {

// On the surface of their solid, which must be closed unless it is wound outward. The cells have
// Colors, ConditionId and IsArrow.
vtkSmartPointer<vtkPolyData> DrawConditions(const std::vector<Condition> &conditions,
                                            vtkPolyData *surface, bool woundOutward,
                                            arete_execution execution);

// A narrow band along the border of a flat mesh, wound outward, since its conditions act on edges.
vtkSmartPointer<vtkPolyData> RimOf(vtkPolyData *flat, const double normal[3]);

} // namespace arete

#endif
