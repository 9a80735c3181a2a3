/* What a coarse level says in place of the finer ones: inside a thick structure, its gradient and
 * curvature. They come with a weight, and are multiplied by it. Blending derivatives, and not
 * images, keeps a change of the weight from looking like a ridge. */
#ifndef ARETE_THICK_DERIVATIVES_H
#define ARETE_THICK_DERIVATIVES_H

#include "Core/Simd/isa.h"

/* Two numbers share a word, as the upper halves of floats. */
enum { THICK_WEIGHT, THICK_SIGMA, THICK_GRADIENT, THICK_CURVATURE = 5, THICK_WORDS = 6 };

typedef struct thick_derivatives {
  /* For each row, its place among those that are kept. Place 0 has only zeros. NULL: none is. */
  const int32_t *place_of_row;
  const int32_t *words; /* [place][word][pitch] */
  int64_t pitch, rows_in_plane;
  int shift[3];      /* from the finer grid's samples to these */
  int64_t origin[3]; /* of the finer grid's first sample, from the first of these */
} thick_derivatives;

#endif
