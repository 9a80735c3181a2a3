/* Connected regions, as sets of runs along x. Samples that share a corner are joined. */
#include "Core/disjoint_sets.h"
#include "MedialAxis/complex.h"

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

/* ---- The voids between the faces of a complex ---- */

/* A bit for each voxel of the word that has a face on its low side. */
static uint32_t faces_across(const cell_complex *cells, int64_t word, int axis) {
  uint32_t bits = 0;
  EACH_PLACE_BETWEEN (place, cells, 1U << (CUBE ^ 1 << axis), 32 * word, 32 * word + 32)
    bits |= 1U << (place & 31);
  return bits;
}

static bool continues_row(const sample_mask *mask, int64_t word) {
  if (!mask->sparse || word == 0)
    return word > 0;
  const uint16_t *own = mask->sparse[word].at, *last = mask->sparse[word - 1].at;
  return own[0] == last[0] + 1 && own[1] == last[1] && own[2] == last[2];
}

/* Two runs need joining only where one of them, or an opening between them, begins. */
static void join_to_word_below(const cell_complex *cells, const mask_pieces *self, int64_t word,
                               int axis) {
  const int64_t below = place_beside(cells->mask, 32 * word, axis, -1) / 32;
  if (below < 0 || (cells->mask->sparse && (below == EMPTY_WORD || below == word)))
    return;
  const uint32_t closed = faces_across(cells, word, axis);
  const uint32_t begins =
      1 | closed << 1 | self->starts.words[word].bits | self->starts.words[below].bits;
  EACH_PLACE (place, word, begins & ~closed) {
    join_sets_atomically(self->of_run, run_at(self, place),
                         run_at(self, 32 * below + (place & 31)));
  }
}

bool find_voids(context *ctx, const cell_complex *cells, mask_pieces *self) {
  const int64_t words = cells->mask->places / 32;
  if (!index_create(ctx, &self->starts, cells->mask->places))
    return false;
  FOR_EACH_ITEM (ctx, words, word)
    self->starts.words[word].bits =
        faces_across(cells, word, 0) | !continues_row(cells->mask, word);
  if (!(self->of_run = new_sets(ctx, index_finish(ctx, &self->starts))))
    return false;
  FOR_EACH_ITEM (ctx, words, word)
    for (int axis = 1; axis < 3; axis++)
      join_to_word_below(cells, self, word, axis);
  return true;
}

bool join_voids_at(const cell_complex *cells, const mask_pieces *voids, int64_t face) {
  const int64_t place = face >> 3,
                below = place_beside(cells->mask, place, __builtin_ctz((unsigned)~face), -1);
  const int32_t a = find_set(voids->of_run, run_at(voids, place)),
                b = find_set(voids->of_run, run_at(voids, below));
  join_sets(voids->of_run, a, b);
  return a != b;
}
