/* Properties of the geometric kernels on random inputs and options. */
#include "arete/boxes.h"
#include "arete/medial_axis.h"
#include "arete/mesh_intersections.h"
#include "arete/parameterization.h"
#include "arete/probe.h"
#include "arete/ridges.h"
#include "arete/texture.h"
#include "trials.h"

static bool are_below(const int64_t *ids, int64_t count, int64_t end) {
  for (int64_t i = 0; i < count; i++)
    if (ids[i] < 0 || ids[i] >= end)
      return false;
  return true;
}

/* Its points lie within a step of the grid, and its cells use only those. */
static bool fits_grid(const arete_skeleton *found, const arete_grid *grid) {
  for (int64_t i = 0; i < 3 * found->point_count; i++) {
    const int axis = (int)(i % 3);
    const double step = grid->step[axis][axis], half = step * (double)(grid->size[axis] - 1) / 2;
    if (!(fabs(found->points[i] - grid->origin[axis] - half) <= fabs(half) + fabs(step)))
      return false;
  }
  const int64_t line_ids = found->line_count ? found->line_offsets[found->line_count] : 0;
  return are_below(found->line_points, line_ids, found->point_count) &&
         are_below(found->triangle_points, 3 * found->triangle_count, found->point_count);
}

static bool try_ridges(dice *d, arete_status *status) {
  arete_ridge_image input = {.image = any_image(d, 11)};
  arete_ridge_options options = arete_ridge_defaults();
  options.execution = any_execution(d);
  options.valleys = flip(d);
  options.dimension = any_count(d, 0, ARETE_SURFACES);
  options.scale = any_number(d, 0.7, 1.5);
  options.number_of_scales = any_count(d, 1, 3);
  options.maximum_scale = flip(d) ? 0 : any_number(d, 1.6, 3);
  for (int end = 0; end < 2; end++) {
    options.strength_thresholds[end] = any_number(d, 0.01 * end, 0.01 + 0.1 * end);
    options.dimension_thresholds[end] = any_number(d, 0.5 * end, 0.5 + 0.5 * end);
    options.value_range[end] = any_number(d, 0.8 * end, 0.2 + 0.8 * end);
  }
  options.absolute_strength = flip(d);
  options.suppress_noise = roll(d, 0, 3) == 0;
  options.minimum_length = any_number(d, 0, 1);
  options.minimum_area = any_number(d, 0, 1);
  options.compute_classification = flip(d);
  arete_ridge_result result;
  const bool ok = arete_extract_ridges(&input, &options, &result, status) == ARETE_OK;
  const bool holds = ok ? fits_grid(&result.skeleton, &input.image.grid) : !result.skeleton.points;
  arete_ridge_result_free(&result);
  free_image(&input.image);
  return holds;
}

static bool try_medial_axis(dice *d, arete_status *status) {
  arete_image image = any_image(d, 8);
  arete_surface box = box_surface(make3(any_number(d, 0.5, 2), 1, 0.7));
  const arete_shape shape =
      roll(d, 0, 3) ? (arete_shape){.image = &image} : (arete_shape){.surface = &box};
  arete_medial_axis_options options = arete_medial_axis_defaults();
  options.execution = any_execution(d);
  options.threshold = any_number(d, 0, 0.6);
  options.upper_threshold = any_number(d, 0.8, 1.5);
  options.resolution = any_count(d, 4, 9);
  options.dimension = any_count(d, 0, ARETE_CURVES);
  options.pruning = any_number(d, 0, 3);
  options.compute_classification = flip(d);
  arete_medial_axis_result result;
  const bool ok = arete_find_medial_axis(&shape, &options, &result, status) == ARETE_OK;
  const bool holds = ok ? fits_grid(&result.skeleton, &result.grid) : !result.skeleton.points;
  arete_medial_axis_result_free(&result);
  free_image(&image);
  free_surface(&box);
  return holds;
}

static bool try_map(dice *d, arete_status *status) {
  arete_surface soup = any_soup(d);
  arete_parameterization_options options = arete_parameterization_defaults();
  options.execution = any_execution(d);
  options.solver = any_solver(d);
  options.weights = any_count(d, 0, ARETE_WEIGHTS_UNIFORM);
  options.cuts = any_count(d, 0, ARETE_CUTS_TOPOLOGY_ONLY);
  options.boundary = any_count(d, 0, ARETE_BOUNDARY_AUTOMATIC);
  options.method = any_count(d, 0, ARETE_LAPLACE_DIRECT);
  options.chart_padding = any_number(d, 0, 0.05);
  options.reorder = flip(d);
  arete_parameterization_result result;
  const bool ok = arete_parameterize(&soup, &options, &result, status) == ARETE_OK;
  bool holds =
      ok ? are_below(result.original_point, result.point_count, soup.points.count) : !result.uv;
  for (int64_t i = 0; result.uv && i < 2 * result.point_count; i++)
    holds &= result.uv[i] >= 0 && result.uv[i] <= 1;
  arete_parameterization_result_free(&result);
  free_soup(&soup);
  return holds;
}

/* A constant stays one, wherever the texture coordinates lie. */
static bool try_baking(dice *d, arete_status *status) {
  arete_surface soup = any_soup(d);
  float uv[2 * 14];
  double sevens[14];
  for (int i = 0; i < 14; i++)
    sevens[i] = 7;
  for (int i = 0; i < 2 * 14; i++)
    uv[i] = (float)(i ? uniform(&d->seed) : fmin(fmax(any_number(d, 0, 1), -1e38), 1e38));
  const arete_bake_input input = {soup, uv, {sevens, ARETE_FLOAT64, 1}, flip(d)};
  const arete_execution execution = any_execution(d);
  const int size = any_count(d, 1, 12);
  void *memory = NULL;
  const bool ok = arete_bake(&input, size, &execution, &memory, status) == ARETE_OK;
  const double *pixels = memory;
  bool holds = ok == (pixels != NULL);
  /* A texture that no triangle covers is 0. */
  for (int i = 0; pixels && i < size * size; i++)
    holds &= fabs(pixels[i] - (pixels[0] == 0 ? 0 : 7)) < 1e-5;
  arete_free(memory);
  free_soup(&soup);
  return holds;
}

/* Interpolation stays within the range of the samples. */
static bool try_probe(dice *d, arete_status *status) {
  arete_image image = any_image(d, 4);
  const float *values = image.values.data;
  bool tame = true;
  for (int64_t i = 0; i < image.grid.size[0] * image.grid.size[1] * image.grid.size[2]; i++)
    tame &= values[i] >= 0 && values[i] <= 1;
  double point[3];
  for (int axis = 0; axis < 3; axis++)
    point[axis] = image.grid.origin[axis] + any_number(d, -3, 3);
  const arete_execution execution = any_execution(d);
  float value = -1;
  const bool ok = arete_probe(&image, &(arete_points){point, ARETE_FLOAT64, 1}, &execution, &value,
                              status) == ARETE_OK;
  free_image(&image);
  return ok ? !tame || (value >= 0 && value <= 1) : value == -1;
}

static bool try_boxes(dice *d, arete_status *status) {
  enum { MOST = 40 };
  double centres[MOST][3], edges[MOST];
  const int count = roll(d, 0, MOST);
  for (int i = 0; i < MOST; i++) {
    edges[i] = i ? roll(d, 0, 3) : any_number(d, 0, 3);
    for (int axis = 0; axis < 3; axis++)
      centres[i][axis] = i > 1 ? roll(d, -3, 3) : any_number(d, -3, 3);
  }
  const arete_boxes cubes = {.points = {centres, ARETE_FLOAT64, count},
                             .edge_lengths = {edges, ARETE_FLOAT64, 1}};
  arete_box_options options = arete_box_defaults();
  options.execution = any_execution(d);
  options.padding = flip(d) ? 0 : any_number(d, 0, 1);
  options.touching = flip(d);
  options.list_pairs = flip(d);
  options.compute_clusters = flip(d);
  options.maximum_pairs = any_number(d, 500, 1000);
  int64_t pairs = 0;
  for (int a = 0; a < count; a++)
    for (int b = 0; b < a; b++) {
      bool meet = true;
      for (int side = 0; side < 6; side++) {
        const int low = side % 2 ? a : b, high = side % 2 ? b : a;
        const double lower = centres[low][side / 2] - edges[low] / 2 - options.padding,
                     upper = centres[high][side / 2] + edges[high] / 2 + options.padding;
        meet &= options.touching ? lower <= upper : lower < upper;
      }
      pairs += meet;
    }
  arete_box_result result;
  const bool ok = arete_intersect_boxes(&cubes, &options, &result, status) == ARETE_OK;
  const bool holds = ok ? result.pair_count == pairs : !result.counts;
  arete_box_result_free(&result);
  return holds;
}

/* Meeting is mutual. */
static bool try_meshes(dice *d, arete_status *status) {
  arete_mesh_block blocks[2] = {{.surface = any_soup(d)}};
  blocks[1].surface = any_soup(d);
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  options.execution = any_execution(d);
  options.maximum_pairs = any_number(d, 1e4, 1e5);
  options.clearance = any_number(d, 0, 0.5);
  arete_mesh_intersection_result results[2];
  arete_code codes[2];
  for (int first = 0; first < 2; first++)
    codes[first] = arete_intersect_meshes(&(arete_mesh_blocks){blocks + first, 1},
                                          &(arete_mesh_blocks){blocks + 1 - first, 1}, &options,
                                          results + first, status);
  const int64_t cells = results[0].cell_count,
                before = blocks[0].surface.polygons.count + blocks[0].surface.strips.count;
  bool holds = codes[0] == codes[1] && results[0].pair_count == results[1].pair_count &&
               results[0].meeting_count == results[1].meeting_count;
  for (int64_t cell = 0; holds && cell < cells; cell++)
    holds = results[1].counts[cell] == results[0].counts[(cell + before) % cells];
  for (int i = 0; i < 2; i++) {
    arete_mesh_intersection_result_free(results + i);
    free_soup(&blocks[i].surface);
  }
  return holds;
}

static void ridges_lie_in_their_image(NO_STATE) { run_trials(try_ridges, 400); }
static void a_medial_axis_lies_in_its_grid(NO_STATE) { run_trials(try_medial_axis, 300); }
static void a_map_lies_in_the_unit_square(NO_STATE) { run_trials(try_map, 200); }
static void a_baked_constant_is_constant(NO_STATE) { run_trials(try_baking, 200); }
static void a_probe_stays_in_range(NO_STATE) { run_trials(try_probe, 300); }
static void boxes_agree_with_brute_force(NO_STATE) { run_trials(try_boxes, 300); }
static void meshes_meet_in_either_order(NO_STATE) { run_trials(try_meshes, 100); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(ridges_lie_in_their_image),
                                     cmocka_unit_test(a_medial_axis_lies_in_its_grid),
                                     cmocka_unit_test(a_map_lies_in_the_unit_square),
                                     cmocka_unit_test(a_baked_constant_is_constant),
                                     cmocka_unit_test(a_probe_stays_in_range),
                                     cmocka_unit_test(boxes_agree_with_brute_force),
                                     cmocka_unit_test(meshes_meet_in_either_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
