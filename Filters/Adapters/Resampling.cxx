#include "../Ranks/Identities.h"
#include "../Ranks/Pieces.h"
#include "Images.h"
#include "Memory.h"
#include "Versions.h"
#include "Visible.h"

#include <vtkCellData.h>
#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataObjectTree.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkResampleToImage.h>
#include <vtkStructuredGrid.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <thread>

namespace arete {
namespace {

constexpr double MostResamples = 512.0 * 512 * 512;

// VTK's search for a sample's cell also looks at the points that no cell uses.
vtkBoundingBox FiniteBounds(const std::vector<vtkDataSet *> &blocks) {
  vtkBoundingBox box;
  for (vtkDataSet *block : blocks) {
    for (vtkIdType id = 0; id < block->GetNumberOfPoints(); id++)
      FinitePoint(block, id);
    box.AddBox(VisibleBounds(block));
  }
  return box;
}

bool IsFlat(const vtkBoundingBox &box, int axis) {
  return box.GetLength(axis) <= 1e-9 * box.GetMaxLength();
}

// A sheet of cells that lies askew would pass between the samples.
bool FillsBounds(const std::vector<vtkDataSet *> &blocks, const vtkBoundingBox &box) {
  int flat = 0;
  for (int axis = 0; axis < 3; axis++)
    flat += IsFlat(box, axis);
  for (vtkDataSet *block : blocks)
    for (vtkIdType cell = 0; cell < block->GetNumberOfCells(); cell++)
      if (block->GetCellType(cell) != VTK_EMPTY_CELL &&
          DimensionOfCell(block->GetCellType(cell)) + flat >= 3)
        return true;
  return false;
}

// Cubic samples, about twice as fine along each axis as the input's points.
std::array<int, 3> ChooseDimensions(const vtkBoundingBox &box, double points, const int wanted[3]) {
  int extended = 0;
  double measure = 1;
  for (int axis = 0; axis < 3; axis++) {
    extended += !IsFlat(box, axis);
    measure *= IsFlat(box, axis) ? 1 : box.GetLength(axis) / box.GetMaxLength();
  }
  const double samples = std::clamp(points * (1 << extended), 4096.0, 8e6);
  const double spacing =
      box.GetMaxLength() * std::pow(measure / samples, 1.0 / std::max(extended, 1));
  std::array<int, 3> dimensions{1, 1, 1};
  for (int axis = 0; axis < 3; axis++)
    if (!IsFlat(box, axis))
      dimensions[axis] = wanted[axis] > 0
                             ? wanted[axis]
                             : static_cast<int>(std::clamp(
                                   std::round(box.GetLength(axis) / spacing) + 1, 2.0, 8192.0));
  return dimensions;
}

void RequireRoom(const std::vector<vtkDataSet *> &blocks, double samples) {
  if (samples > MostResamples)
    throw UserError("SamplingDimensions asks for more than 512^3 samples. Lower it.");
  constexpr double MaskAndGhosts = 3;
  double widest = 0;
  for (vtkDataSet *block : blocks)
    widest = std::max(widest, MaskAndGhosts + BytesOfTuple(block->GetPointData()) +
                                  BytesOfTuple(block->GetCellData()));
  // Blocks are probed into a second image.
  RequireMemory(samples * widest * (blocks.size() > 1 ? 2 : 1),
                "Lower SamplingDimensions, or remove arrays with Pass Arrays.");
}

// VTK's factory would substitute one that talks to the other ranks by MPI.
class LocalResampler : public vtkResampleToImage {
public:
  vtkTypeMacro(LocalResampler, vtkResampleToImage);
  static LocalResampler *New() { VTK_STANDARD_NEW_BODY(LocalResampler); }
};

// VTK's probe neither reports nor stops, but it asks the grid for one cell after the other.
struct Watch {
  const arete_execution &Execution;
  double Cells;
  std::thread::id Caller = std::this_thread::get_id();
  std::atomic<bool> Stopped{false};

  // At every cell, since a large one holds many samples.
  bool KeepsGoing(vtkIdType cell) {
    if (!this->Stopped && this->Execution.progress && std::this_thread::get_id() == this->Caller &&
        !this->Execution.progress(this->Execution.user, static_cast<double>(cell) / this->Cells))
      this->Stopped = true;
    return !this->Stopped;
  }
};

// After a stop its cells are empty, so that the probe runs out.
template <typename Grid> class WatchedGrid : public Grid {
public:
  static WatchedGrid *New(Watch &watch, vtkIdType firstCell) {
    auto *grid = new WatchedGrid(watch, firstCell);
    grid->InitializeObjectBase();
    return grid;
  }

  using Grid::GetCell;
  void GetCell(vtkIdType id, vtkGenericCell *cell) override {
    if (this->Watcher.KeepsGoing(this->FirstCell + id))
      this->Grid::GetCell(id, cell);
    else
      cell->SetCellTypeToEmptyCell();
  }

private:
  WatchedGrid(Watch &watch, vtkIdType firstCell) : Watcher(watch), FirstCell(firstCell) {}

  Watch &Watcher;
  vtkIdType FirstCell;
};

vtkDataObject *NewWatched(vtkDataObject *like, Watch &watch, vtkIdType firstCell) {
  switch (like->GetDataObjectType()) {
  case VTK_UNSTRUCTURED_GRID: return WatchedGrid<vtkUnstructuredGrid>::New(watch, firstCell);
  case VTK_STRUCTURED_GRID: return WatchedGrid<vtkStructuredGrid>::New(watch, firstCell);
  case VTK_RECTILINEAR_GRID: return WatchedGrid<vtkRectilinearGrid>::New(watch, firstCell);
  default: return like->NewInstance();
  }
}

// A copy also keeps the input out of the inner pipeline.
vtkSmartPointer<vtkDataObject> WatchedCopy(vtkDataObject *input, Watch &watch,
                                           vtkIdType firstCell) {
  auto copy = vtk::TakeSmartPointer(NewWatched(input, watch, firstCell));
  auto *from = vtkDataObjectTree::SafeDownCast(input);
  if (!from) {
    copy->ShallowCopy(input);
    return copy;
  }
  auto *to = vtkCompositeDataSet::SafeDownCast(copy);
  to->CopyStructure(from);
  to->GetFieldData()->ShallowCopy(from->GetFieldData());
  // VTK probes the last block first.
  firstCell += from->GetNumberOfCells();
  auto leaf = vtk::TakeSmartPointer(from->NewIterator());
  for (leaf->InitTraversal(); !leaf->IsDoneWithTraversal(); leaf->GoToNextItem()) {
    firstCell -= leaf->GetCurrentDataObject()->GetNumberOfElements(vtkDataObject::CELL);
    to->SetDataSet(leaf, WatchedCopy(leaf->GetCurrentDataObject(), watch, firstCell));
  }
  return copy;
}

// The samples that a piece may reach.
std::array<int, 6> ReachOf(const vtkBoundingBox &piece, const vtkBoundingBox &box,
                           const std::array<int, 3> &dimensions) {
  std::array<int, 6> extent{};
  for (int side = 0; side < 6; side++) {
    const int axis = side / 2, last = dimensions[axis] - 1;
    const double place =
        last == 0 ? 0
                  : last * (piece.GetBound(side) - box.GetMinPoint()[axis]) / box.GetLength(axis);
    extent[side] = std::clamp(static_cast<int>(std::round(place)) + (side % 2 ? 1 : -1), 0, last);
  }
  return extent;
}

vtkSmartPointer<vtkImageData> Resample(vtkDataObject *input, vtkBoundingBox box,
                                       std::array<int, 3> dimensions, std::array<int, 6> extent,
                                       const arete_execution &execution) {
  Watch watch{execution, static_cast<double>(input->GetNumberOfElements(vtkDataObject::CELL))};
  vtkNew<LocalResampler> resample;
  resample->SetInputDataObject(WatchedCopy(input, watch, 0));
  resample->SetSamplingDimensions(dimensions.data());
  // A little less, or rounding would leave the outermost samples without a cell.
  double bounds[6];
  box.ScaleAboutCenter(1 - 1e-6);
  box.GetBounds(bounds);
  resample->UseInputBoundsOff();
  resample->SetSamplingBounds(bounds);
  resample->UpdateExtent(extent.data());
  if (watch.Stopped)
    throw Stopped();
  resample->GetOutput()->GetPointData()->RemoveArray(resample->GetMaskArrayName());
  return resample->GetOutput();
}

} // namespace

vtkSmartPointer<vtkImageData> AsImage(const Team &team, vtkDataObject *input,
                                      const int dimensions[3], const arete_execution &execution) {
  if (!vtkCompositeDataSet::SafeDownCast(input) && !IsEmpty(input))
    RequireDataSet(input, "This filter");
  std::vector<Block> pieces;
  std::vector<vtkDataSet *> blocks;
  for (const Block &piece : PiecesOf(team, input))
    if (auto *data = vtkDataSet::SafeDownCast(piece.Data)) {
      pieces.push_back(piece);
      blocks.push_back(data);
    }
  if (!HasSeveralBlocks(team, pieces) &&
      team.Any(!blocks.empty() && vtkImageData::SafeDownCast(blocks[0])))
    return blocks.empty() ? nullptr : vtkImageData::SafeDownCast(blocks[0]);
  const auto isGrid = [](vtkDataSet *block) {
    return !block->IsA("vtkPolyData") && block->GetNumberOfCells() > 0;
  };
  if (!team.Any(std::any_of(blocks.begin(), blocks.end(), isGrid)))
    throw UserError(std::string("This filter needs an image or a grid, and the input is a ") +
                    input->GetClassName() +
                    " without one. Sample it first, for example with Resample To Image.");
  if (*std::min_element(dimensions, dimensions + 3) < 0)
    throw UserError("SamplingDimensions is negative. Use the number of samples along each axis, or "
                    "0 for a default.");
  const vtkBoundingBox own = FiniteBounds(blocks), box = team.Bounds(own);
  if (!box.IsValid())
    throw UserError("All cells of the grid are hidden. Remove vtkGhostType with Pass Arrays.");
  if (!team.Any(FillsBounds(blocks, box)))
    throw UserError("The grid has no volume, and does not lie in an axis plane. Turn it into one "
                    "with Transform.");
  const int64_t points =
      team.Several()
          ? team.Reduced(Identities(team, pieces, vtkDataObject::POINT).OwnCount, ARETE_SUM)
          : input->GetNumberOfElements(vtkDataObject::POINT);
  const std::array<int, 3> chosen = ChooseDimensions(box, static_cast<double>(points), dimensions);
  for (int axis = 0; axis < 3; axis++)
    if (chosen[axis] == 1 && !IsFlat(box, axis))
      throw UserError("SamplingDimensions is 1 along an axis in which the grid is not flat. Use 2 "
                      "or more, or 0 for a default.");
  if (!own.IsValid())
    return nullptr;
  const std::array<int, 6> reach = ReachOf(own, box, chosen);
  RequireRoom(blocks, (reach[1] - reach[0] + 1.0) * (reach[3] - reach[2] + 1.0) *
                          (reach[5] - reach[4] + 1.0));
  auto image = Resample(input, box, chosen, reach, execution);
  // Another rank may have the points that a cell lacks here.
  if (team.Several())
    image->GetCellData()->RemoveArray(vtkDataSetAttributes::GhostArrayName());
  return image;
}

} // namespace arete
