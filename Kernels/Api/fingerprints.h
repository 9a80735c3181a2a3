/* Hashes that tell how much of a model an earlier call has left valid. */
#ifndef ARETE_FINGERPRINTS_H
#define ARETE_FINGERPRINTS_H

#include "Core/context.h"
#include "arete/elasticity.h"

/* In this order: only equal sizes make the arrays safe to read, and only equal offsets the cells.
 */
typedef enum fingerprint_part {
  OF_SIZES,
  OF_ARRAYS,
  OF_CELLS,
  OF_LOADS,
  OF_FRAME,
  FINGERPRINT_PARTS
} fingerprint_part;

uint64_t fingerprint(context *ctx, const arete_solid *solid,
                     const arete_elasticity_options *options, fingerprint_part part);

#endif
