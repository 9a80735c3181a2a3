#include "Parameterization/seams.h"

typedef struct tailor {
  const arete_surface *input;
  const manifold *surface;
  seamed_cells *result;
  int32_t *corner_point; /* of the triangulated input: a point of the result */
  int32_t *renamed;      /* of each point of the input, within the current cell */
  int32_t *first_copy;   /* of each vertex */
} tailor;

static bool is_turned(const tailor *self, int32_t source) {
  const int32_t triangle = self->result->triangle_of[source];
  return triangle >= 0 && self->surface->reversed && self->surface->reversed[triangle];
}

static int32_t original_of(const tailor *self, int32_t point) {
  const int64_t copy = point - self->input->points.count;
  return copy < 0 ? point : ((const point_copy *)self->result->copies.items)[copy].point;
}

static int32_t copy_for(context *ctx, list *copies, int32_t *first_copy, int32_t point,
                        int32_t vertex) {
  int32_t at = first_copy[vertex];
  while (at >= 0 && ((const point_copy *)copies->items)[at].point != point)
    at = ((const point_copy *)copies->items)[at].next;
  if (at >= 0 || !PUSH(ctx, copies, point_copy, {point, vertex, first_copy[vertex]}))
    return at;
  return first_copy[vertex] = (int32_t)copies->count - 1;
}

/* A point stays with the first triangle that uses it, and is copied for each other vertex. */
static bool copy_points(context *ctx, const tailor *self, int32_t triangles) {
  const triangle_mesh *mesh = &self->surface->mesh;
  const int64_t points = self->input->points.count;
  int32_t *own_vertex = self->result->vertex_of;
  bool *taken = NEW_ZEROED(ctx, bool, points);
  for (int32_t corner = 0; taken && corner < 3 * triangles; corner++) {
    const int32_t triangle = self->result->triangle_of[corner / 3],
                  point = self->corner_point[corner];
    if (triangle < 0)
      continue;
    const int32_t vertex =
        mesh->vertex[3 * triangle + (is_turned(self, corner / 3) ? (3 - corner % 3) : corner) % 3];
    if (taken[point] && own_vertex[point] != vertex)
      self->corner_point[corner] =
          (int32_t)(points + copy_for(ctx, &self->result->copies, self->first_copy, point, vertex));
    else
      own_vertex[point] = vertex;
    taken[point] = true;
  }
  release(ctx, taken);
  if (points + self->result->copies.count >= INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "With its seams, the surface has more than 2e9 points. Apply Clean first.");
  return !failed(ctx);
}

/* Returns the place for the cell's points. */
static int64_t *add_cell(context *ctx, cell_lists *to, piece own, int64_t size) {
  int64_t *points = APPEND(ctx, &to->points, int64_t, size);
  return PUSH(ctx, &to->offsets, int64_t, to->points.count) && PUSH(ctx, &to->pieces, piece, own)
             ? points
             : NULL;
}

/* Sets `renamed` for the cell's points. False if its triangles disagree on one, or on the winding.
 */
static bool holds_together(const tailor *self, piece whole, bool *reversed) {
  int windings = 0;
  for (int32_t corner = 3 * whole.first; corner < 3 * whole.end; corner++) {
    if (self->result->triangle_of[corner / 3] < 0)
      continue;
    const int32_t point = self->corner_point[corner];
    int32_t *renamed = &self->renamed[original_of(self, point)];
    if (*renamed >= 0 && *renamed != point)
      return false;
    *renamed = point;
    windings |= 1 << is_turned(self, corner / 3);
  }
  *reversed = windings == 2;
  return windings != 3;
}

static int32_t vertex_of(const tailor *self, int32_t point) {
  const int64_t copy = point - self->input->points.count;
  return copy < 0 ? self->result->vertex_of[point]
                  : ((const point_copy *)self->result->copies.items)[copy].vertex;
}

/* Two points of a cell that coincide must do so in the texture too, or their triangle would lie
 * across the chart. False if other triangles of the cell have set them apart. */
static bool join_coinciding(context *ctx, const tailor *self, int32_t a, int32_t b) {
  const vec3 p = point_at(&self->input->points, a), q = point_at(&self->input->points, b);
  if (p.x != q.x || p.y != q.y || p.z != q.z)
    return true;
  const int32_t leader = self->renamed[b] >= 0 ? b : a, follower = a ^ b ^ leader;
  self->renamed[leader] = self->renamed[leader] < 0 ? leader : self->renamed[leader];
  const int32_t vertex = vertex_of(self, self->renamed[leader]);
  if (self->renamed[follower] >= 0)
    return vertex_of(self, self->renamed[follower]) == vertex;
  self->renamed[follower] =
      vertex_of(self, follower) == vertex
          ? follower
          : (int32_t)(self->input->points.count +
                      copy_for(ctx, &self->result->copies, self->first_copy, follower, vertex));
  return !failed(ctx);
}

static bool keeps_collapsed(context *ctx, const tailor *self, piece whole) {
  for (int32_t corner = 3 * whole.first; corner < 3 * whole.end; corner++)
    if (self->result->triangle_of[corner / 3] < 0 &&
        !join_coinciding(ctx, self, self->corner_point[corner],
                         self->corner_point[next_corner(corner)]))
      return false;
  return true;
}

static void add_triangles(context *ctx, const tailor *self, piece whole) {
  for (int32_t t = whole.first; t < whole.end; t++) {
    if (self->result->triangle_of[t] < 0)
      continue;
    int64_t *points = add_cell(ctx, &self->result->polygons, (piece){whole.cell, t, t + 1}, 3);
    for (int k = 0; points && k < 3; k++)
      points[k] = self->corner_point[3 * t + (is_turned(self, t) ? (3 - k) % 3 : k)];
  }
}

static void rewrite_cell(context *ctx, const tailor *self, int64_t cell) {
  const int64_t *first = self->surface->mesh.first_triangle, polygons = self->input->polygons.count;
  const bool strip = cell >= polygons;
  const arete_cells *kind = strip ? &self->input->strips : &self->input->polygons;
  const int64_t start = cell_start(kind, cell - strip * polygons),
                size = cell_start(kind, cell - strip * polygons + 1) - start;
  const piece whole = {cell, (int32_t)first[cell], (int32_t)first[cell + 1]};
  for (int64_t i = 0; i < size; i++)
    self->renamed[cell_point(kind, start + i)] = -1;
  bool reversed = false;
  if (!holds_together(self, whole, &reversed) || (strip && reversed) ||
      !keeps_collapsed(ctx, self, whole)) {
    add_triangles(ctx, self, whole);
    return;
  }
  int64_t *points =
      add_cell(ctx, strip ? &self->result->strips : &self->result->polygons, whole, size);
  for (int64_t i = 0; points && i < size; i++) {
    const int64_t point = cell_point(kind, start + (reversed ? (size - i) % size : i));
    points[i] = self->renamed[point] >= 0 ? self->renamed[point] : point;
  }
}

static bool begin_lists(context *ctx, cell_lists *lists, int64_t cells) {
  return list_grow(ctx, &lists->offsets, cells + 1, sizeof(int64_t)) &&
         list_grow(ctx, &lists->points, 3 * cells, sizeof(int64_t)) &&
         list_grow(ctx, &lists->pieces, cells, sizeof(piece)) &&
         PUSH(ctx, &lists->offsets, int64_t, 0);
}

bool follow_seams(context *ctx, const arete_surface *input, const manifold *surface,
                  seamed_cells *self) {
  const triangle_mesh *mesh = &surface->mesh;
  const int64_t cells = input->polygons.count + input->strips.count;
  *self = (seamed_cells){.triangle_of = NEW_UNSET(ctx, int32_t, mesh->first_triangle[cells]),
                         .vertex_of = mesh->vertex_of_point};
  if (!self->triangle_of)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    self->triangle_of[surface->source[triangle]] = triangle;
  if (mesh->vertex_count == surface->welded_count && !surface->reversed)
    return true;
  triangle_mesh plain = {0};
  if (!triangulate(ctx, input, &plain))
    return false;
  const tailor work = {input,
                       surface,
                       self,
                       plain.vertex,
                       NEW(ctx, int32_t, input->points.count),
                       NEW_UNSET(ctx, int32_t, mesh->vertex_count)};
  self->rewritten = true;
  if (!work.renamed || !work.first_copy || !copy_points(ctx, &work, plain.triangle_count) ||
      !begin_lists(ctx, &self->polygons, input->polygons.count) ||
      !begin_lists(ctx, &self->strips, input->strips.count))
    return false;
  for (int64_t cell = 0; cell < cells && !failed(ctx); cell++)
    rewrite_cell(ctx, &work, cell);
  RELEASE(ctx, plain.vertex, plain.first_triangle, work.renamed, work.first_copy);
  return !failed(ctx);
}
