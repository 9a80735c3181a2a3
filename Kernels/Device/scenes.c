/* The scenes of self_check.h. They go through the public interface. */
#include "Device/self_check.h"
#include "arete/boxes.h"
#include "arete/elasticity.h"
#include "arete/parameterization.h"
#include "arete/ridges.h"

#include <stdlib.h>

#define TIMED(result, call) \
  ((result)->seconds = -omp_get_wtime(), call, (result)->seconds += omp_get_wtime())

static double *room_for(int64_t count, scene_result *result) {
  result->numbers =
      result->status.code == ARETE_OK ? calloc((size_t)count + 1, sizeof(double)) : NULL;
  result->count = result->numbers ? count : 0;
  return result->numbers;
}

static double uniform(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (double)(*seed >> 11) * 0x1p-53;
}

/* A gyroid: positive in a porous solid, whose walls are ridges of its negated square. */
static arete_image sponge(int size, bool walls) {
  const int64_t n = size;
  float *values = malloc((size_t)(n * n * n) * sizeof *values);
#pragma omp parallel for
  for (int64_t row = 0; row < (values ? n * n : 0); row++) {
    const float y = 0.37F * (float)(row % n), z = 0.29F * (float)(int)(row / n), a = cosf(y),
                b = sinf(y) * cosf(z), c = sinf(z);
    for (int64_t i = 0; i < n; i++) {
      const float own = sinf(0.33F * (float)i) * a + b + c * cosf(0.33F * (float)i);
      values[row * n + i] = walls ? -own * own : own + 1;
    }
  }
  return (arete_image){
      {{n, n, n}, .step = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {values, ARETE_FLOAT32, 1}, NULL};
}

/* Rounding may move a crossing past a threshold, so the geometry is compared by its size. */
static void find_ridges(int variant, int size, arete_execution execution, scene_result *result) {
  const arete_ridge_image input = {.image = sponge(size, true)};
  const int64_t samples = (int64_t)size * size * size;
  arete_ridge_options options = arete_ridge_defaults();
  arete_ridge_result found = {0};
  options.execution = execution;
  options.number_of_scales = 1 + 2 * variant;
  options.compute_classification = variant;
  if (input.image.values.data)
    TIMED(result, arete_extract_ridges(&input, &options, &found, &result->status));
  if (room_for(2 + variant * samples, result)) {
    result->numbers[0] = log((double)found.skeleton.triangle_count + 1) / 100;
    result->numbers[1] = found.maximum_strength;
  }
  for (int64_t i = 2; i < result->count; i++)
    result->numbers[i] = found.sample_strength[i - 2];
  result->least_bytes = 4.0 * (double)samples * (1 + 3 * options.number_of_scales);
  arete_ridge_result_free(&found);
  free((void *)input.image.values.data);
}

/* A distorted grid of quadrilaterals over the unit square, lifted into hills. */
static arete_surface sheet(int64_t cells, double height) {
  const int64_t n = cells + 1;
  double *xyz = malloc((size_t)(3 * n * n) * sizeof *xyz);
  int64_t *ids = malloc((size_t)(5 * cells * cells + 1) * sizeof *ids),
          *offsets = ids ? ids + 4 * cells * cells : NULL;
  uint64_t seed = 1;
  for (int64_t i = 0; xyz && i < n * n; i++) {
    const int64_t place[2] = {i % n, i / n};
    for (int axis = 0; axis < 2; axis++)
      xyz[3 * i + axis] =
          ((double)place[axis] + (place[axis] % cells ? 0.3 * uniform(&seed) : 0)) / (double)cells;
    xyz[3 * i + 2] = height * sin(7 * xyz[3 * i]) * cos(5 * xyz[3 * i + 1]);
  }
  for (int64_t slot = 0; ids && slot <= 4 * cells * cells; slot++) {
    const int64_t cell = slot / 4, corner = slot % 4;
    ids[slot] = cell % cells + (corner == 1 || corner == 2) + n * (cell / cells + corner / 2);
  }
  for (int64_t cell = 0; ids && cell <= cells * cells; cell++)
    offsets[cell] = 4 * cell;
  return (arete_surface){{xyz, ARETE_FLOAT64, n * n},
                         .polygons = {offsets, ids, ARETE_INT64, cells * cells}};
}

static void free_sheet(const arete_surface *surface) {
  free((void *)surface->points.xyz);
  free((void *)surface->polygons.connectivity);
}

static void map_sheet(int variant, int size, arete_execution execution, scene_result *result) {
  const arete_surface surface = sheet((int64_t)(0.4 * pow(size, 1.5)), 0.1);
  arete_parameterization_options options = arete_parameterization_defaults();
  arete_parameterization_result found = {0};
  options.execution = execution;
  options.cuts = ARETE_CUTS_TOPOLOGY_ONLY;
  options.weights = variant ? ARETE_WEIGHTS_MEAN_VALUE : ARETE_WEIGHTS_COTANGENT;
  if (surface.points.xyz && surface.polygons.connectivity)
    TIMED(result, arete_parameterize(&surface, &options, &found, &result->status));
  room_for(2 * found.point_count, result);
  for (int64_t i = 0; i < result->count; i++)
    result->numbers[i] = found.uv[i];
  result->least_bytes = 400.0 * (double)found.point_count * found.convergence.iterations;
  arete_parameterization_result_free(&found);
  free_sheet(&surface);
}

static void bend(arete_solid solid, arete_elasticity_options *options, double shift,
                 scene_result *result) {
  arete_condition ends[2] = {arete_condition_defaults(), arete_condition_defaults()};
  arete_elasticity_result found;
  ends[1].type = ARETE_DISPLACEMENT;
  ends[1].side = ARETE_X_MAX;
  ends[1].vector[1] = shift;
  solid.conditions = ends;
  solid.condition_count = 2;
  options->solver.tolerance = 1e-8;
  TIMED(result, arete_deform(&solid, options, &found, &result->status));
  room_for(3 * found.fields.count, result);
  for (int64_t i = 0; i < result->count; i++)
    result->numbers[i] = found.convergence.converged ? found.fields.displacement[i] : NAN;
  result->least_bytes = 150.0 * (double)found.degrees_of_freedom * found.convergence.iterations;
  arete_elasticity_result_free(&found);
}

static void bend_voxels(int variant, int size, arete_execution execution, scene_result *result) {
  const arete_image image = sponge(variant ? size / 2 : 2 * size / 3, false);
  arete_elasticity_options options = arete_elasticity_defaults();
  options.execution = execution;
  options.model = variant ? ARETE_COROTATIONAL : ARETE_LINEAR;
  options.analysis = variant ? ARETE_DYNAMIC : ARETE_STATIC;
  options.time_step = size;
  options.frame = 2;
  if (image.values.data)
    bend((arete_solid){.image = &image}, &options, 0.02 * size, result);
  free((void *)image.values.data);
}

static void bend_mesh(int variant, int size, arete_execution execution, scene_result *result) {
  const arete_surface surface =
      sheet((int64_t)(pow(size, 1.5) / (variant >= 2 ? 5 * variant - 5 : 32)) + 1, 0);
  uint8_t *types = malloc((size_t)surface.polygons.count);
  arete_elasticity_options options = arete_elasticity_defaults();
  options.execution = execution;
  options.refinements = variant >= 2 ? 0 : 4;
  options.model = variant == 3 ? ARETE_COROTATIONAL : ARETE_LINEAR;
  options.method = variant == 1 ? ARETE_BLOCK_MULTIGRID_BICGSTAB : ARETE_AUTOMATIC_METHOD;
  options.element_order = variant >= 2 ? ARETE_ORDER_QUADRATIC : ARETE_ORDER_AS_INPUT;
  for (int64_t cell = 0; types && cell < surface.polygons.count; cell++)
    types[cell] = 9;
  if (types && surface.points.xyz && surface.polygons.connectivity)
    bend((arete_solid){.mesh = &(arete_mesh){surface.points, surface.polygons, .types = types}},
         &options, 0.01, result);
  free(types);
  free_sheet(&surface);
}

/* A box's number is its count, plus a sum over its partners that is exact in any order. */
static void pair_cubes(int variant, int size, arete_execution execution, scene_result *result) {
  const int64_t count = (int64_t)size * size * size;
  double *values = malloc((size_t)(4 * count) * sizeof *values), edge = 0.646 / size;
  uint64_t seed = 2;
  for (int64_t i = 0; values && i < (3 + variant) * count; i++)
    values[i] =
        i < 3 * count ? uniform(&seed) : lesser(edge * cbrt(0.1 / (uniform(&seed) + 1e-9)), 0.5);
  arete_box_options options = arete_box_defaults();
  arete_box_result found = {0};
  options.execution = execution;
  if (values)
    TIMED(result,
          arete_intersect_boxes(&(arete_boxes){.points = {values, ARETE_FLOAT64, count},
                                               .edge_length = edge,
                                               .edge_lengths = {variant ? values + 3 * count : NULL,
                                                                ARETE_FLOAT64, 1}},
                                &options, &found, &result->status));
  room_for(count, result);
  for (int64_t box = 0; box < result->count; box++)
    result->numbers[box] = found.counts[box];
  for (int64_t pair = 0; result->numbers && pair < found.pair_count; pair++)
    result->numbers[found.first[pair]] += (double)found.second[pair];
  result->least_bytes = 28.0 * (double)count + 8.0 * (double)found.pair_count;
  arete_box_result_free(&found);
  free(values);
}

const scene self_check_scenes[] = {
    {"Ridges", RIDGES_FEATURE, 0, 2e-4, find_ridges},
    {"Ridges, three scales", RIDGES_FEATURE, 1, 2e-4, find_ridges},
    {"Harmonic map", MAP_FEATURE, 0, 1e-5, map_sheet},
    {"Mean-value map", MAP_FEATURE, 1, 1e-5, map_sheet},
    {"Voxels", ELASTICITY_FEATURE, 0, 1e-5, bend_voxels},
    {"Corotational motion", ELASTICITY_FEATURE, 1, 1e-5, bend_voxels},
    {"Refined quadrilaterals", ELASTICITY_FEATURE, 0, 1e-5, bend_mesh},
    {"FEAST's patches", ELASTICITY_FEATURE, 1, 1e-5, bend_mesh},
    {"Quadratic mesh", ELASTICITY_FEATURE, 2, 1e-5, bend_mesh},
    {"Corotational mesh", ELASTICITY_FEATURE, 3, 1e-5, bend_mesh},
    {"Equal cubes", BOXES_FEATURE, 0, 0, pair_cubes},
    {"Cubes of many sizes", BOXES_FEATURE, 1, 0, pair_cubes},
    {0}};
