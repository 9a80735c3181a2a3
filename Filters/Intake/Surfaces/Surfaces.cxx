#include "Intake/Surfaces/Surfaces.h"
#include "Common/Memory.h"
#include "Common/Run.h"
#include "Common/Views.h"
#include "Intake/Surfaces/InnerFaces.h"
#include "Intake/Surfaces/OuterFaces.h"
#include "Intake/Surfaces/SurfacePieces.h"

#include <vtkAppendPolyData.h>
#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <numeric>

namespace arete {
namespace {

vtkSmartPointer<vtkPolyData> Joined(const std::vector<vtkSmartPointer<vtkPolyData>> &surfaces) {
  vtkNew<vtkAppendPolyData> all;
  double bytes = 0;
  for (vtkPolyData *surface : surfaces) {
    all->AddInputData(surface);
    bytes += BytesOfCopy(surface);
  }
  RequireMemory(bytes);
  if (!surfaces.empty())
    all->Update();
  all->GetOutput()->GetPointData()->RemoveArray(InputIdsName);
  return all->GetOutput();
}

vtkSmartPointer<vtkAbstractArray> Gathered(vtkAbstractArray *from, vtkIdList *ids) {
  auto to = vtk::TakeSmartPointer(from->NewInstance());
  to->SetName(from->GetName());
  to->SetNumberOfComponents(from->GetNumberOfComponents());
  to->CopyComponentNames(from);
  SetLength(to, ids->GetNumberOfIds());
  from->GetTuples(ids, to);
  return to;
}

// Array by array, since VTK's own copying leaves global ids out and trusts the lengths.
void GatherAll(vtkDataSetAttributes *attributes, vtkIdType given, vtkIdList *ids) {
  auto gathered = vtk::TakeSmartPointer(attributes->NewInstance());
  for (int i = 0; i < attributes->GetNumberOfArrays(); i++) {
    vtkAbstractArray *array = attributes->GetAbstractArray(i);
    if (array->GetNumberOfTuples() != given)
      throw UserError(std::string("The array '") + (array->GetName() ? array->GetName() : "") +
                      "' has the wrong length. The data is damaged: remove it with Pass Arrays.");
    gathered->AddArray(Gathered(array, ids));
  }
  int active[vtkDataSetAttributes::NUM_ATTRIBUTES];
  attributes->GetAttributeIndices(active);
  for (int role = 0; role < vtkDataSetAttributes::NUM_ATTRIBUTES; role++)
    gathered->SetActiveAttribute(active[role], role);
  attributes->ShallowCopy(gathered);
}

} // namespace

OuterSurface::OuterSurface(const Run &run, const std::vector<Block> &blocks,
                           const arete_execution &execution) {
  const Team &team = run.Ranks;
  const bool composite = vtkCompositeDataSet::SafeDownCast(run.Input);
  const auto faces = FacesOfBodies(
      run, blocks, Lattice::Of(team, blocks), [](size_t, vtkIdType) { return 0; },
      Faces::WithArrays, execution);
  this->Surface = composite || faces.empty() ? Joined(faces) : faces[0];
  this->HasFaces =
      team.Any(this->Surface->GetNumberOfPolys() + this->Surface->GetNumberOfStrips() > 0);
  const bool isGiven = !composite && !faces.empty() && faces[0] == blocks[0].Data;
  if (!isGiven)
    this->Surface->GetFieldData()->PassData(run.Input->GetFieldData());
  if (team.Several())
    this->Surface = GatherSurface(team, this->Surface);
  if (isGiven && !team.Several())
    return;
  this->InputPoints =
      vtkIdTypeArray::SafeDownCast(this->Surface->GetPointData()->GetArray(InputIdsName));
  this->Surface->GetPointData()->RemoveArray(InputIdsName);
}

vtkSmartPointer<vtkPolyData> ChosenCells(vtkPolyData *surface, vtkIdList *cells) {
  auto part = vtkSmartPointer<vtkPolyData>::New();
  part->ShallowCopy(surface);
  if (cells->GetNumberOfIds() == surface->GetNumberOfCells())
    return part;
  RequireMemory(3 * BytesOfCopy(surface));
  std::vector<vtkIdType> number(surface->GetNumberOfPoints(), -1);
  vtkNew<vtkIdList> used, ids;
  for (const vtkIdType cell : *cells) {
    surface->GetCellPoints(cell, ids);
    for (const vtkIdType point : *ids)
      number.at(point) = 0;
  }
  for (size_t point = 0; point < number.size(); point++)
    number[point] = number[point] < 0 ? -1 : used->InsertNextId(static_cast<vtkIdType>(point));
  part->Initialize();
  part->AllocateEstimate(cells->GetNumberOfIds(), 3);
  for (const vtkIdType cell : *cells) {
    surface->GetCellPoints(cell, ids);
    for (vtkIdType &point : *ids)
      point = number[point];
    part->InsertNextCell(surface->GetCellType(cell), ids);
  }
  vtkNew<vtkPoints> points;
  points->SetData(vtkDataArray::SafeDownCast(Gathered(surface->GetPoints()->GetData(), used)));
  part->SetPoints(points);
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::FIELD})
    part->GetAttributesAsFieldData(kind)->ShallowCopy(surface->GetAttributesAsFieldData(kind));
  GatherAll(part->GetPointData(), surface->GetNumberOfPoints(), used);
  GatherAll(part->GetCellData(), surface->GetNumberOfCells(), cells);
  return part;
}

void AppendCopiesOfPoints(vtkPolyData *surface, const int64_t *original, vtkIdType count) {
  if (count != surface->GetNumberOfPoints())
    ReplacePoints(surface, original, count);
}

void ReplacePoints(vtkPolyData *surface, const int64_t *original, vtkIdType count) {
  vtkNew<vtkIdList> ids;
  std::copy_n(original, count, NewIds(ids, count));
  GatherAll(surface->GetPointData(), surface->GetNumberOfPoints(), ids);
  vtkNew<vtkPoints> points;
  points->SetData(vtkDataArray::SafeDownCast(Gathered(surface->GetPoints()->GetData(), ids)));
  surface->SetPoints(points);
}

void AppendMidpoints(vtkDataSet *surface, const int64_t *ends, vtkIdType count) {
  const vtkIdType given = surface->GetNumberOfPoints();
  vtkNew<vtkIdList> ids;
  vtkIdType *id = NewIds(ids, given + count);
  std::iota(id, id + given, 0);
  for (vtkIdType i = 0; i < count; i++)
    id[given + i] = id[ends[2 * i]];
  GatherAll(surface->GetPointData(), given, ids);
  for (int index = 0; index < surface->GetPointData()->GetNumberOfArrays(); index++) {
    vtkDataArray *array = surface->GetPointData()->GetArray(index);
    if (array && (array->GetDataType() == VTK_FLOAT || array->GetDataType() == VTK_DOUBLE))
      for (vtkIdType i = 0; i < count; i++)
        array->InterpolateTuple(given + i, ends[2 * i], array, ends[2 * i + 1], array, 0.5);
  }
}

void ReplaceFaces(vtkPolyData *surface, vtkCellArray *polygons, vtkCellArray *strips,
                  const int64_t *original) {
  const vtkIdType before = surface->GetNumberOfVerts() + surface->GetNumberOfLines(),
                  faces = polygons->GetNumberOfCells() + strips->GetNumberOfCells();
  vtkNew<vtkIdList> ids;
  vtkIdType *id = NewIds(ids, before + faces);
  std::iota(id, id + before, 0);
  std::transform(original, original + faces, id + before,
                 [=](int64_t face) { return before + face; });
  GatherAll(surface->GetCellData(), surface->GetNumberOfCells(), ids);
  surface->SetPolys(polygons);
  surface->SetStrips(strips);
  surface->DeleteCells();
}

void ReplaceCells(vtkUnstructuredGrid *grid, vtkCellArray *triangles, const int64_t *original) {
  vtkNew<vtkIdList> ids;
  std::copy_n(original, triangles->GetNumberOfCells(), NewIds(ids, triangles->GetNumberOfCells()));
  GatherAll(grid->GetCellData(), grid->GetNumberOfCells(), ids);
  grid->SetCells(VTK_TRIANGLE, triangles);
}

} // namespace arete
