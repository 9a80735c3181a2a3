#include "Outputs.h"

namespace arete {

vtkSmartPointer<vtkCellArray> AdoptCells(int64_t *&offsets, int64_t *&connectivity,
                                         vtkIdType count) {
  auto cells = vtkSmartPointer<vtkCellArray>::New();
  if (count > 0) {
    const vtkIdType ids = offsets[count];
    cells->SetData(Adopt(offsets, nullptr, count + 1), Adopt(connectivity, nullptr, ids));
  }
  return cells;
}

} // namespace arete
