/* The smoothed image on demand, brick by brick. Tracing asks for a few hundredths of it, which the
 * host smooths sooner than the bus would bring it all. Neighbouring bricks share a layer. */
#include "Ridges/crossing.h"
#include "Ridges/scale_space.h"

enum { WIDTH = MAXIMUM_LANES };

typedef struct brick_grid {
  gaussian kernel[3];
  int64_t size[3], step[3], count[3]; /* of a brick's samples, from one to the next, of bricks */
  float **brick;
} brick_grid;

struct bricks {
  context *ctx;
  brick_grid of_scale[ARETE_MAXIMUM_SCALES];
};

struct bricks *new_bricks(context *ctx, const scale_space *space) {
  static const float identity = 1;
  struct bricks *self = NEW(ctx, struct bricks, 1);
  for (int scale = 0; self && scale < space->scale_count; scale++) {
    brick_grid *grid = &self->of_scale[scale];
    for (int axis = 0; axis < 3; axis++) {
      const bool flat = axis >= space->frame.dimensions;
      grid->kernel[axis] = (gaussian){0, (float *)&identity};
      if (!flat)
        make_gaussian(ctx, sigma_along(space, scale, axis), &grid->kernel[axis]);
      /* A brick about as large as the kernel bounds the waste on its margins. */
      grid->step[axis] = axis == 0 ? WIDTH - 1 : max64(2 * grid->kernel[axis].radius / 3, 4);
      grid->size[axis] = flat ? 1 : grid->step[axis] + 1;
      grid->count[axis] = (space->frame.grid.size[axis] + 1) / grid->step[axis] + 1;
    }
    self->ctx = ctx;
    grid->brick = NEW_ZEROED(ctx, float *, grid->count[0] * grid->count[1] * grid->count[2]);
  }
  return failed(ctx) ? NULL : self;
}

static int64_t clamped(const scale_space *space, int axis, int64_t at) {
  return min64(max64(at, 0), space->frame.grid.size[axis] - 1);
}

static void read_line(const context *ctx, const scale_space *space, bool presence, int64_t row,
                      int64_t first, int64_t count, float *line) {
  const int64_t from = clamped(space, 0, first), end = clamped(space, 0, first + count - 1) + 1;
  for (int64_t x = from; x < end; x += SAMPLE_BLOCK)
    read_normalised(ctx, space, presence, row * space->frame.grid.size[0] + x,
                    min64(SAMPLE_BLOCK, end - x), line + (x - first));
  for (int64_t i = 0; i < from - first; i++)
    line[i] = line[from - first];
  for (int64_t i = end - first; i < count; i++)
    line[i] = line[end - first - 1];
}

static float *smooth_brick(context *ctx, const scale_space *space, const brick_grid *grid,
                           const int64_t corner[3], bool presence) {
  const gaussian *kernel = grid->kernel;
  const int64_t *size = grid->size, plane = WIDTH * size[1], length = WIDTH + 2 * kernel[0].radius,
                rows = size[1] + 2 * (int64_t)kernel[1].radius,
                planes = size[2] + 2 * (int64_t)kernel[2].radius;
  float *brick = NEW(ctx, float, plane *size[2]),
        *along_y = NEW(ctx, float, plane *planes + WIDTH * rows + length);
  if (!brick || !along_y)
    return NULL;
  float *along_x = along_y + plane * planes, *line = along_x + WIDTH * rows;
  convolve_function *convolve = ISA_CALL(ctx, convolve);
  for (int64_t k = 0; k < planes; k++) {
    const int64_t z = clamped(space, 2, corner[2] - kernel[2].radius + k);
    for (int64_t j = 0; j < rows; j++) {
      read_line(ctx, space, presence,
                z * space->frame.grid.size[1] + clamped(space, 1, corner[1] - kernel[1].radius + j),
                corner[0] - kernel[0].radius, length, line);
      convolve(&kernel[0], line + kernel[0].radius, 1, WIDTH, along_x + WIDTH * j);
    }
    convolve(&kernel[1], along_x + (int64_t)WIDTH * kernel[1].radius, WIDTH, plane,
             along_y + plane * k);
  }
  convolve(&kernel[2], along_y + plane * kernel[2].radius, plane, plane * size[2], brick);
  release(ctx, along_y);
  return brick;
}

static float *make_brick(context *ctx, const scale_space *space, const brick_grid *grid,
                         const int64_t corner[3]) {
  float *brick = smooth_brick(ctx, space, grid, corner, false),
        *presence = space->range.has_holes ? smooth_brick(ctx, space, grid, corner, true) : NULL;
  for (int64_t i = 0; brick && presence && i < WIDTH * grid->size[1] * grid->size[2]; i++)
    brick[i] = bridged(brick[i], presence[i]);
  release(ctx, presence);
  return brick;
}

const float *sample_in_brick(const scale_space *space, int scale, const int64_t sample[3],
                             int64_t stride[3]) {
  static const float after_failure = 0;
  const brick_grid *grid = &space->bricks->of_scale[scale];
  int64_t corner[3], index = 0, within = 0;
  for (int axis = 2; axis >= 0; axis--) {
    const int64_t place = (sample[axis] + 1) / grid->step[axis];
    corner[axis] = place * grid->step[axis] - 1;
    stride[axis] = grid->size[axis] == 1 ? 0
                   : axis == 0           ? 1
                   : axis == 1           ? WIDTH
                                         : WIDTH * grid->size[1];
    index = index * grid->count[axis] + place;
    within += (sample[axis] - corner[axis]) * stride[axis];
  }
  float *brick = __atomic_load_n(&grid->brick[index], __ATOMIC_ACQUIRE);
  /* Two threads may make the same. Both have the same values, and live as long as the call. */
  if (!brick && (brick = make_brick(space->bricks->ctx, space, grid, corner)))
    __atomic_store_n(&grid->brick[index], brick, __ATOMIC_RELEASE);
  if (brick)
    return brick + within;
  memset(stride, 0, 3 * sizeof *stride);
  return &after_failure;
}
