#include "Intersection/box_problem.h"

enum {
  DEEPEST = 48,        /* divisions within a job; far more than any data has needed */
  SMALL_JOB = 1 << 14, /* boxes that one thread may as well take */
  FEWEST_JOBS = 16,
  HALVINGS = 3 /* of a problem that nothing else divides, to share it among the threads */
};

/* Tests a box that cost less than another division. */
static const double cheap_sweep = 96;
/* The jobs together hold at most about this many entries a box. */
static const double most_copies = 2.5;

/* One thread's buffers, reused from job to job. */
typedef struct workspace {
  hit_sink sink;
  list scratch;
  list entries[DEEPEST + 1][2], records[DEEPEST + 1], exact[DEEPEST + 1];
} workspace;

static box_group group_of(const divided_group *divided, int index) {
  return (box_group){divided->entries + divided->start[index], 0,
                     (int32_t)(divided->start[index + 1] - divided->start[index])};
}

/* Of a problem whose sides were each parted in two, without copies. One of the four is empty if
 * there is one side. */
static box_problem combine_halves(int sides, box_group halves[2][2], int index) {
  const int a = index / 2, b = index % 2;
  if (sides == 2 || a < b)
    return (box_problem){2, {halves[0][a], halves[sides - 1][b]}};
  return (box_problem){1, {a == b ? halves[0][a] : (box_group){0}}};
}

static int child_count(const box_plan *plan) {
  return plan->division == BY_PLACE ? plan->groups : 4;
}

static box_problem child_of(const box_plan *plan, int sides, const divided_group *divided,
                            int index) {
  const divided_group *last = &divided[sides - 1];
  if (plan->division == BY_PLACE)
    return (box_problem){sides, {group_of(divided, index), group_of(last, index)}};
  box_group halves[2][2] = {{group_of(divided, 0), group_of(divided, 1)},
                            {group_of(last, 0), group_of(last, 1)}};
  return combine_halves(sides, halves, index);
}

/* Returns the problem with its entries pointing into the copy. */
static bool copy_problem(context *ctx, const box_set *set, const box_frame *frame,
                         const box_problem *problem, list *records, list *entries, box_copy *copy,
                         box_problem *copied) {
  *copy = (box_copy){reuse(ctx, records, box_count(problem), record_size(set->dimensions)),
                     set->dimensions, 0};
  entry *next = reuse(ctx, entries, box_count(problem), sizeof *next);
  if (!copy->records || !next)
    return false;
  *copied = (box_problem){.sides = problem->sides};
  for (int s = 0; s < problem->sides; s++)
    copied->side[s] =
        ISA_CALL(ctx, copy_boxes)(set, frame, &problem->side[s], copy, next + copy->count);
  return true;
}

static box_frame frame_for(const context *ctx, const box_set *set, const box_problem *problem) {
  const bool second_is_larger = box_count(problem) > 2 * (int64_t)problem->side[0].count;
  return fit_frame(ctx, set, &problem->side[second_is_larger]);
}

static void add_counts(const box_copy *copy, int32_t *counts) {
  enum { AHEAD = 32 };
  for (int64_t place = 0; counts && place < copy->count; place++) {
    const box_record *box = record_at(copy, place);
    if (place + AHEAD < copy->count)
      __builtin_prefetch(&counts[record_at(copy, place + AHEAD)->id], 1);
    __atomic_fetch_add(&counts[box->id], box->hits, __ATOMIC_RELAXED);
  }
}

static bool solve(workspace *own, working_copy *boxes, const box_problem *problem, int axis,
                  int depth, bool fresh);

/* The entries are ids. */
static bool copy_and_solve(workspace *own, const box_problem *problem, int axis, int depth) {
  context *ctx = own->sink.ctx;
  const box_search *search = own->sink.search;
  const box_frame frame = frame_for(ctx, search->set, problem);
  working_copy boxes = {.exact_storage = &own->exact[depth]};
  box_problem copied;
  if (!copy_problem(ctx, search->set, &frame, problem, &own->records[depth],
                    &own->entries[depth][0], &boxes.copy, &copied) ||
      !solve(own, &boxes, &copied, axis, depth + 1, true))
    return false;
  add_counts(&boxes.copy, search->counts);
  return true;
}

static bool solve_in_new_frame(workspace *own, const box_copy *copy, const box_problem *problem,
                               int axis, int depth) {
  entry *next = reuse(own->sink.ctx, &own->entries[depth][1], box_count(problem), sizeof *next);
  if (!next)
    return false;
  box_problem by_id = *problem;
  for (int s = 0; s < problem->sides; s++) {
    const box_group group = problem->side[s];
    by_id.side[s].entries = next;
    for (int32_t i = 0; i < group.count; i++)
      *next++ = (entry){record_at(copy, group.entries[i].box)->id, group.entries[i].foreign};
  }
  return copy_and_solve(own, &by_id, axis, depth);
}

static __attribute__((noinline)) bool plan_in_copy(workspace *own, const box_copy *copy,
                                                   const box_problem *problem, box_plan *plan) {
  entry entries[2 * LARGEST_SAMPLE];
  const box_problem sample = pick_sample(problem, entries);
  return plan_division(own->sink.ctx, problem, &sample, copy, &own->scratch, plan);
}

/* `axis` is a guess at the best one for a sweep. A fresh problem has a frame of its own. */
static bool solve(workspace *own, working_copy *boxes, const box_problem *problem, int axis,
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
  if (depth < DEEPEST && !fresh && !own->sink.search->set->exact_in_float &&
      (plan.blurred || plan.division == NO_DIVISION))
    return solve_in_new_frame(own, &boxes->copy, problem, plan.sweep_axis, depth);
  const bool last_resort = plan.division == NO_DIVISION || depth >= DEEPEST;
  if ((last_resort || (fits && plan.sweep_axis != axis)) &&
      (!sweep(&own->sink, boxes, problem, plan.sweep_axis, last_resort ? INFINITY : cheap,
              &own->scratch, &swept) ||
       swept || last_resort))
    return !failed(ctx);
  divided_group divided[2];
  for (int s = 0; s < problem->sides; s++)
    if (!ISA_CALL(ctx, divide_group)(ctx, &(box_source){.copy = &boxes->copy}, &plan,
                                     &problem->side[s], &own->scratch, &own->entries[depth][s],
                                     &divided[s]))
      return false;
  for (int index = 0; index < child_count(&plan); index++) {
    const box_problem child = child_of(&plan, problem->sides, divided, index);
    if (!solve(own, boxes, &child, plan.sweep_axis, depth + 1, false))
      return false;
  }
  return true;
}

typedef struct job {
  box_problem problem;
  int axis;
  list runs;
} job;

typedef struct job_list {
  const box_set *set;
  list jobs;
  list storage; /* of lists, which hold the entries */
  list scratch, records, entries;
} job_list;

static bool add_job(context *ctx, job_list *all, const box_problem *problem, int axis,
                    int halvings) {
  if (possible_pairs(problem) < 1)
    return true;
  if (halvings == 0) {
    job *added = APPEND(ctx, &all->jobs, job, 1);
    if (added)
      *added = (job){.problem = *problem, .axis = axis};
    return added != NULL;
  }
  box_group halves[2][2];
  for (int s = 0; s < 2; s++) {
    const box_group group = problem->side[s];
    halves[s][0] = part_of(group, 0, group.count / 2);
    halves[s][1] = part_of(group, group.count / 2, group.count);
  }
  for (int index = 0; index < 4; index++) {
    const box_problem child = combine_halves(problem->sides, halves, index);
    if (!add_job(ctx, all, &child, axis, halvings - 1))
      return false;
  }
  return true;
}

static __attribute__((noinline)) bool plan_in_set(context *ctx, job_list *all,
                                                  const box_frame *frame,
                                                  const box_problem *problem, box_plan *plan) {
  entry entries[2 * LARGEST_SAMPLE];
  const box_problem sample = pick_sample(problem, entries);
  box_copy copy;
  box_problem copied;
  return copy_problem(ctx, all->set, frame, &sample, &all->records, &all->entries, &copy,
                      &copied) &&
         plan_division(ctx, problem, &copied, &copy, &all->scratch, plan);
}

/* `copies`: how many times the divisions so far have multiplied the entries. */
static bool make_jobs(context *ctx, job_list *all, const box_problem *problem, int axis,
                      double copies, int depth) {
  const int64_t count = box_count(problem);
  if (count <= max64(SMALL_JOB, all->set->count / FEWEST_JOBS) || possible_pairs(problem) < 1 ||
      copies > most_copies || depth == DEEPEST)
    return add_job(ctx, all, problem, axis, 0);
  const box_frame frame = frame_for(ctx, all->set, problem);
  box_plan plan;
  if (!keep_going(ctx, 0) || !plan_in_set(ctx, all, &frame, problem, &plan))
    return false;
  if (plan.division == NO_DIVISION)
    return add_job(ctx, all, problem, plan.sweep_axis, HALVINGS);
  divided_group divided[2];
  int64_t entries = 0;
  for (int s = 0; s < problem->sides; s++) {
    list *storage = APPEND(ctx, &all->storage, list, 1);
    if (storage)
      *storage = (list){0};
    if (!storage ||
        !ISA_CALL(ctx, divide_group)(ctx, &(box_source){NULL, all->set, &frame}, &plan,
                                     &problem->side[s], &all->scratch, storage, &divided[s]))
      return false;
    entries += divided[s].start[plan.groups];
  }
  copies *= plan.division == BY_PLACE ? (double)entries / (double)count : 1.5;
  for (int index = 0; index < child_count(&plan); index++) {
    const box_problem child = child_of(&plan, problem->sides, divided, index);
    if (!make_jobs(ctx, all, &child, plan.sweep_axis, copies, depth + 1))
      return false;
  }
  return true;
}

static bool move_items(context *ctx, list *from, list *to, size_t size) {
  char *target = list_extend(ctx, to, from->count, size);
  for (size_t i = 0; target && i < (size_t)from->count * size; i++)
    target[i] = ((const char *)from->items)[i];
  release(ctx, from->items);
  return target != NULL;
}

static bool run_jobs(context *ctx, box_search *search, job *jobs, int64_t count) {
  workspace *spaces = NEW_ZEROED(ctx, workspace, ctx->threads);
  if (!spaces)
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t index = 0; index < count; index++) {
    workspace *own = &spaces[omp_get_thread_num()];
    own->sink.ctx = ctx;
    own->sink.search = search;
    own->sink.runs = &jobs[index].runs;
    own->sink.progress = (double)index / (double)count;
    if (!failed(ctx))
      copy_and_solve(own, &jobs[index].problem, jobs[index].axis, 0);
  }
  for (workspace *own = spaces; own < spaces + ctx->threads; own++) {
    move_items(ctx, &own->sink.chunks, &search->chunks, sizeof(void *));
    release(ctx, own->scratch.items);
    for (int depth = 0; depth <= DEEPEST; depth++)
      RELEASE(ctx, own->entries[depth][0].items, own->entries[depth][1].items,
              own->records[depth].items, own->exact[depth].items);
  }
  for (int64_t index = 0; index < count; index++)
    move_items(ctx, &jobs[index].runs, &search->runs, sizeof(pair_run));
  release(ctx, spaces);
  return !failed(ctx);
}

bool search_boxes(context *ctx, box_search *search) {
  const box_set *set = search->set;
  const box_problem whole = {
      set->two_sets ? 2 : 1,
      {{NULL, 0, set->first_other}, {NULL, set->first_other, set->count - set->first_other}}};
  job_list all = {.set = set};
  if (!keep_going(ctx, 0) || !make_jobs(ctx, &all, &whole, 0, 1, 0))
    return false;
  RELEASE(ctx, all.scratch.items, all.records.items, all.entries.items);
  if (!run_jobs(ctx, search, all.jobs.items, all.jobs.count))
    return false;
  for (int64_t i = 0; i < all.storage.count; i++)
    release(ctx, ((list *)all.storage.items)[i].items);
  RELEASE(ctx, all.storage.items, all.jobs.items);
  return true;
}

void release_runs(context *ctx, box_search *search) {
  release_blocks(ctx, search->chunks.items, (size_t)search->chunks.count);
  RELEASE(ctx, search->chunks.items, search->runs.items);
  search->chunks = search->runs = (list){0};
}
