// Each level has half the spacing of the one before. It gets the squares that cells of its size, or
// smaller ones, fill to a fair part. All sums are whole numbers, so that they are the same however
// the cells are divided among threads and ranks.
#include "Intake/Images/Grading.h"
#include "Intake/Images/CellShapes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace arete {
namespace {

constexpr double SamplesPerCell = 1.5;
// In samples. The margin holds the smoothing, and the profiles of the ridges that a level keeps.
constexpr double SquareSide = 8, Margin = 12, MostAlongAxis = 1 << 20;
constexpr double WindowInSamples = 5e4; // what any window costs
constexpr double MostInWindow = 16e6, MostInAll = 64e6;
// How much of a square fine cells must fill: to have it sampled, and to make the grid a graded one.
// Small cells that lie together by chance fill less, though in 2D a square has few cells.
constexpr double FillToSample = 0.25;
double FillToGrade(int dimension) { return dimension == 2 ? 0.9 : 0.5; }
constexpr double FullSquare = 1 << 20;

// Samples are cubes, so a flat cell takes many. It counts as no flatter than one of these.
constexpr std::array<double, 5> Flatnesses{64, 16, 4, 2, 1};
constexpr size_t Roundest = Flatnesses.size() - 1;

double SizeOf(const CellShape &shape, size_t flatness) {
  return std::max({shape.Fine, shape.Coarse / Flatnesses[flatness], shape.Length / 256});
}

// For each flatness, the cells by their size, in steps down from the box's.
class Census {
public:
  explicit Census(const Resampler &grid)
      : Longest(2 * grid.Box.GetMaxLength()), Dimension(grid.Dimension) {
    const auto count = [&](Table &own, const CellShape &shape) {
      double last = 0, cubes = 0;
      size_t step = 0;
      for (size_t flatness = 0; flatness < Flatnesses.size(); flatness++) {
        if (const double size = SizeOf(shape, flatness); size != last) {
          step = static_cast<size_t>(
              std::clamp(PerOctave * std::log2(this->Longest / size), 0.0, Steps - 1.0));
          cubes =
              std::ceil(Parts * shape.Volume / (size * size * (grid.Dimension == 3 ? size : 1)));
          last = size;
        }
        own[flatness * Steps + step] += cubes;
      }
    };
    for (const auto &part : MapShapes<Table>(grid.Sets, grid.Dimension, count))
      for (size_t place = 0; place < part.size(); place++)
        this->Counts[place] += part[place];
    grid.Ranks.Reduce(this->Counts.data(), this->Counts.size(), ARETE_SUM);
  }

  // A tenth of the volume lies in larger cells. 0 if there are none.
  double CoarseSize(size_t flatness) const {
    std::array<double, Steps + 1> before{};
    for (size_t step = 0; step < Steps; step++)
      before[step + 1] = before[step] + this->Counts[flatness * Steps + step] *
                                            std::pow(this->SizeAt(step), this->Dimension);
    for (size_t step = 0; step < Steps; step++)
      if (before[step + 1] > 0.1 * before[Steps])
        return this->SizeAt(step);
    return 0;
  }

  // How many cubes of their own size the cells below a size hold.
  double CubesBelow(size_t flatness, double size) const {
    double sum = 0;
    for (size_t step = 0; step < Steps; step++)
      sum += this->SizeAt(step) < size ? this->Counts[flatness * Steps + step] / Parts : 0;
    return sum;
  }

private:
  static constexpr size_t PerOctave = 8, Steps = 32 * PerOctave;
  static constexpr double Parts = 64;
  using Table = std::array<double, Flatnesses.size() * Steps>;

  double SizeAt(size_t step) const {
    return this->Longest * std::exp2(-(static_cast<double>(step) + 0.5) / PerOctave);
  }

  double Longest;
  int Dimension;
  Table Counts{};
};

struct Share {
  int Level;
  Square Place;
  double Volume; // in parts of a full square
};
using Shares = std::map<std::pair<int, Square>, double>;

// Cells of size s belong to the level whose spacing is nearest to s * Slack / SamplesPerCell.
struct Levels {
  const Resampler &Grid;
  double Top; // the spacing of level 0
  size_t Flatness;
  double Slack;

  double Spacing(int level) const { return std::ldexp(this->Top, -level); }

  int Deepest() const {
    return static_cast<int>(std::log2(MostAlongAxis * this->Top / this->Grid.Box.GetMaxLength()));
  }

  // Of the whole box, in squares.
  std::array<double, 3> Sides(int level) const {
    std::array<double, 3> sides{};
    for (int axis = 0; axis < 3; axis++)
      sides[axis] = this->Grid.IsFlat(axis)
                        ? 1
                        : this->Grid.Box.GetLength(axis) / (SquareSide * this->Spacing(level));
    return sides;
  }

  // Spreads its volume evenly over its box.
  void Add(Shares &shares, const CellShape &shape) const {
    const double wanted = SizeOf(shape, this->Flatness) * this->Slack / SamplesPerCell;
    const int level =
        std::min(static_cast<int>(std::lround(std::log2(this->Top / wanted))), this->Deepest());
    if (level < 1)
      return;
    const double side = SquareSide * this->Spacing(level);
    const auto sides = this->Sides(level);
    std::array<int, 3> steps{};
    for (size_t k = 0; k < 3; k++)
      steps[k] = 1 + static_cast<int>(2 * shape.Edges[k].Norm() / side);
    const int count = steps[0] * steps[1] * steps[2];
    const double volume =
        std::ceil(FullSquare * shape.Volume / std::pow(side, this->Grid.Dimension) / count);
    for (int i = 0; i < count; i++) {
      vtkVector3d position = shape.Corner - vtkVector3d(this->Grid.Box.GetMinPoint());
      for (int k = 0, rest = i; k < 3; rest /= steps[k++])
        position = position + shape.Edges[k] * ((rest % steps[k] + 0.5) / steps[k]);
      Square place{};
      for (int axis = 0; axis < 3; axis++)
        place[axis] =
            static_cast<int>(std::clamp(position[axis] / side, 0.0, std::ceil(sides[axis]) - 1));
      shares[{level, place}] += volume;
    }
  }

  // For each level from 1 on, how much of each square its cells and all finer ones fill. A square
  // with a sampled one in it is sampled too.
  Shares Fills() const {
    Shares own, all;
    for (const Shares &part : MapShapes<Shares>(
             this->Grid.Sets, this->Grid.Dimension,
             [&](Shares &shares, const CellShape &shape) { this->Add(shares, shape); }))
      for (const auto &[square, volume] : part)
        own[square] += volume;
    std::string message;
    for (const auto &[square, volume] : own)
      Append(message, Share{square.first, square.second, volume});
    for (const Share &share : this->Grid.Ranks.GatherItems<Share>(message))
      all[{share.Level, share.Place}] += share.Volume;
    Shares fills;
    // Backwards, so that a square has got its children's before it hands on its own.
    for (auto at = all.rbegin(); at != all.rend(); ++at) {
      const auto &[level, place] = at->first;
      const auto sides = this->Sides(level);
      double fill = at->second / FullSquare;
      for (size_t axis = 0; axis < 3; axis++)
        fill /= std::clamp(sides[axis] - place[axis], std::min(sides[axis], 0.25), 1.0);
      fill = fills[at->first] = std::max(fills[at->first], fill);
      if (level == 1)
        continue;
      const std::pair<int, Square> parent{level - 1, {place[0] / 2, place[1] / 2, place[2] / 2}};
      all[parent] += at->second / (1 << this->Grid.Dimension);
      if (fill >= FillToSample)
        fills[parent] = FillToSample;
    }
    return fills;
  }

  Window WindowOn(int level, Territory territory) const {
    Window window{this->Spacing(level), {1, 1, 1}, {}, std::move(territory.Squares)};
    for (size_t axis = 0; axis < 3; axis++) {
      if (this->Grid.IsFlat(static_cast<int>(axis)))
        continue;
      // A ridge ends half a sample short of the border, which would show along a short side.
      const double length = this->Grid.Box.GetLength(static_cast<int>(axis)),
                   across = length / window.Spacing,
                   fewest = std::clamp(length / this->Grid.UsualSpacing(), 1.0, 12.0),
                   last = std::round(std::max(across, fewest)),
                   perSquare = SquareSide * last / across;
      window.Dimensions[axis] = static_cast<int>(last) + 1;
      window.Extent[2 * axis] =
          static_cast<int>(std::max(territory.Lower[axis] * perSquare - Margin, 0.0));
      window.Extent[2 * axis + 1] = static_cast<int>(
          level == 0 ? last : std::min((territory.Upper[axis] + 1) * perSquare + Margin, last));
    }
    return window;
  }

  // Nothing if they would have too many samples.
  std::optional<std::vector<Window>> Windows() const {
    std::map<int, std::vector<Square>, std::greater<>> squares;
    for (const auto &[square, fill] : this->Fills())
      if (fill >= FillToSample)
        squares[square.first].push_back(square.second);
    const double inSquare = std::pow(SquareSide, this->Grid.Dimension);
    std::vector<Window> windows;
    double samples = 0;
    for (auto &[level, own] : squares) {
      const BoxCosts costs{this->Sides(level), Margin / SquareSide, WindowInSamples / inSquare,
                           MostInWindow / inSquare};
      for (Territory &territory : DivideAmongBoxes(std::move(own), costs)) {
        samples += (territory.Cost - costs.Fixed) * inSquare;
        windows.push_back(this->WindowOn(level, std::move(territory)));
      }
    }
    windows.push_back(this->WindowOn(0, {}));
    return samples <= MostInAll ? std::optional(std::move(windows)) : std::nullopt;
  }
};

// Whether some place is filled with cells of about a third of the coarse ones' size, or less.
bool IsGraded(const Resampler &grid, const Census &census, size_t flatness) {
  const double coarse = census.CoarseSize(flatness), usual = grid.UsualSpacing();
  const Levels levels{grid, coarse / SamplesPerCell, flatness, 1};
  if (census.CubesBelow(flatness, coarse / std::sqrt(8.0)) < 8)
    return false;
  const bool showsKinks = census.CoarseSize(Roundest) > 4 * usual;
  const Shares fills = levels.Fills();
  return std::any_of(fills.begin(), fills.end(), [&](const auto &square) {
    const int level = square.first.first;
    return level >= 2 && square.second >= FillToGrade(grid.Dimension) &&
           (showsKinks || SamplesPerCell * levels.Spacing(level) < usual);
  });
}

} // namespace

bool Window::Holds(vtkImageData *image, const double position[3]) const {
  double index[3];
  Square place{};
  image->TransformPhysicalPointToContinuousIndex(position, index);
  for (size_t axis = 0; axis < 3; axis++)
    if (this->Dimensions[axis] > 1)
      place[axis] =
          static_cast<int>(index[axis] * image->GetSpacing()[axis] / (SquareSide * this->Spacing));
  return this->Territory.empty() ||
         std::binary_search(this->Territory.begin(), this->Territory.end(), place);
}

std::vector<Window> WindowsFor(const Resampler &grid) {
  const Census census(grid);
  const double usual = grid.UsualSpacing(), coarse = census.CoarseSize(Roundest),
               perCube = std::pow(SamplesPerCell, grid.Dimension),
               affordable = std::clamp(32 * grid.Points, 1e6, MostInAll / 4);
  size_t flatness = 0;
  while (flatness < Roundest && perCube * census.CubesBelow(flatness, INFINITY) > affordable)
    flatness++;
  if (coarse == 0 || !(IsGraded(grid, census, Roundest) ||
                       (flatness < Roundest && IsGraded(grid, census, flatness))))
    return {};
  // The image of the whole must be wide enough for a ridge, and no larger than the usual one.
  double top = coarse / SamplesPerCell, shortest = INFINITY;
  for (int axis = 0; axis < 3; axis++)
    shortest = grid.IsFlat(axis) ? shortest : std::min(shortest, grid.Box.GetLength(axis));
  while (top > shortest / 4)
    top /= 2;
  while (top < usual / std::sqrt(2.0))
    top *= 2;
  Levels levels{grid, top, flatness, 1};
  for (;;) {
    const double samples = perCube * census.CubesBelow(levels.Flatness, INFINITY) /
                           std::pow(levels.Slack, grid.Dimension);
    if (auto windows = samples < MostInAll ? levels.Windows() : std::nullopt)
      return std::move(*windows);
    if (levels.Flatness < Roundest)
      levels.Flatness++;
    else
      levels.Slack *= std::sqrt(2.0);
  }
}

} // namespace arete
