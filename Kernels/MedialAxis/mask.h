/* The inside samples as bits, cropped to their bounds and padded, and for each of them the way to
 * the nearest sample outside. A sample's number in this box is its place. */
#ifndef ARETE_MASK_H
#define ARETE_MASK_H

#include "Core/sparse_index.h"
#include "Skeleton/distance_transform.h"
#include "Skeleton/skeleton.h"

enum { LONGEST_SIDE = 32000, WORDS_A_TASK = 4096 };

/* In samples. */
typedef struct reach {
  int16_t at[3];
} reach;

typedef struct sample_mask {
  frame frame;
  int64_t size[3], stride[3], places; /* a row is a whole number of the index's words */
  int64_t corner[3];                  /* the image's sample at place 0 */
  sparse_index index;
  int64_t count;
  reach *nearest; /* by rank */
} sample_mask;

/* Sets all but `nearest`. */
bool threshold_image(context *ctx, const arete_image *image, double lowest, double highest,
                     sample_mask *mask);
/* The exact Euclidean feature transform. It visits inside samples only. */
bool find_nearest_outside(context *ctx, sample_mask *mask);

static inline vec3 reach_in_frame(const sample_mask *mask, reach way) {
  return index_to_frame(&mask->frame, make3(way.at[0], way.at[1], way.at[2]));
}

/* The first half of the empty word belongs to the end of the row before. */
static inline vec3 place_in_frame(const sample_mask *mask, int64_t place) {
  const int64_t row = (place - 16) / mask->size[0], z = row / mask->size[1];
  return index_to_frame(&mask->frame, make3((double)(place - row * mask->size[0] + mask->corner[0]),
                                            (double)(row - z * mask->size[1] + mask->corner[1]),
                                            (double)(z + mask->corner[2])));
}

/* One of the 2 x 2 x 2 places from this one on. */
static inline int64_t corner_place(const sample_mask *mask, int64_t place, int corner) {
  return place + (corner & 1) + (corner >> 1 & 1) * mask->stride[1] +
         (corner >> 2) * mask->stride[2];
}

/* For a sample of the image, or beyond it. */
static inline bool is_inside(const sample_mask *mask, const int64_t sample[3]) {
  int64_t place = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t at = sample[axis] - mask->corner[axis];
    if (at < 0 || at >= mask->size[axis])
      return false;
    place += at * mask->stride[axis];
  }
  return index_has(&mask->index, place);
}

/* The distance from an inside sample to the nearest one outside; 0 outside. */
static inline double depth_at(const sample_mask *mask, int64_t place) {
  const int32_t rank = index_find(&mask->index, place);
  return rank < 0 ? 0 : length3(reach_in_frame(mask, mask->nearest[rank]));
}

/* Loops over the places of the set bits of one word. */
#define EACH_PLACE(place, word, bits)    \
  for (int64_t rest = (bits), place = 0; \
       rest && ((place) = 32 * (word) + __builtin_ctzll(rest), 1); rest &= rest - 1)

/* The radius of the largest ball around a position in the frame; 0 outside. */
double radius_at(const sample_mask *mask, vec3 position);

/* Prunes, centres and smooths the curves, and ends each where its last ball touches the tip. */
bool finish_curves(context *ctx, const sample_mask *mask, double pruning, skeleton *graph);

/* Bit i is set where lowest <= values[i] <= highest, for a whole number of words. */
typedef void pack_function(const double *values, int64_t words, double lowest, double highest,
                           uint32_t *bits);
ISA_DECLARE(pack_function, pack_inside);

typedef struct run_buffers {
  int32_t *rank, *site;
  float *squared;
  reach *before;
  parabola *hull;
} run_buffers;

/* Transforms the runs along an axis that start in these words. */
typedef void runs_function(const sample_mask *mask, int axis, int64_t first, int64_t end,
                           run_buffers own);
ISA_DECLARE(runs_function, transform_runs);

#endif
