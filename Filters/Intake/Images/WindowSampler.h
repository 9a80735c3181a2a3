// Makes the images of a graded grid's windows.
#ifndef Arete_WindowSampler_h
#define Arete_WindowSampler_h

#include "Common/Views.h"
#include "Intake/Images/Grading.h"

namespace arete {

class WindowSampler {
public:
  explicit WindowSampler(const Resampler &grid);

  // Empty but on the first rank. It has the point and cell arrays that all blocks have, on its
  // points. Samples that lie in no cell are hidden.
  vtkSmartPointer<vtkImageData> Sample(const Window &window,
                                       const arete_execution &execution) const;

private:
  // The part that this rank's cells reach into, or null.
  vtkSmartPointer<vtkImageData> SampleOwnCells(const Window &window,
                                               const arete_execution &execution) const;

  struct Source {
    vtkDataSet *Data;
    const uint8_t *Hidden;
    std::vector<vtkBoundingBox> Runs; // around each run of cells, so that most can be passed over
  };

  const Resampler &Grid;
  Views Memory;
  std::vector<Source> Sources;
};

} // namespace arete

#endif
