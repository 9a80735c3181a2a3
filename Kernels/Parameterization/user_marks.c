/* The caller's seams and pins. */
#include "Parameterization/layout.h"

#include <inttypes.h>

static double value_at(const arete_values *values, int64_t item) {
  return read_tuple(values, item, 1).x;
}

/* The corner of a path would else cut off the triangle inside it. */
static bool is_shortcut(const triangle_mesh *mesh, const uint8_t *marked, int32_t edge) {
  const double length = edge_length(mesh, edge);
  return marked[mesh->vertex[previous_corner(edge)]] &&
         length > edge_length(mesh, next_corner(edge)) &&
         length > edge_length(mesh, previous_corner(edge));
}

static bool cut_between_points(context *ctx, const arete_values *values, int64_t points,
                               manifold *surface, bool *cut) {
  const triangle_mesh *mesh = &surface->mesh;
  uint8_t *marked = NEW_ZEROED(ctx, uint8_t, mesh->vertex_count);
  if (!marked)
    return false;
  FOR_EACH_ITEM (ctx, points, point)
    if (mesh->vertex_of_point[point] >= 0 && fabs(value_at(values, point)) > 0)
      __atomic_store_n(&marked[mesh->vertex_of_point[point]], 1, __ATOMIC_RELAXED);
  FOR_EACH_ITEM (ctx, 3 * (int64_t)mesh->triangle_count, i) {
    const int32_t edge = (int32_t)i, twin = mesh->twin[edge];
    cut[edge] |= twin >= 0 && marked[mesh->vertex[edge]] && marked[mesh->vertex[twin]] &&
                 !is_diagonal(surface, edge, twin) && !is_shortcut(mesh, marked, edge) &&
                 !is_shortcut(mesh, marked, twin);
  }
  release(ctx, marked);
  return true;
}

static bool cut_between_cells(context *ctx, const arete_values *values, int64_t cells,
                              const manifold *surface, bool *cut) {
  const triangle_mesh *mesh = &surface->mesh;
  double *label = NEW(ctx, double, mesh->first_triangle[cells]);
  if (!label)
    return false;
  FOR_EACH_ITEM (ctx, cells, cell)
    for (int64_t t = mesh->first_triangle[cell]; t < mesh->first_triangle[cell + 1]; t++)
      label[t] = value_at(values, cell);
  FOR_EACH_ITEM (ctx, 3 * (int64_t)mesh->triangle_count, edge) {
    const int32_t twin = mesh->twin[edge];
    const double own = label[surface->source[edge / 3]],
                 other = twin < 0 ? own : label[surface->source[twin / 3]];
    cut[edge] |= own != other && !(isnan(own) && isnan(other));
  }
  release(ctx, label);
  return true;
}

bool cut_given_seams(context *ctx, const arete_surface *input, layout *self) {
  const arete_seams *seams = self->options->seams;
  triangle_mesh *mesh = &self->surface.mesh;
  const int64_t edges = 3 * (int64_t)mesh->triangle_count;
  if (!seams[0].values.data && !seams[1].values.data)
    return true;
  bool *cut = NEW_ZEROED(ctx, bool, edges);
  for (const arete_seams *own = seams; own < seams + 2 && !failed(ctx); own++)
    if (own->values.data && own->on_cells)
      cut_between_cells(ctx, &own->values, input->polygons.count + input->strips.count,
                        &self->surface, cut);
    else if (own->values.data)
      cut_between_points(ctx, &own->values, input->points.count, &self->surface, cut);
  if (failed(ctx))
    return false;
  int32_t any = 0;
  FOR_EACH_ITEM (ctx, edges, edge)
    if (cut[edge]) {
      mesh->twin[edge] = BORDER;
      __atomic_store_n(&any, 1, __ATOMIC_RELAXED);
    }
  release(ctx, cut);
  if (!any)
    warn(ctx, "The given seams cut no edge. Mark both ends of each edge of a seam, or give the "
              "cells on its two sides different values.");
  return split_vertices(ctx, mesh);
}

bool read_pins(context *ctx, const arete_surface *input, layout *self) {
  const triangle_mesh *mesh = &self->surface.mesh;
  if (!self->options->pins.data)
    return true;
  if (!(self->pin = NEW(ctx, uv_pair, mesh->vertex_count)))
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    self->pin[vertex] = (uv_pair){NAN, NAN};
  /* In order, so that the first of several points in one place decides. */
  for (int64_t point = 0; point < input->points.count; point++) {
    const vec3 place = read_tuple(&self->options->pins, point, 2);
    const int32_t vertex = mesh->vertex_of_point[point];
    if (vertex < 0 || !(place.x >= 0 && place.y >= 0) || !isnan(self->pin[vertex].u))
      continue;
    if (place.x > 1 || place.y > 1)
      return refuse(ctx,
                    "PinArray puts point %" PRId64 " at (%g, %g), outside the texture. Use 0 to 1, "
                    "and NaN or a negative number for a free point.",
                    point, place.x, place.y);
    self->pin[vertex] = (uv_pair){place.x, place.y};
  }
  return true;
}
