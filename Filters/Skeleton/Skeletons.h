#ifndef Arete_Skeletons_h
#define Arete_Skeletons_h

#include "arete/skeleton.h"

class vtkPolyData;
class vtkTable;

namespace arete {

void AdoptSkeleton(arete_skeleton &skeleton, vtkPolyData *geometry, vtkTable *segments);

} // namespace arete

#endif
