/* Chooses the finite cells for a closed surface: solves, estimates the error, and splits cells
 * until the deflection and the peak stress are good enough. */
#ifndef ARETE_ELASTIC_REFINEMENT_H
#define ARETE_ELASTIC_REFINEMENT_H

#include "Elasticity/model.h"
#include "Fem/FiniteCells/cell_space.h"

typedef struct refinement {
  octree *tree;
  arena of_tree, of_model; /* they end with this block */
  double estimate;
  double halved_estimate;   /* when it last fell by half, */
  int32_t cells_at_halving; /* and the cells at that time */
  double peak;              /* of the stress, in the last round */
  bool peak_rose, peak_is_open;
  bool is_solved, is_rotated, was_reused;
  char warnings[2][sizeof((arete_status){0}).warnings]; /* up to the tree, and up to the set-up */
} refinement;

static inline bool needs_refinement(const arete_solid *solid,
                                    const arete_elasticity_options *options) {
  return solid->surface && options->resolution == 0;
}

/* Takes the place of set_up_model, apply_loads and prepare_solver, and for a linear analysis
 * that is no motion of that too. Cells that earlier loads have chosen stay if they meet the
 * tolerance for the new ones. Later memory that is to last goes where the model's does. */
bool refine_model(context *ctx, const arete_solid *solid, bool has_new_loads, elastic_model *model);

/* Marks the cells to split, and returns how many. `growth` is the factor by which their number may
 * grow. Sets the estimate. */
int64_t mark_cells(context *ctx, const elastic_model *model, double growth, bool *marked,
                   double *estimate);

#endif
