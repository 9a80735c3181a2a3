// Cells that are made from a data set's, each with its source.
#ifndef Arete_CellList_h
#define Arete_CellList_h

#include "Common/Versions.h"
#include "Intake/Blocks.h"

#include <functional>

class vtkGenericCell;

namespace arete {

// A point whose values follow from those of others.
struct Blend {
  int64_t Point;
  vtkVector3d Position;
  std::vector<std::pair<int64_t, double>> Weights;
  // It lies between its first two points, which alone say whether it is marked.
  bool IsMiddle = false;
};

using Named = std::pair<uint64_t, int64_t>; // a key, and a point

struct CellList {
  std::vector<int64_t> Offsets{0}, Points, Sources;
  std::vector<uint8_t> Types;
  std::vector<Blend> Added;   // points that the data lacks
  std::vector<Blend> Dropped; // points of the data that the cells lack
  std::vector<Named> Places;  // points of the data, by where they lie between their cell's corners

  template <typename Ids = std::initializer_list<int64_t>> void Add(int type, const Ids &points) {
    this->Points.insert(this->Points.end(), std::begin(points), std::end(points));
    this->Offsets.push_back(static_cast<int64_t>(this->Points.size()));
    this->Types.push_back(static_cast<uint8_t>(type));
  }
  // Returns the id by which cells name it until the lists are joined.
  int64_t AddPoint(Blend point);
  arete_cells View() const;
};

// Adds what stands for a visible cell, which it may load into the last argument.
using CellConverter = std::function<void(vtkDataSet *, vtkIdType cell, vtkIdList &points,
                                         vtkGenericCell *, CellList &)>;

// Points and sources run through the blocks, and the added points follow.
CellList ConvertCells(const std::vector<Block> &blocks, const CellConverter &convert);

// The blocks' points and then the added ones. In float if any block's are, since tolerances follow
// from that.
vtkSmartPointer<vtkDataArray> JoinPoints(const std::vector<Block> &blocks,
                                         const std::vector<Blend> &added = {});

// NaN in the blocks that lack the array; null if all do, on all ranks.
vtkSmartPointer<vtkDataArray> JoinArrays(const Team &team, const std::vector<Block> &blocks,
                                         int association, const std::string &name);

} // namespace arete

#endif
