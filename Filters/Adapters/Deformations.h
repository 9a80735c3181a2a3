// The result of arete_deform as VTK data.
#ifndef Arete_Deformations_h
#define Arete_Deformations_h

#include "Blocks.h"
#include "arete/elasticity.h"

class vtkUnstructuredGrid;

namespace arete {

void AddSummary(arete_elasticity_result &result, int conditions, vtkFieldData *fields);
void AdoptElements(arete_element_mesh &mesh, vtkUnstructuredGrid *grid);
// Gives the blocks their point arrays, and moves those that have points of their own.
void Deform(arete_elasticity_result &result, double scale, const std::vector<Block> &blocks);

} // namespace arete

#endif
