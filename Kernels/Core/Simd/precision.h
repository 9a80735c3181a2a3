/* Loops that exist in float and in double.
 *
 * They stand in a header over `scalar` and `real`, which two *_simd.c files include: one of them
 * defines WIDE_DOUBLE first. */
#ifndef ARETE_PRECISION_H
#define ARETE_PRECISION_H

#include "Core/Simd/isa.h"

#include <stddef.h>

typedef enum precision { SINGLE, DOUBLE } precision;

static inline size_t bytes_of(precision kind) {
  return kind == SINGLE ? sizeof(float) : sizeof(double);
}

#ifdef WIDE_DOUBLE
#define IN_PRECISION(name) name##_double
#define PRECISION_NAME(name) ISA_NAME(name##_double)
#define OWN_PRECISION DOUBLE
#else
#define IN_PRECISION(name) name##_single
#define PRECISION_NAME(name) ISA_NAME(name##_single)
#define OWN_PRECISION SINGLE
#endif

#define PRECISION_DECLARE(type, name) \
  ISA_DECLARE(type, name##_single);   \
  ISA_DECLARE(type, name##_double)
#define PRECISION_TABLE(name) \
  { ISA_TABLE(name##_single), ISA_TABLE(name##_double) }
#define PRECISION_CALL(ctx, kind, name) \
  ((kind) == SINGLE ? ISA_CALL(ctx, name##_single) : ISA_CALL(ctx, name##_double))

#endif
