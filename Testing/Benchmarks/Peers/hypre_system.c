/* Times hypre. BoomerAMG's default settings are made for Laplace's equation; for elasticity, three
 * more arguments give the unknowns of a node, the strength threshold and the aggressive levels. */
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
  require(given.sides <= 2, "at most two loads");
  const size_t rows = (size_t)given.rows, sides = (size_t)given.sides;
  HYPRE_ParVector b[2] = {0}, x[2] = {0};
  for (size_t side = 0; side < sides; side++) {
    b[side] = make_vector(given.rows, given.loads + side * rows);
    x[side] = make_vector(given.rows, NULL);
  }
  HYPRE_Solver amg = NULL;
  HYPRE_BoomerAMGCreate(&amg);
  if (argc == 7) {
    HYPRE_BoomerAMGSetNumFunctions(amg, (int)strtol(argv[4], NULL, 10));
    HYPRE_BoomerAMGSetStrongThreshold(amg, strtod(argv[5], NULL));
    HYPRE_BoomerAMGSetAggNumLevels(amg, (int)strtol(argv[6], NULL, 10));
  }
  solve(matrix, amg, argc == 7 ? 1e-6 : 1e-8, b, x, given.sides);
  for (size_t side = 0; side < sides; side++)
    HYPRE_ParVectorGetValues(x[side], given.rows, NULL, given.loads + side * rows);
  write_raw("hypre", given.loads, sides * rows, sizeof(double));
  free_system(&given);
  MPI_Finalize();
  return 0;
}
