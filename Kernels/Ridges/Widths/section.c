/* Rays leave the crest across the ridge, and each goes on until the profile levels out, rises to a
 * neighbour or ends. Nothing but the length of a step depends on the scale. */
#include "Ridges/Widths/section.h"

#include <string.h>

enum { MOST_RAYS = 8, MOST_STEPS = 14 * BATCH, MOST_STRANDS = 5 };

/* In samples, between the parallel strands that a ray averages in a noisy image. */
static const double strand_spacing = 1.2;
/* A side is free if the profile falls to this share of the ridge's height. */
static const double highest_valley = 0.4;

typedef struct ray {
  vec3 way;        /* a step, in indices */
  double step;     /* its length in the frame */
  int known, last; /* of the values: the last that was read, and that counts */
  double value[MOST_STEPS + 1];
  double floor;
  bool has_fallen;    /* to a floor that is a valley's, or the background */
  bool in_background; /* the latter */
  double width;       /* 0 on a side that is not free */
} ray;

typedef struct profile {
  interpolator *image;
  vec3 strand[MOST_STRANDS]; /* where each begins */
  int strand_count;
  double noise; /* of their mean */
  double peak, least_height, background;
  bool falls_further; /* than that, on a ray that was cut short */
  int ray_count;
  ray rays[MOST_RAYS];
} profile;

static double samples_per_step(double sigma_in_samples) { return greater(sigma_in_samples / 5, 1); }

int64_t section_reach(double scale) {
  return (int64_t)(MOST_STEPS * samples_per_step(1.01 * scale)) + 8;
}

static void read_places(const profile *self, const float offset[3][BATCH], double values[BATCH]) {
  memset(values, 0, BATCH * sizeof *values);
  for (int i = 0; i < self->strand_count; i++)
    add_linear_values(self->image, self->strand[i], offset, values);
  for (int i = 0; self->strand_count > 1 && i < BATCH; i++)
    values[i] /= self->strand_count;
}

/* All in steps. */
static void read_along(const profile *across, const ray *self, float first, float spacing,
                       double values[BATCH]) {
  float offset[3][BATCH];
  for (int axis = 0; axis < 3; axis++)
    for (int i = 0; i < BATCH; i++)
      offset[axis][i] = (first + (float)i * spacing) * (float)self->way.at[axis];
  read_places(across, (const float(*)[BATCH])offset, values);
}

/* In steps. `at` only moves outward, as the level sinks. Some value must lie below the level. */
static double first_below(const ray *self, double level, int *at) {
  while (self->value[*at] >= level)
    ++*at;
  return *at - (level - self->value[*at]) / (self->value[*at - 1] - self->value[*at]);
}

/* The flank runs from three quarters of the height to a half. So many flanks farther out, a
 * Gaussian has fallen to 1 %, or to 10 %. */
static const double flanks_to_level = 4.5, fewest_flanks = 3;
/* A floor above the others may be a neighbour's valley, which shows farther out. */
static const double flanks_past_valley = 10;

static void follow_ray(const profile *across, ray *self, double flanks) {
  double *value = self->value, lowest = value[0] = across->peak, half = 0, flank = INFINITY;
  int at_half = 1, at_top = 1, at_lowest = 0;
  self->has_fallen = self->in_background = false;
  for (self->last = 0; self->last < MOST_STEPS;) {
    if (self->known == self->last) {
      read_along(across, self, (float)self->known + 1, 1, value + self->known + 1);
      self->known += BATCH;
    }
    const double next = value[self->last + 1];
    if (isnan(next))
      break;
    self->last++;
    if (next < lowest) {
      lowest = next;
      at_lowest = self->last;
    }
    const double height = across->peak - lowest;
    if (height < across->least_height)
      continue;
    if (next - lowest > 0.25 * height + 4 * across->noise) {
      self->last = at_lowest;
      self->floor = lowest + across->noise;
      self->has_fallen = true;
      return;
    }
    half = first_below(self, lowest + 0.5 * height, &at_half);
    flank = greater(half - first_below(self, lowest + 0.75 * height, &at_top),
                    half * lesser(4 * across->noise / height, 0.35));
    if (self->last >= half + flanks * flank + 1)
      break;
  }
  self->floor = lowest;
  if (!(self->last >= half + fewest_flanks * flank))
    return;
  const int first = (int)min64((int64_t)ceil(half + (self->last - half) * 0.6), self->last);
  double sum = 0;
  for (int i = first; i <= self->last; i++)
    sum += value[i];
  self->floor = lesser(sum / (self->last - first + 1), lowest + 2.5 * across->noise);
  self->has_fallen = true;
  self->in_background =
      value[self->last] - lowest < 0.05 * (across->peak - lowest) + 4 * across->noise &&
      self->last >= half + (flanks - flanks_to_level) * flank;
}

/* Of a straight piece. */
static inline double share_above(double a, double b) {
  return (a < 0) == (b < 0) ? a >= 0 : greater(a, b) / fabs(a - b);
}

/* The length of the ray that lies above the level, which noise does not shorten as it does the way
 * to the first crossing. A sharp edge needs a closer look than the steps give. */
static double steps_above(const profile *across, const ray *self, double level, double height) {
  double steps = 0;
  for (int i = 0; i < self->last; i++) {
    const double a = self->value[i] - level, b = self->value[i + 1] - level;
    if ((a < 0) == (b < 0) || fabs(a - b) < 0.4 * height) {
      steps += share_above(a, b);
      continue;
    }
    double close[BATCH + 1] = {self->value[i]};
    read_along(across, self, (float)i + 1.0F / BATCH, 1.0F / BATCH, close + 1);
    for (int k = 0; k < BATCH; k++)
      steps += share_above(close[k] - level, close[k + 1] - level) / BATCH;
  }
  return steps;
}

/* On a wide crest, the samples near the middle average the noise away. */
static double mean_peak(const profile *self) {
  double sum = self->peak, count = 1;
  for (const ray *own = self->rays; own < self->rays + self->ray_count; own++) {
    int half = 0;
    while (own->has_fallen && half < own->last && own->value[half] > (self->peak + own->floor) / 2)
      half++;
    for (int i = 1; 4 * i < half; i++, count++)
      sum += own->value[i];
  }
  return sum / count;
}

static void find_background(profile *self) {
  double lowest = INFINITY, reached = INFINITY, sum = 0, count = 0;
  for (ray *own = self->rays; own < self->rays + self->ray_count; own++) {
    follow_ray(self, own, flanks_to_level);
    lowest = lesser(lowest, own->has_fallen ? own->floor : INFINITY);
    reached = lesser(reached, own->floor + (own->has_fallen ? 0 : 2.5 * self->noise));
  }
  const double tolerance = 0.1 * (self->peak - reached) + 2 * self->noise;
  for (ray *own = self->rays; own < self->rays + self->ray_count; own++) {
    if (own->in_background && own->floor > reached + tolerance)
      follow_ray(self, own, flanks_past_valley);
    else if (own->in_background) {
      sum += own->floor;
      count++;
    }
  }
  self->falls_further = lowest > reached + tolerance;
  self->background = count > 0 ? sum / count : reached;
}

/* A side has its own background if it reaches one, as those of a wall between two media do. Returns
 * how many sides are free. */
static int find_widths(profile *self) {
  int free_sides = 0;
  for (ray *own = self->rays; own < self->rays + self->ray_count; own++) {
    const double floor = own->in_background ? own->floor : self->background,
                 height = self->peak - floor;
    const bool is_free =
        height > self->least_height / 2 && own->floor <= floor + highest_valley * height;
    own->width = is_free ? own->step * steps_above(self, own, floor + height / 2, height) : 0;
    own->width = own->width > 0 ? own->width : 0; /* not NaN, from the corner of a hole */
    free_sides += own->width > 0;
  }
  return free_sides;
}

static vec3 in_samples(const frame *place, vec3 direction) {
  return unit3(frame_to_index(place, direction));
}

/* As many as bring the noise down to about a twentieth of the height, along the ridge. */
static void lay_strands(profile *self, const scale_space *space, const section *cut,
                        const vec3 along[2]) {
  const vec3 centre = frame_to_index(&space->whole, from_floats(cut->at.position));
  const double excess = space->noise / (0.22 * cut->at.strength);
  const int pairs = excess < 1 ? 0 : excess < 1.7 ? 1 : 2;
  double sum = crest_value(self->image, self->strand[0] = centre);

  self->strand_count = 1;
  for (int i = 0; i < 2 * pairs; i++) {
    const double offset = (i % 2 ? -1 : 1) * strand_spacing * (i < 2 || cut->of_sheet ? 1 : 2);
    const vec3 start = add_scaled3(centre, offset, in_samples(&space->whole, along[i / 2]));
    const double value = crest_value(self->image, start);
    if (isnan(value))
      continue;
    sum += value;
    self->strand[self->strand_count++] = start;
  }
  self->peak = sum / self->strand_count;
  self->noise = 0.7 * space->noise / sqrt(self->strand_count);
  /* A ridge is at least twice as high as it is strong. */
  self->least_height = greater(cut->at.strength, 4 * self->noise);
}

/* Opposite rays are half their number apart. */
static const double turn[MOST_RAYS][2] = {{1, 0},  {0.7071067811865476, 0.7071067811865476},
                                          {0, 1},  {-0.7071067811865476, 0.7071067811865476},
                                          {-1, 0}, {-0.7071067811865476, -0.7071067811865476},
                                          {0, -1}, {0.7071067811865476, -0.7071067811865476}};

static void aim_rays(profile *self, const frame *place, double sigma, vec3 u, vec3 v) {
  const int half = self->ray_count / 2;
  for (int i = 0; i < half; i++) {
    const vec3 way = frame_to_index(place, add_scaled3(scale3(turn[i][0], u), turn[i][1], v));
    const double per_unit = length3(way), step = samples_per_step(sigma * per_unit) / per_unit;
    self->rays[i].step = self->rays[half + i].step = step;
    self->rays[i].known = self->rays[half + i].known = 0;
    self->rays[i].way = scale3(step, way);
    self->rays[half + i].way = scale3(-step, way);
  }
}

/* Smoothing moves a bent or a thin ridge off its crest, whose height is then that in the middle of
 * the outline. Returns whether that is higher. */
static bool raise_peak(profile *self) {
  vec3 middle = {0};
  for (const ray *own = self->rays; own < self->rays + self->ray_count; own++)
    middle = add_scaled3(middle, own->width / own->step / (self->ray_count == 2 ? 2 : 4), own->way);
  if (dot3(middle, middle) < 0.04)
    return false;
  double crest = 0;
  for (int i = 0; i < self->strand_count; i++)
    crest += crest_value(self->image, add3(self->strand[i], middle)) / self->strand_count;
  if (!(crest > self->peak + 0.02 * (self->peak - self->background) + 2 * self->noise))
    return false;
  self->peak = crest;
  return true;
}

/* Whether the places at these offsets, in indices, all lie within the outline. */
static bool holds_places(const profile *self, const vec3 places[BATCH]) {
  float offset[3][BATCH];
  double values[BATCH];
  for (int i = 0; i < BATCH; i++)
    for (int axis = 0; axis < 3; axis++)
      offset[axis][i] = (float)places[i].at[axis];
  read_places(self, (const float(*)[BATCH])offset, values);
  for (int i = 0; i < BATCH; i++)
    if (values[i] < (self->peak + self->background) / 2)
      return false;
  return true;
}

/* On both sides of a free ray. */
static bool holds_flanks(const profile *self, const frame *place, const vec3 along[2],
                         const ray *own, double away) {
  vec3 places[BATCH];
  for (int i = 0; i < BATCH; i++)
    places[i] = add_scaled3(frame_to_index(place, scale3(i % 2 ? -away : away, along[i / 2 % 2])),
                            away / own->step, own->way);
  return own->width == 0 || holds_places(self, places);
}

/* Where a ray has run down another branch, the ball between the two edges does not fit. Where
 * lines cross, it fits along both, but not between them. */
static bool holds_ball(const profile *self, const frame *place, const vec3 along[2],
                       double radius) {
  const ray *first = self->rays;
  const vec3 middle = scale3((first->width - radius) / first->step, first->way);
  vec3 places[BATCH];
  for (int i = 0; i < BATCH; i++)
    places[i] = add3(
        middle, frame_to_index(place, scale3((i % 2 ? -0.7 : 0.7) * radius, along[i / 2 % 2])));
  bool holds = holds_places(self, places);
  for (const ray *own = first; place->dimensions == 2 && own < first + 2; own++)
    holds = holds && holds_flanks(self, place, along, own, 0.5 * own->width);
  return holds;
}

/* At a crossing two opposite rays may run down the other branch. So a ball grows from the least
 * radius to the estimate, and stops at the angles between the branches. */
static double radius_that_fits(const profile *self, const frame *place, const vec3 along[2],
                               double estimate, double least) {
  double radius = lesser(least, estimate);
  while (radius > 0 && radius < estimate) {
    const double tried = lesser(1.2 * radius, estimate);
    for (const ray *own = self->rays; own < self->rays + self->ray_count; own++)
      if (!holds_flanks(self, place, along, own, 0.6 * tried))
        return radius;
    radius = tried;
  }
  return radius;
}

/* Either the ridge is in the middle of the outline, or that is a circle around another point. */
static bool is_one_tube(const profile *self, double radius) {
  const ray *rays = self->rays;
  double centre[2] = {0, 0};
  bool centred = true, round = true;
  for (int i = 0; i < MOST_RAYS; i++) {
    centred &= rays[i].width < 1.4 * rays[(i + MOST_RAYS / 2) % MOST_RAYS].width + 0.3;
    for (int k = 0; k < 2; k++)
      centre[k] += rays[i].width * turn[i][k] * (2.0 / MOST_RAYS);
  }
  for (int i = 0; !centred && i < MOST_RAYS; i++) {
    const double x = rays[i].width * turn[i][0] - centre[0],
                 y = rays[i].width * turn[i][1] - centre[1];
    round &= fabs(sqrt(x * x + y * y) / radius - 1) < 0.2;
  }
  return centred || round;
}

/* A flat tube goes on beside its long rays, as a branch that crosses it does not. */
static bool holds_long_rays(const profile *self, const frame *place, const vec3 along[2]) {
  double shortest = INFINITY;
  for (const ray *own = self->rays; own < self->rays + MOST_RAYS; own++)
    shortest = lesser(shortest, own->width);
  for (const ray *own = self->rays; own < self->rays + MOST_RAYS; own++)
    if (own->width > 2 * shortest && !holds_flanks(self, place, along, own, 0.5 * own->width))
      return false;
  return true;
}

/* From the shorter of each two opposite rays. */
static double estimate_radius(const profile *self) {
  const int half = self->ray_count / 2;
  double sum = 0, count = 0;
  for (int i = 0; i < half; i++) {
    const double a = self->rays[i].width, b = self->rays[half + i].width;
    sum += a > 0 && b > 0 ? lesser(a, b) : a + b;
    count += a + b > 0;
  }
  return sum / count;
}

/* For a tube, that of the circle with the same area, which does not depend on where the rays begin.
 */
static double mean_radius(const profile *self) {
  if (self->ray_count == 2)
    return (self->rays[0].width + self->rays[1].width) / 2;
  double sum = 0;
  for (int i = 0; i < MOST_RAYS; i++)
    sum += self->rays[i].width * self->rays[i].width;
  return sqrt(sum / MOST_RAYS);
}

void measure_section(const scale_space *space, interpolator *image, section *self) {
  const frame *place = &space->whole;
  const bool is_tube = !self->of_sheet && place->dimensions == 3;
  const vec3 axis = from_floats(self->axis), u = across_from(axis), v = cross3(axis, u),
             along[2] = {self->of_sheet ? u : axis, self->of_sheet ? v : axis};
  profile across;
  across.image = image;
  across.ray_count = is_tube ? MOST_RAYS : 2;
  if (!(dot3(u, u) > 0.5))
    return;
  lay_strands(&across, space, self, along);
  aim_rays(&across, place, self->at.scale, self->of_sheet ? axis : u, v);
  if (isnan(across.peak))
    return;
  find_background(&across);
  across.peak = mean_peak(&across);
  int free_sides = find_widths(&across);
  if (free_sides == across.ray_count && raise_peak(&across))
    free_sides = find_widths(&across);
  if (free_sides == 0)
    return;
  const double radius = mean_radius(&across);
  const bool measured =
      free_sides == across.ray_count && !across.falls_further &&
      (is_tube ? is_one_tube(&across, radius) && holds_long_rays(&across, place, along)
               : holds_ball(&across, place, along, radius));
  const double found =
      measured ? radius
               : radius_that_fits(&across, place, along, estimate_radius(&across), self->at.radius);
  if (image->fell_short)
    return;
  self->grade = measured ? MEASURED : ESTIMATED;
  self->at.radius = (float)found;
}
