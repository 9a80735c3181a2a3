/* Judges pairs of parts in rounds: their distance; for those in contact their depth; for those that
 * overlap whether one stays within the other; and for open ones whether they cross. */
#include "Intersection/Parts/assembly.h"

enum { ERRAND_TRIANGLES = 2048, INTERIOR_SAMPLES = 16, BOTH_SIDES = 3 };

typedef enum round_kind { DISTANCES, FIRST_DEPTHS, DEPTHS, ESCAPES, SHEETS } round_kind;

typedef struct court {
  context *ctx;
  const inspection *work;
  assembly all;
  standing *standings;
  int64_t count;
  list errands;
} court;

static const tree_node *root_of(const court *self, const standing *pair, int side) {
  return &self->all.trees.roots[pair->part[side]];
}

static const part_shells *shells_in(const court *self, const standing *pair, int side) {
  return &self->all.shells_of[pair->part[side]];
}

typedef struct contact_zone {
  const assembly *all;
  oriented_box box;
  double width, reach, enough;
} contact_zone;

static bool raise_reach(void *user, int32_t place) {
  contact_zone *self = user;
  const placed_triangle t = triangle_in(&self->all->trees, place);
  const oriented_box own = box_of_triangle(&t);
  if (boxes_are_beyond(&own, &self->box, self->width))
    return true;
  for (int k = 0; k < 3; k++) {
    const vec3 normal = own.axis[2], corner = t.corner[k];
    if (self->all->on_border && self->all->on_border[3 * (int64_t)place + k]) {
      const oriented_box rim =
          box_of_triangle(&(placed_triangle){{corner, t.corner[(k + 1) % 3], corner}});
      self->reach = boxes_are_beyond(&rim, &self->box, self->width) ? self->reach : self->enough;
    }
    self->reach = greater(self->reach, fabs(normal.x * corner.x) + fabs(normal.y * corner.y) +
                                           fabs(normal.z * corner.z));
  }
  return self->reach < self->enough;
}

/* Rounding moves a face by its coordinates along its normal. So a wide floor is as precise as what
 * stands on it. Arithmetic in doubles mixes the axes, and the rim of a sheet moves in its plane. */
static double slack_near(const court *self, const standing *pair, int side) {
  const part_record *own = &self->all.parts[pair->part[side]],
                    *other = &self->all.parts[pair->part[!side]];
  const double whole = reach_of(&own->box),
               least = greater(reach_of(&other->box),
                               whole * rounding_of(ARETE_FLOAT64) / own->rounding);
  if (whole <= 4 * least)
    return slack_of(own);
  contact_zone zone = {&self->all, box_of_node(root_of(self, pair, !side)),
                       slack_of(own) + slack_of(other), least, whole};
  visit_near(&self->all.trees, root_of(self, pair, side), &zone.box, zone.width, raise_reach,
             &zone);
  return own->rounding * lesser(zone.reach, whole);
}

static void set_tolerance(const court *self, standing *pair) {
  pair->tolerance = slack_near(self, pair, 0) + slack_near(self, pair, 1);
}

static bool box_lies_within(const court *self, const standing *pair, int side) {
  const bounds *own = &root_of(self, pair, side)->box, *other = &root_of(self, pair, !side)->box;
  bool within = true;
  for (int axis = 0; axis < 3; axis++)
    within &= greater(other->lower.at[axis] - own->lower.at[axis],
                      own->upper.at[axis] - other->upper.at[axis]) <= pair->tolerance;
  return within;
}

static bool is_in_contact(const standing *pair) {
  return pair->reported && pair->relation == ARETE_TOUCHES;
}

static bool takes_part(const court *self, const standing *pair, int side, round_kind round) {
  const bool touches = is_in_contact(pair);
  switch (round) {
  case DISTANCES: return side == 0 || self->work->clearance > 0;
  case ESCAPES: return pair->inner >> side & 1 && pair->relation != ARETE_CONTAINS;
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
    task.node = children_of(task.trees, node) + k;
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

/* Whether one part lies within the other turns on any depth of that one's surface, however small.
 */
static double depth_to_beat(const court *self, const standing *pair, int side) {
  return !(pair->enters >> side & 1) && box_lies_within(self, pair, !side)
             ? pair->tolerance
             : greater(pair->depth, pair->tolerance);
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
                      depth_to_beat(self, pair, task->side));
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
    pair->enters = (int8_t)(pair->enters | 1 << task->side);
  }
}

static bool hold_round(court *self, round_kind round) {
  static const double progress[] = {0.7, 0.85, 0.86, 0.96, 0.98, 1};
  context *ctx = self->ctx;
  begin_stage(ctx, progress[round], progress[round + 1]);
  self->errands.count = 0;
  for (int32_t index = 0; index < self->count; index++) {
    const standing *pair = &self->standings[index];
    const double tolerance = pair->tolerance,
                 reach = round == ESCAPES     ? INFINITY
                         : round == DISTANCES ? greater(self->work->clearance, tolerance)
                                              : tolerance;
    for (int side = 0; side < 2; side++) {
      const forest *trees =
          round == SHEETS ? &self->all.trees : skin_of(&self->all, pair->part[side]);
      if (takes_part(self, pair, side, round))
        add_errands(self,
                    (errand){trees, &trees->roots[pair->part[side]], index, side, pair->part[!side],
                             tolerance, .found.distance = INFINITY},
                    reach);
    }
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

typedef bool place_test(const court *self, const standing *pair, int side, int32_t place);

/* The first of these shells, which start in the node, whose first place is near the other part and
 * passes the test; or NULL. */
static const shell *search_shells(const court *self, const standing *pair, int side,
                                  place_test *test, const tree_node *node, const shell *first,
                                  const shell *end) {
  if (first == end || nodes_are_beyond(node, root_of(self, pair, !side), 3 * pair->tolerance))
    return NULL;
  if (!node->split || end - first == 1) {
    while (first < end && !test(self, pair, side, first->first_place))
      first++;
    return first < end ? first : NULL;
  }
  const shell *low = first;
  for (const shell *high = end; low < high;) {
    const shell *middle = low + (high - low) / 2;
    if (middle->first_place < node->split)
      low = middle + 1;
    else
      high = middle;
  }
  const tree_node *child = children_of(&self->all.trees, node);
  const shell *found = search_shells(self, pair, side, test, child, first, low);
  return found ? found : search_shells(self, pair, side, test, child + 1, low, end);
}

static const shell *find_shell(const court *self, const standing *pair, int side,
                               place_test *test) {
  const part_shells *own = shells_in(self, pair, side);
  return search_shells(self, pair, side, test, root_of(self, pair, side),
                       self->all.shells + own->first, self->all.shells + own->end);
}

static bool is_buried(const court *self, const standing *pair, int side, int32_t place) {
  return part_encloses(&self->all, pair->part[!side],
                       triangle_in(&self->all.trees, place).corner[0]);
}

/* Where the surfaces are apart, one point tells of a whole shell. */
static void judge_distance(const court *self, standing *pair) {
  const bool touches = pair->closest.distance <= pair->tolerance;
  pair->reported = touches || pair->closest.distance <= self->work->clearance;
  pair->relation = touches ? ARETE_TOUCHES : ARETE_NEAR;
  if (touches)
    pair->closest = (closest_pair){0, {pair->closest.point[0], pair->closest.point[0]}};
  for (int side = 0; !touches && side < 2; side++) {
    const shell *buried = find_shell(self, pair, side, is_buried);
    if (!buried)
      continue;
    const vec3 point = triangle_in(&self->all.trees, buried->first_place).corner[0];
    pair->reported = true;
    pair->closest = (closest_pair){0, {point, point}};
    /* With a shell of each in the other, as of a core too large for its cavity, they go on to be
     * sounded like parts in contact. */
    pair->relation = pair->inner ? ARETE_TOUCHES : ARETE_CONTAINS;
    pair->inner = (int8_t)(pair->inner ? 0 : 1 << side);
  }
}

/* Only a solid of several shells can bury its own faces. */
static bool skin_parts_in_contact(court *self) {
  bool *wanted = NEW_ZEROED(self->ctx, bool, self->all.part_count), any = false;
  for (int64_t i = 0; wanted && i < 2 * self->count; i++) {
    const standing *pair = &self->standings[i / 2];
    const part_shells *own = shells_in(self, pair, (int)(i % 2));
    any |= wanted[pair->part[i % 2]] |=
        is_in_contact(pair) && own->bodies > 0 && own->end - own->first > 1;
  }
  if (any)
    find_skins(self->ctx, wanted, &self->all);
  release(self->ctx, wanted);
  return !failed(self->ctx);
}

static bool is_well_inside(const court *self, const standing *pair, int side, vec3 point) {
  const tree_node *root = root_of(self, pair, side);
  const double margin = 1.5 * pair->tolerance;
  return part_encloses(&self->all, pair->part[side], point) &&
         nearest_to_point(&self->all.trees, root, point, root->first, margin).distance > margin;
}

static bool borders_on_both(const court *self, const standing *pair, int side, int32_t place) {
  const placed_triangle t = triangle_in(&self->all.trees, place);
  vec3 axis[3];
  axes_of_triangle(&t, axis);
  for (int sign = -1; sign <= 1; sign += 2) {
    const vec3 point = add_scaled3(centroid_of(&t), 3 * sign * pair->tolerance, axis[2]);
    if (is_well_inside(self, pair, !side, point) && is_well_inside(self, pair, side, point))
      return true;
  }
  return false;
}

/* A body and its copy overlap, although neither surface enters the other. */
static bool share_a_body(const court *self, const standing *pair) {
  const tree_node *root = root_of(self, pair, 0);
  if (shells_in(self, pair, 0)->bodies == 0 || shells_in(self, pair, 1)->bodies == 0)
    return false;
  for (int64_t i = 0; i < INTERIOR_SAMPLES; i++)
    if (borders_on_both(self, pair, 0, root->first + (int32_t)(root->count * i / INTERIOR_SAMPLES)))
      return true;
  return find_shell(self, pair, 0, borders_on_both);
}

/* A solid that holds some of the other's surface, as around a cavity, sticks out of it. */
static bool may_lie_within(const court *self, const standing *pair, int side) {
  return shells_in(self, pair, !side)->bodies > 0 && !(pair->enters >> !side & 1) &&
         box_lies_within(self, pair, side);
}

/* Until the round of escapes, `inner` has the sides that may lie within. */
static void judge_depth(const court *self, standing *pair) {
  if (!is_in_contact(pair))
    return;
  if (pair->depth > 0 || share_a_body(self, pair)) {
    pair->relation = ARETE_CROSSES;
    pair->inner = (int8_t)(may_lie_within(self, pair, 0) | may_lie_within(self, pair, 1) << 1);
  } else if (shells_in(self, pair, 0)->bodies == 0 && shells_in(self, pair, 1)->bodies == 0 &&
             box_lies_within(self, pair, 0) && box_lies_within(self, pair, 1)) {
    pair->inner = BOTH_SIDES;
  }
}

/* A sheet that lies on another touches it, unless it is its duplicate. */
static void judge_escape(const court *self, standing *pair) {
  (void)self;
  if (pair->relation == ARETE_TOUCHES && pair->inner != BOTH_SIDES)
    pair->inner = 0;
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
          find_shells(ctx, work->part_of, &self.all) && judge_each(&self, set_tolerance) &&
          hold_round(&self, DISTANCES) && judge_each(&self, judge_distance) &&
          skin_parts_in_contact(&self) && hold_round(&self, FIRST_DEPTHS) &&
          hold_round(&self, DEPTHS) && judge_each(&self, judge_depth) &&
          hold_round(&self, ESCAPES) && judge_each(&self, judge_escape) &&
          hold_round(&self, SHEETS));
}
