#ifndef Arete_Selections_h
#define Arete_Selections_h

#include "Common/Team.h"

class vtkDataObject;
class vtkSelection;

namespace arete {

// Adds a point array that marks the selected points, or those of the selected cells. With
// `keepsCells`, those are marked in a cell array of the same name instead.
void AddSelectionArray(const Team &team, vtkDataObject *data, vtkSelection *selection,
                       const std::string &name, bool keepsCells = false);

} // namespace arete

#endif
