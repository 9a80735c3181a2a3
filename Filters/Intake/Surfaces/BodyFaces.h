// The surfaces of the bodies that share the cells of one data set.
#ifndef Arete_BodyFaces_h
#define Arete_BodyFaces_h

#include "Intake/Surfaces/OuterFaces.h"

#include <functional>

namespace arete {

// The bare OuterFaces and, once for each side, the faces between solid cells of different bodies.
vtkSmartPointer<vtkPolyData> FacesAroundBodies(vtkDataSet *data,
                                               const std::function<int64_t(vtkIdType cell)> &bodyOf,
                                               const arete_execution &execution);

} // namespace arete

#endif
