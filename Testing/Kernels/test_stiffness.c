/* Effective stiffnesses that symmetry gives, at sizes that need the multigrid. */
#include "arete/effective_stiffness.h"
#include "scenes.h"

enum { NX = 13, NY = 11, NZ = 10 };

static double foam(vec3 p) {
  const double x = 2 * PI * p.x / NX, y = 2 * PI * p.y / NY, z = 2 * PI * p.z / NZ;
  return 0.7 + sin(x + 1) * cos(y) + sin(y + 2) * cos(z) + 0.8 * sin(z) * cos(x - y);
}

static double moved_foam(vec3 p) { return foam(add3(p, make3(4, 7, 2))); }

enum { MX = 7, MY = 6, MZ = 5 };

static double corner(vec3 p) { return foam(scale3(2, p)); }
static double mirrored_corner(vec3 p) {
  return corner(make3(fabs(p.x) - MX / 2.0, fabs(p.y) - MY / 2.0, fabs(p.z) - MZ / 2.0));
}

/* Uses up the image. */
static arete_stiffness_result stiffness_of(arete_image image, arete_stiffness_boundary boundary) {
  arete_stiffness_options options = arete_stiffness_defaults();
  options.boundary = boundary;
  options.elasticity.threshold = 0;
  /* Without the factorization that would stand in for a multigrid that fails. */
  options.elasticity.method = ARETE_MULTIGRID_CG;
  arete_stiffness_result result;
  arete_status status;
  expect_ok(
      arete_find_effective_stiffness(&(arete_solid){.image = &image}, &options, &result, &status),
      status);
  expect(result.converged && result.iterations < 6 * 15 && !status.warnings[0]);
  free_image(&image);
  return result;
}

static void a_periodic_cell_may_begin_anywhere(NO_STATE) {
  const arete_stiffness_result first = stiffness_of(sample_image(NX, NY, NZ, foam),
                                                    ARETE_STIFFNESS_PERIODIC),
                               second = stiffness_of(sample_image(NX, NY, NZ, moved_foam),
                                                     ARETE_STIFFNESS_PERIODIC);
  expect(first.volume_fraction < 0.9 && first.youngs_moduli[0] > 0.1);
  for (int k = 0; k < 36; k++)
    expect_near(first.stiffness[k / 6][k % 6], second.stiffness[k / 6][k % 6], 1e-7);
  expect_near(arete_youngs_modulus_along(&first, (double[]){0, -1, 0}), first.youngs_moduli[1],
              1e-12);
}

static void mixed_conditions_are_those_of_the_mirrored_sample(NO_STATE) {
  const arete_stiffness_result mixed = stiffness_of(sample_image(MX, MY, MZ, corner),
                                                    ARETE_STIFFNESS_MIXED),
                               whole = stiffness_of(
                                   sample_image(MX + MX, MY + MY, MZ + MZ, mirrored_corner),
                                   ARETE_STIFFNESS_PERIODIC);
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++)
      expect_near(whole.stiffness[i][j], i == j || (i < 3 && j < 3) ? mixed.stiffness[i][j] : 0,
                  1e-7);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_periodic_cell_may_begin_anywhere),
      cmocka_unit_test(mixed_conditions_are_those_of_the_mirrored_sample)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
