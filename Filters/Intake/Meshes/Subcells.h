// Lagrange cells of any order, as quadratic cells between their points. Each point becomes a
// corner, and the nodes that are added between them lie on the curved cell.
#ifndef Arete_Subcells_h
#define Arete_Subcells_h

#include "Intake/Meshes/CellList.h"

namespace arete {

// False for any other cell, and for one whose points are not those of some order.
bool AddSubcells(vtkDataSet *data, vtkIdType cell, vtkGenericCell *loaded, CellList &cells);

// Cells that share corners then share all nodes between them: those that each has added, and the
// data's own, some of which ParaView's source of cell types leaves double.
void JoinSubcells(CellList &cells);

} // namespace arete

#endif
