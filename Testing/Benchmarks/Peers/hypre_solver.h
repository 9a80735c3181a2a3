/* PCG with BoomerAMG, on one rank. */
#ifndef ARETE_HYPRE_SOLVER_H
#define ARETE_HYPRE_SOLVER_H

#include "peer.h"

#include <HYPRE.h>
#include <HYPRE_krylov.h>
#include <HYPRE_parcsr_ls.h>

static inline HYPRE_ParVector make_vector(int size, const double *values) {
  HYPRE_IJVector vector = NULL;
  HYPRE_ParVector result = NULL;
  HYPRE_IJVectorCreate(MPI_COMM_WORLD, 0, size - 1, &vector);
  HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
  HYPRE_IJVectorInitialize(vector);
  if (values)
    HYPRE_IJVectorSetValues(vector, size, NULL, values);
  HYPRE_IJVectorAssemble(vector);
  HYPRE_IJVectorGetObject(vector, (void **)&result);
  return result;
}

static inline HYPRE_IJMatrix begin_matrix(int size) {
  HYPRE_IJMatrix matrix = NULL;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, 0, size - 1, 0, size - 1, &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(matrix);
  return matrix;
}

/* Sets up once, solves for each load, and prints the times. `amg` comes with the problem's
 * settings. */
static inline void solve(HYPRE_IJMatrix entries, HYPRE_Solver amg, double tolerance,
                         const HYPRE_ParVector *b, const HYPRE_ParVector *x, int count) {
  HYPRE_ParCSRMatrix matrix = NULL;
  HYPRE_Solver cg = NULL;
  HYPRE_IJMatrixAssemble(entries);
  HYPRE_IJMatrixGetObject(entries, (void **)&matrix);
  const double start = now();
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_ParCSRPCGSetTol(cg, tolerance);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  HYPRE_ParCSRPCGSetup(cg, matrix, b[0], x[0]);
  const double prepared = now();
  for (int i = 0; i < count; i++)
    require(!HYPRE_ParCSRPCGSolve(cg, matrix, b[i], x[i]), "hypre did not converge");
  int iterations = 0;
  HYPRE_ParCSRPCGGetNumIterations(cg, &iterations);
  printf("seconds %g\nsetup_seconds %g\niterations %d\n", now() - start, prepared - start,
         iterations);
}

#endif
