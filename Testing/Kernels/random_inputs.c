#include "random_inputs.h"

#include <float.h>
#include <limits.h>

int roll(dice *d, int low, int high) { return low + (int)((high - low + 1) * uniform(&d->seed)); }

bool flip(dice *d) { return roll(d, 0, 1); }

static bool is_wild(dice *d) { return d->wild_in > 0 && roll(d, 1, d->wild_in) == 1; }

double any_number(dice *d, double low, double high) {
  static const double wild[] = {-1,    0,       5e-324,   1e-300,   1e-30,     1e30,
                                1e300, DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, NAN};
  return is_wild(d) ? wild[roll(d, 0, COUNT_OF(wild) - 1)] : low + (high - low) * uniform(&d->seed);
}

int any_count(dice *d, int low, int high) {
  const int wild[] = {INT_MIN, -1, 0, high + 1, INT_MAX};
  return is_wild(d) ? wild[roll(d, 0, COUNT_OF(wild) - 1)] : roll(d, low, high);
}

arete_execution any_execution(dice *d) {
  arete_execution execution = {.backend = any_count(d, ARETE_BACKEND_AUTO, LAST_BACKEND)};
  execution.threads = any_count(d, 1, 2);
  return execution;
}

arete_solver_options any_solver(dice *d) {
  arete_solver_options solver = {.tolerance = any_number(d, 1e-9, 1e-8)};
  solver.maximum_iterations = is_wild(d) ? roll(d, -1, 2) : 200;
  solver.residual_check = any_count(d, 0, ARETE_CHECK_SECANT);
  solver.check_interval = any_count(d, 1, 9);
  solver.check_interval_range[0] = any_count(d, 1, 4);
  solver.check_interval_range[1] = any_count(d, 4, 20);
  solver.skip_first_half = flip(d);
  solver.previous_iterations = any_count(d, 0, 30);
  return solver;
}

arete_image any_image(dice *d, int longest) {
  int size[3];
  for (int axis = 0; axis < 3; axis++)
    size[axis] = is_wild(d) ? 0 : roll(d, 1, longest);
  arete_image image = sample_image(size[0], size[1], size[2], everywhere);
  for (int axis = 0; axis < 3; axis++) {
    image.grid.origin[axis] = any_number(d, -9, 9);
    image.grid.step[axis][axis] = any_number(d, 0.7, 1.4);
    image.grid.step[axis][axis] *= flip(d) ? 1 : -1;
  }
  const int count = size[0] * size[1] * size[2];
  float *values = (float *)image.values.data;
  for (int i = 0; i < count; i++)
    values[i] = (float)uniform(&d->seed);
  static const float wild[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX};
  for (int i = 0; i < 5 && count > 0; i++)
    if (is_wild(d))
      values[roll(d, 0, count - 1)] = wild[i];
  return image;
}

static arete_cells any_cells(dice *d, int count, int points) {
  enum { MOST_CORNERS = 6 };
  int32_t *offsets = zeros(count + 1, sizeof *offsets),
          *ids = zeros(count, MOST_CORNERS * sizeof *ids);
  for (int cell = 0; cell < count; cell++)
    offsets[cell + 1] = offsets[cell] + (flip(d) ? 3 : roll(d, 0, MOST_CORNERS));
  for (int at = 0; at < offsets[count]; at++)
    ids[at] = roll(d, 0, points - 1);
  ids[0] = any_count(d, 0, points - 1);
  return (arete_cells){offsets, ids, ARETE_INT32, count};
}

arete_surface any_soup(dice *d) {
  const int points = roll(d, 1, 14);
  const bool on_lattice = flip(d);
  double *xyz = zeros(points, 3 * sizeof *xyz);
  for (int i = 0; i < 3 * points; i++)
    xyz[i] = on_lattice ? roll(d, 0, 2) : 2 * uniform(&d->seed);
  for (int axis = 0; axis < 3; axis++)
    xyz[axis] = any_number(d, 1, 1);
  arete_surface soup = {.points = {xyz, ARETE_FLOAT64, points}};
  soup.polygons = any_cells(d, roll(d, 0, 12), points);
  soup.strips = any_cells(d, roll(d, 0, 2), points);
  return soup;
}

void free_soup(arete_surface *soup) {
  free_surface(soup);
  free((void *)soup->strips.offsets);
  free((void *)soup->strips.connectivity);
}
