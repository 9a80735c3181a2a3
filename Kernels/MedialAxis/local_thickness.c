/* Hildebrand and Rüegsegger (1997). Each sample near the medial axis gives a ball, which is centred
 * between the samples and then painted over those that it holds. */
#include "MedialAxis/medial_axis.h"

#include "Core/atomics.h"
#include "Core/grouping.h"

enum { AROUND = 27, TRIALS = 32, FLAT_REACH = 3 };
/* Between the ways out of neighbours. Where they are more alike, a deeper ball holds their own. */
static const double largest_cosine = 0.85;
/* In samples: how far the boundary lies before the nearest sample outside. All around a rod or a
 * ball some sample comes close to it, less so across a face of voxels, and between two walls the
 * ball finds the place where none does. */
static const double round_gap = 0.06, face_gap = 0.3, wall_gap = 0.33;
/* In units: a ball also takes the samples that the steps of the boundary keep out of it. */
static const double overreach = 0.5;

typedef struct ball {
  float centre[3], reach, diameter;
} ball;

bool ways_part(const sample_mask *mask, int64_t place, double cosine) {
  const vec3 way = reach_in_frame(mask, mask->nearest[index_rank(&mask->index, place)]);
  for (int side = 0; side < 2 * mask->frame.dimensions; side++) {
    const int32_t rank =
        index_find(&mask->index, place_beside(mask, place, side / 2, side % 2 * 2 - 1));
    vec3 other = make3(0, 0, 0);
    other.at[side / 2] = side % 2 * 2 - 1;
    if (rank >= 0)
      other = reach_in_frame(mask, mask->nearest[rank]);
    if (dot3(way, other) * fabs(dot3(way, other)) <
        cosine * fabs(cosine) * dot3(way, way) * dot3(other, other))
      return true;
  }
  return false;
}

/* Of the outside sample at the end of a way out. */
static bool lies_on_face(const sample_mask *mask, vec3 position, vec3 way) {
  const vec3 index = frame_to_index(&mask->frame, position);
  const int axis = largest_axis(way);
  bool flat = true;
  for (int side = 0; side < 2 * mask->frame.dimensions && flat; side++) {
    int64_t at[3] = {llround(index.x), llround(index.y), llround(index.z)};
    if (side / 2 == axis)
      continue;
    at[side / 2] += side % 2 ? FLAT_REACH : -FLAT_REACH;
    flat = !is_inside(mask, at);
    at[axis] += way.at[axis] > 0 ? -1 : 1;
    flat = flat && is_inside(mask, at);
  }
  return flat;
}

/* From 0 where the walls surround the centre, to 1 where they lie on two opposite sides. */
static double flatness(float walls[AROUND][3], int count, vec3 centre, vec3 way) {
  /* The leading eigenvalue of the directions' moment, by two steps of the power method. */
  for (int step = 0; step < 2; step++) {
    const vec3 normal = unit3(way);
    way = make3(0, 0, 0);
    for (int i = 0; i < count; i++) {
      const vec3 other = sub3(from_floats(walls[i]), centre);
      way = add_scaled3(way, dot3(other, normal) / dot3(other, other) / count, other);
    }
  }
  return lesser(greater((length3(way) - 0.6) / 0.15, 0), 1);
}

/* To the boundary, for a ball that touches the outside sample at the end of a way. */
static double true_radius(const sample_mask *mask, vec3 touched, vec3 way, double between_walls) {
  const int axis = largest_axis(way);
  const double spacing = mask->frame.spacing.at[axis], across = length3(way) / spacing;
  if (lies_on_face(mask, touched, way))
    return fabs(way.at[axis]) - (face_gap + between_walls * (0.5 - face_gap)) * spacing;
  /* A small ball has few samples around it. */
  const double gap = round_gap + between_walls * (wall_gap - round_gap) + 0.4 / (across * across);
  return greater(across - lesser(gap, 0.5), 0) * spacing;
}

/* The outside samples that are nearest to a place and its neighbours, as steps from it. */
static int gather_walls(const sample_mask *mask, int64_t place, float walls[AROUND][3]) {
  int count = 0;
  for (int k = 0; k < AROUND; k++) {
    const int x = k % 3 - 1, y = k / 3 % 3 - 1, z = k / 9 - 1;
    if (z != 0 && mask->frame.dimensions == 2)
      continue;
    const int32_t rank = index_find(&mask->index, place_near(mask, place, x, y, z));
    const reach way = rank < 0 ? (reach){{0, 0, 0}} : mask->nearest[rank];
    to_floats(walls[count++],
              index_to_frame(&mask->frame, make3(x + way.at[0], y + way.at[1], z + way.at[2])));
  }
  return count;
}

/* Moves to the best of the 27 positions around, and returns its distance from the walls. */
static double climb(float walls[AROUND][3], int count, vec3 step, vec3 *centre) {
  float x[TRIALS], y[TRIALS], z[TRIALS], least[TRIALS];
  for (int k = 0; k < TRIALS; k++) {
    const int way[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 % 3 - 1};
    x[k] = (float)(centre->x + step.x * way[0]);
    y[k] = (float)(centre->y + step.y * way[1]);
    z[k] = (float)(centre->z + step.z * way[2]);
    least[k] = INFINITY;
  }
  for (int i = 0; i < count; i++)
#pragma omp simd
    for (int k = 0; k < TRIALS; k++) {
      const float u = x[k] - walls[i][0], v = y[k] - walls[i][1], w = z[k] - walls[i][2],
                  squared = u * u + v * v + w * w;
      least[k] = squared < least[k] ? squared : least[k];
    }
  int best = AROUND / 2;
  for (int k = 0; k < AROUND; k++)
    best = least[k] > least[best] ? k : best;
  *centre = make3(x[best], y[best], z[best]);
  return sqrtf(least[best]);
}

static double diameter_on_sample(const sample_mask *mask, vec3 way) {
  return (2 * length3(way) - mask->frame.spacing.at[largest_axis(way)]) * mask->frame.unit;
}

static ball ball_on_sample(const sample_mask *mask, int64_t place) {
  const vec3 way = reach_in_frame(mask, mask->nearest[index_rank(&mask->index, place)]);
  ball made = {.reach = (float)(length3(way) + overreach),
               .diameter = (float)diameter_on_sample(mask, way)};
  to_floats(made.centre, place_in_frame(mask, place));
  return made;
}

static ball ball_at(const sample_mask *mask, int64_t place) {
  /* Only a ball between opposite walls can be the largest far around, and is worth centring. */
  if (!ways_part(mask, place, -0.1))
    return ball_on_sample(mask, place);
  float walls[AROUND][3];
  const int count = gather_walls(mask, place, walls);
  vec3 step = mask->frame.spacing, centre = make3(0, 0, 0);
  step.z *= mask->frame.dimensions == 3;
  double radius = 0;
  for (int round = 0; round < 3; round++)
    radius = climb(walls, count,
                   scale3(round == 0   ? 0.375
                          : round == 1 ? 0.125
                                       : 0.0625,
                          step),
                   &centre);
  int touched = 0;
  for (int i = 1; i < count; i++)
    touched =
        distance3(from_floats(walls[i]), centre) < distance3(from_floats(walls[touched]), centre)
            ? i
            : touched;
  const vec3 own = place_in_frame(mask, place), way = sub3(from_floats(walls[touched]), centre);
  ball made = {.reach = (float)(radius + overreach),
               .diameter = (float)(2 * mask->frame.unit *
                                   true_radius(mask, add3(own, from_floats(walls[touched])), way,
                                               flatness(walls, count, centre, way)))};
  to_floats(made.centre, add3(own, centre));
  return made;
}

double ball_diameter(const sample_mask *mask, int64_t place) {
  return ball_at(mask, place).diameter;
}

static double limited(const sample_mask *mask, int32_t rank, double diameter) {
  return mask->largest_diameter ? lesser(diameter, mask->largest_diameter[rank] * mask->frame.unit)
                                : diameter;
}

/* Layers are the planes of the box, or its rows in 2D. */
typedef struct painter {
  const sample_mask *mask;
  int axis;      /* across the layers */
  int64_t bands; /* of rows, in each */
  sparse_index centres;
  ball *balls;
  bool *is_needed;
  int32_t *longest_reach, longest; /* of each layer's balls, and of all; in units, rounded up */
} painter;

static int64_t rows_in_layer(const painter *self) {
  return self->axis == 2 ? self->mask->size[1] : 1;
}

/* The first place of a layer's row, which may lie beyond its ends. */
static int64_t row_start(const painter *self, int64_t layer, int64_t row) {
  row = min64(max64(row, 0), rows_in_layer(self));
  return self->axis == 2 ? place_from(self->mask, 0, row, layer)
                         : place_from(self->mask, 0, layer + row, PADDING);
}

/* A band of a layer. Entry i of level k is a value for its 2^k inside samples from i on, so that a
 * run of any length takes two entries. */
typedef struct canvas {
  float *levels;
  int32_t first, count;
  int64_t layer, first_row, end_row;
} canvas;

static canvas canvas_of(const painter *self, int64_t task) {
  const int64_t band = task % self->bands, rows = rows_in_layer(self);
  canvas made = {
      .layer = task / self->bands, rows * band / self->bands, rows * (band + 1) / self->bands};
  made.first = index_rank(&self->mask->index, row_start(self, made.layer, made.first_row));
  made.count =
      index_rank(&self->mask->index, row_start(self, made.layer, made.end_row)) - made.first;
  return made;
}

static void raise_to(float *target, float value) { *target = value > *target ? value : *target; }

static int level_for(int64_t length) { return 63 - __builtin_clzll((uint64_t)length); }

/* The row of a ball through a place in the column of its centre. */
static void paint_row(const sample_mask *mask, canvas target, int64_t place, double offset,
                      double squared, float value) {
  /* Rounds down by a cast, since the baseline has no instruction for it. */
  const double half = sqrt(squared) / mask->frame.spacing.x + 1;
  const int64_t left = place + 1 - (int64_t)(half - offset),
                right = place + (int64_t)(half + offset);
  const int32_t first = index_rank(&mask->index, max64(left, 0)) - target.first,
                end = index_rank(&mask->index, min64(right, mask->places)) - target.first;
  if (first < 0 || end <= first || end > target.count)
    return;
  const int level = level_for(end - first);
  float *entries = target.levels + (int64_t)level * target.count;
  raise_to(&entries[first], value);
  raise_to(&entries[end - (1 << level)], value);
}

static void paint_ball(const painter *self, canvas target, const ball *own) {
  const int64_t layer = target.layer;
  const sample_mask *mask = self->mask;
  const vec3 h = mask->frame.spacing;
  const double across = (double)(layer + mask->corner[self->axis]) * h.at[self->axis] -
                        own->centre[self->axis],
               squared = (double)own->reach * own->reach - across * across;
  if (squared < 0)
    return;
  const vec3 index = frame_to_index(&mask->frame, from_floats(own->centre));
  int64_t sample[3] = {llround(index.x), llround(index.y), 0};
  sample[self->axis] = layer + mask->corner[self->axis];
  const int64_t middle = place_of_sample(mask, sample);
  const double offset = index.x - (double)sample[0];
  if (middle >= 0 && self->axis == 1)
    paint_row(mask, target, middle, offset, squared, own->diameter);
  for (int way = -1; way <= 1 && middle >= 0 && self->axis == 2; way += 2)
    for (int64_t y = sample[1] + (way > 0), place = place_beside(mask, middle, 1, way > 0);;
         y += way, place = place_beside(mask, place, 1, way)) {
      const double aside = ((double)y - index.y) * h.y;
      if (aside * aside > squared)
        break;
      if (y - mask->corner[1] >= target.first_row && y - mask->corner[1] < target.end_row)
        paint_row(mask, target, place, offset, squared - aside * aside, own->diameter);
    }
}

static void paint_band(const painter *self, int64_t task, int level_count, float *levels,
                       float *result) {
  const sample_mask *mask = self->mask;
  canvas target = canvas_of(self, task);
  const double h = mask->frame.spacing.at[self->axis];
  const int64_t layer = target.layer, layers_away = (int64_t)(self->longest / h) + 1;
  target.levels = memset(levels, 0, (size_t)level_count * (size_t)target.count * sizeof *levels);
  for (int64_t from = max64(layer - layers_away, 0);
       from < min64(layer + layers_away + 1, mask->size[self->axis]); from++) {
    const int64_t rows_away = (int64_t)(self->longest_reach[from] / mask->frame.spacing.y) + 1;
    if (target.count > 0 && (fabs((double)(from - layer)) - 1) * h <= self->longest_reach[from])
      for (int32_t
               i = index_rank(&self->centres, row_start(self, from, target.first_row - rows_away)),
               end = index_rank(&self->centres, row_start(self, from, target.end_row + rows_away));
           i < end; i++)
        if (self->is_needed[i])
          paint_ball(self, target, &self->balls[i]);
  }
  for (int level = level_count - 1; level > 0; level--) {
    float *upper = levels + (int64_t)level * target.count, *lower = upper - target.count;
    for (int64_t shift = 0; shift < 1 << level; shift += 1 << (level - 1))
      for (int64_t i = 0; i + (1 << level) <= target.count; i++)
        raise_to(&lower[i + shift], upper[i]);
  }
  const int64_t *size = mask->frame.grid.size;
  int32_t rank = target.first;
  for (int64_t word = row_start(self, layer, target.first_row) / 32,
               end = row_start(self, layer, target.end_row) / 32;
       word < end; word++)
    EACH_PLACE (place, word, mask->index.words[word].bits) {
      int64_t at[3];
      bool in_image = true;
      locate_place(mask, place, at);
      for (int axis = 0; axis < 3; axis++) {
        at[axis] += mask->corner[axis];
        in_image &= at[axis] >= 0 && at[axis] < size[axis];
      }
      const double own =
          limited(mask, rank, diameter_on_sample(mask, reach_in_frame(mask, mask->nearest[rank])));
      if (in_image)
        result[at[0] + size[0] * (at[1] + size[1] * at[2])] =
            (float)greater(levels[rank - target.first], own);
      rank++;
    }
}

/* Neighbours often climb to the same place. */
static bool is_within_neighbour(const painter *self, int64_t place, int32_t index) {
  const ball *own = &self->balls[index];
  for (int k = 0; k < AROUND; k++) {
    const int32_t found = index_find(
        &self->centres, place_near(self->mask, place, k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1));
    const ball *other = &self->balls[found < 0 ? index : found];
    const double room = other->reach - own->reach + 0.8 * overreach;
    const vec3 apart = sub3(from_floats(other->centre), from_floats(own->centre));
    if ((other->diameter > own->diameter || (other->diameter == own->diameter && other < own)) &&
        room > 0 && dot3(apart, apart) < room * room)
      return true;
  }
  return false;
}

static bool find_balls(context *ctx, painter *self) {
  const sample_mask *mask = self->mask;
  const int64_t layers = mask->size[self->axis];
  if (!index_create(ctx, &self->centres, mask->places))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < mask->places / 32; word++)
    EACH_PLACE (place, word, mask->index.words[word].bits) {
      if (ways_part(mask, place, largest_cosine))
        index_mark(&self->centres, place);
    }
  const int64_t count = index_finish(ctx, &self->centres);
  self->balls = NEW(ctx, ball, count);
  self->is_needed = NEW(ctx, bool, count);
  self->longest_reach = NEW_ZEROED(ctx, int32_t, layers);
  if (failed(ctx))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t task = 0; task < layers * self->bands; task++) {
    if (!keep_going(ctx, (double)task / (double)(layers * self->bands) / 2))
      continue;
    const canvas band = canvas_of(self, task);
    float longest = 0;
    for (int64_t word = row_start(self, band.layer, band.first_row) / 32,
                 end = row_start(self, band.layer, band.end_row) / 32;
         word < end; word++)
      EACH_PLACE (place, word, self->centres.words[word].bits) {
        raise_to(&longest,
                 (self->balls[index_rank(&self->centres, place)] = ball_at(mask, place)).reach);
      }
    raise_atomically(&self->longest_reach[band.layer], (int32_t)ceilf(longest));
  }
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < mask->places / 32; word++)
    EACH_PLACE (place, word, self->centres.words[word].bits) {
      const int32_t index = index_rank(&self->centres, place);
      self->is_needed[index] = !is_within_neighbour(self, place, index);
    }
  /* Only now, since of balls made equal each would stand in for the next. */
  FOR_EACH_ITEM (ctx, mask->largest_diameter ? mask->places / 32 : 0, word)
    EACH_PLACE (place, word, self->centres.words[word].bits) {
      ball *own = &self->balls[index_rank(&self->centres, place)];
      own->diameter = (float)limited(mask, index_rank(&mask->index, place), own->diameter);
    }
  return !failed(ctx);
}

bool measure_local_thickness(context *ctx, const sample_mask *mask,
                             arete_medial_axis_result *result) {
  begin_stage(ctx, 0.82, 0.9);
  painter self = {mask, .axis = mask->frame.dimensions - 1};
  const int64_t layers = mask->size[self.axis];
  self.bands = band_count(max64(layers, 1), rows_in_layer(&self), 8);
  result->local_thickness = NEW_ZEROED(ctx, float, sample_count(&mask->frame.grid));
  if (failed(ctx) || mask->count == 0 || !find_balls(ctx, &self))
    return !failed(ctx);
  const int64_t tasks = layers * self.bands;
  int64_t fullest = 0;
  for (int64_t task = 0; task < tasks; task++) {
    self.longest = (int32_t)max64(self.longest, self.longest_reach[task / self.bands]);
    fullest = max64(fullest, canvas_of(&self, task).count);
  }
  const int level_count = level_for(2 * (int64_t)self.longest + 2) + 1,
            team = team_within(ctx, tasks);
  float *levels = NEW(ctx, float, team *fullest *level_count);
#pragma omp parallel for schedule(dynamic) num_threads(team)
  for (int64_t task = 0; task < tasks; task++)
    if (keep_going(ctx, 0.5 + (double)task / (double)tasks / 2))
      paint_band(&self, task, level_count, levels + omp_get_thread_num() * fullest * level_count,
                 result->local_thickness);
  RELEASE(ctx, levels, self.balls, self.is_needed, self.longest_reach, self.centres.words);
  return !failed(ctx);
}
