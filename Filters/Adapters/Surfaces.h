// The surface of any data, and changes to it that carry its arrays along.
#ifndef Arete_Surfaces_h
#define Arete_Surfaces_h

#include "../Ranks/Team.h"

#include <vtkIdTypeArray.h>
#include <vtkPolyData.h>

#include <cstdint>
#include <string>

namespace arete {

// Polygonal data as it is; else the outer faces, of all blocks together. Of several ranks the
// first gets it all; see GatherSurface.
struct OuterSurface {
  OuterSurface(const Team &team, vtkDataObject *input, const std::string &filter,
               const arete_execution &execution);

  vtkSmartPointer<vtkPolyData> Surface;
  // The input's id of each point; null where it is the point's own, or the input has blocks.
  vtkSmartPointer<vtkIdTypeArray> InputPoints;
};

// The cells, whose ids rise, with the points that they use.
vtkSmartPointer<vtkPolyData> ChosenCells(vtkPolyData *surface, vtkIdList *cells);

// These replace the arrays that they change, so the surface may share them with an input.
// `original` has an entry for each point that the surface is to have.
void AppendCopiesOfPoints(vtkPolyData *surface, const int64_t *original, vtkIdType count);
// Extends the point arrays only. Whole numbers, being labels, are those of the first end.
void AppendMidpoints(vtkPolyData *surface, const int64_t *ends, vtkIdType count);
// `original` has an entry for each new polygon and strip, and counts from the first polygon.
void ReplaceFaces(vtkPolyData *surface, vtkCellArray *polygons, vtkCellArray *strips,
                  const int64_t *original);

} // namespace arete

#endif
