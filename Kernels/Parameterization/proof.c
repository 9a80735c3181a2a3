/* Proves on the floats that users get, with exact predicates, that no two triangles overlap. The
 * packings keep charts apart, so only pinned ones are tested against each other. */
#include "Core/joined_lists.h"
#include "Parameterization/Atlas/contacts.h"
#include "Parameterization/layout.h"

static uv_pair uv_at(const layout *self, int64_t corner) {
  const float *uv = self->uv + 2 * (int64_t)self->surface.mesh.vertex[corner];
  return (uv_pair){uv[0], uv[1]};
}

/* One without area in the input need have none in the texture. */
static bool is_folded(const layout *self, int64_t triangle) {
  const stretch own = self->measured.of_triangle[triangle];
  if (own.mapped > 1e-15F)
    return false;
  const int sign = orientation2(uv_at(self, 3 * triangle), uv_at(self, 3 * triangle + 1),
                                uv_at(self, 3 * triangle + 2));
  return sign < 0 || (sign == 0 && own.area > 0);
}

static bool border_overlaps(context *ctx, const layout *self, const uv_pair *place,
                            const int32_t *loops, int32_t count, int charts) {
  const triangle_mesh *mesh = &self->surface.mesh;
  list edges = {0};
  int outlines = 0;
  for (int32_t i = 0; i < count; i++) {
    const border_loop *loop = &self->atlas.loops[loops[i]];
    int32_t *added = APPEND(ctx, &edges, int32_t, loop->count);
    if (!added)
      return false;
    memcpy(added, loop->edges, (size_t)loop->count * sizeof *added);
    outlines += enclosed_area(mesh, place, loop->edges, loop->count) > 0;
  }
  const bool found = outlines > charts ||
                     find_contacts(ctx, mesh, place, edges.items, (int32_t)edges.count, 0, NULL);
  release(ctx, edges.items);
  return found;
}

static uv_pair *widen_uv(context *ctx, const layout *self) {
  const int32_t count = self->surface.mesh.vertex_count;
  uv_pair *place = NEW(ctx, uv_pair, count);
  FOR_EACH_ITEM (ctx, place ? count : 0, vertex)
    place[vertex] = (uv_pair){self->uv[2 * vertex], self->uv[2 * vertex + 1]};
  return place;
}

uint8_t *find_faulty_charts(context *ctx, const layout *self, int32_t *count) {
  const triangle_mesh *mesh = &self->surface.mesh;
  uint8_t *faults = NEW_ZEROED(ctx, uint8_t, self->atlas.chart_count);
  uv_pair *place = widen_uv(ctx, self);
  groups loops = {0};
  if (failed(ctx) || !group_loops(ctx, &self->atlas, &loops))
    return NULL;
  FOR_EACH_ITEM (ctx, mesh->triangle_count, t)
    if (is_folded(self, t))
      __atomic_store_n(&faults[chart_of_triangle(&self->atlas, mesh, t)], FOLDED, __ATOMIC_RELAXED);
  PARALLEL_FOR(ctx)
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    if (border_overlaps(ctx, self, place, loops.items + loops.start[c],
                        loops.start[c + 1] - loops.start[c], 1))
      faults[c] |= CROSSED;
  *count = 0;
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    *count += faults[c] != 0;
  release_groups(ctx, &loops);
  release(ctx, place);
  return failed(ctx) ? NULL : faults;
}

/* Of the other charts' borders around a point of this loop. */
static int winding_around(const layout *self, const uv_pair *place, const list *loops,
                          const border_loop *own) {
  const int32_t *vertex = self->surface.mesh.vertex;
  const uv_pair p = place[vertex[own->edges[0]]];
  int winding = 0;
  for (int64_t k = 0; k < loops->count; k++) {
    const border_loop *other = &self->atlas.loops[((const int32_t *)loops->items)[k]];
    for (int32_t i = 0; other->chart != own->chart && i < other->count; i++) {
      const uv_pair a = place[vertex[other->edges[i]]],
                    b = place[vertex[next_corner(other->edges[i])]];
      if ((a.v <= p.v) != (b.v <= p.v))
        winding += a.v <= p.v ? orientation2(a, b, p) > 0 : -(orientation2(a, b, p) < 0);
    }
  }
  return winding;
}

bool check_pinned_charts(context *ctx, const layout *self) {
  const atlas *charts = &self->atlas;
  list loops = {0};
  uv_pair *place = widen_uv(ctx, self);
  LIST_ITEMS_WHERE(ctx, charts->loop_count, loop, self->is_pinned[charts->loops[loop].edges[0] / 3],
                   &loops);
  if (failed(ctx))
    return false;
  bool outside = false, overlaps = border_overlaps(ctx, self, place, loops.items,
                                                   (int32_t)loops.count, charts->chart_count);
  for (int64_t k = 0; k < loops.count && !overlaps && keep_going(ctx, 1); k++) {
    const border_loop *own = &charts->loops[((const int32_t *)loops.items)[k]];
    overlaps = winding_around(self, place, &loops, own) != 0;
    for (int32_t i = 0; i < own->count; i++) {
      const uv_pair p = uv_at(self, own->edges[i]);
      outside |= lesser(p.u, p.v) < -1e-6 || greater(p.u, p.v) > 1 + 1e-6;
    }
  }
  RELEASE(ctx, loops.items, place);
  if (overlaps)
    return refuse(ctx, "The pins put pieces on top of each other. Move them apart.");
  if (outside)
    warn(ctx,
         "A pinned piece reaches out of the texture. Move its pins inwards, or closer together.");
  return !failed(ctx);
}
