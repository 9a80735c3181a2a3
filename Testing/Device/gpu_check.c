/* Compares every feature on the device with the CPU, and times real jobs on both. */
#include "Api/Device/self_check.h"
#include "job_timings.h"
#include "solver_timings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Ten million samples, boxes or unknowns. */
enum { LARGE_SIZE = 216 };

static bool check_scenes(const device *found, int size) {
  bool all_agree = true;
  printf("\nSize %-19d %11s %10s %10s  %s\n", size, "difference", "CPU ms", "device ms",
         "iterations: CPU, device");
  for (const scene *own = self_check_scenes; own->name; own++) {
    comparison result;
    if (compare_scene(found, own, size, 0, &result)) {
      printf("%-24s %11.1e %10.1f %10.1f  %d, %d\n", own->name, result.difference,
             1e3 * result.cpu.seconds, 1e3 * result.card.seconds, result.cpu.iterations,
             result.card.iterations);
    } else {
      printf("FAILED %s\n", result.complaint);
      all_agree = false;
    }
    fflush(stdout);
  }
  return all_agree;
}

int main(int count, char **arguments) {
  job_choice jobs = {.fewest_threads = 1};
  for (int option; (option = getopt(count, arguments, "t:p:")) != -1;)
    switch (option) {
    case 't': jobs.fewest_threads = (int)strtol(optarg, NULL, 10); break;
    case 'p': jobs.functions = (int)strtol(optarg, NULL, 10); break;
    default:
      fputs("usage: gpu_check [-t FEWEST_THREADS] [-p PROFILED_FUNCTIONS] [SIZE] [JOB...]\n",
            stderr);
      return 2;
    }
  char reason[256], *end = NULL;
  const long given = optind < count ? strtol(arguments[optind], &end, 10) : 0;
  const bool has_size = end && !*end;
  if (has_size && (given < SELF_CHECK_SIZE || given > 500)) {
    fprintf(stderr, "The size must be from %d to 500.\n", SELF_CHECK_SIZE);
    return 2;
  }
  const int size = has_size ? (int)given : LARGE_SIZE;
  jobs.scale = (double)size / LARGE_SIZE;
  jobs.words = arguments + optind + has_size;
  jobs.word_count = count - optind - has_size;
  const double began = omp_get_wtime();
  const device *found = find_device(reason, sizeof reason);
  if (!found) {
    fprintf(stderr, "%s Nothing was checked.\n", reason);
    return 1;
  }
  const double started = omp_get_wtime(), bandwidth = describe_device();
  printf("Starting it took %.0f ms.\n", 1e3 * (started - began));
  bool passed = true;
  if (jobs.word_count == 0) {
    passed &= check_scenes(found, SELF_CHECK_SIZE);
    passed &= size / 2 <= SELF_CHECK_SIZE || check_scenes(found, size / 2);
    passed &= time_solver_parts(size, bandwidth);
  }
  passed &= time_jobs(&jobs);
  puts(passed ? "\nPassed." : "\nFAILED.");
  return !passed;
}
