#include "Core/threads.h"

#include <pthread.h>

/* OpenMP keeps the last team of each calling thread. */
static _Thread_local int last_team = 1;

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
