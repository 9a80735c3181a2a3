/* A grid in subdomains, one a rank. */
#ifndef ARETE_SUBDOMAINS_H
#define ARETE_SUBDOMAINS_H

#include "Core/extents.h"
#include "Parallel/Ranks/team.h"

/* Who sends what to whom; see arete_move_samples. */
typedef struct subdomain_move {
  struct subdomain *parts; /* of each rank */
  arete_extent present;
  bool overlay; /* where several ranks own a sample, one of all zeros gives way */
} subdomain_move;

bool plan_move(context *ctx, arete_extent present, arete_extent own, arete_extent wanted,
               subdomain_move *self);
/* Returns the wanted samples. Those that no rank owns are zeros. */
void *move_samples(context *ctx, const subdomain_move *self, const void *source, size_t size);

/* The work in each cube of `edge` samples, with x running fastest. */
typedef struct workload {
  int64_t size[3], edge, cubes[3];
  double *weight;
} workload;

/* With an edge that is a power of two, so that subdomains of whole cubes can be coarsened apart,
 * but small enough for a balance. Each cube starts with a small weight for its volume. */
bool begin_workload(context *ctx, const int64_t size[3], workload *self);
/* Sums the ranks' weights, and returns this rank's subdomain, which may be empty. */
arete_extent balance_subdomains(context *ctx, workload *self);

static inline double *weight_at(const workload *self, int64_t x, int64_t y, int64_t z) {
  return &self->weight[x / self->edge +
                       self->cubes[0] * (y / self->edge + self->cubes[1] * (z / self->edge))];
}

/* The same, into an array whose other samples stay as they are. */
bool move_into(context *ctx, const subdomain_move *self, const void *source, void *target,
               size_t size);

#endif
