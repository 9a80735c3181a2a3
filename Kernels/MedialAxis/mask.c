#include "MedialAxis/mask.h"

enum { BLOCK = 1024 };

static void pack_row(context *ctx, const arete_image *image, int64_t first, int64_t width,
                     const double range[2], uint32_t *bits) {
  for (int64_t x = 0; x < width; x += BLOCK) {
    double values[BLOCK];
    const int64_t count = min64(BLOCK, width - x), words = divide_up(count, 32);
    read_values(&image->values, first + x, count, values);
    for (int64_t i = 0; image->hidden && i < count; i++)
      values[i] = image->hidden[first + x + i] ? NAN : values[i];
    for (int64_t i = count; i < 32 * words; i++)
      values[i] = NAN;
    ISA_CALL(ctx, pack_inside)(values, words, range[0], range[1], bits + x / 32);
  }
}

/* Along x the box is cropped to whole words. */
static void find_bounds(context *ctx, const uint32_t *bits, const int64_t size[3], int64_t lower[3],
                        int64_t upper[3]) {
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) reduction(min          \
                                                                                : lower[:3]) \
    reduction(max                                                                            \
              : upper[:3])
  for (int64_t row = 0; row < size[1] * size[2]; row++) {
    int64_t first = 0, end = size[0];
    while (first < end && !bits[row * size[0] + first])
      first++;
    while (first < end && !bits[row * size[0] + end - 1])
      end--;
    const int64_t at[3] = {first, row % size[1], row / size[1]};
    for (int axis = 0; axis < 3 && first < end; axis++) {
      lower[axis] = min64(lower[axis], at[axis]);
      upper[axis] = max64(upper[axis], axis == 0 ? end : at[axis] + 1);
    }
  }
}

static bool crop(context *ctx, const uint32_t *bits, const int64_t size[3], sample_mask *mask) {
  int64_t lower[3] = {size[0], size[1], size[2]}, upper[3] = {0, 0, 0};
  find_bounds(ctx, bits, size, lower, upper);
  if (upper[0] == 0)
    return true;
  /* One empty word before each row also pads the end of the row before. */
  const int64_t words = upper[0] - lower[0] + 1;
  for (int axis = 0; axis < 3; axis++) {
    mask->size[axis] = axis == 0 ? 32 * words : upper[axis] - lower[axis] + 2 * (int64_t)PADDING;
    mask->corner[axis] = axis == 0 ? 32 * (lower[0] - 1) : lower[axis] - PADDING;
    mask->stride[axis] = axis == 0 ? 1 : mask->stride[axis - 1] * mask->size[axis - 1];
  }
  mask->places = mask->stride[2] * mask->size[2];
  if (!index_create(ctx, &mask->index, mask->places))
    return false;
#pragma omp parallel for collapse(2) schedule(guided) num_threads(team_size(ctx))
  for (int64_t z = lower[2]; z < upper[2]; z++)
    for (int64_t y = lower[1]; y < upper[1]; y++) {
      index_word *row = mask->index.words + 1 +
                        words * (y - mask->corner[1] + mask->size[1] * (z - mask->corner[2]));
      for (int64_t word = lower[0]; word < upper[0]; word++)
        row[word - lower[0]].bits = bits[word + size[0] * (y + size[1] * z)];
    }
  mask->count = index_finish(ctx, &mask->index);
  return true;
}

bool threshold_image(context *ctx, const arete_image *image, double lowest, double highest,
                     sample_mask *mask) {
  *mask = (sample_mask){.frame = frame_of(&image->grid)};
  const int64_t *samples = mask->frame.grid.size;
  if (max64(samples[0], max64(samples[1], samples[2])) > LONGEST_SIDE)
    return fail(ctx, ARETE_TOO_LARGE,
                "The image has more than %d samples along an axis. Apply Extract Subset first.",
                LONGEST_SIDE);
  const int64_t size[3] = {divide_up(samples[0], 32), samples[1], samples[2]};
  uint32_t *bits = NEW(ctx, uint32_t, size[0] * size[1] * size[2]);
  if (!bits)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < size[1] * size[2]; row++)
    pack_row(ctx, image, row * samples[0], samples[0], (double[]){lowest, highest},
             bits + row * size[0]);
  return crop_bits(ctx, bits, size, mask);
}

bool crop_bits(context *ctx, uint32_t *bits, const int64_t words[3], sample_mask *mask) {
  if (!crop(ctx, bits, words, mask))
    return false;
  release(ctx, bits);
  return check_mask_size(ctx, mask);
}

bool check_mask_size(context *ctx, const sample_mask *mask) {
  if (mask->count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "More than 2^31 samples are inside. Apply Extract Subset first.");
  return require_memory(ctx, 2.5 * (double)mask->places + 24.0 * (double)mask->count,
                        "Crop the image with Extract Subset, or lower Resolution.");
}

bool find_nearest_outside(context *ctx, sample_mask *mask) {
  const int64_t room = max64(mask->size[1], mask->size[2]) + 2 * (int64_t)MAXIMUM_LANES,
                all = ctx->threads * room;
  const run_buffers buffers = {NEW(ctx, int32_t, all), NEW(ctx, int32_t, all), NEW(ctx, float, all),
                               NEW(ctx, reach, all), NEW(ctx, parabola, all)};
  mask->nearest = NEW(ctx, reach, mask->count);
  for (int axis = 0; axis < mask->frame.dimensions && keep_going(ctx, axis / 3.0); axis++) {
    PARALLEL_TASKS(ctx)
    for (int64_t first = 0; first < mask->places / 32; first += WORDS_A_TASK) {
      if (!keep_going(ctx, (axis + 32.0 * (double)first / (double)mask->places) / 3))
        continue;
      const int64_t at = omp_get_thread_num() * room;
      ISA_CALL(ctx, transform_runs)
      (mask, axis, first, min64(first + WORDS_A_TASK, mask->places / 32),
       (run_buffers){buffers.rank + at, buffers.site + at, buffers.squared + at,
                     buffers.before + at, buffers.hull + at});
    }
  }
  RELEASE(ctx, buffers.rank, buffers.site, buffers.squared, buffers.before, buffers.hull);
  return !failed(ctx);
}
