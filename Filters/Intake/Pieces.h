// How the ranks' inputs fit together.
#ifndef Arete_Pieces_h
#define Arete_Pieces_h

#include "Intake/Blocks.h"

class vtkTable;

namespace arete {

// A block that every rank has, as from a source that knows nothing of pieces, stays on the first.
vtkSmartPointer<vtkDataObject> WithoutRepeats(const Team &team, vtkDataObject *data);

// The blocks, named alike on all ranks: there, the partitions of an object are pieces of one block.
std::vector<Block> PiecesOf(const Team &team, vtkDataObject *data);
// Those that have points. Tables and the like among them are passed over; alone they are refused.
std::vector<Block> DataSetsOf(const Team &team, vtkDataObject *data, const std::string &filter);
// The same, of a copy of the input in the first output.
std::vector<Block> CopyDataSets(const Run &run, const std::string &filter);
// Keeps those whose cells have the highest dimension on any rank, and returns that.
int KeepHighestDimension(const Team &team, std::vector<Block> &blocks);

// Whether the ranks together have more than one block, or any has more than one piece.
bool HasSeveralBlocks(const Team &team, const std::vector<Block> &blocks);

// For a table that every rank has computed.
void KeepRowsOnFirst(const Team &team, vtkTable *table);

} // namespace arete

#endif
