#include "Core/grouping.h"
#include "Ridges/Tracing/trace.h"
#include "Skeleton/lists.h"

static void list_long_links(context *ctx, const skeleton *graph, int32_t vertex, double longest,
                            list *found) {
  EACH_LINK (half, graph, vertex) {
    if (vertex < link_at(graph, half).to && link_length(graph, half) > longest)
      PUSH(ctx, found, int32_t, half);
  }
}

static float between(float a, float b, double t) { return (float)(a + t * (b - a)); }

static void place_points(skeleton *graph, int32_t half, int32_t first, int32_t count) {
  const skeleton_vertex a = graph->vertices[link_origin(graph, half)],
                        b = graph->vertices[link_at(graph, half).to];
  for (int32_t i = 0; i < count; i++) {
    const double t = (i + 1.0) / (count + 1);
    graph->vertices[first + i] = (skeleton_vertex){{between(a.position[0], b.position[0], t),
                                                    between(a.position[1], b.position[1], t),
                                                    between(a.position[2], b.position[2], t)},
                                                   between(a.radius, b.radius, t),
                                                   between(a.strength, b.strength, t),
                                                   between(a.tubularity, b.tubularity, t),
                                                   between(a.scale, b.scale, t)};
    graph->first_link[first + i] = graph->sheet[first + i] = -1;
  }
}

static void *with_room(context *ctx, void *items, int64_t count, int64_t more, size_t size) {
  void *copy = copy_with_room(ctx, items, count, more, size);
  release(ctx, items);
  return copy;
}

bool divide_long_links(context *ctx, double spacing, skeleton *graph) {
  holding *held = graph->held_vertices;
  const int32_t old = graph->vertex_count;
  list found = {0};
  COLLECT(ctx, &found, int32_t, old, FEWEST_TESTS, vertex, own,
          list_long_links(ctx, graph, (int32_t)vertex, 2 * spacing, &own));
  const int32_t *halves = found.items;
  int64_t *first = NEW(ctx, int64_t, found.count + 1);
  if (!first)
    return false;
  FOR_EACH_ITEM (ctx, found.count, i)
    first[i] = (int64_t)(link_length(graph, halves[i]) / spacing);
  const int64_t added = counts_to_offsets(ctx, first, found.count), first_half = graph->links.count;
  if (added > 0) {
    graph->vertices = with_room(ctx, graph->vertices, old, added, sizeof *graph->vertices);
    graph->first_link = with_room(ctx, graph->first_link, old, added, sizeof *graph->first_link);
    graph->sheet = with_room(ctx, graph->sheet, old, added, sizeof *graph->sheet);
  }
  if (added > 0 && held) {
    held->key = with_room(ctx, held->key, old, added, sizeof *held->key);
    held->is_own = with_room(ctx, held->is_own, old, added, sizeof *held->is_own);
    held->count += (int32_t)added;
  }
  if (failed(ctx) || !APPEND(ctx, &graph->links, half_link, 2 * (added + found.count)))
    return false;
  /* Each rank makes its own such points, and no other asks for them. */
  FOR_EACH_ITEM (ctx, held ? added : 0, i) {
    held->key[old + i] = (UINT64_C(1) << VERTEX_KEY_BITS) + (uint64_t)i;
    held->is_own[old + i] = false;
  }
  graph->vertex_count += (int32_t)added;
  FOR_EACH_WALK (ctx, found.count, i) {
    const int32_t point = old + (int32_t)first[i], count = (int32_t)(first[i + 1] - first[i]);
    place_points(graph, halves[i], point, count);
    for (int32_t k = 1; k < count; k++)
      place_link(graph, (int32_t)(first_half + 2 * (first[i] + i + k)), point + k - 1, point + k);
  }
  /* Links may share their old vertices. */
  for (int64_t i = 0; i < found.count; i++) {
    const int32_t a = link_origin(graph, halves[i]), b = link_at(graph, halves[i]).to;
    remove_link(graph, halves[i]);
    place_link(graph, (int32_t)(first_half + 2 * (first[i] + i)), a, old + (int32_t)first[i]);
    place_link(graph, (int32_t)(first_half + 2 * (first[i + 1] + i)),
               old + (int32_t)first[i + 1] - 1, b);
  }
  RELEASE(ctx, found.items, first);
  return true;
}
