#ifndef Arete_ClosedSurface_h
#define Arete_ClosedSurface_h

#include "Common/Views.h"
#include "Intake/Meshes/CellList.h"

namespace arete {

// The faces of all blocks and ranks as one surface, which every rank has. It keeps all their points
// in order, so that results return to them.
class ClosedSurface {
public:
  ClosedSurface(const Team &team, const std::vector<Block> &blocks);
  ClosedSurface(const ClosedSurface &) = delete;
  void operator=(const ClosedSurface &) = delete;

  // NaN in the blocks that lack the array; no data if all do, on all ranks.
  arete_values OnPoints(const std::string &name);
  // The cell that a face of this rank's comes from, counted through its blocks.
  int64_t CellOf(int64_t face) const;

  arete_surface View{};
  // Where this rank's begin, and where its faces end.
  int64_t FirstPoint = 0, FirstFace = 0, EndFace = 0;

private:
  vtkSmartPointer<vtkDataArray> FromAllRanks(vtkDataArray *own, int64_t *first = nullptr) const;
  void GatherFaces();

  const Team &Ranks;
  std::vector<Block> Blocks;
  Views Memory;
  CellList Faces;
  int64_t CellsBefore = -1; // the vertices and lines of polygonal data that is borrowed
};

} // namespace arete

#endif
