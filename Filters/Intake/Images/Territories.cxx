// Cuts in two again and again, as Berger and Rigoutsos cluster the cells of AMR. A cut stays only
// if all below it has paid, since the first one through a ring gains nothing.
#include "Intake/Images/Territories.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace arete {
namespace {

struct Span {
  Square Lower{INT_MAX, INT_MAX, INT_MAX}, Upper{INT_MIN, INT_MIN, INT_MIN};

  void Add(const Square &square) {
    for (size_t axis = 0; axis < 3; axis++) {
      this->Lower[axis] = std::min(this->Lower[axis], square[axis]);
      this->Upper[axis] = std::max(this->Upper[axis], square[axis]);
    }
  }

  double Volume(const BoxCosts &costs, double margin) const {
    double volume = 1;
    for (size_t axis = 0; axis < 3; axis++)
      volume *= std::min(this->Upper[axis] + 1 + margin, costs.Whole[axis]) -
                std::max(this->Lower[axis] - margin, 0.0);
    return volume;
  }
};

void SortAlong(std::vector<Square> &squares, size_t axis) {
  std::sort(squares.begin(), squares.end(),
            [=](const Square &a, const Square &b) { return a[axis] < b[axis]; });
}

// Sorts the squares, and returns how many lie before the cut. Of cuts that are about as good, it
// takes the most even one.
size_t FindCut(std::vector<Square> &squares, const BoxCosts &costs) {
  const size_t count = squares.size();
  size_t bestAxis = 0, bestCut = 0;
  double least = INFINITY;
  std::vector<double> behind(count);
  for (size_t axis = 0; axis < 3; axis++) {
    SortAlong(squares, axis);
    Span before, after;
    for (size_t i = count; i-- > 0;) {
      after.Add(squares[i]);
      behind[i] = after.Volume(costs, costs.Margin);
    }
    for (size_t i = 1; i < count; i++) {
      before.Add(squares[i - 1]);
      const double uneven = std::abs(static_cast<double>(i) / static_cast<double>(count) - 0.5),
                   cost = (before.Volume(costs, costs.Margin) + behind[i]) * (1 + 0.2 * uneven);
      if (squares[i - 1][axis] < squares[i][axis] && cost < least) {
        least = cost;
        bestAxis = axis;
        bestCut = i;
      }
    }
  }
  SortAlong(squares, bestAxis);
  return bestCut;
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion)
std::vector<Territory> DivideAmongBoxes(std::vector<Square> squares, const BoxCosts &costs) {
  if (squares.empty())
    return {};
  Span span;
  for (const Square &square : squares)
    span.Add(square);
  const double volume = span.Volume(costs, costs.Margin), cost = volume + costs.Fixed;
  const bool fits = volume <= costs.Largest,
             isGood = volume < costs.Fixed ||
                      static_cast<double>(squares.size()) > 0.7 * span.Volume(costs, 0);
  if (const size_t cut = fits && isGood ? 0 : FindCut(squares, costs); cut > 0) {
    const auto middle = squares.begin() + static_cast<std::ptrdiff_t>(cut);
    std::vector<Territory> parts = DivideAmongBoxes({squares.begin(), middle}, costs);
    for (Territory &part : DivideAmongBoxes({middle, squares.end()}, costs))
      parts.push_back(std::move(part));
    double together = 0;
    for (const Territory &part : parts)
      together += part.Cost;
    // A seam must be worth something.
    if (!fits || together < 0.8 * cost)
      return parts;
  }
  std::sort(squares.begin(), squares.end());
  return {{std::move(squares), span.Lower, span.Upper, cost}};
}

} // namespace arete
