#include "Geometry/predicates.h"
#include "support.h"

static int sign_of(__int128_t value) { return (value > 0) - (value < 0); }

static int64_t below(uint64_t *seed, int64_t limit) {
  return (int64_t)((2 * uniform(seed) - 1) * (double)limit);
}

/* Whole numbers of 40 bits in a plane or one unit off it, where floating point is at a loss and
 * 128-bit integers are not. A power of two along each axis changes no sign. */
static void orientations_equal_integer_arithmetic(NO_STATE) {
  uint64_t seed = 1;
  int zeros_seen = 0;
  for (int trial = 0; trial < 30000; trial++) {
    int64_t edge[3][3];
    vec3 point[4];
    const int64_t s = below(&seed, 4), t = below(&seed, 4);
    for (int axis = 0; axis < 3; axis++) {
      const int64_t origin = below(&seed, INT64_C(1) << 50);
      const int exponent = trial % 2 ? 0 : (int)below(&seed, 1015) - 59;
      edge[0][axis] = below(&seed, INT64_C(1) << 37);
      edge[1][axis] = s * edge[0][axis] + below(&seed, trial % 3 ? 2 : INT64_C(1) << 37);
      edge[2][axis] = t * edge[0][axis] + edge[1][axis] + below(&seed, 2);
      for (int k = 0; k < 4; k++)
        point[k].at[axis] = ldexp((double)(origin + (k ? edge[k - 1][axis] : 0)), exponent);
    }
    __int128_t volume = 0;
    for (int axis = 0; axis < 3; axis++) {
      const int u = (axis + 1) % 3, v = (axis + 2) % 3;
      const __int128_t area =
          (__int128_t)edge[0][u] * edge[1][v] - (__int128_t)edge[0][v] * edge[1][u];
      expect(orientation_along(axis, &point[0], &point[1], &point[2]) == sign_of(area));
      volume += area * edge[2][axis];
    }
    expect(orientation(&point[0], &point[1], &point[2], &point[3]) == sign_of(volume));
    zeros_seen += volume == 0;
  }
  expect(zeros_seen > 1000);
}

/* The plane z = x + y through points of the largest size, against one of the smallest. */
static void the_whole_range_of_doubles_may_meet(NO_STATE) {
  const double huge = 0x1p1023, tiny = 0x1p-1074;
  const vec3 a = make3(-huge, 0, -huge), b = make3(huge, 0, huge), c = make3(0, huge, huge);
  for (int side = -1; side <= 1; side++) {
    const vec3 d = make3(tiny, tiny, (2 + side) * tiny);
    expect(orientation(&a, &b, &c, &d) == side);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(orientations_equal_integer_arithmetic),
                                     cmocka_unit_test(the_whole_range_of_doubles_may_meet)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
