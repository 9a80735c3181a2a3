#ifndef Arete_Levels_h
#define Arete_Levels_h

#include "Intake/Blocks.h"

namespace arete {

// Flags the cells of overlapping AMR data that lie under a finer level, and leaves other data
// alone. It goes by their positions, since sources may flag none, or shift the flags by their ghost
// layers.
void FlagRefinedCells(const Team &team, vtkDataObject *data);

} // namespace arete

#endif
