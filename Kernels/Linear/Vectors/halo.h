/* Vectors on several ranks. A rank has the entries of all nodes that its elements touch, and ranks
 * that share a node hold the same values there. A rank's matrix is its own elements' part of the
 * whole, so a product is complete once the shared entries are summed.
 *
 * A NULL halo stands for one rank, and then these do nothing. */
#ifndef ARETE_HALO_H
#define ARETE_HALO_H

#include "Linear/Vectors/placement.h"
#include "Parallel/Ranks/sharing.h"

typedef struct halo {
  sharing *nodes;
  int components;
  listed_entries shared, copies;
  double *values[2]; /* scratch */
} halo;

/* Uses up the list of candidates. */
halo *new_halo(context *ctx, int64_t node_count, list *candidates, int components);
void release_halo(context *ctx, halo *self);

static inline const sharing *nodes_in(const halo *self) { return self ? self->nodes : NULL; }
static inline bool owns_unknown(const halo *self, int64_t unknown) {
  return !self || owns(self->nodes, unknown / self->components);
}
static inline int64_t total_size(const halo *self, int64_t own) {
  return self ? self->components * self->nodes->total : own;
}

void sum_shared(context *ctx, halo *self, vector v);
/* Leaves each entry with its owner alone, as a rank's part of a sum. */
void clear_copies(context *ctx, halo *self, vector v);
void copy_from_owners(context *ctx, halo *self, vector v);
/* From this rank's a . b, over all its entries, to that of all ranks. */
double complete_dot(context *ctx, halo *self, vector a, vector b, double own);

static inline void apply_and_sum(context *ctx, linear_map map, halo *shared, vector x, vector y) {
  apply_map(ctx, map, x, y);
  sum_shared(ctx, shared, y);
}

#endif
