/* One search among the boxes at owner, and one for each side between its hosts and the visitors. */
#include "Core/disjoint_sets.h"
#include "Intersection/Pairs/box_pairs.h"
#include "Intersection/Ranks/ghost_boxes.h"
#include "Parallel/Ranks/sharing.h"

#include <string.h>

typedef struct searches {
  int sides;
  ghost_set_form form;
  bool moved;
  ghost_set owner[2], hosts[2], visitors[2];
  box_set set[3];
  box_search search[3];
} searches;

static bool settle(context *ctx, const box_set *given, const arete_box_options *options,
                   searches *self) {
  int32_t *owner = partition_boxes(ctx, reader_of(given));
  self->set[0] = *given;
  self->moved = owner;
  for (int side = 0; owner && side < self->sides; side++) {
    const int32_t first = side ? given->first_other : 0,
                  count = (side ? given->count : given->first_other) - first;
    outbox all = {0};
    int32_t *box = APPEND(ctx, &all.items, int32_t, count),
            *rank = APPEND(ctx, &all.ranks, int32_t, count);
    for (int32_t i = 0; box && rank && i < count; i++)
      rank[i] = owner[box[i] = first + i];
    if (!send_ghost_set(ctx, given, self->form, side, &all, &self->owner[side]))
      return false;
  }
  release(ctx, owner);
  return !failed(ctx) &&
         (!self->moved ||
          set_of_ghost_sets(ctx, self->owner, given->two_sets ? self->owner + 1 : NULL, options,
                            self->set));
}

static const ghost_set *visitors_of(const searches *self, int side) {
  return &self->visitors[self->sides - 1 - side];
}

static bool search_all(context *ctx, const arete_box_options *options, searches *self) {
  outbox visits[2] = {0}, hosts[2] = {0};
  if (!list_ghosts(ctx, reader_of(self->set), visits, hosts))
    return false;
  for (int side = 0; side < self->sides; side++)
    if (!send_ghost_set(ctx, self->set, self->form, side, &visits[side], &self->visitors[side]) ||
        !send_ghost_set(ctx, self->set, self->form, side, &hosts[side], &self->hosts[side]))
      return false;
  for (int side = 0; side < self->sides; side++)
    if (!set_of_ghost_sets(ctx, &self->hosts[side], visitors_of(self, side), options,
                           &self->set[1 + side]))
      return false;
  for (int index = 0; index <= self->sides; index++)
    if (!find_box_pairs(ctx, &self->set[index], options, &self->search[index]))
      return false;
  return true;
}

static int32_t *collect_counts(context *ctx, const box_set *given, const searches *self) {
  int32_t *at_owner = self->search[0].counts,
          *counts = self->moved ? NEW_ZEROED(ctx, int32_t, given->count) : at_owner;
  for (int side = 0; counts && side < self->sides; side++) {
    const int32_t *found = self->search[1 + side].counts;
    if (!add_answers(ctx, &self->hosts[side].route, found, at_owner) ||
        !add_answers(ctx, &visitors_of(self, side)->route, found + self->set[1 + side].first_other,
                     at_owner))
      return NULL;
  }
  for (int side = 0; counts && self->moved && side < self->sides; side++)
    if (!add_answers(ctx, &self->owner[side].route,
                     at_owner + (int64_t)side * self->set->first_other, counts))
      return NULL;
  return counts;
}

/* A cluster's label is the least name in it. `at_root` has it for each of the sets at owner. */
typedef struct labels {
  int32_t *sets;
  uint64_t *at_root;
  bool changed;
} labels;

static void send_labels(context *ctx, const labels *self, const ghost_set *sent, uint64_t *target) {
  uint64_t *packed = NEW(ctx, uint64_t, sent_count(ctx, &sent->route));
  for (int64_t i = 0; packed && i < sent_count(ctx, &sent->route); i++)
    packed[i] = self->at_root[find_set(self->sets, sent->route.sent.items[i])];
  uint64_t *came = deliver_packed(ctx, &sent->route, packed, sizeof *packed);
  if (came)
    memcpy(target, came, (size_t)sent->route.count * sizeof *came);
  RELEASE(ctx, packed, came);
}

static void return_labels(context *ctx, labels *self, const ghost_set *sent,
                          const uint64_t *found) {
  uint64_t *back = send_back(ctx, &sent->route, found, sizeof *found);
  for (int64_t i = 0; back && i < sent_count(ctx, &sent->route); i++) {
    uint64_t *own = &self->at_root[find_set(self->sets, sent->route.sent.items[i])];
    self->changed |= back[i] < *own;
    *own = back[i] < *own ? back[i] : *own;
  }
  release(ctx, back);
}

/* Gives every member the least label of its set. A root comes before the rest. */
static void share_least(int32_t *sets, int32_t count, uint64_t *label) {
  for (int32_t i = 0; i < count; i++) {
    uint64_t *least = &label[find_set(sets, i)];
    *least = label[i] < *least ? label[i] : *least;
  }
  for (int32_t i = 0; i < count; i++)
    label[i] = label[find_set(sets, i)];
}

static void pass_labels(context *ctx, const searches *self, int side, labels *own) {
  const box_set *set = &self->set[1 + side];
  uint64_t *label = NEW(ctx, uint64_t, set->count);
  if (!label)
    return;
  send_labels(ctx, own, &self->hosts[side], label);
  send_labels(ctx, own, visitors_of(self, side), label + set->first_other);
  if (failed(ctx))
    return;
  share_least(self->search[1 + side].clusters, set->count, label);
  return_labels(ctx, own, &self->hosts[side], label);
  return_labels(ctx, own, visitors_of(self, side), label + set->first_other);
  release(ctx, label);
}

static uint64_t *names_in(context *ctx, const box_set *set) {
  uint64_t *names = NEW(ctx, uint64_t, set->count);
  for (int i = 0; names && i < set->block_count; i++)
    for (int64_t box = set->block_start[i]; box < set->block_start[i + 1]; box++) {
      const uint8_t *ignored = set->blocks[i].ignored;
      names[box] = ignored && ignored[box - set->block_start[i]] == ARETE_GHOST
                       ? NO_KEY
                       : name_of_box(set, box);
    }
  return names;
}

static bool number_clusters(context *ctx, const box_set *given, const searches *self,
                            arete_box_result *result) {
  labels own = {self->search[0].clusters, names_in(ctx, self->set), true};
  uint64_t *label = self->moved ? names_in(ctx, given) : own.at_root;
  if (!own.at_root || !label)
    return false;
  share_least(own.sets, self->set->count, own.at_root);
  while (on_any_rank(ctx, own.changed)) {
    own.changed = false;
    for (int side = 0; side < self->sides; side++)
      pass_labels(ctx, self, side, &own);
  }
  share_least(own.sets, self->set->count, own.at_root);
  for (int side = 0; self->moved && side < self->sides; side++)
    take_answers(ctx, &self->owner[side].route,
                 own.at_root + (int64_t)side * self->set->first_other, sizeof *label, label);
  result->cluster_ids = number_keys(ctx, label, given->count, &result->cluster_count);
  return result->cluster_ids;
}

static void export_names(const box_set *set, pair_run run, int64_t at, const arete_box_result *to) {
  const bool in_order = set->block_count == 1 && !set->blocks->ids && !to->first_block;
  const int64_t first_id = set->blocks->first_id;
  for (int64_t i = 0; in_order && i < run.count; i++) {
    to->first[at + i] = first_id + run.pairs[i].first;
    to->second[at + i] = first_id + run.pairs[i].second;
  }
  for (int64_t i = 0; !in_order && i < run.count; i++) {
    const uint64_t a = name_of_box(set, run.pairs[i].first),
                   b = name_of_box(set, run.pairs[i].second), first = a < b ? a : b,
                   second = a < b ? b : a;
    to->first[at + i] = id_in_name(first);
    to->second[at + i] = id_in_name(second);
    if (to->first_block) {
      to->first_block[at + i] = block_in_name(first);
      to->second_block[at + i] = block_in_name(second);
    }
  }
}

bool intersect_on_ranks(context *ctx, box_set *given, const arete_box_options *options,
                        arete_box_result *result) {
  searches self = {.sides = 1 + given->two_sets};
  if (!agree_on_form(ctx, given, &self.form) || !settle(ctx, given, options, &self) ||
      !search_all(ctx, options, &self))
    return false;
  *result =
      (arete_box_result){.box_count = given->count, .counts = collect_counts(ctx, given, &self)};
  for (int index = 0; index <= self.sides; index++) {
    result->pair_count += self.search[index].pair_count;
    result->comparisons += self.search[index].comparisons;
  }
  result->total_pair_count = total_count(ctx, result->pair_count);
  if (options->list_pairs && (double)result->total_pair_count > options->maximum_pairs)
    return refuse_long_list(ctx, options);
  return !failed(ctx) &&
         (!options->compute_clusters || number_clusters(ctx, given, &self, result)) &&
         (!options->list_pairs || export_pairs(ctx, self.search, 1 + self.sides, export_names,
                                               options->list_blocks, result));
}
