#include "Skeleton/distance_transform.h"
#include "Skeleton/skeleton.h"

/* A point that a curve shares with a sheet belongs to the sheet. */
static int32_t *segment_of_points(context *ctx, const arete_skeleton *found) {
  int32_t *segment = NEW(ctx, int32_t, found->point_count);
  for (int64_t line = 0; segment && line < found->line_count; line++)
    for (int64_t at = found->line_offsets[line]; at < found->line_offsets[line + 1]; at++)
      segment[found->line_points[at]] = found->segment_id[line];
  for (int64_t corner = 0; segment && corner < 3 * found->triangle_count; corner++)
    segment[found->triangle_points[corner]] = found->segment_id[found->line_count + corner / 3];
  return segment;
}

int32_t *find_territories(context *ctx, const frame *place, arete_extent part,
                          const arete_skeleton *found, double radii) {
  const int64_t count = extent_count(&part),
                size[3] = {extent_size(&part, 0), extent_size(&part, 1), extent_size(&part, 2)};
  int32_t *nearest = NEW_UNSET(ctx, int32_t, count), *segment = segment_of_points(ctx, found);
  float *squared = NEW(ctx, float, count);
  if (!nearest || !segment || !squared)
    return NULL;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    squared[i] = INFINITY;
  for (int32_t point = 0; point < found->point_count; point++) {
    const int64_t sample = nearest_sample(
        place, &part,
        index_to_frame(
            place, world_to_grid(&place->grid, from_doubles(found->points + 3 * (int64_t)point))));
    if (sample < 0)
      continue;
    squared[sample] = 0;
    nearest[sample] = point;
  }
  if (!distance_transform(ctx, size, place->spacing, squared, nearest))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    if (nearest[i] >= 0) {
      const double reach = radii * found->radius[nearest[i]] / place->unit;
      nearest[i] = squared[i] > reach * reach ? -1 : segment[nearest[i]];
    }
  RELEASE(ctx, squared, segment);
  return nearest;
}
