#define WIDE_DOUBLE
#include "Fem/recovery.h"
#include "Fem/corotated_strain.h"
#include "Geometry/subdivide.h"

tensor corotated_strain(double g[3][3], int components) {
  return strain_without_rotation(g, components);
}

static summary add_up(const summary *blocks, int64_t count) {
  summary all = {.peak = -1, .box = empty_bounds()};
  for (const summary *block = blocks; block < blocks + count; block++) {
    all.rotated_volume += block->rotated_volume;
    all.volume += block->volume;
    if (block->box.lower.x <= block->box.upper.x) {
      include_point(&all.box, block->box.lower);
      include_point(&all.box, block->box.upper);
    }
    if (!(block->peak <= all.peak)) {
      all.peak = isnan(block->peak) ? INFINITY : block->peak;
      all.peak_position = block->peak_position;
    }
  }
  return all;
}

bool add_summaries(context *ctx, const summary *blocks, int64_t count, recovery *self) {
  const summary own = add_up(blocks, count);
  list of_ranks;
  if (!gather_items(ctx, &own, 1, sizeof own, &of_ranks))
    return false;
  self->all = add_up(of_ranks.items, of_ranks.count);
  return true;
}

bool allocate_fields(context *ctx, const recovery *self, int64_t count, bool with_solution,
                     arete_fields *fields) {
  *fields = (arete_fields){.count = count};
  for (int index = !with_solution; index < self->field_count; index++) {
    const field_array next = self->field_at(fields, index);
    *next.array = allocate_filled(ctx, count, bytes_in(next), 0);
  }
  return !failed(ctx);
}

bool find_surface_points(context *ctx, const arete_surface *surface, double longest_edge,
                         const recovery *self, arete_points *points) {
  subdivided_surface fine;
  *points = surface->points;
  if (!self->subdivision)
    return true;
  if (!subdivide_surface(ctx, surface, longest_edge, &fine))
    return false;
  *self->subdivision =
      (arete_subdivision){fine.source_cells.count, fine.corners.items, fine.source_cells.items,
                          fine.midpoint_ends.count / 2, fine.midpoint_ends.items};
  *points = (arete_points){fine.positions.items, ARETE_FLOAT64, fine.positions.count};
  return true;
}

bool move_points(context *ctx, const arete_points *points, recovery *self) {
  double *moved = self->moved_points = NEW(ctx, double, 3 * points->count);
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < (moved ? points->count : 0); point++)
    to_doubles(moved + 3 * point,
               add_scaled3(point_at(points, point), self->scale,
                           from_doubles(self->at_points->displacement + 3 * point)));
  return moved;
}
