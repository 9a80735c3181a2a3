#include "Core/disjoint_sets.h"
#include "Parameterization/Disks/charts.h"

/* A hole in a flat sheet turns by -2 pi, and the end of a tube by 0. Filling a long loop that is
 * nearer the second would crush the tube. */
static bool ends_a_tube(const triangle_mesh *mesh, const atlas *charts, int32_t index) {
  const border_loop *loop = &charts->loops[index];
  if (!is_hole(charts, index) ||
      loop->length < charts->loops[charts->charts[loop->chart].outer].length / 4)
    return false;
  double turning = 0;
  for (int32_t i = 0; i < loop->count; i++)
    turning += turning_at(mesh, loop->edges[i]);
  return turning > -0.7 * PI;
}

static int32_t *farthest_vertices(context *ctx, const triangle_mesh *mesh, const atlas *charts,
                                  const path_tree *paths) {
  int32_t *farthest = NEW_UNSET(ctx, int32_t, charts->chart_count);
  for (int32_t vertex = 0; farthest && vertex < mesh->vertex_count; vertex++) {
    const int32_t c = charts->chart_of_vertex[vertex];
    if (c >= 0 && (farthest[c] < 0 || paths->distance[vertex] > paths->distance[farthest[c]]))
      farthest[c] = vertex;
  }
  return farthest;
}

bool find_paths_to_borders(context *ctx, const manifold *surface, const atlas *charts,
                           const bool *chosen, path_tree *paths) {
  const triangle_mesh *mesh = &surface->mesh;
  if (!create_path_tree(ctx, mesh, paths))
    return false;
  for (int32_t c = 0; c < charts->chart_count; c++)
    if (chosen[c] && charts->charts[c].outer < 0)
      add_root(ctx, paths, charts->charts[c].vertex);
  int32_t *extremity =
      grow_path_tree(ctx, surface, paths) ? farthest_vertices(ctx, mesh, charts, paths) : NULL;
  release_path_tree(ctx, paths);
  if (!extremity || !create_path_tree(ctx, mesh, paths))
    return false;
  for (int32_t c = 0; c < charts->chart_count; c++) {
    const int32_t outer = charts->charts[c].outer;
    if (chosen[c] && outer < 0)
      add_root(ctx, paths, extremity[c]);
    for (int32_t i = 0; chosen[c] && outer >= 0 && i < charts->loops[outer].count; i++)
      add_root(ctx, paths, mesh->vertex[charts->loops[outer].edges[i]]);
  }
  release(ctx, extremity);
  return grow_path_tree(ctx, surface, paths);
}

static bool is_in_tree(const triangle_mesh *mesh, const path_tree *paths, int32_t edge) {
  const int32_t a = paths->edge[mesh->vertex[edge]],
                b = paths->edge[mesh->vertex[next_corner(edge)]],
                twin = mesh->twin[edge] >= 0 ? mesh->twin[edge] : edge;
  return a == edge || b == edge || a == twin || b == twin;
}

/* The edges off the tree, by the length of the loop that each closes, in charts with handles. */
static uint64_t *sort_loops(context *ctx, const manifold *surface, const atlas *charts,
                            const path_tree *paths, const int32_t *face_beyond, int64_t *count) {
  const triangle_mesh *mesh = &surface->mesh;
  uint64_t *words = NEW(ctx, uint64_t, 3 * (int64_t)mesh->triangle_count);
  for (int32_t edge = 0; words && edge < 3 * mesh->triangle_count; edge++) {
    const int32_t a = mesh->vertex[edge], b = mesh->vertex[next_corner(edge)];
    if (charts->charts[charts->chart_of_vertex[a]].genus > 0 &&
        (mesh->twin[edge] < 0 ? face_beyond[a] >= 0 : mesh->twin[edge] > edge) &&
        !is_in_tree(mesh, paths, edge))
      words[(*count)++] = sortable_word(
          paths->distance[a] + paths->distance[b] + (float)path_cost(surface, edge), edge);
  }
  return words && radix_sort(ctx, &words, *count, 32, 63) ? words : NULL;
}

/* The greedy system of loops (Erickson and Whittlesey, 2005). Faces are glued across the edges with
 * the longest loops first; the two edges of each handle that are left over close the shortest. */
static bool cut_handles(context *ctx, manifold *surface, const atlas *charts, path_tree *paths) {
  triangle_mesh *mesh = &surface->mesh;
  int32_t *faces = new_sets(ctx, mesh->triangle_count + charts->loop_count);
  int32_t *face_beyond = NEW_UNSET(ctx, int32_t, mesh->vertex_count); /* a hole counts as a face */
  if (!faces || !face_beyond)
    return false;
  for (int32_t loop = 0; loop < charts->loop_count; loop++)
    for (int32_t i = 0; i < charts->loops[loop].count && is_hole(charts, loop); i++)
      face_beyond[mesh->vertex[charts->loops[loop].edges[i]]] = mesh->triangle_count + loop;
  int64_t count = 0;
  uint64_t *words = sort_loops(ctx, surface, charts, paths, face_beyond, &count);
  while (words && count-- > 0) {
    const int32_t edge = (int32_t)(words[count] & INT32_MAX), twin = mesh->twin[edge];
    const int32_t beyond = twin >= 0 ? twin / 3 : face_beyond[mesh->vertex[edge]];
    if (find_set(faces, edge / 3) == find_set(faces, beyond)) {
      cut_edge(mesh, edge);
      cut_path(mesh, paths, mesh->vertex[edge]);
      cut_path(mesh, paths, mesh->vertex[next_corner(edge)]);
    }
    join_sets(faces, edge / 3, beyond);
  }
  RELEASE(ctx, faces, face_beyond, words);
  return !failed(ctx);
}

static void cut_to_loop(triangle_mesh *mesh, const border_loop *loop, path_tree *paths) {
  int32_t nearest = mesh->vertex[loop->edges[0]];
  for (int32_t i = 1; i < loop->count; i++)
    if (paths->distance[mesh->vertex[loop->edges[i]]] < paths->distance[nearest])
      nearest = mesh->vertex[loop->edges[i]];
  cut_path(mesh, paths, nearest);
}

static bool lacks_an_outline(const atlas *charts, int32_t c) {
  const chart *own = &charts->charts[c];
  return !own->settled && (own->outer < 0 || charts->loops[own->outer].count < 3);
}

static bool cut_chosen(context *ctx, manifold *surface, const atlas *charts, const bool *chosen) {
  triangle_mesh *mesh = &surface->mesh;
  path_tree paths;
  int32_t *farthest = find_paths_to_borders(ctx, surface, charts, chosen, &paths)
                          ? farthest_vertices(ctx, mesh, charts, &paths)
                          : NULL;
  if (!farthest)
    return false;
  bool handles = false;
  for (int32_t c = 0; c < charts->chart_count; c++) {
    handles |= charts->charts[c].genus > 0;
    if (charts->charts[c].genus == 0 && lacks_an_outline(charts, c))
      cut_path(mesh, &paths, farthest[c]);
  }
  for (int32_t loop = 0; loop < charts->loop_count; loop++)
    if (charts->charts[charts->loops[loop].chart].genus == 0 && ends_a_tube(mesh, charts, loop))
      cut_to_loop(mesh, &charts->loops[loop], &paths);
  if (handles && !cut_handles(ctx, surface, charts, &paths))
    return false;
  release(ctx, farthest);
  release_path_tree(ctx, &paths);
  return split_vertices(ctx, mesh);
}

/* Every pass cuts an edge of each chart that is no disk, so it ends. */
bool cut_into_disks(context *ctx, manifold *surface, const bool *settled, atlas *charts) {
  for (bool any = true; any;) {
    bool *chosen =
        find_charts(ctx, surface, settled, charts) ? NEW(ctx, bool, charts->chart_count) : NULL;
    if (!chosen)
      return false;
    any = false;
    for (int32_t c = 0; c < charts->chart_count; c++)
      any |= chosen[c] = charts->charts[c].genus > 0 || lacks_an_outline(charts, c);
    for (int32_t loop = 0; loop < charts->loop_count; loop++)
      if (ends_a_tube(&surface->mesh, charts, loop))
        any = chosen[charts->loops[loop].chart] = true;
    if (any && !cut_chosen(ctx, surface, charts, chosen))
      return false;
    release(ctx, chosen);
  }
  return true;
}
