#ifndef Arete_Meshes_h
#define Arete_Meshes_h

#include "Common/Views.h"
#include "Intake/Meshes/CellList.h"
#include "arete/elasticity.h"

namespace arete {

// The blocks of a mesh as one body of linear and quadratic elements. Its points begin with those of
// the blocks, one after the other.
class ElementMesh {
public:
  ElementMesh(const Team &team, std::vector<Block> blocks);
  ElementMesh(const ElementMesh &) = delete;
  void operator=(const ElementMesh &) = delete;

  // NaN in the blocks that lack the array; no data if all do, on all ranks. A point that was added
  // is marked if all around it are.
  arete_values OnPoints(const std::string &name, bool marks = false);
  arete_values OnElements(const std::string &name);
  // Each element's Block::Number.
  arete_values BlockNumbers();

  // Gives the points that are no node their part of an array on the points.
  void Complete(vtkDataArray *array) const;

  arete_mesh View{};

private:
  vtkSmartPointer<vtkDataArray> WithAddedPoints(vtkDataArray *array, bool marks) const;
  vtkSmartPointer<vtkDataArray> OfSources(vtkDataArray *array) const;
  void NameCells();
  void NamePoints();

  const Team &Ranks;
  std::vector<Block> Blocks;
  std::vector<vtkSmartPointer<vtkDataSet>> Copies;
  Views Memory;
  CellList Elements; // empty where the one block's cells are borrowed
  bool Borrows = false;
};

} // namespace arete

#endif
