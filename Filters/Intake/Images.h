#ifndef Arete_Images_h
#define Arete_Images_h

#include "Intake/Arrays.h"

#include <vtkImageData.h>

class vtkPolyData;

namespace arete {

// The samples of cell data are the cells' centres.
arete_grid GridOf(vtkImageData *image, bool cells);
arete_image ImageView(Views &views, vtkImageData *image, ChosenArray chosen, int component = 0);

// Carries the image's point and cell arrays to the target's points.
void ProbeArrays(vtkImageData *image, const arete_execution &execution, vtkPolyData *target);

} // namespace arete

#endif
