// The images that resolve a graded grid: one of the whole, and finer ones where its cells are fine.
#ifndef Arete_Grading_h
#define Arete_Grading_h

#include "Intake/Images/Resampling.h"
#include "Intake/Images/Territories.h"

namespace arete {

struct Window {
  double Spacing;                // of its level; along an axis the samples are about so far apart
  std::array<int, 3> Dimensions; // of an image of the whole at that level
  std::array<int, 6> Extent;
  std::vector<Square> Territory; // sorted; empty for the whole

  // Whether a position in that image lies where the cells are about as fine as its samples.
  bool Holds(vtkImageData *image, const double position[3]) const;
};

// The finest first, and alike on all ranks. None unless the grid is graded so much that one image
// would miss its fine cells, or show the kinks between its coarse ones.
std::vector<Window> WindowsFor(const Resampler &grid);

} // namespace arete

#endif
