#include "arete/parameterization.h"
#include "scenes.h"

/* Moves the border onto the circle. Cotangent weights reproduce any linear map of a flat mesh, and
 * evenly spaced border points stay where they are, so the map must be the identity. */
static void make_round(arete_surface *surface, int side) {
  vec3 *points = (vec3 *)surface->points.xyz;
  const double half = (side - 1) / 2.0;
  for (int i = 0; i < side * side; i++) {
    const int row = i / side;
    const double x = i % side - half, y = row - half, ring = fmax(fabs(x), fabs(y));
    const double eighths =
        fabs(x) >= fabs(y) ? 2 - copysign(2, x) + y / x : 4 - copysign(2, y) - x / y;
    points[i] = scale3(ring / half, make3(cos(PI / 4 * eighths), sin(PI / 4 * eighths), 0));
  }
}

static void a_flat_disk_maps_onto_itself(NO_STATE) {
  enum { SIDE = 90 };
  arete_surface surface = hill_surface(SIDE, 0);
  make_round(&surface, SIDE);
  const vec3 *points = surface.points.xyz;
  arete_parameterization_options options = arete_parameterization_defaults();
  options.boundary = ARETE_BOUNDARY_CIRCLE;
  options.weights = ARETE_WEIGHTS_COTANGENT;
  EACH_BACKEND (backend) {
    arete_parameterization_result result;
    arete_status status;
    options.execution.backend = backend;
    expect_ok(arete_parameterize(&surface, &options, &result, &status), status);
    expect(result.convergence.converged && result.flipped_triangles == 0);
    const double turn =
        atan2(result.uv[1] - 0.5, result.uv[0] - 0.5) - atan2(points[0].y, points[0].x);
    for (int64_t i = 0; i < result.point_count; i++) {
      expect_near(2 * result.uv[2 * i] - 1, cos(turn) * points[i].x - sin(turn) * points[i].y,
                  2e-6);
      expect_near(2 * result.uv[2 * i + 1] - 1, sin(turn) * points[i].x + cos(turn) * points[i].y,
                  2e-6);
    }
    arete_parameterization_result_free(&result);
  }
  free_surface(&surface);
}

static void an_unconverged_solve_says_so(NO_STATE) {
  arete_surface surface = hill_surface(100, 1);
  arete_parameterization_options options = arete_parameterization_defaults();
  arete_parameterization_result result;
  arete_status status;
  options.boundary = ARETE_BOUNDARY_CIRCLE;
  options.solver.maximum_iterations = 1;
  expect_ok(arete_parameterize(&surface, &options, &result, &status), status);
  expect(!result.convergence.converged && result.convergence.residual > options.solver.tolerance);
  expect(strstr(status.warnings, "MaximumIterations"));
  arete_parameterization_result_free(&result);
  free_surface(&surface);
}

static void a_point_id_out_of_range_is_refused(NO_STATE) {
  arete_surface surface = hill_surface(4, 1);
  const arete_parameterization_options options = arete_parameterization_defaults();
  arete_parameterization_result result;
  arete_status status;
  ((int32_t *)surface.polygons.connectivity)[5] = 16;
  expect_error(arete_parameterize(&surface, &options, &result, &status), status, ARETE_BAD_INPUT,
               "Cell 1 ");
  free_surface(&surface);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_flat_disk_maps_onto_itself),
                                     cmocka_unit_test(an_unconverged_solve_says_so),
                                     cmocka_unit_test(a_point_id_out_of_range_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
