/* Searches one slab: its boxes are copied to float, dealt into rows, and each row is sorted and
 * swept in cache. Rounding to float never reverses an order, so a strict float comparison is
 * already the verdict; only ties go back to double. */
#include "Core/grouping.h"
#include "Core/wide.h"
#include "Intersection/box_grid.h"

enum { HIT_BUFFER = 4096 };

/* Coordinates in the order sweep, rows, slabs. */
typedef struct slab_box {
  float lower[3], upper[3];
  int32_t id;
  uint32_t places; /* its first row, its last row, and the two flags below */
} slab_box;

enum { ROW_BITS = 14, FROM_EARLIER_SLAB = 1 << 28, INTO_LATER_SLAB = 1 << 29 };
INLINE int32_t first_row(uint32_t places) { return (int32_t)(places % (1 << ROW_BITS)); }
INLINE int32_t last_row(uint32_t places) { return first_row(places >> ROW_BITS); }

/* One row, sorted along the sweep. */
typedef struct row {
  int32_t count;
  float *lower[3], *upper[3];
  /* 0 where a box starts in this row or slab, -1 where it comes from an earlier one. */
  float *row_start, *slab_start;
  int32_t *member; /* position in the slab */
  int32_t *reach;  /* the end of the boxes that may start before this one ends */
} row;
enum { ROW_ARRAYS = 10 };

typedef struct slab {
  box_search *search;
  slab_workspace *workspace;
  const int32_t *members_end;
  uint32_t *places; /* as in the boxes, for passes that need nothing else */
  int32_t count;
  slab_box *boxes;
  int32_t *counts;
  int32_t hit_count;
  int32_t hit_a[HIT_BUFFER + MAXIMUM_LANES], hit_b[HIT_BUFFER + MAXIMUM_LANES];
} slab;

static void *reuse(context *ctx, list *buffer, int64_t count, size_t size) {
  buffer->count = 0;
  return list_extend(ctx, buffer, count, size);
}

static void copy_boxes(slab *self, int32_t index, int64_t *row_counts) {
  const box_set set = self->search->set;
  const box_grid grid = self->search->grid;
  const grid_axis axes[3] = {grid.sweep, grid.rows, grid.slabs};
  const int32_t *ids = self->search->slabs.members + self->search->slabs.start[index];
  box_block block = {0};
  for (int32_t start = 0, total = self->count; start < total; start += BOX_BLOCK) {
    const int count = (int)min64(BOX_BLOCK, total - start);
    float lower[3][BOX_BLOCK], upper[3][BOX_BLOCK];
    uint32_t places[BOX_BLOCK];
    read_boxes(&set, ids + start, 0, count, total - start, &block);
    for (int a = 0; a < 3; a++)
      for (int i = 0; i < BOX_BLOCK; i++) {
        lower[a][i] = in_cells(&axes[a], block.lower[axes[a].axis][i]);
        upper[a][i] = in_cells(&axes[a], block.upper[axes[a].axis][i]);
      }
    for (int i = 0; i < BOX_BLOCK; i++)
      places[i] = (uint32_t)(cell_of(&grid.rows, lower[1][i]) |
                             cell_of(&grid.rows, upper[1][i]) << ROW_BITS |
                             (cell_of(&grid.slabs, lower[2][i]) != index) * FROM_EARLIER_SLAB |
                             (cell_of(&grid.slabs, upper[2][i]) != index) * INTO_LATER_SLAB);
    for (int i = 0; i < count; i++) {
      self->boxes[start + i] = (slab_box){{lower[0][i], lower[1][i], lower[2][i]},
                                          {upper[0][i], upper[1][i], upper[2][i]},
                                          ids[start + i],
                                          places[i]};
      self->places[start + i] = places[i];
      row_counts[first_row(places[i])]++;
      row_counts[last_row(places[i]) + 1]--;
    }
  }
  for (int32_t r = 1; r < grid.rows.cells; r++)
    row_counts[r] += row_counts[r - 1];
}

typedef struct buckets {
  float origin, per_length, last;
} buckets;

INLINE int32_t bucket_of(buckets scale, float coordinate) {
  const float bucket = (coordinate - scale.origin) * scale.per_length;
  const float positive = bucket > 0 ? bucket : 0;
  return (int32_t)(positive < scale.last ? positive : scale.last);
}

/* Spans the row without its two end boxes, so that an outlier does not stretch it. */
static buckets fit_buckets(const float *starts, int32_t count) {
  float least = -FLT_MAX, most = FLT_MAX;
  for (int round = 0; round < 2; round++) {
    real lowest = splat(FLT_MAX), highest = splat(-FLT_MAX);
    for (int32_t i = 0; i < count; i += LANES) {
      const real x = load(starts + i);
      lowest = real_min(lowest, choose(x > least, x, lowest));
      highest = real_max(highest, choose(x < most, x, highest));
    }
    least = FLT_MAX;
    most = -FLT_MAX;
    for (int lane = 0; lane < LANES; lane++) {
      least = (float)lesser(least, LANE(lowest, lane));
      most = (float)greater(most, LANE(highest, lane));
    }
  }
  const float last = (float)min64(count - 1, 1 << 22);
  return most > least + 1e-30F ? (buckets){least, last / (most - least), last}
                               : (buckets){starts[0], 1, last};
}

static bool lay_out_row(context *ctx, list *buffer, int32_t count, row *sorted) {
  const int64_t stride = (divide_up(count, MAXIMUM_LANES) + 1) * MAXIMUM_LANES;
  float *memory = reuse(ctx, buffer, ROW_ARRAYS * stride, sizeof(float));
  if (!memory)
    return false;
  for (int array = 0; array < ROW_ARRAYS; array++)
    memset(memory + array * stride + count, 0, MAXIMUM_LANES * sizeof(float));
  *sorted = (row){count,
                  {memory, memory + stride, memory + 2 * stride},
                  {memory + 3 * stride, memory + 4 * stride, memory + 5 * stride},
                  memory + 6 * stride,
                  memory + 7 * stride,
                  (int32_t *)(memory + 8 * stride),
                  (int32_t *)(memory + 9 * stride)};
  return true;
}

/* A counting sort into about one bucket a box: the order within a bucket does not matter. */
static bool sort_row(context *ctx, const slab *self, int32_t index, const int32_t *members,
                     int32_t count, row *result) {
  int32_t *cursors = reuse(ctx, &self->workspace->buckets, count + 1, sizeof *cursors);
  if (!cursors || !lay_out_row(ctx, &self->workspace->row, count, result))
    return false;
  const row sorted = *result;
  const slab_box *boxes = self->boxes;
  float *starts = sorted.lower[0];
  for (int32_t i = 0; i < count + LANES; i++)
    starts[i] = boxes[members[i < count ? i : 0]].lower[0];
  const buckets scale = fit_buckets(starts, count);
  memset(cursors, 0, (size_t)(count + 1) * sizeof *cursors);
  int32_t *keys = sorted.reach;
  for (int32_t i = 0; i < count; i++)
    keys[i] = bucket_of(scale, starts[i]);
  for (int32_t i = 0; i < count; i++)
    cursors[keys[i] + 1]++;
  for (int32_t i = 1, sum = 0; i < count; i++)
    cursors[i] = sum += cursors[i];
  for (int32_t i = 0; i < count; i++)
    sorted.member[cursors[keys[i]]++] = members[i];
  for (int32_t i = 0; i < count; i++) {

    const slab_box box = boxes[sorted.member[i]];
    UNROLL
    for (int a = 0; a < 3; a++) {
      sorted.lower[a][i] = box.lower[a];
      sorted.upper[a][i] = box.upper[a];
    }
    sorted.row_start[i] = (float)((first_row(box.places) == index) - 1);
    sorted.slab_start[i] = box.places & FROM_EARLIER_SLAB ? -1 : 0;
  }
  for (int32_t i = 0; i < count; i++)
    keys[i] = bucket_of(scale, sorted.upper[0][i]);
  for (int32_t i = 0; i < count; i++)
    sorted.reach[i] = cursors[keys[i]];
  return true;
}

static bool record_hits(context *ctx, slab *self, const row *sorted) {
  box_search *search = self->search;
  const int32_t count = self->hit_count;
  self->hit_count = 0;
  const int64_t total = __atomic_add_fetch(&search->pair_count, count, __ATOMIC_RELAXED);
  if (search->list_pairs && (double)total > search->maximum_pairs)
    return fail(ctx, ARETE_TOO_LARGE,
                "More than %.0f pairs intersect. Use smaller boxes, turn ListPairs off to count "
                "them only, or raise MaximumPairs.",
                search->maximum_pairs);
  id_pair *pairs = search->list_pairs ? APPEND(ctx, &self->workspace->pairs, id_pair, count) : NULL;
  for (int32_t hit = 0; hit < count; hit++) {
    const int32_t a = sorted->member[self->hit_a[hit]], b = sorted->member[self->hit_b[hit]];
    self->counts[a]++;
    self->counts[b]++;
    if (pairs)
      pairs[hit] = (id_pair){self->boxes[a].id, self->boxes[b].id};
  }
  return !failed(ctx);
}

static __attribute__((noinline)) unsigned settle_ties(const slab *self, const row *sorted,
                                                      int32_t a, int32_t first, unsigned ties) {
  const box_set *set = &self->search->set;
  const bounds box = box_at(set, self->boxes[sorted->member[a]].id);
  unsigned apart = 0;
  for (; ties; ties &= ties - 1) {
    const int lane = __builtin_ctz(ties);
    const bounds other = box_at(set, self->boxes[sorted->member[first + lane]].id);
    apart |= (unsigned)!boxes_meet(box, other, set->touching) << lane;
  }
  return apart;
}

/* The least overlap of box a with each of the boxes from b on; negative where they are apart. */
INLINE real overlap(const row *r, int32_t a, int32_t b) {
  real least[3];
  UNROLL
  for (int axis = 0; axis < 3; axis++)
    least[axis] = real_min(r->upper[axis][a] - load(r->lower[axis] + b),
                           load(r->upper[axis] + b) - r->lower[axis][a]);
  return real_min(real_min(least[0], least[1]), least[2]);
}

INLINE unsigned owned_here(const row *r, int32_t a, int32_t b) {
  const real by_row = real_max(splat(r->row_start[a]), load(r->row_start + b));
  const real by_slab = real_max(splat(r->slab_start[a]), load(r->slab_start + b));
  return lanes_at_least(real_min(by_row, by_slab), splat(0));
}

static bool sweep_row(context *ctx, slab *self, const row *sorted, const int32_t *next,
                      double progress) {
  const row r = *sorted;
  int32_t hits = 0;
  int64_t steps = 0;
  for (int32_t a = 0; a < r.count; a++) {
    /* The next row's boxes are scattered over the slab. */
    if (next + a < self->members_end)
      __builtin_prefetch(self->boxes + next[a], 0, 2);
    const int32_t reach = r.reach[a];
    int32_t b = a + 1;
    do {
      const real margin = overlap(&r, a, b);
      unsigned meet =
          lanes_at_least(margin, splat(0)) & owned_here(&r, a, b) & first_lanes(reach - b);
      const unsigned ties = meet & lanes_at_least(splat(0), margin);
      if (__builtin_expect(ties != 0, 0))
        meet &= ~settle_ties(self, sorted, a, b, ties);
      for (int lane = 0; lane < LANES; lane++)
        self->hit_a[hits + lane] = a;
      hits += store_lane_indices(self->hit_b + hits, meet, b);
      if (__builtin_expect(hits >= HIT_BUFFER, 0)) {
        self->hit_count = hits;
        hits = 0;
        if (!record_hits(ctx, self, sorted))
          return false;
      }
      b += LANES;
    } while (b < reach);
    steps += reach - a;
    if (steps > 1 << 24) {
      steps = 0;
      if (!keep_going(ctx, progress))
        return false;
    }
  }
  self->hit_count = hits;
  return record_hits(ctx, self, sorted);
}

/* Only a box that lies in other slabs too needs an atomic addition. Those are left for last. */
static void add_counts(const slab *self, const int32_t *ids) {
  int32_t *totals = self->search->counts, spare = 0;
  for (int32_t start = 0, count = self->count; start < count; start += BOX_BLOCK) {
    int32_t shared[BOX_BLOCK], waiting = 0;
    for (int32_t i = start; i < min64(start + BOX_BLOCK, count); i++) {
      if (i + BOX_BLOCK < count)
        __builtin_prefetch(totals + ids[i + BOX_BLOCK], 1);
      const bool is_shared = self->places[i] >= FROM_EARLIER_SLAB;
      *(int32_t *[]){totals + ids[i], &spare}[is_shared] = self->counts[i];
      shared[waiting] = i;
      waiting += is_shared & (self->counts[i] > 0);
    }
    for (int32_t k = 0; k < waiting; k++)
      __atomic_fetch_add(totals + ids[shared[k]], self->counts[shared[k]], __ATOMIC_RELAXED);
  }
}

bool ISA_NAME(search_slab)(context *ctx, box_search *search, int32_t index,
                           slab_workspace *workspace) {
  const int32_t rows = search->grid.rows.cells;
  const int64_t first = search->slabs.start[index];
  slab self = {.search = search,
               .workspace = workspace,
               .count = (int32_t)(search->slabs.start[index + 1] - first)};
  self.boxes = reuse(ctx, &workspace->boxes, self.count, sizeof *self.boxes);
  self.counts = reuse(ctx, &workspace->counts, self.count, sizeof *self.counts);
  int64_t *row_end = reuse(ctx, &workspace->row_start, rows + 1, sizeof *row_end);
  self.places = reuse(ctx, &workspace->places, self.count, sizeof *self.places);
  if (!self.boxes || !self.counts || !self.places || !row_end)
    return false;
  memset(self.counts, 0, (size_t)self.count * sizeof *self.counts);
  memset(row_end, 0, (size_t)(rows + 1) * sizeof *row_end);
  copy_boxes(&self, index, row_end);
  const int64_t entries = counts_to_offsets(row_end, rows);
  int32_t *members = reuse(ctx, &workspace->row_members, entries + 1, sizeof *members);
  if (!members)
    return false;
  for (int32_t i = 0; i < self.count; i++)
    deal_item(i, first_row(self.places[i]), last_row(self.places[i]), row_end, members, entries);
  self.members_end = members + entries;
  const double progress = (double)first / (double)search->slabs.start[search->grid.slabs.cells];
  for (int32_t r = 0; r < rows; r++) {
    const int64_t start = r > 0 ? row_end[r - 1] : 0;
    row sorted;
    if (row_end[r] - start > 1 &&
        !(sort_row(ctx, &self, r, members + start, (int32_t)(row_end[r] - start), &sorted) &&
          sweep_row(ctx, &self, &sorted, members + row_end[r], progress)))
      return false;
  }
  add_counts(&self, search->slabs.members + first);
  return keep_going(ctx, progress);
}
