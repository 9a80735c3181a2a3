/* The levels of voxels on several ranks. Each rank coarsens its own subdomain, for as long as the
 * subdomains' faces lie on the coarser grid. That gives the levels of one rank, in pieces. */
#ifndef ARETE_SHARED_LEVELS_H
#define ARETE_SHARED_LEVELS_H

#include "Fem/Voxels/Levels/coarsen.h"
#include "Linear/Matrices/gathering.h"

/* Joins the coarse nodes that a shared fine node depends on, and sets the level's halo. For each
 * shared fine node, `support` has FACE_CORNERS coarse ones, in an order that all ranks agree on. */
enum { FACE_CORNERS = 4 };
bool share_coarse_nodes(context *ctx, const int32_t *support, voxel_level *coarse);

/* A level in pieces, and the whole of it. */
typedef struct gathered_level {
  gathering *nodes;
  int32_t *source; /* of each element of the whole: its place among those of all ranks */
} gathered_level;

/* Without the mass diagonal and the rotations. */
bool gather_level(context *ctx, const voxel_level *part, const exact_operator *exact,
                  voxel_level *whole, exact_operator *whole_exact, gathered_level *self);
bool gather_rotations(context *ctx, const gathered_level *self, const voxel_level *whole);

#endif
