/* From the device's pairs to results, as box_hits.c does for a sweep's. */
#include "Core/atomics.h"
#include "Intersection/BroadPhase/device_search.h"

typedef struct arrival {
  context *ctx;
  box_search *search;
  bool final;
  hit_sink *sinks; /* one for each piece */
} arrival;

static void take_piece(const void *user, void *items, int64_t first, int64_t count) {
  const arrival *self = user;
  const box_search *search = self->search;
  hit_sink *sink = &self->sinks[first / items_in_piece(self->ctx, sizeof(id_pair))];
  id_pair *pairs = items;
  int kept = self->final ? (int)count : 0;
  for (int start = 0; !self->final && start < count; start += NARROW_BATCH) {
    const int size = (int)min64(NARROW_BATCH, count - start);
    uint8_t keep[NARROW_BATCH];
    search->narrow_phase(search->objects, pairs + start, size, keep);
    for (int i = 0; i < size; i++)
      if (keep[i])
        pairs[kept++] = pairs[start + i];
  }
  for (int i = 0; !self->final && search->counts && i < kept; i++) {
    add_atomically(&search->counts[pairs[i].first], 1);
    add_atomically(&search->counts[pairs[i].second], 1);
  }
  deliver_pairs(sink, pairs, kept);
}

static void download_pairs(context *ctx, box_search *search, device_pairs found, bool final) {
  const int64_t pieces = divide_up(found.count, items_in_piece(ctx, sizeof(id_pair)));
  hit_sink *sinks = NEW(ctx, hit_sink, pieces);
  list *runs = NEW_ZEROED(ctx, list, pieces);
  if (!sinks || !runs)
    return;
  for (int64_t piece = 0; piece < pieces; piece++)
    sinks[piece] = (hit_sink){.ctx = ctx, .search = search, .runs = &runs[piece]};
  download_pieces(ctx, found.pairs, found.count, sizeof(id_pair), take_piece,
                  &(arrival){ctx, search, final, sinks});
  for (int64_t piece = 0; piece < pieces; piece++) {
    move_items(ctx, &sinks[piece].chunks, &search->chunks, sizeof(void *));
    move_items(ctx, &runs[piece], &search->runs, sizeof(pair_run));
  }
  RELEASE(ctx, sinks, runs);
}

void take_device_pairs(context *ctx, box_search *search, device_pairs found, bool final) {
  const bool stays = search->list_pairs && search->may_list_on_device && !failed(ctx) &&
                     (double)found.count * sizeof(id_pair) < ctx->device->free_bytes(ctx) / 4;
  if (!final || search->clusters || (search->list_pairs && !stays)) {
    download_pairs(ctx, search, found, final);
  } else if (add_to_pair_count(ctx, search, found.count) && stays) {
    PUSH(ctx, &search->device_runs, device_pairs, found);
    return;
  }
  RELEASE(ctx, found.pairs, found.gaps);
}

static void add_hits(const void *search, void *items, int64_t first, int64_t count) {
  int32_t *counts = ((const box_search *)search)->counts + first;
  for (int64_t i = 0; i < count; i++)
    counts[i] += ((const int32_t *)items)[i];
}

void end_search_on_device(context *ctx, box_search *search) {
  if (search->hits)
    download_pieces(ctx, search->hits, search->set->count, sizeof(int32_t), add_hits, search);
  RELEASE(ctx, search->bounds, search->hits);
  search->bounds = search->hits = NULL;
}
