/* From a sweep's hits to results: the verdict, the counts, the clusters and the list. */
#include "Core/disjoint_sets.h"
#include "Intersection/BroadPhase/box_problem.h"
#include "Intersection/intervals.h"

#include <string.h>

/* The largest chunk, with its header, just fills two huge pages. */
enum { LARGEST_CHUNK = (1 << 19) - 8192, BOXES_PER_RARE_TIE = 64 };

void read_rows(const context *ctx, const box_set *set, const int32_t *ids, int64_t count,
               double *rows) {
  entry entries[BOX_BATCH];
  box_batch batch;
  for (int32_t run = 0; count > 0; ids += run, count -= run) {
    for (run = 0; run < min64(BOX_BATCH, count) && (run == 0 || ids[run] >= ids[run - 1]); run++)
      entries[run] = (entry){ids[run], 0};
    ISA_CALL(ctx, read_boxes)(set, &(box_group){entries, 0, run}, 0, &batch);
    for (int i = 0; i < run; i++)
      for (int axis = 0; axis < set->dimensions; axis++) {
        *rows++ = batch.lower[axis][i];
        *rows++ = batch.upper[axis][i];
      }
  }
}

static bool keep_exact_boxes(const hit_sink *sink, working_copy *boxes) {
  const int64_t count = boxes->copy.count, numbers = 2 * (int64_t)boxes->copy.dimensions;
  double *exact = reuse(sink->ctx, boxes->exact_storage, count * numbers, sizeof *exact);
  for (int64_t first = 0; exact && first < count; first += BOX_BATCH) {
    int32_t ids[BOX_BATCH], size = 0;
    for (; size < min64(BOX_BATCH, count - first); size++)
      ids[size] = record_at(&boxes->copy, first + size)->id;
    read_rows(sink->ctx, sink->search->set, ids, size, exact + first * numbers);
  }
  boxes->exact = exact;
  return exact != NULL;
}

static const double *exact_box(const hit_sink *sink, working_copy *boxes, int64_t place,
                               double *space) {
  if (boxes->exact)
    return boxes->exact + place * 2 * boxes->copy.dimensions;
  boxes->ties++;
  read_rows(sink->ctx, sink->search->set, &record_at(&boxes->copy, place)->id, 1, space);
  return space;
}

static bool boxes_meet(const double *a, const double *b, int dimensions, bool touching) {
  bool meet = true;
  for (int at = 0; at < 2 * dimensions; at += 2)
    meet &= intervals_meet(a[at], a[at + 1], b[at], b[at + 1], touching);
  return meet;
}

bool settle_ties(const hit_sink *sink, working_copy *boxes, const int32_t *places,
                 sweep_steps *steps, int count) {
  const box_set *set = sink->search->set;
  if (!boxes->exact && boxes->ties > boxes->copy.count / BOXES_PER_RARE_TIE &&
      !keep_exact_boxes(sink, boxes))
    return false;
  for (int i = 0; i < count; i++) {
    uint32_t meet = (uint16_t)steps->meet[i];
    for (uint32_t tied = (uint32_t)steps->meet[i] >> SWEEP_STEP; tied; tied &= tied - 1) {
      const int lane = __builtin_ctz(tied);
      double space[2][2 * MAXIMUM_AXES];
      meet ^= (uint32_t)!boxes_meet(exact_box(sink, boxes, places[steps->a[i]], space[0]),
                                    exact_box(sink, boxes, places[steps->b[i] + lane], space[1]),
                                    set->dimensions, set->touching)
              << lane;
    }
    steps->meet[i] = (int32_t)meet;
  }
  return true;
}

/* Pairs go into chunks that never move, since a list that grew would copy them all. */
static bool make_room(hit_sink *sink, int64_t count) {
  if (sink->room < count) {
    sink->room =
        min64(NARROW_BATCH * (INT64_C(4) << min64(2 * sink->chunks.count, 16)), LARGEST_CHUNK);
    sink->room = max64(sink->room, count);
    sink->next = NEW(sink->ctx, id_pair, sink->room);
    if (!sink->next || !PUSH(sink->ctx, &sink->chunks, void *, sink->next))
      return false;
  }
  return true;
}

static const void *last_chunk(const hit_sink *sink) {
  return ((void **)sink->chunks.items)[sink->chunks.count - 1];
}

static bool list_pairs(hit_sink *sink, const id_pair *pairs, int count) {
  if (!make_room(sink, count))
    return false;
  pair_run *run = sink->runs->count ? (pair_run *)sink->runs->items + sink->runs->count - 1 : NULL;
  if (!run || run->column || run->pairs + run->count != sink->next) {
    run = APPEND(sink->ctx, sink->runs, pair_run, 1);
    if (!run)
      return false;
    *run = (pair_run){sink->next, .chunk = last_chunk(sink)};
  }
  memcpy(sink->next, pairs, (size_t)count * sizeof *pairs);
  run->count += count;
  sink->next += count;
  sink->room -= count;
  return true;
}

bool add_to_pair_count(context *ctx, box_search *search, int64_t count) {
  return (double)__atomic_add_fetch(&search->pair_count, count, __ATOMIC_RELAXED) <=
             search->most_pairs ||
         fail(ctx, ARETE_TOO_LARGE, "%s", search->too_many);
}

bool deliver_pairs(hit_sink *sink, const id_pair *pairs, int count) {
  box_search *search = sink->search;
  if (count == 0)
    return true;
  if (!add_to_pair_count(sink->ctx, search, count))
    return false;
  for (int i = 0; search->clusters && i < count; i++)
    join_sets_atomically(search->clusters, pairs[i].first, pairs[i].second);
  return !search->list_pairs || list_pairs(sink, pairs, count);
}

bool deliver_column(hit_sink *sink, const int32_t *ids, int32_t length, const int32_t *hits,
                    int count) {
  const int64_t size = divide_up(length + count, 2);
  if (!add_to_pair_count(sink->ctx, sink->search, count) || !make_room(sink, size))
    return false;
  int32_t *column = (int32_t *)sink->next;
  memcpy(column, ids, (size_t)length * sizeof *ids);
  memcpy(column + length, hits, (size_t)count * sizeof *hits);
  sink->next += size;
  sink->room -= size;
  return PUSH(sink->ctx, sink->runs, pair_run, {NULL, count, last_chunk(sink), column, length});
}

bool pair_meets(const hit_sink *sink, id_pair pair) {
  const box_search *search = sink->search;
  uint8_t keep = 0;
  if (search->narrow_phase) {
    search->narrow_phase(search->objects, &pair, 1, &keep);
    return keep;
  }
  const box_set *set = search->set;
  double rows[4 * MAXIMUM_AXES];
  read_rows(sink->ctx, set, (int32_t[]){pair.first, pair.second}, 2, rows);
  return boxes_meet(rows, rows + 2 * (int64_t)set->dimensions, set->dimensions, set->touching);
}
