#include "Meshes.h"
#include "../Ranks/Identities.h"
#include "../Ranks/Pieces.h"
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

// Never null, which to a kernel would mean that there is no such array.
template <typename Number> Number *NewNumbers(Views &views, vtkIdType tuples, int components = 1) {
  auto array = NewArray<Number>(nullptr, std::max<vtkIdType>(tuples, 1), components);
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

vtkIdType CornersOf(vtkDataSet *data) {
  if (data->GetNumberOfCells() == 0)
    return 0;
  if (auto *grid = vtkUnstructuredGrid::SafeDownCast(data))
    return grid->GetCells()->GetNumberOfConnectivityIds();
  auto *surface = vtkPolyData::SafeDownCast(data);
  if (!surface)
    return data->GetNumberOfCells() * data->GetMaxCellSize();
  vtkIdType corners = 0;
  for (vtkCellArray *cells :
       {surface->GetVerts(), surface->GetLines(), surface->GetPolys(), surface->GetStrips()})
    corners += cells->GetNumberOfConnectivityIds();
  return corners;
}

void CopyCells(Views &views, const std::vector<Block> &blocks, arete_mesh &mesh) {
  const vtkIdType count = CountOf(blocks, vtkDataObject::CELL);
  auto *offsets = NewNumbers<int64_t>(views, count + 1);
  auto *types = NewNumbers<uint8_t>(views, count);
  vtkNew<vtkIdTypeArray> connectivity;
  vtkNew<vtkIdList> ids;
  vtkIdType at = 0, firstPoint = 0, corners = 0;
  for (const Block &block : blocks)
    corners += CornersOf(DataOf(block));
  Reserve(connectivity, corners);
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

// The fourth lies farthest from the plane of the others.
std::array<vtkVector3d, 4> SpanningPoints(vtkDataSet *data) {
  const vtkVector3d a(data->GetPoint(0));
  const vtkVector3d b = Farthest(data, [&](const vtkVector3d &p) { return (p - a).SquaredNorm(); });
  const vtkVector3d c =
      Farthest(data, [&](const vtkVector3d &p) { return (p - a).Cross(b - a).SquaredNorm(); });
  const vtkVector3d normal = (b - a).Cross(c - a).Normalized();
  return {a, b, c,
          Farthest(data, [&](const vtkVector3d &p) { return std::abs((p - a).Dot(normal)); })};
}

const int64_t *GlobalPointIds(Views &views, const std::vector<Block> &blocks) {
  const auto idsOf = [](const Block &block) {
    return block.Data->GetAttributes(vtkDataObject::POINT)->GetGlobalIds();
  };
  if (std::none_of(blocks.begin(), blocks.end(), idsOf))
    return nullptr;
  int64_t *ids = NewNumbers<int64_t>(views, CountOf(blocks, vtkDataObject::POINT)), *next = ids;
  for (const Block &block : blocks) {
    vtkDataArray *given = idsOf(block);
    for (vtkIdType point = 0; point < DataOf(block)->GetNumberOfPoints(); point++)
      *next++ = given && point < given->GetNumberOfTuples()
                    ? static_cast<int64_t>(given->GetComponent(point, 0))
                    : -1;
  }
  return ids;
}

// Pieces of one block that lie on one rank are joined as blocks are.
void NamePieces(const Team &team, Views &views, std::vector<Block> blocks, arete_mesh &mesh) {
  const Identities cells(team, blocks, vtkDataObject::CELL);
  int64_t *cellIds = NewNumbers<int64_t>(views, mesh.cells.count);
  mesh.cell_ids = cellIds;
  for (size_t i = 0; i < blocks.size(); cellIds += DataOf(blocks[i++])->GetNumberOfCells())
    cells.CopyIds(i, cellIds);
  const int32_t numbers = team.Most(blocks.empty() ? 0 : blocks.back().Number) + 1;
  for (Block &block : blocks)
    block.Number += block.Partition * numbers;
  if (HasSeveralBlocks(team, blocks))
    mesh.point_block = NumberBlocks(views, blocks, vtkDataObject::POINT);
}

} // namespace

bool IsFlat(const Team &team, const std::vector<Block> &pieces) {
  std::string message;
  bool narrow = false;
  for (const Block &piece : pieces) {
    narrow |= HasFloatPoints(piece.Data);
    if (DataOf(piece)->GetNumberOfPoints() > 0)
      for (const vtkVector3d &point : SpanningPoints(DataOf(piece)))
        Append(message, std::array<double, 3>{point[0], point[1], point[2]});
  }
  vtkNew<vtkPoints> points;
  vtkNew<vtkPolyData> all;
  points->SetDataTypeToDouble();
  all->SetPoints(points);
  for (const std::string &each : team.Gather(message))
    for (const auto &point : ItemsIn<std::array<double, 3>>(each))
      points->InsertNextPoint(point.data());
  if (points->GetNumberOfPoints() == 0)
    return false;
  const auto [a, b, c, d] = SpanningPoints(all);
  const double rounding = team.Any(narrow) ? FLT_EPSILON : DBL_EPSILON;
  return std::abs((d - a).Dot((b - a).Cross(c - a).Normalized())) <=
         2e-6 * (b - a).Norm() + 4 * rounding * a.Norm();
}

bool AreElements(const Team &team, const std::vector<Block> &blocks) {
  const auto areAll = [&](const char *type) {
    return team.All(blocks.empty() || blocks[0].Data->IsA(type));
  };
  return HasSeveralBlocks(team, blocks) ||
         (areAll("vtkPolyData") ? IsFlat(team, blocks) : !areAll("vtkImageData"));
}

arete_mesh MeshView(const Team &team, Views &views, const std::vector<Block> &blocks) {
  arete_mesh mesh{};
  for (const Block &block : blocks)
    CheckCells(views, DataOf(block));
  auto *grid = vtkUnstructuredGrid::SafeDownCast(blocks.size() == 1 ? blocks[0].Data : nullptr);
  if (grid && grid->GetNumberOfCells() > 0 && CellTypesOf(grid)->GetDataTypeSize() == 1) {
    const arete_values types = views.Values(CellTypesOf(grid));
    mesh.cells = views.Cells(grid->GetCells());
    mesh.types = static_cast<const uint8_t *>(types.data);
    mesh.hidden = views.Hidden(grid, true, true);
  } else {
    CopyCells(views, blocks, mesh);
  }
  const bool narrow = std::any_of(blocks.begin(), blocks.end(),
                                  [](const Block &b) { return HasFloatPoints(b.Data); });
  mesh.points = blocks.size() == 1 ? views.Points(DataOf(blocks[0]))
                : narrow           ? JoinPoints<float>(views, blocks, ARETE_FLOAT32)
                                   : JoinPoints<double>(views, blocks, ARETE_FLOAT64);
  mesh.point_ids = GlobalPointIds(views, blocks);
  if (team.Several())
    NamePieces(team, views, blocks, mesh);
  else if (blocks.size() > 1)
    mesh.point_block = NumberBlocks(views, blocks, vtkDataObject::POINT);
  return mesh;
}

arete_values BlockNumbers(Views &views, const std::vector<Block> &blocks) {
  return {NumberBlocks(views, blocks, vtkDataObject::CELL), ARETE_INT32, 1};
}

arete_values JoinArrays(const Team &team, Views &views, const std::vector<Block> &blocks,
                        int association, const std::string &name) {
  int components = 0;
  for (const Block &block : blocks)
    if (vtkDataArray *own = block.Data->GetAttributes(association)->GetArray(name.c_str()))
      components = own->GetNumberOfComponents();
  if ((components = team.Most(components)) == 0)
    return {};
  const bool borrows = blocks.size() == 1 && blocks[0].Data->GetNumberOfElements(association) > 0 &&
                       blocks[0].Data->GetAttributes(association)->GetArray(name.c_str());
  const auto joined = NewArray<double>(
      nullptr, borrows ? 0 : std::max<vtkIdType>(CountOf(blocks, association), 1), components);
  joined->Fill(NAN);
  vtkIdType first = 0;
  for (const Block &block : blocks) {
    vtkDataArray *own = block.Data->GetAttributes(association)->GetArray(name.c_str());
    const vtkIdType count = block.Data->GetNumberOfElements(association);
    first += count;
    if (!own)
      continue;
    if (own->GetNumberOfTuples() != count || own->GetNumberOfComponents() != components)
      throw UserError("The array '" + name +
                      "' does not have the same number of values for each point or cell. "
                      "The data is damaged: read or make it again.");
    if (borrows)
      return views.Values(own);
    joined->InsertTuples(first - count, count, 0, own);
  }
  return views.Values(views.Keep(joined));
}

vtkSmartPointer<vtkDataArray> Slice(vtkDataArray *whole, vtkIdType first, vtkIdType count) {
  if (count == whole->GetNumberOfTuples())
    return whole;
  auto part = vtk::TakeSmartPointer(whole->NewInstance());
  part->SetName(whole->GetName());
  part->SetNumberOfComponents(whole->GetNumberOfComponents());
  part->CopyComponentNames(whole);
  SetLength(part, count);
  part->InsertTuples(0, count, first, whole);
  return part;
}

} // namespace arete
