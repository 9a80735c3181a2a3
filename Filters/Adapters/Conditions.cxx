#include "Conditions.h"
#include "Outputs.h"
#include "Run.h"

#include <vtkCellData.h>
#include <vtkDataSet.h>
#include <vtkExtractSelection.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkSelection.h>
#include <vtkStringArray.h>

#include <cmath>
#include <type_traits>

namespace arete {
namespace {

constexpr const char *ArrayName = "AreteConditions";
constexpr const char *NamesName = "AreteConditionArrays";
constexpr int RecordLength = 37;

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
}

std::string SelectionName(size_t index) { return "AreteSelection" + std::to_string(index); }

arete_values PointArray(vtkDataSet *data, const std::string &name, const std::string &property,
                        Views &views) {
  if (name.empty())
    return {};
  vtkDataArray *array = data->GetPointData()->GetArray(name.c_str());
  if (!array || array->GetNumberOfTuples() != data->GetNumberOfPoints())
    throw UserError("The input has no numeric point array named '" + name +
                    "'. Choose another for " + property +
                    ", and keep it on the way to Elastic Deformation.");
  return views.Values(array);
}

} // namespace

arete_condition Condition::On(vtkDataSet *data, Views &views) const {
  arete_condition whole = this->Numbers;
  whole.region_array = PointArray(data, this->RegionArray, "RegionArray", views);
  whole.value_array = PointArray(data, this->ValueArray, "ValueArray", views);
  if (whole.region_array.stride > 1 ||
      (whole.type == ARETE_PRESSURE && whole.value_array.stride > 1))
    throw UserError("RegionArray, and the ValueArray of a pressure, must have one component. Make "
                    "a scalar array with Calculator.");
  return whole;
}

std::vector<Condition> ReadConditions(vtkDataSet *data) {
  vtkDataArray *records = data->GetFieldData()->GetArray(ArrayName);
  if (!records)
    return {};
  auto *names = vtkStringArray::SafeDownCast(data->GetFieldData()->GetAbstractArray(NamesName));
  const std::string damaged = std::string("The field array ") + ArrayName +
                              " is damaged, or comes from a newer Arete. Remove it with Pass "
                              "Arrays and apply the conditions again.";
  if (records->GetNumberOfComponents() != RecordLength ||
      (names && names->GetNumberOfValues() != 2 * records->GetNumberOfTuples()))
    throw UserError(damaged);
  std::vector<Condition> conditions(records->GetNumberOfTuples());
  for (vtkIdType record = 0; record < records->GetNumberOfTuples(); record++) {
    int position = 0;
    EachField(conditions[record].Numbers, [&](auto &field) {
      using Field = std::remove_reference_t<decltype(field)>;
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
void AppendCondition(vtkDataSet *data, const Condition &condition) {
  std::vector<Condition> conditions = ReadConditions(data);
  conditions.push_back(condition);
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
  data->GetFieldData()->AddArray(records);
  if (named)
    data->GetFieldData()->AddArray(names);
}

void StripConditions(vtkDataSet *data) {
  for (size_t index = 0, count = ReadConditions(data).size(); index < count; index++)
    data->GetPointData()->RemoveArray(SelectionName(index).c_str());
  data->GetFieldData()->RemoveArray(ArrayName);
  data->GetFieldData()->RemoveArray(NamesName);
}

std::string AddSelectionArray(vtkDataSet *data, vtkSelection *selection) {
  if (!selection)
    throw UserError("Region is Selection, and there is none. Select points or cells, and copy the "
                    "active selection.");
  // A copy, so that the data stays out of the inner pipeline.
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  copy->ShallowCopy(data);
  vtkNew<vtkExtractSelection> extract;
  extract->SetInputData(0, copy);
  extract->SetInputData(1, selection);
  extract->PreserveTopologyOn();
  extract->Update();
  auto *marked = vtkDataSet::SafeDownCast(extract->GetOutput());
  vtkDataArray *points = marked ? marked->GetPointData()->GetArray("vtkInsidedness") : nullptr;
  vtkDataArray *cells = marked ? marked->GetCellData()->GetArray("vtkInsidedness") : nullptr;
  std::string name = SelectionName(ReadConditions(data).size());
  auto inside = NewArray<uint8_t>(name.c_str(), data->GetNumberOfPoints());
  for (vtkIdType point = 0; point < data->GetNumberOfPoints(); point++)
    inside->SetValue(point, points && points->GetComponent(point, 0) > 0);
  vtkNew<vtkIdList> ids;
  for (vtkIdType cell = 0; cells && cell < data->GetNumberOfCells(); cell++)
    if (cells->GetComponent(cell, 0) > 0) {
      data->GetCellPoints(cell, ids);
      for (const vtkIdType point : *ids)
        inside->SetValue(point, 1);
    }
  data->GetPointData()->AddArray(inside);
  return name;
}

} // namespace arete
