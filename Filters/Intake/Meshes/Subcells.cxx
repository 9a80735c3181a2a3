#include "Intake/Meshes/Subcells.h"
#include "Intake/Cells.h"

#include <vtkCellData.h>
#include <vtkGenericCell.h>

#include <cmath>
#include <map>
#include <string_view>

namespace arete {
namespace {

using Place = std::array<int, 3>;

// A corner of the unit cube is the digit x + 2 y + 4 z. Those pieces of each cube count whose
// corners the cell has.
struct Shape {
  int Type, Element;
  int Dimension, SimplexAxes; // the latter share one order
  std::vector<std::string_view> Pieces;
  std::string_view Edges; // pairs of a piece's corners, in VTK's order
};

const Shape *ShapeOf(int type) {
  static const Shape shapes[] = {
      {VTK_LAGRANGE_TRIANGLE, VTK_QUADRATIC_TRIANGLE, 2, 2, {"012", "132"}, "011220"},
      {VTK_LAGRANGE_QUADRILATERAL, VTK_QUADRATIC_QUAD, 2, 1, {"0132"}, "01122330"},
      {VTK_LAGRANGE_TETRAHEDRON,
       VTK_QUADRATIC_TETRA,
       3,
       3,
       {"0124", "1632", "1624", "1645", "1653", "3567"},
       "011220031323"},
      {VTK_LAGRANGE_HEXAHEDRON,
       VTK_QUADRATIC_HEXAHEDRON,
       3,
       1,
       {"01324576"},
       "011223304556677404152637"},
      {VTK_LAGRANGE_WEDGE, VTK_QUADRATIC_WEDGE, 3, 2, {"021465", "123567"}, "011220344553031425"}};
  const auto *found = std::find_if(std::begin(shapes), std::end(shapes),
                                   [&](const Shape &each) { return each.Type == type; });
  return found == std::end(shapes) ? nullptr : found;
}

double PointCount(const Shape &shape, const Place &order) {
  double count = 1;
  for (int axis = 0; axis < 3; axis++)
    count = axis < shape.SimplexAxes ? count * (order[0] + axis + 1.0) / (axis + 1)
                                     : count * (order[axis] + 1.0);
  return count;
}

// VTK trusts the counts, and would read beyond the points of a damaged cell.
bool FindOrder(vtkDataSet *data, vtkIdType cell, const Shape &shape, Place &order) {
  vtkNew<vtkIdList> points;
  data->GetCellPoints(cell, points);
  const auto count = static_cast<double>(points->GetNumberOfIds());
  vtkDataArray *degrees = data->GetCellData()->GetHigherOrderDegrees();
  if (degrees && shape.SimplexAxes < shape.Dimension) {
    if (degrees->GetNumberOfComponents() != 3 || cell >= degrees->GetNumberOfTuples())
      return false;
    for (int axis = 0; axis < shape.Dimension; axis++) {
      const double degree = degrees->GetComponent(cell, axis);
      if (!(degree >= 1 && degree <= count))
        return false;
      order[axis] = static_cast<int>(degree);
    }
    return order[0] == order[shape.SimplexAxes - 1] && PointCount(shape, order) == count;
  }
  do
    std::fill_n(order.begin(), shape.Dimension, order[0] + 1);
  while (PointCount(shape, order) < count);
  return PointCount(shape, order) == count;
}

// SplitMix64's.
uint64_t Hash(int64_t point) {
  uint64_t bits = static_cast<uint64_t>(point) + 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// The linear shape function of a corner.
double ShareOf(const Shape &shape, const double *corner, const double *place) {
  double rest = 1, share = -2;
  for (int axis = 0; axis < shape.SimplexAxes; axis++) {
    rest -= place[axis];
    share = corner[axis] > 0.5 ? place[axis] : share;
  }
  share = share < -1 ? rest : share;
  for (int axis = shape.SimplexAxes; axis < shape.Dimension; axis++)
    share *= corner[axis] > 0.5 ? place[axis] : 1 - place[axis];
  return share;
}

// A point may be listed often, but has one key.
void JoinEqualKeys(std::vector<Named> &points, std::vector<int64_t> &same) {
  std::sort(points.begin(), points.end());
  for (size_t i = 1; i < points.size(); i++)
    if (points[i].first == points[i - 1].first)
      same[points[i].second] = same[points[i - 1].second];
}

class Splitter {
public:
  Splitter(vtkGenericCell *cell, const Shape &shape, const Place &order, CellList &cells)
      : Cell(cell), Kind(shape), Cells(cells), Weights(cell->GetNumberOfPoints()) {
    const double *coordinates = cell->GetParametricCoords();
    for (int point = 0; point < cell->GetNumberOfPoints(); point++) {
      Place place;
      for (int axis = 0; axis < 3; axis++)
        place[axis] = static_cast<int>(std::lround(order[axis] * coordinates[3 * point + axis]));
      this->Points[place] = point;
    }
  }

  void AddAll() {
    for (const auto &each : this->Points)
      for (const std::string_view piece : this->Kind.Pieces)
        this->AddPiece(each.first, piece);
    for (int point = 0; point < this->Cell->GetNumberOfPoints(); point++)
      this->Cells.Places.emplace_back(this->KeyOf(point), this->Cell->GetPointId(point));
  }

private:
  // Neighbours agree on it, however they number their corners.
  uint64_t KeyOf(int point) const {
    const double *coordinates = this->Cell->GetParametricCoords();
    uint64_t key = 0;
    for (size_t corner = 0; corner < this->Kind.Pieces[0].size(); corner++)
      key += Hash(this->Cell->GetPointId(static_cast<int>(corner))) *
             std::llround(0x1p20 *
                          ShareOf(this->Kind, coordinates + 3 * corner, coordinates + 3L * point));
    return key;
  }

  void AddPiece(const Place &origin, std::string_view piece) {
    std::vector<int> corners;
    for (const char digit : piece) {
      const int bits = digit - '0';
      const auto found = this->Points.find(
          {origin[0] + (bits & 1), origin[1] + (bits >> 1 & 1), origin[2] + (bits >> 2)});
      if (found == this->Points.end())
        return;
      corners.push_back(found->second);
    }
    const std::string_view edges = this->Kind.Edges;
    std::vector<int64_t> nodes(corners.size());
    for (size_t k = 0; k < corners.size(); k++)
      nodes[k] = this->Cell->GetPointId(corners[k]);
    for (size_t k = 0; k < edges.size(); k += 2)
      nodes.push_back(this->Middle(corners[edges[k] - '0'], corners[edges[k + 1] - '0']));
    this->Cells.Add(this->Kind.Element, nodes);
  }

  int64_t Middle(int a, int b) {
    if (this->Cell->GetPointId(a) == this->Cell->GetPointId(b))
      return this->Cell->GetPointId(a);
    if (b < a)
      std::swap(a, b);
    const auto [known, isNew] = this->Middles.try_emplace({a, b});
    if (!isNew)
      return known->second;
    const double *coordinates = this->Cell->GetParametricCoords();
    double place[3];
    for (int axis = 0; axis < 3; axis++)
      place[axis] = (coordinates[3 * a + axis] + coordinates[3 * b + axis]) / 2;
    Blend middle{0, {}, {}, true};
    int unused = 0;
    this->Cell->EvaluateLocation(unused, place, middle.Position.GetData(), this->Weights.data());
    for (const int end : {a, b})
      middle.Weights.emplace_back(this->Cell->GetPointId(end),
                                  std::exchange(this->Weights[end], 0));
    for (int point = 0; point < this->Cell->GetNumberOfPoints(); point++)
      if (std::abs(this->Weights[point]) > 1e-12)
        middle.Weights.emplace_back(this->Cell->GetPointId(point), this->Weights[point]);
    return known->second = this->Cells.AddPoint(std::move(middle));
  }

  vtkGenericCell *Cell;
  const Shape &Kind;
  CellList &Cells;
  std::vector<double> Weights;
  std::map<Place, int> Points;
  std::map<std::pair<int, int>, int64_t> Middles;
};

} // namespace

bool AddSubcells(vtkDataSet *data, vtkIdType cell, vtkGenericCell *loaded, CellList &cells) {
  const Shape *shape = ShapeOf(data->GetCellType(cell));
  Place order{};
  if (!shape || !FindOrder(data, cell, *shape, order))
    return false;
  data->GetCell(cell, loaded);
  Splitter(loaded, *shape, order, cells).AddAll();
  return true;
}

void JoinSubcells(CellList &cells) {
  if (cells.Places.empty() || cells.Added.empty())
    return;
  const int64_t count = cells.Added.back().Point + 1;
  std::vector<int64_t> same(count);
  ForEach(count, [&](int64_t point) { same[point] = point; });
  JoinEqualKeys(cells.Places, same);
  for (const auto &[key, point] : cells.Places)
    if (same[point] != point)
      cells.Dropped.push_back({point, {}, {{same[point], 1}}});
  std::vector<Named> middles(cells.Added.size());
  ForEach(static_cast<int64_t>(middles.size()), [&](int64_t i) {
    const Blend &own = cells.Added[i];
    middles[i] = {own.IsMiddle ? Hash(same[own.Weights[0].first]) + Hash(same[own.Weights[1].first])
                               : Hash(own.Point),
                  own.Point};
  });
  JoinEqualKeys(middles, same);
  ForEach(static_cast<int64_t>(cells.Points.size()),
          [&](int64_t k) { cells.Points[k] = same[cells.Points[k]]; });
}

} // namespace arete
