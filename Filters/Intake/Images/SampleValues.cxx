#include "Intake/Images/SampleValues.h"
#include "Common/Outputs.h"
#include "Intake/Cells.h"

#include <vtkPointData.h>

#include <cmath>
#include <cstring>

namespace arete {
namespace {

vtkDataArray *ArrayIn(vtkDataSet *data, const char *name, bool onCells) {
  const int kind = onCells ? vtkDataObject::CELL : vtkDataObject::POINT;
  vtkDataArray *array = data->GetAttributes(kind)->GetArray(name);
  return array && array->GetNumberOfTuples() == data->GetNumberOfElements(kind) ? array : nullptr;
}

} // namespace

bool IsWhole(vtkDataArray *array) {
  return array->GetDataType() != VTK_FLOAT && array->GetDataType() != VTK_DOUBLE;
}

std::vector<Column> AddArrays(const std::vector<vtkDataSet *> &sets, vtkImageData *image) {
  std::vector<Column> columns;
  for (const bool onCells : {false, true}) {
    vtkFieldData *given =
        sets[0]->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
    for (int i = 0; i < given->GetNumberOfArrays(); i++) {
      vtkDataArray *like = given->GetArray(i);
      const auto lacks = [&](vtkDataSet *data) {
        vtkDataArray *own = ArrayIn(data, like->GetName(), onCells);
        return !own || own->GetNumberOfComponents() != like->GetNumberOfComponents();
      };
      if (!like || !like->GetName() || image->GetPointData()->HasArray(like->GetName()) ||
          like == given->GetArray(vtkDataSetAttributes::GhostArrayName()) ||
          std::any_of(sets.begin(), sets.end(), lacks))
        continue;
      const int type = like->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : like->GetDataType();
      const auto target = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
      target->SetName(like->GetName());
      target->SetNumberOfComponents(like->GetNumberOfComponents());
      target->CopyComponentNames(like);
      SetLength(target, image->GetNumberOfPoints());
      image->GetPointData()->AddArray(target);
      columns.push_back({target, onCells, IsWhole(target)});
    }
  }
  return columns;
}

CellValues::CellValues(const std::vector<Column> &columns, vtkDataSet *data) : Columns(columns) {
  for (const Column &column : columns)
    this->Given.push_back(ArrayIn(data, column.Target->GetName(), column.OnCells));
}

void CellValues::Take(vtkIdType cell, vtkIdList &ids) {
  this->Values.clear();
  for (size_t i = 0; i < this->Columns.size(); i++)
    for (int k = 0; k < this->Given[i]->GetNumberOfComponents(); k++)
      if (this->Columns[i].OnCells)
        this->Values.push_back(this->Given[i]->GetComponent(cell, k));
      else
        for (const vtkIdType point : ids)
          this->Values.push_back(this->Given[i]->GetComponent(point, k));
}

uint64_t CellValues::Hash() const {
  uint64_t hash = 0;
  for (const double value : this->Values) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits ^ bits >> 32 ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15);
  }
  return hash >> 28;
}

// As differences from the first point's, so that a constant stays exact.
void CellValues::Write(int64_t sample, const std::vector<double> &weights) const {
  const double *next = this->Values.data();
  for (const Column &column : this->Columns)
    for (int k = 0; k < column.Target->GetNumberOfComponents(); k++) {
      const double first = *next++;
      double value = first;
      for (size_t i = 1; i < weights.size() && !column.OnCells; i++)
        value += weights[i] * (*next++ - first);
      if (column.IsWhole)
        value = std::clamp(std::round(value), column.Target->GetDataTypeMin(),
                           std::nextafter(column.Target->GetDataTypeMax() + 0.5, 0.0));
      column.Target->SetComponent(sample, k, value);
    }
}

void HideUnclaimed(const uint64_t *claims, const std::vector<Column> &columns,
                   vtkImageData *image) {
  const auto hidden =
      NewArray<uint8_t>(vtkDataSetAttributes::GhostArrayName(), image->GetNumberOfPoints());
  ForEach(image->GetNumberOfPoints(), [&, flags = hidden->GetPointer(0)](int64_t sample) {
    flags[sample] = claims[sample] ? uint8_t{0} : uint8_t{vtkDataSetAttributes::HIDDENPOINT};
    for (size_t i = 0; !claims[sample] && i < columns.size(); i++)
      for (int k = 0; k < columns[i].Target->GetNumberOfComponents(); k++)
        columns[i].Target->SetComponent(sample, k, 0);
  });
  image->GetPointData()->AddArray(hidden);
}

} // namespace arete
