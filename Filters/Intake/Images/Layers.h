// A solver of three dimensions holds a 2D case as one layer of cells.
#ifndef Arete_Layers_h
#define Arete_Layers_h

#include "Intake/Blocks.h"

#include <optional>

namespace arete {

struct FlatGrid {
  std::vector<vtkSmartPointer<vtkDataSet>> Kept;
  std::vector<Block> Blocks; // each face has points of its own
  double Points = 0;         // on all ranks, if the faces shared them
};

// The section through the middle of the cells, with their arrays. Nothing unless the visible cells
// of all ranks are one flat layer, at any tilt.
std::optional<FlatGrid> MiddleOfLayer(const Team &team, const std::vector<Block> &blocks);

} // namespace arete

#endif
