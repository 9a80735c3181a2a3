#include "Common/Memory.h"
#include "Common/Run.h"

#include <vtkCellData.h>
#include <vtkDataSet.h>
#include <vtkIdList.h>
#include <vtkPointData.h>

#include <sstream>

namespace arete {
namespace {

// Asking the system takes longer than filling a smaller array.
constexpr double LeastChecked = 1e6;
// For the small allocations that follow.
constexpr double Spare = 4e6;

double BytesOfTuple(vtkAbstractArray *array) {
  const size_t size = array->IsNumeric() ? array->GetDataTypeSize() : sizeof(std::string);
  return static_cast<double>(size) * array->GetNumberOfComponents();
}

} // namespace

void RequireMemory(double bytes, const std::string &remedy) {
  if (bytes < LeastChecked)
    return;
  const double available = arete_available_memory();
  if (bytes + Spare <= available)
    return;
  std::ostringstream text;
  text.precision(3);
  text << "This needs about " << (bytes + Spare) / 1e9 << " GB of memory, and " << available / 1e9
       << " GB are available. " << remedy;
  throw UserError(text.str());
}

void SetLength(vtkAbstractArray *array, vtkIdType tuples) {
  RequireMemory(static_cast<double>(tuples) * BytesOfTuple(array));
  array->SetNumberOfTuples(tuples);
}

vtkIdType *NewIds(vtkIdList *list, vtkIdType count) {
  RequireMemory(sizeof(vtkIdType) * static_cast<double>(count));
  list->SetNumberOfIds(count);
  return list->begin();
}

double BytesOfTuple(vtkFieldData *arrays) {
  double bytes = 0;
  for (int i = 0; i < arrays->GetNumberOfArrays(); i++)
    bytes += BytesOfTuple(arrays->GetAbstractArray(i));
  return bytes;
}

double BytesOfCopy(vtkDataSet *data) {
  const auto points = static_cast<double>(data->GetNumberOfPoints()),
             cells = static_cast<double>(data->GetNumberOfCells());
  if (data->IsA("vtkPolyData") || data->IsA("vtkUnstructuredGrid"))
    return 1024 * static_cast<double>(data->GetActualMemorySize()) + 12 * points + 16 * cells;
  return points * (24 + BytesOfTuple(data->GetPointData())) +
         cells * (16 + 8 * data->GetMaxCellSize() + BytesOfTuple(data->GetCellData()));
}

} // namespace arete
