// From an image to the ridge kernel, and from its result to VTK's arrays.
#ifndef Arete_RidgeImages_h
#define Arete_RidgeImages_h

#include "Intake/Images.h"
#include "arete/ridges.h"

namespace arete {

arete_ridge_image RidgeImageView(Views &views, vtkImageData *image, ChosenArray scalars,
                                 int component);

// The arrays that a ridge has on its points beside those of any skeleton.
void AdoptRidgeArrays(arete_ridge_result &result, vtkPolyData *target);

void AddRidgeFields(const double range[2], double maximumStrength, const double thresholds[2],
                    bool reusedSmoothing, vtkFieldData *fields);

} // namespace arete

#endif
