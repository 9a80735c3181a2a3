/* What holds for every entry point: determinism, failed allocations, stopping, the backend. */
#include "arete/boxes.h"
#include "arete/elasticity.h"
#include "arete/medial_axis.h"
#include "arete/mesh_intersections.h"
#include "arete/parameterization.h"
#include "arete/ridges.h"
#include "arete/texture.h"
#include "scenes.h"

#include <errno.h>
#include <omp.h>

typedef struct run {
  arete_execution execution;
  int size; /* of the input, along one side */
  arete_status status;
  uint64_t hash; /* of the result's bits */
} run;

static void hash_array(run *self, const void *data, int64_t count, size_t size) {
  for (size_t i = 0; i < (size_t)count * size; i++)
    self->hash = (self->hash ^ ((const uint8_t *)data)[i]) * 1099511628211U + 1;
}
#define HASH(self, array, count) hash_array(self, array, count, sizeof *(array))

static void hash_skeleton(run *self, const arete_skeleton *found) {
  HASH(self, found->points, 3 * found->point_count);
  HASH(self, found->radius, found->point_count);
  HASH(self, found->triangle_points, 3 * found->triangle_count);
  HASH(self, found->line_points, found->line_count ? found->line_offsets[found->line_count] : 0);
  HASH(self, found->segments.length, found->segments.count);
  HASH(self, found->segments.area, found->segments.count);
}

static double sponge(vec3 p) {
  return 0.5 + sin(0.4 * p.x) * cos(0.3 * p.y) + sin(0.3 * p.y) * cos(0.5 * p.z) +
         sin(0.5 * p.z) * cos(0.4 * p.x);
}

static void run_ridges(run *self) {
  arete_ridge_image input = {.image = sample_image(self->size, self->size, self->size, sponge)};
  ((float *)input.image.values.data)[100] = NAN;
  arete_ridge_cache *cache = NULL;
  arete_ridge_options options = arete_ridge_defaults();
  arete_ridge_result result;
  options.execution = self->execution;
  options.number_of_scales = 2;
  options.compute_classification = true;
  options.cache = &cache;
  if (arete_extract_ridges(&input, &options, &result, &self->status) == ARETE_OK)
    HASH(self, result.sample_dimension, (int64_t)self->size * self->size * self->size);
  hash_skeleton(self, &result.skeleton);
  arete_ridge_result_free(&result);
  arete_ridge_cache_free(&cache);
  free_image(&input.image);
}

static void find_axis(run *self, arete_shape shape, arete_dimension dimension) {
  arete_medial_axis_options options = arete_medial_axis_defaults();
  arete_medial_axis_result result;
  options.execution = self->execution;
  options.dimension = dimension;
  options.resolution = self->size;
  options.compute_classification = true;
  if (arete_find_medial_axis(&shape, &options, &result, &self->status) == ARETE_OK)
    HASH(self, result.sample_segment,
         result.grid.size[0] * result.grid.size[1] * result.grid.size[2]);
  hash_skeleton(self, &result.skeleton);
  arete_medial_axis_result_free(&result);
}

static void run_image_axis(run *self) {
  arete_image image = sample_image(self->size, self->size, self->size, sponge);
  find_axis(self, (arete_shape){.image = &image}, ARETE_CURVES);
  free_image(&image);
}

static void run_surface_axis(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.2));
  find_axis(self, (arete_shape){.surface = &box}, ARETE_CURVES_AND_SURFACES);
  free_surface(&box);
}

static void map_with(run *self, arete_surface *surface, arete_weights weights) {
  arete_parameterization_options options = arete_parameterization_defaults();
  options.weights = weights;
  options.boundary = weights == ARETE_WEIGHTS_COTANGENT   ? ARETE_BOUNDARY_CIRCLE
                     : weights == ARETE_WEIGHTS_AUTOMATIC ? ARETE_BOUNDARY_FREE
                                                          : ARETE_BOUNDARY_SQUARE;
  arete_parameterization_result result;
  options.execution = self->execution;
  arete_parameterize(surface, &options, &result, &self->status);
  HASH(self, result.uv, 2 * result.point_count);
  HASH(self, result.convergence.check_residuals, result.convergence.checks);
  arete_parameterization_result_free(&result);
  free_surface(surface);
}

static void run_parameterization(run *self) {
  arete_surface surface = hill_surface(4 * self->size, 1);
  map_with(self, &surface, ARETE_WEIGHTS_COTANGENT);
}

static void run_delaunay_map(run *self) {
  arete_surface surface = hill_surface(self->size, 3);
  map_with(self, &surface, ARETE_WEIGHTS_INTRINSIC_DELAUNAY);
}

/* Triangles at random among few points need every repair, cut and remedy. */
static void run_tangle(run *self) {
  enum { POINTS = 12 };
  arete_surface surface = hill_surface(self->size / 3, 1);
  uint64_t seed = 2;
  for (int64_t corner = 0; corner < 3 * surface.polygons.count; corner++)
    ((int32_t *)surface.polygons.connectivity)[corner] =
        (int32_t)((double)(surface.points.count < POINTS ? surface.points.count : POINTS) *
                  uniform(&seed));
  map_with(self, &surface, ARETE_WEIGHTS_AUTOMATIC);
}

static void run_closed_map(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.2));
  map_with(self, &box, ARETE_WEIGHTS_MEAN_VALUE);
}

static void run_baking(run *self) {
  arete_surface surface = hill_surface(self->size, 1);
  float *uv = zeros(2 * surface.points.count, sizeof *uv);
  for (int64_t i = 0; i < 2 * surface.points.count; i++)
    uv[i] = (float)(0.5 + 0.4 * ((const double *)surface.points.xyz)[i / 2 * 3 + i % 2]);
  void *pixels = NULL;
  if (arete_bake(&(arete_bake_input){surface, uv, {surface.points.xyz, ARETE_FLOAT64, 3}, false},
                 50, &self->execution, &pixels, &self->status) == ARETE_OK)
    HASH(self, (const double *)pixels, (int64_t)3 * 50 * 50);
  arete_free(pixels);
  free(uv);
  free_surface(&surface);
}

static void deform(run *self, arete_solid solid) {
  arete_condition ends[2] = {arete_condition_defaults(), arete_condition_defaults()};
  ends[1].type = ARETE_FORCE;
  ends[1].side = ARETE_X_MAX;
  ends[1].vector[2] = 1e-3;
  solid.conditions = ends;
  solid.condition_count = 2;
  arete_elasticity_options options = arete_elasticity_defaults();
  arete_elasticity_result result;
  options.execution = self->execution;
  options.resolution = self->size;
  options.compute_elements = true;
  arete_deform(&solid, &options, &result, &self->status);
  HASH(self, result.fields.displacement, 3 * result.fields.count);
  HASH(self, result.elements.at_nodes.stress, 6 * result.elements.at_nodes.count);
  arete_elasticity_result_free(&result);
}

static void run_image_elasticity(run *self) {
  arete_image image = sample_image(self->size, self->size, self->size, sponge);
  deform(self, (arete_solid){.image = &image});
  free_image(&image);
}

static void run_surface_elasticity(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.5));
  deform(self, (arete_solid){.surface = &box});
  free_surface(&box);
}

static void run_boxes(run *self) {
  const int count = self->size * self->size * self->size;
  double *centres = zeros(count, 3 * sizeof *centres);
  uint64_t seed = 4;
  for (int i = 0; i < 3 * count; i++)
    centres[i] = self->size * uniform(&seed);
  const arete_boxes boxes = {.points = {centres, ARETE_FLOAT64, count}, .edge_length = 0.7};
  arete_box_options options = arete_box_defaults();
  arete_box_result result;
  options.execution = self->execution;
  arete_intersect_boxes(&boxes, &options, &result, &self->status);
  HASH(self, result.first, result.pair_count);
  HASH(self, result.second, result.pair_count);
  arete_box_result_free(&result);
  free(centres);
}

/* Two sets of spheres, each with a tight cluster that needs a frame of its own. */
static void run_spheres(run *self) {
  const int count = self->size * self->size * self->size;
  double(*spheres)[3] = zeros(count, sizeof *spheres), *radii = zeros(count, sizeof *radii);
  uint64_t seed = 5;
  for (int i = 0; i < count; i++) {
    const double scale = i % 3 ? 1 : 1e-10;
    radii[i] = scale * uniform(&seed);
    for (int axis = 0; axis < 3; axis++)
      spheres[i][axis] = 1 + scale * self->size * uniform(&seed);
  }
  arete_boxes sets[2];
  for (int s = 0; s < 2; s++)
    sets[s] = (arete_boxes){.kind = ARETE_SPHERES_AT_POINTS,
                            .points = {spheres[s * count / 2], ARETE_FLOAT64, count / 2},
                            .radii = {&radii[s * count / 2], ARETE_FLOAT64, 1}};
  arete_box_options options = arete_box_defaults();
  arete_box_result result;
  options.execution = self->execution;
  options.compute_clusters = options.list_blocks = true;
  arete_intersect_box_blocks(&(arete_box_blocks){sets, 1}, &(arete_box_blocks){sets + 1, 1},
                             &options, &result, &self->status);
  HASH(self, result.gaps, result.pair_count);
  HASH(self, result.counts, result.box_count);
  HASH(self, result.cluster_ids, result.box_count);
  arete_box_result_free(&result);
  free(spheres);
  free(radii);
}

static void run_meshes(run *self) {
  arete_mesh_block blocks[2] = {{.surface = hill_surface(3 * self->size, 1), .block_id = 1},
                                {.surface = box_surface(make3(1, 0.6, 0.5)), .block_id = 2}};
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  arete_mesh_intersection_result result;
  options.execution = self->execution;
  arete_intersect_meshes(&(arete_mesh_blocks){blocks, 2}, NULL, &options, &result, &self->status);
  HASH(self, result.first, result.pair_count);
  HASH(self, result.line_ends, 6 * result.line_count);
  arete_mesh_intersection_result_free(&result);
  free_surface(&blocks[0].surface);
  free_surface(&blocks[1].surface);
}

static void (*const kernels[])(run *) = {
    run_ridges, run_image_axis, run_surface_axis, run_parameterization, run_delaunay_map,
    run_tangle, run_closed_map, run_baking,       run_image_elasticity, run_surface_elasticity,
    run_boxes,  run_spheres,    run_meshes};

static run run_kernel(int kernel, int size, arete_execution execution) {
  run self = {.execution = execution, .size = size};
  kernels[kernel](&self);
  return self;
}

static void results_do_not_depend_on_the_threads(NO_STATE) {
  const int threads_before = omp_get_max_threads();
  for (int kernel = 0; kernel < COUNT_OF(kernels); kernel++) {
    const run one = run_kernel(kernel, 44, (arete_execution){.backend = ARETE_BACKEND_SIMD});
    expect_ok(one.status.code, one.status);
    expect(one.hash != 0);
    for (int threads = 2; threads < 8; threads += 5) {
      const run many = run_kernel(kernel, 44, (arete_execution){.threads = threads});
      expect(many.status.threads == threads && many.hash == one.hash);
    }
  }
  /* The caller's thread count and its handling of tiny numbers are as they were. */
  volatile float tiny = 1e-38F;
  expect(omp_get_max_threads() == threads_before && tiny / 8 > 0);
}

static int allocations_until_failure = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
  if (__atomic_fetch_sub(&allocations_until_failure, 1, __ATOMIC_RELAXED) == 0)
    return ENOMEM;
  return __real_posix_memalign(memory, alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Under the sanitizers this also shows that nothing leaks. */
static void every_allocation_may_fail(NO_STATE) {
  for (int kernel = 0; kernel < COUNT_OF(kernels); kernel++)
    for (int allowed = 0;; allowed++) {
      allocations_until_failure = allowed;
      const run tried = run_kernel(kernel, 14, (arete_execution){.threads = 1});
      const bool reached = allocations_until_failure < 0;
      allocations_until_failure = -1;
      if (!reached) {
        expect(allowed > 5 && tried.status.code == ARETE_OK);
        break;
      }
      expect_error(tried.status.code, tried.status, ARETE_TOO_LARGE, "Out of memory");
      expect(tried.hash == 0);
    }
}

static bool count_down(void *reports_left, double fraction) {
  expect(fraction >= 0 && fraction <= 1);
  return --*(int *)reports_left >= 0;
}

static void every_report_of_progress_may_stop_the_work(NO_STATE) {
  for (int kernel = 0; kernel < COUNT_OF(kernels); kernel++)
    for (int allowed = 0;; allowed++) {
      int left = allowed;
      const run tried = run_kernel(
          kernel, 14, (arete_execution){.threads = 1, .progress = count_down, .user = &left});
      if (left >= 0) {
        expect(allowed > 0 && tried.status.code == ARETE_OK);
        break;
      }
      expect(tried.status.code == ARETE_STOPPED && tried.hash == 0);
    }
}

static void the_backend_is_reported_or_refused(NO_STATE) {
  const char *forced = getenv("ARETE_ISA");
  for (int kernel = 0; kernel < COUNT_OF(kernels); kernel++) {
    const run cuda = run_kernel(kernel, 8, (arete_execution){.backend = ARETE_BACKEND_CUDA}),
              serial = run_kernel(kernel, 8, (arete_execution){.backend = ARETE_BACKEND_SERIAL}),
              simd = run_kernel(kernel, 8, (arete_execution){.backend = ARETE_BACKEND_SIMD});
    expect_error(cuda.status.code, cuda.status, ARETE_UNAVAILABLE, "CUDA");
    assert_string_equal(serial.status.instruction_set, "scalar");
    assert_string_equal(simd.status.backend, "SIMD");
    if (forced && strcmp(forced, "avx512") != 0)
      assert_string_not_equal(simd.status.instruction_set, "avx512");
    if (forced && strcmp(forced, "baseline") == 0)
      assert_string_equal(simd.status.instruction_set, "baseline");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(results_do_not_depend_on_the_threads),
                                     cmocka_unit_test(every_allocation_may_fail),
                                     cmocka_unit_test(every_report_of_progress_may_stop_the_work),
                                     cmocka_unit_test(the_backend_is_reported_or_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
