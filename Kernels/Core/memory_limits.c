#include "Core/control_groups.h"
#include "Core/memory.h"

#include <sys/resource.h>
#include <unistd.h>

static double left_under_limit(int resource, const char *used_key) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return INFINITY;
  return (double)limit.rlim_cur - 1024 * fmax(number_in_file("/proc/self", "status", used_key), 0);
}

static double memory_for_one_of(int processes) {
  /* fmin passes over the NaN of a file that is missing. */
  double left = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  left = fmin(left, 1024 * number_in_file("/proc", "meminfo", "MemAvailable:"));
  left = fmin(left, memory_left_in_groups("")) / processes;
  left = fmin(left, left_under_limit(RLIMIT_AS, "VmSize:"));
  left = fmin(left, left_under_limit(RLIMIT_DATA, "VmData:"));
  return fmax(left, 0);
}

void measure_memory(context *ctx) { ctx->bytes_available = memory_for_one_of(ctx->processes); }

double arete_available_memory(void) { return memory_for_one_of(1); }
