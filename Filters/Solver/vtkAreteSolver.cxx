#include "Solver/vtkAreteSolver.h"

#include "Common/Outputs.h"

#include <vtkTable.h>

void vtkAreteSolver::ApplyTo(arete_solver_options &options) const {
  options.tolerance = this->Tolerance;
  options.maximum_iterations = this->MaximumIterations;
  options.residual_check = static_cast<arete_residual_check>(this->ResidualCheck);
  options.check_interval = this->CheckInterval;
  std::copy_n(this->CheckIntervalRange, 2, options.check_interval_range);
  options.skip_first_half = this->SkipFirstHalf;
  options.previous_iterations = this->PreviousIterations;
}

void vtkAreteSolver::Report(arete_convergence &convergence, vtkFieldData *fields,
                            vtkTable *history) {
  this->PreviousIterations = convergence.iterations;
  arete::AddField(fields, "Iterations", convergence.iterations);
  arete::AddField(fields, "Residual", convergence.residual);
  arete::AddField(fields, "Converged", static_cast<int>(convergence.converged));
  // The first row is the start, which is no check.
  arete::AddField(fields, "ResidualChecks", std::max(convergence.checks - 1, 0));
  history->AddColumn(arete::Adopt(convergence.check_iterations, "Iteration", convergence.checks));
  history->AddColumn(arete::Adopt(convergence.check_residuals, "Residual", convergence.checks));
}
