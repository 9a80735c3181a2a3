// Lagrange and Bezier cells, and others with more nodes than the quadratic elements have.
#ifndef Arete_HigherOrder_h
#define Arete_HigherOrder_h

#include "Intake/Meshes/CellList.h"

namespace arete {

// The data itself, or a copy in which Lagrange cells stand for its Bezier cells. Their points have
// the same ids, but lie on the cells, which a Bezier cell's control points need not.
vtkSmartPointer<vtkDataSet> WithoutBezierCells(vtkDataSet *data);

// Adds the linear or quadratic element whose nodes the cell's points begin with, if there is one.
bool AddAsElement(vtkDataSet *data, int type, vtkIdList &points, vtkGenericCell *scratch,
                  CellList &cells);

} // namespace arete

#endif
