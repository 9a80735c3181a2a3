#include "Common/Outputs.h"

#include <vtkNew.h>
#include <vtkStringArray.h>

#include <numeric>

namespace arete {

ArrayPointer<int64_t> CountingArray(const char *name, vtkIdType count) {
  auto array = NewArray<int64_t>(name, count);
  std::iota(array->GetPointer(0), array->GetPointer(0) + count, 0);
  return array;
}

vtkSmartPointer<vtkCellArray> SeparateCells(vtkIdType count, int corners) {
  auto offsets = NewArray<int64_t>(nullptr, count + 1);
  for (vtkIdType cell = 0; cell <= count; cell++)
    offsets->SetValue(cell, corners * cell);
  auto cells = vtkSmartPointer<vtkCellArray>::New();
  cells->SetData(offsets, CountingArray(nullptr, corners * count));
  return cells;
}

vtkSmartPointer<vtkCellArray> AdoptCells(int64_t *&offsets, int64_t *&connectivity,
                                         vtkIdType count) {
  auto cells = vtkSmartPointer<vtkCellArray>::New();
  if (count > 0) {
    const vtkIdType ids = offsets[count];
    cells->SetData(Adopt(offsets, nullptr, count + 1), Adopt(connectivity, nullptr, ids));
  }
  return cells;
}

void AddText(vtkFieldData *fields, const char *name, const std::string &text) {
  vtkNew<vtkStringArray> array;
  array->SetName(name);
  array->InsertNextValue(text);
  fields->AddArray(array);
}

} // namespace arete
