#ifndef ARETE_THINNING_H
#define ARETE_THINNING_H

#include "MedialAxis/complex.h"

/* One bit a place. */
typedef struct thinning_state {
  int64_t stride[3];
  uint8_t *solid;
  uint8_t *waiting; /* tested, and to be tested again when a neighbour goes */
  uint8_t *isthmus; /* was once part of a curve, so it stays if it becomes that curve's end */
} thinning_state;

/* Removes each sample or lets it wait, and gives the waiting neighbours of those that went. No two
 * samples that are thinned at the same time may be neighbours. */
typedef void thin_function(const thinning_state *state, const int64_t *places, int64_t count,
                           uint32_t *to_wake);
ISA_DECLARE(thin_function, thin_samples);

#endif
