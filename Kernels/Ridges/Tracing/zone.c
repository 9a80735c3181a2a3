#include "Ridges/Tracing/zone.h"
#include "Core/disjoint_sets.h"

/* The search begins with the rank of the cell before. */
static int owner_of(const ridge_zone *self, const int64_t at[3], int rank) {
  for (int64_t tried = 0; tried < self->subdomains.count;
       tried++, rank = (rank + 1) % (int)self->subdomains.count)
    if (extent_has((const arete_extent *)self->subdomains.items + rank, at[0], at[1], at[2]))
      return rank;
  return -1;
}

static bool place_cells(const sparse_index *index, arete_extent window, ridge_zone *self, int own,
                        int32_t *owner) {
  const arete_extent all = extent_of_size(self->space->whole.grid.size);
  const int64_t width = max64(extent_size(&window, 0), 1),
                height = max64(extent_size(&window, 1), 1);
  int rank = own;
  for (int64_t cell = 0, place = -1; cell < self->count; cell++) {
    place = index_next(index, place + 1);
    const int64_t row = place / width,
                  at[3] = {window.lower[0] + place - row * width, window.lower[1] + row % height,
                           window.lower[2] + row / height};
    if ((rank = owner_of(self, at, rank)) < 0)
      return false;
    self->key[cell] = (uint64_t)place_in(&all, at[0], at[1], at[2]);
    self->is_own[cell] = rank == own;
    self->is_trusted[cell] = extent_has(&self->trusted, at[0], at[1], at[2]);
    owner[cell] = rank == own ? -1 : rank;
  }
  return true;
}

bool find_owners(context *ctx, const sparse_index *index, arete_extent window, ridge_zone *self) {
  static const char *const misfit =
      "The ranks' subdomains leave a gap, or overlap. Give each sample to one rank.";
  int32_t *owner = NEW(ctx, int32_t, self->count);
  self->key = NEW(ctx, uint64_t, self->count);
  self->is_own = NEW(ctx, bool, self->count);
  self->is_trusted = NEW(ctx, bool, self->count);
  if (failed(ctx) || !place_cells(index, window, self, own_rank(ctx), owner))
    return refuse(ctx, "%s", misfit);
  uint64_t *keys = plan_delivery(ctx, owner, self->count, &self->ghosts)
                       ? deliver(ctx, &self->ghosts, self->key, sizeof *keys)
                       : NULL;
  if (!keys || !(self->asked = NEW(ctx, int32_t, self->ghosts.count)))
    return false;
  for (int64_t i = 0; i < self->ghosts.count; i++) {
    int32_t at[3];
    sample_of_key(self, keys[i], at);
    if ((self->asked[i] = index_find(index, place_in(&window, at[0], at[1], at[2]))) < 0)
      return refuse(ctx, "%s", misfit);
  }
  RELEASE(ctx, owner, keys);
  return true;
}

bool refresh_labels(context *ctx, const ridge_zone *self, uint8_t *label) {
  uint8_t *answers = self ? pick_items(ctx, label, self->asked, self->ghosts.count, 1) : NULL;
  if (answers)
    take_answers(ctx, &self->ghosts, answers, 1, label);
  release(ctx, answers);
  return !failed(ctx);
}

static int compare_entries(const void *a, const void *b) {
  const int64_t more = ((const pair_tally *)b)->count - ((const pair_tally *)a)->count;
  return more != 0 ? (more > 0) - (more < 0) : compare_tallies(a, b);
}

/* Tallies the entries that two sets share. Each is named by its rank above its number. */
static bool list_meetings(context *ctx, const ridge_zone *self, const int32_t *set_of_entry,
                          int64_t width, bool paired, list *meetings) {
  const size_t size = width * sizeof *set_of_entry;
  int32_t *answers = pick_items(ctx, set_of_entry, self->asked, self->ghosts.count, size),
          *theirs = send_back(ctx, &self->ghosts, answers, size);
  const groups *ghosts = &self->ghosts.sent;
  for (uint64_t rank = 0; theirs && rank < (uint64_t)rank_count(ctx); rank++)
    for (int64_t at = width * ghosts->start[rank]; at < width * ghosts->start[rank + 1]; at++) {
      const int32_t own = set_of_entry[width * ghosts->items[at / width] + at % width],
                    side = own & paired;
      if (own >= 0 && theirs[at] >= 0)
        add_tally(ctx, meetings,
                  (pair_tally){{(uint64_t)own_rank(ctx) << 32 | (uint64_t)(own ^ side),
                                rank << 32 | (uint64_t)(theirs[at] ^ side)},
                               1});
    }
  merge_tallies(ctx, meetings);
  RELEASE(ctx, answers, theirs);
  return pool_items(ctx, meetings, sizeof(pair_tally));
}

int32_t *join_across_ranks(context *ctx, const ridge_zone *self, const int32_t *set_of_entry,
                           int width, bool paired, int32_t *count) {
  list pooled = {0};
  int32_t *joined = NEW_UNSET(ctx, int32_t, *count);
  uint64_t *names = list_meetings(ctx, self, set_of_entry, width, paired, &pooled)
                        ? NEW(ctx, uint64_t, 4 * pooled.count)
                        : NULL;
  if (!joined || !names)
    return NULL;
  pair_tally *all = pooled.items;
  qsort(all, (size_t)pooled.count, sizeof *all, compare_entries);
  for (int64_t i = 0; i < 4 * pooled.count; i++)
    names[i] = all[i / 4].key[i % 2] ^ (paired & i >> 1);
  const int64_t distinct = sort_distinct(names, 4 * pooled.count);
  int32_t *sets = new_sets(ctx, distinct);
  if (!sets)
    return NULL;
  for (int64_t i = 0; i < pooled.count; i++) {
    const int32_t a = (int32_t)find_word(names, distinct, all[i].key[0]),
                  b = (int32_t)find_word(names, distinct, all[i].key[1]);
    if (paired && find_set(sets, a) == find_set(sets, b ^ 1))
      continue;
    join_sets(sets, a, b);
    join_sets(sets, a ^ paired, b ^ paired);
  }
  *count = number_sets(ctx, sets, distinct);
  for (int64_t i = 0; i < distinct; i++)
    if (names[i] >> 32 == (uint64_t)own_rank(ctx))
      joined[(uint32_t)names[i]] = sets[i];
  RELEASE(ctx, pooled.items, names, sets);
  return joined;
}

bool reduce_joined(context *ctx, const int32_t *joined, int32_t joined_count, double *values,
                   int32_t count, arete_reduction how) {
  double *all = NEW(ctx, double, joined_count);
  if (!all || !joined)
    return false;
  for (int32_t i = 0; i < joined_count; i++)
    all[i] = how == ARETE_SUM ? 0 : how == ARETE_MINIMUM ? INFINITY : -INFINITY;
  for (int32_t set = 0; set < count; set++)
    if (joined[set] >= 0)
      all[joined[set]] = combine_values(all[joined[set]], values[set], how);
  reduce_over_ranks(ctx, all, joined_count, how);
  for (int32_t set = 0; set < count; set++)
    values[set] = joined[set] < 0 ? values[set] : all[joined[set]];
  release(ctx, all);
  return !failed(ctx);
}
