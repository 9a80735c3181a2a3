// What a user sees of a data set: no hidden points and cells, and no AMR cells under finer ones.
#ifndef Arete_Masks_h
#define Arete_Masks_h

#include "Common/Views.h"

#include <vtkBoundingBox.h>

namespace arete {

// 1 for each point or cell that is hidden, or a duplicate if asked; null if none is. A cell is
// hidden with any of its points, and a point of a grid with all of its cells.
const uint8_t *HiddenIn(Views &views, vtkDataSet *data, bool cells, bool duplicatesToo = false);

// Hidden and duplicate faces keep their numbers, and have no points.
arete_surface VisibleSurface(Views &views, vtkPolyData *data);

// Of the points if there are no cells. Refuses a coordinate that is not finite.
vtkBoundingBox VisibleBounds(vtkDataSet *data);

} // namespace arete

#endif
