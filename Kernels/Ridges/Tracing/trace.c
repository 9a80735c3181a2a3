#include "Ridges/Tracing/trace.h"
#include "Ridges/Tracing/outline.h"
#include "Ridges/ridge_options.h"

/* In radii. The smoothing cannot resolve a shorter branch. */
static const double shortest_branch = 2.5;

/* The response of a solid tube peaks at sigma = r / sqrt(2); that of a slab, or of a band in 2D,
 * at half its thickness. */
static bool build_graph(context *ctx, const ridge_cells *cells, const uint8_t *label,
                        skeleton *graph) {
  if (!create_skeleton(ctx, &cells->frame, cells->count, graph))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t cell = 0; cell < cells->count; cell++) {
    const bool curve = label[cell] == CURVE && curve_in(cells, cell);
    const cell_mean *mean = curve ? curve_in(cells, cell) : &cells->sheet[cell];
    const float radius = mean->scale * (curve && cells->frame.dimensions == 3 ? sqrtf(2) : 1);
    graph->vertices[cell] =
        (skeleton_vertex){{mean->position[0], mean->position[1], mean->position[2]},
                          radius,
                          mean->strength,
                          mean->tubularity,
                          mean->scale};
  }
  return set_quads(ctx, graph, cells->quads.items, sizeof(cell_quad), cells->quads.count);
}

static bool keep_strong_components(context *ctx, skeleton *graph, double high) {
  int32_t count = 0;
  int32_t *component = number_components(ctx, graph, &count);
  bool *kept = NEW_ZEROED(ctx, bool, count);
  if (!component || !kept)
    return false;
  for (int32_t vertex = 0; vertex < graph->vertex_count; vertex++)
    if (component[vertex] >= 0 && graph->vertices[vertex].strength >= high)
      kept[component[vertex]] = true;
  keep_groups(ctx, graph, component, kept);
  release(ctx, component);
  return true;
}

/* A hole is a crack, and no true opening, if the image does not sink in its middle. */
static bool is_crack(const void *user, const skeleton *graph, const int32_t *loop, int length) {
  const scale_space *space = ((const ridge_cells *)user)->space;
  const double sigma = graph->vertices[loop[0]].scale;
  vec3 centre = {0};
  double rim = 0, strength = 0;
  for (int i = 0; i < length; i++)
    centre = add_scaled3(centre, 1.0 / length, position_of(graph, loop[i]));
  if (!owns_position(space, centre))
    return false;
  for (int i = 0; i < length; i++) {
    rim += smoothed_value(space, sigma, position_of(graph, loop[i])) / length;
    strength += (double)graph->vertices[loop[i]].strength / length;
  }
  return smoothed_value(space, sigma, centre) >= rim - 0.1 * strength && is_wanted(space, centre);
}

static int8_t *wind_sheets(context *ctx, const void *user, triangle_mesh *mesh) {
  return wind_across_ranks(ctx, ((const ridge_cells *)user)->zone, mesh);
}

/* The patches, from `first_patch` on, are those that this rank made. */
static void put_own_triangles_first(traced_ridges *self, int64_t first_patch) {
  for (int64_t triangle = 0; triangle < triangle_count(&self->graph); triangle++) {
    int32_t *vertex = triangle_at(&self->graph, triangle);
    if (triangle < first_patch && !self->own[highest_corner(vertex)])
      continue;
    int32_t *place = triangle_at(&self->graph, self->own_triangles++);
    for (int k = 0; k < 3; k++) {
      const int32_t displaced = place[k];
      place[k] = vertex[k];
      vertex[k] = displaced;
    }
  }
}

bool trace_ridges(context *ctx, const scale_space *space, const arete_ridge_options *options,
                  const double thresholds[2], traced_ridges *result) {
  const scan_settings settings = settings_for(space, options, thresholds[0]);
  const double unit = space->frame.unit;
  ridge_cells all, *cells = &all;
  crossings found;
  begin_stage(ctx, 0.4, 0.7);
  if (!find_crossings(ctx, space, &settings, &found) || !gather_cells(ctx, space, &found, cells))
    return false;
  begin_stage(ctx, 0.75, 0.9);
  const ridge_zone *zone = cells->zone;
  const uint8_t *label = decide_dimensions(ctx, options, cells);
  outline shared;
  skeleton local, *lines = zone ? &shared.graph : &local;
  if (!label || !keep_going(ctx, 0) || !build_graph(ctx, cells, label, &local) ||
      (zone && !begin_outline(ctx, cells, &local, &shared)) ||
      !connect_curves(ctx, cells, thresholds, lines, zone ? &shared : NULL))
    return false;
  RELEASE(ctx, cells->index.words, cells->sheet, cells->curve_slot, cells->curves.items,
          cells->links.items, cells->quads.items);
  if ((options->minimum_area > 0 &&
       !remove_small_sheets(ctx, lines, &local, zone ? zone->is_own : NULL,
                            options->minimum_area / (unit * unit))) ||
      !prune_branches(ctx, lines,
                      (branch_limit){options->minimum_length / unit, shortest_branch, false}) ||
      !keep_strong_components(ctx, lines, thresholds[1]) || !keep_going(ctx, 1) ||
      (zone && !follow_sheets(ctx, &shared)))
    return false;
  const int64_t first_patch = triangle_count(&local);
  if (!orient_and_mend(
          ctx, &local,
          (mending){(int)(20 * space->sigma[0]), is_crack, zone ? wind_sheets : NULL, cells}))
    return false;
  *result = (traced_ridges){local, NULL, zone ? 0 : triangle_count(&local)};
  if (zone && fill_in_sheets(ctx, &shared, &result->graph, &result->own))
    put_own_triangles_first(result, first_patch);
  return !failed(ctx);
}
