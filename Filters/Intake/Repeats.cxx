#include "Intake/Repeats.h"
#include "Common/Versions.h"
#include "Intake/Cells.h"
#include "Intake/Pieces.h"
#include "Intake/SharedEntities.h"

#include "arete/ranks.h"

#include <vtkBoundingBox.h>
#include <vtkCellData.h>

namespace arete {
namespace {

using Items = std::vector<SharedEntities::Item>;
constexpr int PieceShift = 40;

struct Piece {
  int32_t Body, Rank, Index;
  double Bounds[6];
};

// Where the pieces were appended again, copies of a cell have the same original id.
std::vector<int32_t> CountsOfOriginals(arete_execution alone, vtkDataSet *data) {
  vtkDataArray *ids = data->GetCellData()->GetArray("vtkOriginalCellIds");
  const vtkIdType count = data->GetNumberOfCells();
  if (!ids || ids->GetNumberOfTuples() != count)
    return {};
  RequireMemory(12 * static_cast<double>(count));
  std::vector<uint64_t> keys(count);
  std::vector<int32_t> counts(count);
  ForEach(count, [&](vtkIdType cell) {
    keys[cell] = static_cast<int64_t>(ids->GetComponent(cell, 0));
    counts[cell] = 1;
  });
  alone.ranks = nullptr;
  alone.backend = alone.backend == ARETE_BACKEND_CUDA ? ARETE_BACKEND_OPENMP : alone.backend;
  arete_status status;
  arete_sum_by_key(&alone, keys.data(), counts.data(), count, &status);
  Check(status);
  return counts;
}

// A cell may be repeated if it lies within another piece's bounds, or shares its original id.
Items Candidates(const Run &run, const std::vector<vtkBoundingBox> &others, const Piece &piece,
                 vtkDataSet *data) {
  const std::vector<int32_t> counts = CountsOfOriginals(run.Execution, data);
  if (others.empty() && counts.empty())
    return {};
  CheckPointIds(data);
  vtkUnsignedCharArray *ghosts = data->GetCellGhostArray();
  Items all;
  for (const Items &part :
       MapRanges(data->GetNumberOfCells(), CellGrain, [&](auto first, auto end) {
         Items found;
         vtkNew<vtkIdList> ids;
         for (vtkIdType cell = first; cell < end; cell++) {
           if (DimensionOfCell(data->GetCellType(cell)) < 3 ||
               (ghosts && cell < ghosts->GetNumberOfValues() && ghosts->GetValue(cell)))
             continue;
           data->GetCellPoints(cell, ids);
           vtkBoundingBox box;
           double position[3];
           for (const vtkIdType point : *ids) {
             data->GetPoint(point, position);
             box.AddPoint(position);
           }
           const bool appended = !counts.empty() && counts[cell] > 1;
           if (!appended &&
               std::none_of(others.begin(), others.end(),
                            [&](const vtkBoundingBox &other) { return other.Contains(box); }))
             continue;
           uint64_t key = Scatter(piece.Body);
           for (const vtkIdType point : *ids)
             key += KeyOfPoint(data, point, [](double x) { return x; });
           found.push_back({key, int64_t{piece.Index} << PieceShift | cell,
                            appended ? static_cast<int32_t>(-1 - cell) : piece.Index,
                            SharedEntities::Own});
         }
         return found;
       }))
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

uint8_t *OwnGhostFlags(vtkDataSet *data) {
  vtkUnsignedCharArray *given = data->GetCellGhostArray();
  const vtkIdType known = given ? given->GetNumberOfValues() : 0;
  const auto array =
      NewArray<uint8_t>(vtkDataSetAttributes::GhostArrayName(), data->GetNumberOfCells());
  ForEach(data->GetNumberOfCells(),
          [&](vtkIdType cell) { array->SetValue(cell, cell < known ? given->GetValue(cell) : 0); });
  data->GetCellData()->AddArray(array);
  return array->GetPointer(0);
}

} // namespace

void FlagRepeatedCells(const Run &run, vtkDataObject *data) {
  const Team &team = run.Ranks;
  const std::vector<Block> blocks = PiecesOf(team, data);
  const auto firsts = team.Several() ? std::map<int32_t, int32_t>{} : FirstPartitions(data);
  std::string own;
  for (int32_t i = 0; i < static_cast<int32_t>(blocks.size()); i++) {
    if (!blocks[i].Data->IsA("vtkUnstructuredGrid"))
      continue;
    const auto first = firsts.find(blocks[i].Id);
    Piece piece{first == firsts.end() ? blocks[i].Id : first->second, team.Rank(), i, {}};
    if (team.Several() || !firsts.empty())
      blocks[i].Set()->GetBounds(piece.Bounds);
    Append(own, piece);
  }
  const auto all = team.GatherItems<Piece>(own);
  Items items;
  for (const Piece &piece : ItemsIn<Piece>(own)) {
    std::vector<vtkBoundingBox> others;
    for (const Piece &other : all)
      if (other.Body == piece.Body && (other.Rank != piece.Rank || other.Index != piece.Index) &&
          vtkBoundingBox(other.Bounds).Intersects(vtkBoundingBox(piece.Bounds)))
        others.emplace_back(other.Bounds);
    const Items found = Candidates(run, others, piece, blocks[piece.Index].Set());
    items.insert(items.end(), found.begin(), found.end());
  }
  if (!team.Any(!items.empty()))
    return;
  std::vector<uint8_t *> flags(blocks.size());
  for (const SharedEntities::Copy &copy : SharedEntities(team, items).Copies) {
    const int64_t index = copy.Index >> PieceShift;
    flags[index] = flags[index] ? flags[index] : OwnGhostFlags(blocks[index].Set());
    flags[index][copy.Index - (index << PieceShift)] |= vtkDataSetAttributes::HIDDENCELL;
  }
}

} // namespace arete
