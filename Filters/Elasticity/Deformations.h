// The result of arete_deform as VTK data.
#ifndef Arete_Deformations_h
#define Arete_Deformations_h

#include "Intake/Surfaces/ClosedSurface.h"
#include "arete/elasticity.h"

namespace arete {

void AddSummary(arete_elasticity_result &result, int conditions, vtkFieldData *fields);
void AdoptElements(arete_element_mesh &mesh, vtkUnstructuredGrid *grid);

vtkSmartPointer<vtkFieldData> AdoptPointArrays(arete_elasticity_result &result);
void ActivateResults(vtkDataSetAttributes *target);
// Gives the block its part of those arrays, and moves its points if it has any of its own.
void DeformBlock(vtkFieldData *arrays, vtkIdType first, double scale, vtkDataSet *block);
// The same for all blocks of a surface, which may also be subdivided.
void DeformSurface(arete_elasticity_result &result, double scale, const ClosedSurface &surface,
                   const std::vector<Block> &blocks);

} // namespace arete

#endif
