// The faces at which the blocks, pieces or halves of one body meet.
#ifndef Arete_InnerFaces_h
#define Arete_InnerFaces_h

#include "Intake/Images/Lattices.h"
#include "Intake/Surfaces/OuterFaces.h"

namespace arete {

// The body of a cell in the block with that index.
using BodyOf = std::function<int64_t(size_t block, vtkIdType cell)>;

// The OuterFaces of each block, without those that lie back to back within a body, on any rank.
// Polygonal data stays as it is. `grid` is the blocks' lattice, if they have one. Where a block may
// hold several bodies, `mixedBlocks` adds the faces between them; all faces are then bare.
std::vector<vtkSmartPointer<vtkPolyData>>
FacesOfBodies(const Run &run, const std::vector<Block> &blocks, const std::optional<Lattice> &grid,
              const BodyOf &bodyOf, Faces wanted, const arete_execution &execution,
              bool mixedBlocks = false);

// Replaces each value by the sum of those with its key, on all ranks.
void SumByKey(const Run &run, const std::vector<uint64_t> &keys, std::vector<int32_t> &values);

} // namespace arete

#endif
