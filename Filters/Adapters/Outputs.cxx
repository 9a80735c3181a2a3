#include "Outputs.h"

#include <vtkTable.h>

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

void AddConvergence(arete_convergence &convergence, vtkFieldData *fields, vtkTable *table) {
  AddField(fields, "Iterations", convergence.iterations);
  AddField(fields, "Residual", convergence.residual);
  AddField(fields, "Converged", static_cast<int>(convergence.converged));
  // The first row is the start, which is no check.
  AddField(fields, "ResidualChecks", std::max(convergence.checks - 1, 0));
  table->AddColumn(Adopt(convergence.check_iterations, "Iteration", convergence.checks));
  table->AddColumn(Adopt(convergence.check_residuals, "Residual", convergence.checks));
}

} // namespace arete
