// Surfaces of which each rank has a part.
#ifndef Arete_SurfacePieces_h
#define Arete_SurfacePieces_h

#include "Intake/Blocks.h"
#include "Intake/Surfaces/OuterFaces.h"

#include <vtkBoundingBox.h>

namespace arete {

// The pieces in the order of the ranks, without ghost cells, on the first rank. Each cell
// is marked with its rank, and each point with its id there, as InputIdsName.
vtkSmartPointer<vtkPolyData> GatherSurface(const Team &team, vtkPolyData *piece);
// Marks each cell with the rank whose bounds lie nearest. The cells are on the first rank.
void MarkNearestRanks(const Team &team, const vtkBoundingBox &own, vtkPolyData *whole);

// Leaves each rank with the cells that are marked for it, and removes the marks.
void ScatterSurface(const Team &team, vtkPolyData *onFirst);

} // namespace arete

#endif
