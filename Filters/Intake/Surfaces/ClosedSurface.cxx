#include "Intake/Surfaces/ClosedSurface.h"
#include "Intake/Masks.h"
#include "Intake/Meshes/HigherOrder.h"
#include "Intake/Meshes/Polyhedra.h"

#include <vtkGenericCell.h>
#include <vtkPolyData.h>

namespace arete {
namespace {

void AddFaces(vtkDataSet *data, vtkIdType cell, vtkIdList &points, vtkGenericCell *loaded,
              CellList &faces) {
  const int type = data->GetCellType(cell);
  if (type == VTK_TRIANGLE || type == VTK_QUAD || type == VTK_POLYGON) {
    faces.Add<std::vector<int64_t>>(VTK_POLYGON, {points.begin(), points.end()});
  } else if (DimensionOfCell(type) == 2) {
    data->GetCell(cell, loaded);
    AddTriangles(loaded, faces);
  }
}

template <typename Item> std::string Bytes(const Item *items, size_t count) {
  return {reinterpret_cast<const char *>(items), count * sizeof(Item)};
}

} // namespace

ClosedSurface::ClosedSurface(const Team &team, const std::vector<Block> &blocks)
    : Ranks(team), Blocks(blocks) {
  if (auto *polygons = vtkPolyData::SafeDownCast(
          blocks.size() == 1 && !team.Several() ? blocks[0].Data : nullptr)) {
    this->View = VisibleSurface(this->Memory, polygons);
    this->CellsBefore = polygons->GetNumberOfVerts() + polygons->GetNumberOfLines();
    this->EndFace = this->View.polygons.count + this->View.strips.count;
    return;
  }
  std::vector<vtkSmartPointer<vtkDataSet>> kept;
  std::vector<Block> placed = blocks;
  for (Block &block : placed)
    block.Data = kept.emplace_back(WithoutBezierCells(block.Set()));
  this->Faces = ConvertCells(placed, AddFaces);
  this->EndFace = static_cast<int64_t>(this->Faces.Types.size());
  const auto xyz = this->FromAllRanks(JoinPoints(placed), &this->FirstPoint);
  const arete_values view = this->Memory.Values(this->Memory.Keep(xyz));
  this->View.points = {view.data, view.type, xyz->GetNumberOfTuples()};
  if (team.Several())
    this->GatherFaces();
  this->View.polygons = {this->Faces.Offsets.data(), this->Faces.Points.data(), ARETE_INT64,
                         static_cast<int64_t>(this->Faces.Offsets.size()) - 1};
}

vtkSmartPointer<vtkDataArray> ClosedSurface::FromAllRanks(vtkDataArray *own, int64_t *first) const {
  if (!own || !this->Ranks.Several())
    return own;
  const int components = own->GetNumberOfComponents();
  const auto wide = NewArray<double>(nullptr, own->GetNumberOfTuples(), components);
  ForEach(own->GetNumberOfTuples(),
          [&](vtkIdType i) { own->GetTuple(i, wide->GetPointer(components * i)); });
  const std::vector<std::string> parts =
      this->Ranks.Gather(Bytes(wide->GetPointer(0), wide->GetNumberOfValues()));
  std::vector<vtkIdType> start{0};
  for (const std::string &part : parts)
    start.push_back(start.back() + static_cast<vtkIdType>(part.size() / sizeof(double)));
  const auto all = NewArray<double>(nullptr, start.back() / components, components);
  for (size_t rank = 0; rank < parts.size(); rank++)
    parts[rank].copy(reinterpret_cast<char *>(all->GetPointer(start[rank])), parts[rank].size());
  if (first)
    *first = start[this->Ranks.Rank()] / components;
  return all;
}

void ClosedSurface::GatherFaces() {
  CellList &faces = this->Faces;
  ForEach(static_cast<int64_t>(faces.Points.size()),
          [&](int64_t i) { faces.Points[i] += this->FirstPoint; });
  const auto ends = this->Ranks.Gather(Bytes(faces.Offsets.data() + 1, faces.Types.size())),
             points = this->Ranks.Gather(Bytes(faces.Points.data(), faces.Points.size()));
  faces.Offsets = {0};
  faces.Points.clear();
  for (int rank = 0; rank < this->Ranks.Count(); rank++) {
    if (rank == this->Ranks.Rank())
      this->EndFace += this->FirstFace = static_cast<int64_t>(faces.Offsets.size()) - 1;
    for (const int64_t end : ItemsIn<int64_t>(ends[rank]))
      faces.Offsets.push_back(static_cast<int64_t>(faces.Points.size()) + end);
    const std::vector<int64_t> added = ItemsIn<int64_t>(points[rank]);
    faces.Points.insert(faces.Points.end(), added.begin(), added.end());
  }
}

arete_values ClosedSurface::OnPoints(const std::string &name) {
  return this->Memory.ValuesOrNone(
      this->FromAllRanks(JoinArrays(this->Ranks, this->Blocks, vtkDataObject::POINT, name)));
}

int64_t ClosedSurface::CellOf(int64_t face) const {
  return this->CellsBefore >= 0 ? this->CellsBefore + face
                                : this->Faces.Sources[face - this->FirstFace];
}

} // namespace arete
