#include "Intake/Surfaces/OuterFaces.h"
#include "Common/Outputs.h"
#include "Common/Run.h"
#include "Intake/Cells.h"
#include "Intake/Masks.h"

#include <vtkAppendFilter.h>
#include <vtkCellData.h>
#include <vtkCommand.h>
#include <vtkDataSetSurfaceFilter.h>
#include <vtkInformation.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkUnstructuredGrid.h>

namespace arete {
namespace {

// Only the cells' flags are left, since VTK's filters disagree on the others.
void MarkHidden(vtkDataSet *copy, const uint8_t *hidden) {
  const char *name = vtkDataSetAttributes::GhostArrayName();
  const uint8_t *given =
      copy->GetCellGhostArray() ? copy->GetCellGhostArray()->GetPointer(0) : nullptr;
  auto flags = NewArray<uint8_t>(name, copy->GetNumberOfCells());
  ForEach(copy->GetNumberOfCells(), [&](vtkIdType cell) {
    flags->SetValue(cell, hidden[cell] ? uint8_t{vtkDataSetAttributes::HIDDENCELL}
                          : given      ? given[cell]
                                       : uint8_t{0});
  });
  copy->GetPointData()->RemoveArray(name);
  copy->GetCellData()->AddArray(flags);
}

// On a structured grid, vtkDataSetSurfaceFilter misses the faces that hidden cells lay bare.
vtkSmartPointer<vtkDataSet> AsUnstructured(vtkDataSet *copy) {
  const vtkSmartPointer<vtkDataArray> flags = copy->GetCellGhostArray();
  copy->GetCellData()->RemoveArray(vtkDataSetAttributes::GhostArrayName());
  RequireMemory(2 * BytesOfCopy(copy));
  vtkNew<vtkAppendFilter> convert;
  convert->SetInputData(copy);
  convert->SetOutputPointsPrecision(vtkAlgorithm::DOUBLE_PRECISION);
  convert->Update();
  convert->GetOutput()->GetCellData()->AddArray(flags);
  return convert->GetOutput();
}

// VTK keeps a record for every face of an unstructured grid, and visits only a lattice's sides.
double BytesToFindFaces(vtkDataSet *data) {
  if (data->GetExtentType() != VTK_3D_EXTENT)
    return 2 * BytesOfCopy(data) + 128 * static_cast<double>(data->GetNumberOfCells());
  const int *extent = data->GetInformation()->Get(vtkDataObject::DATA_EXTENT());
  const double x = extent[1] + 1.0 - extent[0], y = extent[3] + 1.0 - extent[2],
               z = extent[5] + 1.0 - extent[4];
  const double sides = std::min({x, y, z}) > 1 ? 2 : 1;
  return sides * (x * y + y * z + z * x) *
         (128 + BytesOfTuple(data->GetPointData()) + BytesOfTuple(data->GetCellData()));
}

// Passes an inner filter's progress out, and a stop in.
struct Relay {
  const arete_execution &Execution;
  bool Stopped = false;

  void OnProgress(vtkObject *caller, unsigned long /*event*/, void *fraction) {
    this->Stopped = this->Stopped || !this->Execution.progress(this->Execution.user,
                                                               *static_cast<double *>(fraction));
    if (this->Stopped)
      vtkAlgorithm::SafeDownCast(caller)->SetAbortExecute(1);
  }
};

} // namespace

vtkSmartPointer<vtkPolyData> OuterFaces(vtkDataSet *data, Faces wanted,
                                        const arete_execution &execution) {
  if (auto *polygonal = vtkPolyData::SafeDownCast(data))
    return polygonal;
  // A copy, so that the inner pipeline leaves the input's information alone.
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  if (GridSizeOf(data)[0] == 0)
    CheckPointIds(data);
  copy->ShallowCopy(data);
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL})
    for (int i = copy->GetAttributes(kind)->GetNumberOfArrays(); wanted == Faces::Bare && i-- > 0;)
      if (vtkAbstractArray *array = copy->GetAttributes(kind)->GetAbstractArray(i);
          array != copy->GetCellGhostArray() &&
          array != copy->GetAttributes(kind)->GetHigherOrderDegrees())
        copy->GetAttributes(kind)->RemoveArray(i);
  copy->GetCellData()->AddArray(CountingArray(InputIdsName, data->GetNumberOfCells()));
  Views views;
  if (const uint8_t *hidden = HiddenIn(views, data, true)) {
    MarkHidden(copy, hidden);
    copy = copy->IsA("vtkUnstructuredGrid") ? copy : AsUnstructured(copy);
  }
  RequireMemory(BytesToFindFaces(copy));
  Relay relay{execution};
  vtkNew<vtkDataSetSurfaceFilter> faces;
  if (execution.progress)
    faces->AddObserver(vtkCommand::ProgressEvent, &relay, &Relay::OnProgress);
  faces->SetInputData(copy);
  faces->SetPassThroughPointIds(wanted == Faces::WithArrays);
  faces->SetOriginalPointIdsName(InputIdsName);
  faces->Update();
  if (relay.Stopped)
    throw Stopped();
  return faces->GetOutput();
}

const int64_t *CellsOfFaces(vtkDataSet *data, vtkPolyData *faces) {
  auto *cells = vtkIdTypeArray::SafeDownCast(faces->GetCellData()->GetArray(InputIdsName));
  return cells && faces != data ? reinterpret_cast<const int64_t *>(cells->GetPointer(0)) +
                                      faces->GetNumberOfVerts() + faces->GetNumberOfLines()
                                : nullptr;
}

} // namespace arete
