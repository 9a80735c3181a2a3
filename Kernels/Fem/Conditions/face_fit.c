#include "Fem/Conditions/face_fit.h"

/* Mean squared sines between the normals and the fit's: half a degree, and the facets of a nonagon.
 * A face of voxels comes with some of those beside it, but a square, with 0.2, is not round. */
static const double on_plane = 8e-5, on_facets = 0.042, on_voxels = 0.35, on_round_voxels = 0.15;
/* The same for smoothed normals against a turn about an axis. An oval of 1.04 to 1 has more. */
static const double on_revolved = 6e-4, on_revolved_voxels = 0.02;
/* Of the spread of the normals: what three facets miss of their arc, and what smoothing leaves of
 * theirs. So few are faces of their own, as in a V. */
static const double missed_by_few = 0.1, left_of_few = 0.65;

bool find_centroid(context *ctx, selector *where, face_fit *self) {
  boundary_integral integral = {0};
  if (!integrate_over_boundary(ctx, where, &integral))
    return false;
  const double area = integral.found.counted_area;
  *self = (face_fit){area, .centroid = scale3(area > 0 ? 1 / area : 0, integral.found.positions)};
  return true;
}

static point_visitor add_normal_lines;

static bool find_means(context *ctx, selector *where, const face_fit *self, point_visitor *visit,
                       vec3 means[MEASURED_VECTORS]) {
  boundary_integral integral = {
      .visit = visit, .source = self, .smooths = visit == add_normal_lines};
  if (!integrate_over_boundary(ctx, where, &integral))
    return false;
  for (int k = 0; k < MEASURED_VECTORS; k++)
    means[k] = scale3(1 / self->area, integral.found.measured[k]);
  return true;
}

static void add_squares(boundary_integral *integral, const boundary_point *at) {
  const face_fit *self = integral->source;
  add_outer_product(at->area, sub3(at->position, self->centroid), integral->found.measured);
  add_outer_product(at->area, at->normal, integral->found.measured + 3);
}

bool measure_face(context *ctx, selector *where, face_fit *self) {
  vec3 means[MEASURED_VECTORS];
  if (!find_centroid(ctx, where, self) || self->area == 0 ||
      !find_means(ctx, where, self, add_squares, means))
    return !failed(ctx);
  memcpy(self->spread, means, sizeof self->spread);
  memcpy(self->facing, means + 3, sizeof self->facing);
  return true;
}

static vec3 multiply(const vec3 rows[3], vec3 v) {
  return make3(dot3(rows[0], v), dot3(rows[1], v), dot3(rows[2], v));
}

static double mean_square(const vec3 rows[3], vec3 direction) {
  return dot3(direction, multiply(rows, direction));
}

/* Voxels tell a slope better by their places than by their normals, which decide only across a
 * narrow strip. */
static bool fit_plane(const principal_axes *facing, double roughness, face_fit *self) {
  self->direction = facing->axis[0];
  if (facing->value.x > 1 - on_plane || roughness == 0)
    return facing->value.x > 1 - on_plane;
  principal_axes spread = principal_axes_of(self->spread);
  for (int k = 0; k < 3; k++)
    spread.value.at[k] += roughness * roughness;
  self->direction = unit3(solve_within(&spread, 0, self->direction));
  return mean_square(self->spread, self->direction) <= roughness * roughness &&
         mean_square(self->facing, self->direction) >= 1 - on_voxels;
}

static vec3 across_axis(const face_fit *self, vec3 v) {
  return add_scaled3(v, -dot3(v, self->direction), self->direction);
}

static void add_powers(boundary_integral *integral, const boundary_point *at) {
  const face_fit *self = integral->source;
  const vec3 offset = across_axis(self, sub3(at->position, self->centroid));
  vec3 *sums = integral->found.measured;
  add_outer_product(at->area, offset, sums);
  sums[3] = add_scaled3(sums[3], at->area * dot3(offset, offset) / 2, offset);
}

static void add_misfits(boundary_integral *integral, const boundary_point *at) {
  const face_fit *self = integral->source;
  const vec3 offset = across_axis(self, sub3(at->position, self->centre)),
             tilt = cross3(unit3(offset), at->normal);
  integral->found.measured[0] =
      add_scaled3(integral->found.measured[0], at->area,
                  make3(length3(offset), dot3(offset, offset), dot3(tilt, tilt)));
}

/* The centre is Kasa's (1976). Facets whose normals are off by an angle lie off the circle by half
 * of its square, and an oval lies off much further. */
static bool fit_round(context *ctx, selector *where, vec3 axis, double turning, face_fit *self) {
  const double roughness = where->space->roughness;
  vec3 means[MEASURED_VECTORS];
  self->direction = axis;
  if (!find_means(ctx, where, self, add_powers, means))
    return false;
  const principal_axes spread = principal_axes_of(means);
  self->centre = add3(self->centroid, solve_within(&spread, 1e-12, means[3]));
  if (!find_means(ctx, where, self, add_misfits, means))
    return false;
  const double radius = means[0].x, tilt = means[0].z,
               scatter = sqrt(greater(means[0].y - radius * radius, 0));
  return roughness > 0 ? tilt <= on_round_voxels && scatter <= roughness
                       : tilt <= lesser(on_facets, missed_by_few * turning) &&
                             scatter <= radius * (1.5 * tilt + 1e-3);
}

/* The products of the lines' Pluecker coordinates: m m^T, m n^T and n n^T. */
static void add_normal_lines(boundary_integral *integral, const boundary_point *at) {
  const face_fit *self = integral->source;
  const vec3 moment = cross3(sub3(at->position, self->centroid), at->normal);
  vec3 *sums = integral->found.measured;
  add_outer_product(at->area, moment, sums);
  for (int i = 0; i < 3; i++)
    sums[3 + i] = add_scaled3(sums[3 + i], at->area * moment.at[i], at->normal);
  add_outer_product(at->area, at->normal, sums + 6);
}

/* The rigid motion that crosses the normals least (Pottmann and Randrup, 1998). */
static bool fit_revolved(const selector *where, const vec3 means[MEASURED_VECTORS],
                         face_fit *self) {
  vec3 shifts[3], crossing[3], shift = {0};
  const principal_axes facing = principal_axes_of(means + 6);
  for (int i = 0; i < 3; i++) {
    shifts[i] = solve_within(&facing, 1e-3, scale3(-1, means[3 + i]));
    crossing[i] = add3(means[i], multiply(means + 3, shifts[i]));
  }
  const principal_axes turns = principal_axes_of(crossing);
  const vec3 axis = self->direction = turns.axis[2];
  for (int i = 0; i < 3; i++)
    shift = add_scaled3(shift, axis.at[i], shifts[i]);
  self->centre = add3(self->centroid, cross3(axis, shift));
  /* A thread would turn only as it advances. */
  const double spread = self->spread[0].x + self->spread[1].y + self->spread[2].z -
                        mean_square(self->spread, axis),
               pitch = dot3(shift, axis);
  return turns.value.z + pitch * pitch * mean_square(means + 6, axis) <=
         (where->space->roughness > 0 ? on_revolved_voxels : on_revolved) * spread;
}

static void add_slope_powers(boundary_integral *integral, const boundary_point *at) {
  const double slope = dot3(at->normal, ((const face_fit *)integral->source)->direction),
               square = slope * slope;
  vec3 *sums = integral->found.measured;
  sums[0] = add_scaled3(sums[0], at->area, make3(slope, square, square * slope));
  sums[1].x += at->area * square * square;
}

/* The kurtosis is one more than the squared skewness for two values only (Pearson, 1916). */
static bool has_two_slopes(context *ctx, selector *where, vec3 across, face_fit *self) {
  vec3 means[MEASURED_VECTORS];
  self->direction = across;
  if (!find_means(ctx, where, self, add_slope_powers, means))
    return false;
  const vec3 m = means[0];
  const double variance = m.y - m.x * m.x, covariance = m.z - m.x * m.y;
  return variance * (means[1].x - m.y * m.y) - covariance * covariance < 0.1 * pow(variance, 3);
}

static face_shape fit_smoothed(context *ctx, selector *where, const principal_axes *facing,
                               face_fit *self) {
  const double turning = 1 - facing->value.x;
  vec3 means[MEASURED_VECTORS];
  if (where->space->roughness == 0 && facing->value.z < 0.01 * facing->value.y &&
      has_two_slopes(ctx, where, facing->axis[1], self))
    return FEW_FACETS;
  if (!find_means(ctx, where, self, add_normal_lines, means))
    return IRREGULAR_FACE;
  if (where->space->roughness == 0 &&
      1 - principal_axes_of(means + 6).value.x < left_of_few * turning)
    return FEW_FACETS;
  return fit_revolved(where, means, self) ? REVOLVED_FACE : IRREGULAR_FACE;
}

bool fit_face(context *ctx, selector *where, face_fit *self) {
  if (!measure_face(ctx, where, self) || self->area == 0)
    return !failed(ctx);
  const principal_axes facing = principal_axes_of(self->facing);
  const double roughness = where->space->roughness, turning = 1 - facing.value.x;
  /* A sphere's normals turn alike in two directions, and a cylinder's in one. */
  const bool is_straight = facing.value.z < (roughness > 0 ? 0.5 : 0.01) * facing.value.y;
  if (fit_plane(&facing, roughness, self))
    self->shape = PLANE_FACE;
  else if ((is_straight && fit_round(ctx, where, facing.axis[2], turning, self)) ||
           fit_round(ctx, where, make3(0, 0, 0), turning, self))
    self->shape = ROUND_FACE;
  else if (where->region.condition->type == ARETE_SLIDING)
    self->shape = fit_smoothed(ctx, where, &facing, self);
  return !failed(ctx);
}

bool require_face(context *ctx, const selector *where, const face_fit *self, const char *type) {
  return self->area > 0 ||
         refuse(ctx,
                "The %s is of Type %s, which acts on a face, and its region holds no whole face of "
                "the solid. Move or enlarge the region, or set Region to Face.",
                name_condition(where->index).text, type);
}

vec3 fitted_normal(const face_fit *self, vec3 position, vec3 given) {
  if (self->shape == REVOLVED_FACE) {
    const vec3 around = unit3(cross3(self->direction, sub3(position, self->centre))),
               rest = add_scaled3(given, -dot3(given, around), around);
    return length3(rest) > 0.5 ? unit3(rest) : given;
  }
  const vec3 normal = self->shape == PLANE_FACE ? self->direction
                      : self->shape == ROUND_FACE
                          ? unit3(across_axis(self, sub3(position, self->centre)))
                          : given;
  return dot3(normal, given) < 0 ? scale3(-1, normal) : normal;
}
