#include "Ridges/device_kernels.h"
#include "Ridges/scan.h"

/* More samples at once gain nothing. */
enum { MOST_SLAB_SAMPLES = 1 << 26 };

/* So many planes, and `margin` more, fit a share of what is free. Too many if not even one does. */
static int64_t planes_that_fit(context *ctx, const scale_space *space, double bytes_per_sample,
                               int64_t margin) {
  const double plane = (double)space->stride[1] * (double)(space->frame.grid.size[1] + 2);
  const double fitting =
      0.7 * ctx->device->free_bytes(ctx) / (plane * bytes_per_sample) - (double)margin;
  return (int64_t)greater(1, lesser(fitting, INT32_MAX));
}

/* Some planes of the smoothed volumes. A volume's plane p is the image's p - 1. */
typedef struct device_volumes {
  int64_t first, end;
  device_block *volume[ARETE_MAXIMUM_SCALES];
  device_block *presence; /* of the image's planes from `first_read` on, if there are holes */
  int64_t first_read, planes_read;
  device_block *thick_rows, *thick_words;
} device_volumes;

device_volumes *new_device_volumes(context *ctx, const pyramid *coarse) {
  device_volumes *self = NEW_ZEROED(ctx, device_volumes, 1);
  const thick_derivatives *thick = &coarse->derivatives;
  if (self && thick->words) {
    self->thick_rows = UPLOADED(ctx, thick->place_of_row, coarse->levels[0].rows);
    self->thick_words = UPLOADED(ctx, thick->words, coarse->kept_rows * THICK_WORDS * thick->pitch);
  }
  return failed(ctx) ? NULL : self;
}

typedef struct mixed_channels {
  const scale_space *space;
  int64_t first;
} mixed_channels;

static void mix_channels(const void *user, void *items, int64_t first, int64_t count) {
  const mixed_channels *self = user;
  const double offset = offset_of_values(self->space), gain = gain_of_values(self->space);
  for (int64_t done = 0; done < count; done += SAMPLE_BLOCK) {
    double values[SAMPLE_BLOCK];
    const int64_t size = min64(SAMPLE_BLOCK, count - done);
    read_samples(self->space->input, self->first + first + done, size, values);
    for (int64_t i = 0; i < size; i++)
      ((float *)items)[done + i] = (float)((values[i] - offset) * gain);
  }
}

/* In their own type; or as one float each, where a sample has several numbers. */
static raw_samples upload_samples(context *ctx, const scale_space *space, int64_t first,
                                  int64_t count) {
  const arete_image *image = &space->input->image;
  const size_t size = size_of_type(image->values.type);
  if (image->values.stride > 1 || space->input->channels != ARETE_ONE_CHANNEL)
    return (raw_samples){
        upload_pieces(ctx, count, sizeof(float), mix_channels, &(mixed_channels){space, first}),
        NULL,
        ARETE_FLOAT32,
        count,
        0,
        1};
  return (raw_samples){uploaded(ctx, (const char *)image->values.data + first * size, count, size),
                       image->hidden ? UPLOADED(ctx, image->hidden + first, count) : NULL,
                       image->values.type,
                       count,
                       offset_of_values(space),
                       gain_of_values(space)};
}

static device_block *smooth_planes(context *ctx, const scale_space *space, int scale,
                                   const device_block *samples) {
  const device_volumes *self = space->on_device;
  const int64_t *size = space->frame.grid.size,
                wanted[3] = {space->stride[1], size[1] + 2, self->end - self->first},
                shift[3] = {-1, -1, self->first - 1 - self->first_read};
  convolution job = {.target_size = {size[0], size[1], self->planes_read}};
  for (job.axis = 0; job.axis < space->frame.dimensions; job.axis++) {
    gaussian kernel;
    if (!make_gaussian(ctx, sigma_along(space, scale, job.axis), &kernel))
      return NULL;
    device_block *before = job.target, *weights = UPLOADED(ctx, kernel.weight, kernel.radius + 1);
    memcpy(job.source_size, job.target_size, sizeof job.source_size);
    job.target_size[job.axis] = wanted[job.axis];
    job.source = job.axis == 0 ? samples : before;
    job.target = device_allocate(ctx, job.target_size[0] * job.target_size[1] * job.target_size[2],
                                 sizeof(float));
    job.weights = weights;
    job.radius = kernel.radius;
    job.shift = shift[job.axis];
    ctx->device->ridges->convolve(ctx, &job);
    RELEASE(ctx, before, weights, kernel.weight);
  }
  return job.target;
}

/* Makes sure of these planes, and smooths as many more after them as fit into half of the memory.
 */
static void require_planes(context *ctx, const scale_space *space, int64_t first, int64_t end) {
  device_volumes *self = space->on_device;
  const ridge_kernels *kernels = ctx->device->ridges;
  const int64_t *size = space->frame.grid.size, plane = space->stride[1] * (size[1] + 2),
                reach = (int64_t)ceil(
                    lesser(4 * sigma_along(space, space->scale_count - 1, 2), (double)size[2]));
  if (first >= self->first && end <= self->end)
    return;
  release_blocks(ctx, (void *const *)self->volume, ARETE_MAXIMUM_SCALES);
  release(ctx, self->presence);
  const int64_t fitting = planes_that_fit(ctx, space, 8.0 * (space->scale_count + 4), 2 * reach);
  *self = (device_volumes){first, min64(max64(end, first + fitting), space->length / plane),
                           .first_read = min64(max64(first - 1 - reach, 0), size[2] - 1),
                           .thick_rows = self->thick_rows, .thick_words = self->thick_words};
  self->planes_read = max64(min64(self->end - 1 + reach, size[2]) - self->first_read, 1);
  const raw_samples raw = upload_samples(ctx, space, self->first_read * size[0] * size[1],
                                         self->planes_read * size[0] * size[1]);
  device_block *samples = kernels->normalise(ctx, &raw, false);
  self->presence = space->range.has_holes ? kernels->normalise(ctx, &raw, true) : NULL;
  RELEASE(ctx, raw.values, raw.hidden);
  for (int scale = 0; scale < space->scale_count && keep_going(ctx, 0); scale++) {
    self->volume[scale] = smooth_planes(ctx, space, scale, samples);
    device_block *presence =
        self->presence ? smooth_planes(ctx, space, scale, self->presence) : NULL;
    if (presence)
      kernels->bridge_holes(ctx, presence, (self->end - self->first) * plane, self->volume[scale]);
    release(ctx, presence);
  }
  release(ctx, samples);
}

/* Runs through the slabs. Start with begin_slabs. */
typedef struct slab_walk {
  const scale_space *space;
  device_slab slab;
  int64_t step, count; /* planes a slab, and samples of this one */
} slab_walk;

static slab_walk begin_slabs(context *ctx, const scale_space *space, const scan_settings *settings,
                             double bytes_per_sample) {
  const int64_t *size = space->frame.grid.size;
  slab_walk self = {
      space,
      {.size = {size[0], size[1], size[2]}, .scan = crossing_scan_of(space, settings)},
      min64(planes_that_fit(ctx, space, 2 * (bytes_per_sample + 8.0 * (space->scale_count + 4)), 3),
            divide_up(MOST_SLAB_SAMPLES, size[0] * size[1])),
      0};
  for (int axis = 0; axis < 3; axis++) {
    self.slab.own.lower[axis] = space->own.lower[axis] - space->present.lower[axis];
    self.slab.own.upper[axis] = space->own.upper[axis] - space->present.lower[axis];
  }
  return self;
}

static bool next_slab(context *ctx, slab_walk *self) {
  const scale_space *space = self->space;
  const device_volumes *there = space->on_device;
  device_slab *slab = &self->slab;
  slab->first = slab->end;
  slab->end = min64(slab->first + self->step, slab->size[2]);
  self->count = slab->size[0] * slab->size[1] * (slab->end - slab->first);
  if (self->count == 0)
    return false;
  /* From the plane before the first, to the one after `end`. */
  require_planes(ctx, space, slab->first,
                 space->stride[2] ? min64(slab->end + 3, slab->size[2] + 2) : 1);
  slab->origin = space->first_sample - there->first * space->stride[2];
  memcpy(slab->volume, there->volume, sizeof slab->volume);
  slab->thick_rows = there->thick_rows;
  slab->thick_words = there->thick_words;
  slab->presence = there->presence;
  slab->first_present = there->first_read * slab->size[0] * slab->size[1];
  return keep_going(ctx, (double)slab->first / (double)slab->size[2]);
}

static int64_t first_sample_of(const device_slab *slab) {
  return slab->first * slab->size[0] * slab->size[1];
}

double find_strongest_on_device(context *ctx, const scale_space *space) {
  double strongest = 0;
  for (slab_walk walk = begin_slabs(ctx, space, NULL, 0); next_slab(ctx, &walk);)
    strongest = greater(strongest, ctx->device->ridges->find_strongest(ctx, &walk.slab));
  return strongest;
}

bool find_crossings_on_device(context *ctx, const scale_space *space, const scan_settings *settings,
                              crossings *found) {
  /* With room for a crossing at every other sample. */
  const double bytes = SAMPLE_FIELDS * sizeof(float) + sizeof(int64_t) + sizeof(crossing) / 2.0;
  for (slab_walk walk = begin_slabs(ctx, space, settings, bytes); next_slab(ctx, &walk);) {
    int64_t count = 0;
    device_block *there = ctx->device->ridges->find_crossings(ctx, &walk.slab, &count);
    crossing *all = downloaded(ctx, there, count, sizeof *all);
    if (!failed(ctx))
      add_to_tiles(ctx, space, all, count, found);
    RELEASE(ctx, there, all);
  }
  return !failed(ctx);
}

bool describe_on_device(context *ctx, const scale_space *space, float *strength,
                        float *tubularity) {
  for (slab_walk walk = begin_slabs(ctx, space, NULL, 2 * sizeof(float)); next_slab(ctx, &walk);) {
    const int64_t first = first_sample_of(&walk.slab), bytes = walk.count * (int64_t)sizeof(float);
    device_block *strengths = device_allocate(ctx, bytes, 1),
                 *tubularities = device_allocate(ctx, bytes, 1);
    ctx->device->ridges->describe(ctx, &walk.slab, strengths, tubularities);
    download(ctx, strengths, 0, bytes, strength + first);
    download(ctx, tubularities, 0, bytes, tubularity + first);
    RELEASE(ctx, strengths, tubularities);
    PARALLEL_FOR(ctx)
    for (int64_t i = first; i < first + walk.count; i++)
      store_response(space, i, strength[i], tubularity[i], strength, tubularity);
  }
  return !failed(ctx);
}
