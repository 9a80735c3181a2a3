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
  return (int64_t)greater(1, lesser(fitting, MOST_SLAB_SAMPLES / plane));
}

static void convolve_along(context *ctx, const gaussian *kernel, int axis, int64_t size,
                           int64_t shift, convolution *job) {
  for (int k = 0; k < 3; k++)
    job->source_size[k] = job->target_size[k];
  device_block *source = job->target, *weights = UPLOADED(ctx, kernel->weight, kernel->radius + 1);
  job->target_size[axis] = size;
  job->target = device_allocate(
      ctx, job->target_size[0] * job->target_size[1] * job->target_size[2], sizeof(float));
  job->source = source;
  job->weights = weights;
  job->axis = axis;
  job->radius = kernel->radius;
  job->shift = shift;
  ctx->device->ridges->convolve(ctx, job);
  RELEASE(ctx, source, weights);
}

static device_block *upload_samples(context *ctx, const scale_space *space, bool presence,
                                    int64_t first, int64_t count) {
  float *values = NEW(ctx, float, count);
  PARALLEL_FOR(ctx)
  for (int64_t done = 0; done < (values ? count : 0); done += SAMPLE_BLOCK)
    read_normalised(ctx, space, presence, first + done, min64(SAMPLE_BLOCK, count - done),
                    values + done);
  device_block *block = UPLOADED(ctx, values, count);
  release(ctx, values);
  return block;
}

bool smooth_on_device(context *ctx, const scale_space *space, int scale, bool presence,
                      float *volume) {
  const int64_t *size = space->frame.grid.size, plane = space->stride[1] * (size[1] + 2),
                total = space->length / plane;
  const bool solid = space->frame.dimensions == 3;
  gaussian kernel[3] = {0};
  for (int axis = 0; axis < space->frame.dimensions; axis++)
    make_gaussian(ctx, sigma_along(space, scale, axis), &kernel[axis]);
  const int64_t reach = kernel[2].radius,
                step = planes_that_fit(ctx, space, 2 * sizeof(float), 2 * reach);
  /* The volume's plane p is the image's p - 1. */
  for (int64_t first = 0; first < total && keep_going(ctx, (scale + (double)first / (double)total) /
                                                               space->scale_count);
       first += step) {
    const int64_t count = min64(step, total - first),
                  from = min64(max64(first - 1 - reach, 0), size[2] - 1),
                  to = max64(min64(first + count - 1 + reach, size[2]), from + 1);
    convolution job = {.target = upload_samples(ctx, space, presence, from * size[0] * size[1],
                                                (to - from) * size[0] * size[1]),
                       .target_size = {size[0], size[1], to - from}};
    convolve_along(ctx, &kernel[0], 0, space->stride[1], -1, &job);
    convolve_along(ctx, &kernel[1], 1, size[1] + 2, -1, &job);
    if (solid)
      convolve_along(ctx, &kernel[2], 2, count, first - 1 - from, &job);
    download(ctx, job.target, 0, count * plane * (int64_t)sizeof(float), volume + first * plane);
    release(ctx, job.target);
  }
  RELEASE(ctx, kernel[0].weight, kernel[1].weight, kernel[2].weight);
  return !failed(ctx);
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
  return (slab_walk){
      space,
      {.size = {size[0], size[1], size[2]}, .scan = crossing_scan_of(space, settings)},
      planes_that_fit(ctx, space, bytes_per_sample + 4.0 * space->scale_count, 3),
      0};
}

static bool next_slab(context *ctx, slab_walk *self) {
  const scale_space *space = self->space;
  device_slab *slab = &self->slab;
  slab->first = slab->end;
  slab->end = min64(slab->first + self->step, slab->size[2]);
  self->count = slab->size[0] * slab->size[1] * (slab->end - slab->first);
  /* From the plane before the first, to the one after `end`. */
  const int64_t from = slab->first * space->stride[2],
                to = space->stride[2] ? min64((slab->end + 3) * space->stride[2], space->length)
                                      : space->length;
  slab->origin = space->first_sample - from;
  for (int scale = 0; scale < space->scale_count; scale++) {
    release(ctx, (void *)slab->volume[scale]);
    slab->volume[scale] =
        self->count > 0 ? UPLOADED(ctx, space->volume[scale] + from, to - from) : NULL;
  }
  return self->count > 0 && keep_going(ctx, (double)slab->first / (double)slab->size[2]);
}

static int64_t first_sample_of(const device_slab *slab) {
  return slab->first * slab->size[0] * slab->size[1];
}

double find_strongest_on_device(context *ctx, const scale_space *space) {
  double strongest = 0;
  for (slab_walk walk = begin_slabs(ctx, space, NULL, 1); next_slab(ctx, &walk);) {
    uint8_t *holes = space->range.has_holes ? NEW(ctx, uint8_t, walk.count) : NULL;
    PARALLEL_FOR(ctx)
    for (int64_t i = 0; i < (holes ? walk.count : 0); i++)
      holes[i] = is_hole(space, first_sample_of(&walk.slab) + i);
    device_block *copy = UPLOADED(ctx, holes, walk.count);
    strongest = greater(strongest, ctx->device->ridges->find_strongest(ctx, &walk.slab, copy));
    RELEASE(ctx, holes, copy);
  }
  return strongest;
}

bool find_crossings_on_device(context *ctx, const scale_space *space, const scan_settings *settings,
                              crossings *found) {
  /* With room for a crossing at every other sample. */
  const double bytes = SAMPLE_FIELDS * sizeof(float) + sizeof(int64_t) + sizeof(crossing) / 2.0;
  for (slab_walk walk = begin_slabs(ctx, space, settings, bytes); next_slab(ctx, &walk);) {
    int64_t count = 0;
    device_block *there = ctx->device->ridges->find_crossings(ctx, &walk.slab, &count);
    crossing *all = NEW(ctx, crossing, count);
    download(ctx, there, 0, count * (int64_t)sizeof *all, all);
    for (int64_t i = 0; i < count && !failed(ctx); i++)
      if (place_crossing(space, &all[i]))
        PUSH(ctx, &found->of_tile[tile_holding(space, all[i].sample)], crossing, all[i]);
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
