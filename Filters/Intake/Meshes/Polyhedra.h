// Cells with any number of corners, as the simplest elements that fill them.
#ifndef Arete_Polyhedra_h
#define Arete_Polyhedra_h

#include "Intake/Meshes/CellList.h"

class vtkCell;

namespace arete {

// Of a polygon, a strip or a curved face. They use its own points only.
void AddTriangles(vtkCell *cell, CellList &cells);

// One element if the cell has the faces of one. Else a tetrahedron or a pyramid from each face to a
// point inside. Two cells cut the face between them alike.
void AddSolids(vtkDataSet *data, vtkCell *cell, CellList &cells);

} // namespace arete

#endif
