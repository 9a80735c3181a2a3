// The surface of any data, and changes to it that carry its arrays along.
#ifndef Arete_Surfaces_h
#define Arete_Surfaces_h

#include "Intake/Blocks.h"

#include <vtkIdTypeArray.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkUnstructuredGrid.h>

#include <cstdint>
#include <string>

namespace arete {

// Polygonal data as it is; else the outer faces, of all blocks together. Of several ranks the
// first gets it all; see GatherSurface.
struct OuterSurface {
  OuterSurface(const Run &run, const std::vector<Block> &blocks, const arete_execution &execution);
  // On any rank.
  bool HasFaces = false;

  vtkSmartPointer<vtkPolyData> Surface;
  // The input's id of each point; null where it is the point's own, or the input has blocks.
  vtkSmartPointer<vtkIdTypeArray> InputPoints;
};

// The cells, whose ids rise, with the points that they use.
vtkSmartPointer<vtkPolyData> ChosenCells(vtkPolyData *surface, vtkIdList *cells);

template <typename Wanted>
vtkSmartPointer<vtkPolyData> CellsWhere(vtkPolyData *surface, Wanted wanted) {
  vtkNew<vtkIdList> kept;
  for (vtkIdType cell = 0; cell < surface->GetNumberOfCells(); cell++)
    if (wanted(cell))
      kept->InsertNextId(cell);
  return ChosenCells(surface, kept);
}

// These replace the arrays that they change, so the surface may share them with an input.
// `original` has an entry for each point that the surface is to have.
void ReplacePoints(vtkPolyData *surface, const int64_t *original, vtkIdType count);
// The same where the points that it has come first.
void AppendCopiesOfPoints(vtkPolyData *surface, const int64_t *original, vtkIdType count);
// Extends the point arrays only. Whole numbers, being labels, are those of the first end.
void AppendMidpoints(vtkDataSet *surface, const int64_t *ends, vtkIdType count);
// `original` has an entry for each new polygon and strip, and counts from the first polygon.
void ReplaceFaces(vtkPolyData *surface, vtkCellArray *polygons, vtkCellArray *strips,
                  const int64_t *original);
// The same for all cells of a grid.
void ReplaceCells(vtkUnstructuredGrid *grid, vtkCellArray *triangles, const int64_t *original);

} // namespace arete

#endif
