/* The bodies that a space falls into, and sums over each of them on all threads and ranks. */
#ifndef ARETE_RIGID_BODIES_H
#define ARETE_RIGID_BODIES_H

#include "Fem/Rigid/rigid_body.h"

typedef struct rigid_bodies {
  int32_t *body_of; /* of each node */
  body *bodies;
  int32_t body_count;
} rigid_bodies;

/* Parts share faces, as number_parts finds them. Parts that share nodes, as at a hinge, make one
 * assembly. Without a hinge there are only the assemblies. */
bool find_rigid_bodies(context *ctx, const fem_space *space, const int32_t *part_of,
                       int32_t part_count, rigid_bodies *parts, rigid_bodies *assemblies);
/* Of each assembly. */
int32_t *find_largest_parts(context *ctx, const rigid_bodies *parts, int32_t assembly_count);
/* Marks those of the assemblies that have that share of the largest one's nodes. */
bool mark_main_parts(context *ctx, const fem_space *space, const int32_t *part_of,
                     int32_t part_count, double least_share, bool *is_main);

/* Sums a member of each body over the ranks. */
bool sum_bodies(context *ctx, body *bodies, int64_t count, size_t offset, size_t bytes);
#define SUM_BODIES(ctx, self, member)                                         \
  sum_bodies(ctx, (self)->bodies, (self)->body_count, offsetof(body, member), \
             sizeof(self)->bodies->member)

/* A pass over nodes or unknowns. It is cut into slices, each with its own numbers for every body,
 * so that no sum depends on the number of threads. */
typedef struct body_pass {
  const fem_space *space;
  const rigid_bodies *of;
  int64_t items;
  void (*work)(const struct body_pass *self, int64_t first, int64_t end, void *numbers);
  const void *source;
  int choice;
  int64_t slices, stride; /* set by run_pass */
} body_pass;

/* Returns [slices][stride] numbers, which are about as many as the items at most. */
double *run_pass(context *ctx, body_pass *self, int64_t numbers_a_body);

/* Adds what a pass finds to a member of each body, and sums that over the ranks. */
bool add_to_bodies(context *ctx, body_pass pass, size_t offset, size_t bytes);
#define ADD_TO_BODIES(ctx, member, bytes, ...) \
  add_to_bodies(ctx, (body_pass){__VA_ARGS__}, offsetof(body, member), bytes)

static inline double weight_of(const fem_space *space, int64_t node) {
  return space->node_weight ? space->node_weight[node] : 1;
}

/* Sets the `sum` of each body that has a free mode. A load has no weights. */
bool sum_moments(context *ctx, const fem_space *space, const rigid_bodies *self,
                 const double *field, bool is_load);

#endif
