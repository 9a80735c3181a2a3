// Named materials, and the margin to their yield.
#ifndef Arete_Materials_h
#define Arete_Materials_h

#include "arete/elasticity.h"

class vtkDataObject;
class vtkFieldData;

namespace arete {

// Sets the modulus, the Poisson ratio and the density. The numbers are those of the XML.
void ApplyPreset(int material, int units, arete_elasticity_options &options);
void ReportPreset(const arete_elasticity_options &options, vtkFieldData *fields);

void CheckYieldStrength(double strength);
// At most a million, so that it is finite where there is no stress.
double SafetyFactor(double strength, double vonMises);
// Beside VonMises, on the points of all blocks, and on the cells of finite elements.
void AddSafetyFactors(double strength, vtkDataObject *data);

} // namespace arete

#endif
