#ifndef Arete_Repeats_h
#define Arete_Repeats_h

#include "Intake/Blocks.h"

namespace arete {

// Hides the solid cells that an earlier piece of the same object has too. Redistribute
// Data Set can leave such cells without a flag.
void FlagRepeatedCells(const Run &run, vtkDataObject *data);

} // namespace arete

#endif
