#include "Intake/Images/WindowSampler.h"
#include "Common/Outputs.h"
#include "Common/Progress.h"
#include "Intake/Cells.h"
#include "Intake/ImagePieces.h"
#include "Intake/Images/CellScans.h"
#include "Intake/Images/SampleValues.h"
#include "Intake/Masks.h"

#include <vtkPointData.h>

namespace arete {
namespace {

constexpr int64_t CellsInRun = 128;

// Cells that share a sample first settle whose it is, so that the threads have no part in it.
struct Canvas {
  vtkVector3d Origin, Spacing;
  std::array<int, 6> Extent;
  uint64_t *Claims;

  // Makes the cell's claims, or fills the samples that it won. The values decide between cells with
  // the same corners, and of those that are alike in both, only one writes.
  void Paint(CellScan &scan, size_t block, const CellValues &values, bool fills) const {
    constexpr uint64_t Filled = 1;
    const uint64_t name = scan.Precedence(block) ^ values.Hash();
    const auto &e = this->Extent;
    for (int z = scan.Reach[4]; z <= scan.Reach[5]; z++)
      for (int y = scan.Reach[2]; y <= scan.Reach[3]; y++) {
        const auto [first, last] = scan.SpanOf(y, z);
        const int64_t row = (int64_t{z - e[4]} * (e[3] - e[2] + 1) + y - e[2]) * (e[1] - e[0] + 1);
        for (int x = first; x <= last; x++) {
          uint64_t &claim = this->Claims[row + x - e[0]];
          if ((fills && __atomic_load_n(&claim, __ATOMIC_RELAXED) != name) ||
              !scan.Locate(vtkVector3d(x, y, z)))
            continue;
          if (!fills)
            RaiseAtomically(claim, name);
          else if (__atomic_exchange_n(&claim, Filled, __ATOMIC_RELAXED) == name)
            values.Write(row + x - e[0], scan.Weights);
        }
      }
  }
};

// Faces with hanging nodes do not quite meet, if they are warped or their points are rounded.
void CloseCracks(vtkImageData *image) {
  vtkPointData *arrays = image->GetPointData();
  auto *ghosts =
      vtkUnsignedCharArray::SafeDownCast(arrays->GetArray(vtkDataSetAttributes::GhostArrayName()));
  if (!ghosts)
    return;
  const auto size = GridSizeOf(image);
  const uint8_t *hidden = ghosts->GetPointer(0);
  const auto left = NewArray<uint8_t>(ghosts->GetName(), image->GetNumberOfPoints());
  ForEach(image->GetNumberOfPoints(), [&, flags = left->GetPointer(0)](int64_t sample) {
    flags[sample] = hidden[sample];
    int64_t stride = 1;
    for (size_t axis = 0; axis < 3 && flags[sample]; stride *= size[axis++]) {
      const int64_t at = sample / stride % size[axis];
      if (at == 0 || at == size[axis] - 1 || hidden[sample - stride] || hidden[sample + stride])
        continue;
      flags[sample] = 0;
      for (int i = 0; i < arrays->GetNumberOfArrays(); i++) {
        vtkDataArray *array = arrays->GetArray(i);
        const int64_t other = IsWhole(array) ? sample - stride : sample + stride;
        for (int k = 0; array != ghosts && k < array->GetNumberOfComponents(); k++)
          array->SetComponent(sample, k,
                              array->GetComponent(sample - stride, k) / 2 +
                                  array->GetComponent(other, k) / 2);
      }
    }
  });
  arrays->AddArray(left);
}

} // namespace

WindowSampler::WindowSampler(const Resampler &grid) : Grid(grid) {
  for (vtkDataSet *data : grid.Sets) {
    CheckCells(data);
    this->Sources.push_back(
        {data, HiddenIn(this->Memory, data, true, true),
         MapRanges(data->GetNumberOfCells(), CellsInRun, [=](vtkIdType first, vtkIdType end) {
           vtkBoundingBox box;
           vtkNew<vtkIdList> ids;
           for (vtkIdType cell = first; cell < end; cell++) {
             data->GetCellPoints(cell, ids);
             for (const vtkIdType point : *ids.Get())
               box.AddPoint(FinitePoint(data, point).data());
           }
           return box;
         })});
  }
}

vtkSmartPointer<vtkImageData>
WindowSampler::SampleOwnCells(const Window &window, const arete_execution &execution) const {
  const auto extent = this->Grid.Reach(window.Dimensions, window.Extent);
  if (!extent)
    return nullptr;
  // Each axis is drawn in by another small amount, so that no plane of samples lies in faces.
  constexpr double Insets[3] = {0.0113, 0.0271, 0.0419};
  Canvas canvas{vtkVector3d(this->Grid.Box.GetMinPoint()), vtkVector3d(0.0), *extent, nullptr};
  vtkBoundingBox wanted = this->Grid.Box;
  double bounds[6];
  wanted.GetBounds(bounds);
  for (size_t axis = 0; axis < 3; axis++) {
    const int k = static_cast<int>(axis), last = window.Dimensions[axis] - 1;
    if (last == 0)
      continue;
    canvas.Spacing[k] = this->Grid.Box.GetLength(k) / (last + 2.3 * Insets[axis]);
    canvas.Origin[k] += Insets[axis] * canvas.Spacing[k];
    bounds[2 * axis] = canvas.Origin[k] + ((*extent)[2 * axis] - 1) * canvas.Spacing[k];
    bounds[2 * axis + 1] = canvas.Origin[k] + ((*extent)[2 * axis + 1] + 1) * canvas.Spacing[k];
  }
  wanted.SetBounds(bounds);
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetExtent(canvas.Extent.data());
  image->SetOrigin(canvas.Origin.GetData());
  const auto spacingOf = [&](int k) {
    return canvas.Spacing[k] > 0 ? canvas.Spacing[k] : window.Spacing;
  };
  image->SetSpacing(spacingOf(0), spacingOf(1), spacingOf(2));
  const std::vector<Column> columns = AddArrays(this->Grid.Sets, image);
  const auto claims = NewArray<int64_t>(nullptr, image->GetNumberOfPoints());
  canvas.Claims = static_cast<uint64_t *>(claims->GetVoidPointer(0));
  ForEach(image->GetNumberOfPoints(), [&](int64_t sample) { canvas.Claims[sample] = 0; });
  const size_t count = this->Sources.size();
  for (size_t step = 0; step < 2 * count; step++) {
    const Source &source = this->Sources[step % count];
    const double width = 0.5 / static_cast<double>(count);
    ProgressShare share{execution, width * static_cast<double>(step),
                        width * static_cast<double>(step + 1)};
    const arete_execution reporting = share.Execution();
    const auto paint = [&](vtkIdType first, vtkIdType end) {
      if (!source.Runs[first / CellsInRun].Intersects(wanted))
        return;
      CellScan scan(source.Data, canvas.Origin, canvas.Spacing, canvas.Extent);
      CellValues values(columns, source.Data);
      for (vtkIdType cell = first; cell < end; cell++) {
        if ((source.Hidden && source.Hidden[cell]) || !scan.Take(cell))
          continue;
        values.Take(cell, *scan.Ids.Get());
        canvas.Paint(scan, step % count, values, step >= count);
      }
    };
    ForEachRange(source.Data->GetNumberOfCells(), CellsInRun, paint, &reporting);
  }
  HideUnclaimed(canvas.Claims, columns, image);
  this->Grid.PutInPlace(image);
  return image;
}

vtkSmartPointer<vtkImageData> WindowSampler::Sample(const Window &window,
                                                    const arete_execution &execution) const {
  const Team &team = this->Grid.Ranks;
  auto image = this->SampleOwnCells(window, execution);
  if (team.Several())
    image = ImagePieces(team, image).Fetch(team.Rank() == 0 ? window.Extent : NoExtent);
  CloseCracks(image);
  return image;
}

} // namespace arete
