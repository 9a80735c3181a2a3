#include "Parameterization/charts.h"
#include "Core/disjoint_sets.h"

static bool number_charts(context *ctx, const triangle_mesh *mesh, atlas *self) {
  int32_t *sets = self->chart_of_vertex = new_sets(ctx, mesh->vertex_count);
  if (!sets)
    return false;
  for (const int32_t *v = mesh->vertex; v < mesh->vertex + 3 * (int64_t)mesh->triangle_count;
       v += 3)
    for (int k = 1; k < 3; k++)
      if (sets[v[k]] != sets[v[0]])
        join_sets(sets, v[0], v[k]);
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    sets[vertex] = valence_of(mesh, vertex) == 0 ? -1
                   : sets[vertex] == vertex      ? self->chart_count++
                                                 : sets[sets[vertex]];
  return true;
}

static int32_t next_on_border(const triangle_mesh *mesh, int32_t edge) {
  edge = next_corner(edge);
  while (mesh->twin[edge] >= 0)
    edge = next_corner(mesh->twin[edge]);
  return edge;
}

/* Each loop starts in its first cell of the input, so a mesh that moves keeps its map's turn. */
static bool trace_loops(context *ctx, const manifold *surface, atlas *self) {
  const triangle_mesh *mesh = &surface->mesh;
  list border = {0}, loops = {0};
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (mesh->twin[edge] < 0)
      PUSH(ctx, &border, uint64_t, (uint64_t)surface->source[edge / 3] << 32 | (uint64_t)edge);
  bool *traced = NEW_ZEROED(ctx, bool, mesh->vertex_count);
  int32_t *next = self->loop_edges = NEW(ctx, int32_t, border.count);
  if (failed(ctx))
    return false;
  sort_words(border.items, (int32_t)border.count);
  for (int64_t i = 0; i < border.count; i++) {
    int32_t edge = (int32_t)(((const uint64_t *)border.items)[i] & INT32_MAX);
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
  RELEASE(ctx, traced, border.items);
  self->loops = loops.items;
  self->loop_count = (int32_t)loops.count;
  return !failed(ctx);
}

/* From vertices - edges + triangles + loops = 2 - 2 genus. */
static void describe_charts(const triangle_mesh *mesh, const bool *settled, atlas *self) {
  for (int32_t c = 0; c < self->chart_count; c++)
    self->charts[c] = (chart){.outer = -1, .genus = 4};
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    if (self->chart_of_vertex[vertex] >= 0) {
      chart *own = &self->charts[self->chart_of_vertex[vertex]];
      own->vertex = vertex;
      own->triangle_count += valence_of(mesh, vertex);
      own->genus -= 2;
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
    describe_charts(&surface->mesh, settled, self);
  return self->charts;
}

double turning_at(const triangle_mesh *mesh, int32_t edge) {
  return PI - angle_sum_at(mesh, mesh->vertex[edge]);
}
