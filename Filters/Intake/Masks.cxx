#include "Intake/Masks.h"
#include "Common/Outputs.h"
#include "Common/Run.h"
#include "Intake/Cells.h"

#include <vtkDataSetAttributes.h>
#include <vtkPolyData.h>

#include <numeric>

namespace arete {
namespace {

using Flags = vtkDataSetAttributes;
constexpr int HiddenCell = Flags::HIDDENCELL | Flags::REFINEDCELL;

// Null unless one of the bits occurs.
const uint8_t *GhostsWith(vtkDataSet *data, bool cells, int bits) {
  vtkUnsignedCharArray *ghosts = cells ? data->GetCellGhostArray() : data->GetPointGhostArray();
  if (!ghosts)
    return nullptr;
  const vtkIdType count = cells ? data->GetNumberOfCells() : data->GetNumberOfPoints();
  if (ghosts->GetNumberOfValues() != count)
    throw UserError("The ghost array has the wrong length. The data is damaged: remove "
                    "vtkGhostType with Pass Arrays.");
  const uint8_t *flags = ghosts->GetPointer(0);
  const auto found = MapRanges(count, 16 * LightGrain, [&](int64_t first, int64_t end) {
    return std::accumulate(flags + first, flags + end, uint8_t{0}, std::bit_or<>());
  });
  return std::accumulate(found.begin(), found.end(), 0, std::bit_or<>()) & bits ? flags : nullptr;
}

void HideCellsOfPoints(vtkDataSet *data, const uint8_t *points, uint8_t *hidden) {
  const vtkIdType count = data->GetNumberOfPoints();
  ForEachCell(data, [&](vtkIdType cell, vtkIdList &ids) {
    for (const vtkIdType point : ids)
      hidden[cell] |= point >= 0 && point < count && points[point] & Flags::HIDDENPOINT;
  });
}

void HidePointsOfCells(const std::array<int64_t, 3> &size, const uint8_t *cells, uint8_t *hidden) {
  ForEach(size[0] * size[1] * size[2], [&](int64_t point) {
    const int64_t at[3] = {point % size[0], point / size[0] % size[1], point / size[0] / size[1]};
    bool seen = false;
    for (int corner = 0; corner < 8 && !seen; corner++) {
      int64_t cell = 0;
      for (int axis = 2; axis >= 0; axis--) {
        const int64_t along = std::max<int64_t>(size[axis] - 1, 1);
        cell = cell * along + std::clamp<int64_t>(at[axis] - (corner >> axis & 1), 0, along - 1);
      }
      seen = !(cells[cell] & HiddenCell);
    }
    hidden[point] |= !seen;
  });
}

// Damaged cells stay as they are, for the kernel to name.
void EmptyHidden(Views &views, const uint8_t *hidden, arete_cells &cells) {
  if (!AnyOf(cells.count, [&](int64_t cell) { return hidden[cell]; }) ||
      AnyOf(cells.count, [&](int64_t cell) {
        return OffsetOf(cells, cell) < 0 || OffsetOf(cells, cell) > OffsetOf(cells, cell + 1);
      }))
    return;
  const auto kept = GatherCells(cells.count, [&](int64_t cell) {
    return CellSpan{&cells, OffsetOf(cells, cell), OffsetOf(cells, cell + !hidden[cell])};
  });
  views.Keep(kept->GetOffsetsArray());
  views.Keep(kept->GetConnectivityArray());
  cells = views.Cells(kept);
}

} // namespace

const uint8_t *HiddenIn(Views &views, vtkDataSet *data, bool cells, bool duplicatesToo) {
  const int bits = (cells ? HiddenCell : int{Flags::HIDDENPOINT}) |
                   (duplicatesToo ? int{Flags::DUPLICATEPOINT} : 0);
  const uint8_t *own = GhostsWith(data, cells, bits),
                *ofPoints = GhostsWith(data, false, Flags::HIDDENPOINT),
                *ofCells = !cells && !ofPoints && GridSizeOf(data)[0] > 0
                               ? GhostsWith(data, true, HiddenCell)
                               : nullptr;
  if (!own && !ofPoints && !ofCells)
    return nullptr;
  const vtkIdType count = cells ? data->GetNumberOfCells() : data->GetNumberOfPoints();
  const auto array = NewArray<uint8_t>(nullptr, count);
  uint8_t *hidden = array->GetPointer(0);
  views.Keep(array);
  ForEach(count, [=](int64_t i) { hidden[i] = own && own[i] & bits; });
  if (cells && ofPoints)
    HideCellsOfPoints(data, ofPoints, hidden);
  if (ofCells)
    HidePointsOfCells(GridSizeOf(data), ofCells, hidden);
  return AnyOf(count, [=](int64_t i) { return hidden[i]; }) ? hidden : nullptr;
}

arete_surface VisibleSurface(Views &views, vtkPolyData *data) {
  arete_surface surface = views.Surface(data);
  if (const uint8_t *hidden = HiddenIn(views, data, true, true)) {
    hidden += data->GetNumberOfVerts() + data->GetNumberOfLines();
    EmptyHidden(views, hidden, surface.polygons);
    EmptyHidden(views, hidden + surface.polygons.count, surface.strips);
  }
  return surface;
}

vtkBoundingBox VisibleBounds(vtkDataSet *data) {
  Views views;
  const vtkIdType points = data->GetNumberOfPoints(), cells = data->GetNumberOfCells();
  const uint8_t *hidden = HiddenIn(views, data, true);
  if (!data->IsA("vtkPointSet") && !hidden)
    return vtkBoundingBox(data->GetBounds());
  const auto marks = NewArray<uint8_t>(nullptr, points);
  uint8_t *used = marks->GetPointer(0);
  ForEach(points, [=](int64_t point) { used[point] = cells == 0; });
  ForEachCell(data, [&](vtkIdType cell, vtkIdList &ids) {
    for (const vtkIdType point : ids)
      if (point >= 0 && point < points && !(hidden && hidden[cell]))
        RaiseAtomically<uint8_t>(used[point], 1);
  });
  vtkBoundingBox box;
  for (const vtkBoundingBox &part : MapRanges(points, LightGrain, [&](auto first, auto end) {
         vtkBoundingBox own;
         for (vtkIdType point = first; point < end; point++)
           if (used[point])
             own.AddPoint(FinitePoint(data, point).data());
         return own;
       }))
    box.AddBox(part);
  return box;
}

} // namespace arete
