/* Where a solution on finite cells is wrong, and by how much. */
#ifndef ARETE_CELL_ERRORS_H
#define ARETE_CELL_ERRORS_H

#include "Fem/FiniteCells/cell_space.h"

typedef struct cell_error {
  /* Its parts of the relative errors of the energy and of the greatest deflection, which has a
   * sign. */
  double of_energy, of_deflection;
  double stress_error, rotation; /* their means over the cell */
  /* On the surface: the greatest von Mises stress, and the greatest traction that should not be
   * there. */
  double peak, defect;
  double scatter;      /* how far the smoothing moves that stress */
  double turn, strain; /* the greatest rotation against a cell beside it, and the peak's strain */
} cell_error;

/* A linear solution. */
typedef struct cell_problem {
  const double *u;
  double load_scale;            /* from the facets' forces to the operator's; 0 for a mode */
  const free_strain *expansion; /* optional */
  linear_map solve; /* inverts the operator; without it, the deflection's error is the energy's */
  bool with_stress; /* else nothing on the surface is found, nor the turn */
} cell_problem;

/* Of each cell. */
cell_error *estimate_cell_errors(context *ctx, const fem_operator *a, const cell_problem *given);

/* Of each cell: whether it, or one beside it, has a place where the stress has no bound. */
bool *find_singular_cells(context *ctx, const cell_space *space);

#endif
