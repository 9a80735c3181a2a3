// The kernels' three operations, by a controller of VTK's.
#ifndef Arete_Transport_h
#define Arete_Transport_h

#include "arete/ranks.h"

class vtkMultiProcessController;

namespace arete {

arete_ranks RanksOf(vtkMultiProcessController *controller);

} // namespace arete

#endif
