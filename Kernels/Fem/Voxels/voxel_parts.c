#include "Core/disjoint_sets.h"
#include "Fem/Voxels/voxel_space.h"

/* The faces between this rank's elements and those of others, each known by the cell above it. */
static bool join_across_subdomains(context *ctx, const voxel_space *space, int32_t *part,
                                   int32_t *count) {
  const arete_extent all = extent_of_size(space->grid.size), *own = &space->level.own;
  list faces = {0}, part_of_face = {0};
  for (int32_t element = 0; element < space->level.element_count; element++)
    for (int side = 0; side < 6; side++) {
      const int32_t *cell = space->level.cell[element];
      const int axis = side / 2, high = side % 2;
      if (cell[axis] != (high ? own->upper[axis] - 1 : own->lower[axis]))
        continue;
      int64_t at[3] = {cell[0], cell[1], cell[2]};
      at[axis] += high ? 1 : -1;
      if (!is_solid(space, at[0], at[1], at[2]) ||
          !PUSH(ctx, &part_of_face, int32_t, part[element]))
        continue;
      at[axis] += !high;
      add_candidate(ctx, &faces,
                    (candidate){(uint64_t)(3 * place_in(&all, at[0], at[1], at[2]) + axis),
                                (int32_t)faces.count, 0});
    }
  sharing *shared = share_by_keys(ctx, faces.count, &faces);
  int32_t *joined = shared ? join_groups(ctx, shared, part_of_face.items, count) : NULL;
  for (int32_t element = 0; joined && element < space->level.element_count; element++)
    part[element] = joined[part[element]];
  release_sharing(ctx, shared);
  RELEASE(ctx, joined, part_of_face.items);
  return joined;
}

/* Before it along the axis, on this rank. */
static inline bool has_neighbour(const voxel_space *space, int32_t element, int axis,
                                 int64_t stride) {
  return space->level.cell[element][axis] > space->level.own.lower[axis] &&
         index_has(&space->cells, sample_of(space, element) - stride);
}

int32_t *number_voxel_parts(context *ctx, const fem_space *base, int32_t *count) {
  const voxel_space *space = voxels_of(base);
  const voxel_level *level = &space->level;
  int32_t *part = new_sets(ctx, level->element_count);
  if (!part)
    return NULL;
  const int64_t width = extent_size(&space->window, 0),
                stride[3] = {1, width, width * extent_size(&space->window, 1)};
  FOR_EACH_SPAN (ctx, level->element_count, span)
    FOR_IN_SPAN (level->element_count, span, element)
      if (element > 0 && has_neighbour(space, (int32_t)element, 0, 1))
        part[element] = element > span_start(level->element_count, span) ? part[element - 1]
                                                                         : (int32_t)element - 1;
  /* Two rows that lie side by side are joined where they first touch. */
  FOR_EACH_SPAN (ctx, level->element_count, span) {
    bool touched[3] = {false};
    FOR_IN_SPAN (level->element_count, span, element)
      for (int axis = 0; axis < 3; axis++) {
        const bool touches = has_neighbour(space, (int32_t)element, axis, stride[axis]);
        if (axis > 0 && touches && !(touched[0] && touched[axis]))
          join_sets_atomically(
              part, index_rank(&space->cells, sample_of(space, (int32_t)element) - stride[axis]),
              (int32_t)element);
        touched[axis] = touches;
      }
  }
  *count = number_sets(ctx, part, level->element_count);
  return !ctx->ranks || join_across_subdomains(ctx, space, part, count) ? part : NULL;
}
