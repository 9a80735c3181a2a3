#include "Intake/Surfaces/SurfacePieces.h"
#include "Common/Messages.h"
#include "Intake/Cells.h"
#include "Intake/Surfaces/Surfaces.h"

#include <vtkAppendPolyData.h>
#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkPointData.h>

namespace arete {
namespace {

constexpr const char *RankName = "Arete ranks";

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

vtkSmartPointer<vtkPolyData> GatherSurface(const Team &team, vtkPolyData *piece) {
  std::vector<std::string> messages(team.Count());
  if (piece && piece->GetNumberOfCells() > 0) {
    CheckCells(piece);
    auto marked = vtkSmartPointer<vtkPolyData>::New();
    marked->ShallowCopy(piece);
    auto ranks = NewArray<int32_t>(RankName, piece->GetNumberOfCells());
    ranks->Fill(team.Rank());
    marked->GetCellData()->AddArray(ranks);
    if (!marked->GetPointData()->HasArray(InputIdsName))
      marked->GetPointData()->AddArray(CountingArray(InputIdsName, piece->GetNumberOfPoints()));
    vtkUnsignedCharArray *ghosts = piece->GetCellGhostArray();
    messages[0] = Packed(CellsWhere(marked, [&](vtkIdType cell) {
      return !ghosts || cell >= ghosts->GetNumberOfValues() ||
             !(ghosts->GetValue(cell) & vtkDataSetAttributes::DUPLICATECELL);
    }));
  }
  vtkNew<vtkAppendPolyData> join;
  vtkNew<vtkFieldData> fields;
  double bytes = 0;
  for (const std::string &message : team.Deliver(std::move(messages))) {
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
  const auto boxes = team.GatherItems<std::array<double, 6>>(message);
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
