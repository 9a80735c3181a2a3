/* Finds who shares what. Each key has a rank that its hash picks, where all who have it meet. */
#include "Parallel/Ranks/delivery.h"
#include "Parallel/Ranks/sharing.h"

/* One more rank that has a candidate. */
typedef struct partner {
  uint64_t key;
  int32_t item, rank;
  int64_t is_copy; /* on the rank that is told so */
} partner;

typedef struct visitor {
  candidate own;
  int64_t rank;
} visitor;

static int compare_visitors(const void *a, const void *b) {
  const visitor *x = a, *y = b;
  const int by_key = compare_words(&x->own.key, &y->own.key);
  return by_key != 0                    ? by_key
         : x->own.claim != y->own.claim ? y->own.claim - x->own.claim
                                        : (int)(x->rank - y->rank);
}

static int compare_partners(const void *a, const void *b) {
  const partner *x = a, *y = b;
  return x->rank != y->rank ? x->rank - y->rank : compare_words(&x->key, &y->key);
}

/* A damaged mesh can name a key twice on one rank; only the first is shared. */
static int64_t drop_repeats(visitor *group, int64_t count) {
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++) {
    bool repeated = false;
    for (int64_t earlier = 0; earlier < kept; earlier++)
      repeated |= group[earlier].rank == group[i].rank;
    if (!repeated)
      group[kept++] = group[i];
  }
  return kept;
}

static void introduce(context *ctx, const visitor *group, int64_t count, outbox *answers) {
  for (int64_t told = 0; told < count; told++)
    for (int64_t other = 0; other < count; other++)
      if (told != other)
        POST(ctx, answers, (int32_t)group[told].rank, partner,
             {group->own.key, group[told].own.item, (int32_t)group[other].rank, told > 0});
}

static partner *find_partners(context *ctx, list *candidates, int64_t *count) {
  if (failed(ctx))
    return NULL;
  outbox asked = {*candidates, {0}}, answers = {0};
  int32_t *host = APPEND(ctx, &asked.ranks, int32_t, candidates->count);
  for (int64_t i = 0; host && i < candidates->count; i++)
    host[i] =
        (int32_t)(hash_number(((const candidate *)candidates->items)[i].key) % rank_count(ctx));
  *candidates = (list){0};
  delivery route;
  candidate *came = send_outbox(ctx, &asked, sizeof *came, &route);
  visitor *all = NEW(ctx, visitor, route.count);
  if (!came || !all)
    return NULL;
  for (int64_t i = 0; i < route.count; i++)
    all[i] = (visitor){came[i], sender_of(ctx, &route, i)};
  qsort(all, (size_t)route.count, sizeof *all, compare_visitors);
  for (int64_t first = 0, end = 0; first < route.count; first = end) {
    while (end < route.count && all[end].own.key == all[first].own.key)
      end++;
    introduce(ctx, all + first, drop_repeats(all + first, end - first), &answers);
  }
  RELEASE(ctx, came, all);
  release_delivery(ctx, &route);
  partner *found = send_outbox(ctx, &answers, sizeof *found, &route);
  *count = route.count;
  release_delivery(ctx, &route);
  if (found)
    qsort(found, (size_t)*count, sizeof *found, compare_partners);
  return found;
}

sharing *share_by_keys(context *ctx, int64_t item_count, list *candidates) {
  int64_t count = 0;
  partner *found = find_partners(ctx, candidates, &count);
  sharing *self = NEW(ctx, sharing, 1);
  if (!found || !self)
    return NULL;
  *self = (sharing){.item_count = (int32_t)item_count,
                    .slot_of = NEW_UNSET(ctx, int32_t, item_count),
                    .item = NEW(ctx, int32_t, count),
                    .key = NEW(ctx, uint64_t, count),
                    .is_copy = NEW(ctx, bool, count),
                    .rank = NEW(ctx, int, rank_count(ctx)),
                    .start = NEW_ZEROED(ctx, int64_t, rank_count(ctx) + 1),
                    .slots = NEW(ctx, int32_t, count)};
  if (failed(ctx))
    return NULL;
  int64_t owned = item_count;
  for (int64_t i = 0; i < count; i++) {
    int32_t *slot = &self->slot_of[found[i].item];
    if (*slot < 0) {
      *slot = self->count++;
      self->item[*slot] = found[i].item;
      self->key[*slot] = found[i].key;
      owned -= self->is_copy[*slot] = found[i].is_copy;
    }
    if (i == 0 || found[i].rank != found[i - 1].rank)
      self->rank[self->neighbour_count++] = found[i].rank;
    self->slots[i] = *slot;
    self->start[self->neighbour_count] = i + 1;
  }
  release(ctx, found);
  self->total = total_count(ctx, owned);
  return failed(ctx) ? NULL : self;
}

void release_sharing(context *ctx, sharing *self) {
  if (self)
    RELEASE(ctx, self->slot_of, self->item, self->key, self->is_copy, self->rank, self->start,
            self->slots, self);
}
