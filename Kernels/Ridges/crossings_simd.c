#include "Ridges/scan.h"

struct crossing_sink {
  context *ctx;
  list *found;
};

static inline crossing *add_crossings(struct crossing_sink *sink, int count) {
  return APPEND(sink->ctx, sink->found, crossing, count);
}

#include "Ridges/crossing_search.h"

static void describe_row(const crossing_scan *self, int64_t first, int64_t end, int64_t y,
                         int64_t z, float *row) {
  const int64_t start = y * self->source.stride[1] + z * self->source.stride[2];
  for (int64_t x = first; x < end; x += LANES)
    describe_for_crossings(self, start + x, (int32_t[]){(int32_t)x, (int32_t)y, (int32_t)z},
                           row + (x - first));
}

static void test_row(const crossing_scan *self, struct crossing_sink *sink, const int64_t size[3],
                     const scan_tile *tile, int32_t y, int32_t z, const float *row,
                     const int64_t step[3]) {
  for (int64_t x = tile->lower[0]; x < tile->upper[0]; x += LANES)
    test_vector(self, sink, size, (int32_t[]){(int32_t)x, y, z}, first_lanes(tile->upper[0] - x),
                row + (x - tile->lower[0]), step);
}

void ISA_NAME(crossings_in_tile)(context *ctx, const scale_space *space,
                                 const scan_settings *settings, const scan_tile *tile,
                                 float *scratch, list *found) {
  const crossing_scan self = crossing_scan_of(space, settings);
  struct crossing_sink sink = {ctx, found};
  const int64_t *size = space->frame.grid.size, *lower = tile->lower, *upper = tile->upper;
  const int64_t row_size = SAMPLE_FIELDS * self.pitch, plane_size = (TILE_ROWS + 1) * row_size;
  for (int64_t z = lower[2]; z <= upper[2]; z++) {
    float *plane = scratch + z % 2 * plane_size, *previous = scratch + (z + 1) % 2 * plane_size;
    for (int64_t y = lower[1]; y <= upper[1]; y++) {
      if (z < size[2] && y < size[1])
        describe_row(&self, lower[0], min64(upper[0] + 1, size[0]), y, z,
                     plane + (y - lower[1]) * row_size);
      if (z > lower[2] && y > lower[1])
        test_row(&self, &sink, size, tile, (int32_t)y - 1, (int32_t)z - 1,
                 previous + (y - 1 - lower[1]) * row_size,
                 (int64_t[]){1, row_size, plane - previous});
    }
  }
}
