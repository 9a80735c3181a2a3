#include "Core/control_groups.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE = 512 };

/* The first `count` whole numbers after the key; NaN for "max", and for those that are missing. */
static void read_numbers(const char *folder, const char *name, const char *key, double *values,
                         int count) {
  char line[3 * LINE];
  snprintf(line, sizeof line, "%s/%s", folder, name);
  FILE *file = fopen(line, "re");
  char *next = NULL;
  while (file && !next && fgets(line, sizeof line, file))
    next = strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
  for (int i = 0; i < count; i++) {
    char *end = NULL;
    const long long number = next ? strtoll(next, &end, 10) : 0;
    values[i] = end == next ? NAN : (double)number;
    next = end;
  }
  if (file)
    fclose(file);
}

double number_in_file(const char *folder, const char *name, const char *key) {
  double value;
  read_numbers(folder, name, key, &value, 1);
  return value;
}

typedef double limit_reader(const char *folder, bool version_1);

/* The page cache gives way, so it does not count as used. Files in /dev/shm do not. */
static double memory_left_in(const char *folder, bool version_1) {
  const double allowed =
      number_in_file(folder, version_1 ? "memory.limit_in_bytes" : "memory.max", "");
  if (isnan(allowed))
    return INFINITY;
  return allowed -
         fmax(number_in_file(folder, "memory.stat", version_1 ? "total_rss " : "anon "), 0) -
         fmax(number_in_file(folder, "memory.stat", version_1 ? "total_shmem " : "shmem "), 0);
}

static double cores_allowed_in(const char *folder, bool version_1) {
  double quota[2];
  read_numbers(folder, version_1 ? "cpu.cfs_quota_us" : "cpu.max", "", quota, 2);
  if (!(quota[0] > 0))
    return INFINITY;
  return quota[0] / (version_1 ? number_in_file(folder, "cpu.cfs_period_us", "") : quota[1]);
}

static bool lists(const char *controllers, const char *wanted) {
  char all[LINE + 2], one[32];
  snprintf(all, sizeof all, ",%s,", controllers);
  snprintf(one, sizeof one, ",%s,", wanted);
  return strstr(all, one);
}

/* A limit may stand on any ancestor of the group, as under Slurm. */
static double tightest_limit(const char *root, const char *controller, limit_reader *read) {
  char line[LINE], folder[2 * LINE];
  snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
  FILE *file = fopen(folder, "re");
  double least = INFINITY;
  while (file && fgets(line, sizeof line, file)) {
    line[strcspn(line, "\n")] = '\0';
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group)
      continue;
    *group++ = '\0';
    const bool version_1 = *controllers;
    for (char *end = strchr(group, '\0'); end && (!version_1 || lists(controllers, controller));
         end = strrchr(group, '/')) {
      *end = '\0';
      snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, version_1 ? controller : "",
               group);
      least = fmin(least, read(folder, version_1));
    }
  }
  if (file)
    fclose(file);
  return least;
}

double memory_left_in_groups(const char *root) {
  return tightest_limit(root, "memory", memory_left_in);
}

double cores_allowed_in_groups(const char *root) {
  return tightest_limit(root, "cpu", cores_allowed_in);
}
