/* A wall's cells become lists of their triangles' corners, whose bounds every backend can read. */
#include "Geometry/triangle_mesh.h"
#include "Intersection/box_set.h"

#include <inttypes.h>

static int32_t *cells_of_triangles(context *ctx, const arete_boxes *wall,
                                   const triangle_mesh *mesh) {
  const int64_t faces = wall->cells[0].count + wall->cells[1].count;
  int32_t *cell = NEW(ctx, int32_t, mesh->triangle_count);
  int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : first_bad)
  for (int64_t face = 0; face < (cell ? faces : 0); face++) {
    const int64_t own =
        wall->cell_of_face ? wall->cell_of_face[face] : wall->row_count - faces + face;
    if (own < 0 || own >= wall->row_count)
      first_bad = min64(first_bad, face);
    for (int64_t at = mesh->first_triangle[face]; at < mesh->first_triangle[face + 1]; at++)
      cell[at] = (int32_t)own;
  }
  if (first_bad == INT64_MAX)
    return cell;
  record_error(ctx, ARETE_BAD_INPUT,
               "Face %" PRId64 " belongs to no cell. Fill in its arete_boxes.", first_bad);
  return NULL;
}

bool triangulate_wall(context *ctx, arete_boxes *wall) {
  const arete_surface surface = {
      .points = wall->points, .polygons = wall->cells[0], .strips = wall->cells[1]};
  triangle_mesh mesh = {0};
  groups of_cell = {0};
  if (!check_used_points(ctx, &wall->points, wall->cells, 2) || !triangulate(ctx, &surface, &mesh))
    return false;
  int32_t *cell = cells_of_triangles(ctx, wall, &mesh);
  if (!cell || !group_by_key(ctx, cell, mesh.triangle_count, wall->row_count, &of_cell))
    return false;
  const int32_t *corners =
      pick_items(ctx, mesh.vertex, of_cell.items, mesh.triangle_count, 3 * sizeof *corners);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i <= wall->row_count; i++)
    of_cell.start[i] *= 3;
  wall->kind = ARETE_CELL_BOUNDS;
  memset(wall->cells, 0, sizeof wall->cells);
  wall->cells[0] = (arete_cells){of_cell.start, corners, ARETE_INT32, wall->row_count};
  RELEASE(ctx, cell, of_cell.items, mesh.vertex, mesh.first_triangle);
  return !failed(ctx);
}
