/* Builds the next coarser level: first its elements and nodes, then its Galerkin operator. */
#ifndef ARETE_COARSEN_H
#define ARETE_COARSEN_H

#include "Fem/Voxels/Levels/voxel_level.h"

typedef struct coarsening {
  int halved[3];   /* 1 along the axes that are coarsened */
  groups children; /* of each coarse element */
} coarsening;

static inline fine_elements view_of_children(const voxel_level *fine, const coarsening *step) {
  return (fine_elements){{step->halved[0], step->halved[1], step->halved[2]},
                         (const int32_t *)fine->cell,
                         (const int32_t *)fine->node,
                         8,
                         1,
                         step->children.start,
                         step->children.items};
}

/* The axes along which an element lies in the last cell of a periodic grid of odd size, as bits.
 * There it has no sibling, and fills its parent, whose far corners must be the grid's first. */
static inline int lone_axes(const voxel_level *fine, const coarsening *step, int32_t element) {
  int lone = 0;
  for (int axis = 0; fine->periodic && axis < 3; axis++)
    lone |= (step->halved[axis] && fine->size[axis] % 2 &&
             fine->cell[element][axis] == fine->size[axis] - 1)
            << axis;
  return lone;
}

static inline coarsening without_axes(coarsening step, int axes) {
  for (int axis = 0; axis < 3; axis++)
    step.halved[axis] &= !(axes >> axis & 1);
  return step;
}

/* Where along an axis of its parent, in [0, 1], the position t of a child lies. */
static inline double place_in_parent(const coarsening *step, int octant, int axis, double t) {
  return step->halved[axis] ? ((octant >> axis & 1) + t) / 2 : t;
}

/* Sets the coarse level's grid and law. */
void choose_axes(const voxel_level *fine, voxel_level *coarse, coarsening *step);
/* Whether this rank's subdomain begins on the next coarser grid. */
bool can_coarsen(const voxel_level *fine);
bool coarsen_elements(context *ctx, const voxel_level *fine, voxel_level *coarse, coarsening *step);

/* A level's operator in double. Rounding to float would swamp the bending of slender parts on the
 * coarsest level, so each level is derived from this, and not from what the cycle uses. */
typedef struct exact_operator {
  double (*weights[2])[HEX_POINTS]; /* for each of the level's moduli */
  hex_matrix *matrices;
} exact_operator;

bool coarsen_operator(context *ctx, const exact_operator *fine, const coarsening *step,
                      voxel_level *coarse, exact_operator *result);

void tabulate_galerkin(const voxel_level *fine, const coarsening *step, galerkin_tables *tables);

/* ---- Both, on the device ---- */

static inline bool is_set_up_on_device(const voxel_level *level) {
  return level->copy && level->copy->cell;
}

/* With the mass and the rotations, and with room for forces of that precision. */
bool coarsen_on_device(context *ctx, const voxel_level *fine, precision kind, voxel_level *coarse);
/* These give the host such a level's own arrays, but not those that lead to the finer one. */
bool fetch_elements(context *ctx, voxel_level *level);
bool fetch_operator(context *ctx, voxel_level *level, exact_operator *exact);

/* Parts of coarsen_operator, for a level that comes from elsewhere. The first leaves the exact
 * matrices alone. */
bool allocate_operator(context *ctx, int32_t matrices, voxel_level *level, exact_operator *exact);
void narrow_element(const exact_operator *exact, int32_t element, const voxel_level *level);
void find_uniform(context *ctx, const exact_operator *exact, voxel_level *level);

#endif
