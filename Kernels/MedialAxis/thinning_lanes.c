#include "MedialAxis/simple_point.h"
#include "MedialAxis/thinning.h"

/* Rows are whole bytes apart, so all nine have their three bits at the same offset. */
static inline uint32_t neighbours_in(const uint8_t *bits, int64_t place, const int64_t stride[3]) {
  const uint8_t *first = bits + ((place - 1 - stride[1] - stride[2]) >> 3);
  uint32_t found = 0;
  for (int row = 0; row < 9; row++) {
    const uint8_t *at = first + row % 3 * (stride[1] >> 3) + row / 3 * (stride[2] >> 3);
    found |= ((uint32_t)(at[0] | at[1] << 8) >> ((place - 1) & 7) & 7) << 3 * row;
  }
  return found & ~(uint32_t)CENTRE;
}

void ISA_NAME(judge_samples)(const thinning_state *state, const int64_t *places, int64_t count,
                             uint32_t *verdicts) {
  const thinning_state own = *state;
  for (int64_t i = 0; i < count; i++) {
    const uint32_t solid = neighbours_in(own.solid, places[i], own.stride);
    const bool is_tip = (solid & (solid - 1)) == 0 && has_cell(own.isthmus, places[i]);
    if (!is_tip && is_simple(solid))
      verdicts[i] = REMOVE | neighbours_in(own.waiting, places[i], own.stride);
    else
      verdicts[i] = is_connected(solid) ? WAIT : WAIT_AS_ISTHMUS;
  }
}
