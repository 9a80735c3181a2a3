#include "arete/elasticity.h"
#include "scenes.h"

static arete_condition on_side(arete_condition_type type, arete_side side, vec3 value) {
  arete_condition condition = arete_condition_defaults();
  condition.type = type;
  condition.side = side;
  to_doubles(condition.vector, value);
  return condition;
}

static arete_elasticity_result solve(arete_solid solid, const arete_elasticity_options *options) {
  arete_elasticity_result result;
  arete_status status;
  expect_ok(arete_deform(&solid, options, &result, &status), status);
  expect(result.convergence.converged);
  assert_string_equal(status.warnings, "");
  return result;
}

static void a_stretched_bar_pulls_with_e_a_strain(NO_STATE) {
  arete_image bar = sample_image(60, 9, 7, everywhere);
  bar.grid.step[0][0] = 0.5;
  bar.grid.step[2][2] = 0.8;
  const arete_condition ends[] = {on_side(ARETE_FIXED, ARETE_X_MIN, make3(0, 0, 0)),
                                  on_side(ARETE_DISPLACEMENT, ARETE_X_MAX, make3(0.3, 0, 0))};
  arete_elasticity_options options = arete_elasticity_defaults();
  options.youngs_modulus = 2e5;
  options.poisson_ratio = 0;
  const double force = 2e5 * (9 * 7 * 0.8) * (0.3 / 30);
  EACH_BACKEND (backend) {
    options.execution.backend = backend;
    arete_elasticity_result result =
        solve((arete_solid){.image = &bar, .conditions = ends, .condition_count = 2}, &options);
    expect_near(result.reactions[0] / force, -1, 1e-5);
    expect_near(result.reactions[3] / force, 1, 1e-5);
    expect_near(result.strain_energy / (force * 0.3 / 2), 1, 1e-5);
    arete_elasticity_result_free(&result);
  }
  free_image(&bar);
}

/* On three planes of rollers the stress is uniaxial, and the bar narrows by Poisson's ratio. */
/* Also on the device, where a preconditioner ages. */
static void a_kept_model_forgets_its_earlier_loads(NO_STATE) {
  arete_image bar = sample_image(24, 10, 10, everywhere);
  arete_mesh mesh = lattice_mesh(3, 6);
  for (int variant = 0; variant < 8; variant++) {
    const arete_condition foot = on_side(ARETE_FIXED, ARETE_X_MIN, make3(0, 0, 0));
    const arete_solid solid = {.image = variant & 1 ? &bar : NULL,
                               .mesh = variant & 1 ? NULL : &mesh,
                               .conditions = &foot,
                               .condition_count = 1};
    arete_solid_model *model = NULL;
    arete_elasticity_options options = arete_elasticity_defaults();
    options.model = variant & 2 ? ARETE_COROTATIONAL : ARETE_LINEAR;
    options.analysis = variant & 4 ? ARETE_DYNAMIC : ARETE_STATIC;
    options.time_step = 10;
    options.frame = 2;
    options.solid_model = &model;
    double energies[5], peaks[5];
    for (int call = 0; call < 5; call++) {
      arete_elasticity_result result;
      arete_status status;
      options.gravity[1] = call % 2 ? 1e-4 : 2e-5;
      expect_ok(arete_deform(&solid, &options, &result, &status), status);
      expect(result.reused_set_up == (call > 0));
      energies[call] = result.strain_energy;
      peaks[call] = status.peak_bytes;
      arete_elasticity_result_free(&result);
    }
    expect(fabs(energies[1] / energies[0] - 25) < (variant & 2 ? 1 : 1e-3));
    expect(energies[2] == energies[0] && energies[4] == energies[0] && peaks[4] == peaks[2]);
    arete_solid_model_free(&model);
  }
  free_image(&bar);
  free_mesh(&mesh);
}

static void a_surface_on_rollers_contracts_sideways(NO_STATE) {
  arete_surface box = box_surface(make3(2, 1.1, 0.7));
  arete_condition conditions[4] = {[3] = on_side(ARETE_FORCE, ARETE_X_MAX, make3(0.77, 0, 0))};
  for (int axis = 0; axis < 3; axis++) {
    conditions[axis] = on_side(ARETE_FIXED, (arete_side)(2 * axis), make3(0, 0, 0));
    for (int k = 0; k < 3; k++)
      conditions[axis].axes[k] = k == axis;
  }
  arete_elasticity_options options = arete_elasticity_defaults();
  options.youngs_modulus = 100;
  options.resolution = 24;
  EACH_BACKEND (backend) {
    options.execution.backend = backend;
    arete_elasticity_result result = solve(
        (arete_solid){.surface = &box, .conditions = conditions, .condition_count = 4}, &options);
    const double *far_corner = result.fields.displacement + 21;
    expect_near(far_corner[0], 2 * 0.01, 1e-7);
    expect_near(far_corner[1], -0.3 * 1.1 * 0.01, 1e-7);
    expect_near(far_corner[2], -0.3 * 0.7 * 0.01, 1e-7);
    expect_near(result.maximum_von_mises, 1, 1e-4);
    arete_elasticity_result_free(&result);
  }
  free_surface(&box);
}

/* With nu = 0 the top of a column sinks by rho g L^2 / 2 E, and linear elements are exact there. */
static void a_column_sags_under_its_weight(NO_STATE) {
  arete_surface box = box_surface(make3(1, 1, 4));
  const arete_condition foot = on_side(ARETE_FIXED, ARETE_Z_MIN, make3(0, 0, 0));
  arete_elasticity_options options = arete_elasticity_defaults();
  options.youngs_modulus = 1000;
  options.poisson_ratio = 0;
  options.density = 3;
  options.gravity[2] = -10;
  options.resolution = 40;
  arete_elasticity_result result =
      solve((arete_solid){.surface = &box, .conditions = &foot, .condition_count = 1}, &options);
  expect_near(result.fields.displacement[23] / (-3.0 * 10 * 16 / 2000), 1, 1e-5);
  expect_near(result.reactions[2] / (3.0 * 10 * 4), 1, 1e-5);
  arete_elasticity_result_free(&result);
  free_surface(&box);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_stretched_bar_pulls_with_e_a_strain),
                                     cmocka_unit_test(a_kept_model_forgets_its_earlier_loads),
                                     cmocka_unit_test(a_surface_on_rollers_contracts_sideways),
                                     cmocka_unit_test(a_column_sags_under_its_weight)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
