/* The normals of the surface that a staircase of voxels stands for. */
#include "Fem/Voxels/boundary.h"

enum { REACH = 3, FEWEST_OF_A_FLAT_FACE = 10 };

static int64_t first_not_below(const list *sources, int64_t source) {
  const int64_t *all = sources->items;
  const int at = range_holding(all, (int)sources->count, source);
  return at + (all[at] < source);
}

/* The sum of the facets around one, with weights that fade. If those that face its way are many
 * and lie in one plane, it belongs to a flat face, and the others to the faces beside that. */
static vec3 sum_around(const voxel_space *space, const list *sources, const facet *own) {
  const int64_t *size = space->grid.size, *all = sources->items, cell = own->source / 6,
                x = cell % size[0], y = cell / size[0] % size[1], z = cell / (size[0] * size[1]);
  const int face = (int)(own->source % 6);
  vec3 sum = {0};
  int level = 0, off_level = 0;
  for (int64_t k = max64(z - REACH, 0); k <= min64(z + REACH, size[2] - 1); k++)
    for (int64_t j = max64(y - REACH, 0); j <= min64(y + REACH, size[1] - 1); j++) {
      const int64_t row = (k * size[1] + j) * size[0];
      for (int64_t at = first_not_below(sources, 6 * (row + max64(x - REACH, 0)));
           at < sources->count && all[at] / 6 <= row + min64(x + REACH, size[0] - 1); at++) {
        const int other = (int)(all[at] % 6), axis = other / 2;
        const int64_t i = all[at] / 6 - row;
        vec3 centre = make3((double)i + 0.5, (double)j + 0.5, (double)k + 0.5);
        centre.at[axis] += other % 2 - 0.5;
        const vec3 offset = sub3(centre, own->position);
        const double weight = 1 - dot3(offset, offset) / ((REACH + 0.5) * (REACH + 0.5));
        /* The far side of a thin wall is another face. */
        if (weight <= 0 || other == (face ^ 1))
          continue;
        sum.at[axis] += (other % 2 ? weight : -weight) / space->level.spacing.at[axis];
        level += other == face && offset.at[axis] == 0;
        off_level += other == face && offset.at[axis] != 0;
      }
    }
  return off_level == 0 && level >= FEWEST_OF_A_FLAT_FACE ? outward_normal(space, NULL, own)
                                                          : unit3(sum);
}

vec3 *smooth_normals(context *ctx, const voxel_space *space, const list *facets,
                     const list *selected) {
  const facet *all = facets->items;
  const int32_t *index = selected->items;
  vec3 *normals = NEW_ZEROED(ctx, vec3, facets->count);
  list sources = {0};
  int64_t *source = APPEND(ctx, &sources, int64_t, selected->count);
  if (failed(ctx))
    return NULL;
  FOR_EACH_ITEM (ctx, selected->count, i)
    source[i] = all[index[i]].source;
  if (ctx->ranks && pool_items(ctx, &sources, sizeof *source))
    sources.count = sort_distinct(sources.items, sources.count);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < selected->count; i++)
    if (!failed(ctx))
      normals[index[i]] = sum_around(space, &sources, &all[index[i]]);
  release(ctx, sources.items);
  return normals;
}
