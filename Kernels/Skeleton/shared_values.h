/* Values and disjoint sets that several threads change, and that end the same in any order. */
#ifndef ARETE_SKELETON_SHARED_VALUES_H
#define ARETE_SKELETON_SHARED_VALUES_H

#include "Core/disjoint_sets.h"

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
/* If it fails, `expected` becomes what was there. */
#define REPLACE(place, expected, value)                                              \
  __atomic_compare_exchange_n(&(place), &(expected), value, false, __ATOMIC_RELAXED, \
                              __ATOMIC_RELAXED)

/* These write only what changes, so that the threads can keep sharing the cache line. */
static inline void raise_flag(bool *flag) {
  if (!LOAD(*flag))
    STORE(*flag, true);
}
static inline void raise_number(int32_t *place, int32_t value) {
  for (int32_t held = LOAD(*place); held < value && !REPLACE(*place, held, value);) {
  }
}
static inline void lower_number(int32_t *place, int32_t value) {
  for (int32_t held = LOAD(*place); held > value && !REPLACE(*place, held, value);) {
  }
}
static inline void raise_word(uint64_t *place, uint64_t value) {
  for (uint64_t held = LOAD(*place); held < value && !REPLACE(*place, held, value);) {
  }
}

/* Any ancestor is a valid parent, so plain stores may shorten the way while sets are joined. */
static inline int32_t shorten_to_root(int32_t *parent, int32_t member) {
  int32_t above = LOAD(parent[member]);
  for (int32_t next; (next = LOAD(parent[above])) != above; member = above, above = next)
    STORE(parent[member], next);
  return above;
}

static inline void join_four(int32_t *parent, const int32_t member[4]) {
  int32_t root[4], lowest = INT32_MAX;
  unsigned apart = 0;
  for (int k = 0; k < 4; k++) {
    root[k] = shorten_to_root(parent, member[k]);
    lowest = root[k] < lowest ? root[k] : lowest;
  }
  for (int k = 0; k < 4; k++)
    apart |= (unsigned)(root[k] != lowest) << k;
  for (; apart; apart &= apart - 1) {
    int32_t own = root[__builtin_ctz(apart)], held = LOAD(parent[own]);
    if (held != lowest && (held != own || !REPLACE(parent[own], held, lowest)))
      join_sets_atomically(parent, own, lowest);
  }
}

/* Once all are joined: makes the root the member's parent, and returns it. */
static inline int32_t settle_member(int32_t *parent, int32_t member) {
  int32_t root = LOAD(parent[LOAD(parent[member])]);
  for (int32_t above; (above = LOAD(parent[root])) != root;)
    root = above;
  STORE(parent[member], root);
  return root;
}

#endif
