// Conditions travel down the pipeline in the field data. They hold geometry and the names of point
// arrays, and never ids, which would go stale behind a Clip. Every block holds them all.
#ifndef Arete_Conditions_h
#define Arete_Conditions_h

#include "Common/Views.h"
#include "Intake/Blocks.h"
#include "arete/elasticity.h"

namespace arete {

struct Condition {
  arete_condition Numbers = arete_condition_defaults();
  std::string RegionArray, ValueArray; // empty for none

  // With views of the point arrays, each from its name and whether it marks a region.
  arete_condition
  With(const std::function<arete_values(const std::string &, bool)> &onPoints) const;
};

// A rank without any takes those of the others.
std::vector<Condition> ReadConditions(const Team &team, const std::vector<Block> &blocks);
void WriteConditions(const std::vector<Block> &blocks, std::vector<Condition> conditions);
// From it and all its blocks, with the arrays that stand for selections.
void StripConditions(vtkDataObject *data, size_t count);

// Of the point array that stands for the selection of the condition with that index.
std::string SelectionName(size_t index);
bool IsSelectionName(const std::string &name);

} // namespace arete

#endif
