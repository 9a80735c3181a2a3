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
// A claim on a sample is the number of a cell, from 1 and through all sets. It has this bit if the
// sample needs no slack.
constexpr uint64_t Within = uint64_t{1} << 62;

struct Source {
  vtkDataSet *Data;
  const uint8_t *Hidden;
  uint64_t FirstClaim;
};

class Canvas {
public:
  Canvas(vtkImageData *image, const std::vector<Column> &columns, uint64_t *claims)
      : Origin(image->GetOrigin()), Spacing(image->GetSpacing()), Columns(columns), Claims(claims) {
    image->GetExtent(this->Extent.data());
  }

  // Makes the cells' claims, or fills the samples that they won.
  void Paint(const Source &source, bool fills, const arete_execution &execution) const {
    if (source.Data->IsA("vtkImageData") && DimensionOf(source.Data) == 3)
      this->PaintVolume(source, fills, execution);
    else
      this->PaintCells(source, fills, execution);
  }

private:
  void PaintCells(const Source &source, bool fills, const arete_execution &execution) const {
    const vtkIdType count = source.Data->GetNumberOfCells();
    const auto paint = [&](vtkIdType first, vtkIdType end) {
      CellScan scan(source.Data, this->Origin, this->Spacing, this->Extent, Slack);
      CellValues values(this->Columns, source.Data);
      for (vtkIdType cell = first; cell < end; cell++) {
        if ((source.Hidden && source.Hidden[cell]) || !scan.Take(cell))
          continue;
        if (fills)
          values.Take(cell, *scan.Ids.Get());
        this->PaintCell(scan, source.FirstClaim + cell, fills ? &values : nullptr);
      }
    };
    // Few cells hold many samples each.
    ForEachRange(count, std::clamp<int64_t>(count / 1024, 1, CellGrain), paint, &execution);
  }

  void PaintCell(CellScan &scan, uint64_t name, const CellValues *values) const {
    for (int z = scan.Reach[4]; z <= scan.Reach[5]; z++)
      for (int y = scan.Reach[2]; y <= scan.Reach[3]; y++) {
        const auto [first, last] = scan.SpanOf(y, z);
        for (int x = first; x <= last; x++) {
          const int64_t sample = this->RowAt(y, z) + x;
          if ((values && (this->Claims[sample] & ~Within) != name) ||
              !scan.Locate(vtkVector3d(x, y, z)))
            continue;
          if (values)
            values->Write(sample, scan.Weights);
          else
            RaiseAtomically(this->Claims[sample], scan.IsBeside ? name : name | Within);
        }
      }
  }

  // Sample by sample, since a scan may have far more cells than those.
  void PaintVolume(const Source &source, bool fills, const arete_execution &execution) const {
    auto *volume = vtkImageData::SafeDownCast(source.Data);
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
          const vtkIdType cell =
              FindVoxel(volume, this->Origin + vtkVector3d(x, y, z) * this->Spacing, weights);
          if (cell < 0 || (source.Hidden && source.Hidden[cell]))
            continue;
          const int64_t sample = this->RowAt(y, z) + x;
          const uint64_t name = source.FirstClaim + cell;
          if (!fills) {
            const bool isBeside = *std::min_element(weights.begin(), weights.end()) < -Rounding;
            RaiseAtomically(this->Claims[sample], isBeside ? name : name | Within);
          } else if ((this->Claims[sample] & ~Within) == name) {
            volume->GetCellPoints(cell, ids);
            values.Take(cell, *ids.Get());
            values.Write(sample, weights);
          }
        }
      }
    };
    ForEachRange(rows, 16, paint, &execution);
  }

  int64_t RowAt(int y, int z) const {
    const auto &e = this->Extent;
    return (int64_t{z - e[4]} * (e[3] - e[2] + 1) + y - e[2]) * (e[1] - e[0] + 1) - e[0];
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
  Views views;
  std::vector<Source> sources;
  uint64_t next = 1;
  for (vtkDataSet *data : sets) {
    CheckCells(data);
    sources.push_back({data, HiddenIn(views, data, true, true), next});
    next += data->GetNumberOfCells();
  }
  const double width = 0.5 / static_cast<double>(sets.size());
  for (size_t step = 0; step < 2 * sets.size(); step++) {
    const double start = width * static_cast<double>(step);
    ProgressShare share{execution, start, start + width};
    canvas.Paint(sources[step % sets.size()], step >= sets.size(), share.Execution());
  }
  HideUnclaimed(claims, columns, image);
}

} // namespace arete
