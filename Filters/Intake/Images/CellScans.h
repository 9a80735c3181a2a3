// Finds the samples of an image that lie in one cell, row by row, and their weights. VTK's probe
// tries each sample in the cell's bounds, of which a flat cell at a tilt holds one in a hundred.
#ifndef Arete_CellScans_h
#define Arete_CellScans_h

#include "Common/Versions.h"

#include <vtkGenericCell.h>
#include <vtkNew.h>

#include <array>
#include <optional>
#include <vector>

class vtkDataSet;

namespace arete {

// In a cell's own coordinates. So small that hardly a sample lies in the cells of two ranks.
constexpr double Rounding = 1e-10;

class CellScan {
public:
  // An image along the axes. A flat one has a spacing of 0 there. A linear cell also takes the
  // samples that miss it by the slack, a share of a sample or of the cell, whichever is smaller.
  CellScan(vtkDataSet *data, const vtkVector3d &origin, const vtkVector3d &spacing,
           const std::array<int, 6> &extent, double slack = 0);

  // False if the cell has no samples.
  bool Take(vtkIdType cell);
  // The first and the last sample of a row that may lie in it.
  std::array<int, 2> SpanOf(int y, int z) const;
  // Whether it lies in the cell. Sets the weights if so.
  bool Locate(const vtkVector3d &sample);
  // Not 0. Greater for a finer cell, then for a later block, and else set by the corners alone.
  uint64_t Precedence(size_t block) const;

  std::array<int, 6> Reach{};
  vtkNew<vtkIdList> Ids;
  std::vector<double> Weights; // of those points
  bool IsBeside = false;       // the sample that was located needed the slack

private:
  // The tetrahedron between a polyhedron's centre, a face's centre and an edge.
  struct Shard {
    std::array<vtkVector3d, 3> Rows;
    size_t First, Count, Edge; // among the corners of the faces
  };

  void MakeBrick(const std::array<int, 8> &order);
  void CutIntoShards();
  bool LocateInShards(const vtkVector3d &sample);
  bool Straighten();
  vtkVector3d PlaceOf(vtkVector3d local);
  bool StraightenQuadratic();
  std::optional<bool> LocateInQuadratic(const vtkVector3d &sample);
  bool Solve(const vtkVector3d &sample, vtkVector3d &local) const;

  vtkDataSet *Data;
  vtkVector3d Origin, Spacing;
  std::array<int, 6> Extent;
  double Slack, Tolerance = 0; // the second in the cell's own coordinates
  int Dimension = 3, FlatAxis = -1;

  enum { Simplex, Brick, Quadratic, Sharded, Other } Kind = Other;
  std::vector<vtkVector3d> Corners; // in samples
  // A brick is the sum of these, each times the local coordinates that its number has as bits.
  std::array<vtkVector3d, 8> Terms{};
  double Diagonal = 0;
  bool IsAffine = false;
  int SimplexAxes = 0; // of a quadratic cell: so many local coordinates add up to 1 at most
  // Local coordinates, or a first guess at them, are the rows times the offset from the base.
  vtkVector3d Base{0.0}, Least{0.0}, Most{0.0};
  std::array<vtkVector3d, 3> Rows{};
  vtkNew<vtkGenericCell> Cell;
  std::vector<Shard> Shards;
  std::vector<size_t> FaceCorners;
};

} // namespace arete

#endif
