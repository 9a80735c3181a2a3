/* Numbers keys in the order in which a list first names them, on all threads. */
#ifndef ARETE_FIRST_USES_H
#define ARETE_FIRST_USES_H

#include "Core/grouping.h"

/* Safe on any thread. -1 stands for no place yet. */
static inline void keep_first_place(int32_t *first, int32_t place) {
  int32_t held = __atomic_load_n(first, __ATOMIC_RELAXED);
  while (
      (uint32_t)place < (uint32_t)held &&
      !__atomic_compare_exchange_n(first, &held, place, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

/* The same for the last place. */
static inline void keep_last_place(int32_t *last, int32_t place) {
  int32_t held = __atomic_load_n(last, __ATOMIC_RELAXED);
  while (place > held && !__atomic_compare_exchange_n(last, &held, place, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
}

/* The number of each key, or -1 if it does not occur. Negative keys are left out. The count must
 * fit 32 bits. */
int32_t *number_by_first_use(context *ctx, const int32_t *keys, int64_t count, int64_t key_count,
                             int32_t *used);

#endif
