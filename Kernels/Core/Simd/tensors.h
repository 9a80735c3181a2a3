/* A vector and a symmetric matrix of the wide type. */
#ifndef ARETE_TENSORS_H
#define ARETE_TENSORS_H

#include "Core/Simd/wide.h"

#include <stdbool.h>

typedef struct real3 {
  real x, y, z;
} real3;

typedef struct symmetric {
  real xx, yy, zz, xy, yz, xz;
} symmetric;

#endif
