#include "Parameterization/Atlas/patch.h"
#include "Core/joined_lists.h"

rest_shape rest_shape_of(const triangle_mesh *mesh, int32_t triangle, double least_height) {
  vec3 edge[3];
  int base = 0;
  for (int k = 0; k < 3; k++) {
    edge[k] = edge_vector(mesh, 3 * triangle + k);
    base = dot3(edge[k], edge[k]) > dot3(edge[base], edge[base]) ? k : base;
  }
  const double length = length3(edge[base]), width = greater(length, least_height);
  const vec3 along = unit3(edge[base]), next = edge[(base + 1) % 3];
  const double height = greater(length3(cross3(along, next)), least_height);
  uv_pair flat[3];
  flat[base] = (uv_pair){width, 0};
  flat[(base + 1) % 3] = (uv_pair){dot3(along, next) - (width - length) / 2, height};
  flat[(base + 2) % 3] = scale2(-1, add2(flat[base], flat[(base + 1) % 3]));
  return (rest_shape){{flat[0], flat[1]}, width * height / 2};
}

static bool number_fans(context *ctx, const triangle_mesh *whole, const int32_t *triangles,
                        triangle_mesh *mesh) {
  int32_t *origin = NEW(ctx, int32_t, 3 * (int64_t)mesh->triangle_count);
  if (!origin)
    return false;
  for (int32_t start = 0; start < 3 * mesh->triangle_count; start++) {
    if (mesh->vertex[start] >= 0)
      continue;
    int32_t at = start;
    for (; at >= 0 && mesh->vertex[at] < 0; at = mesh->twin[previous_corner(at)])
      mesh->vertex[at] = mesh->vertex_count;
    for (int32_t back = mesh->twin[start]; at < 0 && back >= 0;
         back = mesh->twin[next_corner(back)])
      mesh->vertex[next_corner(back)] = mesh->vertex_count;
    origin[mesh->vertex_count++] = whole->vertex[3 * triangles[start / 3] + start % 3];
  }
  mesh->position = pick_items(ctx, whole->position, origin, mesh->vertex_count, sizeof(vec3));
  release(ctx, origin);
  return mesh->position && group_corners(ctx, mesh);
}

bool extract_patch(context *ctx, const manifold *whole, const int32_t *triangles, int32_t count,
                   double least_height, int32_t *slot, patch *self) {
  *self = (patch){.rest = NEW(ctx, rest_shape, count), .least_height = least_height};
  triangle_mesh *mesh = &self->surface.mesh;
  *mesh = (triangle_mesh){.triangle_count = count,
                          .vertex = NEW_UNSET(ctx, int32_t, 3 * (int64_t)count),
                          .twin = NEW(ctx, int32_t, 3 * (int64_t)count)};
  self->surface.source = COPY(ctx, triangles, count);
  if (whole->polygon)
    self->surface.polygon = pick_items(ctx, whole->polygon, triangles, count, sizeof(int32_t));
  if (failed(ctx))
    return false;
  double areas[MOST_SPANS];
  FOR_EACH_SPAN (ctx, count, span) {
    double area = 0;
    FOR_IN_SPAN (count, span, t) {
      slot[triangles[t]] = (int32_t)t;
      self->rest[t] = rest_shape_of(&whole->mesh, triangles[t], least_height);
      area += self->rest[t].area;
    }
    areas[span] = area;
  }
  for (int span = 0; span < span_count(count); span++)
    self->area += areas[span];
  FOR_EACH_ITEM (ctx, count, t)
    for (int k = 0; k < 3; k++) {
      const int32_t twin = whole->mesh.twin[3 * triangles[t] + k];
      mesh->twin[3 * t + k] = twin < 0 ? BORDER : 3 * slot[twin / 3] + twin % 3;
    }
  return number_fans(ctx, &whole->mesh, triangles, mesh) && survey_patch(ctx, self);
}

/* The corners' turns are multiplied, and the half turns counted, to take one arc tangent. */
static double defect_at(const patch *self, int32_t vertex) {
  const triangle_mesh *mesh = &self->surface.mesh;
  uv_pair turn = {1, 0};
  int half_turns = 0, full = 2;
  EACH_CORNER (corner, mesh, vertex) {
    const rest_shape *own = &self->rest[corner / 3];
    turn = turn2(turn, turn_between(rest_edge(own, corner % 3),
                                    scale2(-1, rest_edge(own, (corner + 2) % 3))));
    half_turns += turn.v < 0;
    turn = scale2((turn.v < 0 ? -1 : 1) / (fabs(turn.u) + fabs(turn.v)), turn);
    full -= mesh->twin[corner] < 0;
  }
  return (full - half_turns) * PI - atan2(fabs(turn.v), turn.u);
}

bool survey_patch(context *ctx, patch *self) {
  const triangle_mesh *mesh = &self->surface.mesh;
  RELEASE(ctx, self->defect, self->place);
  self->defect = NEW(ctx, double, mesh->vertex_count);
  self->place = NEW(ctx, uv_pair, mesh->vertex_count);
  bool *traced = NEW_ZEROED(ctx, bool, mesh->vertex_count);
  list edges = {0};
  LIST_ITEMS_WHERE(ctx, 3 * (int64_t)mesh->triangle_count, edge, mesh->twin[edge] < 0, &edges);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    self->defect[vertex] = defect_at(self, (int32_t)vertex);
  self->border.count = self->loop_ends.count = 0;
  for (int64_t i = 0; i < edges.count; i++) {
    int32_t edge = ((const int32_t *)edges.items)[i];
    if (traced[mesh->vertex[edge]])
      continue;
    for (; !traced[mesh->vertex[edge]]; edge = next_on_border(mesh, edge)) {
      traced[mesh->vertex[edge]] = true;
      PUSH(ctx, &self->border, int32_t, edge);
    }
    PUSH(ctx, &self->loop_ends, int32_t, (int32_t)self->border.count);
  }
  RELEASE(ctx, traced, edges.items);
  return !failed(ctx);
}

void release_patch(context *ctx, patch *self) {
  triangle_mesh *mesh = &self->surface.mesh;
  release_groups(ctx, &mesh->corners);
  RELEASE(ctx, mesh->position, mesh->vertex, mesh->twin, self->surface.source,
          self->surface.polygon, self->rest, self->border.items, self->loop_ends.items,
          self->defect, self->place);
  *self = (patch){0};
}
