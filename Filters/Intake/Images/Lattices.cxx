#include "Intake/Images/Lattices.h"
#include "Intake/Cells.h"
#include "Intake/ImagePieces.h"
#include "Intake/Pieces.h"

#include <vtkCellData.h>
#include <vtkPointData.h>

#include <cmath>

namespace arete {
namespace {

// Beyond this, an image of them all would be mostly holes.
constexpr double SparsestTiles = 64;

double CellSize(const Frame &frame) {
  double size = 0;
  for (int axis = 0; axis < 3; axis++)
    size = std::max(size, frame.Size[axis] > 1 ? frame.Step[axis].Norm() : 0);
  return size;
}

const Frame &Finest(const std::vector<Frame> &frames) {
  return *std::min_element(frames.begin(), frames.end(), [](const Frame &a, const Frame &b) {
    return CellSize(a) < 0.9 * CellSize(b);
  });
}

bool PlaceAxis(const Frame &whole, int axis, Tile &tile) {
  const auto steps = static_cast<double>(std::max<int64_t>(tile.Own.Size[axis] - 1, 1));
  const vtkVector3d span =
      whole.IndexOf(tile.Own.Origin + tile.Own.Step[axis] * steps) - whole.IndexOf(tile.Own.Origin);
  int along = 0;
  for (int other = 1; other < 3; other++)
    along = std::abs(span[other]) > std::abs(span[along]) ? other : along;
  tile.Axis[axis] = along;
  tile.Stride[axis] = 1;
  if (tile.Own.Size[axis] == 1)
    return true;
  if (!IsWhole(span[along]) ||
      std::abs(span[(along + 1) % 3]) + std::abs(span[(along + 2) % 3]) > 0.02)
    return false;
  tile.Stride[axis] = std::llround(span[along] / steps);
  return tile.Stride[axis] != 0 &&
         tile.Stride[axis] * (tile.Own.Size[axis] - 1) == std::llround(span[along]);
}

std::optional<Tile> PlaceTile(const Frame &whole, vtkDataSet *data, const Frame &own) {
  const vtkVector3d first = whole.IndexOf(own.Origin);
  if (!IsWhole(first[0]) || !IsWhole(first[1]) || !IsWhole(first[2]))
    return {};
  Tile tile{data, own, whole.NearestTo(own.Origin), {}, {}, {}, {}};
  int axes = 0;
  for (int axis = 0; axis < 3; axis++) {
    if (!PlaceAxis(whole, axis, tile))
      return {};
    const int along = tile.Axis[axis];
    const int64_t last = tile.First[along] + tile.Stride[axis] * (own.Size[axis] - 1);
    tile.Lower[along] = std::min(tile.First[along], last);
    tile.Upper[along] = std::max(tile.First[along], last);
    axes |= 1 << along;
  }
  return axes == 7 ? std::optional(tile) : std::nullopt;
}

double CellsIn(const Index &lower, const Index &upper) {
  double cells = 1;
  for (int axis = 0; axis < 3; axis++)
    cells *= static_cast<double>(std::max<int64_t>(upper[axis] - lower[axis], 1));
  return cells;
}

int64_t Coarseness(const Tile &tile) {
  return std::abs(tile.Stride[0] * tile.Stride[1] * tile.Stride[2]);
}

void Enclose(const std::vector<Tile> &tiles, Index &lower, Index &upper) {
  lower.fill(INT32_MAX);
  upper.fill(INT32_MIN);
  for (const Tile &tile : tiles)
    for (int axis = 0; axis < 3; axis++) {
      lower[axis] = std::min(lower[axis], tile.Lower[axis]);
      upper[axis] = std::max(upper[axis], tile.Upper[axis]);
    }
}

vtkSmartPointer<vtkImageData> ImageOn(const Frame &frame, const Index &lower, const Index &upper) {
  auto image = vtkSmartPointer<vtkImageData>::New();
  double direction[9];
  for (int k = 0; k < 9; k++)
    direction[k] = frame.Step[k % 3].Normalized()[k / 3];
  Extent extent{};
  for (int side = 0; side < 6; side++)
    extent[side] = static_cast<int>((side % 2 ? upper : lower)[side / 2]);
  image->SetExtent(extent.data());
  image->SetOrigin(frame.Origin.GetData());
  // Cubes stay cubes, whatever the rounding of their points.
  double spacing[3];
  for (int axis = 0; axis < 3; axis++) {
    spacing[axis] = frame.Step[axis].Norm();
    for (int earlier = 0; earlier < axis; earlier++)
      if (std::abs(spacing[axis] / spacing[earlier] - 1) < 2e-6)
        spacing[axis] = spacing[earlier];
  }
  image->SetSpacing(spacing);
  image->SetDirectionMatrix(direction);
  return image;
}

} // namespace

std::optional<Lattice> Lattice::Of(const Team &team, const std::vector<Block> &blocks,
                                   bool hexahedraToo) {
  Lattice self(team);
  std::vector<Frame> frames;
  bool regular = true, images = true, voxels = false;
  for (size_t i = 0; i < blocks.size() && regular; i++) {
    frames.push_back(FrameOf(blocks[i].Set(), hexahedraToo));
    regular = frames.back().Is >= Frame::Regular;
    voxels |= frames.back().Is == Frame::Voxels;
    images &= blocks[i].Data->IsA("vtkImageData") != 0;
  }
  if (!team.All(regular) || !team.Any(!blocks.empty()))
    return {};
  self.OfImages = team.All(images);
  self.OfVoxels = team.Any(voxels);
  self.IsOneImage = self.OfImages && !HasSeveralBlocks(team, blocks);
  if (self.IsOneImage) {
    self.Full = true;
    for (const Block &block : blocks)
      self.Tiles.push_back({block.Set(), frames[0], {}, {}, {}, {}, {}});
    return self;
  }
  if (!self.Place(blocks, frames) || !self.Measure())
    return {};
  // Blocks of hexahedra of several sizes are a mesh, and no levels of one image.
  return hexahedraToo && self.Nested ? Of(team, blocks) : self;
}

bool Lattice::Place(const std::vector<Block> &blocks, const std::vector<Frame> &frames) {
  std::string own;
  if (!frames.empty())
    Append(own, Finest(frames));
  const auto finest = this->Ranks->GatherItems<Frame>(own);
  this->Whole = Finest(finest);
  bool nested = false;
  for (size_t i = 0; i < blocks.size(); i++)
    if (const auto tile = PlaceTile(this->Whole, blocks[i].Set(), frames[i])) {
      this->Tiles.push_back(*tile);
      nested |= frames[i].Nested || Coarseness(*tile) > 1;
    }
  std::stable_sort(this->Tiles.begin(), this->Tiles.end(),
                   [](const Tile &a, const Tile &b) { return Coarseness(a) > Coarseness(b); });
  this->Nested = this->Ranks->Any(nested);
  return this->Ranks->All(this->Tiles.size() == blocks.size());
}

bool Lattice::Measure() {
  double spanned = 0, covered = 0;
  for (const Tile &tile : this->Tiles) {
    spanned += CellsIn(tile.Lower, tile.Upper);
    covered += tile.Own.CellsCovered * static_cast<double>(Coarseness(tile));
  }
  Enclose(this->Tiles, this->Lower, this->Upper);
  for (int axis = 0; axis < 3; axis++) {
    this->Lower[axis] = this->Ranks->Reduced(this->Lower[axis], ARETE_MINIMUM);
    this->Upper[axis] = this->Ranks->Most(this->Upper[axis]);
  }
  const double cells = CellsIn(this->Lower, this->Upper);
  this->Full = this->Ranks->Reduced(covered, ARETE_SUM) > cells - 0.5;
  return cells <= SparsestTiles * this->Ranks->Reduced(spanned, ARETE_SUM);
}

vtkSmartPointer<vtkImageData> Lattice::Assemble() const {
  if (this->IsOneImage)
    return this->Tiles.empty() ? nullptr : vtkImageData::SafeDownCast(this->Tiles[0].Data);
  vtkSmartPointer<vtkImageData> image;
  bool complete = true;
  if (!this->Tiles.empty()) {
    Index lower, upper;
    Enclose(this->Tiles, lower, upper);
    image = ImageOn(this->Whole, lower, upper);
    const Tile &first = this->Tiles[0];
    const bool same = this->Tiles.size() == 1 && first.Own.Is == Frame::Regular &&
                      first.Axis == std::array<int, 3>{0, 1, 2} && first.Stride == Index{1, 1, 1};
    for (const bool cells : {false, true}) {
      const int kind = cells ? vtkDataObject::CELL : vtkDataObject::POINT;
      if (same)
        image->GetAttributes(kind)->ShallowCopy(first.Data->GetAttributes(kind));
      else if (cells ? this->Nested || first.Data->GetCellData()->GetNumberOfArrays() > 0
                     : !(this->Nested && this->OfVoxels))
        complete &= PaintTiles(this->Tiles, this->Whole, cells, image);
    }
    image->GetFieldData()->ShallowCopy(first.Data->GetFieldData());
  }
  if (!this->Ranks->Several() || this->Ranks->All(complete))
    return image;
  // What this rank's blocks leave open, another's may fill.
  const auto filled = ImagePieces(*this->Ranks, image).Fetch(ExtentOf(image));
  return image ? filled : nullptr;
}

void Lattice::Spread(vtkImageData *image, vtkFieldData *arrays) const {
  for (const Tile &tile : this->Tiles) {
    const vtkIdType count = tile.Data->GetNumberOfPoints();
    const auto source = NewArray<int64_t>(nullptr, this->IsOneImage ? 0 : count);
    const Extent extent = ExtentOf(image);
    ForEach(source->GetNumberOfValues(), [&](vtkIdType point) {
      vtkVector3d position;
      tile.Data->GetPoint(point, position.GetData());
      const Index at = this->Whole.NearestTo(position);
      int64_t sample = 0;
      for (size_t axis = 3; axis-- > 0;)
        sample = sample * (extent[2 * axis + 1] + int64_t{1} - extent[2 * axis]) +
                 std::clamp<int64_t>(at[axis], extent[2 * axis], extent[2 * axis + 1]) -
                 extent[2 * axis];
      source->SetValue(point, sample);
    });
    for (int i = 0; i < arrays->GetNumberOfArrays(); i++)
      tile.Data->GetPointData()->AddArray(
          this->IsOneImage ? vtkSmartPointer<vtkDataArray>(arrays->GetArray(i))
                           : Gathered(arrays->GetArray(i), count,
                                      [&](vtkIdType point) { return source->GetValue(point); }));
  }
}

bool Lattice::IsSolid() const {
  return this->Lower[0] < this->Upper[0] && this->Lower[1] < this->Upper[1] &&
         this->Lower[2] < this->Upper[2];
}

bool Lattice::IsTiled() const {
  struct Span {
    Index Lower, Upper;
    bool HasGhosts;
  };
  std::string own;
  for (const Tile &tile : this->Tiles)
    Append(own, Span{tile.Lower, tile.Upper, tile.Data->GetCellGhostArray() != nullptr});
  const auto all = this->Ranks->GatherItems<Span>(own);
  const auto overlap = [&](const Span &a, const Span &b) {
    bool shared = !a.HasGhosts && !b.HasGhosts;
    for (int axis = 0; axis < 3; axis++)
      shared &= this->Lower[axis] == this->Upper[axis] ||
                std::max(a.Lower[axis], b.Lower[axis]) < std::min(a.Upper[axis], b.Upper[axis]);
    return shared;
  };
  return this->IsOneImage || !AnyOf(static_cast<int64_t>(all.size()), [&](int64_t i) {
           return std::any_of(all.begin(), all.begin() + i,
                              [&](const Span &other) { return overlap(all[i], other); });
         });
}

} // namespace arete
