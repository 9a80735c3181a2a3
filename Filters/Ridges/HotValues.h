// Resampling spreads a hot node or cell over so many samples that the kernel takes it for data.
#ifndef Arete_HotValues_h
#define Arete_HotValues_h

#include "Intake/Arrays.h"

namespace arete {

// Replaces blocks by copies in which the cells with such a value are hidden, and returns the
// copies.
std::vector<vtkSmartPointer<vtkDataSet>> HideHotValues(const Team &team, const ArrayChoice &scalars,
                                                       int component, std::vector<Block> &blocks);

} // namespace arete

#endif
