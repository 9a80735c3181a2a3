#include "Fem/Meshes/mesh_space.h"

/* Where blocks meet, the first one's value counts. */
static vec3 *values_on_input(context *ctx, const mesh_space *self, const arete_mesh *mesh,
                             const arete_values *values, int numbers) {
  const mesh_level *level = &self->levels[self->input_level];
  const int64_t count = level->elements.node_count;
  vec3 *found = NEW(ctx, vec3, count);
  int32_t *first_block = allocate_filled(ctx, count, sizeof *first_block, 0x7f);
  if (failed(ctx))
    return NULL;
  for (int64_t point = 0; point < mesh->points.count; point++) {
    const int32_t node = self->node_of_point[point];
    if (node >= 0)
      first_block[node] =
          (int32_t)min64(first_block[node], mesh->point_block ? mesh->point_block[point] : 0);
  }
  reduce_shared(ctx, nodes_in(level->halo), first_block, ARETE_INT32, 1, ARETE_MINIMUM);
  for (int64_t node = 0; node < count; node++)
    found[node] = make3(-INFINITY, -INFINITY, -INFINITY);
  for (int64_t point = mesh->points.count - 1; point >= 0; point--) {
    const int32_t node = self->node_of_point[point];
    if (node >= 0 && (!mesh->point_block || mesh->point_block[point] == first_block[node]))
      found[node] = read_tuple(values, point, numbers);
  }
  release(ctx, first_block);
  return reduce_shared(ctx, nodes_in(level->halo), found, ARETE_FLOAT64, 3, ARETE_MAXIMUM) ? found
                                                                                           : NULL;
}

vec3 *values_on_nodes(context *ctx, const fem_space *base, const arete_solid *solid,
                      const arete_values *values, int numbers) {
  const mesh_space *self = mesh_of(base);
  vec3 *coarse = values_on_input(ctx, self, solid->mesh, values, numbers);
  for (int level = self->input_level + 1; coarse && level < self->level_count; level++) {
    const interpolation *p = &self->levels[level].from_coarser;
    vec3 *fine = NEW_ZEROED(ctx, vec3, p->rows);
    PARALLEL_FOR(ctx)
    for (int32_t node = 0; node < (fine ? p->rows : 0); node++)
      for (int32_t at = p->start[node]; at < p->start[node + 1]; at++)
        fine[node] = add_scaled3(fine[node], p->weight[at], coarse[p->column[at]]);
    settle_shared(ctx, &self->levels[level], coarse, ARETE_FLOAT64, 3, fine);
    release(ctx, coarse);
    coarse = failed(ctx) ? NULL : fine;
  }
  return coarse;
}

bool *marks_on_nodes(context *ctx, const mesh_space *self, const arete_values *values,
                     int64_t point_count) {
  bool *coarse = NEW_ZEROED(ctx, bool, self->levels[self->input_level].elements.node_count);
  for (int64_t point = 0; coarse && point < point_count; point++)
    if (self->node_of_point[point] >= 0)
      coarse[self->node_of_point[point]] |= fabs(read_tuple(values, point, 1).x) > 0;
  if (!coarse || !reduce_shared(ctx, nodes_in(self->levels[self->input_level].halo), coarse,
                                ARETE_UINT8, 1, ARETE_MAXIMUM))
    return NULL;
  for (int level = self->input_level + 1; coarse && level < self->level_count; level++) {
    const interpolation *p = &self->levels[level].from_coarser;
    bool *fine = NEW(ctx, bool, p->rows);
    PARALLEL_FOR(ctx)
    for (int32_t node = 0; node < (fine ? p->rows : 0); node++) {
      fine[node] = true;
      for (int32_t at = p->start[node]; at < p->start[node + 1]; at++)
        fine[node] &= coarse[p->column[at]];
    }
    settle_shared(ctx, &self->levels[level], coarse, ARETE_UINT8, 1, fine);
    release(ctx, coarse);
    coarse = failed(ctx) ? NULL : fine;
  }
  return coarse;
}
