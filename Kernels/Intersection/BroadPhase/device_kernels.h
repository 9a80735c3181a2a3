/* ParCube's pipeline: cell keys, a radix sort, pairs by index, a filter.
 *
 * Level l of the grid has every 2^l-th cut. A box belongs to the first level at which it spans two
 * cells at most, and visits the levels above. A pair counts on the higher level of its boxes, in
 * the cell where their overlap begins. */
#ifndef ARETE_INTERSECTION_DEVICE_KERNELS_H
#define ARETE_INTERSECTION_DEVICE_KERNELS_H

#include "Intersection/intervals.h"
#include "Parallel/Device/device.h"

enum { GRID_LEVELS = 32 };

/* A copy of the user's numbers, in their own type. */
typedef struct device_values {
  device_block *data;
  arete_type type;
  int64_t stride;
} device_values;

/* Where some boxes of one block go, among the bounds of all. */
typedef struct bounds_target {
  device_block *bounds;  /* [axis][lower, upper][box], in double */
  device_block *ignored; /* optional, of all boxes from `first` on */
  int64_t total, first, count;
  double padding;
} bounds_target;

/* A box of a part of the problem; see box_search.h. */
typedef struct device_entry {
  int32_t box, foreign;
} device_entry;

typedef struct device_boxes {
  int64_t count, first_other; /* the count, with one side */
  int dimensions;
  bool touching;
  device_block *cut_start; /* of each axis in `cuts`, and their end */
  device_block *cuts;
  device_block *entries; /* none for the whole problem */
  device_block *bounds;  /* as in bounds_target */
  device_block *cells;   /* the same, as cells of level 0 */
  device_block *level;   /* of each box */
  device_block *hits;    /* optional, by id: added to */
} device_boxes;

/* Cubes or spheres of one size. Each has one key, the cell of its lowest corner, and meets only
 * those in the cells next to it. */
typedef struct device_particles {
  int64_t count;
  device_values xyz;
  bool round, touching;
  double half, margin;     /* of their boxes */
  double radius, reach;    /* of spheres: they meet within that distance */
  double origin[3], scale; /* of the cells, whose outer ones have no end */
  int32_t cells[3];
  device_block *sorted, *cell_start, *first_pair; /* the kernels' own */
} device_particles;

/* The boxes in each cell of one level. */
typedef struct device_level {
  int level;
  int64_t entries, candidates;
  device_block *keys, *boxes;
  device_block *first_partner, *first_candidate; /* of each entry */
} device_level;

typedef struct device_pairs {
  device_block *pairs; /* of id_pair, each with first < second */
  int64_t count;
  device_block *gaps; /* optional */
} device_pairs;

typedef struct box_kernels {
  /* Without offsets each box has three points; without the connectivity too, two. */
  void (*bound_spanned)(context *ctx, const bounds_target *to, device_values xyz,
                        device_values offsets, device_values connectivity);
  void (*bound_around)(context *ctx, const bounds_target *to, device_values xyz,
                       device_values sizes, double common_size, bool spheres);
  void (*bound_column)(context *ctx, const bounds_target *to, int axis, device_values minimum,
                       device_values maximum);
  void (*gather_bounds)(context *ctx, const device_block *of_all, int64_t total,
                        const device_boxes *part);
  /* Sets cells and level, and marks the levels that have boxes. */
  void (*place_boxes)(context *ctx, const device_boxes *all, int32_t used[GRID_LEVELS]);
  /* Allocates the level's blocks, unless it would have more entries than `most`. */
  void (*sort_level)(context *ctx, const device_boxes *all, int64_t most, device_level *self);
  /* The pairs among some candidates. */
  device_pairs (*filter)(context *ctx, const device_boxes *all, const device_level *self,
                         int64_t first, int64_t count);

  /* Returns the number of candidates: infinite if rounding has made a box wider than a cell. */
  double (*sort_particles)(context *ctx, device_particles *self);
  int64_t (*count_particle_pairs)(context *ctx, device_particles *self, device_block *hits);
  void (*list_particle_pairs)(context *ctx, const device_particles *self, device_pairs *found);
} box_kernels;

#endif
