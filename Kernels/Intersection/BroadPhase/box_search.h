/* The search divides a problem, the pairs within one group of boxes or between two, until a sweep
 * along one axis is cheap. A sample of the problem decides how (box_plan.c):
 *
 * - A cut deals the boxes into slabs along one axis. A box enters each slab that it overlaps, and
 *   is foreign in all but the first. Two boxes that are foreign along the same axis have met in an
 *   earlier slab, so each pair is found once.
 * - Where long boxes would enter too many slabs, they are parted from the short ones.
 *
 * The first divisions read the user's data and give the threads their jobs. A job copies its boxes
 * to float. Rounding never reverses an order, so only ties go back to double. */
#ifndef ARETE_BOX_SEARCH_H
#define ARETE_BOX_SEARCH_H

#include "Intersection/BroadPhase/device_kernels.h"
#include "Intersection/box_set.h"

/* Sets `keep` to whether the objects in each pair of boxes meet. At most NARROW_BATCH. */
typedef void narrow_phase_function(const void *objects, const id_pair *pairs, int count,
                                   uint8_t *keep);
enum { NARROW_BATCH = 1024 };

typedef struct pair_run {
  const id_pair *pairs; /* each with first < second */
  int64_t count;
  const void *chunk; /* that holds them */
  /* In place of the pairs, for spheres of one size that have many: the ids of a column, and then
   * its hits. That halves the list, and each centre is fetched once for all its gaps. */
  const int32_t *column;
  int32_t column_length;
} pair_run;

/* A hit is a position in a column, with the steps to its partner in the upper half. */
static inline id_pair positions_in_hit(int32_t hit) {
  return (id_pair){hit & 0xffff, (hit & 0xffff) + (hit >> 16)};
}

static inline id_pair pair_in_column(const int32_t *ids, int32_t hit) {
  const int32_t a = ids[positions_in_hit(hit).first], b = ids[positions_in_hit(hit).second];
  return (id_pair){a < b ? a : b, a < b ? b : a};
}

/* For objects that the device can bound by itself, and rule out most pairs of. */
typedef struct objects_on_device {
  device_block *(*bound)(context *ctx, void *self);                 /* as in bounds_target */
  device_pairs (*sift)(context *ctx, void *self, device_pairs all); /* uses them up */
  void *self;
} objects_on_device;

typedef struct box_search {
  const box_set *set;
  narrow_phase_function *narrow_phase; /* optional; it also gets the boxes that only nearly meet */
  const void *objects;
  objects_on_device on_device; /* optional */
  bool list_pairs;
  double most_pairs;    /* past these the search fails... */
  const char *too_many; /* ...with this message */
  int32_t *counts;      /* optional: added to, for each box */
  int32_t *clusters;    /* optional: disjoint sets, joined for each pair */
  int64_t pair_count, comparisons;
  list runs;   /* of pair_run, in an order that does not depend on the threads */
  list chunks; /* of pointers: the memory of the runs */
  /* Of device_pairs, if that is allowed: they come before the runs. */
  bool may_list_on_device;
  list device_runs;
  device_block *bounds, *hits; /* of all boxes, during a search on the device */
} box_search;

bool search_boxes(context *ctx, box_search *search);
void release_runs(context *ctx, box_search *search);

#endif
