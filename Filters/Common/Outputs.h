// VTK data from kernel results. Arrays change owner; they are not copied.
#ifndef Arete_Outputs_h
#define Arete_Outputs_h

#include "Common/Loops.h"
#include "Common/Memory.h"
#include "arete/core.h"

#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkFieldData.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkIntArray.h>
#include <vtkPoints.h>
#include <vtkSmartPointer.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <utility>

namespace arete {

template <typename Number> struct ArrayOf;
template <> struct ArrayOf<float> { using Type = vtkFloatArray; };
template <> struct ArrayOf<double> { using Type = vtkDoubleArray; };
template <> struct ArrayOf<uint8_t> { using Type = vtkUnsignedCharArray; };
template <> struct ArrayOf<int32_t> { using Type = vtkIntArray; };
template <> struct ArrayOf<int64_t> { using Type = vtkIdTypeArray; };
template <typename Number> using ArrayPointer = vtkSmartPointer<typename ArrayOf<Number>::Type>;

template <typename Number>
ArrayPointer<Number> NewArray(const char *name, vtkIdType tuples, int components = 1) {
  auto array = ArrayPointer<Number>::New();
  array->SetName(name);
  array->SetNumberOfComponents(components);
  SetLength(array, tuples);
  return array;
}

// 0, 1, 2 and so on.
ArrayPointer<int64_t> CountingArray(const char *name, vtkIdType count);

// Each point is a corner of one cell.
vtkSmartPointer<vtkCellArray> SeparateCells(vtkIdType count, int corners);

// Takes the memory over, and sets the result's pointer to null.
template <typename Number>
ArrayPointer<Number> Adopt(Number *&memory, const char *name, vtkIdType tuples,
                           int components = 1) {
  using Stored = typename ArrayOf<Number>::Type::ValueType;
  static_assert(sizeof(Stored) == sizeof(Number), "VTK must be built with 64-bit ids");
  auto array = NewArray<Number>(name, 0, components);
  if (memory && tuples > 0) {
    array->SetArray(reinterpret_cast<Stored *>(std::exchange(memory, nullptr)), tuples * components,
                    0, vtkAbstractArray::VTK_DATA_ARRAY_USER_DEFINED);
    array->SetArrayFreeFunction(arete_free);
  }
  return array;
}

template <typename Number>
vtkSmartPointer<vtkPoints> AdoptPoints(Number *&memory, vtkIdType count) {
  auto points = vtkSmartPointer<vtkPoints>::New();
  points->SetData(Adopt(memory, "Points", count, 3));
  return points;
}

vtkSmartPointer<vtkCellArray> AdoptCells(int64_t *&offsets, int64_t *&connectivity,
                                         vtkIdType count);

// A run of a list's connectivity.
struct CellSpan {
  const arete_cells *List;
  int64_t Start, End;
};
vtkSmartPointer<vtkCellArray> GatherCells(int64_t count,
                                          const std::function<CellSpan(int64_t)> &spanOf);

// An array like the given one, whose tuple i is that one's tuple source(i).
template <typename Source>
vtkSmartPointer<vtkDataArray> Gathered(vtkDataArray *from, vtkIdType count, Source source) {
  auto to = vtk::TakeSmartPointer(from->NewInstance());
  to->SetName(from->GetName());
  to->SetNumberOfComponents(from->GetNumberOfComponents());
  to->CopyComponentNames(from);
  SetLength(to, count);
  ForEach(count, [&](vtkIdType i) { to->SetTuple(i, source(i), from); });
  return to;
}

template <typename Number>
void AddField(vtkFieldData *fields, const char *name, const Number *values, int components) {
  auto array = NewArray<Number>(name, 1, components);
  std::copy_n(values, components, array->GetPointer(0));
  fields->AddArray(array);
}

template <typename Number> void AddField(vtkFieldData *fields, const char *name, Number value) {
  AddField(fields, name, &value, 1);
}

void AddText(vtkFieldData *fields, const char *name, const std::string &text);

} // namespace arete

#endif
