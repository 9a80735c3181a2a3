#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr and gettid */
#include "sampler.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 64, MOST_TICKS = 1 << 15, NANOSECONDS_A_TICK = 500000, FRAMES = 40 };
/* A trace begins with the handler and the signal's return. */
enum { INTERRUPTED = 2 };

typedef struct sample {
  bool taken, waits, in_region;
  void *function, *caller; /* the innermost places in this program */
} sample;

typedef struct code_range {
  uintptr_t inside, base, first, end;
} code_range;

static code_range program, openmp;
static sample (*samples)[MOST_TICKS];
static timer_t timers[MOST_THREADS];
static int team, ticks;
static int64_t start, ticks_before;

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1000000000 * now.tv_sec + now.tv_nsec;
}

static bool lies_in(const code_range *range, const void *place) {
  return (uintptr_t)place >= range->first && (uintptr_t)place < range->end;
}

static int find_range(struct dl_phdr_info *object, size_t size, void *wanted) {
  (void)size;
  code_range *range = wanted;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const uintptr_t first = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr,
                    end = first + object->dlpi_phdr[i].p_memsz;
    if (range->inside >= first && range->inside < end)
      *range = (code_range){range->inside, object->dlpi_addr, first, end};
  }
  return 0;
}

/* backtrace is safe here once it has been called outside, but it can lose its way in a function
 * that is just aligning its stack for vectors. So it goes on only from within a library. */
static void take_sample(int number, siginfo_t *signal, void *state) {
  (void)number, (void)state;
  const int64_t tick = ticks_before + (nanoseconds() - start) / NANOSECONDS_A_TICK;
  if (tick >= MOST_TICKS)
    return;
  void *frames[FRAMES];
  int depth = backtrace(frames, INTERRUPTED + 1);
  if (depth > INTERRUPTED && !lies_in(&program, frames[INTERRUPTED]))
    depth = backtrace(frames, FRAMES);
  sample own = {.taken = true, .in_region = omp_get_level() > 0};
  for (int k = INTERRUPTED; k < depth; k++) {
    own.waits |= lies_in(&openmp, frames[k]) && !own.function;
    if (lies_in(&program, frames[k]) && !own.caller)
      *(own.function ? &own.caller : &own.function) = frames[k];
  }
  samples[signal->si_value.sival_int][tick] = own;
}

void prepare_sampler(int threads) {
  void *frames[FRAMES];
  backtrace(frames, FRAMES);
  program.inside = (uintptr_t)take_sample;
  openmp.inside = (uintptr_t)dlsym(RTLD_DEFAULT, "omp_get_wtime");
  dl_iterate_phdr(find_range, &program);
  dl_iterate_phdr(find_range, &openmp);
  sigaction(SIGPROF,
            &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  team = threads < MOST_THREADS ? threads : MOST_THREADS;
  ticks = 0;
  free(samples);
  if (!(samples = calloc((size_t)team, sizeof *samples)))
    abort();
}

void sample_threads(bool begins) {
  if (!begins) {
    for (int thread = 0; thread < team; thread++)
      timer_delete(timers[thread]);
    const int64_t reached = ticks_before + (nanoseconds() - start) / NANOSECONDS_A_TICK;
    ticks = reached < MOST_TICKS ? (int)reached : MOST_TICKS;
    return;
  }
  ticks_before = ticks;
  start = nanoseconds();
#pragma omp parallel num_threads(team)
  {
    const int thread = omp_get_thread_num();
    const int64_t first = start + NANOSECONDS_A_TICK / 10;
    struct sigevent event = {
        .sigev_value.sival_int = thread, .sigev_signo = SIGPROF, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    timer_create(CLOCK_MONOTONIC, &event, &timers[thread]);
    timer_settime(
        timers[thread], TIMER_ABSTIME,
        &(struct itimerspec){{0, NANOSECONDS_A_TICK}, {first / 1000000000, first % 1000000000}},
        NULL);
  }
}

/* A thread in a system call takes its signal afterwards, so a gap belongs to the next sample. */
static void fill_gaps(void) {
  for (int thread = 0; thread < team; thread++)
    for (int tick = ticks - 2; tick >= 0; tick--)
      if (!samples[thread][tick].taken)
        samples[thread][tick] = samples[thread][tick + 1];
}

/* That of the only thread that works, or of the first if all wait; else NULL. */
static const sample *serial_sample(int tick) {
  const sample *found = &samples[0][tick];
  int working = 0;
  for (int thread = 0; thread < team; thread++)
    if (samples[thread][tick].taken && !samples[thread][tick].waits) {
      found = &samples[thread][tick];
      working++;
    }
  return (team == 1 ? !found->in_region : working <= 1) ? found : NULL;
}

double serial_share(void) {
  int serial = 0;
  fill_gaps();
  for (int tick = 0; tick < ticks; tick++)
    serial += serial_sample(tick) != NULL;
  return team == 1 ? 2.0 * serial / (ticks + serial) : (double)serial / ticks;
}

void print_functions(bool serial_only, int count) {
  char command[400];
  snprintf(command, sizeof command,
           "addr2line -f -e /proc/%d/exe | paste - - - - | cut -f 1,3 | sed 's/[.?][^\\t]*//g' | "
           "sort | uniq -c | sort -rn | head -n %d | "
           "awk '{ printf \"    %%5.1f %%%% %%s %%s\\n\", 100 * $1 / %d, $2, $3 }'",
           getpid(), count, ticks);
  fflush(stdout);
  fill_gaps();
  FILE *names = popen(command, "we");
  for (int tick = 0; names && tick < ticks; tick++) {
    const sample *own = serial_only ? serial_sample(tick) : &samples[0][tick];
    if (own && own->function)
      fprintf(names, "%tx\n%tx\n", (uintptr_t)own->function - program.base,
              (uintptr_t)own->caller - program.base);
  }
  if (names)
    pclose(names);
}
