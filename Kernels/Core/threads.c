#include "Core/threads.h"
#include "Core/control_groups.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* OpenMP keeps the last team of each calling thread. */
static _Thread_local int last_team = 1;

static _Thread_local struct {
  contention cores;
  double since;
  int regions;
} watch;

/* Several of the scheduler's time slices. */
static const double watch_seconds = 0.012;
/* Longer regions lose little by a displaced thread, and gain by its share of a core. */
static const double short_region_seconds = 0.002;

int default_threads(int processes, int limit) {
  const double quota = cores_allowed_in_groups("") / processes,
               most = lesser(omp_get_max_threads(),
                             lesser(limit > 0 ? limit : HUGE_VAL, ARETE_MAXIMUM_THREADS));
  return (int)(getenv("OMP_NUM_THREADS") ? most : lesser(most, ceil(quota)));
}

/* Less is the noise of an idle machine. One displaced thread waits for half of the time. */
static const double least_waiting = 0.25;
static const double least_patience = 0.05, most_patience = 0.8;

void note_waiting(contention *self, double now, double waiting, int team) {
  if (waiting >= least_waiting && team > 1) {
    const int given_up = (int)fmin(ceil(waiting), team - 1);
    /* Soon after a retry, it is the same neighbour. */
    const double longer = now < self->retry_at + most_patience ? 4 * self->patience : 0;
    self->patience = fmin(fmax(longer, least_patience), most_patience);
    self->yielded += given_up;
    self->retry_at = now + self->patience;
  } else if (now >= self->retry_at) {
    self->yielded = 0;
  }
}

/* Since this thread last asked, by the second figure of Linux's schedstat. */
static double seconds_without_core(void) {
  static _Thread_local double before;
  char line[96], *second = NULL;
  FILE *file = fopen("/proc/thread-self/schedstat", "re");
  if (!file)
    return 0;
  const double total = fgets(line, sizeof line, file) && strtoll(line, &second, 10) >= 0
                           ? 1e-9 * (double)strtoll(second, NULL, 10)
                           : before,
               added = total - before;
  fclose(file);
  before = total;
  return added;
}

static int current_team(const context *ctx) {
  return (int)max64(ctx->threads - watch.cores.yielded, 1);
}

int team_size(const context *ctx) {
  /* Inside a team that has shrunk to one, OpenMP would start new threads for each inner region. */
  if (omp_get_level() > ctx->caller_level)
    return 1;
  /* With more threads than cores they wait for each other, and OpenMP does not spin. */
  if (ctx->threads == 1 || ctx->oversubscribed)
    return ctx->threads;
  watch.regions++;
  if (omp_get_wtime() < watch.since + watch_seconds)
    return current_team(ctx);
  const int team = current_team(ctx);
  double waited = 0;
#pragma omp parallel num_threads(team) reduction(+ : waited)
  waited += seconds_without_core();
  const double now = omp_get_wtime(), elapsed = now - watch.since;
  /* Threads that share one core spin for whole time slices, so even short regions look long. */
  const double longest =
      waited > 0.4 * team * elapsed ? 3 * watch_seconds : 2 * short_region_seconds;
  const bool suffers = elapsed < longest * watch.regions;
  note_waiting(&watch.cores, now, suffers ? waited / elapsed : 0, team);
  watch.since = now;
  watch.regions = 0;
  return current_team(ctx);
}

/* A child has none of the team's threads, and GCC's OpenMP would wait for them forever. */
static void end_team(void) {
  if (last_team > 1 && omp_pause_resource(omp_pause_soft, omp_get_initial_device()) == 0)
    last_team = 1;
}

static void prepare_for_forks(void) { pthread_atfork(end_team, NULL, NULL); }

static void *wait_at(void *gate) {
  pthread_mutex_lock(gate);
  pthread_mutex_unlock(gate);
  return NULL;
}

/* Tried, not estimated: limits on address space, on processes and of a container all apply. */
static int threads_that_start(int wanted) {
  pthread_t threads[ARETE_MAXIMUM_THREADS];
  pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
  int started = 0;
  pthread_mutex_lock(&gate);
  while (started < wanted && pthread_create(&threads[started], NULL, wait_at, &gate) == 0)
    started++;
  pthread_mutex_unlock(&gate);
  for (int i = 0; i < started; i++)
    pthread_join(threads[i], NULL);
  pthread_mutex_destroy(&gate);
  return started;
}

bool start_threads(context *ctx) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_for_forks);
  ctx->oversubscribed = ctx->threads > 1 && ctx->threads > omp_get_num_procs();
  if (ctx->threads <= last_team) {
    last_team = ctx->threads > 1 ? ctx->threads : last_team;
    return true;
  }
  const int wanted = ctx->threads - last_team, possible = threads_that_start(wanted);
  if (possible < wanted) {
    ctx->threads = last_team + possible / 2;
    if (ctx->execution.threads > 0) {
      ctx->threads = 1;
      return fail(ctx, ARETE_TOO_LARGE,
                  "Threads is %d, and the limits on memory or processes let only %d start. Lower "
                  "Threads, or set it to 0.",
                  ctx->execution.threads, last_team + possible);
    }
  }
  last_team = ctx->threads;
  /* Now, so that their stacks count as used when memory is measured. */
#pragma omp parallel num_threads(ctx->threads)
  {
#pragma omp barrier
  }
  return true;
}
