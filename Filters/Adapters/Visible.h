// What a user sees of a data set: no hidden cells, and no points that only they use.
#ifndef Arete_Visible_h
#define Arete_Visible_h

#include "Inputs.h"

#include <vtkBoundingBox.h>
#include <vtkPolyData.h>

namespace arete {

// Hidden and duplicate faces keep their numbers, and have no points.
arete_surface VisibleSurface(Views &views, vtkPolyData *data);

// Of the points if there are no cells. Refuses a coordinate that is not finite.
vtkBoundingBox VisibleBounds(vtkDataSet *data);

enum class Faces {
  WithArrays,  // the data's, and InputIdsName on the points
  WithCellIds, // only InputIdsName, on the cells
  OfCorners    // no ids, and quadratic faces are not subdivided
};
constexpr const char *InputIdsName = "Arete input ids";

// Polygonal data is returned as it is, without ids.
vtkSmartPointer<vtkPolyData> OuterFaces(vtkDataSet *data, Faces wanted,
                                        const arete_execution &execution);

} // namespace arete

#endif
