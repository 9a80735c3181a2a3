/* Kernels on several ranks, each with a piece of the data. Arete has no transport of its own: the
 * caller supplies three operations, for example over MPI.
 *
 * With execution.ranks set, ridges, boxes, mesh intersections and elasticity are collective: every
 * rank calls them with the same options, also one without data. All then return the same code,
 * error and warnings. The other kernels work on one rank's data, with its share of the machine. */
#ifndef ARETE_RANKS_H
#define ARETE_RANKS_H

#include "arete/core.h"

/* Both sides know both lengths, of which one may be 0. */
typedef struct arete_message {
  int rank; /* never the caller's own */
  const void *sent;
  int64_t sent_bytes;
  void *received;
  int64_t received_bytes;
} arete_message;

typedef enum arete_reduction { ARETE_SUM, ARETE_MINIMUM, ARETE_MAXIMUM } arete_reduction;

/* The callbacks run on the calling thread, and return when their buffers are done with. */
struct arete_ranks {
  int rank, count;
  void *user;
  /* With each other rank at most one message, in any order. */
  void (*exchange)(void *user, const arete_message *messages, int count);
  /* In place. Every rank must get the same bits. */
  void (*reduce)(void *user, double *values, int64_t count, arete_reduction how);
  /* Every rank gets the bytes of rank r at all + start[r]; start has count + 1 entries. */
  void (*gather)(void *user, const void *own, const int64_t *start, void *all);

  /* Optional: arete_share_machines sets them. */
  int local_rank, local_count; /* among the ranks on this machine */
  int threads;                 /* this rank's share of the cores */
};

/* Collective. Finds the ranks that run on one machine, and divides its cores among them. */
ARETE_API arete_code arete_share_machines(arete_ranks *ranks, arete_status *status);

/* Collective. Gives every rank the error of the lowest one whose status has one. A caller that
 * fails on its own between two collective calls calls this in place of the second, and makes no
 * more. It is not needed for a status that is `shared`. */
ARETE_API arete_code arete_agree(const arete_ranks *ranks, arete_status *status);

/* Collective, and also for one rank. Replaces each value by the sum of all that have its key. */
ARETE_API arete_code arete_sum_by_key(const arete_execution *execution, const uint64_t *keys,
                                      int32_t *values, int64_t count, arete_status *status);

/* Collective. Fills each rank's `wanted` part of a grid from the ranks' `own` parts, which may
 * overlap; there a sample of all zeros gives way. `source` holds the samples of `present`, which
 * contains `own`. */
ARETE_API arete_code arete_move_samples(const arete_ranks *ranks, const arete_extent *present,
                                        const arete_extent *own, const void *source,
                                        const arete_extent *wanted, void *target,
                                        int64_t sample_bytes, arete_status *status);

#endif
