#include "Inputs.h"
#include "Memory.h"
#include "Progress.h"
#include "Run.h"
#include "Versions.h"

#include <vtkAlgorithm.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkCompositeDataSet.h>
#include <vtkDoubleArray.h>
#include <vtkIdTypeArray.h>
#include <vtkInformation.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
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

vtkDataArray *FirstArray(vtkDataSetAttributes *attributes) {
  for (int i = 0; !attributes->GetScalars() && i < attributes->GetNumberOfArrays(); i++) {
    vtkDataArray *array = attributes->GetArray(i);
    if (array && array != attributes->GetArray(vtkDataSetAttributes::GhostArrayName()))
      return array;
  }
  return attributes->GetScalars();
}

bool HasFlag(vtkUnsignedCharArray *ghosts, int bits) {
  return ghosts &&
         std::accumulate(ghosts->GetPointer(0), ghosts->GetPointer(0) + ghosts->GetNumberOfValues(),
                         uint8_t{0}, std::bit_or<>()) &
             bits;
}

std::string QuotedName(vtkDataArray *array) {
  return "'" + std::string(array->GetName() ? array->GetName() : "") + "'";
}

std::string ConverterOf(vtkDataObject *data) {
  if (data->IsA("vtkHyperTreeGrid"))
    return "Hyper Tree Grid To Unstructured Grid";
  return data->IsA("vtkTable") ? "Table To Points" : "a Programmable Filter";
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
    throw UserError("The array " + QuotedName(array) +
                    " is stored in a way that cannot be read. Copy it with Calculator.");
  return view;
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
  for (vtkIdType point = 0; point < count; point++) {
    Poll(this->Execution, point, count);
    data->GetPoint(point, copy->GetPointer(3 * point));
  }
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

arete_points Views::CellCorners(vtkDataSet *data) {
  const vtkIdType count = data->GetNumberOfCells();
  vtkNew<vtkDoubleArray> corners;
  vtkNew<vtkIdList> ids;
  SetLength(corners, 6 * count);
  this->Copies.emplace_back(corners);
  // Not GetCellBounds, which passes over NaN and, on an image, over its direction matrix.
  for (vtkIdType cell = 0; cell < count; cell++) {
    Poll(this->Execution, cell, count);
    double *box = corners->GetPointer(6 * cell);
    std::fill_n(box, 6, 0.0);
    data->GetCellPoints(cell, ids);
    for (vtkIdType i = 0; i < ids->GetNumberOfIds(); i++) {
      const std::array<double, 3> point = FinitePoint(data, ids->GetId(i));
      for (int axis = 0; axis < 3; axis++) {
        box[axis] = i == 0 ? point[axis] : std::min(box[axis], point[axis]);
        box[3 + axis] = i == 0 ? point[axis] : std::max(box[3 + axis], point[axis]);
      }
    }
  }
  return {corners->GetPointer(0), ARETE_FLOAT64, 2 * count};
}

const uint8_t *Views::Hidden(vtkDataSet *data, bool cells, bool duplicatesToo) {
  using Flags = vtkDataSetAttributes;
  vtkUnsignedCharArray *own = cells ? data->GetCellGhostArray() : data->GetPointGhostArray();
  vtkUnsignedCharArray *ofPoints =
      cells && !data->IsA("vtkPointSet") ? data->GetPointGhostArray() : nullptr;
  const vtkIdType count = cells ? data->GetNumberOfCells() : data->GetNumberOfPoints();
  if (own && own->GetNumberOfValues() != count)
    throw UserError("The ghost array has the wrong length. The data is damaged: remove "
                    "vtkGhostType with Pass Arrays.");
  const int hiddenBit =
      cells ? static_cast<int>(Flags::HIDDENCELL) : static_cast<int>(Flags::HIDDENPOINT);
  const int bits = hiddenBit | (duplicatesToo ? Flags::DUPLICATEPOINT : 0);
  own = HasFlag(own, bits) ? own : nullptr;
  ofPoints = HasFlag(ofPoints, Flags::HIDDENPOINT) ? ofPoints : nullptr;
  if (!own && !ofPoints)
    return nullptr;
  vtkNew<vtkUnsignedCharArray> hidden;
  vtkNew<vtkIdList> ids;
  SetLength(hidden, count);
  for (vtkIdType i = 0; i < count; i++) {
    Poll(this->Execution, i, count);
    bool flagged = own && (own->GetValue(i) & bits);
    // A grid's cell is blank if one of its points is.
    if (ofPoints)
      data->GetCellPoints(i, ids);
    for (const vtkIdType point : *ids)
      flagged = flagged || (ofPoints && (ofPoints->GetValue(point) & Flags::HIDDENPOINT));
    hidden->SetValue(i, flagged);
  }
  this->Copies.emplace_back(hidden);
  return hidden->GetPointer(0);
}

std::string ChosenName(vtkAlgorithm *filter, int index) {
  const char *name = filter->GetInputArrayInformation(index)->Get(vtkDataObject::FIELD_NAME());
  return name ? name : "";
}

bool ChosenOnCells(vtkAlgorithm *filter, int index) {
  return filter->GetInputArrayInformation(index)->Get(vtkDataObject::FIELD_ASSOCIATION()) ==
         vtkDataObject::FIELD_ASSOCIATION_CELLS;
}

bool HasChosenArray(vtkAlgorithm *filter, int index) {
  const std::string name = ChosenName(filter, index);
  return !name.empty() && name != "None";
}

ChosenArray FindArray(vtkAlgorithm *filter, int index, vtkDataSet *data,
                      const std::string &property) {
  const std::string name = ChosenName(filter, index);
  const bool cellsFirst = ChosenOnCells(filter, index);
  for (const bool onCells : {cellsFirst, !cellsFirst}) {
    vtkDataSetAttributes *attributes =
        data->GetAttributes(onCells ? vtkDataObject::CELL : vtkDataObject::POINT);
    vtkDataArray *array =
        name.empty() ? FirstArray(attributes) : attributes->GetArray(name.c_str());
    if (array && array->GetNumberOfTuples() !=
                     (onCells ? data->GetNumberOfCells() : data->GetNumberOfPoints()))
      throw UserError("The array " + QuotedName(array) + " does not have one value for each " +
                      (onCells ? "cell" : "point") +
                      ". The data is damaged: read or make it again.");
    if (array)
      return {array, onCells};
  }
  if (name.empty())
    throw UserError("The input has no numeric array for " + property +
                    ". Add one, for example with Calculator.");
  throw UserError("The input has no numeric array named '" + name + "'. Choose another for " +
                  property + ".");
}

void RequireScalar(vtkDataArray *array, const std::string &property) {
  if (array->GetNumberOfComponents() != 1)
    throw UserError(property + " must have one component, and " + QuotedName(array) + " has " +
                    std::to_string(array->GetNumberOfComponents()) +
                    ". Make a scalar array with Calculator.");
}

void RequireLength(double length, const std::string &property) {
  if (!(length < 0))
    return;
  std::ostringstream text;
  text << property << " is " << length
       << ". Use a finite length of 0 or more. For a default from the data, call UpdatePipeline() "
          "on the input before you create the filter.";
  throw UserError(text.str());
}

std::array<double, 3> FinitePoint(vtkDataSet *data, vtkIdType id) {
  std::array<double, 3> point{};
  data->GetPoint(id, point.data());
  if (!std::isfinite(point[0]) || !std::isfinite(point[1]) || !std::isfinite(point[2]))
    throw UserError("Point " + std::to_string(id) +
                    " has a coordinate that is NaN or infinite. Correct or remove that point.");
  return point;
}

void CheckCells(Views &views, vtkDataSet *data) {
  std::vector<vtkCellArray *> lists;
  if (auto *surface = vtkPolyData::SafeDownCast(data))
    lists = {surface->GetVerts(), surface->GetLines(), surface->GetPolys(), surface->GetStrips()};
  if (auto *grid = vtkUnstructuredGrid::SafeDownCast(data); grid && grid->GetNumberOfCells() > 0) {
    if (!CellTypesOf(grid) || CellTypesOf(grid)->GetNumberOfValues() < grid->GetNumberOfCells())
      throw UserError("Some cells have no type. The mesh is damaged: export it again.");
    lists = {grid->GetCells()};
  }
  for (vtkCellArray *cells : lists)
    if (views.Cells(cells).count > 0 && !cells->IsValid())
      throw UserError(
          "The offsets of the cells do not rise. The mesh is damaged: export it again.");
}

bool HasOnlyVertices(vtkDataSet *data) {
  if (auto *polygons = vtkPolyData::SafeDownCast(data))
    return polygons->GetNumberOfCells() == polygons->GetNumberOfVerts();
  for (vtkIdType cell = 0; cell < data->GetNumberOfCells(); cell++)
    if (data->GetCellType(cell) != VTK_VERTEX && data->GetCellType(cell) != VTK_POLY_VERTEX)
      return false;
  return true;
}

bool IsEmpty(vtkDataObject *data) {
  for (const int kind :
       {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW, vtkDataObject::VERTEX})
    if (data && data->GetNumberOfElements(kind) > 0)
      return false;
  auto *table = vtkTable::SafeDownCast(data);
  return !table || table->GetNumberOfColumns() == 0;
}

vtkDataSet *RequireDataSet(vtkDataObject *data, const std::string &filter) {
  if (vtkCompositeDataSet::SafeDownCast(data))
    throw UserError(
        filter + " needs a single data set, and the input has blocks. Apply Merge Blocks first.");
  if (!vtkDataSet::SafeDownCast(data))
    throw UserError(filter + " needs data with points, and the input is a " + data->GetClassName() +
                    ". Convert it first, for example with " + ConverterOf(data) + ".");
  return vtkDataSet::SafeDownCast(data);
}

} // namespace arete
