#include "Core/disjoint_sets.h"
#include "Core/joined_lists.h"
#include "Intersection/Periods/periods.h"

#include <float.h>

/* Two bits an axis: the low one for a period forward, and the high one for a period back. */
enum { FORWARD = 1, BACK = 2, ANY_BACK = 0xaaaa };

typedef struct image {
  int32_t box;
  uint16_t moves;
} image;

/* The images, and then the boxes that they may meet. */
typedef struct rim {
  const context *ctx;
  const box_search *whole;
  list members;
  int64_t first_host;
  double *rows;
  bool tight;
} rim;

/* Far more than the rounding of a move. */
static double margin_of(const box_set *set, int axis) {
  const axis_survey *along = &set->survey[axis];
  return 8 * DBL_EPSILON * (fabs(along->less_start) + fabs(along->end) + set->period[axis]);
}

bool is_tight(const box_set *set) {
  bool tight = false;
  for (int axis = 0; axis < set->dimensions; axis++)
    tight |= set->period[axis] > 0 &&
             set->survey[axis].size + 2 * margin_of(set, axis) > 0.499 * set->period[axis];
  return tight;
}

/* Within one set, a pair is found from the box whose first move is forward. */
static void add_images(context *ctx, bool both_ways, image own, unsigned ends, list *images) {
  if (!ends) {
    if (own.moves)
      PUSH(ctx, images, image, own);
    return;
  }
  const int shift = __builtin_ctz(ends) & ~1;
  for (unsigned move = 0; move <= BACK; move++)
    if (!move || (ends >> shift & move && (move == FORWARD || both_ways || own.moves)))
      add_images(ctx, both_ways, (image){own.box, (uint16_t)(own.moves | move << shift)},
                 ends & ~(3U << shift), images);
}

static void list_in_span(context *ctx, const box_set *set, int span, list *images, list *hosts) {
  const box_group group = part_of((box_group){NULL, 0, set->count}, span_start(set->count, span),
                                  span_start(set->count, span + 1));
  *images = *hosts = (list){0};
  for (int64_t start = 0; start < group.count; start += BOX_BATCH) {
    box_batch batch;
    uint16_t ends[BOX_BATCH] = {0};
    const int count = ISA_CALL(ctx, read_boxes)(set, &group, start, &batch);
    for (int axis = 0; axis < set->dimensions; axis++) {
      const double lap = set->period[axis] - margin_of(set, axis);
      const rim_rule rule = {set->survey[axis].end - lap, lap - set->survey[axis].less_start,
                             FORWARD << 2 * axis};
      if (set->period[axis] > 0)
        ISA_CALL(ctx, mark_ends)(batch.lower[axis], batch.upper[axis], count, &rule, ends);
    }
    for (int i = 0; i < count; i++) {
      const image own = {group.first + (int32_t)start + i, 0};
      if (!ends[i] || batch.lower[0][i] > batch.upper[0][i])
        continue;
      if (own.box < set->first_other)
        add_images(ctx, set->two_sets, own, ends[i], images);
      if (set->two_sets ? own.box >= set->first_other : ends[i] & ANY_BACK)
        PUSH(ctx, hosts, image, own);
    }
  }
}

static bool list_rim(context *ctx, const box_set *set, rim *self) {
  list images[MOST_SPANS], hosts[MOST_SPANS];
  FOR_EACH_SPAN (ctx, set->count, span) {
    list own[2];
    list_in_span(ctx, set, span, own, own + 1);
    images[span] = own[0];
    hosts[span] = own[1];
  }
  append_lists(ctx, images, span_count(set->count), sizeof(image), &self->members);
  self->first_host = self->members.count;
  return !failed(ctx) &&
         append_lists(ctx, hosts, span_count(set->count), sizeof(image), &self->members);
}

static bool place_rim(context *ctx, const box_set *set, rim *self) {
  const image *members = self->members.items;
  const int64_t width = 2 * (int64_t)set->dimensions;
  if (!(self->rows = NEW(ctx, double, self->members.count *width)))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t start = 0; start < self->members.count; start += BOX_BATCH) {
    const int count = (int)min64(BOX_BATCH, self->members.count - start);
    int32_t ids[BOX_BATCH];
    for (int i = 0; i < count; i++)
      ids[i] = members[start + i].box;
    double *row = self->rows + start * width;
    read_rows(ctx, set, ids, count, row);
    for (int i = 0; i < count; i++)
      for (int axis = 0; axis < set->dimensions; axis++, row += 2) {
        const unsigned move = members[start + i].moves >> 2 * axis & 3;
        const double lap = move == FORWARD ? set->period[axis]
                           : move          ? -set->period[axis]
                                           : 0,
                     margin = move && set->spheres ? margin_of(set, axis) : 0;
        row[0] = row[0] + lap - margin;
        row[1] = row[1] + lap + margin;
      }
  }
  return true;
}

static id_pair boxes_in(const rim *self, id_pair members) {
  const image *all = self->members.items;
  const int32_t a = all[members.first].box, b = all[members.second].box;
  return (id_pair){a < b ? a : b, a < b ? b : a};
}

/* Boxes that meet both with a move and without it count without. */
static bool needs_its_moves(const rim *self, id_pair members) {
  const box_set *set = self->whole->set;
  const unsigned moves = ((const image *)self->members.items)[members.first].moves;
  const id_pair pair = boxes_in(self, members);
  const int64_t width = 2 * (int64_t)set->dimensions;
  const double *moved = self->rows + members.first * width,
               *host = self->rows + members.second * width;
  double given[4 * MAXIMUM_AXES];
  read_rows(self->ctx, set, (int32_t[]){pair.first, pair.second}, 2, given);
  bool needs = true;
  for (int at = 0; at < width; at += 2)
    needs &= intervals_meet(moved[at], moved[at + 1], host[at], host[at + 1], set->touching) &&
             !(moves >> at & 3 && intervals_meet(given[at], given[at + 1], given[width + at],
                                                 given[width + at + 1], set->touching));
  return needs;
}

static void test_members(const void *objects, const id_pair *members, int count, uint8_t *keep) {
  const rim *self = objects;
  id_pair pairs[NARROW_BATCH];
  for (int i = 0; i < count; i++)
    pairs[i] = boxes_in(self, members[i]);
  if (self->whole->narrow_phase)
    self->whole->narrow_phase(self->whole->objects, pairs, count, keep);
  else
    memset(keep, 1, (size_t)count);
  for (int i = 0; self->tight && i < count; i++)
    keep[i] = keep[i] && needs_its_moves(self, members[i]);
}

static bool take_over(context *ctx, const rim *self, box_search *across, box_search *search) {
  const image *members = self->members.items;
  PARALLEL_FOR(ctx)
  for (int32_t i = 0; i < (int32_t)self->members.count; i++) {
    add_atomically(&search->counts[members[i].box], across->counts[i]);
    if (search->clusters)
      join_sets_atomically(search->clusters, members[i].box,
                           members[find_set_atomically(across->clusters, i)].box);
  }
  PARALLEL_TASKS(ctx)
  for (int64_t index = 0; index < across->runs.count; index++) {
    const pair_run run = ((const pair_run *)across->runs.items)[index];
    for (int64_t i = 0; i < run.count; i++)
      ((id_pair *)run.pairs)[i] = boxes_in(self, run.pairs[i]);
  }
  search->pair_count += across->pair_count;
  search->comparisons += across->comparisons;
  RELEASE(ctx, across->counts, across->clusters, self->rows, self->members.items);
  return move_items(ctx, &across->runs, &search->runs, sizeof(pair_run)) &&
         move_items(ctx, &across->chunks, &search->chunks, sizeof(void *));
}

bool search_across_borders(context *ctx, box_search *search) {
  const box_set *set = search->set;
  rim self = {.ctx = ctx, .whole = search, .tight = is_tight(set)};
  if (!list_rim(ctx, set, &self) || !place_rim(ctx, set, &self))
    return false;
  arete_boxes sides[2] = {{.kind = ARETE_COLUMNS}, {.kind = ARETE_COLUMNS}};
  set_columns(sides, self.rows, self.first_host, set->dimensions);
  set_columns(sides + 1, self.rows + 2 * self.first_host * set->dimensions,
              self.members.count - self.first_host, set->dimensions);
  box_set moved;
  if (!make_box_set(ctx, &(arete_box_blocks){sides, 1}, &(arete_box_blocks){sides + 1, 1},
                    &(arete_box_options){.touching = set->touching}, &moved))
    return false;
  box_search across = {.set = &moved,
                       .narrow_phase = self.tight || search->narrow_phase ? test_members : NULL,
                       .objects = &self,
                       .list_pairs = search->list_pairs,
                       .most_pairs = search->most_pairs - (double)search->pair_count,
                       .too_many = search->too_many,
                       .counts = NEW_ZEROED(ctx, int32_t, moved.count),
                       .clusters = search->clusters ? new_sets(ctx, moved.count) : NULL};
  return !failed(ctx) && search_boxes(ctx, &across) && take_over(ctx, &self, &across, search);
}
