// Blocks and pieces that lie on one regular grid, as one image.
#ifndef Arete_Lattices_h
#define Arete_Lattices_h

#include "Intake/Blocks.h"
#include "Intake/Images/Frames.h"

#include <vtkImageData.h>

#include <optional>

namespace arete {

// A block's place in the lattice.
struct Tile {
  vtkDataSet *Data;
  Frame Own;
  Index First;             // of its first point
  std::array<int, 3> Axis; // the lattice's, for each of its own
  Index Stride;            // along that, from one of its points to the next
  Index Lower, Upper;      // its first and last point along the lattice's axes
};

class Lattice {
public:
  // Nothing unless the blocks of all ranks lie on it, and fill a fair part of it.
  static std::optional<Lattice> Of(const Team &team, const std::vector<Block> &blocks,
                                   bool hexahedraToo = false);

  // What this rank's blocks span, or null. It has the arrays that they all have, and is hidden
  // where none has a sample. Finer blocks cover coarser ones, and later ones earlier ones.
  vtkSmartPointer<vtkImageData> Assemble() const;
  // Gives the blocks' points the values of these point arrays of that image.
  void Spread(vtkImageData *image, vtkFieldData *arrays) const;
  // Whether no two blocks have a cell in the same place, except as a ghost.
  bool IsTiled() const;
  // Whether it has several blocks, pieces or voxels, and extends along all three axes.
  bool IsSolid() const;

  Frame Whole;           // its origin is index 0, and not the first point
  bool OfImages = false; // by their class
  bool OfVoxels = false; // some block is an unstructured grid
  bool Nested = false;   // its cells have several sizes, as in AMR
  bool Full = false;     // no cell is missing

private:
  explicit Lattice(const Team &team) : Ranks(&team) {}
  bool Place(const std::vector<Block> &blocks, const std::vector<Frame> &frames);
  bool Measure();

  const Team *Ranks;
  std::vector<Tile> Tiles; // in the order in which they are painted
  Index Lower{}, Upper{};  // of all ranks
  bool IsOneImage = false;
};

// Fills the image's arrays on the points or the cells from the tiles'. Returns whether all samples
// are there.
bool PaintTiles(const std::vector<Tile> &tiles, const Frame &whole, bool cells,
                vtkImageData *image);

} // namespace arete

#endif
