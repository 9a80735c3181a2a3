#include "Device/device.h"
#include "Ridges/ridge_cells.h"
#include "Ridges/ridge_options.h"
#include "Skeleton/territory.h"

#include <string.h>

#define RESULT_ARRAYS(result)                                                                     \
  SKELETON_ARRAYS((result)->skeleton), (result)->strength, (result)->tubularity, (result)->scale, \
      (result)->sample_dimension, (result)->sample_strength, (result)->sample_tubularity

/* In radii. The smoothing cannot resolve a shorter branch. */
static const double shortest_branch = 2.5;

struct arete_ridge_cache {
  scale_space space;
};

void arete_ridge_result_free(arete_ridge_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_ridge_result){0};
}

void arete_ridge_cache_free(arete_ridge_cache **cache) {
  if (*cache)
    free_blocks((void *const *)(*cache)->space.volume, ARETE_MAXIMUM_SCALES);
  arete_free(*cache);
  *cache = NULL;
}

static bool smooths_alike(const scale_space *a, const scale_space *b) {
  bool alike = a->valleys == b->valleys && a->isa == b->isa && a->scale_count == b->scale_count;
  for (int scale = 0; scale < a->scale_count; scale++)
    alike &= a->sigma[scale] == b->sigma[scale];
  for (int axis = 0; axis < 3; axis++)
    alike &= a->frame.grid.size[axis] == b->frame.grid.size[axis] &&
             a->frame.spacing.at[axis] == b->frame.spacing.at[axis];
  return alike;
}

static bool smooth_or_reuse(context *ctx, arete_ridge_cache **cache, scale_space *space,
                            bool *reused) {
  *reused = cache && *cache && smooths_alike(&(*cache)->space, space);
  if (*reused) {
    const scale_space planned = *space;
    *space = (*cache)->space;
    space->input = planned.input;
    space->frame = planned.frame;
    memcpy(space->value_range, planned.value_range, sizeof planned.value_range);
    return true;
  }
  if (!cache)
    return smooth_image(ctx, space);
  arete_ridge_cache_free(cache);
  ctx->bytes_available = available_memory();
  arete_ridge_cache *kept = NEW(ctx, arete_ridge_cache, 1);
  if (!kept || !smooth_image(ctx, space))
    return false;
  kept->space = *space;
  hand_over_blocks(ctx, (void *const *)space->volume, ARETE_MAXIMUM_SCALES);
  HAND_OVER(ctx, kept);
  *cache = kept;
  return true;
}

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
  keep_groups(graph, component, kept);
  release(ctx, component);
  return true;
}

/* A hole is a crack, and no true opening, if the image does not sink in its middle. */
static bool is_crack(const void *user, const skeleton *graph, const int32_t *loop, int length) {
  const scale_space *space = user;
  const double sigma = graph->vertices[loop[0]].scale;
  vec3 centre = {0};
  double rim = 0, strength = 0;
  for (int i = 0; i < length; i++) {
    centre = add_scaled3(centre, 1.0 / length, position_of(graph, loop[i]));
    rim += smoothed_value(space, sigma, position_of(graph, loop[i])) / length;
    strength += (double)graph->vertices[loop[i]].strength / length;
  }
  return smoothed_value(space, sigma, centre) >= rim - 0.1 * strength &&
         is_wanted(space, nearest_sample(&space->frame, centre));
}

static bool trace_ridges(context *ctx, const scale_space *space, const arete_ridge_options *options,
                         const double thresholds[2], skeleton *graph) {
  const scan_settings settings = settings_for(space, options, thresholds[0]);
  const double unit = space->frame.unit;
  crossings found;
  ridge_cells cells;
  begin_stage(ctx, 0.4, 0.7);
  if (!find_crossings(ctx, space, &settings, &found) || !gather_cells(ctx, space, &found, &cells))
    return false;
  begin_stage(ctx, 0.75, 0.9);
  const uint8_t *label = decide_dimensions(ctx, options, &cells);
  if (!label || !keep_going(ctx, 0) || !build_graph(ctx, &cells, label, graph) ||
      !connect_curves(ctx, space, &cells, thresholds, graph))
    return false;
  RELEASE(ctx, cells.index.words, cells.sheet, cells.curve_slot, cells.curves.items,
          cells.links.items, cells.quads.items);
  return (options->minimum_area == 0 ||
          remove_small_sheets(ctx, graph, options->minimum_area / (unit * unit))) &&
         prune_branches(ctx, graph,
                        (branch_limit){options->minimum_length / unit, shortest_branch, false}) &&
         keep_strong_components(ctx, graph, thresholds[1]) && keep_going(ctx, 1) &&
         orient_and_mend(ctx, graph, (int)(20 * space->sigma[0]), is_crack, space);
}

static bool export_ridges(context *ctx, const scale_space *space, const skeleton *graph,
                          arete_ridge_result *result) {
  int32_t *point_of_vertex = NULL;
  if (!export_skeleton(ctx, graph, &result->skeleton, &point_of_vertex))
    return false;
  result->strength = NEW(ctx, float, result->skeleton.point_count);
  result->tubularity = NEW(ctx, float, result->skeleton.point_count);
  result->scale = NEW(ctx, float, result->skeleton.point_count);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
    const int32_t point = point_of_vertex[vertex];
    if (point < 0)
      continue;
    result->strength[point] =
        (float)(graph->vertices[vertex].strength * (space->range.highest - space->range.lowest));
    result->tubularity[point] = graph->vertices[vertex].tubularity;
    result->scale[point] = (float)(graph->vertices[vertex].scale * space->frame.unit);
  }
  return true;
}

/* A sample that is strong enough takes the dimension of the nearest ridge, within two radii. */
static bool classify(context *ctx, const scale_space *space, arete_ridge_result *result) {
  const int64_t count = sample_count(&space->frame.grid);
  uint8_t *dimension = result->sample_dimension = NEW_ZEROED(ctx, uint8_t, count);
  float *strength = result->sample_strength = NEW_ZEROED(ctx, float, count);
  result->sample_tubularity = NEW_ZEROED(ctx, float, count);
  if (failed(ctx) || !space->volume[0] ||
      !describe_samples(ctx, space, strength, result->sample_tubularity))
    return !failed(ctx);
  const int32_t *segment = find_territories(ctx, &space->frame, &result->skeleton, 2);
  if (!segment)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++)
    if (segment[i] >= 0 && strength[i] >= result->strength_thresholds[0])
      dimension[i] = (uint8_t)result->skeleton.segments.dimension[segment[i]];
  return true;
}

static bool extract(context *ctx, const arete_ridge_image *input,
                    const arete_ridge_options *options, arete_ridge_result *result) {
  scale_space space;
  skeleton graph;
  if (!plan_scale_space(ctx, input, options, &space) ||
      !create_skeleton(ctx, &space.frame, 0, &graph))
    return false;
  const double samples = (double)sample_count(&space.frame.grid);
  if (options->compute_classification &&
      !require_memory(ctx, 21 * samples, "Turn ComputeClassification off."))
    return false;
  use_device(ctx, RIDGES_FEATURE, 2e-8 * samples * space.scale_count,
             30 * samples * space.scale_count);
  begin_stage(ctx, 0, 0.3);
  if (samples > 0 && !smooth_or_reuse(ctx, options->cache, &space, &result->reused_smoothing))
    return false;
  if (space.volume[0]) {
    begin_stage(ctx, 0.3, 0.4);
    const double strongest = find_strongest(ctx, &space),
                 span = space.range.highest - space.range.lowest;
    double thresholds[2];
    choose_thresholds(&space, options, strongest, thresholds);
    result->maximum_strength = span * strongest;
    for (int i = 0; i < 2; i++)
      result->strength_thresholds[i] = span * thresholds[i];
    if (strongest >= thresholds[0] && !trace_ridges(ctx, &space, options, thresholds, &graph))
      return false;
  }
  begin_stage(ctx, 0.9, 1);
  if (!export_ridges(ctx, &space, &graph, result))
    return false;
  if (space.volume[0] && result->skeleton.point_count == 0 && !options->absolute_strength)
    warn(ctx,
         "Nothing was found. If the array has outliers or a fill value (it spans %g to %g), lower "
         "StrengthThresholds or replace them by NaN. Else try another Feature or Scale.",
         space.range.lowest, space.range.highest);
  return (!options->compute_classification || classify(ctx, &space, result));
}

arete_code arete_extract_ridges(const arete_ridge_image *input, const arete_ridge_options *options,
                                arete_ridge_result *result, arete_status *status) {
  context ctx;
  *result = (arete_ridge_result){0};
  context_begin(&ctx, &options->execution, status);
  do {
    /* What a failing device smoothed is not to be trusted. */
    if (ctx.device_failure[0] && options->cache)
      arete_ridge_cache_free(options->cache);
    if (!failed(&ctx) && extract(&ctx, input, options, result))
      HAND_OVER(&ctx, RESULT_ARRAYS(result));
    else
      *result = (arete_ridge_result){0};
  } while (start_again_on_cpu(&ctx));
  return context_end(&ctx);
}
