/* The parts of the search that box_search.h describes. */
#ifndef ARETE_BOX_PROBLEM_H
#define ARETE_BOX_PROBLEM_H

#include "Intersection/BroadPhase/box_search.h"

typedef struct __attribute__((packed)) entry {
  int32_t box;     /* its id, or its place in a copy */
  uint8_t foreign; /* a bit for each axis */
} entry;

/* In ascending order. Without entries, these are the boxes from `first` on. */
typedef struct box_group {
  const entry *entries;
  int32_t first, count;
} box_group;

static inline entry entry_at(const box_group *group, int64_t index) {
  return group->entries ? group->entries[index] : (entry){group->first + (int32_t)index, 0};
}

static inline box_group part_of(box_group group, int64_t start, int64_t end) {
  return (box_group){group.entries ? group.entries + start : NULL, group.first + (int32_t)start,
                     (int32_t)(end - start)};
}

/* The pairs within side 0, or those between the two sides. */
typedef struct box_problem {
  int sides;
  box_group side[2];
} box_problem;

static inline int64_t box_count(const box_problem *problem) {
  return (int64_t)problem->side[0].count + (problem->sides == 2 ? problem->side[1].count : 0);
}

static inline double possible_pairs(const box_problem *problem) {
  const double count = problem->side[0].count;
  return count * (problem->sides == 2 ? problem->side[1].count : (count - 1) / 2);
}

/* Resizes a buffer whose contents are no longer needed. */
static inline void *reuse(context *ctx, list *buffer, int64_t count, size_t size) {
  buffer->count = 0;
  return list_extend(ctx, buffer, count * (int64_t)size, 1);
}

/* ---- Reading: box_read_simd.c ---- */

/* A coordinate becomes the float nearest to (coordinate - origin) * scale, a power of two. */
typedef struct box_frame {
  double origin[MAXIMUM_AXES], scale[MAXIMUM_AXES];
} box_frame;

typedef struct box_record {
  int32_t id;
  float bounds[][2]; /* the lower and the upper one, along each axis */
} box_record;

/* It may have unused places, which repeat a box. */
typedef struct box_copy {
  char *records;
  int dimensions;
  int32_t count;
  unsigned rounded; /* a bit for each axis along which equal floats may stand for unequal doubles */
} box_copy;

static inline size_t record_size(int dimensions) {
  return sizeof(box_record) + (size_t)dimensions * 2 * sizeof(float);
}

static inline box_record *record_at(const box_copy *copy, int64_t place) {
  return (box_record *)(copy->records + (size_t)place * record_size(copy->dimensions));
}

/* Up to BOX_BATCH boxes of the group, from `start` on. Returns how many. */
typedef int read_boxes_function(const box_set *set, const box_group *group, int64_t start,
                                box_batch *batch);
ISA_DECLARE(read_boxes_function, read_boxes);

/* The same along one axis, as floats. */
typedef int read_axis_function(const box_set *set, const box_frame *frame, const box_group *group,
                               int64_t start, int axis, float lower[BOX_BATCH],
                               float upper[BOX_BATCH]);
ISA_DECLARE(read_axis_function, read_axis);

/* ---- Planning: box_plan.c ---- */

/* LEAF_BOXES are swept within the second-level cache. */
enum { MAXIMUM_SLABS = 256, LARGEST_SAMPLE = 2048, LEAF_BOXES = 8192 };

typedef enum division { NO_DIVISION, BY_PLACE, BY_LENGTH } division;

typedef struct box_plan {
  division division;
  int axis, groups;
  float cuts[MAXIMUM_SLABS]; /* where each slab ends; the last at infinity */
  float longest_short;
  int sweep_axis;
  bool blurred; /* float is too coarse here: the boxes need a frame of their own */
} box_plan;

box_group sample_group(const box_group *group, int64_t wanted, entry *entries);
/* `entries` has room for 2 LARGEST_SAMPLE. */
box_problem pick_sample(const box_problem *problem, entry *entries);
box_frame fit_frame(const context *ctx, const box_set *set, const box_group *group);
/* The sample's boxes are in the copy. */
bool plan_division(context *ctx, const box_problem *problem, const box_problem *sample,
                   const box_copy *copy, int most_slabs, list *scratch, box_plan *plan);

/* ---- Dividing: box_divide_simd.c ---- */

/* The groups that a box enters; none if it takes no part. */
typedef struct slab_span {
  uint8_t first, last;
} slab_span;

/* A copy keeps the boxes that start in one slab together, in pages of this many. */
enum { PAGE_BOXES = 64 };

/* Appends the boxes that take part to the copy, which needs room for a page a slab besides. Returns
 * them as a group, held by `entries`, and their spans. */
typedef box_group copy_boxes_function(const box_set *set, const box_frame *frame,
                                      const box_plan *plan, const box_group *group, box_copy *copy,
                                      entry *entries, slab_span *spans);
ISA_DECLARE(copy_boxes_function, copy_boxes);

/* Where the entries point: into the copy or, without one, at the set. */
typedef struct box_source {
  const box_copy *copy;
  const box_set *set;
  const box_frame *frame;
  slab_span *spans; /* if they are known already */
} box_source;

typedef struct divided_group {
  entry *entries;
  int64_t start[MAXIMUM_SLABS + 1];
} divided_group;

/* The entries go into `storage`. Without a copy this uses all threads. */
typedef bool divide_group_function(context *ctx, const box_source *source, const box_plan *plan,
                                   const box_group *group, list *scratch, list *storage,
                                   divided_group *result);
ISA_DECLARE(divide_group_function, divide_group);

/* ---- Sweeping: box_sweep_simd.c, box_hits_simd.c and box_hits.c ---- */

enum { SWEEP_STEP = 16, STEPS_AT_ONCE = 1024 };

/* In a step, box `a` of a sweep is tested against the boxes from `b` on. Bit i of `meet` says that
 * it meets box b + i, and bit SWEEP_STEP + i that they only tie in float. */
typedef struct sweep_steps {
  int32_t a[STEPS_AT_ONCE + MAXIMUM_LANES], b[STEPS_AT_ONCE + MAXIMUM_LANES],
      meet[STEPS_AT_ONCE + MAXIMUM_LANES];
} sweep_steps;

/* One thread's way from hits to results. */
typedef struct hit_sink {
  context *ctx;
  box_search *search;
  double progress;
  list *runs;    /* of the present job */
  list chunks;   /* of pointers */
  id_pair *next; /* in the last chunk... */
  int64_t room;  /* ...which has this much left */
} hit_sink;

/* Any boxes in double, as [box][axis][lower, upper]. Quickest where the ids ascend. */
void read_rows(const context *ctx, const box_set *set, const int32_t *ids, int64_t count,
               double *rows);
/* The verdict in double, on one pair. */
bool pair_meets(const hit_sink *sink, id_pair pair);
/* False if they are too many. */
bool add_to_pair_count(context *ctx, box_search *search, int64_t count);
/* Everything but the counts of the boxes. */
bool deliver_pairs(hit_sink *sink, const id_pair *pairs, int count);
/* The same for a search that lists pairs and joins no clusters; see pair_run. */
bool deliver_column(hit_sink *sink, const int32_t *ids, int32_t length, const int32_t *hits,
                    int count);

/* A copy, with its boxes in double once ties have proved common. */
typedef struct working_copy {
  box_copy copy;
  int32_t *hits; /* of each place */
  int64_t ties;
  const double *exact;
  list *exact_storage;
} working_copy;

/* Sets *swept, unless that would take more than `most_tests`. */
typedef bool sweep_function(hit_sink *sink, working_copy *boxes, const box_problem *problem,
                            int axis, double most_tests, list *scratch, bool *swept);
ISA_DECLARE(sweep_function, sweep_boxes);

/* In the order of a sweep, where the boxes that meet lie close together. */
typedef struct swept_boxes {
  int32_t *places; /* in the copy */
  int32_t *ids, *hits;
} swept_boxes;

/* Clears the bits of the ties, and of those hits among them that double does not confirm. */
bool settle_ties(const hit_sink *sink, working_copy *boxes, const int32_t *places,
                 sweep_steps *steps, int count);
/* Of the first `count` steps. */
typedef bool record_hits_function(hit_sink *sink, working_copy *boxes, swept_boxes swept,
                                  sweep_steps *steps, int count);
ISA_DECLARE(record_hits_function, record_hits);

/* ---- Sets with too many pairs to find them one by one: dense_sets.c ---- */

/* The share of the pairs in a small sample whose closed boxes meet. */
double sampled_share_of_pairs(const context *ctx, const box_set *set);

typedef enum dense_set { MIXED_SET, ALL_MEET, NONE_MEET } dense_set;
/* What the bounds of all boxes together prove. Reads every box. */
dense_set classify_dense_set(const context *ctx, const box_set *set);

/* ---- On the device: device_boxes.c and grid_cuts.c ---- */

/* A grid for a problem whose entries are ids. Along an axis its cells hold equally many boxes, and
 * are longer than most. The cuts of axis a are those from start[a] to start[a + 1], ascending. */
double *plan_grid_cuts(context *ctx, const box_set *set, const box_problem *problem,
                       int32_t start[MAXIMUM_AXES + 1]);

#endif
