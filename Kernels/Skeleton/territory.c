#include "Skeleton/distance_transform.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"
#include "Skeleton/skeleton.h"

int32_t *segment_of_points(context *ctx, const arete_skeleton *found) {
  int32_t *segment = NEW_UNSET(ctx, int32_t, found->point_count);
  if (!segment)
    return NULL;
  FOR_EACH_WALK (ctx, found->line_count, line)
    for (int64_t at = found->line_offsets[line]; at < found->line_offsets[line + 1]; at++)
      raise_number(&segment[found->line_points[at]], found->segment_id[line]);
  FOR_EACH_ITEM (ctx, found->triangle_count, triangle)
    for (int k = 0; k < 3; k++)
      raise_number(&segment[found->triangle_points[3 * triangle + k]],
                   found->segment_id[found->line_count + triangle]);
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
  FOR_EACH_ITEM (ctx, found->point_count, point) {
    const int64_t sample = nearest_sample(
        place, &part,
        index_to_frame(place,
                       world_to_grid(&place->grid, from_doubles(found->points + 3 * point))));
    if (sample >= 0)
      raise_number(&nearest[sample], (int32_t)point);
  }
  FOR_EACH_ITEM (ctx, count, i)
    squared[i] = nearest[i] < 0 ? INFINITY : 0;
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
