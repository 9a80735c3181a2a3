#include "Meshes.h"
#include "Versions.h"

#include <vtkCellType.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkUnstructuredGrid.h>

#include <cfloat>
#include <cmath>

namespace arete {
namespace {

vtkDataSet *DataOf(const Block &block) { return vtkDataSet::SafeDownCast(block.Data); }

vtkIdType CountOf(const std::vector<Block> &blocks, int association) {
  vtkIdType count = 0;
  for (const Block &block : blocks)
    count += block.Data->GetNumberOfElements(association);
  return count;
}

template <typename Number> Number *NewNumbers(Views &views, vtkIdType tuples, int components = 1) {
  auto array = NewArray<Number>(nullptr, tuples, components);
  views.Keep(array);
  return reinterpret_cast<Number *>(array->GetPointer(0));
}

template <typename Measure> vtkVector3d Farthest(vtkDataSet *data, Measure measure) {
  vtkVector3d best(data->GetPoint(0)), point;
  for (vtkIdType i = 1; i < data->GetNumberOfPoints(); i++) {
    data->GetPoint(i, point.GetData());
    best = measure(point) > measure(best) ? point : best;
  }
  return best;
}

void CopyCells(Views &views, const std::vector<Block> &blocks, arete_mesh &mesh) {
  const vtkIdType count = CountOf(blocks, vtkDataObject::CELL);
  auto *offsets = NewNumbers<int64_t>(views, count + 1);
  auto *types = NewNumbers<uint8_t>(views, count);
  vtkNew<vtkIdTypeArray> connectivity;
  vtkNew<vtkIdList> ids;
  vtkIdType at = 0, firstPoint = 0;
  for (const Block &block : blocks) {
    vtkDataSet *data = DataOf(block);
    const uint8_t *hidden = views.Hidden(data, true, true);
    const vtkIdType points = data->GetNumberOfPoints();
    for (vtkIdType cell = 0; cell < data->GetNumberOfCells(); cell++, at++) {
      offsets[at] = connectivity->GetNumberOfValues();
      types[at] = static_cast<uint8_t>(hidden && hidden[cell] ? int{VTK_EMPTY_CELL}
                                                              : data->GetCellType(cell));
      data->GetCellPoints(cell, ids);
      for (const vtkIdType point : *ids)
        connectivity->InsertNextValue(point >= 0 && point < points ? firstPoint + point : -1);
    }
    firstPoint += points;
  }
  offsets[count] = connectivity->GetNumberOfValues();
  mesh.cells = {offsets, views.Values(views.Keep(connectivity)).data, ARETE_INT64, count};
  mesh.types = types;
}

// In float if any block's are, since the regions' tolerance follows from that.
template <typename Number>
arete_points JoinPoints(Views &views, const std::vector<Block> &blocks, arete_type type) {
  const vtkIdType count = CountOf(blocks, vtkDataObject::POINT);
  Number *xyz = NewNumbers<Number>(views, count, 3), *next = xyz;
  for (const Block &block : blocks)
    for (vtkIdType point = 0; point < DataOf(block)->GetNumberOfPoints(); point++) {
      const double *position = DataOf(block)->GetPoint(point);
      next = std::transform(position, position + 3, next,
                            [](double x) { return static_cast<Number>(x); });
    }
  return {xyz, type, count};
}

int32_t *NumberBlocks(Views &views, const std::vector<Block> &blocks, int association) {
  int32_t *numbers = NewNumbers<int32_t>(views, CountOf(blocks, association)), *next = numbers;
  for (const Block &block : blocks)
    next = std::fill_n(next, block.Data->GetNumberOfElements(association), block.Number);
  return numbers;
}

bool HasFloatPoints(vtkDataObject *data) {
  auto *points = vtkPointSet::SafeDownCast(data);
  return points && points->GetPoints() && points->GetPoints()->GetDataType() == VTK_FLOAT;
}

} // namespace

bool IsFlat(vtkDataSet *data) {
  const vtkVector3d a(data->GetPoint(0));
  const vtkVector3d along =
      Farthest(data, [&](const vtkVector3d &p) { return (p - a).SquaredNorm(); }) - a;
  const vtkVector3d c =
      Farthest(data, [&](const vtkVector3d &p) { return (p - a).Cross(along).SquaredNorm(); });
  const vtkVector3d normal = along.Cross(c - a).Normalized();
  const auto height = [&](const vtkVector3d &p) { return std::abs((p - a).Dot(normal)); };
  return height(Farthest(data, height)) <=
         2e-6 * along.Norm() + 4 * (HasFloatPoints(data) ? FLT_EPSILON : DBL_EPSILON) * a.Norm();
}

bool AreElements(const std::vector<Block> &blocks) {
  auto *surface = vtkPolyData::SafeDownCast(blocks[0].Data);
  return blocks.size() > 1 || (surface ? surface->GetNumberOfPoints() > 0 && IsFlat(surface)
                                       : !vtkImageData::SafeDownCast(blocks[0].Data));
}

arete_mesh MeshView(Views &views, const std::vector<Block> &blocks) {
  arete_mesh mesh{};
  for (const Block &block : blocks)
    CheckCells(views, DataOf(block));
  auto *grid = vtkUnstructuredGrid::SafeDownCast(blocks[0].Data);
  if (blocks.size() == 1 && grid && grid->GetNumberOfCells() > 0 &&
      CellTypesOf(grid)->GetDataTypeSize() == 1) {
    const arete_values types = views.Values(CellTypesOf(grid));
    mesh.cells = views.Cells(grid->GetCells());
    mesh.types = static_cast<const uint8_t *>(types.data);
    mesh.hidden = views.Hidden(grid, true, true);
  } else {
    CopyCells(views, blocks, mesh);
  }
  if (blocks.size() == 1) {
    mesh.points = views.Points(DataOf(blocks[0]));
    return mesh;
  }
  const bool narrow = std::any_of(blocks.begin(), blocks.end(),
                                  [](const Block &b) { return HasFloatPoints(b.Data); });
  mesh.points = narrow ? JoinPoints<float>(views, blocks, ARETE_FLOAT32)
                       : JoinPoints<double>(views, blocks, ARETE_FLOAT64);
  mesh.point_block = NumberBlocks(views, blocks, vtkDataObject::POINT);
  return mesh;
}

arete_values BlockNumbers(Views &views, const std::vector<Block> &blocks) {
  return {NumberBlocks(views, blocks, vtkDataObject::CELL), ARETE_INT32, 1};
}

arete_values JoinArrays(Views &views, const std::vector<Block> &blocks, int association,
                        const std::string &name) {
  ArrayPointer<double> joined;
  vtkIdType first = 0;
  for (const Block &block : blocks) {
    vtkDataArray *own = block.Data->GetAttributes(association)->GetArray(name.c_str());
    const vtkIdType count = block.Data->GetNumberOfElements(association);
    first += count;
    if (!own)
      continue;
    if (own->GetNumberOfTuples() != count ||
        (joined && joined->GetNumberOfComponents() != own->GetNumberOfComponents()))
      throw UserError("The array '" + name +
                      "' does not have the same number of values for each point or cell. "
                      "The data is damaged: read or make it again.");
    if (blocks.size() == 1)
      return views.Values(own);
    if (!joined) {
      joined =
          NewArray<double>(nullptr, CountOf(blocks, association), own->GetNumberOfComponents());
      joined->Fill(NAN);
    }
    joined->InsertTuples(first - count, count, 0, own);
  }
  return joined ? views.Values(views.Keep(joined)) : arete_values{};
}

vtkSmartPointer<vtkDataArray> Slice(vtkDataArray *whole, vtkIdType first, vtkIdType count) {
  if (count == whole->GetNumberOfTuples())
    return whole;
  auto part = vtk::TakeSmartPointer(whole->NewInstance());
  part->SetName(whole->GetName());
  part->SetNumberOfComponents(whole->GetNumberOfComponents());
  part->CopyComponentNames(whole);
  part->InsertTuples(0, count, first, whole);
  return part;
}

} // namespace arete
