// Conditions travel down the pipeline in the field data. They hold geometry and the names of point
// arrays, and never ids, which would go stale behind a Clip.
#ifndef Arete_Conditions_h
#define Arete_Conditions_h

#include "Inputs.h"
#include "arete/elasticity.h"

class vtkSelection;

namespace arete {

struct Condition {
  arete_condition Numbers = arete_condition_defaults();
  std::string RegionArray, ValueArray; // empty for none

  // With views of the data's arrays.
  arete_condition On(vtkDataSet *data, Views &views) const;
};

std::vector<Condition> ReadConditions(vtkDataSet *data);
void AppendCondition(vtkDataSet *data, const Condition &condition);
// Also removes the arrays that stand for selections.
void StripConditions(vtkDataSet *data);

// Adds a point array that marks the selected points, or those of the selected cells. Returns its
// name.
std::string AddSelectionArray(vtkDataSet *data, vtkSelection *selection);

} // namespace arete

#endif
