#include "arete/boxes.h"
#include "support.h"

enum { BOXES = 1500 };
typedef enum layout { SCATTERED, MIXED_SIZES, LATTICE, FLAT, FAR_AWAY, OUTLIER, LAYOUTS } layout;

static void place_box(layout kind, int index, uint64_t *seed, vec3 corners[2]) {
  const int cell[3] = {index % 12, index / 12 % 12, index / 144};
  for (int axis = 0; axis < 3; axis++) {
    double lower = uniform(seed), size = 0.1 * uniform(seed);
    if (kind == MIXED_SIZES)
      size = pow(10, -6 * uniform(seed));
    if (kind == LATTICE) {
      lower = 0.125 * cell[axis];
      size = 0.125;
    }
    if (kind == FLAT && axis == 1)
      lower = size = 0;
    if (kind == FAR_AWAY || (kind == OUTLIER && index == 7))
      lower += 1e9;
    corners[0].at[axis] = lower;
    corners[1].at[axis] = lower + size;
  }
}

static bool meet(const vec3 *a, const vec3 *b, bool touching) {
  bool all = true;
  for (int k = 0; k < 3; k++)
    all &= touching ? a[0].at[k] <= b[1].at[k] && b[0].at[k] <= a[1].at[k]
                    : a[0].at[k] < b[1].at[k] && b[0].at[k] < a[1].at[k];
  return all;
}

static void expect_brute_force(const arete_boxes *boxes, const arete_box_options *options,
                               const vec3 *corners) {
  arete_box_result result;
  arete_status status;
  expect_ok(arete_intersect_boxes(boxes, options, &result, &status), status);
  uint8_t(*listed)[BOXES] = zeros(BOXES, sizeof *listed);
  for (int64_t pair = 0; pair < result.pair_count; pair++) {
    expect(result.first[pair] < result.second[pair]);
    listed[result.first[pair]][result.second[pair]]++;
  }
  int counts[BOXES] = {0};
  for (int64_t a = 0; a < BOXES; a++) {
    for (int64_t b = a + 1; b < BOXES; b++) {
      const bool met = meet(corners + 2 * a, corners + 2 * b, options->touching);
      expect(listed[a][b] == met);
      counts[a] += met;
      counts[b] += met;
    }
    expect(result.counts[a] == counts[a]);
  }
  free(listed);
  arete_box_result_free(&result);
}

static void boxes_equal_brute_force(NO_STATE) {
  static vec3 corners[2 * BOXES];
  const arete_boxes boxes = {.kind = ARETE_CORNER_PAIRS,
                             .points = {corners, ARETE_FLOAT64, COUNT_OF(corners)}};
  arete_box_options options = arete_box_defaults();
  uint64_t seed = 1;
  for (layout kind = SCATTERED; kind < LAYOUTS; kind++) {
    for (int i = 0; i < BOXES; i++)
      place_box(kind, i, &seed, corners + 2 * (int64_t)i);
    EACH_BACKEND (backend) {
      options.execution.backend = backend;
      for (int touching = 0; touching < 2; touching++) {
        options.touching = touching;
        expect_brute_force(&boxes, &options, corners);
      }
    }
  }
}

/* Multiples of 0.1 are not exact in float, so neighbours touch or miss by one rounding. */
static void float_cubes_are_judged_in_double(NO_STATE) {
  static float centres[BOXES][3];
  static vec3 corners[2 * BOXES];
  uint64_t seed = 2;
  for (int64_t i = 0; i < BOXES; i++)
    for (int k = 0; k < 3; k++) {
      centres[i][k] = (float)(0.1 * floor(20 * uniform(&seed)));
      corners[2 * i].at[k] = centres[i][k] - 0.05;
      corners[2 * i + 1].at[k] = centres[i][k] + 0.05;
    }
  const arete_boxes boxes = {.points = {centres, ARETE_FLOAT32, BOXES}, .edge_length = 0.1};
  arete_box_options options = arete_box_defaults();
  EACH_BACKEND (backend) {
    options.execution.backend = backend;
    expect_brute_force(&boxes, &options, corners);
  }
}

static void identical_boxes_are_counted_or_refused(NO_STATE) {
  static const vec3 centres[BOXES];
  const arete_boxes boxes = {.points = {centres, ARETE_FLOAT64, BOXES}, .edge_length = 1};
  arete_box_options options = arete_box_defaults();
  arete_box_result result;
  arete_status status;
  options.maximum_pairs = 1000;
  expect_error(arete_intersect_boxes(&boxes, &options, &result, &status), status, ARETE_TOO_LARGE,
               "MaximumPairs");
  options.list_pairs = false;
  expect_ok(arete_intersect_boxes(&boxes, &options, &result, &status), status);
  expect(result.pair_count == BOXES * (BOXES - 1) / 2 && !result.first);
  arete_box_result_free(&result);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(boxes_equal_brute_force),
                                     cmocka_unit_test(float_cubes_are_judged_in_double),
                                     cmocka_unit_test(identical_boxes_are_counted_or_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
