// Conditions travel down the pipeline as the tuples of one field array. They hold geometry and
// never ids, which would go stale behind a Clip.
#ifndef Arete_Conditions_h
#define Arete_Conditions_h

#include "arete/elasticity.h"

#include <vector>

class vtkFieldData;

namespace arete {

std::vector<arete_condition> ReadConditions(vtkFieldData *fields);
void AppendCondition(vtkFieldData *fields, const arete_condition &condition);
void StripConditions(vtkFieldData *fields);

} // namespace arete

#endif
