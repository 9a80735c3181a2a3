/* A job is a problem that one thread solves. */
#ifndef ARETE_BOX_JOBS_H
#define ARETE_BOX_JOBS_H

#include "Intersection/BroadPhase/box_problem.h"

enum { DEEPEST = 48 }; /* divisions; far more than any data has needed */

typedef struct box_job {
  box_problem problem; /* its entries are ids */
  int axis;            /* a guess at the best one for a sweep */
  list runs;
  /* Optional: for each entry, the hits that have not been added to the search's counts. Counts that
   * lie far apart are slow to reach, so they are added later, block by block. */
  uint8_t *hits;
} box_job;

/* What one level of division holds. */
typedef struct box_level {
  list entries[2], records, hits, exact;
} box_level;

/* One thread's buffers, reused from job to job. Start from all zeros, and set the sink. */
typedef struct box_workspace {
  hit_sink sink;
  list scratch;
  box_level sample, levels[DEEPEST + 3];
} box_workspace;

bool solve_job(box_workspace *own, box_job *job);
void release_workspace(context *ctx, box_workspace *own);

/* For a problem whose entries are ids. */
box_frame frame_for(const context *ctx, const box_set *set, const box_problem *problem);
bool plan_in_set(box_workspace *own, const box_frame *frame, const box_problem *problem,
                 int most_slabs, box_plan *plan);

static inline box_group group_of(const divided_group *divided, int index) {
  return (box_group){divided->entries + divided->start[index], 0,
                     (int32_t)(divided->start[index + 1] - divided->start[index])};
}

/* Of a problem whose sides were each parted in two, without copies. One of the four is empty if
 * there is one side. */
static inline box_problem combine_halves(int sides, box_group halves[2][2], int index) {
  const int a = index / 2, b = index % 2;
  if (sides == 2 || a < b)
    return (box_problem){2, {halves[0][a], halves[sides - 1][b]}};
  return (box_problem){1, {a == b ? halves[0][a] : (box_group){0}}};
}

static inline int child_count(const box_plan *plan) {
  return plan->division == BY_PLACE ? plan->groups : 4;
}

static inline box_problem child_of(const box_plan *plan, int sides, const divided_group *divided,
                                   int index) {
  const divided_group *last = &divided[sides - 1];
  if (plan->division == BY_PLACE)
    return (box_problem){sides, {group_of(divided, index), group_of(last, index)}};
  box_group halves[2][2] = {{group_of(divided, 0), group_of(divided, 1)},
                            {group_of(last, 0), group_of(last, 1)}};
  return combine_halves(sides, halves, index);
}

#endif
