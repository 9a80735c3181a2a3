/* A C program that sets nothing gets the defaults that come from the data. */
#include "arete/boxes.h"
#include "arete/medial_axis.h"
#include "scenes.h"

enum { SIDE = 16, ROD_SAMPLES = 4 * 4 * SIDE };

static double bright_rod(vec3 p) { return fabs(p.y) < 2 && fabs(p.z) < 2 ? 900 : 300; }

static void the_medial_axis_is_that_of_the_bright_part(NO_STATE) {
  arete_image image = sample_image(SIDE, SIDE, SIDE, bright_rod);
  const arete_medial_axis_options options = arete_medial_axis_defaults();
  arete_medial_axis_result result;
  arete_status status;
  expect_ok(arete_find_medial_axis(&(arete_shape){.image = &image}, &options, &result, &status),
            status);
  expect(result.threshold > 300 && result.threshold <= 900 && result.skeleton.point_count > 0);
  for (int64_t i = 0; i < result.skeleton.point_count; i++)
    expect(result.skeleton.radius[i] < 2.5);
  arete_medial_axis_result_free(&result);
  free_image(&image);
}

static void the_solid_is_the_bright_part_and_a_region_is_placed_by_the_bounds(NO_STATE) {
  arete_image image = sample_image(SIDE, SIDE, SIDE, bright_rod);
  arete_condition half = arete_condition_defaults();
  half.region = ARETE_REGION_PLANE;
  arete_elasticity_options options = arete_elasticity_defaults();
  options.gravity[0] = -1e-4;
  arete_elasticity_result result;
  arete_status status;
  expect_ok(arete_deform(&(arete_solid){.image = &image, .conditions = &half, .condition_count = 1},
                         &options, &result, &status),
            status);
  expect_near(result.solid_volume, ROD_SAMPLES, 0);
  arete_elasticity_result_free(&result);
  free_image(&image);

  arete_place_region((double[]){10, 30, 0, 4, -1, 1}, &half);
  expect(half.origin[0] == 20 && half.center[1] == 2 && half.radius == 2 && half.length == 40);
}

/* Points in a row meet their neighbours if these are less than 1 % of its length apart. */
static void cubes_take_their_size_from_the_extent(NO_STATE) {
  for (int count = 91; count <= 111; count += 20) {
    double centres[111][3] = {{0}};
    for (int i = 0; i < count; i++)
      centres[i][1] = 37.0 * i;
    const arete_boxes boxes = {.points = {centres, ARETE_FLOAT64, count},
                               .edge_length = ARETE_AUTOMATIC};
    const arete_box_options options = arete_box_defaults();
    arete_box_result result;
    arete_status status;
    expect_ok(arete_intersect_boxes(&boxes, &options, &result, &status), status);
    expect(result.pair_count == (count > 101 ? count - 1 : 0));
    arete_box_result_free(&result);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_medial_axis_is_that_of_the_bright_part),
      cmocka_unit_test(the_solid_is_the_bright_part_and_a_region_is_placed_by_the_bounds),
      cmocka_unit_test(cubes_take_their_size_from_the_extent)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
