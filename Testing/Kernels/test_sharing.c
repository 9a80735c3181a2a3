/* The machine's limits, from files as Linux writes them, and its other users. */
#include "Core/control_groups.h"
#include "Core/threads.h"
#include "support.h"

#include <stdio.h>
#include <sys/stat.h>

static const char root[] = "control-groups-XXXXXX";

typedef struct entry {
  const char *path, *text; /* a folder if there is no text */
} entry;

static void read_limits(const entry *entries, int count, double *cores, double *memory) {
  char folder[sizeof root], path[256];
  expect(mkdtemp(memcpy(folder, root, sizeof root)));
  for (int i = 0; i < count; i++) {
    snprintf(path, sizeof path, "%s/%s", folder, entries[i].path);
    FILE *file = entries[i].text ? fopen(path, "we") : NULL;
    expect(file ? (fputs(entries[i].text, file), fclose(file) == 0) : mkdir(path, 0700) == 0);
  }
  *cores = cores_allowed_in_groups(folder);
  *memory = memory_left_in_groups(folder);
  while (count-- > 0) {
    snprintf(path, sizeof path, "%s/%s", folder, entries[count].path);
    remove(path);
  }
  remove(folder);
}

#define FOLDERS \
  {"proc", 0}, {"proc/self", 0}, {"sys", 0}, {"sys/fs", 0}, { "sys/fs/cgroup", 0 }

static void the_tightest_ancestor_limits_cores_and_memory(NO_STATE) {
  const entry files[] = {
      FOLDERS,
      {"proc/self/cgroup", "0::/job/step\n"},
      {"sys/fs/cgroup/job", 0},
      {"sys/fs/cgroup/job/cpu.max", "250000 100000\n"},
      {"sys/fs/cgroup/job/memory.max", "9000\n"},
      {"sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 7000\nshmem 500\nshmem_thp 100\n"},
      {"sys/fs/cgroup/job/step", 0},
      {"sys/fs/cgroup/job/step/cpu.max", "max 100000\n"},
      {"sys/fs/cgroup/job/step/memory.max", "max\n"}};
  double cores, memory;
  read_limits(files, COUNT_OF(files), &cores, &memory);
  expect(cores == 2.5 && memory == 7500);
  read_limits(files, 7, &cores, &memory);
  expect(isinf(cores) && isinf(memory));
}

static void version_1_has_a_tree_for_each_limit(NO_STATE) {
  const entry files[] = {
      FOLDERS,
      {"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a\n"},
      {"sys/fs/cgroup/cpu", 0},
      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n"},
      {"sys/fs/cgroup/memory", 0},
      {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n"},
      {"sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 2000\ntotal_shmem 300\n"}};
  double cores, memory;
  read_limits(files, COUNT_OF(files), &cores, &memory);
  expect(cores == 3 && memory == 6700);
}

/* The share of a minute for which the team has more threads than there are free cores. */
static double crowded_share(contention *team_state, double start, int cores, int busy) {
  enum { STEPS = 6000 };
  int crowded = 0;
  for (int step = 0; step < STEPS; step++) {
    const int team = cores - team_state->yielded, excess = team + busy - cores;
    crowded += excess > 0;
    note_waiting(team_state, start + 0.01 * step, excess > 0 ? 0.5 * excess : 0, team);
  }
  return (double)crowded / STEPS;
}

static void the_team_makes_room_for_busy_processes_and_takes_it_back(NO_STATE) {
  for (int busy = 1; busy <= 8; busy *= 2) {
    contention kept = {0};
    expect(crowded_share(&kept, 0, 16, busy) < 0.06);
    expect(kept.yielded <= busy);
    crowded_share(&kept, 60, 16, 0);
    expect(kept.yielded == 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_tightest_ancestor_limits_cores_and_memory),
      cmocka_unit_test(version_1_has_a_tree_for_each_limit),
      cmocka_unit_test(the_team_makes_room_for_busy_processes_and_takes_it_back)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
