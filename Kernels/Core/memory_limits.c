#include "Core/memory.h"
#include "arete/ranks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LINE = 512 };

/* The number after `key` at the start of a line, or NaN. */
static double read_number(const char *folder, const char *name, const char *key) {
  char line[2 * LINE];
  snprintf(line, sizeof line, "%s/%s", folder, name);
  FILE *file = fopen(line, "re");
  if (!file)
    return NAN;
  double value = NAN;
  const size_t length = strlen(key);
  while (fgets(line, sizeof line, file))
    if (strncmp(line, key, length) == 0) {
      char *end = NULL;
      const unsigned long long number = strtoull(line + length, &end, 10);
      value = end == line + length ? NAN : (double)number;
      break;
    }
  fclose(file);
  return value;
}

/* A limit may stand on any ancestor of the group, as under Slurm. The page cache is left out of
 * what is in use, because it gives way. */
static double left_in_group(const char *root, char *group, const char *limit,
                            const char *used_key) {
  double left = INFINITY;
  for (;;) {
    char folder[LINE + 32];
    snprintf(folder, sizeof folder, "%s%s", root, group);
    const double allowed = read_number(folder, limit, "");
    if (allowed >= 0)
      left = fmin(left, allowed - fmax(read_number(folder, "memory.stat", used_key), 0));
    char *slash = strrchr(group, '/');
    if (!slash)
      return left;
    *slash = '\0';
  }
}

static double left_in_control_groups(void) {
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file)
    return INFINITY;
  double left = INFINITY;
  char line[LINE];
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\n")] = '\0';
    char *version1 = strstr(line, ":memory:");
    if (strncmp(line, "0::", 3) == 0)
      left = fmin(left, left_in_group("/sys/fs/cgroup", line + 3, "memory.max", "anon "));
    else if (version1)
      left = fmin(left, left_in_group("/sys/fs/cgroup/memory", version1 + strlen(":memory:"),
                                      "memory.limit_in_bytes", "total_rss "));
  }
  fclose(file);
  return left;
}

static double left_under_limit(int resource, const char *used_key) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return INFINITY;
  return (double)limit.rlim_cur - 1024 * fmax(read_number("/proc/self", "status", used_key), 0);
}

static double memory_for_one_of(int processes) {
  /* fmin passes over the NaN of a file that is missing. */
  double left = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  left = fmin(left, 1024 * read_number("/proc", "meminfo", "MemAvailable:"));
  left = fmin(left, left_in_control_groups()) / processes;
  left = fmin(left, left_under_limit(RLIMIT_AS, "VmSize:"));
  left = fmin(left, left_under_limit(RLIMIT_DATA, "VmData:"));
  return fmax(left, 0);
}

double available_memory(void) { return memory_for_one_of(1); }

void measure_memory(context *ctx) {
  const arete_ranks *ranks = ctx->execution.ranks;
  ctx->bytes_available = memory_for_one_of(ranks ? (int)max64(ranks->local_count, 1) : 1);
}

double arete_available_memory(void) { return available_memory(); }
