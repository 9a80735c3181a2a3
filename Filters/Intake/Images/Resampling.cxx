#include "Intake/Images/Resampling.h"
#include "Intake/Cells.h"
#include "Intake/Identities.h"
#include "Intake/Images/WholeSampler.h"
#include "Intake/Masks.h"
#include "Intake/Planes.h"

#include <vtkCellData.h>
#include <vtkDataSetTriangleFilter.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStructuredGrid.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace arete {
namespace {

constexpr double MostResamples = 512.0 * 512 * 512, MostByDefault = 8e6;

vtkBoundingBox FiniteBounds(const std::vector<vtkDataSet *> &blocks) {
  vtkBoundingBox box;
  for (vtkDataSet *block : blocks) {
    if (!block->IsA("vtkImageData"))
      ForEach(block->GetNumberOfPoints(), [&](vtkIdType id) { FinitePoint(block, id); });
    box.AddBox(VisibleBounds(block));
  }
  return box;
}

bool IsFlat(const vtkBoundingBox &box, int axis) {
  return box.GetLength(axis) <= 1e-9 * box.GetMaxLength();
}

// Rows that turn the plane's normal into the z axis. Nothing if it lies along an axis already.
std::optional<std::array<vtkVector3d, 3>> AxesOfPlane(const vtkVector3d &normal) {
  if (std::count(normal.GetData(), normal.GetData() + 3, 0.0) == 2)
    return {};
  std::array<vtkVector3d, 3> axes{normal, normal, normal};
  vtkMath::Perpendiculars(normal.GetData(), axes[0].GetData(), axes[1].GetData(), 0);
  return axes;
}

// A sheet that lies askew would pass between the samples. Its arrays stay as they are.
vtkSmartPointer<vtkDataSet> LaidFlat(vtkDataSet *data, const std::array<vtkVector3d, 3> &axes) {
  const auto xyz = NewArray<double>(nullptr, data->GetNumberOfPoints(), 3);
  ForEach(data->GetNumberOfPoints(), [&](vtkIdType id) {
    const vtkVector3d position(FinitePoint(data, id).data());
    xyz->SetTypedTuple(id, vtkVector3d(position.Dot(axes[0]), position.Dot(axes[1]), 0).GetData());
  });
  vtkNew<vtkPoints> points;
  points->SetData(xyz);
  vtkSmartPointer<vtkPointSet> flat = vtkPointSet::SafeDownCast(data);
  if (flat) {
    flat = vtk::TakeSmartPointer(flat->NewInstance());
    flat->ShallowCopy(data);
  } else {
    const auto size = GridSizeOf(data);
    vtkNew<vtkStructuredGrid> grid;
    grid->SetDimensions(static_cast<int>(size[0]), static_cast<int>(size[1]),
                        static_cast<int>(size[2]));
    grid->GetPointData()->ShallowCopy(data->GetPointData());
    grid->GetCellData()->ShallowCopy(data->GetCellData());
    flat = grid;
  }
  flat->SetPoints(points);
  return flat;
}

// VTK's test of a sample crashes in a strip without area.
vtkSmartPointer<vtkDataSet> WithoutStrips(vtkDataSet *data) {
  if (!CellTypesIn(data)[VTK_TRIANGLE_STRIP])
    return data;
  RequireMemory(4 * BytesOfCopy(data));
  const auto copy = vtk::TakeSmartPointer(data->NewInstance());
  copy->ShallowCopy(data);
  vtkNew<vtkDataSetTriangleFilter> split;
  split->SetInputData(copy);
  split->Update();
  return split->GetOutput();
}

void TurnBack(const std::array<vtkVector3d, 3> &axes, double height, vtkImageData *image) {
  const vtkVector3d origin =
      axes[0] * image->GetOrigin()[0] + axes[1] * image->GetOrigin()[1] + axes[2] * height;
  double direction[9];
  for (int k = 0; k < 9; k++)
    direction[k] = axes[k % 3][k / 3];
  image->SetOrigin(origin.GetData());
  image->SetDirectionMatrix(direction);
}

// Cubic samples, about twice as fine along each axis as the input's points.
double SpacingFor(const vtkBoundingBox &box, double points) {
  int extended = 0;
  double measure = 1;
  for (int axis = 0; axis < 3; axis++) {
    extended += !IsFlat(box, axis);
    measure *= IsFlat(box, axis) ? 1 : box.GetLength(axis) / box.GetMaxLength();
  }
  const double samples = std::clamp(points * (1 << extended), 4096.0, MostByDefault);
  return box.GetMaxLength() * std::pow(measure / samples, 1.0 / std::max(extended, 1));
}

std::array<int, 3> ChooseDimensions(const vtkBoundingBox &box, double points,
                                    const Sampling &sampling) {
  const auto &wanted = sampling.Dimensions;
  const double spacing = sampling.AlongLongest > 0 ? box.GetMaxLength() / sampling.AlongLongest
                                                   : SpacingFor(box, points);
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
  constexpr double ClaimAndGhost = 9;
  double widest = 0;
  for (vtkDataSet *block : blocks)
    widest = std::max(widest, ClaimAndGhost + BytesOfTuple(block->GetPointData()) +
                                  BytesOfTuple(block->GetCellData()));
  RequireMemory(samples * widest, "Lower SamplingDimensions, or remove arrays with Pass Arrays.");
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

vtkSmartPointer<vtkImageData> ImageIn(vtkBoundingBox box, const std::array<int, 3> &dimensions,
                                      std::array<int, 6> extent) {
  // A little less, or rounding would leave the outermost samples without a cell.
  box.ScaleAboutCenter(1 - 1e-6);
  double spacing[3];
  for (int axis = 0; axis < 3; axis++)
    spacing[axis] = dimensions[axis] > 1 ? box.GetLength(axis) / (dimensions[axis] - 1) : 0;
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetExtent(extent.data());
  image->SetOrigin(box.GetMinPoint());
  image->SetSpacing(spacing);
  return image;
}

// Into a hash table whose free slots are 0, from any thread. Returns whether the key is new.
bool Insert(uint64_t key, uint64_t *keys, int64_t slots) {
  for (uint64_t slot = key % slots;; slot = (slot + 1) % slots) {
    uint64_t held = 0;
    if (__atomic_compare_exchange_n(&keys[slot], &held, key, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED) ||
        held == key)
      return held == 0;
  }
}

} // namespace

double PointsOnAllRanks(const Team &team, const std::vector<Block> &blocks) {
  constexpr auto Enough = static_cast<int64_t>(MostByDefault / 2);
  std::optional<Identities> identities;
  if (team.Several())
    identities.emplace(team, blocks, vtkDataObject::POINT);
  vtkBoundingBox hull;
  for (const Block &block : blocks)
    hull.AddBox(VisibleBounds(block.Set()));
  const double grain = GrainOf(team.Bounds(hull));
  const int64_t slots = 2 * std::min<int64_t>(CountOf(blocks, vtkDataObject::POINT), Enough) + 1;
  const auto memory = NewArray<int64_t>(nullptr, slots);
  auto *keys = static_cast<uint64_t *>(memory->GetVoidPointer(0));
  ForEach(slots, [&](int64_t slot) { keys[slot] = 0; });
  std::atomic<int64_t> count{0};
  for (size_t i = 0; i < blocks.size(); i++) {
    vtkDataSet *data = blocks[i].Set();
    ForEachRange(data->GetNumberOfPoints(), CellGrain, [&](vtkIdType first, vtkIdType end) {
      if (count >= Enough)
        return;
      int64_t added = 0;
      for (vtkIdType point = first; point < end; point++)
        if (!identities || !identities->IsCopy(i, point)) {
          const uint64_t place =
              KeyOfPoint(data, point, [=](double x) { return std::round(x / grain); });
          added += Insert(Scatter(place + Scatter(blocks[i].Id)) | 1, keys, slots);
        }
      count += added;
    });
  }
  return static_cast<double>(std::min(team.Reduced(count.load(), ARETE_SUM), Enough));
}

Resampler::Resampler(const Team &team, const std::vector<Block> &blocks, int dimension,
                     double points)
    : Ranks(team), Dimension(dimension) {
  auto normal = dimension == 2 ? PlaneOfFaces(team, blocks) : std::nullopt;
  if (normal)
    normal = Upward(*normal);
  if (dimension < 3 && !normal)
    throw UserError(
        std::string("This filter needs an image or a grid with a volume, or flat cells, and the "
                    "input has only ") +
        (dimension == 2 ? "a curved surface" : "points or lines") +
        ". Fill its volume first, for example with Point Volume Interpolator.");
  this->Axes = normal ? AxesOfPlane(*normal) : std::nullopt;
  for (const Block &block : blocks) {
    CheckPointIds(block.Set());
    vtkDataSet *data =
        dimension == 2 ? this->Kept.emplace_back(WithoutStrips(block.Set())).Get() : block.Set();
    this->Sets.push_back(this->Axes ? this->Kept.emplace_back(LaidFlat(data, *this->Axes)).Get()
                                    : data);
    this->Height = normal ? vtkVector3d(block.Set()->GetPoint(0)).Dot(*normal) : 0;
  }
  this->Height = team.Most(this->Height);
  this->Points = points > 0 ? points : PointsOnAllRanks(team, blocks);
  this->Own = FiniteBounds(this->Sets);
  this->Box = team.Bounds(this->Own);
  if (!this->Box.IsValid())
    throw UserError("All cells of the grid are hidden. Remove vtkGhostType with Pass Arrays.");
}

bool Resampler::IsFlat(int axis) const { return arete::IsFlat(this->Box, axis); }

double Resampler::UsualSpacing() const { return SpacingFor(this->Box, this->Points); }

std::optional<std::array<int, 6>> Resampler::Reach(const std::array<int, 3> &dimensions,
                                                   const std::array<int, 6> &wanted) const {
  if (!this->Own.IsValid())
    return {};
  std::array<int, 6> reach = ReachOf(this->Own, this->Box, dimensions);
  for (size_t side = 0; side < 6; side += 2) {
    reach[side] = std::max(reach[side], wanted[side]);
    reach[side + 1] = std::min(reach[side + 1], wanted[side + 1]);
    if (reach[side] > reach[side + 1])
      return {};
  }
  return reach;
}

void Resampler::PutInPlace(vtkImageData *image) const {
  if (this->Axes)
    TurnBack(*this->Axes, this->Height, image);
}

vtkSmartPointer<vtkImageData> Resampler::Whole(const Sampling &sampling,
                                               const arete_execution &execution) const {
  if (*std::min_element(sampling.Dimensions.begin(), sampling.Dimensions.end()) < 0)
    throw UserError("SamplingDimensions is negative. Use the number of samples along each axis, or "
                    "0 for a default.");
  const std::array<int, 3> chosen = ChooseDimensions(this->Box, this->Points, sampling);
  for (int axis = 0; axis < 3; axis++)
    if (chosen[axis] == 1 && !this->IsFlat(axis))
      throw UserError("SamplingDimensions is 1 along an axis in which the grid is not flat. Use 2 "
                      "or more, or 0 for a default.");
  if (!this->Own.IsValid())
    return nullptr;
  const std::array<int, 6> reach = ReachOf(this->Own, this->Box, chosen);
  RequireRoom(this->Sets, (reach[1] - reach[0] + 1.0) * (reach[3] - reach[2] + 1.0) *
                              (reach[5] - reach[4] + 1.0));
  auto image = ImageIn(this->Box, chosen, reach);
  SampleInto(image, this->Sets, execution);
  this->PutInPlace(image);
  return image;
}

vtkSmartPointer<vtkImageData> Resample(const Team &team, const std::vector<Block> &blocks,
                                       int dimension, const Sampling &sampling,
                                       const arete_execution &execution) {
  return Resampler(team, blocks, dimension).Whole(sampling, execution);
}

} // namespace arete
