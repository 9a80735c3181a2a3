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

/* A verdict is one of these, or REMOVE with the neighbourhood of waiting samples. */
enum { WAIT = 0, WAIT_AS_ISTHMUS = 1 << 28, REMOVE = 1 << 29 };

typedef void judge_function(const thinning_state *state, const int64_t *places, int64_t count,
                            uint32_t *verdicts);
ISA_DECLARE(judge_function, judge_samples);

#endif
