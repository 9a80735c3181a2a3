/* Samples go layer by layer. Within a layer they go in eight subfields, by the parity of their
 * coordinates: no two of a subfield are neighbours, so all can be judged at once. */
#include "Core/grouping.h"
#include "MedialAxis/complex.h"

enum { SUBFIELDS = 8, BATCH = 512, MOST_LAYERS = 1 << 15 };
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

static bool wake_neighbours(context *ctx, thinner *self, int subfield, int64_t place,
                            uint32_t waiting) {
  for (; waiting; waiting &= waiting - 1) {
    const int which = __builtin_ctz(waiting), x = which % 3 - 1, y = which / 3 % 3 - 1,
              z = which / 9 - 1;
    const int64_t neighbour = place_near(&self->state.mask, place, x, y, z);
    if (!has_cell(self->state.waiting, neighbour))
      continue;
    clear_cell(self->state.waiting, neighbour);
    if (!PUSH(ctx, &self->pending[subfield ^ (x & 1) ^ (y & 1) << 1 ^ (z & 1) << 2], int64_t,
              neighbour))
      return false;
  }
  return true;
}

static bool thin_subfield(context *ctx, thinner *self, int subfield, const int64_t *places,
                          int64_t count) {
  self->to_wake.count = 0;
  uint32_t *to_wake = APPEND(ctx, &self->to_wake, uint32_t, count);
  if (!to_wake)
    return false;
#pragma omp parallel for num_threads(team_size(ctx)) if (count > BATCH)
  for (int64_t first = 0; first < count; first += BATCH)
    ISA_CALL(ctx, thin_samples)
  (&self->state, places + first, min64(BATCH, count - first), to_wake + first);
  for (int64_t i = 0; i < count; i++)
    if (to_wake[i] && !wake_neighbours(ctx, self, subfield, places[i], to_wake[i]))
      return false;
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

/* A cube brings the cells of its boundary, which lie at its own place and the seven beyond. */
static void add_cubes(const cell_complex *self, const uint8_t *solid) {
  static const uint8_t cells_at_corner[8] = {0xff, 0x55, 0x33, 0x11, 0x0f, 0x05, 0x03, 0x01};
  for (int64_t word = 0; word < self->mask->places / 32; word++) {
    const uint8_t *four = solid + 4 * word;
    EACH_PLACE (place, word, four[0] | four[1] << 8 | four[2] << 16 | (uint32_t)four[3] << 24) {
      self->marked[place] |= CUBE_BIT;
      for (int corner = 0; corner < 8; corner++)
        self->present[corner_place(self->mask, place, corner)] |= cells_at_corner[corner];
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
  for (int64_t byte = 0; byte < bytes; byte++)
    work.state.solid[byte] = (uint8_t)(mask->index.words[byte / 4].bits >> 8 * (byte % 4));
  const double total = (double)sorted.start[SUBFIELDS * sorted.count] + 1;
  for (int64_t layer = 0; layer < sorted.count; layer++)
    if (!thin_layer(ctx, &work, &sorted, layer) ||
        !keep_going(ctx, (double)sorted.start[SUBFIELDS * layer + 1] / total))
      return false;
  RELEASE(ctx, sorted.places, work.to_wake.items, work.state.waiting, work.state.isthmus);
  self->present = NEW_ZEROED(ctx, uint8_t, mask->places);
  if (self->present)
    add_cubes(self, work.state.solid);
  release(ctx, work.state.solid);
  return self->present;
}
