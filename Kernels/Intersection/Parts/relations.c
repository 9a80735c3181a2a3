/* Judges pairs of parts in rounds: their distance; for those in contact their depth; for those that
 * overlap whether one stays within the other; and for open ones whether they cross. */
#include "Intersection/Parts/assembly.h"

enum { ERRAND_TRIANGLES = 2048, INTERIOR_SAMPLES = 16 };

typedef enum round_kind { DISTANCES, FIRST_DEPTHS, DEPTHS, ESCAPES, SHEETS } round_kind;

typedef struct court {
  context *ctx;
  const inspection *work;
  assembly all;
  standing *standings;
  int64_t count;
  list errands;
} court;

static double tolerance_of(const court *self, const standing *pair) {
  return slack_of(&self->all.parts[pair->part[0]]) + slack_of(&self->all.parts[pair->part[1]]);
}

static const tree_node *root_of(const court *self, const standing *pair, int side) {
  return &self->all.trees.roots[pair->part[side]];
}

static const part_shells *shells_in(const court *self, const standing *pair, int side) {
  return &self->all.shells_of[pair->part[side]];
}

static bool may_lie_within(const court *self, const standing *pair, int side) {
  const bounds *own = &root_of(self, pair, side)->box, *other = &root_of(self, pair, !side)->box;
  bool within = shells_in(self, pair, !side)->bodies > 0;
  for (int axis = 0; axis < 3; axis++)
    within &= greater(other->lower.at[axis] - own->lower.at[axis],
                      own->upper.at[axis] - other->upper.at[axis]) <= tolerance_of(self, pair);
  return within;
}

static bool takes_part(const court *self, const standing *pair, int side, round_kind round) {
  const bool touches = pair->reported && pair->relation == ARETE_TOUCHES;
  switch (round) {
  case DISTANCES: return side == 0 || self->work->clearance > 0;
  case ESCAPES: return pair->inner >> side & 1 && pair->relation == ARETE_CROSSES;
  case SHEETS:
    return touches && side == 0 && shells_in(self, pair, 0)->has_open &&
           shells_in(self, pair, 1)->has_open;
  default: return touches && shells_in(self, pair, !side)->bodies > 0;
  }
}

static void add_errands(court *self, errand task, double reach) {
  const tree_node *node = task.node;
  if (nodes_are_beyond(node, &self->all.trees.roots[task.target], reach))
    return;
  if (node->count <= ERRAND_TRIANGLES)
    PUSH(self->ctx, &self->errands, errand, task);
  for (int k = 0; node->count > ERRAND_TRIANGLES && k < 2; k++) {
    task.node = children_of(&self->all.trees, node) + k;
    add_errands(self, task, reach);
  }
}

/* Without a clearance, the first contact is enough. */
static void measure_distances(const court *self, errand *task, const tree_node *node,
                              int32_t *guess) {
  const forest *trees = &self->all.trees;
  const tree_node *root = &trees->roots[task->target];
  const double clearance = self->work->clearance, reach = greater(clearance, task->tolerance);
  if ((clearance == 0 && task->found.distance <= reach) || failed(self->ctx) ||
      !tree_reaches(trees, root, node, reach))
    return;
  for (int k = 0; node->split && k < 2; k++)
    measure_distances(self, task, children_of(trees, node) + k, guess);
  for (int k = 0; !node->split && k < node->count; k++) {
    const placed_triangle t = triangle_in(trees, node->first + k);
    const bounds box = bounds_of_placed(&t);
    if (squared_gap(&box, &root->box) > reach * reach)
      continue;
    const closest_pair found = nearest_to_triangle(trees, root, &t, reach, task->tolerance, guess);
    lower_distance(&self->work->distances[trees->soup->cell[trees->order[node->first + k]]],
                   found.distance);
    task->found = found.distance < task->found.distance ? found : task->found;
  }
}

static void run_errand(const court *self, errand *task, round_kind round) {
  const standing *pair = &self->standings[task->standing];
  int32_t guess = self->all.trees.roots[task->target].first;
  if (round == DISTANCES)
    measure_distances(self, task, task->node, &guess);
  else if (round == SHEETS)
    task->found.distance = sheets_cross(self->ctx, &self->all, task, pair->part[0]);
  else if (round == ESCAPES)
    task->found.distance = measure_depth(self->ctx, &self->all, task, FIND_ESCAPE, task->tolerance);
  else
    task->found.distance =
        measure_depth(self->ctx, &self->all, task, round == DEPTHS ? FIND_DEPTH : GUESS_DEPTH,
                      greater(pair->depth, task->tolerance));
}

static void take_answer(const errand *task, round_kind round, standing *pair) {
  const closest_pair found = task->found;
  if (round == DISTANCES && found.distance < pair->closest.distance) {
    pair->closest =
        (closest_pair){found.distance, {found.point[task->side], found.point[!task->side]}};
  } else if (round == SHEETS && found.distance > 0) {
    pair->relation = ARETE_CROSSES;
    pair->depth = NAN;
  } else if (round == ESCAPES && found.distance > task->tolerance) {
    pair->inner = (int8_t)(pair->inner & ~(1 << task->side));
  } else if ((round == FIRST_DEPTHS || round == DEPTHS) && found.distance > task->tolerance) {
    pair->depth = greater(pair->depth, found.distance);
  }
}

static bool hold_round(court *self, round_kind round) {
  static const double progress[] = {0.7, 0.85, 0.86, 0.96, 0.98, 1};
  context *ctx = self->ctx;
  begin_stage(ctx, progress[round], progress[round + 1]);
  self->errands.count = 0;
  for (int32_t index = 0; index < self->count; index++) {
    const standing *pair = &self->standings[index];
    const double tolerance = tolerance_of(self, pair),
                 reach = round == ESCAPES     ? INFINITY
                         : round == DISTANCES ? greater(self->work->clearance, tolerance)
                                              : tolerance;
    for (int side = 0; side < 2; side++)
      if (takes_part(self, pair, side, round))
        add_errands(self,
                    (errand){root_of(self, pair, side), index, side, pair->part[!side], tolerance,
                             .found.distance = INFINITY},
                    reach);
  }
  errand *errands = self->errands.items;
  PARALLEL_TASKS(ctx)
  for (int64_t index = 0; index < self->errands.count; index++)
    if (keep_going(ctx, (double)index / (double)self->errands.count))
      run_errand(self, &errands[index], round);
  for (int64_t index = 0; index < self->errands.count; index++)
    take_answer(&errands[index], round, &self->standings[errands[index].standing]);
  return !failed(ctx);
}

/* Where the surfaces are apart, one point tells of a whole shell. */
static void judge_distance(const court *self, standing *pair) {
  const bool touches = pair->closest.distance <= tolerance_of(self, pair);
  pair->reported = touches || pair->closest.distance <= self->work->clearance;
  pair->relation = touches ? ARETE_TOUCHES : ARETE_NEAR;
  if (touches)
    pair->closest = (closest_pair){0, {pair->closest.point[0], pair->closest.point[0]}};
  for (int side = 0; !touches && side < 2; side++) {
    const part_shells *own = shells_in(self, pair, side);
    for (int32_t index = own->first; index < own->end; index++) {
      const vec3 point =
          triangle_in(&self->all.trees, self->all.shells[index].first_place).corner[0];
      if (part_encloses(&self->all, pair->part[!side], point)) {
        *pair = (standing){{pair->part[0], pair->part[1]},    true, ARETE_CONTAINS,
                           (int8_t)(pair->inner | 1 << side), 0,    {0, {point, point}}};
        break;
      }
    }
  }
}

static bool is_well_inside(const court *self, const standing *pair, int side, vec3 point) {
  const tree_node *root = root_of(self, pair, side);
  const double margin = 1.5 * tolerance_of(self, pair);
  return part_encloses(&self->all, pair->part[side], point) &&
         nearest_to_point(&self->all.trees, root, point, root->first, margin).distance > margin;
}

/* A body and its copy overlap, although neither surface enters the other. */
static bool share_a_body(const court *self, const standing *pair) {
  const part_shells *own = shells_in(self, pair, 0);
  const tree_node *root = root_of(self, pair, 0);
  if (own->bodies == 0 || shells_in(self, pair, 1)->bodies == 0)
    return false;
  for (int64_t i = -INTERIOR_SAMPLES; i < own->end - own->first; i++) {
    const placed_triangle t = triangle_in(
        &self->all.trees, i < 0 ? root->first + (int32_t)(root->count * (-1 - i) / INTERIOR_SAMPLES)
                                : self->all.shells[own->first + i].first_place);
    vec3 axis[3];
    axes_of_triangle(&t, axis);
    for (int sign = -1; sign <= 1; sign += 2) {
      const vec3 point = add_scaled3(centroid_of(&t), 3 * sign * tolerance_of(self, pair), axis[2]);
      if (is_well_inside(self, pair, 1, point) && is_well_inside(self, pair, 0, point))
        return true;
    }
  }
  return false;
}

/* Until the round of escapes, `inner` has the sides that may lie within. */
static void judge_depth(const court *self, standing *pair) {
  if (!pair->reported || pair->relation != ARETE_TOUCHES ||
      !(pair->depth > 0 || share_a_body(self, pair)))
    return;
  pair->relation = ARETE_CROSSES;
  pair->inner = (int8_t)(may_lie_within(self, pair, 0) | may_lie_within(self, pair, 1) << 1);
}

static void judge_escape(const court *self, standing *pair) {
  (void)self;
  if (pair->inner) {
    pair->relation = ARETE_CONTAINS;
    pair->depth = 0;
  }
}

static bool judge_each(const court *self, void (*judge)(const court *, standing *)) {
  PARALLEL_FOR(self->ctx)
  for (int64_t index = 0; index < self->count; index++)
    if (keep_going(self->ctx, 1))
      judge(self, &self->standings[index]);
  return !failed(self->ctx);
}

bool judge_parts(context *ctx, const inspection *work) {
  court self = {ctx,
                work,
                {.parts = work->parts, .part_count = work->part_count},
                work->standings.items,
                work->standings.count,
                {0}};
  return self.count == 0 ||
         (plant_forest(ctx, work->soup, work->part_of, work->part_count, &self.all.trees) &&
          find_shells(ctx, work->part_of, &self.all) && hold_round(&self, DISTANCES) &&
          judge_each(&self, judge_distance) && hold_round(&self, FIRST_DEPTHS) &&
          hold_round(&self, DEPTHS) && judge_each(&self, judge_depth) &&
          hold_round(&self, ESCAPES) && judge_each(&self, judge_escape) &&
          hold_round(&self, SHEETS));
}
