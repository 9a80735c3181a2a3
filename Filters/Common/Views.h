// Kernel views of VTK data. Memory is borrowed where its layout fits, and copied where not.
#ifndef Arete_Views_h
#define Arete_Views_h

#include "arete/core.h"

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <vector>

class vtkCellArray;
class vtkDataSet;
class vtkPolyData;

namespace arete {

// Keeps the copies alive for as long as the views are used.
class Views {
public:
  arete_values Values(vtkDataArray *array, int component = 0);
  // Keeps the array. No data for null, but some for an array that is empty on this rank.
  arete_values ValuesOrNone(vtkDataArray *array);
  arete_points Points(vtkDataSet *data);
  arete_cells Cells(vtkCellArray *cells);
  arete_surface Surface(vtkPolyData *data);
  vtkDataArray *Keep(vtkDataArray *array) { return this->Copies.emplace_back(array); }

private:
  std::vector<vtkSmartPointer<vtkDataArray>> Copies;
};

inline int64_t OffsetOf(const arete_cells &cells, int64_t cell) {
  return cells.type == ARETE_INT32 ? static_cast<const int32_t *>(cells.offsets)[cell]
                                   : static_cast<const int64_t *>(cells.offsets)[cell];
}

inline int64_t PointAt(const arete_cells &cells, int64_t offset) {
  return cells.type == ARETE_INT32 ? static_cast<const int32_t *>(cells.connectivity)[offset]
                                   : static_cast<const int64_t *>(cells.connectivity)[offset];
}

} // namespace arete

#endif
