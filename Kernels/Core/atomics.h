/* Atomic operations without ordering, for code that runs on threads and on the device. */
#ifndef ARETE_ATOMICS_H
#define ARETE_ATOMICS_H

#include "Core/Simd/isa.h"

#include <stdbool.h>

#ifdef __CUDA_ARCH__

SHARED int32_t load_atomically(const int32_t *place) { return *(const volatile int32_t *)place; }
SHARED void store_atomically(int32_t *place, int32_t value) { *(volatile int32_t *)place = value; }
SHARED int32_t swap_atomically(int32_t *place, int32_t value) { return atomicExch(place, value); }
SHARED void add_atomically(int32_t *place, int32_t value) { atomicAdd(place, value); }
SHARED bool replace_atomically(int32_t *place, int32_t expected, int32_t value) {
  return atomicCAS(place, expected, value) == expected;
}
SHARED void raise_atomically(int32_t *place, int32_t value) {
  if (value > load_atomically(place))
    atomicMax(place, value);
}
SHARED void lower_atomically(uint64_t *place, uint64_t value) {
  if (value < *(volatile uint64_t *)place)
    atomicMin((unsigned long long *)place, value);
}

#else

SHARED int32_t load_atomically(const int32_t *place) {
  return __atomic_load_n(place, __ATOMIC_RELAXED);
}
SHARED void store_atomically(int32_t *place, int32_t value) {
  __atomic_store_n(place, value, __ATOMIC_RELAXED);
}
SHARED int32_t swap_atomically(int32_t *place, int32_t value) {
  return __atomic_exchange_n(place, value, __ATOMIC_RELAXED);
}
SHARED void add_atomically(int32_t *place, int32_t value) {
  __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
}
SHARED bool replace_atomically(int32_t *place, int32_t expected, int32_t value) {
  return __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}
SHARED void raise_atomically(int32_t *place, int32_t value) {
  for (int32_t seen = load_atomically(place); value > seen; seen = load_atomically(place))
    replace_atomically(place, seen, value);
}
SHARED void lower_atomically(uint64_t *place, uint64_t value) {
  uint64_t seen = __atomic_load_n(place, __ATOMIC_RELAXED);
  while (value < seen && !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
}

#endif
#endif
