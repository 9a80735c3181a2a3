/* Samples that share a corner are joined. */
#include "Core/disjoint_sets.h"
#include "MedialAxis/mask.h"

static uint32_t run_starts(const index_word *words, int64_t word) {
  return words[word].bits ? words[word].bits & ~(words[word].bits << 1 | words[word - 1].bits >> 31)
                          : 0;
}

static void join_earlier_rows(const sample_mask *mask, const mask_pieces *self, int64_t word) {
  const index_word *words = mask->index.words;
  for (int row = 0; row < 4; row++) {
    const int64_t other = place_near(mask, 32 * word, 0, row % 3 - 1, row / 3 - 1) / 32;
    const uint32_t bits = words[other].bits,
                   beside[3] = {bits << 1 | words[other - 1].bits >> 31, bits,
                                bits >> 1 | words[other + 1].bits << 31};
    for (int x = -1; x <= 1; x++) {
      const uint32_t touching = words[word].bits & beside[x + 1];
      EACH_PLACE (place, word, touching & ~(touching << 1)) {
        join_sets_atomically(self->of_run, run_at(self, place),
                             run_at(self, place + 32 * (other - word) + x));
      }
    }
  }
}

bool find_pieces(context *ctx, const sample_mask *mask, mask_pieces *self) {
  if (!index_create(ctx, &self->starts, mask->places))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < mask->places / 32; word++)
    self->starts.words[word].bits = run_starts(mask->index.words, word);
  const int64_t runs = index_finish(ctx, &self->starts);
  if (!(self->of_run = new_sets(ctx, runs)))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < mask->places / 32; word++)
    if (mask->index.words[word].bits)
      join_earlier_rows(mask, self, word);
  self->count = number_sets(ctx, self->of_run, runs);
  return !failed(ctx);
}

/* A piece stops counting once it is large enough, so threads do not contend for its counter. */
static void count_run(const sample_mask *mask, int64_t start, double enough, int32_t *count) {
  if (__atomic_load_n(count, __ATOMIC_RELAXED) >= enough)
    return;
  int32_t length = 1;
  while (index_has(&mask->index, start + length))
    length++;
  __atomic_fetch_add(count, length, __ATOMIC_RELAXED);
}

bool remove_specks(context *ctx, sample_mask *mask, double least_volume) {
  index_word *words = mask->index.words;
  const int64_t word_count = mask->places / 32;
  double enough = least_volume * (1 - 1e-12);
  for (int axis = 0; axis < mask->frame.dimensions; axis++)
    enough /= grid_spacing(&mask->frame.grid, axis);
  mask_pieces pieces;
  int32_t *count = find_pieces(ctx, mask, &pieces) ? NEW_ZEROED(ctx, int32_t, pieces.count) : NULL;
  if (!count)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < word_count; word++)
    EACH_PLACE (start, word, pieces.starts.words[word].bits) {
      count_run(mask, start, enough, &count[piece_at(&pieces, start)]);
    }
  PARALLEL_FOR(ctx)
  for (int64_t word = 0; word < word_count; word++)
    EACH_PLACE (place, word, words[word].bits) {
      if (count[piece_at(&pieces, place)] < enough)
        index_unmark(&mask->index, place);
    }
  mask->count = index_finish(ctx, &mask->index);
  RELEASE(ctx, count, pieces.of_run, pieces.starts.words);
  return true;
}
