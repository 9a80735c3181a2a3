/* Which points of a mesh in blocks or pieces are one node. Points that coincide within one stay
 * apart, as the lips of a crack, unless another meets them there or they have the same id. */
#ifndef ARETE_COINCIDENCE_H
#define ARETE_COINCIDENCE_H

#include "Ranks/team.h"
#include "arete/elasticity.h"

bounds bounds_of_points(const arete_points *points);

/* On one rank. Sets the point that stands for each of those that are joined. */
bool join_points(context *ctx, const arete_mesh *mesh, int32_t *standing_for);

/* A node's label names one of its points. It is odd if the node may lie on several ranks. */
enum { NO_LABEL = -1, MAY_BE_SHARED = 1 };

static inline int64_t make_label(int rank, int64_t point) {
  return ((int64_t)rank << 31 | point) << 1;
}
static inline int32_t rank_in_label(int64_t label) { return (int32_t)(label >> 32); }
static inline int32_t point_in_label(int64_t label) { return (int32_t)(label >> 1 & INT32_MAX); }

/* On several ranks. A point that is not `used` by an element of its rank gets the label of one
 * that it is a copy of, or none. */
int64_t *label_points(context *ctx, const arete_mesh *mesh, const bool *used, arete_type precision);

#endif
