/* Where a solution on finite cells is wrong, and by how much. */
#ifndef ARETE_CELL_ERRORS_H
#define ARETE_CELL_ERRORS_H

#include "Fem/FiniteCells/cell_space.h"

typedef struct cell_error {
  /* Its parts of the relative errors of the energy and of the greatest deflection, which has a
   * sign. */
  double of_energy, of_deflection;
  /* On the surface: the greatest von Mises stress, and the greatest traction that should not be
   * there. */
  double peak, defect;
  double scatter;      /* how far the smoothing moves that stress */
  double turn, strain; /* the greatest rotation against a cell beside it, and the peak's strain */
} cell_error;

/* Of each cell, for a linear solution. `solve` inverts the operator; without one, the deflection's
 * error is the energy's. */
cell_error *estimate_cell_errors(context *ctx, const fem_operator *a, linear_map solve,
                                 const double *u, double force_unit);

/* Of each cell: whether it, or one beside it, has a place where the stress has no bound. */
bool *find_singular_cells(context *ctx, const cell_space *space);

#endif
