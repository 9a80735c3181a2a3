/* Divides a machine among its ranks. Each core goes in equal shares to the ranks that may run on
 * it, which is right whether the launcher has bound them to cores, to sockets or not at all. */
#define _GNU_SOURCE /* NOLINT: the C library's switch for sched_getaffinity */
#include "Parallel/Ranks/team.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

typedef struct seat {
  char machine[256];
  cpu_set_t cores;
} seat;

/* An OpenMP runtime that binds its threads has narrowed the calling one to its first place. */
static void find_cores(cpu_set_t *cores) {
  if (sched_getaffinity(0, sizeof *cores, cores) != 0)
    for (int core = 0; core < omp_get_num_procs() && core < CPU_SETSIZE; core++)
      CPU_SET(core, cores);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int ids[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count <= CPU_SETSIZE)
      omp_get_place_proc_ids(place, ids);
    for (int i = 0; count <= CPU_SETSIZE && i < count; i++)
      CPU_SET(ids[i], cores);
  }
}

static void take_share(const seat *seats, arete_ranks *ranks) {
  const seat *own = &seats[ranks->rank];
  int users[CPU_SETSIZE] = {0};
  ranks->local_rank = ranks->local_count = 0;
  for (int rank = 0; rank < ranks->count; rank++) {
    if (strcmp(seats[rank].machine, own->machine) != 0)
      continue;
    ranks->local_rank += rank < ranks->rank;
    ranks->local_count++;
    for (int core = 0; core < CPU_SETSIZE; core++)
      users[core] += CPU_ISSET(core, &seats[rank].cores) != 0;
  }
  double share = 1e-6;
  for (int core = 0; core < CPU_SETSIZE; core++)
    share += CPU_ISSET(core, &own->cores) ? 1.0 / users[core] : 0;
  ranks->threads = (int)greater(share, 1);
}

void share_machines(context *ctx, arete_ranks *ranks) {
  seat own = {0};
  list seats;
  gethostname(own.machine, sizeof own.machine - 1);
  find_cores(&own.cores);
  if (gather_items(ctx, &own, 1, sizeof own, &seats))
    take_share(seats.items, ranks);
}
