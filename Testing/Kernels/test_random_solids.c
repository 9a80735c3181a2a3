/* Elasticity on random solids, conditions and options: finite fields, and forces in balance. */
#include "trials.h"

static void any_vector(dice *d, double size, bool plane, double vector[3]) {
  for (int axis = 0; axis < 3; axis++)
    vector[axis] = plane && axis == 2 ? 0 : any_number(d, -size, size);
}

static arete_condition any_condition(dice *d, bool plane) {
  arete_condition c = arete_condition_defaults();
  c.type = any_count(d, 0, ARETE_PRESSURE);
  c.region = any_count(d, 0, ARETE_REGION_PLANE);
  c.side = any_count(d, ARETE_X_MAX, ARETE_Y_MAX);
  any_vector(d, 1e-4, plane, c.vector);
  c.pressure = any_number(d, -1e-4, 1e-4);
  c.radius = any_number(d, 1, 3);
  c.length = any_number(d, 1, 3);
  c.feature_angle = any_number(d, 10, 80);
  double *const triples[] = {c.box_position, c.box_rotation, c.center,    c.axis,
                             c.origin,       c.normal,       c.face_point};
  any_vector(d, 1, false, triples[roll(d, 0, COUNT_OF(triples) - 1)]);
  return c;
}

static arete_elasticity_options any_options(dice *d, bool plane) {
  arete_elasticity_options options = arete_elasticity_defaults();
  options.execution = any_execution(d);
  options.solver = any_solver(d);
  options.youngs_modulus = any_number(d, 1, 9);
  options.poisson_ratio = any_number(d, -0.5, 0.45);
  options.density = any_number(d, 0.5, 2);
  any_vector(d, 1e-4, plane, options.gravity);
  options.threshold = any_number(d, 0, 0.2);
  options.resolution = any_count(d, 1, 4);
  options.displacement_scale = any_number(d, 0, 2);
  options.compute_elements = flip(d);
  options.subdivide_surface = flip(d);
  options.plane_model = any_count(d, 0, ARETE_PLANE_STRAIN);
  options.refinements = any_count(d, 0, plane);
  options.element_order = roll(d, 0, 3) ? ARETE_ORDER_AS_INPUT : any_count(d, 1, 1);
  options.model = roll(d, 0, 3) ? ARETE_LINEAR : any_count(d, 1, 1);
  options.load_steps = any_count(d, 1, 2);
  options.analysis = roll(d, 0, 3) ? ARETE_STATIC : any_count(d, 1, 1);
  options.integrator = any_count(d, 0, ARETE_NEWMARK);
  options.time_step = any_number(d, 0.1, 1);
  options.rayleigh_damping[0] = any_number(d, 0, 1);
  options.rayleigh_damping[1] = any_number(d, 0, 1);
  options.frame = roll(d, 0, 2);
  options.method = any_count(d, 0, ARETE_DIRECT);
  options.cycle = any_count(d, 0, ARETE_W_CYCLE);
  options.smoother = flip(d) ? ARETE_SMOOTHER_AUTOMATIC : any_count(d, 0, ARETE_SMOOTHER_ADI_TRIGS);
  options.smoothing_steps = any_count(d, 0, 3);
  options.precision = any_count(d, 0, ARETE_DOUBLE_PRECISION);
  return options;
}

static bool are_finite(const arete_fields *fields) {
  bool finite = true;
  for (int64_t i = 0; i < fields->count; i++)
    finite &= finite3(from_doubles(fields->displacement + 3 * i)) && isfinite(fields->von_mises[i]);
  return finite;
}

/* The conditions and the weight add up to nothing. */
static bool is_balanced(const arete_elasticity_options *options,
                        const arete_elasticity_result *result) {
  vec3 sum = scale3(options->density * result->solid_volume, from_doubles(options->gravity));
  double size = length3(sum);
  for (int64_t i = 0; result->reactions && i < 2; i++) {
    sum = add3(sum, from_doubles(result->reactions + 3 * i));
    size += length3(from_doubles(result->reactions + 3 * i));
  }
  return length3(sum) <= 1e-4 * size;
}

static bool deform(dice *d, arete_solid solid, bool plane, arete_status *status) {
  const arete_condition conditions[2] = {arete_condition_defaults(), any_condition(d, plane)};
  solid.conditions = conditions;
  solid.condition_count = 2;
  arete_elasticity_options options = any_options(d, plane);
  if (solid.image) {
    options.modulus_source = any_count(d, 0, ARETE_MODULUS_POWER_LAW);
    for (int term = 0; term < 3; term++)
      options.power_law[term] = any_number(d, 0.5, 2);
  }
  arete_elasticity_result result;
  const bool ok = arete_deform(&solid, &options, &result, status) == ARETE_OK;
  const bool at_rest =
      options.analysis == ARETE_STATIC && result.convergence.converged && !d->wild_in;
  const bool holds = ok ? are_finite(&result.fields) && (!at_rest || is_balanced(&options, &result))
                        : !result.fields.displacement;
  arete_elasticity_result_free(&result);
  return holds;
}

static bool try_image(dice *d, arete_status *status) {
  arete_image image = any_image(d, 4);
  const bool holds =
      deform(d, (arete_solid){.image = &image, .fields_at_corners = flip(d)}, false, status);
  free_image(&image);
  return holds;
}

static bool try_surface(dice *d, arete_status *status) {
  const bool tangled = roll(d, 0, 7) == 0;
  arete_surface surface = tangled ? any_soup(d) : box_surface(make3(any_number(d, 0.5, 2), 1, 0.7));
  const bool holds = deform(d, (arete_solid){.surface = &surface}, false, status);
  free_soup(&surface);
  return holds;
}

static bool try_mesh(dice *d, arete_status *status) {
  const bool plane = flip(d);
  arete_mesh mesh = lattice_mesh(plane ? 2 : 3, roll(d, 1, plane ? 3 : 2));
  ((double *)mesh.points.xyz)[1] = any_number(d, -0.1, 0.1);
  ((int64_t *)mesh.cells.connectivity)[0] = any_count(d, 0, 0);
  ((uint8_t *)mesh.types)[0] = (uint8_t)any_count(d, mesh.types[0], mesh.types[0]);
  const bool holds = deform(d, (arete_solid){.mesh = &mesh}, plane, status);
  free_mesh(&mesh);
  return holds;
}

static void images(NO_STATE) { run_trials(try_image, 150); }
static void surfaces(NO_STATE) { run_trials(try_surface, 100); }
static void meshes(NO_STATE) { run_trials(try_mesh, 150); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(images), cmocka_unit_test(surfaces),
                                     cmocka_unit_test(meshes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
