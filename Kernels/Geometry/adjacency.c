#include "Geometry/triangle_mesh.h"

enum { SMALL_VALENCE = 32 };

/* Pairs the half-edges between a vertex and its higher neighbours. Each word holds the neighbour
 * above the half-edge. */
static void pair_edges_at(triangle_mesh *mesh, int32_t vertex, uint64_t *edges) {
  int32_t count = 0;
  for (int32_t at = mesh->corners.start[vertex]; at < mesh->corners.start[vertex + 1]; at++) {
    const int32_t leaving = mesh->corners.items[at], arriving = previous_corner(leaving);
    const int32_t ahead = mesh->vertex[next_corner(leaving)], behind = mesh->vertex[arriving];
    edges[count] = (uint64_t)ahead << 32 | (uint64_t)leaving;
    count += ahead > vertex;
    edges[count] = (uint64_t)behind << 32 | (uint64_t)arriving;
    count += behind > vertex;
  }
  sort_words(edges, count);
  for (int32_t start = 0, end = 0; start < count; start = end) {
    while (end < count && edges[end] >> 32 == edges[start] >> 32)
      end++;
    const int32_t unpaired = end - start == 1 ? BORDER : NON_MANIFOLD;
    for (int32_t i = start; i < end; i++)
      mesh->twin[edges[i] & INT32_MAX] =
          end - start == 2 ? (int32_t)(edges[2 * start + 1 - i] & INT32_MAX) : unpaired;
  }
}

bool connect_triangles(context *ctx, triangle_mesh *mesh) {
  const int32_t corners = 3 * mesh->triangle_count;
  release(ctx, mesh->twin);
  mesh->twin = NEW(ctx, int32_t, corners);
  if (!mesh->twin || !group_corners(ctx, mesh))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t corner = 0; corner < corners; corner++)
    mesh->twin[corner] = COLLAPSED;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    const int64_t valence = mesh->corners.start[vertex + 1] - mesh->corners.start[vertex];
    uint64_t small[2 * SMALL_VALENCE];
    uint64_t *edges = valence <= SMALL_VALENCE ? small : NEW(ctx, uint64_t, 2 * valence);
    if (edges)
      pair_edges_at(mesh, vertex, edges);
    if (edges != small)
      release(ctx, edges);
  }
  return !failed(ctx);
}

bool is_oriented(context *ctx, const triangle_mesh *mesh) {
  bool oriented = true;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(&& : oriented)
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    oriented = oriented && !runs_with_twin(mesh, edge);
  return oriented;
}

/* Breadth first, so that a one-sided surface gets one short seam. reversed is -1 until visited. */
static void spread_winding(const triangle_mesh *mesh, int32_t seed, int8_t *reversed,
                           int32_t *queue) {
  const int32_t *twin = mesh->twin, *vertex = mesh->vertex;
  int32_t queued = 1, against = 0;
  queue[0] = seed;
  reversed[seed] = 0;
  for (int32_t done = 0; done < queued; done++) {
    const int32_t triangle = queue[done], own = reversed[triangle] > 0;
    /* Without a branch on whether a neighbour is new, which no predictor could guess. */
    for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
      const int32_t other = twin[edge] < 0 ? edge : twin[edge], neighbour = other / 3;
      const int32_t is_new = reversed[neighbour] < 0, turn = own ^ (vertex[other] == vertex[edge]);
      reversed[neighbour] = (int8_t)(reversed[neighbour] + is_new * (turn + 1));
      against += is_new & turn;
      __builtin_prefetch(twin + other);
      queue[queued] = neighbour;
      queued += is_new;
    }
  }
  for (int32_t i = 0; i < queued && against > queued / 2; i++)
    reversed[queue[i]] ^= 1;
}

int8_t *find_reversed_triangles(context *ctx, const triangle_mesh *mesh) {
  int8_t *reversed = NEW_UNSET(ctx, int8_t, mesh->triangle_count);
  int32_t *queue = NEW(ctx, int32_t, mesh->triangle_count + 1);
  if (!reversed || !queue)
    return NULL;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    if (reversed[triangle] < 0)
      spread_winding(mesh, triangle, reversed, queue);
  release(ctx, queue);
  return reversed;
}
