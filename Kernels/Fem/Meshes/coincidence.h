/* Which points of a mesh in blocks or pieces are one node. Points that coincide within one stay
 * apart, as the lips of a crack, unless another meets them there or they have the same id. */
#ifndef ARETE_COINCIDENCE_H
#define ARETE_COINCIDENCE_H

#include "Parallel/Ranks/team.h"
#include "arete/elasticity.h"

/* Returns one point for all that coincide to rounding. */
int32_t *find_coincident(context *ctx, const arete_points *points);

/* On one rank. Joins more of the sets of points, and leaves each entry at its root. */
bool join_points(context *ctx, const arete_mesh *mesh, int32_t *standing_for);

/* A node's label names one of its points. It is odd if the node may lie on several ranks. */
enum { NO_LABEL = -1, MAY_BE_SHARED = 1 };

static inline int64_t make_label(int rank, int64_t point) {
  return ((int64_t)rank << 31 | point) << 1;
}
static inline int32_t rank_in_label(int64_t label) { return (int32_t)(label >> 32); }
static inline int32_t point_in_label(int64_t label) { return (int32_t)(label >> 1 & INT32_MAX); }

/* On several ranks. A point that is not `used` by an element of its rank gets the label of one
 * that it is a copy of, or none. `node` is the result of weld_cells. */
int64_t *label_points(context *ctx, const arete_mesh *mesh, const bool *used, const int32_t *node,
                      arete_type precision);

#endif
