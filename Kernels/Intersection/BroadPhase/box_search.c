/* Divides the whole problem into jobs, and runs them. */
#include "Intersection/BroadPhase/box_jobs.h"
#include "Intersection/BroadPhase/device_search.h"
#include "Intersection/BroadPhase/particles.h"
#include "Parallel/Device/choice.h"

enum {
  SMALL_JOB = 1 << 14, /* boxes that one thread may as well take */
  LARGE_JOB = 1 << 16, /* boxes whose copy still fits the last cache */
  FEWEST_JOBS = 16,
  HALVINGS = 3 /* of a problem that nothing else divides, to share it among the threads */
};

/* Past this many entries a box, a problem is divided no further before it becomes a job. */
static const double most_copies = 2.5;

typedef struct job_list {
  const box_set *set;
  list jobs;
  list storage; /* of pointers: the memory of the entries */
  box_workspace planner;
} job_list;

static bool add_job(context *ctx, job_list *all, const box_problem *problem, int axis,
                    int halvings) {
  if (possible_pairs(problem) < 1)
    return true;
  if (halvings == 0)
    return PUSH(ctx, &all->jobs, box_job, {.problem = *problem, .axis = axis});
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

/* `copies`: how many times the divisions so far have multiplied the entries. */
static bool make_jobs(context *ctx, job_list *all, const box_problem *problem, int axis,
                      double copies, int depth) {
  const int64_t count = box_count(problem);
  bool done = false;
  if (ctx->device && (depth == 0 || count > SMALL_JOB) && possible_pairs(problem) >= 1 &&
      (!search_on_device(ctx, all->planner.sink.search, problem, &done) || done))
    return !failed(ctx);
  if (count <= max64(SMALL_JOB, all->set->count / FEWEST_JOBS) || possible_pairs(problem) < 1 ||
      copies > most_copies || depth == DEEPEST)
    return add_job(ctx, all, problem, axis, 0);
  const box_frame frame = frame_for(ctx, all->set, problem);
  /* The more slabs, the farther apart the boxes of each lie in the user's arrays. */
  const int most_slabs = (int)max64(2 * (int64_t)FEWEST_JOBS, count / LARGE_JOB);
  box_plan plan;
  if (!keep_going(ctx, 0) || !plan_in_set(&all->planner, &frame, problem, most_slabs, &plan))
    return false;
  if (plan.division == NO_DIVISION)
    return add_job(ctx, all, problem, plan.sweep_axis, HALVINGS);
  divided_group divided[2] = {0};
  int64_t entries = 0;
  for (int s = 0; s < problem->sides; s++) {
    list storage = {0};
    if (!ISA_CALL(ctx, divide_group)(ctx, &(box_source){.set = all->set, .frame = &frame}, &plan,
                                     &problem->side[s], &all->planner.scratch, &storage,
                                     &divided[s]) ||
        !PUSH(ctx, &all->storage, void *, storage.items))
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

static int64_t first_entry_from(const box_group *group, int64_t id) {
  int64_t low = 0, high = group->count;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (entry_at(group, middle).box < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* By blocks of ids, which stay in cache while each job adds its share. */
static void add_deferred_hits(context *ctx, const box_search *search, const box_job *jobs,
                              int64_t count) {
  enum { BLOCK = 1 << 17 };
  int32_t *counts = search->counts;
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < search->set->count; first += BLOCK)
    for (const box_job *job = jobs; job < jobs + count; job++)
      for (int s = 0; job->hits && s < job->problem.sides; s++) {
        const box_group group = job->problem.side[s];
        const uint8_t *hits = job->hits + (s ? job->problem.side[0].count : 0);
        for (int64_t i = first_entry_from(&group, first),
                     end = first_entry_from(&group, first + BLOCK);
             i < end; i++)
          counts[entry_at(&group, i).box] += hits[i];
      }
}

static bool run_jobs(context *ctx, box_search *search, box_job *jobs, int64_t count) {
  int64_t entries = 0;
  for (int64_t index = 0; search->counts && index < count; index++)
    entries += box_count(&jobs[index].problem);
  uint8_t *hits = NEW_ZEROED(ctx, uint8_t, entries);
  box_workspace *spaces = NEW_ZEROED(ctx, box_workspace, ctx->threads);
  if (!hits || !spaces)
    return false;
  for (int64_t index = 0, at = 0; search->counts && index < count; index++) {
    jobs[index].hits = hits + at;
    at += box_count(&jobs[index].problem);
  }
  PARALLEL_TASKS(ctx)
  for (int64_t index = 0; index < count; index++) {
    box_workspace *own = &spaces[omp_get_thread_num()];
    own->sink.ctx = ctx;
    own->sink.search = search;
    own->sink.progress = (double)index / (double)count;
    if (!failed(ctx))
      solve_job(own, &jobs[index]);
  }
  if (failed(ctx))
    return false;
  for (box_workspace *own = spaces; own < spaces + ctx->threads; own++) {
    move_items(ctx, &own->sink.chunks, &search->chunks, sizeof(void *));
    release_workspace(ctx, own);
  }
  for (int64_t index = 0; index < count; index++)
    move_items(ctx, &jobs[index].runs, &search->runs, sizeof(pair_run));
  add_deferred_hits(ctx, search, jobs, count);
  RELEASE(ctx, spaces, hits);
  return !failed(ctx);
}

static bool divide_and_search(context *ctx, box_search *search) {
  const box_set *set = search->set;
  const box_problem whole = {
      set->two_sets ? 2 : 1,
      {{NULL, 0, set->first_other}, {NULL, set->first_other, set->count - set->first_other}}};
  job_list all = {.set = set,
                  .planner.sink = {.ctx = ctx, .search = search, .runs = &search->runs}};
  if (!keep_going(ctx, 0) || !make_jobs(ctx, &all, &whole, 0, 1, 0))
    return false;
  move_items(ctx, &all.planner.sink.chunks, &search->chunks, sizeof(void *));
  release_workspace(ctx, &all.planner);
  if (!run_jobs(ctx, search, all.jobs.items, all.jobs.count))
    return false;
  release_blocks(ctx, all.storage.items, (size_t)all.storage.count);
  RELEASE(ctx, all.storage.items, all.jobs.items);
  return true;
}

bool search_boxes(context *ctx, box_search *search) {
  const box_set *set = search->set;
  const bool particles = are_particles(set),
             on_device = use_device(ctx,
                                    particles                ? PARTICLES_FEATURE
                                    : search->on_device.sift ? TRIANGLES_FEATURE
                                                             : BOXES_FEATURE,
                                    set->count, (particles ? 5e-8 : 2e-7) * set->count);
  bool done = false;
  if (particles && !(on_device ? search_particles_on_device : search_particles)(ctx, search, &done))
    return false;
  if (!done)
    divide_and_search(ctx, search);
  end_search_on_device(ctx, search);
  return !failed(ctx);
}

void release_runs(context *ctx, box_search *search) {
  release_blocks(ctx, search->chunks.items, (size_t)search->chunks.count);
  RELEASE(ctx, search->chunks.items, search->runs.items);
  search->chunks = search->runs = (list){0};
}
