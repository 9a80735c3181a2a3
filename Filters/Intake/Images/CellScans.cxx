#include "Intake/Images/CellScans.h"

#include <vtkBoundingBox.h>
#include <vtkDataSet.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace arete {
namespace {

// False if the columns lie in one plane.
bool Invert(const std::array<vtkVector3d, 3> &columns, std::array<vtkVector3d, 3> &rows) {
  const double determinant = columns[0].Cross(columns[1]).Dot(columns[2]);
  for (size_t k = 0; k < 3; k++)
    rows[k] = columns[(k + 1) % 3].Cross(columns[(k + 2) % 3]) * (1 / determinant);
  return std::isnormal(determinant);
}

vtkVector3d Times(const std::array<vtkVector3d, 3> &rows, const vtkVector3d &vector) {
  return {rows[0].Dot(vector), rows[1].Dot(vector), rows[2].Dot(vector)};
}

// The cell's points in the order of a voxel's. A wedge and a pyramid are bricks that have
// collapsed.
std::optional<std::array<int, 8>> BrickOrder(int type, size_t count) {
  if ((type == VTK_VOXEL && count == 8) || (type == VTK_PIXEL && count == 4))
    return {{0, 1, 2, 3, 4, 5, 6, 7}};
  if ((type == VTK_HEXAHEDRON && count == 8) || (type == VTK_QUAD && count == 4))
    return {{0, 1, 3, 2, 4, 5, 7, 6}};
  if (type == VTK_WEDGE && count == 6)
    return {{0, 1, 2, 2, 3, 4, 5, 5}};
  if (type == VTK_PYRAMID && count == 5)
    return {{0, 1, 3, 2, 4, 4, 4, 4}};
  return {};
}

std::optional<int> SimplexAxesOf(int type, size_t count) {
  constexpr std::array<std::array<int, 3>, 7> Shapes{{{VTK_QUADRATIC_TETRA, 10, 3},
                                                      {VTK_QUADRATIC_TRIANGLE, 6, 2},
                                                      {VTK_QUADRATIC_WEDGE, 15, 2},
                                                      {VTK_QUADRATIC_HEXAHEDRON, 20, 0},
                                                      {VTK_TRIQUADRATIC_HEXAHEDRON, 27, 0},
                                                      {VTK_QUADRATIC_QUAD, 8, 0},
                                                      {VTK_BIQUADRATIC_QUAD, 9, 0}}};
  for (const auto &[shape, points, axes] : Shapes)
    if (shape == type && static_cast<size_t>(points) == count)
      return axes;
  return {};
}

// Of a flat quadrilateral, whose bilinear map then folds over.
bool IsConcave(const std::vector<vtkVector3d> &p) {
  const auto turnAt = [&](size_t i) {
    return (p[(i + 1) % 4] - p[i]).Cross(p[(i + 3) % 4] - p[i]);
  };
  return turnAt(0).Dot(turnAt(2)) < 0 || turnAt(1).Dot(turnAt(3)) < 0;
}

} // namespace

CellScan::CellScan(vtkDataSet *data, const vtkVector3d &origin, const vtkVector3d &spacing,
                   const std::array<int, 6> &extent, double slack)
    : Data(data), Origin(origin), Spacing(spacing), Extent(extent), Slack(slack) {
  for (int axis = 0; axis < 3; axis++)
    if (spacing[axis] == 0) {
      this->FlatAxis = axis;
      this->Dimension = 2;
    }
}

// A brick's local coordinates run from -1 to 1.
bool CellScan::Straighten() {
  const auto &p = this->Corners;
  std::array<vtkVector3d, 3> edges{};
  if (this->Kind == Simplex) {
    this->Base = p[0];
    for (int k = 0; k < this->Dimension; k++)
      edges[k] = p[k + 1] - p[0];
  } else {
    for (size_t i = 0; i < 8; i++)
      this->Terms[i] = p[i % p.size()];
    for (size_t bit = 1; bit < 8; bit *= 2)
      for (size_t i = 0; i < 8; i++)
        if (i & bit) {
          const vtkVector3d low = this->Terms[i ^ bit], high = this->Terms[i];
          this->Terms[i ^ bit] = (high + low) * 0.5;
          this->Terms[i] = (high - low) * 0.5;
        }
    this->Base = this->Terms[0];
    edges = {this->Terms[1], this->Terms[2], this->Terms[4]};
  }
  if (this->FlatAxis >= 0) {
    edges[2] = vtkVector3d(0.0);
    edges[2][this->FlatAxis] = 1;
  }
  if (!Invert(edges, this->Rows))
    return false;
  vtkBoundingBox local;
  for (const vtkVector3d &corner : p)
    local.AddPoint(Times(this->Rows, corner - this->Base).GetData());
  this->Least = vtkVector3d(local.GetMinPoint()) - vtkVector3d(2 * this->Tolerance);
  this->Most = vtkVector3d(local.GetMaxPoint()) + vtkVector3d(2 * this->Tolerance);
  this->IsAffine = local.GetMaxLength() < 2 + Rounding;
  return true;
}

// Leaves the weights of that place.
vtkVector3d CellScan::PlaceOf(vtkVector3d local) {
  this->Cell->InterpolateFunctions(local.GetData(), this->Weights.data());
  vtkVector3d place(0.0);
  for (size_t i = 0; i < this->Corners.size(); i++)
    place = place + this->Corners[i] * this->Weights[i];
  return place;
}

// By the tangents at its centre. The cell strays from that map at most five times as far as its
// nodes do, which is the Lebesgue constant of the hexahedron with 20.
bool CellScan::StraightenQuadratic() {
  vtkVector3d centre(0.0);
  this->Cell->GetParametricCenter(centre.GetData());
  this->Base = this->PlaceOf(centre);
  std::array<vtkVector3d, 3> edges{};
  for (int k = 0; k < this->Dimension; k++) {
    vtkVector3d half(0.0);
    half[k] = 0.5;
    edges[k] = this->PlaceOf(centre + half) - this->PlaceOf(centre - half);
    this->Base = this->Base - edges[k] * centre[k];
  }
  if (this->FlatAxis >= 0) {
    edges[2] = vtkVector3d(0.0);
    edges[2][this->FlatAxis] = 1;
  }
  if (!Invert(edges, this->Rows))
    return false;
  double bend = 0;
  for (size_t i = 0; i < this->Corners.size(); i++) {
    const vtkVector3d node(this->Cell->GetParametricCoords() + 3 * i);
    bend = std::max(bend, (Times(this->Rows, this->Corners[i] - this->Base) - node).Norm());
  }
  this->Least = vtkVector3d(-5 * bend - 2 * this->Tolerance);
  this->Most = vtkVector3d(1.0) - this->Least;
  return true;
}

// The chord method. Nothing if the cell is too crooked for it.
std::optional<bool> CellScan::LocateInQuadratic(const vtkVector3d &sample) {
  vtkVector3d local = Times(this->Rows, sample - this->Base);
  const auto excess = [&] {
    const auto [least, most] = std::minmax({local[0], local[1], local[2]});
    const double sum = local[0] + local[1] + (this->SimplexAxes == 3 ? local[2] : 0);
    return std::max({-least, most - 1, this->SimplexAxes > 0 ? sum - 1 : 0});
  };
  if (excess() > -2 * this->Least[0])
    return false;
  for (int round = 0; round < 24; round++) {
    const vtkVector3d step = Times(this->Rows, sample - this->PlaceOf(local));
    if (step.SquaredNorm() < 1e-14) {
      local = local + step;
      this->IsBeside = excess() > Rounding;
      return excess() <= this->Tolerance;
    }
    local = local + step;
  }
  return {};
}

bool CellScan::Take(vtkIdType cell) {
  this->Data->GetCellPoints(cell, this->Ids);
  const auto count = static_cast<size_t>(this->Ids->GetNumberOfIds());
  if (count <= static_cast<size_t>(this->Dimension))
    return false;
  this->Corners.resize(count);
  vtkBoundingBox box;
  for (size_t i = 0; i < count; i++) {
    vtkVector3d &corner = this->Corners[i];
    this->Data->GetPoint(this->Ids->GetId(static_cast<vtkIdType>(i)), corner.GetData());
    for (int axis = 0; axis < 3; axis++)
      corner[axis] =
          axis == this->FlatAxis ? 0 : (corner[axis] - this->Origin[axis]) / this->Spacing[axis];
    box.AddPoint(corner.GetData());
  }
  this->Diagonal = std::max(box.GetDiagonalLength(), Rounding);
  this->Tolerance = std::max(this->Slack / std::max(this->Diagonal, 1.0), Rounding);
  for (int side = 0; side < 6; side += 2) {
    const double slack = this->Tolerance * box.GetLength(side / 2),
                 first =
                     std::max<double>(std::ceil(box.GetBound(side) - slack), this->Extent[side]),
                 last = std::min<double>(std::floor(box.GetBound(side + 1) + slack),
                                         this->Extent[side + 1]);
    if (first > last)
      return false;
    this->Reach[side] = static_cast<int>(first);
    this->Reach[side + 1] = static_cast<int>(last);
  }
  const int type = this->Data->GetCellType(cell);
  if (DimensionOfCell(type) != this->Dimension)
    return false;
  const bool isDart = type == VTK_QUAD && count == 4 && IsConcave(this->Corners);
  this->Kind = Other;
  if ((type == VTK_TETRA || type == VTK_TRIANGLE) && count == this->Dimension + 1U)
    this->Kind = Simplex;
  else if (const auto order = BrickOrder(type, count); order && !isDart)
    this->MakeBrick(*order);
  if (this->Kind == Other) {
    this->Data->GetCell(cell, this->Cell);
    this->Ids->DeepCopy(this->Cell->GetPointIds());
  }
  this->Weights.resize(this->Ids->GetNumberOfIds());
  if (type == VTK_POLYHEDRON || type == VTK_POLYGON || isDart)
    this->CutIntoShards();
  if (const auto axes = SimplexAxesOf(type, count); axes && this->StraightenQuadratic()) {
    this->Kind = Quadratic;
    this->SimplexAxes = *axes;
  }
  return this->Kind == Simplex || this->Kind == Brick ? this->Straighten() : !this->Weights.empty();
}

void CellScan::MakeBrick(const std::array<int, 8> &order) {
  const size_t count = size_t{1} << this->Dimension;
  std::array<vtkIdType, 8> ids{};
  for (size_t i = 0; i < count; i++) {
    ids[i] = this->Ids->GetId(order[i]);
    this->Terms[i] = this->Corners[order[i]];
  }
  this->Corners.assign(this->Terms.data(), this->Terms.data() + count);
  this->Ids->SetNumberOfIds(static_cast<vtkIdType>(count));
  std::copy_n(ids.data(), count, this->Ids->GetPointer(0));
  this->Kind = Brick;
}

// VTK's own test of a polyhedron draws random numbers, which is not safe on several threads, and
// its weights in a polygon are not linear. A polygon is its own face, with the normal as its
// centre.
void CellScan::CutIntoShards() {
  this->Kind = Sharded;
  const bool isFlat = this->FlatAxis >= 0;
  this->Shards.clear();
  this->FaceCorners.clear();
  this->Base = vtkVector3d(0.0);
  for (const vtkVector3d &corner : this->Corners)
    this->Base = this->Base + corner * (1.0 / static_cast<double>(this->Corners.size()));
  for (int face = 0; face < (isFlat ? 1 : this->Cell->GetNumberOfFaces()); face++) {
    const size_t first = this->FaceCorners.size();
    for (const vtkIdType point :
         *(isFlat ? this->Ids.Get() : this->Cell->GetFace(face)->GetPointIds()))
      if (const auto at = static_cast<size_t>(this->Ids->IsId(point)); at < this->Corners.size())
        this->FaceCorners.push_back(at);
    const size_t count = this->FaceCorners.size() - first;
    const auto offsetOf = [&](size_t i) {
      return this->Corners[this->FaceCorners[first + i % count]] - this->Base;
    };
    vtkVector3d centre(0.0);
    for (size_t i = 0; i < count; i++)
      centre = centre + offsetOf(i) * (1.0 / static_cast<double>(count));
    if (isFlat)
      centre[this->FlatAxis] = 1;
    for (size_t i = 0; i < count; i++)
      if (Shard shard{{}, first, count, i};
          Invert({centre, offsetOf(i), offsetOf(i + 1)}, shard.Rows))
        this->Shards.push_back(shard);
  }
}

// Where a cell is concave, shards overlap, also outside it. A sample is inside if the ray from it,
// away from the centre, leaves through an odd number of them. The nudge keeps that off their sides.
bool CellScan::LocateInShards(const vtkVector3d &sample) {
  vtkVector3d nudge(0.4142135e-7, 0.5377213e-7, 0.7320508e-7);
  if (this->FlatAxis >= 0)
    nudge[this->FlatAxis] = 0;
  const vtkVector3d offset = sample - this->Base;
  const Shard *found = nullptr;
  bool inGrown = false, inShrunk = false; // a face may look towards the centre
  for (const Shard &shard : this->Shards) {
    const vtkVector3d local = Times(shard.Rows, offset + nudge);
    const double rest = 1 - local[0] - local[1] - local[2];
    if (std::min({rest + this->Tolerance, local[0], local[1], local[2]}) < 0)
      continue;
    inGrown = !inGrown;
    inShrunk = inShrunk != (rest > this->Tolerance);
    found = !found || rest >= -Rounding ? &shard : found;
  }
  if (!found || !(inGrown || inShrunk))
    return false;
  const vtkVector3d local = Times(found->Rows, offset);
  this->IsBeside = !inShrunk && local[0] + local[1] + local[2] > 1 + Rounding;
  std::fill(this->Weights.begin(), this->Weights.end(),
            (1 - local[0] - local[1] - local[2]) / static_cast<double>(this->Weights.size()));
  const size_t *corner = &this->FaceCorners[found->First];
  for (size_t i = 0; i < found->Count; i++)
    this->Weights[corner[i]] += local[0] / static_cast<double>(found->Count);
  this->Weights[corner[found->Edge]] += local[1];
  this->Weights[corner[(found->Edge + 1) % found->Count]] += local[2];
  return true;
}

std::array<int, 2> CellScan::SpanOf(int y, int z) const {
  double first = this->Reach[0], last = this->Reach[1];
  const vtkVector3d start = vtkVector3d(0, y, z) - this->Base;
  for (int k = 0; k < 3 && this->Kind != Sharded && this->Kind != Other; k++) {
    const double at = this->Rows[k].Dot(start), slope = this->Rows[k][0];
    if (slope == 0) {
      last = at < this->Least[k] || at > this->Most[k] ? -1 : last;
      continue;
    }
    const double a = (this->Least[k] - at) / slope, b = (this->Most[k] - at) / slope;
    first = std::max(first, std::min(a, b));
    last = std::min(last, std::max(a, b));
  }
  if (!(first <= last))
    return {0, -1};
  return {static_cast<int>(std::ceil(first)), static_cast<int>(last)};
}

// Newton's method.
bool CellScan::Solve(const vtkVector3d &sample, vtkVector3d &local) const {
  const auto &t = this->Terms;
  for (int round = 0; round < 16; round++) {
    const double u = local[0], v = local[1], w = local[2];
    const vtkVector3d twist = t[3] + t[7] * w, alongU = t[1] + t[5] * w + twist * v,
                      alongV = t[2] + t[6] * w;
    std::array<vtkVector3d, 3> rows{};
    if (!Invert({alongU, alongV + twist * u,
                 this->FlatAxis >= 0 ? this->Rows[2] : t[4] + t[5] * u + (t[6] + t[7] * u) * v},
                rows))
      return false;
    const vtkVector3d step = Times(rows, sample - t[0] - t[4] * w - alongV * v - alongU * u);
    local = local + step;
    if (step.SquaredNorm() < 1e-10)
      return true;
  }
  return false;
}

bool CellScan::Locate(const vtkVector3d &sample) {
  double *weight = this->Weights.data();
  this->IsBeside = false;
  if (this->Kind == Sharded)
    return this->LocateInShards(sample);
  if (const auto found = this->Kind == Quadratic ? this->LocateInQuadratic(sample) : std::nullopt)
    return *found;
  if (this->Kind == Quadratic || this->Kind == Other) {
    vtkVector3d position = this->Origin + sample * this->Spacing, closest, local;
    if (this->FlatAxis >= 0)
      position[this->FlatAxis] = this->Cell->GetPoints()->GetPoint(0)[this->FlatAxis];
    int part = 0;
    double squared = 0;
    return this->Cell->EvaluatePosition(position.GetData(), closest.GetData(), part,
                                        local.GetData(), squared, weight) == 1;
  }
  vtkVector3d local = Times(this->Rows, sample - this->Base);
  if (this->Kind == Simplex) {
    weight[0] = 1 - local[0] - local[1] - local[2];
    std::copy_n(local.GetData(), this->Dimension, weight + 1);
    const double least = *std::min_element(weight, weight + this->Dimension + 1);
    this->IsBeside = least < -Rounding;
    return least >= -this->Tolerance;
  }
  if (!this->IsAffine && !this->Solve(sample, local))
    return false;
  weight[0] = 1;
  double farthest = 0;
  for (int k = 0; k < this->Dimension; k++) {
    farthest = std::max(farthest, std::abs(local[k]));
    for (int i = 0; i < 1 << k; i++) {
      weight[i + (1 << k)] = weight[i] * (1 + local[k]) / 2;
      weight[i] *= (1 - local[k]) / 2;
    }
  }
  this->IsBeside = farthest > 1 + Rounding;
  return farthest <= 1 + this->Tolerance;
}

uint64_t CellScan::Precedence(size_t block) const {
  uint64_t hash = 0;
  for (const vtkVector3d &corner : this->Corners)
    for (int axis = 0; axis < 3; axis++) {
      uint64_t bits = 0;
      std::memcpy(&bits, corner.GetData() + axis, sizeof bits);
      hash = (hash ^ bits ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    }
  const auto fineness = static_cast<uint64_t>(std::clamp(128 - std::ilogb(this->Diagonal), 1, 255));
  return fineness << 56 | uint64_t{block} % (1 << 20) << 36 | hash >> 28;
}

} // namespace arete
