#include "Core/memory.h"
#include "Elasticity/Meshes/mesh_model.h"

/* Where blocks meet, the first one's value counts. */
vec3 *values_on_nodes(context *ctx, const mesh_model *self, const arete_values *values,
                      int64_t point_count, int numbers) {
  vec3 *coarse = NEW(ctx, vec3, self->levels[self->input_level].elements.node_count);
  for (int64_t point = point_count - 1; coarse && point >= 0; point--)
    if (self->node_of_point[point] >= 0)
      coarse[self->node_of_point[point]] = read_tuple(values, point, numbers);
  for (int level = self->input_level + 1; coarse && level < self->level_count; level++) {
    const interpolation *p = &self->levels[level].from_coarser;
    vec3 *fine = NEW_ZEROED(ctx, vec3, p->rows);
    PARALLEL_FOR(ctx)
    for (int32_t node = 0; node < (fine ? p->rows : 0); node++)
      for (int32_t at = p->start[node]; at < p->start[node + 1]; at++)
        fine[node] = add_scaled3(fine[node], p->weight[at], coarse[p->column[at]]);
    release(ctx, coarse);
    coarse = fine;
  }
  return coarse;
}

bool *marks_on_nodes(context *ctx, const mesh_model *self, const arete_values *values,
                     int64_t point_count) {
  bool *coarse = NEW_ZEROED(ctx, bool, self->levels[self->input_level].elements.node_count);
  for (int64_t point = 0; coarse && point < point_count; point++)
    if (self->node_of_point[point] >= 0)
      coarse[self->node_of_point[point]] |= fabs(read_tuple(values, point, 1).x) > 0;
  for (int level = self->input_level + 1; coarse && level < self->level_count; level++) {
    const interpolation *p = &self->levels[level].from_coarser;
    bool *fine = NEW(ctx, bool, p->rows);
    PARALLEL_FOR(ctx)
    for (int32_t node = 0; node < (fine ? p->rows : 0); node++) {
      fine[node] = true;
      for (int32_t at = p->start[node]; at < p->start[node + 1]; at++)
        fine[node] &= coarse[p->column[at]];
    }
    release(ctx, coarse);
    coarse = fine;
  }
  return coarse;
}
