/* The inside samples as bits, cropped to their bounds and padded, and for each of them the way to
 * the nearest sample outside. A sample's number in this box is its place.
 *
 * A sparse mask leaves out the words that lie far from the shape. Places then still rise in scan
 * order and are consecutive along x, but a step along y or z is looked up. */
#ifndef ARETE_MASK_H
#define ARETE_MASK_H

#include "Core/sparse_index.h"
#include "Skeleton/distance_transform.h"
#include "Skeleton/skeleton.h"

enum { LONGEST_SIDE = 32000, WORDS_A_TASK = 1024, PADDING = 2 };

/* In samples. */
typedef struct reach {
  int16_t at[3];
} reach;

typedef struct sparse_word {
  int32_t to[2][2]; /* in words, to the low and high side along y and z; or to EMPTY_WORD */
  uint16_t at[3];   /* in the box; x is in words */
} sparse_word;

/* Stands for all that are left out. */
enum { EMPTY_WORD = 1 };

typedef struct sample_mask {
  frame frame;
  int64_t size[3], stride[3], places; /* a row is a whole number of the index's words */
  int64_t corner[3];                  /* the image's sample at place 0 */
  sparse_index index;
  int64_t count;
  reach *nearest;          /* by rank */
  float *largest_diameter; /* optional, by rank: a ball there counts as no larger, in units */
  sparse_word *sparse;
  int64_t *first_word; /* of each plane of a sparse mask, and of the one after the last */
} sample_mask;

/* Sets all but `nearest`. */
bool threshold_image(context *ctx, const arete_image *image, double lowest, double highest,
                     sample_mask *mask);
/* The same from rows of whole words, with the frame already set. Releases the bits. */
bool crop_bits(context *ctx, uint32_t *bits, const int64_t words[3], sample_mask *mask);

/* The samples from `first` up to `end` in a row of the grid. */
typedef struct sample_run {
  int32_t y, first, end;
} sample_run;
/* The same from a list of runs for each plane, sorted by row and start. They may overlap. */
bool build_sparse_mask(context *ctx, const list *runs, sample_mask *mask);
/* Of a mask whose index is finished. */
bool check_mask_size(context *ctx, const sample_mask *mask);

/* The connected parts of a mask, as sets of its runs along x. */
typedef struct mask_pieces {
  sparse_index starts;
  int32_t *of_run, count;
} mask_pieces;

bool find_pieces(context *ctx, const sample_mask *mask, mask_pieces *self);
/* Of an inside sample. */
static inline int32_t run_at(const mask_pieces *self, int64_t place) {
  return index_rank(&self->starts, place + 1) - 1;
}
static inline int32_t piece_at(const mask_pieces *self, int64_t place) {
  return self->of_run[run_at(self, place)];
}

/* Removes the pieces of less than this volume, or area in 2D, in the world's units. */
bool remove_specks(context *ctx, sample_mask *mask, double least_volume);

/* The exact Euclidean feature transform. It visits inside samples only. */
bool find_nearest_outside(context *ctx, sample_mask *mask);

static inline vec3 reach_in_frame(const sample_mask *mask, reach way) {
  return index_to_frame(&mask->frame, make3(way.at[0], way.at[1], way.at[2]));
}

/* One step, or none, along an axis. */
static inline int64_t place_beside(const sample_mask *mask, int64_t place, int axis, int way) {
  if (__builtin_expect(mask->sparse != NULL, 0) && axis > 0 && way != 0)
    return place + 32 * (int64_t)mask->sparse[place >> 5].to[axis - 1][way > 0];
  return place + way * mask->stride[axis];
}

/* A copy of which the compiler knows that it is not sparse, for the hottest loops. */
static inline sample_mask full_mask(const sample_mask *mask) {
  sample_mask copy = *mask;
  copy.sparse = NULL;
  return copy;
}

/* Up to one step along each axis. */
static inline int64_t place_near(const sample_mask *mask, int64_t place, int x, int y, int z) {
  return place_beside(mask, place_beside(mask, place, 2, z), 1, y) + x;
}

/* One of the 2 x 2 x 2 places from this one on. */
static inline int64_t corner_place(const sample_mask *mask, int64_t place, int corner) {
  return place_near(mask, place, corner & 1, corner >> 1 & 1, corner >> 2);
}

/* The first place of a plane of the box, or of the one after the last. */
static inline int64_t plane_start(const sample_mask *mask, int64_t plane) {
  return mask->sparse ? 32 * mask->first_word[plane] : plane * mask->stride[2];
}

/* Where a place lies in the box. The first half of a full mask's empty word belongs to the end of
 * the row before. */
static inline void locate_place(const sample_mask *mask, int64_t place, int64_t at[3]) {
  if (mask->sparse) {
    const uint16_t *word = mask->sparse[place >> 5].at;
    at[0] = 32 * (int64_t)word[0] + (place & 31), at[1] = word[1], at[2] = word[2];
    return;
  }
  const int64_t row = (place - 16) / mask->size[0], z = row / mask->size[1];
  at[0] = place - row * mask->size[0], at[1] = row - z * mask->size[1], at[2] = z;
}

static inline vec3 place_in_frame(const sample_mask *mask, int64_t place) {
  int64_t at[3];
  locate_place(mask, place, at);
  return index_to_frame(&mask->frame,
                        make3((double)(at[0] + mask->corner[0]), (double)(at[1] + mask->corner[1]),
                              (double)(at[2] + mask->corner[2])));
}

/* The word of a sparse mask at these coordinates in its box, or EMPTY_WORD. */
int64_t find_sparse_word(const sample_mask *mask, int64_t word_x, int64_t y, int64_t z);

/* The first place from a word of a row on. Either may be the one after the last. */
int64_t place_from(const sample_mask *mask, int64_t word_x, int64_t y, int64_t z);

/* Into how many bands of rows to cut each of so many planes, to have work for all threads. */
static inline int64_t band_count(int64_t planes, int64_t rows, int64_t fewest_rows) {
  enum { TASKS = 128 };
  return max64(min64(divide_up(TASKS, planes), rows / fewest_rows), 1);
}

/* For a sample of the image, or beyond it; -1 if it has no place. */
static inline int64_t place_of_sample(const sample_mask *mask, const int64_t sample[3]) {
  int64_t at[3];
  for (int axis = 0; axis < 3; axis++) {
    at[axis] = sample[axis] - mask->corner[axis];
    if (at[axis] < 0 || at[axis] >= mask->size[axis])
      return -1;
  }
  if (!mask->sparse)
    return at[0] + at[1] * mask->stride[1] + at[2] * mask->stride[2];
  const int64_t word = find_sparse_word(mask, at[0] >> 5, at[1], at[2]);
  return word == EMPTY_WORD ? -1 : 32 * word + (at[0] & 31);
}

static inline bool is_inside(const sample_mask *mask, const int64_t sample[3]) {
  const int64_t place = place_of_sample(mask, sample);
  return place >= 0 && index_has(&mask->index, place);
}

/* Of the sample that is nearest to a position in the frame. */
static inline bool is_inside_at(const sample_mask *mask, vec3 position) {
  const vec3 index = frame_to_index(&mask->frame, position);
  return is_inside(mask, (int64_t[]){llround(index.x), llround(index.y), llround(index.z)});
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

/* The deepest of the eight samples around a position, if one is inside; else -1. */
int64_t deepest_place_near(const sample_mask *mask, vec3 position);

/* The vertices that lie on curves and in no sheet, in their order. */
bool list_curve_vertices(context *ctx, const skeleton *graph, list *found);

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
