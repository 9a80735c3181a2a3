/* Times CHOLMOD's analysis, factorization and solve, with its default settings. */
#include "sparse_system.h"

#include <cholmod.h>

int main(int argc, char **argv) {
  sparse_system given = read_system(argc, argv);
  const size_t rows = (size_t)given.rows, sides = (size_t)given.sides;
  cholmod_common common;
  cholmod_start(&common);
  cholmod_sparse matrix = {.nrow = rows,
                           .ncol = rows,
                           .nzmax = (size_t)given.start[rows],
                           .p = given.start,
                           .i = given.column,
                           .x = given.value,
                           .stype = 1,
                           .itype = CHOLMOD_INT,
                           .xtype = CHOLMOD_REAL,
                           .sorted = 1,
                           .packed = 1};
  cholmod_dense loads = {.nrow = rows,
                         .ncol = sides,
                         .nzmax = sides * rows,
                         .d = rows,
                         .x = given.loads,
                         .xtype = CHOLMOD_REAL};
  const double start = now();
  cholmod_factor *factor = cholmod_analyze(&matrix, &common);
  require(cholmod_factorize(&matrix, factor, &common), "CHOLMOD failed");
  const cholmod_dense *solution = cholmod_solve(CHOLMOD_A, factor, &loads, &common);
  printf("seconds %g\n", now() - start);
  write_raw("cholmod", solution->x, sides * rows, sizeof(double));
  free_system(&given);
  return 0;
}
