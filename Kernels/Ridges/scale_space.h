/* The image smoothed at each scale, with its values mapped to [0, 1] and its ridges high. */
#ifndef ARETE_SCALE_SPACE_H
#define ARETE_SCALE_SPACE_H

#include "Ridges/Pyramid/pyramid.h"
#include "arete/ridges.h"

enum { SAMPLE_BLOCK = 1024 };

/* The input as one number a sample, with NaN in its holes. At most SAMPLE_BLOCK at a time.
 * Infinities are left as they are. */
void read_samples(const arete_ridge_image *input, int64_t first, int64_t count, double *target);

static inline double read_sample(const arete_ridge_image *input, int64_t sample) {
  double value = 0;
  read_samples(input, sample, 1, &value);
  return value;
}

typedef struct sample_range {
  double lowest, highest;
  bool has_holes;
} sample_range;

/* Over all ranks. Also gives that of each SAMPLE_BLOCK samples. */
sample_range find_range(context *ctx, const arete_ridge_image *input, sample_range *of_block);

typedef void widen_range_function(const double *values, int64_t count, sample_range *range);
ISA_DECLARE(widen_range_function, widen_range);

/* Each volume has an apron of one sample, so that differences need no special case. The image is
 * continued by repeating its outer samples: a mirror would make ridges of its faces. */
typedef struct scale_space {
  const arete_ridge_image *input;
  /* Positions and crossings are in the whole image. Samples and volumes are those of `present`,
   * which has the size of `frame`. On one rank, all these are the same. */
  frame whole, frame;
  arete_extent present, own;
  bool valleys;
  double value_range[2]; /* where ridges are wanted; equal numbers: anywhere */
  int scale_count;
  double sigma[ARETE_MAXIMUM_SCALES]; /* in the frame's units, in geometric progression */
  /* With one scale, the pyramid stands in for all larger ones. With several, it says where each may
   * be used. */
  pyramid coarse;
  bool one_width;        /* one given scale, whose plain height ridges are wanted */
  double thinnest_sigma; /* of what the pyramid leaves alone */
  double bridging_sigma; /* the largest by which a bridge may reach within a rank's zone */
  isa isa;
  /* If the image has outliers: why each sample is left out, and the input that hides those. */
  uint8_t *left_out;
  arete_ridge_image screened;
  sample_range range;
  double noise; /* the deviation of the samples, in the space's own values */

  bool varies; /* else there are no volumes */

  int64_t stride[3]; /* 0 along a flat axis */
  int64_t first_sample, length;
  float *volume[ARETE_MAXIMUM_SCALES]; /* NULL too on a rank without samples */
  /* In their place, with a device. The host then smooths only the few places that it asks for. */
  struct device_volumes *on_device;
  struct bricks *bricks;
} scale_space;

static inline bool is_smoothed(const scale_space *space) {
  return space->volume[0] || space->bricks;
}

static inline double largest_scale(const scale_space *space) {
  return space->scale_count == 1 && space->coarse.count > 0
             ? sigma_of_level(&space->coarse.levels[space->coarse.count - 2])
             : space->sigma[space->scale_count - 1];
}

enum { MISSING = 1, HOT };
/* Finds the range, without a fill value and hot samples, which it leaves out. */
bool screen_samples(context *ctx, scale_space *space);
/* Replaces the input by one that hides those samples. */
void leave_samples_out(scale_space *space);

/* Needs input, frame, valleys and the scales. */
bool smooth_image(context *ctx, scale_space *space);

static inline bool is_hole(const scale_space *space, int64_t sample) {
  return space->range.has_holes && !isfinite(read_sample(space->input, sample));
}

static inline bool owns_position(const scale_space *space, vec3 position) {
  return nearest_sample(&space->whole, &space->own, position) >= 0;
}

static inline bool is_wanted(const scale_space *space, vec3 position) {
  const int64_t sample = nearest_sample(&space->whole, &space->present, position);
  const double lowest = space->value_range[0], highest = space->value_range[1];
  if (space->left_out && space->left_out[sample] == HOT) /* too small to cut a ridge */
    return true;
  if (lowest == highest)
    return !is_hole(space, sample);
  const double value = read_sample(space->input, sample);
  return isfinite(value) && value >= lowest && value <= highest;
}

/* A smoothed sample, from -1 to the size along each axis. Those after it follow at `stride`, as far
 * as the apron goes. Safe on any thread. */
const float *smoothed_sample(const scale_space *space, int scale, const int64_t sample[3],
                             int64_t stride[3]);
/* The volume whose scale is nearest to sigma, interpolated at a position in the frame. */
double smoothed_value(const scale_space *space, double sigma, vec3 position);

/* Smoothing carries a ridge across a gap, but there all samples lie below the smoothed image. On a
 * faint thread between two bright beads, some lie above it by more than the noise. */
bool is_in_gap(const scale_space *space, double sigma, vec3 position);

/* ---- How strongly an image responds where it holds nothing but noise. Both responses are the
 * standard deviation of sigma^2 f_xx at the finest scale, in the space's own values. ---- */

/* The deviation of the samples themselves, from the differences between neighbours. With
 * `unmasked`, only where the image is not flat. */
double white_noise(context *ctx, const scale_space *space, bool unmasked);

/* From white_noise. It never mistakes structure for noise, but it
 * misses most of the noise that a reconstruction or a compression has blurred. */
double white_noise_response(const scale_space *space);

/* From the calmest quarter of the smoothed image; 0 if most of it is flat. In an image that is full
 * of structure it measures the structure. */
double background_response(context *ctx, const scale_space *space);

/* ---- Smoothing ---- */

typedef struct gaussian {
  int radius;
  float *weight; /* [radius + 1], from the centre outward */
} gaussian;

bool make_gaussian(context *ctx, double sigma, gaussian *kernel);
/* At most SAMPLE_BLOCK samples, as `normalise` gives them. */
void read_normalised(const context *ctx, const scale_space *space, bool presence, int64_t first,
                     int64_t count, float *target);

/* The value that becomes 0, and the factor after that. */
static inline double offset_of_values(const scale_space *space) {
  return space->valleys ? space->range.highest : space->range.lowest;
}
static inline double gain_of_values(const scale_space *space) {
  return (space->valleys ? -1 : 1) / (space->range.highest - space->range.lowest);
}

struct bricks *new_bricks(context *ctx, const scale_space *space);
const float *sample_in_brick(const scale_space *space, int scale, const int64_t sample[3],
                             int64_t stride[3]);

enum { STRIP = 256 };

/* target[i] = sum of weight[|k|] source[i + k stride], for a whole number of vectors. */
typedef void convolve_function(const gaussian *kernel, const float *source, int64_t stride,
                               int64_t count, float *target);
ISA_DECLARE(convolve_function, convolve);
/* (value - offset) * gain; with `presence` 1 instead. Holes give 0. */
typedef void normalise_function(const double *values, int64_t count, double offset, double gain,
                                bool presence, float *target);
ISA_DECLARE(normalise_function, normalise);

/* Sigma in samples along an axis. Below one sample, those next to a crest would lie beyond its
 * inflection, and a ridge within a slice would be lost; so such an axis counts as that much finer.
 */
static inline double sigma_along(const scale_space *space, int scale, int axis) {
  return greater(space->sigma[scale] / space->frame.spacing.at[axis], 1);
}

#endif
