// How the ranks' inputs fit together.
#ifndef Arete_Pieces_h
#define Arete_Pieces_h

#include "../Adapters/Blocks.h"

class vtkTable;

namespace arete {

// A block that every rank has, as from a source that knows nothing of pieces, stays on the first.
vtkSmartPointer<vtkDataObject> WithoutRepeats(const Team &team, vtkDataObject *data);

// The blocks, named alike on all ranks: there, the partitions of an object are pieces of one block.
std::vector<Block> PiecesOf(const Team &team, vtkDataObject *data);
// Whether the ranks together have more than one block, or any has more than one piece.
bool HasSeveralBlocks(const Team &team, const std::vector<Block> &blocks);

// For a table that every rank has computed.
void KeepRowsOnFirst(const Team &team, vtkTable *table);

} // namespace arete

#endif
