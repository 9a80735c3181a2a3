#include "Intake/Images/WholeSampler.h"
#include "Common/Outputs.h"
#include "Common/Progress.h"
#include "Intake/Cells.h"
#include "Intake/Images/CellScans.h"
#include "Intake/Images/SampleValues.h"
#include "Intake/Masks.h"

#include <vtkPointData.h>

#include <cmath>

namespace arete {
namespace {

// Of a sample or a cell, whichever is smaller. Faces whose points are rounded do not quite meet.
constexpr double Slack = 1e-3;
// Greater than any cell's claim.
constexpr uint64_t Filled = UINT64_MAX;

class Canvas {
public:
  Canvas(vtkImageData *image, const std::vector<Column> &columns, uint64_t *claims)
      : Origin(image->GetOrigin()), Spacing(image->GetSpacing()), Columns(columns), Claims(claims) {
    image->GetExtent(this->Extent.data());
  }

  // Makes the cells' claims, or fills the samples that they won.
  void PaintCells(vtkDataSet *data, const uint8_t *hidden, bool fills,
                  const arete_execution &execution) const {
    const vtkIdType count = data->GetNumberOfCells();
    const auto paint = [&](vtkIdType first, vtkIdType end) {
      CellScan scan(data, this->Origin, this->Spacing, this->Extent, Slack);
      CellValues values(this->Columns, data);
      for (vtkIdType cell = first; cell < end; cell++) {
        if ((hidden && hidden[cell]) || !scan.Take(cell))
          continue;
        if (fills)
          values.Take(cell, *scan.Ids.Get());
        this->Paint(scan, count - cell, fills ? &values : nullptr);
      }
    };
    // Few cells hold many samples each.
    ForEachRange(count, std::clamp<int64_t>(count / 1024, 1, CellGrain), paint, &execution);
  }

  // Sample by sample, since a scan may have far more cells than those.
  void PaintVolume(vtkImageData *volume, const uint8_t *hidden,
                   const arete_execution &execution) const {
    const auto reach = this->ReachOf(volume);
    const int64_t along = reach[3] - reach[2] + 1, rows = along * (reach[5] - reach[4] + 1);
    const auto paint = [&](int64_t first, int64_t end) {
      CellValues values(this->Columns, volume);
      vtkNew<vtkIdList> ids;
      std::vector<double> weights(8);
      for (int64_t row = first; row < end; row++) {
        const int y = reach[2] + static_cast<int>(row % along),
                  z = reach[4] + static_cast<int>(row / along);
        for (int x = reach[0]; x <= reach[1]; x++) {
          const int64_t sample = this->RowAt(y, z) + x;
          const vtkIdType cell =
              this->Claims[sample]
                  ? -1
                  : FindVoxel(volume, this->Origin + vtkVector3d(x, y, z) * this->Spacing, weights);
          if (cell < 0 || (hidden && hidden[cell]))
            continue;
          volume->GetCellPoints(cell, ids);
          values.Take(cell, *ids.Get());
          values.Write(sample, weights);
          this->Claims[sample] = Filled;
        }
      }
    };
    ForEachRange(rows, 16, paint, &execution);
  }

private:
  int64_t RowAt(int y, int z) const {
    const auto &e = this->Extent;
    return (int64_t{z - e[4]} * (e[3] - e[2] + 1) + y - e[2]) * (e[1] - e[0] + 1) - e[0];
  }

  void Paint(CellScan &scan, uint64_t name, const CellValues *values) const {
    for (int z = scan.Reach[4]; z <= scan.Reach[5]; z++)
      for (int y = scan.Reach[2]; y <= scan.Reach[3]; y++) {
        const auto [first, last] = scan.SpanOf(y, z);
        for (int x = first; x <= last; x++) {
          const int64_t sample = this->RowAt(y, z) + x;
          const uint64_t claim = __atomic_load_n(&this->Claims[sample], __ATOMIC_RELAXED);
          if ((values ? claim != name : claim > name) || !scan.Locate(vtkVector3d(x, y, z)))
            continue;
          RaiseAtomically(this->Claims[sample], values ? Filled : name);
          if (values)
            values->Write(sample, scan.Weights);
        }
      }
  }

  std::array<int, 6> ReachOf(vtkDataSet *data) const {
    std::array<int, 6> reach = this->Extent;
    for (int side = 0; side < 6; side++)
      if (const int axis = side / 2; this->Spacing[axis] > 0) {
        const double place = (data->GetBounds()[side] - this->Origin[axis]) / this->Spacing[axis];
        reach[side] = static_cast<int>(
            std::clamp<double>(std::round(place), this->Extent[side & ~1], this->Extent[side | 1]));
      }
    return reach;
  }

  // -1 if there is none.
  static vtkIdType FindVoxel(vtkImageData *volume, const vtkVector3d &position,
                             std::vector<double> &weights) {
    double index[3];
    volume->TransformPhysicalPointToContinuousIndex(position.GetData(), index);
    const int *extent = volume->GetExtent();
    vtkIdType cell = 0, stride = 1;
    weights[0] = 1;
    for (size_t axis = 0; axis < 3; axis++) {
      const int cells = extent[2 * axis + 1] - extent[2 * axis];
      const double place = index[axis] - extent[2 * axis];
      if (!(place >= -Slack && place <= cells + Slack))
        return -1;
      const int at = std::min(static_cast<int>(place), cells - 1);
      for (size_t i = 0, half = size_t{1} << axis; i < half; i++) {
        weights[i + half] = weights[i] * (place - at);
        weights[i] -= weights[i + half];
      }
      cell += at * stride;
      stride *= cells;
    }
    return cell;
  }

  vtkVector3d Origin, Spacing;
  std::array<int, 6> Extent{};
  const std::vector<Column> &Columns;
  uint64_t *Claims;
};

} // namespace

void SampleInto(vtkImageData *image, const std::vector<vtkDataSet *> &sets,
                const arete_execution &execution) {
  const std::vector<Column> columns = AddArrays(sets, image);
  if (vtkDataArray *scalars = sets[0]->GetPointData()->GetScalars())
    image->GetPointData()->SetActiveScalars(scalars->GetName());
  const auto memory = NewArray<int64_t>(nullptr, image->GetNumberOfPoints());
  auto *claims = static_cast<uint64_t *>(memory->GetVoidPointer(0));
  ForEach(image->GetNumberOfPoints(), [&](int64_t sample) { claims[sample] = 0; });
  const Canvas canvas(image, columns, claims);
  const double width = 1 / static_cast<double>(sets.size());
  for (size_t done = 0; done < sets.size(); done++) {
    vtkDataSet *data = sets[sets.size() - 1 - done];
    Views views;
    const uint8_t *hidden = HiddenIn(views, data, true, true);
    CheckCells(data);
    const double start = width * static_cast<double>(done);
    ProgressShare whole{execution, start, start + width}, first{whole.Execution(), 0, 0.4},
        second{whole.Execution(), 0.4, 1};
    if (auto *volume = vtkImageData::SafeDownCast(data); volume && DimensionOf(volume) == 3) {
      canvas.PaintVolume(volume, hidden, whole.Execution());
    } else {
      canvas.PaintCells(data, hidden, false, first.Execution());
      canvas.PaintCells(data, hidden, true, second.Execution());
    }
  }
  HideUnclaimed(claims, columns, image);
}

} // namespace arete
