// Fills one image from a grid. VTK's probe would leave it to its threads which of two cells fills a
// sample that lies in both.
#ifndef Arete_WholeSampler_h
#define Arete_WholeSampler_h

#include "arete/core.h"

#include <vtkImageData.h>

#include <vector>

namespace arete {

// The image lies along the axes, and a flat one has a spacing of 0 there. It gets the arrays that
// all sets have, each sample from the last of its cells in the last of its sets. Samples that lie
// in no cell are hidden.
void SampleInto(vtkImageData *image, const std::vector<vtkDataSet *> &sets,
                const arete_execution &execution);

} // namespace arete

#endif
