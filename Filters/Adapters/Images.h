#ifndef Arete_Images_h
#define Arete_Images_h

#include "Inputs.h"

#include <vtkImageData.h>

class vtkPolyData;

namespace arete {

// The samples of cell data are the cells' centres.
arete_grid GridOf(vtkImageData *image, bool cells);
arete_image ImageView(Views &views, vtkImageData *image, ChosenArray chosen, int component = 0);

// The input itself if it is an image. Dimensions of 0 are chosen to suit the input.
vtkSmartPointer<vtkImageData> AsImage(vtkDataObject *input, const int dimensions[3]);

// Carries the image's point and cell arrays to the target's points.
void ProbeArrays(vtkImageData *image, const arete_execution &execution, vtkPolyData *target);

} // namespace arete

#endif
