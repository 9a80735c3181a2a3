#include "Intake/Meshes/Meshes.h"
#include "Intake/Cells.h"
#include "Intake/Identities.h"
#include "Intake/Masks.h"
#include "Intake/Meshes/HigherOrder.h"
#include "Intake/Meshes/Polyhedra.h"
#include "Intake/Meshes/Subcells.h"
#include "Intake/Pieces.h"

#include <vtkGenericCell.h>

#include <cmath>
#include <numeric>

namespace arete {
namespace {

bool HasAnyCorners(int type) {
  return type == VTK_POLYHEDRON || type == VTK_CONVEX_POINT_SET || type == VTK_PENTAGONAL_PRISM ||
         type == VTK_HEXAGONAL_PRISM;
}

bool MayChange(int type) {
  return HasAnyCorners(type) || type == VTK_POLYGON || type == VTK_TRIANGLE_STRIP ||
         type >= VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON;
}

// A cell for which there is no element stays, for the kernel to name.
void AddElements(vtkDataSet *data, vtkIdType cell, vtkIdList &points, vtkGenericCell *loaded,
                 CellList &elements) {
  const int type = data->GetCellType(cell);
  const bool flat =
      type == VTK_TRIANGLE_STRIP || (type == VTK_POLYGON && points.GetNumberOfIds() > 4);
  if (flat || HasAnyCorners(type))
    data->GetCell(cell, loaded);
  if (flat)
    AddTriangles(loaded, elements);
  else if (HasAnyCorners(type))
    AddSolids(data, loaded, elements);
  else if (!MayChange(type) || !(AddAsElement(data, type, points, loaded, elements) ||
                                 AddSubcells(data, cell, loaded, elements)))
    elements.Add<std::vector<int64_t>>(type, {points.begin(), points.end()});
}

bool CanBorrow(const std::vector<Block> &blocks) {
  auto *grid = vtkUnstructuredGrid::SafeDownCast(blocks.size() == 1 ? blocks[0].Data : nullptr);
  if (!grid || grid->GetNumberOfCells() == 0)
    return false;
  const auto types = CellTypesIn(grid);
  for (int type = 0; type < 256; type++)
    if (types[type] && MayChange(type))
      return false;
  return CellTypesOf(grid)->GetDataTypeSize() == 1;
}

// An array of value(block, index) that runs through the blocks.
template <typename Number, typename Value>
ArrayPointer<Number> ThroughBlocks(const std::vector<Block> &blocks, int association, Value value) {
  auto array = NewArray<Number>(nullptr, CountOf(blocks, association));
  vtkIdType first = 0;
  for (const Block &block : blocks) {
    ForEach(block.Data->GetNumberOfElements(association),
            [&](vtkIdType i) { array->SetValue(first + i, value(block, i)); });
    first += block.Data->GetNumberOfElements(association);
  }
  return array;
}

template <typename Action>
void ForEachComponent(const std::vector<Blend> &blends, vtkDataArray *array, Action action) {
  ForEach(static_cast<int64_t>(blends.size()), [&](int64_t i) {
    for (int k = 0; k < array->GetNumberOfComponents(); k++)
      array->SetComponent(blends[i].Point, k, action(blends[i], k));
  });
}

double Blended(const Blend &blend, vtkDataArray *array, int component) {
  double sum = 0;
  for (const auto &[point, weight] : blend.Weights)
    sum += weight * array->GetComponent(point, component);
  return sum;
}

} // namespace

ElementMesh::ElementMesh(const Team &team, std::vector<Block> blocks)
    : Ranks(team), Blocks(std::move(blocks)) {
  for (Block &block : this->Blocks)
    block.Data = this->Copies.emplace_back(WithoutBezierCells(block.Set()));
  if ((this->Borrows = CanBorrow(this->Blocks))) {
    auto *grid = vtkUnstructuredGrid::SafeDownCast(this->Blocks[0].Data);
    this->View.cells = this->Memory.Cells(grid->GetCells());
    this->View.types = static_cast<const uint8_t *>(this->Memory.Values(CellTypesOf(grid)).data);
    this->View.hidden = HiddenIn(this->Memory, grid, true, true);
  } else {
    this->Elements = ConvertCells(this->Blocks, AddElements);
    JoinSubcells(this->Elements);
    this->View.cells = this->Elements.View();
    this->View.types = this->Elements.Types.data();
  }
  if (this->Blocks.size() == 1 && this->Elements.Added.empty()) {
    this->View.points = this->Memory.Points(this->Blocks[0].Set());
  } else {
    const auto xyz = JoinPoints(this->Blocks, this->Elements.Added);
    const arete_values view = this->Memory.ValuesOrNone(xyz);
    this->View.points = {view.data, view.type, xyz->GetNumberOfTuples()};
  }
  // One of a point's cells is enough.
  std::vector<Blend> &dropped = this->Elements.Dropped;
  std::stable_sort(dropped.begin(), dropped.end(),
                   [](const Blend &a, const Blend &b) { return a.Point < b.Point; });
  dropped.erase(std::unique(dropped.begin(), dropped.end(),
                            [](const Blend &a, const Blend &b) { return a.Point == b.Point; }),
                dropped.end());
  this->NamePoints();
  this->NameCells();
}

vtkSmartPointer<vtkDataArray> ElementMesh::WithAddedPoints(vtkDataArray *array, bool marks) const {
  const std::vector<Blend> &added = this->Elements.Added;
  if (!array || added.empty())
    return array;
  const vtkIdType given = array->GetNumberOfTuples();
  const auto longer = NewArray<double>(nullptr, given + static_cast<vtkIdType>(added.size()),
                                       array->GetNumberOfComponents());
  ForEach(given, [&](vtkIdType i) {
    array->GetTuple(i, longer->GetPointer(i * array->GetNumberOfComponents()));
  });
  ForEachComponent(added, longer, [&](const Blend &blend, int k) -> double {
    const auto isMarked = [&](const auto &corner) {
      return std::abs(array->GetComponent(corner.first, k)) > 0;
    };
    const auto end = blend.IsMiddle ? blend.Weights.begin() + 2 : blend.Weights.end();
    return marks ? std::all_of(blend.Weights.begin(), end, isMarked) : Blended(blend, array, k);
  });
  return longer;
}

vtkSmartPointer<vtkDataArray> ElementMesh::OfSources(vtkDataArray *array) const {
  if (!array || this->Borrows)
    return array;
  return Gathered(array, this->View.cells.count,
                  [&](vtkIdType i) { return this->Elements.Sources[i]; });
}

// Pieces of one block that lie on one rank are joined as blocks are.
void ElementMesh::NamePoints() {
  const auto extended = [&](auto array, auto ofAdded) {
    const vtkIdType given = array->GetNumberOfTuples();
    using Number = std::conditional_t<sizeof array->GetValue(0) == 8, int64_t, int32_t>;
    const auto all = NewArray<Number>(nullptr, this->View.points.count);
    ForEach(this->View.points.count, [&](vtkIdType i) {
      all->SetValue(i, i < given ? array->GetValue(i)
                                 : ofAdded(*array, this->Elements.Added[i - given]));
    });
    return this->Memory.ValuesOrNone(all).data;
  };
  const auto ofCorner = [](const auto &array, const Blend &blend) {
    return array.GetValue(blend.Weights[0].first);
  };
  // Only coincident points compare their ids, so a sum tells the lips of a crack apart.
  const auto ofEnds = [&](const auto &ids, const Blend &blend) -> int64_t {
    const int64_t a = ofCorner(ids, blend),
                  b = blend.IsMiddle ? ids.GetValue(blend.Weights[1].first) : 0;
    return a < 0 || b < 0 ? -1 : (a & INT64_MAX >> 1) + (b & INT64_MAX >> 1);
  };
  const auto idsOf = [](const Block &block) {
    return block.Data->GetAttributes(vtkDataObject::POINT)->GetGlobalIds();
  };
  if (std::any_of(this->Blocks.begin(), this->Blocks.end(), idsOf))
    this->View.point_ids = static_cast<const int64_t *>(
        extended(ThroughBlocks<int64_t>(this->Blocks, vtkDataObject::POINT,
                                        [&](const Block &block, vtkIdType i) {
                                          vtkDataArray *ids = idsOf(block);
                                          return ids && i < ids->GetNumberOfTuples()
                                                     ? static_cast<int64_t>(ids->GetComponent(i, 0))
                                                     : -1;
                                        }),
                 ofEnds));
  const int32_t numbers =
      this->Ranks.Most(this->Blocks.empty() ? 0 : this->Blocks.back().Number) + 1;
  if (HasSeveralBlocks(this->Ranks, this->Blocks))
    this->View.point_block = static_cast<const int32_t *>(
        extended(ThroughBlocks<int32_t>(this->Blocks, vtkDataObject::POINT,
                                        [&](const Block &block, vtkIdType) {
                                          return block.Number + block.Partition * numbers;
                                        }),
                 ofCorner));
}

void ElementMesh::NameCells() {
  if (this->Borrows && !this->Ranks.Several())
    return;
  const auto ids = ThroughBlocks<int64_t>(this->Blocks, vtkDataObject::CELL,
                                          [](const Block &, vtkIdType i) { return i; });
  if (this->Ranks.Several()) {
    const Identities cells(this->Ranks, this->Blocks, vtkDataObject::CELL);
    auto *next = reinterpret_cast<int64_t *>(ids->GetPointer(0));
    for (size_t i = 0; i < this->Blocks.size(); next += this->Blocks[i++].Set()->GetNumberOfCells())
      cells.CopyIds(i, next);
  }
  this->View.cell_ids =
      static_cast<const int64_t *>(this->Memory.ValuesOrNone(this->OfSources(ids)).data);
}

arete_values ElementMesh::OnPoints(const std::string &name, bool marks) {
  return this->Memory.ValuesOrNone(this->WithAddedPoints(
      JoinArrays(this->Ranks, this->Blocks, vtkDataObject::POINT, name), marks));
}

arete_values ElementMesh::OnElements(const std::string &name) {
  return this->Memory.ValuesOrNone(
      this->OfSources(JoinArrays(this->Ranks, this->Blocks, vtkDataObject::CELL, name)));
}

arete_values ElementMesh::BlockNumbers() {
  return this->Memory.ValuesOrNone(this->OfSources(
      ThroughBlocks<int32_t>(this->Blocks, vtkDataObject::CELL,
                             [](const Block &block, vtkIdType) { return block.Number; })));
}

void ElementMesh::Complete(vtkDataArray *array) const {
  ForEachComponent(this->Elements.Dropped, array,
                   [&](const Blend &blend, int k) { return Blended(blend, array, k); });
}

} // namespace arete
