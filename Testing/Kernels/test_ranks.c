/* The collective kernels on three threads as ranks. What they find is tested through the filters;
 * here the sanitizers watch, and one rank fails. */
#include "arete/ranks.h"
#include "failing_memory.h"
#include "kernel_runs.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { RANKS = 3, SIZE = 14 };

typedef struct member {
  arete_ranks ranks;
  struct member *all;
  atomic_int meetings;
  const void *_Atomic offered, *_Atomic letters[RANKS];
  int kernel, allocations, reports; /* that succeed; all if negative */
  run result;
} member;

static void meet(member *self) {
  self->meetings++;
  for (int rank = 0; rank < RANKS; rank++)
    while (self->all[rank].meetings < self->meetings)
      sched_yield();
}

static void exchange(void *user, const arete_message *messages, int count) {
  member *self = user;
  for (int i = 0; i < count; i++)
    self->letters[messages[i].rank] = &messages[i];
  for (int i = 0; i < count; i++) {
    const void *_Atomic *letter = &self->all[messages[i].rank].letters[self->ranks.rank];
    while (!*letter)
      sched_yield();
    const arete_message *theirs = *letter;
    expect(theirs->sent_bytes == messages[i].received_bytes);
    if (theirs->sent_bytes > 0)
      memcpy(messages[i].received, theirs->sent, (size_t)theirs->sent_bytes);
    *letter = NULL;
  }
  for (int i = 0; i < count; i++)
    while (self->letters[messages[i].rank])
      sched_yield();
}

static void gather(void *user, const void *own, const int64_t *start, void *all) {
  member *self = user;
  self->offered = own;
  meet(self);
  for (int rank = 0; rank < RANKS; rank++)
    if (start[rank + 1] > start[rank])
      memcpy((char *)all + start[rank], self->all[rank].offered,
             (size_t)(start[rank + 1] - start[rank]));
  meet(self);
}

static void reduce(void *user, double *values, int64_t count, arete_reduction how) {
  double *all = zeros(RANKS * count, sizeof *all);
  int64_t start[RANKS + 1];
  for (int rank = 0; rank <= RANKS; rank++)
    start[rank] = rank * count * (int64_t)sizeof *all;
  gather(user, values, start, all);
  for (int64_t i = 0; i < RANKS * count; i++) {
    double *sum = &values[i % count];
    *sum = i < count          ? all[i]
           : how == ARETE_SUM ? *sum + all[i]
                              : (how == ARETE_MINIMUM ? fmin : fmax)(*sum, all[i]);
  }
  free(all);
}

static bool count_down(void *user, double fraction) {
  (void)fraction;
  return ((member *)user)->reports-- != 0;
}

static void *work(void *user) {
  member *self = user;
  allocations_until_failure = self->allocations;
  self->result = run_kernel(
      self->kernel, SIZE, (arete_execution){ARETE_BACKEND_AUTO, 1, count_down, self, &self->ranks});
  self->allocations = allocations_until_failure;
  return NULL;
}

/* Returns whether the chosen rank met its failure. All must then have the expected code. */
static bool run_ranks(int kernel, int failing, int allocations, int reports, arete_code expected) {
  member all[RANKS] = {0};
  pthread_t threads[RANKS];
  for (int rank = 0; rank < RANKS; rank++) {
    all[rank] = (member){.ranks = {rank, RANKS, &all[rank], exchange, reduce, gather, 0, 0, 0},
                         .all = all,
                         .kernel = kernel,
                         .allocations = rank == failing ? allocations : -1,
                         .reports = rank == failing ? reports : -1};
  }
  for (int rank = 0; rank < RANKS; rank++)
    expect(pthread_create(&threads[rank], NULL, work, &all[rank]) == 0);
  for (int rank = 0; rank < RANKS; rank++)
    pthread_join(threads[rank], NULL);
  const bool met = (allocations < 0 ? all[failing].reports : all[failing].allocations) < 0;
  for (int rank = 0; rank < RANKS; rank++) {
    assert_string_equal(all[rank].result.status.error, all[0].result.status.error);
    expect_error(all[rank].result.status.code, all[rank].result.status, met ? expected : ARETE_OK,
                 "");
  }
  return met;
}

/* ARETE_EVERY_FAILURE tries them all, which takes minutes. */
static int after(int tried) { return tried + 1 + (getenv("ARETE_EVERY_FAILURE") ? 0 : tried / 3); }

static void one_rank_may_run_out_of_memory(NO_STATE) {
  for (int kernel = 0; kernel < kernel_count; kernel++) {
    int allowed = 0;
    while (is_collective(kernel) &&
           run_ranks(kernel, allowed % RANKS, allowed, -1, ARETE_TOO_LARGE))
      allowed = after(allowed);
    expect(allowed > 5 || !is_collective(kernel));
  }
}

static void one_rank_may_be_stopped(NO_STATE) {
  for (int kernel = 0; kernel < kernel_count; kernel++) {
    int allowed = 0;
    while (is_collective(kernel) && run_ranks(kernel, allowed % RANKS, -1, allowed, ARETE_STOPPED))
      allowed = after(2 * allowed);
    expect(allowed > 0 || !is_collective(kernel));
  }
}

static void *share_machine(void *user) {
  arete_share_machines(&((member *)user)->ranks, &((member *)user)->result.status);
  return NULL;
}

static void ranks_on_one_machine_divide_its_cores(NO_STATE) {
  member all[RANKS] = {0};
  pthread_t threads[RANKS];
  for (int rank = 0; rank < RANKS; rank++)
    all[rank] =
        (member){.ranks = {rank, RANKS, &all[rank], exchange, reduce, gather, 0, 0, 0}, .all = all};
  for (int rank = 0; rank < RANKS; rank++)
    expect(pthread_create(&threads[rank], NULL, share_machine, &all[rank]) == 0);
  for (int rank = 0; rank < RANKS; rank++) {
    pthread_join(threads[rank], NULL);
    const arete_ranks *own = &all[rank].ranks;
    expect(own->local_rank == rank && own->local_count == RANKS);
    expect(own->threads == (omp_get_num_procs() < RANKS ? 1 : omp_get_num_procs() / RANKS));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(one_rank_may_run_out_of_memory),
                                     cmocka_unit_test(one_rank_may_be_stopped),
                                     cmocka_unit_test(ranks_on_one_machine_divide_its_cores)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
