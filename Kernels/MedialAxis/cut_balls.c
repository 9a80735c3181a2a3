/* Where a face of the image cuts an oblique wall off, nothing holds a ball in, and it swells. Such
 * a ball counts as no larger than one that real walls hold, and that can roll to it: a
 * reconstruction by dilation (Vincent, 1993). */
#include "MedialAxis/medial_axis.h"
#include "MedialAxis/open_border.h"

enum { AROUND = 27, LAYERS_OF_EDGE = 2, LAST_WHOLE = 2 /* units from a face */ };
/* Ways out that part by more than this lead to two walls, or to one that is bent around the ball.
 */
static const double largest_cosine = 0.3, half_as_wide = 0.8;

/* From the image's nearest face; negative beyond. */
static double room_in_image(const frame *place, vec3 position) {
  double room = INFINITY;
  for (int axis = 0; axis < place->dimensions; axis++) {
    const double side = (double)(place->grid.size[axis] - 1) * place->spacing.at[axis];
    room = lesser(room, lesser(position.at[axis], side - position.at[axis]));
  }
  return room;
}

static bool is_wall(const sample_mask *mask, vec3 position) {
  return room_in_image(&mask->frame, position) >= 0 && !is_inside_at(mask, position);
}

/* The last step of a wall before a face is its cut edge, which a ball can swell around. */
static bool is_clear_of_faces(const frame *place, vec3 position) {
  const vec3 index = frame_to_index(place, position);
  for (int axis = 0; axis < place->dimensions; axis++) {
    const int64_t last = place->grid.size[axis] - 1;
    if (lesser(index.at[axis], (double)last - index.at[axis]) + 0.5 <
        (double)min64(last / 2, LAYERS_OF_EDGE))
      return false;
  }
  return true;
}

/* As in a rod or a ball that a face cuts in half: the wall bends around the side that is left. */
static bool is_cupped(const sample_mask *mask, vec3 own, double depth) {
  const double radius = depth + 1, aside = sqrt(0.5) * radius;
  static const double ways[4][2] = {{1, 0}, {0, 1}, {0.7071, 0.7071}, {0.7071, -0.7071}};
  for (int side = 0; side < 2 * mask->frame.dimensions; side++) {
    vec3 inward = make3(0, 0, 0);
    inward.at[side / 2] = side % 2 * 2 - 1;
    if (room_in_image(&mask->frame, add_scaled3(own, -depth, inward)) >= 0 ||
        !is_wall(mask, add_scaled3(own, radius, inward)))
      continue;
    for (int k = 0; k < 4; k++) {
      vec3 across = make3(0, 0, 0);
      across.at[(side / 2 + 1) % 3] = aside * ways[k][0];
      across.at[(side / 2 + 2) % 3] = aside * ways[k][1];
      const vec3 middle = add_scaled3(own, aside, inward);
      if ((mask->frame.dimensions == 3 || across.z == 0) && is_wall(mask, add3(middle, across)) &&
          is_wall(mask, sub3(middle, across)))
        return true;
    }
  }
  return false;
}

static vec3 least_alike(const vec3 *ways, int count, vec3 way) {
  vec3 found = way;
  for (int i = 0; i < count; i++)
    found = dot3(ways[i], way) < dot3(found, way) ? ways[i] : found;
  return found;
}

static bool is_between_walls(const sample_mask *mask, int64_t place, vec3 own) {
  if (!ways_part(mask, place, half_as_wide))
    return false;
  vec3 ways[AROUND];
  int count = 0;
  for (int k = 0; k < AROUND; k++) {
    const int x = k % 3 - 1, y = k / 3 % 3 - 1, z = k / 9 - 1;
    const int32_t rank = index_find(&mask->index, place_near(mask, place, x, y, z));
    if (rank < 0)
      continue;
    const reach way = mask->nearest[rank];
    const vec3 to =
        index_to_frame(&mask->frame, make3(x + way.at[0], y + way.at[1], z + way.at[2]));
    if (!is_clear_of_faces(&mask->frame, add3(own, to)))
      continue;
    ways[count++] = unit3(to);
  }
  if (count == 0)
    return false;
  const vec3 one = least_alike(ways, count, ways[0]);
  return dot3(one, least_alike(ways, count, one)) < largest_cosine;
}

/* Where a face cuts the ball, a place has the largest diameter that has come so far, which is
 * negative once it fills that place. The others have their own. */
typedef struct rolling {
  const sample_mask *mask;
  sparse_index cut;
  float *diameter; /* by rank */
} rolling;

/* A ball may lie between the samples. */
static float widest_at(const sample_mask *mask, int32_t rank) {
  return (float)(2 * length3(reach_in_frame(mask, mask->nearest[rank])) + 1);
}

static float first_diameter(rolling *self, int64_t place, int32_t rank, vec3 own) {
  const sample_mask *mask = self->mask;
  const double depth = length3(reach_in_frame(mask, mask->nearest[rank])),
               room = room_in_image(&mask->frame, own);
  /* The last whole balls are worth centring, since the cut ones take their size. */
  if (depth <= room)
    return (float)(depth + LAST_WHOLE > room && ways_part(mask, place, 0)
                       ? greater(ball_diameter(mask, place) / mask->frame.unit, 2 * depth - 1)
                       : 2 * depth - 1);
  if (depth + 2 <= -room) /* it stays out of the image */
    return 0;
  index_mark(&self->cut, place);
  if (!(room > 0 && is_between_walls(mask, place, own)) &&
      !(room >= 0 && is_cupped(mask, own, depth)))
    return 0;
  const float held = (float)(ball_diameter(mask, place) / mask->frame.unit);
  return held < widest_at(mask, rank) ? held : -held;
}

/* Returns whether more now passes through the place. */
static bool roll_to(const rolling *self, int64_t place) {
  const sample_mask *mask = self->mask;
  const int32_t own = index_rank(&mask->index, place);
  if (self->diameter[own] < 0)
    return false;
  float largest = 0;
  for (int side = 0; side < 2 * mask->frame.dimensions; side++) {
    const int32_t rank =
        index_find(&mask->index, place_beside(mask, place, side / 2, side % 2 * 2 - 1));
    float other = 0;
    if (rank >= 0)
      __atomic_load(&self->diameter[rank], &other, __ATOMIC_RELAXED);
    largest = fabsf(other) > largest ? fabsf(other) : largest;
  }
  if (largest <= self->diameter[own])
    return false;
  const float widest = widest_at(mask, own);
  largest = largest < widest ? largest : -widest;
  __atomic_store(&self->diameter[own], &largest, __ATOMIC_RELAXED);
  return true;
}

/* There and back. Sweeps in any order end with the same values. */
static bool sweep(const rolling *self, int64_t first, int64_t end) {
  bool changed = false;
  for (int64_t word = first; word < end; word++)
    EACH_PLACE (place, word, self->cut.words[word].bits) {
      changed |= roll_to(self, place);
    }
  for (int64_t word = end - 1; word >= first; word--)
    for (uint32_t bits = self->cut.words[word].bits; bits;) {
      const int last = 31 - __builtin_clz(bits);
      changed |= roll_to(self, 32 * word + last);
      bits ^= 1U << last;
    }
  return changed;
}

bool limit_cut_balls(context *ctx, sample_mask *mask) {
  const int64_t words = mask->places / 32, parts = team_size(ctx);
  rolling self = {mask, .diameter = NEW(ctx, float, mask->count)};
  if (!self.diameter || !index_create(ctx, &self.cut, mask->places))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t first = 0; first < words; first += WORDS_A_TASK) {
    if (!keep_going(ctx, (double)first / (double)words / 2))
      continue;
    int32_t rank = mask->index.words[first].before;
    for (int64_t word = first; word < min64(first + WORDS_A_TASK, words); word++) {
      if (!mask->index.words[word].bits)
        continue;
      const vec3 last = place_in_frame(mask, 32 * word + 31);
      EACH_PLACE (place, word, mask->index.words[word].bits) {
        const double x = last.x - (double)(31 - (place & 31)) * mask->frame.spacing.x;
        self.diameter[rank] = first_diameter(&self, place, rank, make3(x, last.y, last.z));
        rank++;
      }
    }
  }
  for (bool changed = true; changed && keep_going(ctx, 0.5);) {
    changed = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : changed)
    for (int64_t part = 0; part < parts; part++)
      changed = sweep(&self, words * part / parts, words * (part + 1) / parts) || changed;
  }
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, words, word) {
    float *diameter = self.diameter + mask->index.words[word].before;
    EACH_PLACE (place, word, mask->index.words[word].bits) {
      /* A ball that stays out of the image keeps its 0. */
      if (index_has(&self.cut, place) ? *diameter <= 0 : *diameter > 0)
        *diameter = INFINITY;
      diameter++;
    }
  }
  mask->largest_diameter = self.diameter;
  release(ctx, self.cut.words);
  return true;
}
