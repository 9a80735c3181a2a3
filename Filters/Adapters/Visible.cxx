#include "Visible.h"
#include "Outputs.h"
#include "Run.h"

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

bool AnyOf(const uint8_t *flags, vtkIdType count) {
  return flags && std::find(flags, flags + count, 1) != flags + count;
}

int64_t EntryOf(const void *numbers, arete_type type, int64_t at) {
  return type == ARETE_INT32 ? static_cast<const int32_t *>(numbers)[at]
                             : static_cast<const int64_t *>(numbers)[at];
}

// Damaged cells stay as they are, for the kernel to name.
void EmptyHidden(Views &views, const uint8_t *hidden, arete_cells &cells) {
  if (!AnyOf(hidden, cells.count))
    return;
  const int64_t total = EntryOf(cells.offsets, cells.type, cells.count);
  vtkNew<vtkIdTypeArray> offsets, ids;
  Reserve(offsets, cells.count + 1);
  Reserve(ids, total);
  offsets->InsertNextValue(0);
  for (int64_t cell = 0; cell < cells.count; cell++) {
    const int64_t start = EntryOf(cells.offsets, cells.type, cell),
                  end = EntryOf(cells.offsets, cells.type, cell + 1);
    if (start < 0 || start > end || end > total)
      return;
    for (int64_t at = start; !hidden[cell] && at < end; at++)
      ids->InsertNextValue(EntryOf(cells.connectivity, cells.type, at));
    offsets->InsertNextValue(ids->GetNumberOfValues());
  }
  cells = {views.Values(views.Keep(offsets)).data, views.Values(views.Keep(ids)).data, ARETE_INT64,
           cells.count};
}

// On a structured grid, vtkDataSetSurfaceFilter misses the faces that hidden cells lay bare.
vtkSmartPointer<vtkDataSet> AsUnstructured(vtkDataSet *copy, const uint8_t *hidden) {
  const char *name = vtkDataSetAttributes::GhostArrayName();
  const uint8_t *given =
      copy->GetCellGhostArray() ? copy->GetCellGhostArray()->GetPointer(0) : nullptr;
  auto flags = NewArray<uint8_t>(name, copy->GetNumberOfCells());
  for (vtkIdType cell = 0; cell < copy->GetNumberOfCells(); cell++)
    flags->SetValue(cell, hidden[cell] ? uint8_t{vtkDataSetAttributes::HIDDENCELL}
                          : given      ? given[cell]
                                       : uint8_t{0});
  copy->GetPointData()->RemoveArray(name);
  copy->GetCellData()->RemoveArray(name);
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

arete_surface VisibleSurface(Views &views, vtkPolyData *data) {
  arete_surface surface = views.Surface(data);
  if (const uint8_t *hidden = views.Hidden(data, true, true)) {
    hidden += data->GetNumberOfVerts() + data->GetNumberOfLines();
    EmptyHidden(views, hidden, surface.polygons);
    EmptyHidden(views, hidden + surface.polygons.count, surface.strips);
  }
  return surface;
}

vtkBoundingBox VisibleBounds(vtkDataSet *data) {
  Views views;
  const vtkIdType points = data->GetNumberOfPoints(), cells = data->GetNumberOfCells();
  const uint8_t *hidden = views.Hidden(data, true);
  if (!data->IsA("vtkPointSet") && !AnyOf(hidden, cells))
    return vtkBoundingBox(data->GetBounds());
  CheckCells(views, data);
  std::vector<uint8_t> used(points, cells == 0);
  vtkNew<vtkIdList> ids;
  for (vtkIdType cell = 0; cell < cells; cell++) {
    if (hidden && hidden[cell])
      continue;
    data->GetCellPoints(cell, ids);
    for (const vtkIdType point : *ids)
      if (point >= 0 && point < points)
        used[point] = 1;
  }
  vtkBoundingBox box;
  for (vtkIdType point = 0; point < points; point++)
    if (used[point])
      box.AddPoint(FinitePoint(data, point).data());
  return box;
}

vtkSmartPointer<vtkPolyData> OuterFaces(vtkDataSet *data, Faces wanted,
                                        const arete_execution &execution) {
  if (auto *polygonal = vtkPolyData::SafeDownCast(data))
    return polygonal;
  // A copy, so that the inner pipeline leaves the input's information alone.
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  if (wanted == Faces::WithArrays)
    copy->ShallowCopy(data);
  else
    copy->CopyStructure(data);
  if (vtkDataArray *ghosts = data->GetCellGhostArray())
    copy->GetCellData()->AddArray(ghosts);
  if (wanted == Faces::WithCellIds)
    copy->GetCellData()->AddArray(CountingArray(InputIdsName, data->GetNumberOfCells()));
  Views views;
  const uint8_t *hidden = views.Hidden(data, true);
  if (!vtkUnstructuredGrid::SafeDownCast(data) && AnyOf(hidden, data->GetNumberOfCells()))
    copy = AsUnstructured(copy, hidden);
  RequireMemory(BytesToFindFaces(copy));
  Relay relay{execution};
  vtkNew<vtkDataSetSurfaceFilter> faces;
  if (execution.progress)
    faces->AddObserver(vtkCommand::ProgressEvent, &relay, &Relay::OnProgress);
  faces->SetInputData(copy);
  faces->SetPassThroughPointIds(wanted == Faces::WithArrays);
  faces->SetOriginalPointIdsName(InputIdsName);
  faces->SetNonlinearSubdivisionLevel(wanted != Faces::OfCorners);
  faces->Update();
  if (relay.Stopped)
    throw Stopped();
  return faces->GetOutput();
}

} // namespace arete
