// Copies the samples of tiles into one image.
#include "Intake/Cells.h"
#include "Intake/Images/Lattices.h"
#include "Intake/Masks.h"

#include <cstring>

namespace arete {
namespace {

// One array of the image, and that of each tile.
struct Layer {
  char *Target;
  size_t Bytes;
  std::vector<const char *> Sources;
};

class Canvas {
public:
  Canvas(const std::vector<Tile> &tiles, const Frame &whole, bool cells, vtkImageData *image)
      : Tiles(tiles), Whole(whole), Cells(cells) {
    const int *extent = image->GetExtent();
    double samples = 1;
    for (size_t axis = 0; axis < 3; axis++) {
      this->Lower[axis] = extent[2 * axis];
      this->Size[axis] =
          std::max<int64_t>(int64_t{extent[2 * axis + 1]} - extent[2 * axis] + !cells, 1);
      samples *= static_cast<double>(this->Size[axis]);
    }
    RequireMemory(samples * (9 + BytesOfTuple(this->ArraysOf(0))),
                  "The blocks make an image at their finest spacing. Use fewer levels, or apply "
                  "Resample To Image.");
    this->Count = this->Size[0] * this->Size[1] * this->Size[2];
    for (const Tile &tile : tiles)
      this->Hidden.push_back(HiddenIn(this->Memory, tile.Data, cells, cells));
  }

  vtkDataSetAttributes *ArraysOf(size_t tile) const {
    return this->Tiles[tile].Data->GetAttributes(this->Cells ? vtkDataObject::CELL
                                                             : vtkDataObject::POINT);
  }

  // Null unless every tile has the array. Types that differ meet in double.
  vtkSmartPointer<vtkDataArray> AddLayer(vtkDataArray *like) {
    int type = like->GetDataType() == VTK_BIT ? VTK_UNSIGNED_CHAR : like->GetDataType();
    std::vector<vtkDataArray *> arrays;
    for (size_t i = 0; i < this->Tiles.size(); i++) {
      vtkDataSet *data = this->Tiles[i].Data;
      vtkDataArray *own = arrays.emplace_back(this->ArraysOf(i)->GetArray(like->GetName()));
      if (!own || own->GetNumberOfComponents() != like->GetNumberOfComponents() ||
          own->GetNumberOfTuples() !=
              (this->Cells ? data->GetNumberOfCells() : data->GetNumberOfPoints()))
        return nullptr;
      type = own->GetDataType() == like->GetDataType() ? type : VTK_DOUBLE;
    }
    auto target = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
    target->SetName(like->GetName());
    target->SetNumberOfComponents(like->GetNumberOfComponents());
    target->CopyComponentNames(like);
    SetLength(target, this->Count);
    Layer layer{static_cast<char *>(target->GetVoidPointer(0)),
                static_cast<size_t>(target->GetDataTypeSize()) * like->GetNumberOfComponents(),
                {}};
    for (vtkDataArray *own : arrays) {
      if (own->GetDataType() != type) {
        auto converted = vtk::TakeSmartPointer(target->NewInstance());
        converted->DeepCopy(own);
        own = this->Memory.Keep(converted);
      }
      layer.Sources.push_back(static_cast<const char *>(this->Memory.Values(own).data));
    }
    this->Layers.push_back(layer);
    return target;
  }

  // Sets `missing` to the bit where no tile has a sample, and the arrays to 0 there.
  void Paint(uint8_t *missing, uint8_t bit) const {
    std::vector<std::vector<size_t>> inLayer(this->Size[2]);
    for (size_t i = 0; i < this->Tiles.size(); i++)
      for (int64_t z = this->Begin(i, 2);
           this->Tiles[i].Own.Is == Frame::Regular && z < this->End(i, 2); z++)
        inLayer[z].push_back(i);
    const int64_t width = this->Size[0];
    ForEachRange(this->Size[1] * this->Size[2], 1 + LightGrain / width,
                 [&](int64_t first, int64_t end) {
                   std::fill(missing + first * width, missing + end * width, bit);
                   for (const Layer &layer : this->Layers)
                     std::memset(layer.Target + first * width * layer.Bytes, 0,
                                 (end - first) * width * layer.Bytes);
                   for (int64_t row = first; row < end; row++)
                     for (const size_t i : inLayer[row / this->Size[1]])
                       this->PaintRow(i, row % this->Size[1], row / this->Size[1], missing);
                 });
    if (std::any_of(this->Tiles.begin(), this->Tiles.end(),
                    [](const Tile &tile) { return tile.Own.Is == Frame::Voxels; }))
      this->PaintVoxels(missing);
  }

  int64_t Count = 0;

private:
  int64_t Begin(size_t tile, int axis) const {
    return this->Tiles[tile].Lower[axis] - this->Lower[axis];
  }
  int64_t End(size_t tile, int axis) const {
    return std::min(this->Size[axis],
                    std::max(this->Tiles[tile].Upper[axis] - this->Lower[axis] + !this->Cells,
                             this->Begin(tile, axis) + 1));
  }

  // The tile's cell that holds the sample, or its nearest point.
  int64_t SourceOf(const Tile &tile, const Index &at) const {
    int64_t source = 0;
    for (int axis = 2; axis >= 0; axis--) {
      const int along = tile.Axis[axis];
      const int64_t stride = std::abs(tile.Stride[axis]),
                    offset = at[along] + this->Lower[along] - tile.First[along],
                    distance = tile.Stride[axis] > 0 ? offset : -offset - this->Cells;
      source = source * std::max<int64_t>(tile.Own.Size[axis] - this->Cells, 1) +
               (distance + (this->Cells ? 0 : stride / 2)) / stride;
    }
    return source;
  }

  void Copy(size_t tile, int64_t source, int64_t target, int64_t count, uint8_t *missing) const {
    for (const Layer &layer : this->Layers)
      std::memcpy(layer.Target + target * layer.Bytes, layer.Sources[tile] + source * layer.Bytes,
                  count * layer.Bytes);
    std::fill_n(missing + target, count, 0);
  }

  void PaintRow(size_t i, int64_t y, int64_t z, uint8_t *missing) const {
    if (y < this->Begin(i, 1) || y >= this->End(i, 1))
      return;
    const Tile &tile = this->Tiles[i];
    const int64_t row = this->Size[0] * (y + this->Size[1] * z), first = this->Begin(i, 0),
                  end = this->End(i, 0);
    if (tile.Axis[0] == 0 && tile.Stride[0] == 1 && !this->Hidden[i] && first < end)
      return this->Copy(i, this->SourceOf(tile, {first, y, z}), row + first, end - first, missing);
    for (int64_t x = first; x < end; x++)
      if (const int64_t source = this->SourceOf(tile, {x, y, z});
          !this->Hidden[i] || !this->Hidden[i][source])
        this->Copy(i, source, row + x, 1, missing);
  }

  Index PlaceOf(vtkDataSet *data, vtkIdType point) const {
    vtkVector3d position;
    data->GetPoint(point, position.GetData());
    Index at = this->Whole.NearestTo(position);
    for (int axis = 0; axis < 3; axis++)
      at[axis] -= this->Lower[axis];
    return at;
  }

  void Claim(const Index &lower, const Index &upper, int64_t claim, int64_t *claims) const {
    for (int64_t z = lower[2]; z < std::min(std::max(upper[2], lower[2] + 1), this->Size[2]); z++)
      for (int64_t y = lower[1]; y < std::min(std::max(upper[1], lower[1] + 1), this->Size[1]); y++)
        for (int64_t x = lower[0]; x < std::min(std::max(upper[0], lower[0] + 1), this->Size[0]);
             x++)
          RaiseAtomically(claims[x + this->Size[0] * (y + this->Size[1] * z)], claim);
  }

  // Each sample goes to the last of the points or cells that claim it.
  void PaintVoxels(uint8_t *missing) const {
    constexpr int ItemBits = 40;
    const auto array = NewArray<int64_t>(nullptr, this->Count);
    auto *claims = static_cast<int64_t *>(array->GetVoidPointer(0));
    ForEach(this->Count, [=](int64_t sample) { claims[sample] = -1; });
    for (size_t i = 0; i < this->Tiles.size(); i++) {
      vtkDataSet *data = this->Tiles[i].Data;
      const auto isHidden = [&](vtkIdType item) {
        return this->Hidden[i] && this->Hidden[i][item];
      };
      if (this->Tiles[i].Own.Is != Frame::Voxels)
        continue;
      ForEachCell(data, [&](vtkIdType cell, vtkIdList &ids) {
        Index lower{INT64_MAX, INT64_MAX, INT64_MAX}, upper{};
        for (const vtkIdType point : ids) {
          const Index at = this->PlaceOf(data, point);
          if (!this->Cells && !isHidden(point))
            this->Claim(at, at, static_cast<int64_t>(i) << ItemBits | point, claims);
          for (int axis = 0; axis < 3; axis++) {
            lower[axis] = std::min(lower[axis], at[axis]);
            upper[axis] = std::max(upper[axis], at[axis]);
          }
        }
        if (this->Cells && !isHidden(cell))
          this->Claim(lower, upper, static_cast<int64_t>(i) << ItemBits | cell, claims);
      });
    }
    ForEach(this->Count, [&](int64_t sample) {
      if (claims[sample] >= 0)
        this->Copy(claims[sample] >> ItemBits, claims[sample] & ((int64_t{1} << ItemBits) - 1),
                   sample, 1, missing);
    });
  }

  const std::vector<Tile> &Tiles;
  const Frame &Whole;
  bool Cells;
  Index Lower{}, Size{};
  Views Memory;
  std::vector<const uint8_t *> Hidden;
  std::vector<Layer> Layers;
};

} // namespace

bool PaintTiles(const std::vector<Tile> &tiles, const Frame &whole, bool cells,
                vtkImageData *image) {
  const char *ghosts = vtkDataSetAttributes::GhostArrayName();
  Canvas canvas(tiles, whole, cells, image);
  vtkDataSetAttributes *given = canvas.ArraysOf(0),
                       *painted =
                           image->GetAttributes(cells ? vtkDataObject::CELL : vtkDataObject::POINT);
  for (int i = 0; i < given->GetNumberOfArrays(); i++) {
    vtkDataArray *like = given->GetArray(i);
    const auto array = like && like != given->GetArray(ghosts) ? canvas.AddLayer(like) : nullptr;
    const int index = array ? painted->AddArray(array) : -1;
    if (array && given->IsArrayAnAttribute(i) >= 0)
      painted->SetActiveAttribute(index, given->IsArrayAnAttribute(i));
  }
  const auto missing = NewArray<uint8_t>(ghosts, canvas.Count);
  uint8_t *flags = missing->GetPointer(0);
  canvas.Paint(flags, cells ? uint8_t{vtkDataSetAttributes::HIDDENCELL}
                            : uint8_t{vtkDataSetAttributes::HIDDENPOINT});
  if (!AnyOf(canvas.Count, [=](int64_t i) { return flags[i]; }))
    return true;
  painted->AddArray(missing);
  return false;
}

} // namespace arete
