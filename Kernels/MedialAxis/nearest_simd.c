/* The feature transform, one axis after the other, on each run of inside samples: the outside
 * samples at its two ends hide all that lies behind them. */
#include "Core/Simd/wide.h"
#include "MedialAxis/mask.h"

/* Up to this length, trying every site beats the envelope of parabolas, which branches. */
enum { SHORT_RUN = 64 };

static void transform_row_run(const sample_mask *mask, int64_t start) {
  const index_word *word = &mask->index.words[start >> 5];
  int length = -(int)(start & 31);
  uint32_t outside = ~word->bits & ~0U << (start & 31);
  for (; !outside; length += 32)
    outside = ~(++word)->bits;
  length += __builtin_ctz(outside);
  reach *nearest = mask->nearest + index_rank(&mask->index, start);
  for (int i = 0; i < length; i++)
    nearest[i] = (reach){{(int16_t)(i + 1 <= length - i ? -i - 1 : length - i), 0, 0}};
}

INLINE void try_every_site(const float *squared, int32_t length, float step2, int32_t *site) {
  for (int32_t first = 1; first + 1 < length; first += LANES) {
    real at, least = splat(INFINITY), best = splat(0);
    for (int lane = 0; lane < LANES; lane++)
      LANE(at, lane) = (float)(first + lane);
    for (int32_t p = 0; p < length; p++) {
      const real value = squared[p] + step2 * ((at - (float)p) * (at - (float)p));
      best = choose(value < least, splat((float)p), best);
      least = real_min(value, least);
    }
    for (int lane = 0; lane < LANES; lane++)
      site[first + lane] = (int32_t)LANE(best, lane);
  }
}

INLINE void transform_run(const sample_mask *mask, int axis, int64_t start, run_buffers own) {
  const float step_y = (float)mask->frame.spacing.y, step_x = (float)mask->frame.spacing.x;
  int32_t length = 1;
  for (int64_t place = start; index_has(&mask->index, place);
       place = place_beside(mask, place, axis, 1), length++) {
    own.rank[length] = index_rank(&mask->index, place);
    own.before[length] = mask->nearest[own.rank[length]];
    const float x = step_x * own.before[length].at[0], y = step_y * own.before[length].at[1];
    own.squared[length] = x * x + y * y;
  }
  own.before[0] = own.before[length] = (reach){{0, 0, 0}};
  own.squared[0] = own.squared[length] = 0;
  const double step2 = mask->frame.spacing.at[axis] * mask->frame.spacing.at[axis];
  if (length <= SHORT_RUN)
    try_every_site(own.squared, length + 1, (float)step2, own.site);
  else
    find_lowest_parabolas(own.squared, length + 1, step2, own.hull, own.site);
  for (int32_t i = 1; i < length; i++) {
    reach *nearest = &mask->nearest[own.rank[i]];
    *nearest = own.before[own.site[i]];
    nearest->at[axis] = (int16_t)(own.site[i] - i);
  }
}

INLINE void transform_words(const sample_mask mask, int axis, int64_t first, int64_t end,
                            run_buffers own) {
  const index_word *words = mask.index.words;
  for (int64_t word = first; word < end; word++) {
    if (!words[word].bits)
      continue;
    const uint32_t behind = axis <= 0 ? words[word].bits << 1 | words[word - 1].bits >> 31
                                      : words[place_beside(&mask, 32 * word, axis, -1) / 32].bits;
    EACH_PLACE (start, word, words[word].bits & ~behind) {
      if (axis <= 0)
        transform_row_run(&mask, start);
      else
        transform_run(&mask, axis, start, own);
    }
  }
}

void ISA_NAME(transform_runs)(const sample_mask *shared, int axis, int64_t first, int64_t end,
                              run_buffers own) {
  if (shared->sparse)
    transform_words(*shared, axis, first, end, own);
  else
    transform_words(full_mask(shared), axis, first, end, own);
}
