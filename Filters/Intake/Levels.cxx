#include "Intake/Levels.h"
#include "Common/Versions.h"
#include "Intake/Cells.h"

#include <vtkCellData.h>
#include <vtkImageData.h>
#include <vtkOverlappingAMR.h>
#include <vtkUniformGrid.h>

#include <cmath>

namespace arete {
namespace {

using Flags = vtkDataSetAttributes;
using Index = std::array<int64_t, 3>;

struct Patch {
  unsigned Level;
  double Lower[3], Upper[3];
};

Index CellsOf(vtkImageData *image) {
  Index size = GridSizeOf(image);
  for (int64_t &along : size)
    along = std::max<int64_t>(along - 1, 1);
  return size;
}

const uint8_t *FlagsOf(vtkImageData *image) {
  vtkUnsignedCharArray *flags = image->GetCellGhostArray();
  return flags && flags->GetNumberOfValues() == image->GetNumberOfCells() ? flags->GetPointer(0)
                                                                          : nullptr;
}

// Without its ghost layers.
Patch PatchOf(vtkImageData *image, unsigned level) {
  const Index size = CellsOf(image);
  const uint8_t *flags = FlagsOf(image);
  Patch patch{level, {}, {}};
  for (int axis = 0; axis < 3; axis++) {
    const auto isGhost = [&](int64_t layer) {
      Index at{size[0] / 2, size[1] / 2, size[2] / 2};
      at[axis] = layer;
      return flags && flags[at[0] + size[0] * (at[1] + size[1] * at[2])] & Flags::DUPLICATECELL;
    };
    int64_t first = 0, end = size[axis];
    while (first < end && isGhost(first))
      first++;
    while (first < end && isGhost(end - 1))
      end--;
    const double corner = image->GetBounds()[2L * axis], step = image->GetSpacing()[axis];
    patch.Lower[axis] = corner + step * static_cast<double>(first);
    patch.Upper[axis] = corner + step * static_cast<double>(end);
  }
  return patch;
}

void FlagUnder(const std::vector<Patch> &patches, unsigned level, vtkImageData *image) {
  const Index size = CellsOf(image), points = GridSizeOf(image);
  const uint8_t *given = FlagsOf(image);
  const auto array = NewArray<uint8_t>(Flags::GhostArrayName(), image->GetNumberOfCells());
  uint8_t *flags = array->GetPointer(0);
  ForEach(image->GetNumberOfCells(),
          [&](int64_t cell) { flags[cell] = given ? given[cell] & ~Flags::REFINEDCELL : 0; });
  const double *bounds = image->GetBounds(), *step = image->GetSpacing();
  for (const Patch &finer : patches) {
    Index first{}, count{};
    for (int axis = 0; axis < 3 && finer.Level > level; axis++) {
      const auto layerAt = [&](double position) {
        return std::clamp<int64_t>(std::llround((position - bounds[2L * axis]) / step[axis]), 0,
                                   size[axis]);
      };
      first[axis] = points[axis] > 1 ? layerAt(finer.Lower[axis]) : 0;
      count[axis] = points[axis] > 1 ? layerAt(finer.Upper[axis]) - first[axis] : 1;
    }
    if (count[0] > 0 && count[1] > 0 && count[2] > 0)
      ForEach(count[0] * count[1] * count[2], [&](int64_t i) {
        const int64_t y = first[1] + i / count[0] % count[1],
                      z = first[2] + i / count[0] / count[1];
        flags[first[0] + i % count[0] + size[0] * (y + size[1] * z)] |= Flags::REFINEDCELL;
      });
  }
  image->GetCellData()->AddArray(array);
}

std::vector<vtkImageData *> ImagesOn(vtkOverlappingAMR *levels, unsigned level) {
#if ARETE_HAS_VTK_9_6
  std::vector<vtkImageData *> images(levels->GetNumberOfBlocks(level));
  for (unsigned i = 0; i < images.size(); i++)
    images[i] = levels->GetDataSetAsImageData(level, i);
#else
  std::vector<vtkImageData *> images(levels->GetNumberOfDataSets(level));
  for (unsigned i = 0; i < images.size(); i++)
    images[i] = levels->GetDataSet(level, i);
#endif
  return images;
}

} // namespace

void FlagRefinedCells(const Team &team, vtkDataObject *data) {
  auto *levels = vtkOverlappingAMR::SafeDownCast(data);
  if (!team.Any(levels))
    return;
  std::vector<std::pair<vtkImageData *, unsigned>> own;
  std::string message;
  for (unsigned level = 0; levels && level < levels->GetNumberOfLevels(); level++)
    for (vtkImageData *image : ImagesOn(levels, level))
      if (image && !IsEmpty(image)) {
        own.emplace_back(image, level);
        Append(message, PatchOf(image, level));
      }
  const auto patches = team.GatherItems<Patch>(message);
  for (const auto &[image, level] : own)
    FlagUnder(patches, level, image);
}

} // namespace arete
