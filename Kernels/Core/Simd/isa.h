/* Run-time choice of the instruction set.
 *
 * A file named *_simd.c is compiled once for each set. It names its entry points with
 * ISA_NAME; a header declares them with ISA_DECLARE; callers pick one with ISA_CALL. */
#ifndef ARETE_ISA_H
#define ARETE_ISA_H

#include <stdint.h>

typedef enum isa { ISA_SCALAR, ISA_BASELINE, ISA_AVX2, ISA_AVX512 } isa;

#define ISA_JOIN_EXPANDED(name, suffix) name##_##suffix
#define ISA_JOIN(name, suffix) ISA_JOIN_EXPANDED(name, suffix)
#define ISA_NAME(name) ISA_JOIN(name, ISA_SUFFIX)

#ifdef __x86_64__
#define ISA_DECLARE(type, name) type name##_scalar, name##_baseline, name##_avx2, name##_avx512
#define ISA_TABLE(name) \
  { &name##_scalar, &name##_baseline, &name##_avx2, &name##_avx512 }
#else
#define ISA_DECLARE(type, name) type name##_scalar, name##_baseline
#define ISA_TABLE(name) \
  { &name##_scalar, &name##_baseline }
#endif
#define ISA_CALL(ctx, name) (((__typeof__(&name##_scalar)[])ISA_TABLE(name))[(ctx)->isa])

/* For a helper that kernel bodies on the device call too. */
#ifdef __CUDACC__
#define SHARED static inline __host__ __device__
#else
#define SHARED static inline
#endif

/* The lanes of the widest set. Arrays that wide loops read are padded by this much. */
enum { MAXIMUM_LANES = 16 };

/* In an array [element / 16][entries][element % 16]. */
SHARED int64_t lane_position(int64_t element, int entry, int entries) {
  return (element / MAXIMUM_LANES * entries + entry) * MAXIMUM_LANES + element % MAXIMUM_LANES;
}

#endif
