/* Samples go layer by layer. Within a layer they go in eight subfields, by the parity of their
 * coordinates: no two of a subfield are neighbours, so all can be judged at once. */
#include "Core/grouping.h"
#include "MedialAxis/complex.h"

enum { SUBFIELDS = 8, BATCH = 256, MOST_LAYERS = 1 << 15 };
static const double layers_per_unit = 1.5;

typedef struct thinner {
  thinning_state state;
  list pending[SUBFIELDS]; /* of places */
  list to_wake;
} thinner;

typedef struct layers {
  int64_t count;  /* of layers */
  int64_t *start; /* of each subfield of each layer, among the places */
  int64_t *places;
} layers;

/* Gives one part's samples their keys, by rank, and counts those of each key. Marked samples get
 * the one after the last. */
static void count_samples(const cell_complex *self, int64_t first_word, int64_t end_word,
                          int32_t layer_count, int32_t *keys, int64_t *counts) {
  const sample_mask mask = *self->mask;
  const vec3 h = scale3(layers_per_unit, mask.frame.spacing);
  const float step[3] = {(float)h.x, (float)h.y, (float)h.z}, last = (float)(layer_count - 1);
  int32_t rank = mask.index.words[first_word].before;
  for (int64_t word = first_word; word < end_word; word++) {
    if (!mask.index.words[word].bits)
      continue;
    int64_t at[3];
    locate_place(&mask, 32 * word, at);
    const int64_t parity = 2 * (at[1] & 1) + 4 * (at[2] & 1);
    EACH_PLACE (place, word, mask.index.words[word].bits) {
      const reach way = mask.nearest[rank];
      const float x = step[0] * way.at[0], y = step[1] * way.at[1], z = step[2] * way.at[2];
      const float layer = sqrtf(x * x + y * y + z * z);
      const int32_t key = SUBFIELDS * (int32_t)(layer < last ? layer : last) +
                          (int32_t)(parity + (place & 1)),
                    marked = -(self->marked[place] >> CUBE);
      counts[keys[rank++] = (key & ~marked) | (SUBFIELDS * layer_count & marked)]++;
    }
  }
}

static void list_samples(const sample_mask *mask, int64_t first_word, int64_t end_word,
                         const int32_t *keys, int64_t *cursors, int64_t *places) {
  keys += mask->index.words[first_word].before;
  for (int64_t word = first_word; word < end_word; word++)
    EACH_PLACE (place, word, mask->index.words[word].bits) {
      places[cursors[*keys++]++] = place;
    }
}

static bool sort_into_layers(context *ctx, const cell_complex *self, layers *sorted) {
  const sample_mask *mask = self->mask;
  const vec3 h = mask->frame.spacing;
  /* No ball holds more samples than the mask. */
  double deepest = (pow((double)mask->count, 1.0 / mask->frame.dimensions) + 2) * length3(h);
  for (int axis = 0; axis < mask->frame.dimensions; axis++)
    deepest = lesser(deepest, (double)mask->size[axis] * mask->frame.spacing.at[axis] / 2);
  sorted->count = (int64_t)lesser(layers_per_unit * deepest, MOST_LAYERS) + 1;
  const int64_t key_count = SUBFIELDS * sorted->count + 1, words = mask->places / 32,
                parts = min64(4 * (int64_t)ctx->threads, 64);
  int64_t *cursors = NEW_ZEROED(ctx, int64_t, parts * key_count);
  int32_t *keys = NEW(ctx, int32_t, mask->count);
  sorted->start = NEW(ctx, int64_t, key_count + 1);
  sorted->places = NEW(ctx, int64_t, mask->count);
  if (failed(ctx))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t part = 0; part < parts; part++)
    if (keep_going(ctx, 0))
      count_samples(self, words * part / parts, words * (part + 1) / parts, (int32_t)sorted->count,
                    keys, cursors + part * key_count);
  if (failed(ctx))
    return false;
  counts_to_cursors(cursors, parts, key_count, key_count, sorted->start);
  PARALLEL_TASKS(ctx)
  for (int64_t part = 0; part < parts; part++)
    if (keep_going(ctx, 0))
      list_samples(mask, words * part / parts, words * (part + 1) / parts, keys,
                   cursors + part * key_count, sorted->places);
  RELEASE(ctx, cursors, keys);
  return !failed(ctx);
}

/* The lists have room. Their order does not matter, since a subfield is judged all at once. */
static void flush(list *pending, const int64_t *woken, int count) {
  const int64_t at = __atomic_fetch_add(&pending->count, count, __ATOMIC_RELAXED);
  memcpy((int64_t *)pending->items + at, woken, (size_t)count * sizeof *woken);
}

static void wake_neighbours(thinner *self, int subfield, const int64_t *places,
                            const uint32_t *to_wake, int64_t count) {
  int64_t woken[SUBFIELDS][BATCH];
  int held[SUBFIELDS] = {0};
  for (int64_t i = 0; i < count; i++)
    for (uint32_t waiting = to_wake[i]; waiting; waiting &= waiting - 1) {
      const int which = __builtin_ctz(waiting), x = which % 3 - 1, y = which / 3 % 3 - 1,
                z = which / 9 - 1, other = subfield ^ (x & 1) ^ (y & 1) << 1 ^ (z & 1) << 2;
      const int64_t place = place_near(&self->state.mask, places[i], x, y, z);
      const uint8_t bit = (uint8_t)(1 << (place & 7));
      if (__atomic_fetch_and(&self->state.waiting[place >> 3], (uint8_t)~bit, __ATOMIC_RELAXED) &
          bit)
        woken[other][held[other]++] = place;
      if (held[other] == BATCH) {
        flush(&self->pending[other], woken[other], BATCH);
        held[other] = 0;
      }
    }
  for (int other = 0; other < SUBFIELDS; other++)
    if (held[other] > 0)
      flush(&self->pending[other], woken[other], held[other]);
}

static bool thin_subfield(context *ctx, thinner *self, int subfield, const int64_t *places,
                          int64_t count) {
  self->to_wake.count = 0;
  uint32_t *to_wake = APPEND(ctx, &self->to_wake, uint32_t, count);
  if (!to_wake)
    return false;
  int64_t most = 0;
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) reduction(+ : most) if (count > BATCH)
  for (int64_t first = 0; first < count; first += BATCH) {
    const int64_t end = min64(first + BATCH, count);
    ISA_CALL(ctx, thin_samples)(&self->state, places + first, end - first, to_wake + first);
    for (int64_t i = first; i < end; i++)
      most += count_bits(to_wake[i]);
  }
  for (int other = 0; other < SUBFIELDS; other++) {
    list *pending = &self->pending[other];
    if (other != subfield && pending->count + most > pending->capacity &&
        !list_grow(ctx, pending, pending->count + most, sizeof(int64_t)))
      return false;
  }
#pragma omp parallel for schedule(guided) num_threads(team_size(ctx)) if (most > BATCH)
  for (int64_t first = 0; first < (most > 0 ? count : 0); first += BATCH)
    wake_neighbours(self, subfield, places + first, to_wake + first, min64(BATCH, count - first));
  return true;
}

static bool thin_layer(context *ctx, thinner *self, const layers *sorted, int64_t layer) {
  for (int subfield = 0; subfield < SUBFIELDS; subfield++) {
    const int64_t *start = sorted->start + SUBFIELDS * layer + subfield;
    if (!thin_subfield(ctx, self, subfield, sorted->places + start[0], start[1] - start[0]))
      return false;
  }
  for (int subfield = 0, idle = 0; idle < SUBFIELDS; subfield = (subfield + 1) % SUBFIELDS) {
    list *pending = &self->pending[subfield];
    idle = pending->count ? 0 : idle + 1;
    if (!thin_subfield(ctx, self, subfield, pending->items, pending->count))
      return false;
    pending->count = 0;
  }
  return true;
}

static uint32_t solid_word(const uint8_t *solid, int64_t word) {
  const uint8_t *four = solid + 4 * word;
  return four[0] | four[1] << 8 | four[2] << 16 | (uint32_t)four[3] << 24;
}

/* A cube brings the cells of its boundary, which lie at its own place and the seven beyond. */
static void add_cubes(const cell_complex *self, const uint8_t *solid, int64_t word) {
  static const uint8_t cells_at_corner[8] = {0xff, 0x55, 0x33, 0x11, 0x0f, 0x05, 0x03, 0x01};
  EACH_PLACE (place, word, solid_word(solid, word)) {
    self->marked[place] |= CUBE_BIT;
  }
  for (int corner = 0; corner < 8; corner += 2) {
    const int64_t before =
        place_near(self->mask, 32 * word, 0, -(corner >> 1 & 1), -(corner >> 2)) / 32;
    const uint32_t bits = solid_word(solid, before),
                   shifted = bits << 1 | solid[4 * before - 1] >> 7;
    EACH_PLACE (place, word, bits | shifted) {
      self->present[place] |=
          (uint8_t)((bits >> (place & 31) & 1) * cells_at_corner[corner] |
                    (shifted >> (place & 31) & 1) * cells_at_corner[corner + 1]);
    }
  }
}

bool thin_mask(context *ctx, cell_complex *self) {
  const sample_mask *mask = self->mask;
  const int64_t bytes = mask->places / 8;
  thinner work = {.state = {*mask, NEW(ctx, uint8_t, bytes), NEW_ZEROED(ctx, uint8_t, bytes),
                            NEW_ZEROED(ctx, uint8_t, bytes)}};
  layers sorted = {0};
  if (failed(ctx) || !sort_into_layers(ctx, self, &sorted))
    return false;
  FOR_EACH_ITEM (ctx, mask->places / 32, word)
    memcpy(work.state.solid + 4 * word, &(uint32_t){htole32(mask->index.words[word].bits)}, 4);
  int64_t largest = 0;
  for (int64_t key = 0; key < SUBFIELDS * sorted.count; key++)
    largest = max64(largest, sorted.start[key + 1] - sorted.start[key]);
  if (!list_grow(ctx, &work.to_wake, largest, sizeof(uint32_t)))
    return false;
  const double total = (double)sorted.start[SUBFIELDS * sorted.count] + 1;
  for (int64_t layer = 0; layer < sorted.count; layer++)
    if (!thin_layer(ctx, &work, &sorted, layer) ||
        !keep_going(ctx, (double)sorted.start[SUBFIELDS * layer + 1] / total))
      return false;
  RELEASE(ctx, sorted.places, work.to_wake.items, work.state.waiting, work.state.isthmus);
  for (int subfield = 0; subfield < SUBFIELDS; subfield++)
    release(ctx, work.pending[subfield].items);
  self->present = NEW_ZEROED(ctx, uint8_t, mask->places);
  if (!self->present)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t word = plane_start(mask, PADDING) / 32; word < mask->places / 32; word++)
    add_cubes(self, work.state.solid, word);
  release(ctx, work.state.solid);
  return true;
}
