// The ridges of a graded grid, from an image for each of its windows. All ranks sample their cells,
// and the first holds the images, whose size is limited, and the result.
#ifndef Arete_GradedRidges_h
#define Arete_GradedRidges_h

#include "Intake/Arrays.h"
#include "Intake/Images/Grading.h"
#include "arete/ridges.h"

namespace arete {

class GradedRidges {
public:
  GradedRidges(const Resampler &grid, std::vector<Window> windows,
               const arete_execution &execution);

  // Fills ports 0 and 2, and gives the first rank the fields.
  void Extract(Run &run, const ArrayChoice &scalars, int component,
               const arete_ridge_options &options, vtkFieldData *fields) const;

private:
  std::vector<Window> Windows;
  std::vector<vtkSmartPointer<vtkImageData>> Images;
  std::vector<double> Starts; // each window's place on a progress bar, and the end
};

} // namespace arete

#endif
