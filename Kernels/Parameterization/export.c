#include "Parameterization/layout.h"
#include "Parameterization/seams.h"

static bool export_points(context *ctx, int64_t given, const layout *self,
                          const seamed_cells *seamed, arete_parameterization_result *result) {
  const int64_t count = result->point_count = given + seamed->copies.count;
  const point_copy *copies = seamed->copies.items;
  result->uv = NEW(ctx, float, 2 * count);
  result->flat_points = NEW(ctx, float, 3 * count);
  result->original_point = NEW(ctx, int64_t, count);
  vec3 *true_place = self->is_pinned ? place_at_true_size(ctx, self) : NULL;
  result->true_points = true_place ? NEW_ZEROED(ctx, double, 3 * count) : NULL;
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < count; point++) {
    const int64_t vertex = point < given ? seamed->vertex_of[point] : copies[point - given].vertex;
    for (int k = 0; k < 2; k++)
      result->flat_points[3 * point + k] = result->uv[2 * point + k] =
          vertex < 0 ? 0 : self->uv[2 * vertex + k];
    result->flat_points[3 * point + 2] = 0;
    result->original_point[point] = point < given ? point : copies[point - given].point;
    if (true_place && vertex >= 0) {
      result->true_points[3 * point] = true_place[vertex].x;
      result->true_points[3 * point + 1] = true_place[vertex].y;
    }
  }
  release(ctx, true_place);
  return true;
}

static piece piece_at(const triangle_mesh *mesh, const seamed_cells *seamed, int64_t cell) {
  const int64_t polygons = seamed->polygons.pieces.count;
  if (!seamed->rewritten)
    return (piece){cell, (int32_t)mesh->first_triangle[cell],
                   (int32_t)mesh->first_triangle[cell + 1]};
  return cell < polygons ? ((const piece *)seamed->polygons.pieces.items)[cell]
                         : ((const piece *)seamed->strips.pieces.items)[cell - polygons];
}

static void export_cell(const layout *self, const seamed_cells *seamed, int64_t cell,
                        arete_parameterization_result *result) {
  const piece own = piece_at(&self->surface.mesh, seamed, cell);
  double area = 0, mapped = 0, angle = 0;
  result->chart_id[cell] = -1;
  for (int32_t source = own.first; source < own.end; source++) {
    const int32_t triangle = seamed->triangle_of[source];
    if (triangle < 0)
      continue;
    const stretch part = self->measured.of_triangle[triangle];
    area += part.area;
    mapped += fabsf(part.mapped);
    angle += (double)part.area * part.angle;
    result->chart_id[cell] = self->atlas.chart_count == 1
                                 ? 0
                                 : chart_of_triangle(&self->atlas, &self->surface.mesh, triangle);
  }
  const double share = mapped / greater(self->measured.mapped_area, 1e-300) * self->measured.area;
  result->angle_distortion[cell] = area > 0 ? (float)(angle / area) : 1;
  result->area_distortion[cell] = area > 0 ? (float)lesser(share / area, worst_distortion) : 1;
  if (result->original_cell)
    result->original_cell[cell] = own.cell;
}

static arete_cell_list list_of(const cell_lists *lists) {
  return (arete_cell_list){lists->pieces.count, lists->offsets.items, lists->points.items};
}

bool export_layout(context *ctx, const arete_surface *input, const layout *self,
                   arete_parameterization_result *result) {
  seamed_cells seamed;
  if (!follow_seams(ctx, input, &self->surface, &seamed) ||
      !export_points(ctx, input->points.count, self, &seamed, result))
    return false;
  result->polygons = list_of(&seamed.polygons);
  result->strips = list_of(&seamed.strips);
  const int64_t count = result->cell_count = seamed.rewritten
                                                 ? result->polygons.count + result->strips.count
                                                 : input->polygons.count + input->strips.count;
  result->original_cell = seamed.rewritten ? NEW(ctx, int64_t, count) : NULL;
  result->chart_id = NEW(ctx, int32_t, count);
  result->angle_distortion = NEW(ctx, float, count);
  result->area_distortion = NEW(ctx, float, count);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < count; cell++)
    export_cell(self, &seamed, cell, result);
  return true;
}
