/* Cuts after which a patch unrolls exactly, for one whose curvature sits in a few places. */
#include "Core/disjoint_sets.h"
#include "Parameterization/Atlas/patch.h"

/* The curvature that a cap over the hole would have. */
static double curvature_within(const patch *own, int64_t loop) {
  return turning_of(own, loop) + 2 * PI;
}

static int32_t border_vertex(const patch *own, int32_t i) {
  return own->surface.mesh.vertex[((const int32_t *)own->border.items)[i]];
}

static int64_t most_turning_loop(const patch *own) {
  int64_t found = 0;
  double most = -INFINITY;
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++) {
    const double turning = turning_of(own, loop);
    found = turning > most ? loop : found;
    most = greater(most, turning);
  }
  return found;
}

/* Whether all curvature is in the holes and one apex, which may be -1. The banks of a slit to a
 * saddle would overlap, so that is no apex. */
static bool is_cone(const patch *own, int64_t outer, int32_t *apex) {
  const triangle_mesh *mesh = &own->surface.mesh;
  double gathered = 0, spread = 0;
  *apex = -1;
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    const double defect = own->defect[vertex];
    if (!is_inner(mesh, vertex))
      continue;
    if (defect < -least_defect || (defect > least_defect && *apex >= 0))
      return false;
    *apex = defect > least_defect ? vertex : *apex;
    *(defect > least_defect ? &gathered : &spread) += defect;
  }
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++)
    if (loop != outer && curvature_within(own, loop) > least_defect)
      gathered += curvature_within(own, loop);
  /* On a fine mesh of a curved surface each defect is small, but their sum is not. */
  return fabs(spread) < 0.02 * gathered;
}

/* It stops at the first border, since a path that met a hole twice would cut a piece off. */
static void cut_to_border(triangle_mesh *mesh, const path_tree *paths, int32_t vertex) {
  for (bool goes_on = true; goes_on && paths->edge[vertex] >= 0;) {
    const int32_t edge = paths->edge[vertex];
    vertex = other_end(mesh, edge, vertex);
    goes_on = is_inner(mesh, vertex);
    cut_edge(mesh, edge);
  }
}

static bool slit_once(context *ctx, patch *own, int64_t outer, int32_t apex) {
  triangle_mesh *mesh = &own->surface.mesh;
  path_tree paths;
  if (!create_path_tree(ctx, mesh, &paths))
    return false;
  for (int32_t i = loop_start(own, outer); i < loop_start(own, outer + 1); i++)
    add_root(ctx, &paths, border_vertex(own, i));
  if (!grow_path_tree(ctx, &own->surface, &paths))
    return false;
  if (apex >= 0)
    cut_to_border(mesh, &paths, apex);
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++) {
    if (loop == outer || curvature_within(own, loop) <= least_defect)
      continue;
    int32_t nearest = border_vertex(own, loop_start(own, loop));
    for (int32_t i = loop_start(own, loop); i < loop_start(own, loop + 1); i++)
      if (paths.distance[border_vertex(own, i)] < paths.distance[nearest])
        nearest = border_vertex(own, i);
    cut_to_border(mesh, &paths, nearest);
  }
  release_path_tree(ctx, &paths);
  return split_vertices(ctx, mesh) && survey_patch(ctx, own);
}

bool slit_cone(context *ctx, patch *own) {
  for (int64_t before = 0; own->border.count > before && genus_of(own) == 0;) {
    const int64_t outer = most_turning_loop(own);
    int32_t apex;
    before = own->border.count;
    if (is_cone(own, outer, &apex) && !slit_once(ctx, own, outer, apex))
      return false;
  }
  return true;
}

static bool is_sharp(const patch *own, int32_t edge) {
  const int32_t twin = own->surface.mesh.twin[edge];
  return twin >= 0 && !is_diagonal(&own->surface, edge, twin) &&
         bend_between(&own->surface.mesh, edge, twin) >= sharp_bend;
}

/* But for one apex. A closed surface without handles has 4 pi in all. */
static bool is_curved_only_at_sharp_edges(const patch *own) {
  const triangle_mesh *mesh = &own->surface.mesh;
  double sum = 0;
  for (int32_t vertex = 0, apexes = 0; vertex < mesh->vertex_count; vertex++) {
    if (fabs(own->defect[vertex]) <= least_defect)
      continue;
    bool sharp = false;
    EACH_CORNER (corner, mesh, vertex) {
      sharp |= is_sharp(own, corner);
    }
    if (!sharp && ++apexes > 1)
      return false;
    sum += own->defect[vertex];
  }
  return fabs(sum - 4 * PI) < 0.1;
}

/* A spanning forest of the sharp edges, less the twigs that lead to no curvature. */
bool cut_net(context *ctx, patch *own) {
  triangle_mesh *mesh = &own->surface.mesh;
  if (own->border.count > 0 || genus_of(own) > 0 || !is_curved_only_at_sharp_edges(own))
    return true;
  int32_t *sets = new_sets(ctx, mesh->vertex_count),
          *degree = NEW_ZEROED(ctx, int32_t, mesh->vertex_count),
          *edges = NEW_ZEROED(ctx, int32_t, mesh->vertex_count); /* their exclusive or */
  bool *chosen = NEW_ZEROED(ctx, bool, 3 * (int64_t)mesh->triangle_count);
  if (failed(ctx))
    return false;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
    const int32_t ends[2] = {mesh->vertex[edge], mesh->vertex[next_corner(edge)]};
    if (!is_sharp(own, edge) || find_set(sets, ends[0]) == find_set(sets, ends[1]))
      continue;
    join_sets(sets, ends[0], ends[1]);
    chosen[edge] = true;
    for (int k = 0; k < 2; k++) {
      degree[ends[k]]++;
      edges[ends[k]] ^= edge;
    }
  }
  for (int32_t leaf = 0; leaf < mesh->vertex_count; leaf++)
    for (int32_t at = leaf; degree[at] == 1 && fabs(own->defect[at]) <= least_defect;) {
      const int32_t edge = edges[at];
      chosen[edge] = false;
      degree[at] = 0;
      at = other_end(mesh, edge, at);
      degree[at]--;
      edges[at] ^= edge;
    }
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (chosen[edge])
      cut_edge(mesh, edge);
  RELEASE(ctx, sets, degree, edges, chosen);
  return split_vertices(ctx, mesh) && survey_patch(ctx, own) && slit_cone(ctx, own);
}
