// Sets of the squares, or cubes, of a lattice, and boxes that hold them.
#ifndef Arete_Territories_h
#define Arete_Territories_h

#include <array>
#include <vector>

namespace arete {

using Square = std::array<int, 3>;

struct Territory {
  std::vector<Square> Squares; // sorted
  Square Lower{}, Upper{};     // the first and the last along each axis
  double Cost = 0;
};

// In squares.
struct BoxCosts {
  std::array<double, 3> Whole; // a box ends there
  double Margin;               // on each side
  double Fixed;                // what any box costs besides its volume
  double Largest;
};

// Divides the squares so that their boxes cost little together.
std::vector<Territory> DivideAmongBoxes(std::vector<Square> squares, const BoxCosts &costs);

} // namespace arete

#endif
