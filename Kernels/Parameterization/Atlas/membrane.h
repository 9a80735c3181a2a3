/* A patch's weighted Laplacian with its solver, and the maps that are made with it. */
#ifndef ARETE_MEMBRANE_H
#define ARETE_MEMBRANE_H

#include "Linear/Multigrid/amg.h"
#include "Parameterization/Atlas/patch.h"
#include "Parameterization/Atlas/small_factor.h"

typedef struct membrane {
  patch *patch;
  csr matrix;
  const bool *held;    /* of each vertex; if NULL, the first is on a spring */
  small_factor factor; /* or else, for a large patch: */
  amg *hierarchy;
  vector narrow[2];
} membrane;

bool create_membrane(context *ctx, patch *of, membrane *self);
void release_membrane(context *ctx, membrane *self);

/* The weight of a half-edge in its own triangle. */
static inline double half_cotangent(const patch *self, int32_t edge) {
  const rest_shape *own = &self->rest[edge / 3];
  return -dot2(rest_edge(own, (edge + 1) % 3), rest_edge(own, (edge + 2) % 3)) / (4 * own->area);
}

/* Sets the matrix and its solver. `stiffness` is of each triangle, or NULL for 1. `along_border` is
 * added to the weight of the border's edges. */
bool stiffen_membrane(context *ctx, membrane *self, const float *stiffness, double along_border);
/* Exact for a small patch, and one cycle of multigrid for a large one. */
void precondition(context *ctx, const membrane *self, const uv_pair *load, uv_pair *solution);
/* In place. */
bool solve_membrane(context *ctx, const membrane *self, double tolerance, uv_pair *values);

/* ---- unfold.c ---- */

/* The logarithm of the scale, in u, of the conformal map that keeps the lengths of the outer
 * border. The patch must be a disk, perhaps with holes. */
uv_pair *find_conformal_scale(context *ctx, membrane *self);
/* Sets the places that come nearest to turning each triangle as that map does, without scaling. */
bool unfold(context *ctx, membrane *self, const uv_pair *scale);

/* ---- relax.c ---- */

/* Lowers the distortion, and sets `stretch`: infinite if a triangle stays flipped. It may give up
 * early on a stretch that will not come down to the goal. The matrix must have a stiffness of 1. */
bool relax(context *ctx, membrane *self, double goal, int most_steps);
/* Sets `stretch` in the same way. */
void measure_stretch(context *ctx, patch *self);

/* ---- overlap.c ---- */

/* Makes the stretch infinite if an overlap remains. Without a membrane it only parts what touches.
 */
bool remove_overlap(context *ctx, patch *own, const membrane *skin, double goal, int steps);

#endif
