#ifndef Arete_Resampling_h
#define Arete_Resampling_h

#include "Intake/Blocks.h"

#include <vtkImageData.h>

#include <array>

namespace arete {

struct Sampling {
  std::array<int, 3> Dimensions{}; // 0: to suit the input
  int AlongLongest = 0;            // if not 0, cubic samples with so many along the longest side
};

// The blocks have a volume, or lie in one plane at any tilt. On several ranks this is the part that
// the rank's blocks reach into, or null. Samples that lie in no cell are hidden.
vtkSmartPointer<vtkImageData> Resample(const Team &team, const std::vector<Block> &blocks,
                                       int dimension, const Sampling &sampling,
                                       const arete_execution &execution);

} // namespace arete

#endif
