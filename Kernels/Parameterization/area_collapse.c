/* A limb shrinks exponentially with its length, since only its root leads to the border. A slit to
 * its tip opens it (Gu, Gortler and Hoppe, 2002). A flap that lies along the border already is
 * squeezed by the outline instead, and becomes a chart of its own. */
#include "Core/disjoint_sets.h"
#include "Parameterization/chart_repair.h"

/* Fewer triangles are slivers, which vanish by their own shape. */
enum { FEWEST_IN_A_LIMB = 12 };

typedef struct region {
  double area;
  int32_t tip; /* the vertex farthest from the outer border */
  int32_t corners;
  bool vanishes, cut_out;
} region;

typedef struct hunger {
  double area, collapsed_area, largest_region;
  bool vanishes;
} hunger;

static bool is_hungry(const layout *self, const hunger *own) {
  return has_severe_collapse(self->measured.collapsed_area, self->measured.area) &&
         has_severe_collapse(own->collapsed_area, own->area);
}

static bool *choose_charts(context *ctx, const layout *self, const change *changes,
                           hunger *charts) {
  bool *chosen = NEW(ctx, bool, self->atlas.chart_count);
  if (!charts || !chosen)
    return NULL;
  for (int32_t triangle = 0; triangle < self->surface.mesh.triangle_count; triangle++) {
    const stretch own = self->measured.of_triangle[triangle];
    hunger *sum = &charts[chart_of_triangle(&self->atlas, &self->surface.mesh, triangle)];
    sum->area += own.area;
    sum->collapsed_area += has_area_collapse(&self->measured, own) ? own.area : 0;
    sum->vanishes |= has_vanished(own);
  }
  for (int32_t c = 0; c < self->atlas.chart_count; c++)
    chosen[c] = changes[c] == UNCHANGED && (is_hungry(self, &charts[c]) || charts[c].vanishes);
  return chosen;
}

/* The region of each collapsed triangle of the chosen charts, or -1. */
static int32_t *number_regions(context *ctx, const layout *self, const bool *chosen,
                               int32_t *count) {
  const triangle_mesh *mesh = &self->surface.mesh;
  int32_t *sets = NEW(ctx, int32_t, mesh->triangle_count);
  for (int32_t t = 0; sets && t < mesh->triangle_count; t++) {
    sets[t] = chosen[chart_of_triangle(&self->atlas, mesh, t)] &&
                      has_area_collapse(&self->measured, self->measured.of_triangle[t])
                  ? t
                  : -1;
    for (int32_t edge = 3 * t; edge < 3 * t + 3 && sets[t] >= 0; edge++)
      if (mesh->twin[edge] >= 0 && mesh->twin[edge] / 3 < t && sets[mesh->twin[edge] / 3] >= 0)
        join_sets(sets, t, mesh->twin[edge] / 3);
  }
  *count = sets ? number_sets(ctx, sets, mesh->triangle_count) : 0;
  return sets;
}

static void describe_regions(const layout *self, const int32_t *region_of, const path_tree *paths,
                             region *regions) {
  const triangle_mesh *mesh = &self->surface.mesh;
  for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
    if (region_of[corner / 3] < 0)
      continue;
    region *own = &regions[region_of[corner / 3]];
    if (own->corners++ == 0 || paths->distance[mesh->vertex[corner]] > paths->distance[own->tip])
      own->tip = mesh->vertex[corner];
    own->vanishes |= has_vanished(self->measured.of_triangle[corner / 3]);
    own->area += self->measured.of_triangle[corner / 3].area / 3.0;
  }
}

/* Small regions wait: they may recover when the large ones are opened. */
static void treat_regions(layout *self, region *regions, int32_t count, hunger *charts, bool late,
                          path_tree *paths, change *changes) {
  const int32_t *chart_of = self->atlas.chart_of_vertex;
  for (const region *own = regions; own < regions + count; own++)
    charts[chart_of[own->tip]].largest_region =
        greater(charts[chart_of[own->tip]].largest_region, own->area);
  for (region *own = regions; own < regions + count; own++) {
    const hunger *around = &charts[chart_of[own->tip]];
    const bool large = is_hungry(self, around) && own->area >= 0.2 * around->largest_region;
    const bool limb = !late && paths->distance[own->tip] >= 0.5 * sqrt(own->area);
    own->cut_out = large && !limb;
    if (limb && (large || (own->vanishes && own->corners >= 3 * FEWEST_IN_A_LIMB))) {
      cut_path(&self->surface.mesh, paths, own->tip);
      changes[chart_of[own->tip]] = SOLVE_AGAIN;
    }
  }
}

bool repair_area_collapse(context *ctx, layout *self, bool late, change *changes) {
  const triangle_mesh *mesh = &self->surface.mesh;
  int32_t count = 0;
  path_tree paths;
  hunger *charts = NEW_ZEROED(ctx, hunger, self->atlas.chart_count);
  bool *chosen = choose_charts(ctx, self, changes, charts);
  int32_t *region_of = chosen ? number_regions(ctx, self, chosen, &count) : NULL;
  region *regions = NEW_ZEROED(ctx, region, count);
  uint8_t *label = NEW(ctx, uint8_t, mesh->triangle_count);
  if (!region_of || failed(ctx) ||
      !find_paths_to_borders(ctx, &self->surface, &self->atlas, chosen, &paths))
    return false;
  describe_regions(self, region_of, &paths, regions);
  treat_regions(self, regions, count, charts, late, &paths, changes);
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++)
    label[triangle] = region_of[triangle] >= 0 && regions[region_of[triangle]].cut_out;
  if (!cut_out_labelled(ctx, self, label, late ? SOLVE_LABELLED : SOLVE_BOTH, changes))
    return false;
  release_path_tree(ctx, &paths);
  RELEASE(ctx, chosen, region_of, regions, charts, label);
  return true;
}
