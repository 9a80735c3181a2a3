/* Union-find. A set's root is its smallest member, so it does not depend on the order of joins. */
#ifndef ARETE_DISJOINT_SETS_H
#define ARETE_DISJOINT_SETS_H

#include "Core/atomics.h"
#include "Core/memory.h"

int32_t *new_sets(context *ctx, int64_t count);

static inline int32_t find_set(int32_t *parent, int32_t member) {
  while (parent[member] != member) {
    parent[member] = parent[parent[member]];
    member = parent[member];
  }
  return member;
}

static inline void join_sets(int32_t *parent, int32_t a, int32_t b) {
  a = find_set(parent, a);
  b = find_set(parent, b);
  if (a < b)
    parent[b] = a;
  else
    parent[a] = b;
}

/* These two are safe on any thread, and on the device. */
SHARED int32_t find_set_atomically(int32_t *parent, int32_t member) {
  for (;;) {
    const int32_t above = load_atomically(&parent[member]), next = load_atomically(&parent[above]);
    if (next == above)
      return above;
    replace_atomically(&parent[member], above, next);
    member = next;
  }
}

SHARED void join_sets_atomically(int32_t *parent, int32_t a, int32_t b) {
  for (;;) {
    a = find_set_atomically(parent, a);
    b = find_set_atomically(parent, b);
    const int32_t later = a > b ? a : b;
    if (a == b || replace_atomically(&parent[later], later, a > b ? b : a))
      return;
  }
}

/* Replaces each entry by its set's root. */
void flatten_sets(context *ctx, int32_t *parent, int64_t count);

/* Replaces each entry by the number of its set, in order of first members. Returns how many. An
 * entry of -1 belongs to none, and stays. */
int32_t number_sets(context *ctx, int32_t *parent, int64_t count);

#endif
