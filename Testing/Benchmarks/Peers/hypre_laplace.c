/* Times hypre on two loads, with BoomerAMG's default settings, which are made for this equation. */
#include "hypre_solver.h"
#include "sparse_system.h"

int main(int argc, char **argv) {
  sparse_system given = read_system(argc, argv);
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  HYPRE_IJMatrix matrix = begin_matrix(given.rows);
  for (int row = 0; row < given.rows; row++) {
    int length = given.start[row + 1] - given.start[row];
    HYPRE_IJMatrixSetValues(matrix, 1, &length, &row, given.column + given.start[row],
                            given.value + given.start[row]);
  }
  const HYPRE_ParVector b[2] = {make_vector(given.rows, given.loads),
                                make_vector(given.rows, given.loads + given.rows)};
  const HYPRE_ParVector x[2] = {make_vector(given.rows, NULL), make_vector(given.rows, NULL)};
  HYPRE_Solver amg = NULL;
  HYPRE_BoomerAMGCreate(&amg);
  solve(matrix, amg, 1e-8, b, x, 2);
  for (size_t side = 0; side < 2; side++)
    HYPRE_ParVectorGetValues(x[side], given.rows, NULL, given.loads + side * (size_t)given.rows);
  write_raw("hypre", given.loads, 2 * (size_t)given.rows, sizeof(double));
  free_system(&given);
  MPI_Finalize();
  return 0;
}
