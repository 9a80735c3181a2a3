#ifndef Arete_Selections_h
#define Arete_Selections_h

#include "Common/Team.h"

class vtkDataObject;
class vtkSelection;

namespace arete {

// Adds a point array that marks the selected points, or those of the selected cells.
void AddSelectionArray(const Team &team, vtkDataObject *data, vtkSelection *selection,
                       const std::string &name);

} // namespace arete

#endif
