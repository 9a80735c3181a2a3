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

int32_t *number_voxel_parts(context *ctx, const fem_space *base, int32_t *count) {
  const voxel_space *space = voxels_of(base);
  const voxel_level *level = &space->level;
  int32_t *part = new_sets(ctx, level->element_count);
  if (!part)
    return NULL;
  const int64_t width = extent_size(&space->window, 0),
                stride[3] = {1, width, width * extent_size(&space->window, 1)};
  /* Two rows that lie side by side are joined where they first touch. */
  bool touched[3] = {false};
  for (int32_t element = 0; element < level->element_count; element++) {
    const int64_t sample = sample_of(space, element);
    for (int axis = 0; axis < 3; axis++) {
      const bool touches = level->cell[element][axis] > level->own.lower[axis] &&
                           index_has(&space->cells, sample - stride[axis]);
      if (touches && axis == 0)
        part[element] = part[element - 1];
      else if (touches && !(touched[0] && touched[axis]))
        join_sets(part, index_rank(&space->cells, sample - stride[axis]), element);
      touched[axis] = touches;
    }
  }
  *count = number_sets(ctx, part, level->element_count);
  return !ctx->ranks || join_across_subdomains(ctx, space, part, count) ? part : NULL;
}
