/* The pass over the smoothed image that finds where ridges cross the grid. It works tile by tile
 * and keeps the derivatives of two planes of a tile at a time. */
#ifndef ARETE_SCAN_H
#define ARETE_SCAN_H

#include "Ridges/crossing.h"
#include "Ridges/scale_space.h"

/* Tiles divide the whole image. This is a rank's own part of one, counted in its volumes. */
typedef arete_extent scan_tile;

enum { TILE_WIDTH = 512, TILE_ROWS = 16, TILE_PLANES = 32 };

static inline int64_t tile_pitch(const scale_space *space) {
  return (divide_up(min64(space->frame.grid.size[0], TILE_WIDTH) + 1, MAXIMUM_LANES) + 1) *
         MAXIMUM_LANES;
}
static inline int64_t tile_scratch_size(const scale_space *space) {
  return tile_pitch(space) * SAMPLE_FIELDS * (TILE_ROWS + 1) * 2;
}

typedef struct crossings {
  int64_t tile_count;
  list *of_tile; /* of crossing */
} crossings;

/* Tiles of one colour do not touch. */
enum { TILE_COLOURS = 8 };
int tile_colour(const scale_space *space, int64_t index);

int64_t tile_holding(const scale_space *space, const int32_t sample[3]);

static inline bool in_one_tile(const int32_t a[3], const int32_t b[3]) {
  return (a[0] ^ b[0]) < TILE_WIDTH && (a[1] ^ b[1]) < TILE_ROWS && (a[2] ^ b[2]) < TILE_PLANES;
}

/* From the volumes' samples to the whole image's. Returns whether it is this rank's. */
static inline bool place_crossing(const scale_space *space, crossing *at) {
  for (int axis = 0; axis < 3; axis++)
    at->sample[axis] += (int32_t)space->present.lower[axis];
  return extent_has(&space->own, at->sample[0], at->sample[1], at->sample[2]);
}

sampler sampler_of(const scale_space *space);
/* Without settings, only its sampler counts. */
crossing_scan crossing_scan_of(const scale_space *space, const scan_settings *settings);

/* In the image's own values. */
static inline void store_response(const scale_space *space, int64_t sample, float own_strength,
                                  float own_tubularity, float *strength, float *tubularity) {
  const bool counts = own_strength > 0 && !is_hole(space, sample);
  strength[sample] =
      counts ? (float)((space->range.highest - space->range.lowest) * own_strength) : 0;
  tubularity[sample] = !counts ? 0 : space->frame.dimensions == 2 ? 1 : fminf(own_tubularity, 1);
}

/* The largest strength of a sample next to a ridge. */
double find_strongest(context *ctx, const scale_space *space);
bool find_crossings(context *ctx, const scale_space *space, const scan_settings *settings,
                    crossings *found);
/* Writes the strength and the tubularity of every sample that the rank owns. */
bool describe_samples(context *ctx, const scale_space *space, float *strength, float *tubularity);

typedef float strongest_in_tile_function(const scale_space *space, const scan_tile *tile,
                                         float so_far);
ISA_DECLARE(strongest_in_tile_function, strongest_in_tile);
typedef void crossings_in_tile_function(context *ctx, const scale_space *space,
                                        const scan_settings *settings, const scan_tile *tile,
                                        float *scratch, list *found);
ISA_DECLARE(crossings_in_tile_function, crossings_in_tile);
typedef void describe_tile_function(const scale_space *space, const scan_tile *tile,
                                    float *strength, float *tubularity);
ISA_DECLARE(describe_tile_function, describe_tile);

/* Crossings in the order of their samples, which are those of the volumes. */
bool add_to_tiles(context *ctx, const scale_space *space, const crossing *all, int64_t count,
                  crossings *found);

/* The passes over the image on the device, which give what their twins above do. The first smooths
 * the image there; if that does not fit, each does so slab by slab. */
struct device_volumes *new_device_volumes(context *ctx, const pyramid *coarse);
double find_strongest_on_device(context *ctx, const scale_space *space);
bool find_crossings_on_device(context *ctx, const scale_space *space, const scan_settings *settings,
                              crossings *found);
bool describe_on_device(context *ctx, const scale_space *space, float *strength, float *tubularity);

#endif
