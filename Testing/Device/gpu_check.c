/* Compares every feature on the device with the CPU, and times it. An argument replaces the large
 * size. */
#include "Api/Device/self_check.h"
#include "solver_timings.h"

#include <stdio.h>
#include <stdlib.h>

/* Ten million samples, boxes or unknowns. */
enum { LARGE_SIZE = 216 };

static bool check_scenes(int size, double bandwidth) {
  bool all_agree = true;
  printf("\nSize %-19d %11s %10s %10s %10s  %s\n", size, "difference", "CPU ms", "device ms",
         "bandwidth", "iterations: CPU, device");
  for (const scene *own = self_check_scenes; own->name; own++) {
    comparison found;
    if (compare_scene(own, size, 0, &found)) {
      printf("%-24s %11.1e %10.1f %10.1f %9.1f%%  %d, %d\n", own->name, found.difference,
             1e3 * found.cpu.seconds, 1e3 * found.card.seconds,
             100 * found.cpu.least_bytes / found.card.seconds / bandwidth, found.cpu.iterations,
             found.card.iterations);
    } else {
      printf("FAILED %s\n", found.complaint);
      all_agree = false;
    }
    fflush(stdout);
  }
  return all_agree;
}

int main(int count, char **arguments) {
  const int size = count > 1 ? (int)strtol(arguments[1], NULL, 10) : LARGE_SIZE;
  char reason[256];
  if (size < SELF_CHECK_SIZE || size > 500) {
    fprintf(stderr, "The size must be from %d to 500.\n", SELF_CHECK_SIZE);
    return 2;
  }
  if (!find_device(reason, sizeof reason)) {
    fprintf(stderr, "%s Nothing was checked.\n", reason);
    return 1;
  }
  const double bandwidth = describe_device();
  /* The small size also takes the time of starting the GPU. */
  bool passed = check_scenes(SELF_CHECK_SIZE, bandwidth);
  passed &= size == SELF_CHECK_SIZE || check_scenes(size, bandwidth);
  passed &= time_solver_parts(size, bandwidth);
  puts(passed ? "\nPassed." : "\nFAILED.");
  return !passed;
}
