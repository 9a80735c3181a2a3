#include "MedialAxis/fronts.h"

enum { WORTH_THREADS = 256, COLOURS = 4, MOST_SLABS = 1024, WORDS_FOR_BANDS = 1 << 17 };
/* Enough for 64 threads on each colour. */
enum { TILES = 64 * COLOURS };
/* In samples; a word is never cut. */
static const int64_t least_side[3] = {32, 8, 8};

typedef struct cut {
  int axis;
  int64_t side, count;
} cut;

static cut cut_along(const sample_mask *mask, int axis, int64_t most) {
  const int64_t side =
      least_side[axis] * divide_up(divide_up(mask->size[axis], least_side[axis]), most);
  /* Along x, the first half of an empty word lies past the end of its row. */
  return (cut){axis, side, divide_up(mask->size[axis] + (axis == 0), side)};
}

/* Slabs across z lie together in memory, so another axis must give far more. */
static void choose_cuts(const sample_mask *mask, cut *slabs, cut *bands) {
  *slabs = cut_along(mask, 2, MOST_SLABS);
  for (int axis = 1; axis >= 0; axis--)
    if (mask->size[axis] / least_side[axis] > 2 * slabs->count)
      *slabs = cut_along(mask, axis, MOST_SLABS);
  *bands = (cut){0, INT64_MAX, 1};
  const bool is_short = slabs->count >= 3 && 2 * slabs->count < TILES;
  for (int axis = 2; axis >= 0 && is_short && mask->places / 32 >= WORDS_FOR_BANDS; axis--) {
    const cut own = cut_along(mask, axis, divide_up(TILES, slabs->count));
    if (axis != slabs->axis && own.count > bands->count + (bands->count > 1))
      *bands = own;
  }
}

bool create_fronts(context *ctx, const cell_complex *cells, fronts *self) {
  const int64_t words = cells->mask->places / 32;
  cut slabs, bands;
  choose_cuts(cells->mask, &slabs, &bands);
  const int count = (int)(slabs.count * bands.count);
  *self = (fronts){NEW_ZEROED(ctx, tile, count), count, (int)slabs.count,
                   .tile_of = NEW(ctx, int32_t, words),
                   .busy = {NEW(ctx, int32_t, count), NEW(ctx, int32_t, count)}};
  int32_t *keys = NEW(ctx, int32_t, words);
  if (failed(ctx))
    return false;
  for (int i = 0; i < count; i++)
    self->tiles[i] = (tile){self, .index = i};
  FOR_EACH_ITEM (ctx, words, word) {
    int64_t at[3];
    locate_place(cells->mask, 32 * word, at);
    self->tile_of[word] =
        (int32_t)(at[bands.axis] / bands.side * slabs.count + at[slabs.axis] / slabs.side);
    keys[word] =
        next_place_with(cells, 32 * word, 32 * word + 32, 0xff) < 0 ? -1 : self->tile_of[word];
  }
  group_by_key(ctx, keys, words, count, &self->words);
  release(ctx, keys);
  return !failed(ctx);
}

void release_fronts(context *ctx, fronts *self) {
  for (tile *own = self->tiles; own < self->tiles + self->count; own++) {
    for (int k = 0; k < 2 * TILES_AROUND; k++)
      release(ctx, own->sent[k % 2][k / 2].items);
    for (int k = 0; k < ROUNDS_TO_RIPEN; k++)
      release(ctx, own->ripening[k].items);
  }
  release_groups(ctx, &self->words);
  RELEASE(ctx, self->tiles, self->tile_of, self->busy[0], self->busy[1]);
}

/* The tile that a list of `sent` is for, or NULL. */
static tile *tile_beside(const fronts *self, int index, int which) {
  const int slab = index % self->slabs + which % 3 - 1,
            other = index + (which / 3 - 1) * self->slabs + which % 3 - 1;
  return slab >= 0 && slab < self->slabs && other >= 0 && other < self->count ? &self->tiles[other]
                                                                              : NULL;
}

static void list_for_round(fronts *self, tile *own) {
  if (own->listed_for != self->round)
    self->busy[0][self->busy_count++] = own->index;
  own->listed_for = self->round;
}

static void take_over(fronts *self, tile *own, int64_t *waiting) {
  for (int which = 0; which < TILES_AROUND; which++) {
    const int64_t count = own->sent[self->round % 2][which].count;
    *waiting += count;
    if (count > 0)
      list_for_round(self, tile_beside(self, own->index, which));
  }
  for (int k = 0; k < ROUNDS_TO_RIPEN; k++)
    if (own->ripening[k].count > 0)
      list_for_round(self, own);
}

/* Lists the tiles with something to do, and returns the number of fronts that they will visit. */
static int64_t begin_round(fronts *self, int first_source, int sources) {
  int32_t *before = self->busy[0];
  const int32_t count = self->busy_count;
  int64_t waiting = 0;
  self->busy[0] = self->busy[1];
  self->busy[1] = before;
  self->busy_count = 0;
  self->round++;
  for (int i = first_source; i < first_source + sources; i++)
    take_over(self, &self->tiles[i], &waiting);
  for (int32_t i = 0; i < count; i++)
    take_over(self, &self->tiles[before[i]], &waiting);
  return waiting;
}

static void take_turn(context *ctx, const fronts *self, tile *own, uint8_t *marked,
                      visit_function *visit, const void *user) {
  list *ripe = &own->ripening[self->round % ROUNDS_TO_RIPEN];
  for (int64_t i = 0; i < ripe->count; i++)
    set_cell(marked, ((const front *)ripe->items)[i].cell);
  ripe->count = 0;
  for (int which = 0; which < TILES_AROUND; which++) {
    tile *from = tile_beside(self, own->index, which);
    list *received = from ? &from->sent[self->round % 2][TILES_AROUND - 1 - which] : NULL;
    if (received && received->count > 0) {
      visit(ctx, user, own, received->items, received->count);
      received->count = 0;
    }
  }
}

bool spread_fronts(context *ctx, fronts *self, const tile *source, uint8_t *marked,
                   visit_function *visit, const void *user) {
  const int colours = self->count > self->slabs ? COLOURS : 2;
  for (int64_t waiting = begin_round(self, source ? source->index : 0, source ? 1 : self->count);
       waiting > 0 && !failed(ctx); waiting = begin_round(self, 0, 0)) {
#pragma omp parallel num_threads(waiting > WORTH_THREADS ? team_size(ctx) : 1)
    for (int colour = 0; colour < colours; colour++) {
#pragma omp for schedule(dynamic)
      for (int32_t i = 0; i < self->busy_count; i++) {
        const int index = self->busy[0][i];
        if (index % self->slabs % 2 + index / self->slabs % 2 * 2 == colour)
          take_turn(ctx, self, &self->tiles[index], marked, visit, user);
      }
    }
  }
  return !failed(ctx);
}
