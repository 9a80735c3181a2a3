#ifndef Arete_Resampling_h
#define Arete_Resampling_h

#include "Common/Versions.h"
#include "Intake/Blocks.h"

#include <vtkImageData.h>

#include <array>
#include <cmath>
#include <optional>

namespace arete {

struct Sampling {
  std::array<int, 3> Dimensions{}; // 0: to suit the input
  int AlongLongest = 0;            // if not 0, cubic samples with so many along the longest side
};

// The blocks have a volume, or lie in one plane at any tilt. On several ranks an image is the part
// that the rank's blocks reach into, or null. Samples that lie in no cell are hidden.
class Resampler {
public:
  // The points set the usual spacing; 0 has them counted.
  Resampler(const Team &team, const std::vector<Block> &blocks, int dimension, double points = 0);

  vtkSmartPointer<vtkImageData> Whole(const Sampling &sampling,
                                      const arete_execution &execution) const;
  // What this rank's blocks reach of an extent, in an image with so many samples across the box.
  std::optional<std::array<int, 6>> Reach(const std::array<int, 3> &dimensions,
                                          const std::array<int, 6> &wanted) const;
  // Moves an image of the sets to where the blocks are.
  void PutInPlace(vtkImageData *image) const;

  // Of the whole, if nothing is asked for.
  double UsualSpacing() const;
  bool IsFlat(int axis) const;

  const Team &Ranks;
  int Dimension;
  std::vector<vtkDataSet *> Sets; // a tilted plane is laid flat
  vtkBoundingBox Box;             // around those of all ranks
  double Points = 0;

private:
  std::vector<vtkSmartPointer<vtkDataSet>> Kept;
  std::optional<std::array<vtkVector3d, 3>> Axes;
  double Height = -INFINITY;
  vtkBoundingBox Own;
};

// The normal or its opposite, so that it does not matter which points it was taken from.
inline vtkVector3d Upward(const vtkVector3d &normal) {
  return normal * std::copysign(1.0, normal.Dot(vtkVector3d(0.137, 0.371, 0.919)));
}

// Each place counts once, so that neither a seam nor the cut into pieces changes the sampling. It
// stops at a count beyond which that is the same.
double PointsOnAllRanks(const Team &team, const std::vector<Block> &blocks);

vtkSmartPointer<vtkImageData> Resample(const Team &team, const std::vector<Block> &blocks,
                                       int dimension, const Sampling &sampling,
                                       const arete_execution &execution);

} // namespace arete

#endif
