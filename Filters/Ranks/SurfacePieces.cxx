#include "SurfacePieces.h"
#include "../Adapters/Surfaces.h"
#include "../Adapters/Versions.h"
#include "Parcels.h"
#include "Twins.h"

#include <vtkAppendPolyData.h>
#include <vtkCellData.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <numeric>

namespace arete {
namespace {

constexpr const char *RankName = "Arete ranks";

std::vector<uint64_t> KeysOf(vtkDataSet *data, vtkIdList *points, bool narrow) {
  std::vector<uint64_t> keys;
  const auto rounded = [=](double x) {
    // Volatile, since GCC 12 can drop a rounding that it sees undone.
    const volatile auto single = static_cast<float>(x);
    return narrow ? single : x;
  };
  for (const vtkIdType point : *points)
    keys.push_back(KeyOfPoint(data, point, rounded));
  std::sort(keys.begin(), keys.end());
  return keys;
}

// VTK cuts a quadratic face into triangles in float, and perhaps differently on its two sides.
std::vector<uint64_t> WholeFace(vtkDataSet *data, vtkIdType cell,
                                const std::vector<uint64_t> &part) {
  vtkNew<vtkGenericCell> solid;
  data->GetCell(cell, solid);
  for (int face = 0; face < solid->GetNumberOfFaces(); face++)
    if (const auto keys = KeysOf(data, solid->GetFace(face)->GetPointIds(), true);
        std::includes(keys.begin(), keys.end(), part.begin(), part.end()))
      return KeysOf(data, solid->GetFace(face)->GetPointIds(), false);
  return part;
}

void ListSolidFaces(const Block &block, vtkPolyData *faces, Twins::Item item,
                    std::vector<Twins::Item> &items) {
  auto *data = vtkDataSet::SafeDownCast(block.Data);
  vtkDataArray *cells = faces->GetCellData()->GetArray(InputIdsName);
  vtkUnsignedCharArray *ghosts = data->GetCellGhostArray();
  vtkNew<vtkIdList> points;
  for (vtkIdType face = 0; cells && faces != data && face < faces->GetNumberOfCells();
       face++, item.Index++) {
    const auto cell = static_cast<vtkIdType>(cells->GetComponent(face, 0));
    const int type = data->GetCellType(cell);
    if (DimensionOfCell(type) < 3 ||
        (ghosts && ghosts->GetValue(cell) & vtkDataSetAttributes::DUPLICATECELL))
      continue;
    faces->GetCellPoints(face, points);
    std::vector<uint64_t> keys = KeysOf(faces, points, !IsLinearCell(type));
    if (!IsLinearCell(type))
      keys = WholeFace(data, cell, keys);
    item.Key = std::accumulate(keys.begin(), keys.end(), Scatter(block.Id));
    items.push_back(item);
  }
}

// All parts of a face go if one is matched.
std::vector<bool> FindInnerFaces(const Team &team, const std::vector<Twins::Item> &items,
                                 int64_t count) {
  const Twins twins(team, items);
  std::vector<bool> inner(count);
  for (const Twins::Copy &copy : twins.Copies)
    inner[copy.Index] = true;
  for (const int64_t index : twins.Originals)
    inner[index] = true;
  std::vector<uint64_t> keys;
  for (const Twins::Item &item : items)
    if (inner[item.Index])
      keys.push_back(item.Key);
  std::sort(keys.begin(), keys.end());
  for (const Twins::Item &item : items)
    inner[item.Index] = std::binary_search(keys.begin(), keys.end(), item.Key);
  return inner;
}

template <typename Wanted>
vtkSmartPointer<vtkPolyData> CellsWhere(vtkPolyData *surface, Wanted wanted) {
  vtkNew<vtkIdList> kept;
  for (vtkIdType cell = 0; cell < surface->GetNumberOfCells(); cell++)
    if (wanted(cell))
      kept->InsertNextId(cell);
  return ChosenCells(surface, kept);
}

std::vector<vtkNew<vtkIdList>> CellsOfRanks(const Team &team, vtkPolyData *whole) {
  std::vector<vtkNew<vtkIdList>> cells(team.Count());
  vtkDataArray *marks = whole->GetCellData()->GetArray(RankName);
  for (vtkIdType cell = 0; cell < whole->GetNumberOfCells(); cell++)
    cells[static_cast<size_t>(marks->GetComponent(cell, 0))]->InsertNextId(cell);
  whole->GetCellData()->RemoveArray(RankName);
  whole->GetPointData()->RemoveArray(InputIdsName);
  return cells;
}

} // namespace

std::vector<vtkSmartPointer<vtkPolyData>> FacesOfPieces(const Team &team,
                                                        const std::vector<Block> &blocks,
                                                        Faces wanted,
                                                        const arete_execution &execution) {
  std::vector<vtkSmartPointer<vtkPolyData>> faces;
  std::vector<Twins::Item> items;
  std::vector<int64_t> start{0};
  for (const Block &block : blocks) {
    vtkSmartPointer<vtkDataSet> data = vtkDataSet::SafeDownCast(block.Data);
    if (team.Several() && wanted == Faces::WithArrays && !data->IsA("vtkPolyData")) {
      data = vtk::TakeSmartPointer(data->NewInstance());
      data->ShallowCopy(block.Data);
      data->GetCellData()->AddArray(CountingArray(InputIdsName, data->GetNumberOfCells()));
    }
    faces.push_back(OuterFaces(data, wanted, execution));
    if (team.Several())
      ListSolidFaces(block, faces.back(),
                     {0, start.back(), static_cast<int32_t>(start.size()), Twins::Own}, items);
    start.push_back(start.back() + faces.back()->GetNumberOfCells());
  }
  if (!team.Several())
    return faces;
  const std::vector<bool> inner = FindInnerFaces(team, items, start.back());
  for (size_t i = 0; i < faces.size(); i++) {
    if (faces[i] == blocks[i].Data)
      continue;
    faces[i] = CellsWhere(faces[i], [&](vtkIdType face) { return !inner[start[i] + face]; });
    if (wanted == Faces::WithArrays)
      faces[i]->GetCellData()->RemoveArray(InputIdsName);
  }
  return faces;
}

vtkSmartPointer<vtkPolyData> GatherSurface(const Team &team, vtkPolyData *piece, bool everywhere) {
  std::vector<std::string> messages(team.Count());
  if (piece && piece->GetNumberOfCells() > 0) {
    Views views;
    CheckCells(views, piece);
    auto marked = vtkSmartPointer<vtkPolyData>::New();
    marked->ShallowCopy(piece);
    auto ranks = NewArray<int32_t>(RankName, piece->GetNumberOfCells());
    ranks->Fill(team.Rank());
    marked->GetCellData()->AddArray(ranks);
    if (!marked->GetPointData()->HasArray(InputIdsName))
      marked->GetPointData()->AddArray(CountingArray(InputIdsName, piece->GetNumberOfPoints()));
    const uint8_t *hidden = views.Hidden(piece, true, true);
    vtkUnsignedCharArray *ghosts = piece->GetCellGhostArray();
    messages[0] = Packed(CellsWhere(marked, [&](vtkIdType cell) {
      return !hidden || !(ghosts->GetValue(cell) & vtkDataSetAttributes::DUPLICATECELL);
    }));
  }
  vtkNew<vtkAppendPolyData> join;
  vtkNew<vtkFieldData> fields;
  double bytes = 0;
  for (const std::string &message :
       everywhere ? team.Gather(messages[0]) : team.Deliver(std::move(messages))) {
    vtkNew<vtkPolyData> part;
    Unpack(message, part);
    join->AddInputData(part);
    bytes += BytesOfCopy(part);
    if (fields->GetNumberOfArrays() == 0)
      fields->ShallowCopy(part->GetFieldData());
  }
  RequireMemory(bytes);
  join->Update();
  auto whole = vtkSmartPointer<vtkPolyData>::New();
  whole->ShallowCopy(join->GetOutput());
  whole->SetFieldData(fields);
  return whole;
}

void MarkNearestRanks(const Team &team, const vtkBoundingBox &own, vtkPolyData *whole) {
  std::array<double, 6> sides{};
  own.GetBounds(sides.data());
  std::string message;
  Append(message, sides);
  std::vector<std::array<double, 6>> boxes;
  for (const std::string &each : team.Gather(message))
    boxes.push_back(ItemsIn<std::array<double, 6>>(each)[0]);
  auto ranks = NewArray<int32_t>(RankName, whole->GetNumberOfCells());
  vtkNew<vtkIdList> points;
  for (vtkIdType cell = 0; cell < whole->GetNumberOfCells(); cell++) {
    whole->GetCellPoints(cell, points);
    const double *position = whole->GetPoint(points->GetId(0));
    const auto distance = [&](const std::array<double, 6> &box) {
      double most = 0;
      for (size_t axis = 0; axis < 3; axis++)
        most = std::max({most, box[2 * axis] - position[axis], position[axis] - box[2 * axis + 1]});
      return most;
    };
    const auto nearest =
        std::min_element(boxes.begin(), boxes.end(),
                         [&](const auto &a, const auto &b) { return distance(a) < distance(b); });
    ranks->SetValue(cell, static_cast<int>(nearest - boxes.begin()));
  }
  whole->GetCellData()->AddArray(ranks);
}

void KeepOwnCells(const Team &team, vtkPolyData *whole) {
  const auto cells = CellsOfRanks(team, whole);
  whole->ShallowCopy(ChosenCells(whole, cells[team.Rank()]));
}

void ScatterSurface(const Team &team, vtkPolyData *onFirst) {
  std::vector<std::string> messages(team.Count());
  const auto cells = CellsOfRanks(team, onFirst);
  for (int rank = 0; team.Rank() == 0 && rank < team.Count(); rank++)
    messages[rank] = Packed(ChosenCells(onFirst, cells[rank]));
  messages = team.Deliver(std::move(messages));
  onFirst->Initialize();
  Unpack(messages[0], onFirst);
}

} // namespace arete
