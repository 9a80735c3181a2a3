#include "Intersection/BroadPhase/box_jobs.h"

#include <string.h>

/* Tests a box that cost less than another division. */
static const double cheap_sweep = 96;

static const box_plan undivided = {.division = NO_DIVISION};

/* Its entries point into the copy. */
typedef struct copied_problem {
  box_copy copy;
  box_problem problem;
  slab_span *spans; /* of the first side, and then of the second */
} copied_problem;

static bool copy_problem(const box_workspace *own, const box_frame *frame, const box_plan *plan,
                         const box_problem *problem, box_level *level, copied_problem *copied) {
  context *ctx = own->sink.ctx;
  const box_set *set = own->sink.search->set;
  const int64_t count = box_count(problem), places = count + 2 * (plan->groups + 1L) * PAGE_BOXES;
  char *records = reuse(ctx, &level->records, places, record_size(set->dimensions));
  entry *entries = reuse(ctx, &level->entries[0], count, sizeof(entry) + sizeof(slab_span));
  if (!records || !entries)
    return false;
  *copied = (copied_problem){{.records = records, .dimensions = set->dimensions},
                             {.sides = problem->sides},
                             (slab_span *)(entries + count)};
  for (int s = 0; s < problem->sides; s++) {
    const int32_t before = s ? copied->problem.side[0].count : 0;
    copied->problem.side[s] =
        ISA_CALL(ctx, copy_boxes)(set, frame, plan, &problem->side[s], &copied->copy,
                                  entries + before, copied->spans + before);
  }
  return true;
}

box_frame frame_for(const context *ctx, const box_set *set, const box_problem *problem) {
  const bool second_is_larger = box_count(problem) > 2 * (int64_t)problem->side[0].count;
  return fit_frame(ctx, set, &problem->side[second_is_larger]);
}

__attribute__((noinline)) bool plan_in_set(box_workspace *own, const box_frame *frame,
                                           const box_problem *problem, int most_slabs,
                                           box_plan *plan) {
  entry entries[2 * LARGEST_SAMPLE];
  const box_problem sample = pick_sample(problem, entries);
  copied_problem copied;
  return copy_problem(own, frame, &undivided, &sample, &own->sample, &copied) &&
         plan_division(own->sink.ctx, problem, &copied.problem, &copied.copy, most_slabs,
                       &own->scratch, plan);
}

/* Into `deferred`, as far as they fit; else into the counts. */
static void hand_in_hits(const working_copy *boxes, const box_problem *copied, uint8_t *deferred,
                         int32_t *counts) {
  const entry *entries = copied->side[0].entries;
  for (int64_t i = 0, count = box_count(copied); counts && i < count; i++) {
    const int32_t hits = boxes->hits[entries[i].box];
    if (deferred && hits <= UINT8_MAX)
      deferred[i] = (uint8_t)hits;
    else if (hits > 0)
      __atomic_fetch_add(&counts[record_at(&boxes->copy, entries[i].box)->id], hits,
                         __ATOMIC_RELAXED);
  }
}

static bool solve(box_workspace *own, working_copy *boxes, const box_problem *problem, int axis,
                  int depth, bool fresh);

static bool divide_and_solve(box_workspace *own, working_copy *boxes, const box_problem *problem,
                             const box_plan *plan, slab_span *spans, int depth) {
  context *ctx = own->sink.ctx;
  divided_group divided[2] = {0};
  for (int s = 0; s < problem->sides; s++) {
    const box_source source = {.copy = &boxes->copy,
                               .spans = spans && s ? spans + problem->side[0].count : spans};
    if (!ISA_CALL(ctx, divide_group)(ctx, &source, plan, &problem->side[s], &own->scratch,
                                     &own->levels[depth].entries[s], &divided[s]))
      return false;
  }
  for (int index = 0; index < child_count(plan); index++) {
    const box_problem child = child_of(plan, problem->sides, divided, index);
    if (!solve(own, boxes, &child, plan->sweep_axis, depth + 1, false))
      return false;
  }
  return true;
}

/* The entries are ids. A large problem is planned first, so that the copy can keep the boxes of
 * each slab together. */
static bool copy_and_solve(box_workspace *own, const box_problem *problem, int axis, int depth,
                           uint8_t *deferred) {
  context *ctx = own->sink.ctx;
  box_level *level = &own->levels[depth];
  const box_frame frame = frame_for(ctx, own->sink.search->set, problem);
  box_plan plan = undivided;
  copied_problem copied;
  if ((box_count(problem) > LEAF_BOXES &&
       !plan_in_set(own, &frame, problem, MAXIMUM_SLABS, &plan)) ||
      !copy_problem(own, &frame, &plan, problem, level, &copied))
    return false;
  working_copy boxes = {.copy = copied.copy,
                        .hits = reuse(ctx, &level->hits, copied.copy.count, sizeof(int32_t)),
                        .exact_storage = &level->exact};
  if (!boxes.hits)
    return false;
  memset(boxes.hits, 0, (size_t)boxes.copy.count * sizeof *boxes.hits);
  if (plan.division == NO_DIVISION
          ? !solve(own, &boxes, &copied.problem, axis, depth + 1, true)
          : !divide_and_solve(own, &boxes, &copied.problem, &plan, copied.spans, depth + 1))
    return false;
  const bool complete = box_count(&copied.problem) == box_count(problem);
  hand_in_hits(&boxes, &copied.problem, complete ? deferred : NULL, own->sink.search->counts);
  return true;
}

static bool solve_in_new_frame(box_workspace *own, const box_copy *copy, const box_problem *problem,
                               int axis, int depth) {
  entry *next =
      reuse(own->sink.ctx, &own->levels[depth].entries[1], box_count(problem), sizeof *next);
  if (!next)
    return false;
  box_problem by_id = *problem;
  for (int s = 0; s < problem->sides; s++) {
    const box_group group = problem->side[s];
    by_id.side[s].entries = next;
    for (int32_t i = 0; i < group.count; i++)
      *next++ = (entry){record_at(copy, group.entries[i].box)->id, group.entries[i].foreign};
  }
  return copy_and_solve(own, &by_id, axis, depth, NULL);
}

static __attribute__((noinline)) bool plan_in_copy(box_workspace *own, const box_copy *copy,
                                                   const box_problem *problem, box_plan *plan) {
  entry entries[2 * LARGEST_SAMPLE];
  const box_problem sample = pick_sample(problem, entries);
  return plan_division(own->sink.ctx, problem, &sample, copy, MAXIMUM_SLABS, &own->scratch, plan);
}

/* `axis` is a guess at the best one for a sweep. A fresh problem has a frame of its own. */
static bool solve(box_workspace *own, working_copy *boxes, const box_problem *problem, int axis,
                  int depth, bool fresh) {
  context *ctx = own->sink.ctx;
  sweep_function *sweep = ISA_CALL(ctx, sweep_boxes);
  if (possible_pairs(problem) < 1)
    return true;
  const bool fits = box_count(problem) <= LEAF_BOXES;
  const double cheap = cheap_sweep * (double)box_count(problem);
  bool swept = false;
  if (fits && (!sweep(&own->sink, boxes, problem, axis, cheap, &own->scratch, &swept) || swept))
    return !failed(ctx);
  box_plan plan;
  if (!keep_going(ctx, own->sink.progress) || !plan_in_copy(own, &boxes->copy, problem, &plan))
    return false;
  if (depth < DEEPEST && !fresh && boxes->copy.rounded &&
      (plan.blurred || plan.division == NO_DIVISION))
    return solve_in_new_frame(own, &boxes->copy, problem, plan.sweep_axis, depth);
  const bool last_resort = plan.division == NO_DIVISION || depth >= DEEPEST;
  if ((last_resort || (fits && plan.sweep_axis != axis)) &&
      (!sweep(&own->sink, boxes, problem, plan.sweep_axis, last_resort ? INFINITY : cheap,
              &own->scratch, &swept) ||
       swept || last_resort))
    return !failed(ctx);
  return divide_and_solve(own, boxes, problem, &plan, NULL, depth);
}

bool solve_job(box_workspace *own, box_job *job) {
  own->sink.runs = &job->runs;
  return copy_and_solve(own, &job->problem, job->axis, 0, job->hits);
}

static void release_level(context *ctx, const box_level *level) {
  RELEASE(ctx, level->entries[0].items, level->entries[1].items, level->records.items,
          level->hits.items, level->exact.items);
}

void release_workspace(context *ctx, box_workspace *own) {
  release(ctx, own->scratch.items);
  release_level(ctx, &own->sample);
  for (size_t depth = 0; depth < sizeof own->levels / sizeof *own->levels; depth++)
    release_level(ctx, &own->levels[depth]);
}
