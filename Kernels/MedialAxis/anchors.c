/* The marked cubes anchor the thinning. In a rod the steps of the voxels scatter them, and each row
 * of them would become a curve beside the true one. So a row is joined to the ridge above it by
 * linking paths (Arcelli and Sanniti di Baja, 1989), or let go if a ball there nearly holds its
 * own.
 */
#include "MedialAxis/complex.h"

enum { AROUND = 27, IN_SHEET = 9 /* anchors around one, with itself */, MOST_STEPS = 16 };
/* A path that stays on anchors for longer follows a sheet or a curve. */
enum { STEPS_ON_ANCHORS = 2 };
/* Of the depth, along a path from a step of the boundary. */
static const double steep_slope = 0.45;
/* In the coarsest spacing. A ball that juts farther out of the one above it is a feature. */
static const double most_jutting = 2.4;

typedef struct climber {
  const cell_complex *cells;
  float step[3], per_length[AROUND];
  sparse_index linked, loose;
} climber;

static vec3 step_to(int neighbour) {
  const int way[3] = {neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - 1};
  return make3(way[0], way[1], way[2]);
}

static bool is_anchor(const climber *self, int64_t place) {
  return self->cells->marked[place] & CUBE_BIT;
}

static int anchors_around(const climber *self, const sample_mask *mask, int64_t place) {
  int count = 0;
  for (int row = 0; row < 9; row++) {
    const uint8_t *at = self->cells->marked + place_near(mask, place, 0, row % 3 - 1, row / 3 - 1);
    count += (at[-1] >> CUBE) + (at[0] >> CUBE) + (at[1] >> CUBE);
  }
  return count;
}

/* The neighbour to which the depth rises fastest, or -1 on a summit. */
static int steepest_way(const climber *self, const sample_mask *mask, int64_t place) {
  float depth[AROUND], most = 0;
  for (int row = 0; row < 9; row++) {
    const int64_t start = place_near(mask, place, -1, row % 3 - 1, row / 3 - 1);
    const reach *way = mask->nearest + index_rank(&mask->index, start);
    for (int i = 0; i < 3; i++) {
      const bool inside = index_has(&mask->index, start + i);
      const reach own = *(inside ? way : mask->nearest);
      const float x = self->step[0] * own.at[0], y = self->step[1] * own.at[1],
                  z = self->step[2] * own.at[2];
      depth[3 * row + i] = (float)inside * sqrtf(x * x + y * y + z * z);
      way += inside;
    }
  }
  int best = -1;
  for (int k = 0; k < AROUND; k++) {
    const float slope = (depth[k] - depth[AROUND / 2]) * self->per_length[k];
    best = slope > most ? k : best;
    most = slope > most ? slope : most;
  }
  return best;
}

/* Up to a summit, or to the first anchor behind a gap. */
static void climb_from(climber *self, const sample_mask *mask, int64_t start) {
  int64_t gap[MOST_STEPS], place = start;
  int count = 0;
  vec3 travelled = make3(0, 0, 0);
  for (int steps = 0; steps < (count > 0 ? MOST_STEPS : STEPS_ON_ANCHORS + 1); steps++) {
    const int way = steepest_way(self, mask, place);
    if (way < 0)
      break;
    place = place_near(mask, place, way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1);
    travelled = add3(travelled, step_to(way));
    if (!is_anchor(self, place))
      gap[count++] = place;
    else if (count > 0)
      break;
  }
  if (count == 0)
    return;
  const double gain = depth_at(mask, place) - depth_at(mask, start);
  const double far = length3(index_to_frame(&mask->frame, travelled)),
               coarsest = greater(self->step[0], greater(self->step[1], self->step[2]));
  if (far - gain > most_jutting * coarsest)
    return;
  if (gain > greater(steep_slope * far, 1))
    index_mark(&self->loose, start);
  else
    for (int i = 0; i < count; i++)
      index_mark_shared(&self->linked, gap[i]);
}

__attribute__((flatten)) static void climb_in_words(climber *self, int64_t first, int64_t end) {
  const sample_mask mask = full_mask(self->cells->mask);
  const cell_complex marks = {.present = self->cells->marked};
  EACH_PLACE_BETWEEN (place, &marks, CUBE_BIT, 32 * first, 32 * end)
    if (anchors_around(self, &mask, place) < IN_SHEET)
      climb_from(self, &mask, place);
}

bool gather_anchors(context *ctx, const cell_complex *cells) {
  const sample_mask *mask = cells->mask;
  const int64_t words = mask->places / 32;
  climber self = {.cells = cells};
  to_floats(self.step, mask->frame.spacing);
  for (int k = 0; k < AROUND; k++)
    if (k != AROUND / 2)
      self.per_length[k] = (float)(1 / length3(index_to_frame(&mask->frame, step_to(k))));
  if (!index_create(ctx, &self.linked, mask->places) ||
      !index_create(ctx, &self.loose, mask->places))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t first = 0; first < words; first += WORDS_A_TASK)
    if (keep_going(ctx, (double)first / (double)words))
      climb_in_words(&self, first, min64(first + WORDS_A_TASK, words));
  FOR_EACH_ITEM (ctx, words, word) {
    EACH_PLACE (place, word, self.linked.words[word].bits | self.loose.words[word].bits) {
      cells->marked[place] ^= CUBE_BIT;
    }
  }
  RELEASE(ctx, self.linked.words, self.loose.words);
  return !failed(ctx);
}
