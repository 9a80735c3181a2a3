// An effective stiffness as a surface, as a table and as field data.
#ifndef Arete_StiffnessOutputs_h
#define Arete_StiffnessOutputs_h

#include "arete/effective_stiffness.h"

class vtkFieldData;
class vtkPolyData;
class vtkTable;

namespace arete {

// Each point is as far from the origin as the modulus in its direction. With a grid, the surface is
// moved and scaled into the result's box on that.
void DrawYoungsModulus(const arete_stiffness_result &result, const arete_grid *grid,
                       vtkPolyData *surface);
void Tabulate(const arete_stiffness_result &result, vtkTable *table);
void AddStiffnessFields(const arete_stiffness_result &result, const arete_grid &grid,
                        vtkFieldData *fields);

} // namespace arete

#endif
