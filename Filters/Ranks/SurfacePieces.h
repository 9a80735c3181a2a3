// Surfaces of which each rank has a part.
#ifndef Arete_SurfacePieces_h
#define Arete_SurfacePieces_h

#include "../Adapters/Blocks.h"
#include "../Adapters/Visible.h"

namespace arete {

// The OuterFaces of each block, without those at which its pieces meet. Ask for cell ids or arrays.
std::vector<vtkSmartPointer<vtkPolyData>> FacesOfPieces(const Team &team,
                                                        const std::vector<Block> &blocks,
                                                        Faces wanted,
                                                        const arete_execution &execution);

// The pieces in the order of the ranks, without ghost cells, on the first rank or on all. Each cell
// is marked with its rank, and each point with its id there, as InputIdsName.
vtkSmartPointer<vtkPolyData> GatherSurface(const Team &team, vtkPolyData *piece, bool everywhere);
// Marks each cell with the rank whose bounds lie nearest. The cells are on the first rank.
void MarkNearestRanks(const Team &team, const vtkBoundingBox &own, vtkPolyData *whole);

// These leave each rank with the cells that are marked for it, and remove the marks.
void KeepOwnCells(const Team &team, vtkPolyData *whole);
void ScatterSurface(const Team &team, vtkPolyData *onFirst);

} // namespace arete

#endif
