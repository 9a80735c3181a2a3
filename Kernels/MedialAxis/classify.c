#include "MedialAxis/medial_axis.h"

typedef struct flood {
  const sample_mask *mask;
  const int32_t *component; /* of each segment */
  int32_t *segment;         /* of each sample */
  uint8_t *reached;
  int64_t *queue, queued;
} flood;

/* Reaches a cube of samples. Those that lie nearer to another piece of the shape
 * take the segment that the flood came from. */
static void reach_box(flood *self, const int64_t lower[3], int64_t width, int32_t from) {
  const int64_t *size = self->mask->frame.grid.size;
  for (int64_t z = max64(lower[2], 0); z < min64(lower[2] + width, size[2]); z++)
    for (int64_t y = max64(lower[1], 0); y < min64(lower[1] + width, size[1]); y++)
      for (int64_t x = max64(lower[0], 0); x < min64(lower[0] + width, size[0]); x++) {
        const int64_t sample = x + size[0] * (y + size[1] * z);
        if (self->reached[sample] || self->segment[sample] < 0)
          continue;
        if (self->component[self->segment[sample]] != self->component[from])
          self->segment[sample] = from;
        self->reached[sample] = 1;
        self->queue[self->queued++] = sample;
      }
}

static void reach_around(flood *self, const arete_skeleton *found, int64_t point, int32_t segment) {
  const vec3 index =
      world_to_grid(&self->mask->frame.grid, from_doubles(found->points + 3 * point));
  reach_box(self,
            (int64_t[]){(int64_t)floor(index.x), (int64_t)floor(index.y), (int64_t)floor(index.z)},
            2, segment);
}

static bool keep_to_pieces(context *ctx, const sample_mask *mask,
                           const arete_medial_axis_result *result) {
  const arete_skeleton *found = &result->skeleton;
  const int64_t *size = mask->frame.grid.size;
  flood self = {mask,
                found->segments.component_id,
                result->sample_segment,
                result->sample_dimension,
                NEW(ctx, int64_t, mask->count),
                0};
  if (!self.queue)
    return false;
  for (int64_t line = 0; line < found->line_count; line++)
    for (int64_t at = found->line_offsets[line]; at < found->line_offsets[line + 1]; at++)
      reach_around(&self, found, found->line_points[at], found->segment_id[line]);
  for (int64_t triangle = 0; triangle < found->triangle_count; triangle++) {
    if (triangle % 65536 == 0 && !keep_going(ctx, 0))
      return false;
    reach_around(&self, found, found->triangle_points[3 * triangle],
                 found->segment_id[found->line_count + triangle]);
  }
  for (int64_t done = 0; done < self.queued; done++) {
    if (done % 65536 == 0 && !keep_going(ctx, (double)done / (double)mask->count))
      return false;
    const int64_t sample = self.queue[done], row = sample / size[0];
    reach_box(&self, (int64_t[]){sample % size[0] - 1, row % size[1] - 1, row / size[1] - 1}, 3,
              self.segment[sample]);
  }
  release(ctx, self.queue);
  return true;
}

bool classify_samples(context *ctx, const sample_mask *mask, arete_medial_axis_result *result) {
  const int64_t *size = mask->frame.grid.size, count = sample_count(&mask->frame.grid);
  begin_stage(ctx, 0.9, 0.95);
  int32_t *segment = result->sample_segment = find_territories(
      ctx, &mask->frame, extent_of_size(mask->frame.grid.size), &result->skeleton, INFINITY);
  uint8_t *dimension = result->sample_dimension = NEW_ZEROED(ctx, uint8_t, count);
  if (!segment || !dimension)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < size[1] * size[2]; row++)
    for (int64_t x = 0; x < size[0]; x++)
      if (!is_inside(mask, (int64_t[]){x, row % size[1], row / size[1]}))
        segment[row * size[0] + x] = -1;
  begin_stage(ctx, 0.95, 1);
  if (!keep_to_pieces(ctx, mask, result))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    dimension[i] = segment[i] < 0 ? 0 : (uint8_t)result->skeleton.segments.dimension[segment[i]];
  return true;
}
