// What users call the blocks of an assembly.
#ifndef Arete_PartNames_h
#define Arete_PartNames_h

#include "Intake/Blocks.h"

namespace arete {

// By the ids that PiecesOf gives, from all ranks. A block without a name takes that of the nearest
// block above it, and blocks that would be alike get those of the blocks above before their own.
std::map<int32_t, std::string> NamesOfBlocks(const Team &team, vtkDataObject *data);

} // namespace arete

#endif
