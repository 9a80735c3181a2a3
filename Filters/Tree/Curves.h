#ifndef Arete_Curves_h
#define Arete_Curves_h

#include "Common/Run.h"

#include <vtkPolyData.h>

namespace arete {

// The visible cells of all blocks. Of several ranks the first gets them all.
vtkSmartPointer<vtkPolyData> CurvesOf(const Run &run);

} // namespace arete

#endif
