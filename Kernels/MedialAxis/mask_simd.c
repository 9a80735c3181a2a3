#include "MedialAxis/mask.h"

void ISA_NAME(pack_inside)(const double *values, int64_t words, double lowest, double highest,
                           uint32_t *bits) {
  for (int64_t word = 0; word < words; word++) {
    uint64_t packed = 0;
#pragma omp simd reduction(| : packed)
    for (uint64_t i = 0; i < 32; i++)
      packed |= (uint64_t)((values[32 * word + i] >= lowest) & (values[32 * word + i] <= highest))
                << i;
    bits[word] = (uint32_t)packed;
  }
}
