#include "Elasticity/Conditions.h"
#include "Common/Messages.h"
#include "Common/Outputs.h"
#include "Common/Run.h"

#include <vtkNew.h>
#include <vtkStringArray.h>

#include <cmath>
#include <type_traits>

namespace arete {
namespace {

constexpr const char *ArrayName = "AreteConditions";
constexpr const char *NamesName = "AreteConditionArrays";
constexpr const char *SelectionPrefix = "AreteSelection";
constexpr int RecordLength = 38, ShortestRecord = 37;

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
  visit(c.pressure);
  for (double &coordinate : c.face_point)
    visit(coordinate);
  visit(c.feature_angle);
  visit(c.stop_at_fillets);
}

arete_values PointArray(const std::function<arete_values(const std::string &, bool)> &onPoints,
                        const std::string &name, const std::string &property) {
  if (name.empty())
    return {};
  const arete_values values = onPoints(name, property == "RegionArray");
  if (!values.data)
    throw UserError("The input has no numeric point array named '" + name +
                    "'. Choose another for " + property +
                    ", and keep it on the way to Elastic Deformation.");
  return values;
}

std::string RecordsIn(const Block &block) {
  vtkNew<vtkFieldData> records;
  for (const char *name : {ArrayName, NamesName})
    if (vtkAbstractArray *array = block.Data->GetFieldData()->GetAbstractArray(name))
      records->AddArray(array);
  return Packed(records);
}

// Blocks that were grouped after their conditions were set would need each their own.
std::string CommonRecords(const Team &team, const std::vector<Block> &blocks) {
  const std::string own = blocks.empty() ? "" : RecordsIn(blocks[0]);
  std::string first = team.FromFirst(own);
  for (const Block &block : blocks)
    if (RecordsIn(block) != own || (!own.empty() && own != first))
      throw UserError("The blocks have different conditions. Group the blocks first, and apply the "
                      "conditions to the group.");
  return first;
}

} // namespace

arete_condition
Condition::With(const std::function<arete_values(const std::string &, bool)> &onPoints) const {
  arete_condition whole = this->Numbers;
  whole.region_array = PointArray(onPoints, this->RegionArray, "RegionArray");
  whole.value_array = PointArray(onPoints, this->ValueArray, "ValueArray");
  if (whole.region_array.stride > 1 ||
      (whole.type == ARETE_PRESSURE && whole.value_array.stride > 1))
    throw UserError("RegionArray, and the ValueArray of a pressure, must have one component. Make "
                    "a scalar array with Calculator.");
  if (whole.value_array.stride > 3)
    throw UserError("ValueArray has " + std::to_string(whole.value_array.stride) +
                    " components, and a vector has three. Make one with Calculator.");
  return whole;
}

std::vector<Condition> ReadConditions(const Team &team, const std::vector<Block> &blocks) {
  vtkNew<vtkFieldData> fields;
  Unpack(CommonRecords(team, blocks), fields);
  vtkDataArray *records = fields->GetArray(ArrayName);
  if (!records)
    return {};
  auto *names = vtkStringArray::SafeDownCast(fields->GetAbstractArray(NamesName));
  const std::string damaged = std::string("The field array ") + ArrayName +
                              " is damaged, or comes from a newer Arete. Remove it with Pass "
                              "Arrays and apply the conditions again.";
  const int length = records->GetNumberOfComponents();
  if (length < ShortestRecord || length > RecordLength ||
      (names && names->GetNumberOfValues() != 2 * records->GetNumberOfTuples()))
    throw UserError(damaged);
  std::vector<Condition> conditions(records->GetNumberOfTuples());
  for (vtkIdType record = 0; record < records->GetNumberOfTuples(); record++) {
    int position = 0;
    EachField(conditions[record].Numbers, [&](auto &field) {
      using Field = std::remove_reference_t<decltype(field)>;
      if (position == length)
        return;
      const double value = records->GetComponent(record, position++);
      if (std::is_enum_v<Field> && !(value >= 0 && value < 8))
        throw UserError(damaged);
      field = static_cast<Field>(value);
    });
    if (names) {
      conditions[record].RegionArray = names->GetValue(2 * record);
      conditions[record].ValueArray = names->GetValue(2 * record + 1);
    }
  }
  return conditions;
}

// Into new arrays, since the old ones are shared with the input.
void WriteConditions(const std::vector<Block> &blocks, std::vector<Condition> conditions) {
  auto records = NewArray<double>(ArrayName, 0, RecordLength);
  vtkNew<vtkStringArray> names;
  names->SetName(NamesName);
  bool named = false;
  for (Condition &each : conditions) {
    EachField(each.Numbers,
              [&](auto &field) { records->InsertNextValue(static_cast<double>(field)); });
    for (const std::string &name : {each.RegionArray, each.ValueArray}) {
      names->InsertNextValue(name);
      named = named || !name.empty();
    }
  }
  for (const Block &block : blocks) {
    block.Data->GetFieldData()->AddArray(records);
    if (named)
      block.Data->GetFieldData()->AddArray(names);
  }
}

void StripConditions(vtkDataObject *data, size_t count) {
  std::vector<Block> blocks = BlocksOf(data);
  blocks.push_back({data});
  for (const Block &block : blocks) {
    for (size_t index = 0; block.Set() && index < count; index++)
      block.Data->GetAttributes(vtkDataObject::POINT)->RemoveArray(SelectionName(index).c_str());
    block.Data->GetFieldData()->RemoveArray(ArrayName);
    block.Data->GetFieldData()->RemoveArray(NamesName);
  }
}

std::string SelectionName(size_t index) { return SelectionPrefix + std::to_string(index); }

bool IsSelectionName(const std::string &name) { return name.rfind(SelectionPrefix, 0) == 0; }

} // namespace arete
