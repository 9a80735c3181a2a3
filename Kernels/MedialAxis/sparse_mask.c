/* A mask of the words within PADDING rows and planes, and MARGIN samples, of an inside sample. */
#include "Core/grouping.h"
#include "MedialAxis/mask.h"

enum { MARGIN = 4, SHIFTS = 2 * PADDING + 1, ROW = 1 << 16, FIRST_WORD = EMPTY_WORD + 2 };

/* A key is a word's row times ROW, plus its number in that row. Those of a list rise. */
typedef struct keys {
  uint32_t *items;
  int64_t count;
} keys;

/* The union of the lists, each moved by so many rows more than the one before. Only counts it if
 * there is no target. */
static int64_t merge_keys(const keys from[SHIFTS], int rows_apart, uint32_t *target) {
  int64_t at[SHIFTS] = {0}, count = 0;
  for (int64_t last = -1;; count++) {
    int64_t least = INT64_MAX;
    for (int k = 0; k < SHIFTS; k++) {
      const int64_t shift = (int64_t)(k - PADDING) * rows_apart * ROW;
      at[k] += at[k] < from[k].count && from[k].items[at[k]] + shift == last;
      if (at[k] < from[k].count)
        least = min64(least, from[k].items[at[k]] + shift);
    }
    if (least == INT64_MAX)
      return count;
    last = least;
    if (target)
      target[count] = (uint32_t)least;
  }
}

static keys merged(context *ctx, const keys from[SHIFTS], int rows_apart) {
  const int64_t count = merge_keys(from, rows_apart, NULL);
  uint32_t *items = NEW(ctx, uint32_t, count);
  return (keys){items, items ? merge_keys(from, rows_apart, items) : 0};
}

static keys words_around_runs(context *ctx, const sample_mask *mask, const list *runs) {
  list own = {0};
  int64_t last = -1;
  for (int64_t i = 0; i < runs->count; i++) {
    const sample_run run = ((const sample_run *)runs->items)[i];
    const int64_t row = (run.y - mask->corner[1]) * ROW,
                  first = row + (run.first - MARGIN - mask->corner[0]) / 32,
                  end = row + (run.end - 1 + MARGIN - mask->corner[0]) / 32 + 1;
    for (int64_t key = max64(first, last + 1); key < end; last = key++)
      PUSH(ctx, &own, uint32_t, (uint32_t)key);
  }
  keys copies[SHIFTS];
  for (int k = 0; k < SHIFTS; k++)
    copies[k] = (keys){own.items, own.count};
  const keys found = merged(ctx, copies, 1);
  release(ctx, own.items);
  return found;
}

/* Those of each plane of the box. */
static keys *choose_words(context *ctx, const sample_mask *mask, const list *runs) {
  const int64_t planes = mask->frame.grid.size[2];
  keys *in_plane = NEW_ZEROED(ctx, keys, mask->size[2] + SHIFTS),
       *chosen = NEW_ZEROED(ctx, keys, mask->size[2]);
  if (!in_plane || !chosen)
    return NULL;
  PARALLEL_TASKS(ctx)
  for (int64_t z = 0; z < planes; z++)
    in_plane[z + SHIFTS - 1] = words_around_runs(ctx, mask, &runs[z]);
  PARALLEL_TASKS(ctx)
  for (int64_t z = 0; z < mask->size[2]; z++)
    chosen[z] = merged(ctx, in_plane + z, 0);
  for (int64_t z = 0; z < planes; z++)
    release(ctx, in_plane[z + SHIFTS - 1].items);
  release(ctx, in_plane);
  return failed(ctx) ? NULL : chosen;
}

static int64_t key_of(const sparse_word *word) { return (int64_t)word->at[1] * ROW + word->at[0]; }

/* The first word of the plane that does not come before the key. */
static int64_t first_word_from(const sample_mask *mask, int64_t key, int64_t z) {
  int64_t low = mask->first_word[z], count = mask->first_word[z + 1] - low;
  for (; count > 1; count -= count / 2)
    low += key_of(&mask->sparse[low + count / 2]) < key ? count / 2 : 0;
  return low + (count > 0 && key_of(&mask->sparse[low]) < key);
}

int64_t find_sparse_word(const sample_mask *mask, int64_t word_x, int64_t y, int64_t z) {
  if (z < 0 || z >= mask->size[2])
    return EMPTY_WORD;
  const int64_t key = y * ROW + word_x, word = first_word_from(mask, key, z);
  return word < mask->first_word[z + 1] && key_of(&mask->sparse[word]) == key ? word : EMPTY_WORD;
}

int64_t place_from(const sample_mask *mask, int64_t word_x, int64_t y, int64_t z) {
  return mask->sparse ? 32 * first_word_from(mask, y * ROW + word_x, z)
                      : 32 * word_x + y * mask->stride[1] + z * mask->stride[2];
}

static void link_word(const sample_mask *mask, int64_t word) {
  sparse_word *own = &mask->sparse[word];
  for (int axis = 1; axis < 3; axis++)
    for (int side = 0; side < 2; side++) {
      const int way = 2 * side - 1;
      own->to[axis - 1][side] =
          (int32_t)(find_sparse_word(mask, own->at[0], own->at[1] + way * (axis == 1),
                                     own->at[2] + way * (axis == 2)) -
                    word);
    }
}

static void set_runs(const sample_mask *mask, const list *runs, int64_t z) {
  for (int64_t i = 0; i < runs->count; i++) {
    const sample_run run = ((const sample_run *)runs->items)[i];
    const int64_t first = place_of_sample(mask, (int64_t[]){run.first, run.y, z}),
                  end = first + run.end - run.first;
    for (int64_t word = first / 32; 32 * word < end; word++)
      mask->index.words[word].bits |=
          ~0U << max64(first - 32 * word, 0) & ~0U >> max64(32 * word + 32 - end, 0);
  }
}

bool build_sparse_mask(context *ctx, const list *runs, sample_mask *mask) {
  const int64_t *samples = mask->frame.grid.size;
  for (int axis = 0; axis < 3; axis++) {
    mask->corner[axis] = axis == 0 ? -32 : -PADDING;
    mask->size[axis] = samples[axis] - 2 * mask->corner[axis];
  }
  mask->stride[0] = 1;
  const int64_t planes = mask->size[2];
  keys *chosen = choose_words(ctx, mask, runs);
  int64_t *first = mask->first_word = NEW(ctx, int64_t, planes + 1);
  if (!chosen || !first)
    return false;
  first[0] = FIRST_WORD;
  for (int64_t z = 0; z < planes; z++)
    first[z + 1] = first[z] + chosen[z].count;
  const int64_t words = first[planes] + 1;
  mask->places = 32 * words;
  if (words > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The shape needs too many samples. Lower Resolution.");
  if (!require_memory(ctx, 3.0 * (double)mask->places, "Lower Resolution.") ||
      !(mask->sparse = NEW_ZEROED(ctx, sparse_word, words)) ||
      !index_create(ctx, &mask->index, mask->places))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t z = 0; z < planes; z++) {
    for (int64_t i = 0; i < chosen[z].count; i++) {
      const uint32_t key = chosen[z].items[i];
      mask->sparse[first[z] + i] =
          (sparse_word){.at = {(uint16_t)(key % ROW), (uint16_t)(key / ROW), (uint16_t)z}};
    }
    release(ctx, chosen[z].items);
  }
  release(ctx, chosen);
  PARALLEL_FOR(ctx)
  for (int64_t word = FIRST_WORD; word < first[planes]; word++)
    link_word(mask, word);
  PARALLEL_TASKS(ctx)
  for (int64_t z = 0; z < samples[2]; z++)
    set_runs(mask, &runs[z], z);
  mask->count = index_finish(ctx, &mask->index);
  return check_mask_size(ctx, mask);
}
