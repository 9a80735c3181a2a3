/* Iterative refinement of a direct solve, for a system so ill-conditioned that the rounding of the
 * factorized matrix shows in the solution. The system's own product should be more exact.
 *
 * Merely rounding the solution of such a system leaves a residual far above any tolerance. Below
 * that floor the relative size of the next correction stands for the residual. */
#ifndef ARETE_REFINEMENT_H
#define ARETE_REFINEMENT_H

#include "Linear/Krylov/krylov.h"

/* From x = 0. The preconditioner is the factor, and all maps get vectors in double on the host.
 * False on an error only. */
bool solve_by_refinement(context *ctx, const linear_system *system, vector b, vector x,
                         const arete_solver_options *options, arete_convergence *report);

#endif
