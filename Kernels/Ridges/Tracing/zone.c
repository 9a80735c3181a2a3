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

int owner_of_cell(const ridge_zone *self, int32_t cell, int rank) {
  int32_t at[3];
  sample_of_key(self, self->held.key[cell], at);
  return owner_of(self, (int64_t[]){at[0], at[1], at[2]}, rank);
}

/* False if some cell has no owner. */
static bool place_cells(context *ctx, const sparse_index *index, arete_extent window,
                        ridge_zone *self, int32_t *owner) {
  const arete_extent all = extent_of_size(self->space->whole.grid.size);
  const int64_t width = extent_size(&window, 0), height = extent_size(&window, 1),
                rows = self->held.count > 0 ? height * extent_size(&window, 2) : 0;
  const int own = own_rank(ctx);
  bool are_owned = true;
#pragma omp parallel for num_threads(team_size(ctx)) schedule(dynamic, 64) reduction(& : are_owned)
  for (int64_t row = 0; row < rows; row++) {
    const int32_t end = row + 1 < rows ? index_rank(index, (row + 1) * width) : self->held.count;
    int64_t place = row * width - 1;
    for (int32_t cell = index_rank(index, row * width), rank = own; cell < end && rank >= 0;
         cell++) {
      place = index_next(index, place + 1);
      const int64_t at[3] = {window.lower[0] + place - row * width, window.lower[1] + row % height,
                             window.lower[2] + row / height};
      are_owned &= (rank = owner_of(self, at, rank)) >= 0;
      self->held.key[cell] = (uint64_t)place_in(&all, at[0], at[1], at[2]);
      self->is_trusted[cell] = extent_has(&self->trusted, at[0], at[1], at[2]);
      owner[cell] = rank == own ? -1 : rank;
    }
  }
  return are_owned;
}

bool find_owners(context *ctx, const sparse_index *index, arete_extent window, ridge_zone *self) {
  int32_t *owner = NEW(ctx, int32_t, self->held.count);
  self->held.key = NEW(ctx, uint64_t, self->held.count);
  self->is_trusted = NEW(ctx, bool, self->held.count);
  if (sample_count(&self->space->whole.grid) >> VERTEX_KEY_BITS)
    return fail(ctx, ARETE_TOO_LARGE,
                "The image has 2^%d samples or more. Crop it with Extract Subset.",
                VERTEX_KEY_BITS);
  if (failed(ctx) || !place_cells(ctx, index, window, self, owner))
    return refuse(ctx, "The ranks' subdomains leave a gap. Give each sample to one rank.");
  meet_owners(ctx, owner, &self->held);
  release(ctx, owner);
  return !failed(ctx);
}

bool refresh_labels(context *ctx, const ridge_zone *self, uint8_t *label) {
  return self ? ask_owners(ctx, &self->held, NULL, label, sizeof *label) : !failed(ctx);
}

/* Lists the pairs of sets that share a cell. Each is named by its rank above its number. */
static bool list_meetings(context *ctx, const holding *cells, const int32_t *set_of_cell,
                          list *meetings) {
  int32_t *answers =
              pick_items(ctx, set_of_cell, cells->asked, cells->ghosts.count, sizeof *answers),
          *theirs = send_back(ctx, &cells->ghosts, answers, sizeof *answers);
  const groups *ghosts = &cells->ghosts.sent;
  for (uint64_t rank = 0; theirs && rank < (uint64_t)rank_count(ctx); rank++)
    for (int32_t at = ghosts->start[rank]; at < ghosts->start[rank + 1]; at++) {
      const int32_t own = set_of_cell[ghosts->items[at]];
      if (own >= 0 && theirs[at] >= 0)
        add_tally(ctx, meetings,
                  (pair_tally){{(uint64_t)own_rank(ctx) << 32 | (uint64_t)own,
                                rank << 32 | (uint64_t)theirs[at]},
                               1});
    }
  merge_tallies(ctx, meetings);
  RELEASE(ctx, answers, theirs);
  return pool_items(ctx, meetings, sizeof(pair_tally));
}

int32_t *join_across_ranks(context *ctx, const ridge_zone *self, const int32_t *set_of_cell,
                           int32_t *count) {
  list pooled = {0};
  int32_t *joined = NEW_UNSET(ctx, int32_t, *count);
  uint64_t *names = list_meetings(ctx, &self->held, set_of_cell, &pooled)
                        ? NEW(ctx, uint64_t, 2 * pooled.count)
                        : NULL;
  if (!joined || !names)
    return NULL;
  const pair_tally *all = pooled.items;
  for (int64_t i = 0; i < 2 * pooled.count; i++)
    names[i] = all[i / 2].key[i % 2];
  const int64_t distinct = sort_distinct(names, 2 * pooled.count);
  int32_t *sets = new_sets(ctx, distinct);
  if (!sets)
    return NULL;
  for (int64_t i = 0; i < pooled.count; i++)
    join_sets(sets, (int32_t)find_word(names, distinct, all[i].key[0]),
              (int32_t)find_word(names, distinct, all[i].key[1]));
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
