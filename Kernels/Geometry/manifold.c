#include "Geometry/manifold.h"
#include "Core/first_uses.h"
#include "Core/joined_lists.h"

enum { MOST_TO_PAIR = 8 };

/* By a power of two, which is exact, so that no product of lengths overflows or vanishes. */
static double scale_to_unit_size(context *ctx, triangle_mesh *mesh) {
  double reach = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : reach)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    for (int axis = 0; axis < 3; axis++)
      reach = greater(reach,
                      fabs(mesh->position[vertex].at[axis] / 2 - mesh->position[0].at[axis] / 2));
  const double scale = ldexp(1, -ilogb(greater(reach, 1e-300)));
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    mesh->position[vertex] = scale3(scale, mesh->position[vertex]);
  return scale;
}

static bool number_by_first_point(context *ctx, int64_t point_count, triangle_mesh *mesh) {
  int32_t *of_point = mesh->vertex_of_point,
          *renamed =
              number_by_first_use(ctx, of_point, point_count, mesh->vertex_count, &(int32_t){0});
  vec3 *position = NEW(ctx, vec3, mesh->vertex_count);
  if (!renamed || !position)
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    position[renamed[vertex]] = mesh->position[vertex];
  FOR_EACH_ITEM (ctx, point_count, point)
    of_point[point] = of_point[point] < 0 ? -1 : renamed[of_point[point]];
  PARALLEL_FOR(ctx)
  for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++)
    mesh->vertex[corner] = mesh->vertex[corner] < 0 ? -1 : renamed[mesh->vertex[corner]];
  RELEASE(ctx, renamed, mesh->position);
  mesh->position = position;
  return true;
}

/* Leaves the collapsed ones out. Runs of vertices are order enough, and their counts stay in cache.
 */
static bool order_triangles(context *ctx, bool by_vertex, manifold *self) {
  enum { RUN = 64 };
  triangle_mesh *mesh = &self->mesh;
  const int32_t runs = mesh->vertex_count / RUN + 1;
  int32_t *keys = NEW(ctx, int32_t, mesh->triangle_count);
  groups order = {0};
  if (!keys)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const int32_t *v = mesh->vertex + 3 * triangle;
    keys[triangle] = v[0] < 0 ? -1 : by_vertex * (int32_t)min64(v[0], min64(v[1], v[2])) / RUN;
  }
  if (!group_by_key(ctx, keys, mesh->triangle_count, runs, &order))
    return false;
  const int32_t count = order.start[runs];
  int32_t *vertex = NEW(ctx, int32_t, 3 * (int64_t)count);
  if (!vertex)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t triangle = 0; triangle < count; triangle++)
    for (int k = 0; k < 3; k++)
      vertex[3 * triangle + k] = mesh->vertex[3 * (int64_t)order.items[triangle] + k];
  RELEASE(ctx, keys, order.start, mesh->vertex);
  self->repaired.collapsed_triangles = mesh->triangle_count - count;
  self->source = order.items;
  mesh->vertex = vertex;
  mesh->triangle_count = count;
  return true;
}

static bool note_polygons(context *ctx, const arete_surface *surface, manifold *self) {
  const int64_t *first = self->mesh.first_triangle, polygons = surface->polygons.count;
  bool any = false;
#pragma omp parallel for num_threads(span_team(ctx, polygons)) reduction(| : any)
  for (int64_t cell = 0; cell < polygons; cell++)
    any |= first[cell + 1] - first[cell] > 1;
  if (!any)
    return true;
  int32_t *of_source = NEW_UNSET(ctx, int32_t, first[polygons + surface->strips.count]);
  self->polygon = NEW(ctx, int32_t, self->mesh.triangle_count);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < polygons; cell++)
    for (int64_t triangle = first[cell]; triangle < first[cell + 1]; triangle++)
      of_source[triangle] = (int32_t)first[cell];
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < self->mesh.triangle_count; triangle++)
    self->polygon[triangle] = of_source[self->source[triangle]];
  release(ctx, of_source);
  return true;
}

/* Halves of one polygon fit best; then triangles that are wound alike; then the flattest. */
static double fit_of(const manifold *self, int32_t a, int32_t b) {
  const triangle_mesh *mesh = &self->mesh;
  const bool alike = mesh->vertex[a] != mesh->vertex[b];
  const double flatness = dot3(unit3(area_vector(mesh, a / 3)), unit3(area_vector(mesh, b / 3)));
  return 8 * is_diagonal(self, a, b) + (alike ? 1.5 + flatness : -flatness);
}

static void pair_best_fits(manifold *self, const int32_t *edges, int count) {
  int32_t *twin = self->mesh.twin;
  for (int left = count; left >= 2; left -= 2) {
    int32_t best[2] = {edges[0], edges[1]};
    double best_fit = -INFINITY;
    for (int i = 0; i < count; i++)
      for (int j = i + 1; j < count; j++)
        if (twin[edges[i]] < 0 && twin[edges[j]] < 0 &&
            fit_of(self, edges[i], edges[j]) > best_fit) {
          best_fit = fit_of(self, edges[i], edges[j]);
          best[0] = edges[i];
          best[1] = edges[j];
        }
    twin[best[0]] = best[1];
    twin[best[1]] = best[0];
  }
}

/* Of three or more triangles on an edge, the sheets stay whole and the fins come off. */
static void split_nonmanifold_edge(manifold *self, int32_t edge) {
  const triangle_mesh *mesh = &self->mesh;
  const int32_t ends[2] = {mesh->vertex[edge], mesh->vertex[next_corner(edge)]};
  const bool second = valence_of(mesh, ends[1]) < valence_of(mesh, ends[0]);
  int32_t edges[MOST_TO_PAIR], count = 0;
  EACH_CORNER (corner, mesh, ends[second]) {
    const int32_t own = mesh->vertex[next_corner(corner)] == ends[!second] ? corner
                        : mesh->vertex[previous_corner(corner)] == ends[!second]
                            ? previous_corner(corner)
                            : -1;
    if (own < 0)
      continue;
    mesh->twin[own] = BORDER;
    edges[count++ % MOST_TO_PAIR] = own;
  }
  pair_best_fits(self, edges, count <= MOST_TO_PAIR ? count : 0);
  self->repaired.nonmanifold_edges++;
}

static bool split_nonmanifold_edges(context *ctx, manifold *self) {
  const int32_t *twin = self->mesh.twin;
  list edges = {0};
  LIST_ITEMS_WHERE(ctx, 3 * (int64_t)self->mesh.triangle_count, edge, twin[edge] == NON_MANIFOLD,
                   &edges);
  for (int64_t i = 0; i < edges.count && !failed(ctx); i++)
    if (twin[((const int32_t *)edges.items)[i]] == NON_MANIFOLD)
      split_nonmanifold_edge(self, ((const int32_t *)edges.items)[i]);
  release(ctx, edges.items);
  return !failed(ctx);
}

/* Turning a triangle exchanges its first and its last edge. */
static int32_t edge_after_reversal(const int8_t *reversed, int32_t edge) {
  return edge >= 0 && reversed[edge / 3] ? edge + 2 - 2 * (edge % 3) : edge;
}

static bool orient(context *ctx, manifold *self) {
  triangle_mesh *mesh = &self->mesh;
  if (is_oriented(ctx, mesh))
    return true;
  const int8_t *reversed = self->reversed = find_reversed_triangles(ctx, mesh);
  int32_t *twin = NEW(ctx, int32_t, 3 * (int64_t)mesh->triangle_count);
  if (!reversed || !twin)
    return false;
  const int64_t edges = 3 * (int64_t)mesh->triangle_count;
  FOR_EACH_ITEM (ctx, edges, edge)
    twin[edge_after_reversal(reversed, (int32_t)edge)] =
        edge_after_reversal(reversed, mesh->twin[edge]);
  release(ctx, mesh->twin);
  mesh->twin = twin;
  int64_t turned = 0;
#pragma omp parallel for num_threads(span_team(ctx, edges)) reduction(+ : turned)
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    if (reversed[triangle]) {
      turn_triangle(mesh->vertex + 3 * triangle);
      turned++;
    }
  list twisted = {0};
  LIST_ITEMS_WHERE(ctx, edges, edge, twin[edge] > edge && runs_with_twin(mesh, (int32_t)edge),
                   &twisted);
  for (int64_t i = 0; i < twisted.count && !failed(ctx); i++)
    cut_edge(mesh, ((const int32_t *)twisted.items)[i]);
  release(ctx, twisted.items);
  self->repaired.reversed_triangles = turned;
  self->repaired.twisted_edges = twisted.count;
  return group_corners(ctx, mesh);
}

bool build_manifold(context *ctx, const arete_surface *surface, bool reorder, manifold *self) {
  *self = (manifold){0};
  triangle_mesh *mesh = &self->mesh;
  if (!check_surface(ctx, surface) || !triangulate(ctx, surface, mesh) ||
      !weld(ctx, &surface->points, mesh) ||
      (!reorder && !number_by_first_point(ctx, surface->points.count, mesh)) ||
      !order_triangles(ctx, reorder, self) || !note_polygons(ctx, surface, self) ||
      !connect_triangles(ctx, mesh))
    return false;
  self->scale = scale_to_unit_size(ctx, mesh);
  self->welded_count = mesh->vertex_count;
  if (!split_nonmanifold_edges(ctx, self) || !orient(ctx, self) || !split_vertices(ctx, mesh))
    return false;
  self->repaired.pinched_vertices = mesh->vertex_count - self->welded_count;
  return true;
}
