#include "Parameterization/Disks/charts.h"
#include "Core/disjoint_sets.h"
#include "Core/first_uses.h"
#include "Core/joined_lists.h"

/* Triangles mostly come in the order of their vertices, so nearly all joins stay with one thread.
 */
static bool number_charts(context *ctx, const triangle_mesh *mesh, atlas *self) {
  int32_t *sets = self->chart_of_vertex = NEW(ctx, int32_t, mesh->vertex_count);
  if (!sets)
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    sets[vertex] = valence_of(mesh, (int32_t)vertex) == 0 ? -1 : (int32_t)vertex;
  FOR_EACH_ITEM (ctx, mesh->triangle_count, triangle) {
    const int32_t *v = mesh->vertex + 3 * triangle;
    for (int k = 1; k < 3; k++)
      if (__atomic_load_n(&sets[v[k]], __ATOMIC_RELAXED) !=
          __atomic_load_n(&sets[v[0]], __ATOMIC_RELAXED))
        join_sets_atomically(sets, v[0], v[k]);
  }
  self->chart_count = number_sets(ctx, sets, mesh->vertex_count);
  return true;
}

/* Each loop starts in its first cell of the input, so a mesh that moves keeps its map's turn. */
static bool trace_loops(context *ctx, const manifold *surface, atlas *self) {
  const triangle_mesh *mesh = &surface->mesh;
  list border = {0}, loops = {0};
  LIST_ITEMS_WHERE(ctx, 3 * (int64_t)mesh->triangle_count, edge, mesh->twin[edge] < 0, &border);
  uint64_t *words = NEW(ctx, uint64_t, border.count);
  bool *traced = NEW_ZEROED(ctx, bool, mesh->vertex_count);
  int32_t *next = self->loop_edges = NEW(ctx, int32_t, border.count);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, border.count, i) {
    const int32_t edge = ((const int32_t *)border.items)[i];
    words[i] = (uint64_t)surface->source[edge / 3] << 32 | (uint64_t)edge;
  }
  if (!radix_sort(ctx, &words, border.count, 32, 62))
    return false;
  for (int64_t i = 0; i < border.count; i++) {
    int32_t edge = (int32_t)(words[i] & INT32_MAX);
    border_loop *loop = traced[mesh->vertex[edge]] ? NULL : APPEND(ctx, &loops, border_loop, 1);
    if (!loop)
      continue;
    *loop = (border_loop){.edges = next, .chart = self->chart_of_vertex[mesh->vertex[edge]]};
    for (; !traced[mesh->vertex[edge]]; edge = next_on_border(mesh, edge), loop->count++) {
      traced[mesh->vertex[edge]] = true;
      loop->length += edge_length(mesh, edge);
      *next++ = edge;
    }
  }
  RELEASE(ctx, traced, border.items, words);
  self->loops = loops.items;
  self->loop_count = (int32_t)loops.count;
  return !failed(ctx);
}

/* Adds a run of one chart's vertices, with their corners. */
static void count_vertices(const triangle_mesh *mesh, int32_t first, int32_t end, chart *own) {
  raise_atomically(&own->vertex, end - 1);
  __atomic_fetch_add(&own->triangle_count, mesh->corners.start[end] - mesh->corners.start[first],
                     __ATOMIC_RELAXED);
  __atomic_fetch_sub(&own->genus, 2 * (end - first), __ATOMIC_RELAXED);
}

/* From vertices - edges + triangles + loops = 2 - 2 genus. */
static void describe_charts(context *ctx, const triangle_mesh *mesh, const bool *settled,
                            atlas *self) {
  const int32_t *chart_of = self->chart_of_vertex;
  FOR_EACH_ITEM (ctx, self->chart_count, c)
    self->charts[c] = (chart){.outer = -1, .genus = 4};
  FOR_EACH_SPAN (ctx, mesh->vertex_count, span) {
    int64_t first = span_start(mesh->vertex_count, span);
    FOR_IN_SPAN (mesh->vertex_count, span, vertex) {
      if (vertex + 1 < vertex_end && chart_of[vertex + 1] == chart_of[vertex])
        continue;
      if (chart_of[vertex] >= 0)
        count_vertices(mesh, (int32_t)first, (int32_t)vertex + 1, &self->charts[chart_of[vertex]]);
      first = vertex + 1;
    }
  }
  for (int32_t loop = 0; loop < self->loop_count; loop++) {
    chart *own = &self->charts[self->loops[loop].chart];
    own->genus += self->loops[loop].count - 2;
    /* Rounding must not choose between equal loops. */
    if (own->outer < 0 || self->loops[loop].length > (1 + 1e-6) * self->loops[own->outer].length)
      own->outer = loop;
  }
  for (chart *own = self->charts; own < self->charts + self->chart_count; own++) {
    own->triangle_count /= 3;
    own->settled = settled[mesh->corners.items[mesh->corners.start[own->vertex]] / 3];
    own->genus = own->settled ? 0 : (own->genus + own->triangle_count) / 4;
  }
}

bool find_charts(context *ctx, const manifold *surface, const bool *settled, atlas *self) {
  RELEASE(ctx, self->charts, self->loops, self->chart_of_vertex, self->loop_edges);
  *self = (atlas){0};
  if (!number_charts(ctx, &surface->mesh, self) || !trace_loops(ctx, surface, self))
    return false;
  self->charts = NEW(ctx, chart, self->chart_count);
  if (self->charts)
    describe_charts(ctx, &surface->mesh, settled, self);
  return self->charts;
}

double turning_at(const triangle_mesh *mesh, int32_t edge) {
  return PI - angle_sum_at(mesh, mesh->vertex[edge]);
}
