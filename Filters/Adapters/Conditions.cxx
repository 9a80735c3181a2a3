#include "Conditions.h"
#include "Outputs.h"
#include "Run.h"

#include <cmath>
#include <type_traits>

namespace arete {
namespace {

constexpr const char *ArrayName = "AreteConditions";
constexpr int RecordLength = 32;

// The record's layout. Saved data sets hold it, so new fields go at the end.
template <typename Visitor> void EachField(arete_condition &c, Visitor visit) {
  visit(c.type);
  visit(c.region);
  visit(c.side);
  for (double *triple : {c.box_position, c.box_rotation, c.box_length, c.center, c.axis, c.origin,
                         c.normal, c.vector})
    for (int axis = 0; axis < 3; axis++)
      visit(triple[axis]);
  visit(c.radius);
  visit(c.length);
  for (bool &held : c.axes)
    visit(held);
}

} // namespace

std::vector<arete_condition> ReadConditions(vtkFieldData *fields) {
  vtkDataArray *records = fields->GetArray(ArrayName);
  if (!records)
    return {};
  const std::string damaged = std::string("The field array ") + ArrayName +
                              " is damaged, or comes from a newer Arete. Remove it with Pass "
                              "Arrays and apply the conditions again.";
  if (records->GetNumberOfComponents() != RecordLength)
    throw UserError(damaged);
  std::vector<arete_condition> conditions(records->GetNumberOfTuples(), arete_condition_defaults());
  for (vtkIdType record = 0; record < records->GetNumberOfTuples(); record++) {
    int position = 0;
    EachField(conditions[record], [&](auto &field) {
      using Field = std::remove_reference_t<decltype(field)>;
      const double value = records->GetComponent(record, position++);
      if (std::is_enum_v<Field> && !(value >= 0 && value < 8))
        throw UserError(damaged);
      field = static_cast<Field>(value);
    });
  }
  return conditions;
}

// Into a new array, since the old one is shared with the input.
void AppendCondition(vtkFieldData *fields, const arete_condition &condition) {
  std::vector<arete_condition> conditions = ReadConditions(fields);
  conditions.push_back(condition);
  auto records = NewArray<double>(ArrayName, 0, RecordLength);
  for (arete_condition &each : conditions)
    EachField(each, [&](auto &field) { records->InsertNextValue(static_cast<double>(field)); });
  fields->AddArray(records);
}

void StripConditions(vtkFieldData *fields) { fields->RemoveArray(ArrayName); }

} // namespace arete
