/* The scenes of self_check.h. They go through the public interface. */
#include "Api/Device/self_check.h"
#include "arete/boxes.h"
#include "arete/effective_stiffness.h"
#include "arete/mesh_intersections.h"
#include "arete/parameterization.h"
#include "arete/ridges.h"

#include <stdlib.h>

/* ---- The data. An array is NULL where memory ran out. ---- */

static double next_uniform(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (double)(*seed >> 11) * 0x1p-53;
}

/* A gyroid: positive in a porous solid, whose walls are ridges of its negated square. */
static arete_image gyroid(int size, bool walls) {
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
  return (arete_image){{{n, n, n}, .step = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                       {values, ARETE_FLOAT32, 1},
                       NULL,
                       NULL};
}

/* Distorted quadrilaterals over the unit square, lifted into hills, or hexahedra in the cube. */
static arete_mesh distorted_grid(int dimension, int64_t cells, double height) {
  const int64_t n = cells + 1, corners = 1 << dimension, points = n * n * (dimension == 3 ? n : 1),
                count = cells * cells * (dimension == 3 ? cells : 1);
  double *xyz = malloc((size_t)(3 * points) * sizeof *xyz);
  int64_t *ids = malloc((size_t)((corners + 1) * count + 1) * sizeof *ids);
  uint8_t *types = malloc((size_t)count);
  if (!xyz || !ids || !types) {
    free(xyz);
    free(ids);
    free(types);
    return (arete_mesh){0};
  }
  int64_t *offsets = ids + corners * count;
  uint64_t seed = 1;
  for (int64_t i = 0; i < points; i++) {
    const int64_t place[3] = {i % n, i / n % n, i / n / n};
    for (int axis = 0; axis < 3; axis++)
      xyz[3 * i + axis] =
          ((double)place[axis] + (place[axis] % cells ? 0.3 * next_uniform(&seed) : 0)) /
          (double)cells;
    xyz[3 * i + 2] += height * sin(7 * xyz[3 * i]) * cos(5 * xyz[3 * i + 1]);
  }
  for (int64_t cell = 0; cell < count; cell++) {
    types[cell] = dimension == 3 ? 12 : 9;
    offsets[cell] = corners * cell;
    for (int64_t k = 0; k < corners; k++)
      ids[corners * cell + k] =
          cell % cells + (k + 1) / 2 % 2 +
          n * (cell / cells % cells + k / 2 % 2 + n * (cell / cells / cells + k / 4));
  }
  offsets[count] = corners * count;
  return (arete_mesh){
      {xyz, ARETE_FLOAT64, points}, {offsets, ids, ARETE_INT64, count}, .types = types};
}

static void free_distorted_grid(const arete_mesh *mesh) {
  free((void *)mesh->points.xyz);
  free((void *)mesh->cells.connectivity);
  free((void *)mesh->types);
}

/* ---- The runs ---- */

#define TIMED(result, call) \
  ((result)->seconds = -(result)->clock(), call, (result)->seconds += (result)->clock())

static double *room_for(int64_t count, scene_result *result) {
  result->numbers =
      result->status.code == ARETE_OK ? calloc((size_t)count + 1, sizeof(double)) : NULL;
  result->count = result->numbers ? count : 0;
  return result->numbers;
}

/* The bits of a variant. */
enum {
  TUBES = 1,
  THREE_SCALES = 2,
  MEAN_VALUE = 1,
  JACOBI = 2,
  TURNING = 4,
  MOVING = 8,
  IN_DOUBLE = 16,
  GAUSS_SEIDEL = 32,
  REFINED = 64,
  PATCHES = 128,
  LINES = 256,
  SOLID = 512,
  VIBRATING = 1024,
  MANY_SIZES = 1,
  SPHERES = 2
};

/* Rounding may move a crossing past a threshold, so the geometry is compared by its sizes. */
static void find_ridges(int variant, int size, arete_execution execution, scene_result *result) {
  enum { SIZES = 4 };
  const arete_ridge_image input = {.image = gyroid(size, !(variant & TUBES))};
  const int64_t samples = (int64_t)size * size * size;
  arete_ridge_options options = arete_ridge_defaults();
  arete_ridge_result found = {0};
  options.execution = execution;
  options.compute_classification = variant & THREE_SCALES;
  options.number_of_scales = variant & THREE_SCALES ? 3 : 1;
  if (input.image.values.data)
    TIMED(result, arete_extract_ridges(&input, &options, &found, &result->status));
  double extent = 1, radii = 1;
  for (int64_t i = 0; i < found.skeleton.segments.count; i++)
    extent += found.skeleton.segments.dimension[i] == 1 ? found.skeleton.segments.length[i]
                                                        : found.skeleton.segments.area[i];
  for (int64_t i = 0; i < found.skeleton.point_count; i++)
    radii += found.skeleton.radius[i];
  if (room_for(SIZES + options.compute_classification * samples, result)) {
    result->numbers[0] = found.maximum_strength;
    result->numbers[1] = found.maximum_strength * log((double)found.skeleton.point_count) / 30;
    result->numbers[2] = found.maximum_strength * log(extent) / 30;
    result->numbers[3] = found.maximum_strength * log(radii) / 30;
  }
  for (int64_t i = SIZES; found.sample_strength && i < result->count; i++)
    result->numbers[i] = found.sample_strength[i - SIZES];
  result->items = (double)samples * options.number_of_scales;
  arete_ridge_result_free(&found);
  free((void *)input.image.values.data);
}

static void set_solver(arete_solver_options *options) {
  options->tolerance = 1e-8;
  options->maximum_iterations = 5000;
  options->residual_check = ARETE_CHECK_EVERY_ITERATION;
}

static void map_sheet(int variant, int size, arete_execution execution, scene_result *result) {
  const arete_mesh mesh =
      distorted_grid(2, variant & JACOBI ? size : (int64_t)(0.4 * pow(size, 1.5)), 0.1);
  arete_parameterization_options options = arete_parameterization_defaults();
  arete_parameterization_result found = {0};
  options.execution = execution;
  options.boundary = ARETE_BOUNDARY_CIRCLE;
  options.cuts = ARETE_CUTS_TOPOLOGY_ONLY;
  options.weights = variant & MEAN_VALUE ? ARETE_WEIGHTS_MEAN_VALUE : ARETE_WEIGHTS_COTANGENT;
  options.method = variant & JACOBI ? ARETE_LAPLACE_JACOBI_CG : options.method;
  set_solver(&options.solver);
  if (mesh.types)
    TIMED(result, arete_parameterize(&(arete_surface){mesh.points, .polygons = mesh.cells},
                                     &options, &found, &result->status));
  room_for(2 * found.point_count, result);
  for (int64_t i = 0; i < result->count; i++)
    result->numbers[i] = found.uv[i];
  result->iterations = found.convergence.iterations;
  result->unconverged = !found.convergence.converged;
  result->items = (double)found.point_count;
  arete_parameterization_result_free(&found);
  free_distorted_grid(&mesh);
}

static arete_elasticity_options options_of(int variant, arete_execution execution) {
  arete_elasticity_options options = arete_elasticity_defaults();
  options.execution = execution;
  options.model = variant & TURNING ? ARETE_COROTATIONAL : ARETE_LINEAR;
  options.analysis = variant & MOVING      ? ARETE_DYNAMIC
                     : variant & VIBRATING ? ARETE_MODAL
                                           : ARETE_STATIC;
  options.mode_count = 2;
  options.integrator = ARETE_NEWMARK;
  options.frame = 2;
  options.precision = variant & IN_DOUBLE ? ARETE_DOUBLE_PRECISION : ARETE_MIXED_PRECISION;
  options.method = variant & PATCHES  ? ARETE_BLOCK_MULTIGRID_BICGSTAB
                   : variant & JACOBI ? ARETE_BLOCK_JACOBI_CG
                                      : ARETE_AUTOMATIC_METHOD;
  options.smoother = variant & GAUSS_SEIDEL ? ARETE_SMOOTHER_GAUSS_SEIDEL
                     : variant & LINES      ? ARETE_SMOOTHER_ADI_TRIGS
                                            : ARETE_SMOOTHER_AUTOMATIC;
  options.smoothing_steps = variant & PATCHES ? 3 : 0;
  options.refinements = variant & REFINED ? 4 : 0;
  options.element_order =
      variant & (REFINED | JACOBI) ? ARETE_ORDER_AS_INPUT : ARETE_ORDER_QUADRATIC;
  set_solver(&options.solver);
  return options;
}

static void bend(arete_solid solid, arete_elasticity_options options, double length,
                 scene_result *result) {
  arete_condition ends[2] = {arete_condition_defaults(), arete_condition_defaults()};
  arete_elasticity_result found;
  ends[1].type = ARETE_DISPLACEMENT;
  ends[1].side = ARETE_X_MAX;
  ends[1].vector[1] = 0.02 * length;
  solid.conditions = ends;
  solid.condition_count = 2;
  options.time_step = length;
  TIMED(result, arete_deform(&solid, &options, &found, &result->status));
  /* With a modulus of 1, a stress times the length is like a displacement. */
  room_for(found.mode_count > 0 ? found.mode_count : 4 * found.fields.count, result);
  for (int64_t i = 0; i < result->count; i++)
    result->numbers[i] = found.mode_count > 0 ? found.mode_values[i]
                         : i % 4 < 3          ? found.fields.displacement[i / 4 * 3 + i % 4]
                                              : length * found.fields.von_mises[i / 4];
  /* A corotational mesh has another preconditioner on the device. */
  result->iterations =
      solid.mesh && options.model != ARETE_LINEAR ? 0 : found.convergence.iterations;
  result->unconverged = !found.convergence.converged;
  result->items = (double)found.degrees_of_freedom;
  arete_elasticity_result_free(&found);
}

static void bend_voxels(int variant, int size, arete_execution execution, scene_result *result) {
  const arete_image image = gyroid(variant ? size / 2 : 2 * size / 3, false);
  if (image.values.data)
    bend((arete_solid){.image = &image, .fields_at_corners = variant & IN_DOUBLE},
         options_of(variant, execution), size, result);
  free((void *)image.values.data);
}

static void homogenize_voxels(int variant, int size, arete_execution execution,
                              scene_result *result) {
  const arete_image image = gyroid(size / 2, false);
  arete_stiffness_options options = arete_stiffness_defaults();
  arete_stiffness_result found = {0};
  options.elasticity = options_of(variant, execution);
  if (image.values.data)
    TIMED(result, arete_find_effective_stiffness(&(arete_solid){.image = &image}, &options, &found,
                                                 &result->status));
  room_for(36, result);
  for (int64_t i = 0; i < result->count; i++)
    result->numbers[i] = found.stiffness[i / 6][i % 6];
  result->iterations = found.iterations;
  result->unconverged = !found.converged;
  result->items = (double)found.degrees_of_freedom;
  free((void *)image.values.data);
}

static void bend_mesh(int variant, int size, arete_execution execution, scene_result *result) {
  const double cells =
      variant & SOLID ? 3 + size / 8.0 : pow(size, 1.5) / (variant & REFINED ? 32 : 6) + 1;
  const arete_mesh mesh = distorted_grid(variant & SOLID ? 3 : 2, (int64_t)cells, 0);
  if (mesh.types)
    bend((arete_solid){.mesh = &mesh}, options_of(variant, execution), 1, result);
  free_distorted_grid(&mesh);
}

/* A box's number is its count, plus a sum over its partners that is exact in any order. */
static void pair_cubes(int variant, int size, arete_execution execution, scene_result *result) {
  const int64_t count = (int64_t)size * size * size;
  double *values = malloc((size_t)(4 * count) * sizeof *values), edge = 0.646 / size;
  uint64_t seed = 2;
  for (int64_t i = 0; values && i < (variant & MANY_SIZES ? 4 : 3) * count; i++)
    values[i] = i < 3 * count ? next_uniform(&seed)
                              : lesser(edge * cbrt(0.1 / (next_uniform(&seed) + 1e-9)), 0.5);
  arete_box_options options = arete_box_defaults();
  arete_box_result found = {0};
  options.execution = execution;
  if (values)
    TIMED(result,
          arete_intersect_boxes(
              &(arete_boxes){.kind = variant & SPHERES ? ARETE_SPHERES_AT_POINTS
                                                       : ARETE_CUBES_AT_POINTS,
                             .points = {values, ARETE_FLOAT64, count},
                             .radius = edge,
                             .edge_length = edge,
                             .edge_lengths = {variant & MANY_SIZES ? values + 3 * count : NULL,
                                              ARETE_FLOAT64, 1}},
              &options, &found, &result->status));
  room_for(count, result);
  for (int64_t box = 0; found.counts && box < result->count; box++)
    result->numbers[box] = found.counts[box];
  for (int64_t pair = 0; result->numbers && pair < found.pair_count; pair++)
    result->numbers[found.first[pair]] += (double)found.second[pair];
  result->items = (double)count;
  arete_box_result_free(&found);
  free(values);
}

/* Hills against themselves, and against a flat sheet through them. */
static void cross_sheets(int variant, int size, arete_execution execution, scene_result *result) {
  (void)variant;
  const int64_t cells = (int64_t)(0.3 * pow(size, 1.5));
  const arete_mesh hills = distorted_grid(2, cells, 0.1), flat = distorted_grid(2, cells / 2, 0);
  const arete_mesh_block blocks[2] = {
      {.surface = {hills.points, .polygons = hills.cells}},
      {.surface = {flat.points, .polygons = flat.cells}, .block_id = 1}};
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  arete_mesh_intersection_result found = {0};
  options.execution = execution;
  if (hills.types && flat.types)
    TIMED(result, arete_intersect_meshes(&(arete_mesh_blocks){blocks, 2}, NULL, &options, &found,
                                         &result->status));
  room_for(found.cell_count, result);
  for (int64_t cell = 0; cell < result->count; cell++)
    result->numbers[cell] = found.counts[cell];
  result->items = 2.0 * (double)found.cell_count;
  arete_mesh_intersection_result_free(&found);
  free_distorted_grid(&hills);
  free_distorted_grid(&flat);
}

const scene self_check_scenes[] = {
    {"Sheets", RIDGES_FEATURE, 0, 2e-4, find_ridges},
    {"Tubes", RIDGES_FEATURE, TUBES, 2e-4, find_ridges},
    {"Sheets, three scales", RIDGES_FEATURE, THREE_SCALES, 2e-4, find_ridges},
    {"Harmonic map", MAP_FEATURE, 0, 1e-5, map_sheet},
    {"Mean-value map", MAP_FEATURE, MEAN_VALUE, 1e-5, map_sheet},
    {"Map by Jacobi CG", MAP_FEATURE, JACOBI, 1e-5, map_sheet},
    {"Voxels", VOXELS_FEATURE, 0, 1e-5, bend_voxels},
    {"Voxel corners in double", VOXELS_FEATURE, IN_DOUBLE, 1e-5, bend_voxels},
    {"Voxels in motion", VOXELS_FEATURE, TURNING | MOVING, 1e-5, bend_voxels},
    {"Modes of voxels", VOXELS_FEATURE, VIBRATING, 1e-5, bend_voxels},
    {"Effective stiffness", VOXELS_FEATURE, 0, 1e-5, homogenize_voxels},
    {"Solid mesh", MESH_FEATURE, SOLID, 1e-5, bend_mesh},
    {"Refined quadrilaterals", MESH_FEATURE, REFINED, 1e-5, bend_mesh},
    {"FEAST's patches", MESH_FEATURE, REFINED | PATCHES, 1e-5, bend_mesh},
    {"FEAST's lines", MESH_FEATURE, REFINED | PATCHES | LINES, 1e-5, bend_mesh},
    {"Flat, Gauss-Seidel", MESH_FEATURE, GAUSS_SEIDEL, 1e-5, bend_mesh},
    {"Solid, Gauss-Seidel", MESH_FEATURE, SOLID | GAUSS_SEIDEL, 1e-5, bend_mesh},
    {"Solid, block Jacobi", MESH_FEATURE, SOLID | JACOBI, 1e-5, bend_mesh},
    {"Solid mesh in motion", MESH_FEATURE, SOLID | TURNING | MOVING, 1e-5, bend_mesh},
    {"Modes of a solid mesh", MESH_FEATURE, SOLID | VIBRATING, 1e-5, bend_mesh},
    {"Equal cubes", PARTICLES_FEATURE, 0, 0, pair_cubes},
    {"Equal spheres", PARTICLES_FEATURE, SPHERES, 0, pair_cubes},
    {"Cubes of many sizes", BOXES_FEATURE, MANY_SIZES, 0, pair_cubes},
    {"Crossing sheets", TRIANGLES_FEATURE, 0, 0, cross_sheets},
    {0}};
