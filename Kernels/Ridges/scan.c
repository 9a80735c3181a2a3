#include "Ridges/scan.h"
#include "Core/Simd/denormals.h"
#include "Parallel/Ranks/team.h"

static const int64_t tile_size[3] = {TILE_WIDTH, TILE_ROWS, TILE_PLANES};

static int64_t count_tiles(const scale_space *space) {
  int64_t count = 1;
  for (int axis = 0; axis < 3; axis++)
    count *= divide_up(space->whole.grid.size[axis], tile_size[axis]);
  return count;
}

static scan_tile tile_at(const scale_space *space, int64_t index) {
  scan_tile tile;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t size = space->whole.grid.size[axis], tiles = divide_up(size, tile_size[axis]);
    tile.lower[axis] = index % tiles * tile_size[axis];
    tile.upper[axis] = min64(tile.lower[axis] + tile_size[axis], size);
    index /= tiles;
  }
  return tile;
}

/* This rank's part of a tile. False if it has none, or if the call has ended. */
static bool take_tile(context *ctx, const scale_space *space, int64_t index, double progress,
                      scan_tile *tile) {
  *tile = overlap_of(tile_at(space, index), &space->own);
  for (int axis = 0; axis < 3; axis++) {
    tile->lower[axis] -= space->present.lower[axis];
    tile->upper[axis] -= space->present.lower[axis];
  }
  return keep_going(ctx, progress) && extent_count(tile) > 0;
}

int tile_colour(const scale_space *space, int64_t index) {
  const scan_tile tile = tile_at(space, index);
  int colour = 0;
  for (int axis = 0; axis < 3; axis++)
    colour |= (int)(tile.lower[axis] / tile_size[axis] % 2) << axis;
  return colour;
}

int64_t tile_holding(const scale_space *space, const int32_t sample[3]) {
  int64_t index = 0;
  for (int axis = 2; axis >= 0; axis--)
    index = index * divide_up(space->whole.grid.size[axis], tile_size[axis]) +
            sample[axis] / tile_size[axis];
  return index;
}

sampler sampler_of(const scale_space *space) {
  sampler self = {.scale_count = space->scale_count,
                  .stride = {1, space->stride[1], space->stride[2]},
                  .least_roundness = INFINITY,
                  .thick = space->coarse.derivatives,
                  .thinnest_sigma = (float)space->thinnest_sigma};
  for (int scale = 0; scale == 0 || scale < space->scale_count; scale++) {
    self.volume[scale] = space->volume[scale] + space->first_sample;
    self.sigma[scale] = (float)space->sigma[scale];
    for (int axis = 0; axis < space->frame.dimensions; axis++) {
      self.per[scale][axis] = (float)sigma_along(space, scale, axis);
      self.coarsest_spacing = (float)greater(self.coarsest_spacing, space->frame.spacing.at[axis]);
    }
  }
  self.log_ratio = space->scale_count > 1 ? (float)log(space->sigma[1] / space->sigma[0]) : 0;
  self.ratio2 = expf(2 * self.log_ratio);
  return self;
}

crossing_scan crossing_scan_of(const scale_space *space, const scan_settings *settings) {
  crossing_scan self = {.source = sampler_of(space),
                        .pitch = tile_pitch(space),
                        .one_width = space->one_width,
                        .flat = space->frame.dimensions == 2};
  if (!settings)
    return self;
  self.settings = *settings;
  /* With little smoothing, that sample is nearly at the inflection. */
  self.sheet_spacings = space->sigma[0] < 1.2 * self.source.coarsest_spacing ? 8 : 4;
  self.source.least_roundness =
      settings->least_roundness > 1 ? INFINITY : settings->least_roundness / 4;
  return self;
}

double find_strongest(context *ctx, const scale_space *space) {
  if (space->on_device)
    return reduced(ctx, find_strongest_on_device(ctx, space), ARETE_MAXIMUM);
  const int64_t count = count_tiles(space);
  float strongest = 0;
#pragma omp parallel for num_threads(team_size(ctx)) schedule(dynamic) reduction(max : strongest)
  for (int64_t index = 0; index < count; index++) {
    scan_tile tile;
    if (!take_tile(ctx, space, index, (double)index / (double)count, &tile))
      continue;
    const unsigned mode = flush_denormals();
    strongest = ISA_CALL(ctx, strongest_in_tile)(space, &tile, strongest > 0 ? strongest : 0);
    restore_denormals(mode);
  }
  return reduced(ctx, greater(strongest, 0), ARETE_MAXIMUM);
}

bool find_crossings(context *ctx, const scale_space *space, const scan_settings *settings,
                    crossings *found) {
  const int64_t count = found->tile_count = count_tiles(space);
  const int threads = (int)min64(ctx->threads, count);
  found->of_tile = NEW_ZEROED(ctx, list, count);
  if (space->on_device)
    return found->of_tile && find_crossings_on_device(ctx, space, settings, found);
  float *scratch = NEW_ZEROED(ctx, float, threads *tile_scratch_size(space));
  if (!found->of_tile || !scratch)
    return false;
#pragma omp parallel for num_threads(team_within(ctx, threads)) schedule(dynamic)
  for (int64_t index = 0; index < count; index++) {
    scan_tile tile;
    if (!take_tile(ctx, space, index, (double)index / (double)count, &tile))
      continue;
    const unsigned mode = flush_denormals();
    list own = {0};
    ISA_CALL(ctx, crossings_in_tile)
    (ctx, space, settings, &tile, scratch + omp_get_thread_num() * tile_scratch_size(space), &own);
    for (int64_t i = 0; ctx->ranks && i < own.count; i++)
      place_crossing(space, (crossing *)own.items + i);
    found->of_tile[index] = own;
    restore_denormals(mode);
  }
  release(ctx, scratch);
  return !failed(ctx);
}

/* The first that does not lie before that sample. */
static const crossing *first_from(const crossing *all, int64_t count, int64_t x, int64_t y,
                                  int64_t z) {
  while (count > 0) {
    const int32_t *at = all[count / 2].sample;
    const bool before = at[2] != z ? at[2] < z : at[1] != y ? at[1] < y : at[0] < x;
    all += before ? count / 2 + 1 : 0;
    count = before ? (count - 1) / 2 : count / 2;
  }
  return all;
}

/* Counts them or, given room, copies them. A tile as wide as the image has one run in each plane.
 */
static int64_t gather_tile(const scale_space *space, const scan_tile *tile, const crossing *all,
                           int64_t count, crossing *room) {
  const int64_t *lower = tile->lower, *upper = tile->upper,
                rows = upper[0] - lower[0] == space->frame.grid.size[0] ? upper[1] - lower[1] : 1;
  int64_t found = 0;
  for (int64_t z = max64(lower[2], all[0].sample[2]); z < upper[2] && z <= all[count - 1].sample[2];
       z++)
    for (int64_t y = lower[1]; y < upper[1]; y += rows) {
      const crossing *first = first_from(all, count, lower[0], y, z),
                     *end = first_from(all, count, upper[0], y + rows - 1, z);
      for (int64_t i = 0; room && i < end - first; i++) {
        room[found + i] = first[i];
        place_crossing(space, &room[found + i]);
      }
      found += end - first;
    }
  return found;
}

bool add_to_tiles(context *ctx, const scale_space *space, const crossing *all, int64_t count,
                  crossings *found) {
  PARALLEL_TASKS(ctx)
  for (int64_t index = 0; index < (count > 0 ? found->tile_count : 0); index++) {
    scan_tile tile;
    const int64_t own =
        take_tile(ctx, space, index, 0, &tile) ? gather_tile(space, &tile, all, count, NULL) : 0;
    if (own > 0)
      gather_tile(space, &tile, all, count, APPEND(ctx, &found->of_tile[index], crossing, own));
  }
  return !failed(ctx);
}

bool describe_samples(context *ctx, const scale_space *space, float *strength, float *tubularity) {
  if (space->on_device)
    return describe_on_device(ctx, space, strength, tubularity);
  PARALLEL_TASKS(ctx)
  for (int64_t index = 0; index < count_tiles(space); index++) {
    scan_tile tile;
    if (!take_tile(ctx, space, index, 0, &tile))
      continue;
    const unsigned mode = flush_denormals();
    ISA_CALL(ctx, describe_tile)(space, &tile, strength, tubularity);
    restore_denormals(mode);
  }
  return !failed(ctx);
}
