#ifndef Arete_OuterFaces_h
#define Arete_OuterFaces_h

#include "Common/Views.h"

#include <vtkPolyData.h>

namespace arete {

// Each face has the id of its cell, as InputIdsName.
enum class Faces {
  WithArrays, // the data's, and InputIdsName on the points too
  Bare
};
constexpr const char *InputIdsName = "Arete input ids";

// Polygonal data is returned as it is, without ids.
vtkSmartPointer<vtkPolyData> OuterFaces(vtkDataSet *data, Faces wanted,
                                        const arete_execution &execution);

// The cell of each polygon and strip of those faces. Null for polygonal data.
const int64_t *CellsOfFaces(vtkDataSet *data, vtkPolyData *faces);

} // namespace arete

#endif
