#include "Common/Views.h"
#include "Common/Loops.h"
#include "Common/Memory.h"
#include "Common/Run.h"

#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkIdTypeArray.h>
#include <vtkNew.h>
#include <vtkPolyData.h>

#include <type_traits>

namespace arete {
namespace {

template <typename Number> constexpr arete_type TypeOf() {
  if (std::is_floating_point_v<Number>)
    return sizeof(Number) == 4 ? ARETE_FLOAT32 : ARETE_FLOAT64;
  const int doublings = (sizeof(Number) >= 2) + (sizeof(Number) >= 4) + (sizeof(Number) >= 8);
  return static_cast<arete_type>(ARETE_INT8 + 2 * doublings + std::is_unsigned_v<Number>);
}

template <typename Number> bool Borrow(vtkDataArray *array, int component, arete_values &view) {
  auto *plain = vtkAOSDataArrayTemplate<Number>::FastDownCast(array);
  if (plain)
    view = {plain->GetPointer(component), TypeOf<Number>(), array->GetNumberOfComponents()};
  return plain != nullptr;
}

bool BorrowAny(vtkDataArray *array, int component, arete_values &view) {
  switch (array->GetDataType()) {
    vtkTemplateMacro(return Borrow<VTK_TT>(array, component, view));
  default: return false;
  }
}

} // namespace

arete_values Views::Values(vtkDataArray *array, int component) {
  arete_values view{};
  if (BorrowAny(array, component, view))
    return view;
  const int type = array->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : array->GetDataType();
  auto copy = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
  RequireMemory(static_cast<double>(array->GetNumberOfValues()) * copy->GetDataTypeSize());
  copy->DeepCopy(array);
  this->Copies.push_back(copy);
  if (!BorrowAny(copy, component, view))
    throw UserError(std::string("The array '") + (array->GetName() ? array->GetName() : "") +
                    "' is stored in a way that cannot be read. Copy it with Calculator.");
  return view;
}

arete_values Views::ValuesOrNone(vtkDataArray *array) {
  static const double nothing = 0;
  if (!array)
    return {};
  return array->GetNumberOfTuples() == 0
             ? arete_values{&nothing, ARETE_FLOAT64, array->GetNumberOfComponents()}
             : this->Values(this->Keep(array));
}

arete_points Views::Points(vtkDataSet *data) {
  const vtkIdType count = data->GetNumberOfPoints();
  auto *explicitPoints = vtkPointSet::SafeDownCast(data);
  if (explicitPoints && count > 0) {
    const arete_values view = this->Values(explicitPoints->GetPoints()->GetData());
    if (view.type == ARETE_FLOAT32 || view.type == ARETE_FLOAT64)
      return {view.data, view.type, count};
  }
  vtkNew<vtkDoubleArray> copy;
  SetLength(copy, 3 * count);
  ForEach(count, [&](vtkIdType point) { data->GetPoint(point, copy->GetPointer(3 * point)); });
  this->Copies.emplace_back(copy);
  return {copy->GetPointer(0), ARETE_FLOAT64, count};
}

arete_cells Views::Cells(vtkCellArray *cells) {
  if (!cells || cells->GetNumberOfCells() == 0)
    return {};
  const arete_values offsets = this->Values(cells->GetOffsetsArray());
  const vtkIdType count = cells->GetNumberOfCells();
  if (cells->GetOffsetsArray()->GetComponent(count, 0) >
      static_cast<double>(cells->GetNumberOfConnectivityIds()))
    throw UserError("The mesh's cells run past the end of its connectivity. The mesh is damaged: "
                    "export it again.");
  const arete_values ids = this->Values(cells->GetConnectivityArray());
  if (ids.type == offsets.type && (ids.type == ARETE_INT32 || ids.type == ARETE_INT64))
    return {offsets.data, ids.data, ids.type, count};
  // Newer versions of VTK let each of the two have any type.
  vtkNew<vtkIdTypeArray> wideOffsets, wideIds;
  RequireMemory(8 * static_cast<double>(count + cells->GetNumberOfConnectivityIds()));
  wideOffsets->DeepCopy(cells->GetOffsetsArray());
  wideIds->DeepCopy(cells->GetConnectivityArray());
  return {this->Values(this->Keep(wideOffsets)).data, this->Values(this->Keep(wideIds)).data,
          ARETE_INT64, count};
}

arete_surface Views::Surface(vtkPolyData *data) {
  return {this->Points(data), this->Cells(data->GetPolys()), this->Cells(data->GetStrips())};
}

} // namespace arete
