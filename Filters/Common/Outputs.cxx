#include "Common/Outputs.h"
#include "Common/Views.h"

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

vtkSmartPointer<vtkCellArray> GatherCells(int64_t count,
                                          const std::function<CellSpan(int64_t)> &spanOf) {
  auto starts = MapRanges(count, LightGrain, [&](int64_t cell, int64_t end) {
    int64_t size = 0;
    for (; cell < end; cell++) {
      const CellSpan span = spanOf(cell);
      size += span.End - span.Start;
    }
    return size;
  });
  int64_t total = 0;
  for (int64_t &start : starts)
    total += std::exchange(start, total);
  const auto offsets = NewArray<int64_t>(nullptr, count + 1),
             ids = NewArray<int64_t>(nullptr, total);
  offsets->SetValue(0, 0);
  ForEachRange(count, LightGrain, [&](int64_t cell, int64_t end) {
    for (int64_t next = starts[cell / LightGrain]; cell < end; offsets->SetValue(++cell, next))
      for (CellSpan span = spanOf(cell); span.Start < span.End;)
        ids->SetValue(next++, PointAt(*span.List, span.Start++));
  });
  auto cells = vtkSmartPointer<vtkCellArray>::New();
  cells->SetData(offsets, ids);
  return cells;
}

} // namespace arete
