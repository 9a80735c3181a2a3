// The blocks of a finite-element mesh as one body: their points and cells follow each other.
#ifndef Arete_Meshes_h
#define Arete_Meshes_h

#include "Blocks.h"
#include "Inputs.h"
#include "arete/elasticity.h"

namespace arete {

// Whether the blocks are elements as they are, and not an image or a surface to be filled.
bool AreElements(const Team &team, const std::vector<Block> &blocks);
// Whether all points lie in one plane, within their rounding.
bool IsFlat(const Team &team, const std::vector<Block> &pieces);

arete_mesh MeshView(const Team &team, Views &views, const std::vector<Block> &blocks);
// Each cell's Block::Number.
arete_values BlockNumbers(Views &views, const std::vector<Block> &blocks);

// NaN in the blocks that lack the array; no data if all do, on all ranks.
arete_values JoinArrays(const Team &team, Views &views, const std::vector<Block> &blocks,
                        int association, const std::string &name);
// The part of an array that belongs to one block; the array itself if that is all.
vtkSmartPointer<vtkDataArray> Slice(vtkDataArray *whole, vtkIdType first, vtkIdType count);

} // namespace arete

#endif
