/* Searches one slab: its boxes are copied to float, dealt into rows, and each row is sorted and
 * swept in cache. Rounding to float never reverses an order, so a strict float comparison is
 * already the verdict; only ties go back to double. */
#include "Core/wide.h"
#include "Intersection/box_grid.h"

/* Most boxes have fewer than 16 candidates, so one step of that many leaves no branch to guess. */
enum { HIT_BUFFER = 4096, STEP = LANES == 8 ? 16 : LANES };

/* Coordinates in the order sweep, rows, slabs. */
typedef struct slab_box {
  float lower[3], upper[3];
  int32_t id;     /* inverted if the box starts in an earlier slab */
  int32_t member; /* its position in the slab; inverted if it starts in an earlier row */
} slab_box;

INLINE int32_t uninverted(int32_t number) { return number ^ number >> 31; }

/* One row, sorted along the sweep. */
typedef struct row {
  int32_t count;
  float *lower[3], *upper[3];
  /* 0 where a box starts in this row or slab, -1 where it comes from an earlier one. */
  float *row_start, *slab_start;
  int32_t *member; /* position in the slab */
  int32_t *reach;  /* the end of the boxes that may start before this one ends */
  int32_t *id, *hits;
} row;
enum { ROW_ARRAYS = 12 };

typedef struct slab {
  box_search *search;
  slab_workspace *workspace;
  int32_t count;
  const int32_t *ids;
  int32_t *counts;
  int32_t hit_count;
  int32_t hit_a[HIT_BUFFER + MAXIMUM_LANES], hit_b[HIT_BUFFER + MAXIMUM_LANES];
} slab;

static void *reuse(context *ctx, list *buffer, int64_t count, size_t size) {
  buffer->count = 0;
  return list_extend(ctx, buffer, count, size);
}

INLINE bool add_to_row(context *ctx, list *to, slab_box box, bool counted) {
  const int64_t count = to->count;
  if (__builtin_expect(count == to->capacity, 0) && !list_grow(ctx, to, count + 1, sizeof box))
    return false;
  /* There are more rows than the processor follows by itself. */
  __builtin_prefetch((slab_box *)to->items + min64(count + 4, to->capacity), 1);
  ((slab_box *)to->items)[count] = box;
  to->count = count + counted;
  return true;
}

/* Most boxes lie in one row or two, at random, so that case takes no branch. */
INLINE bool deal_box(context *ctx, list *rows, slab_box box, int32_t first, int32_t last) {
  if (!add_to_row(ctx, &rows[first], box, true))
    return false;
  box.member = ~box.member;
  for (int32_t r = first + 1; __builtin_expect(r < last, 0); r++)
    if (!add_to_row(ctx, &rows[r], box, true))
      return false;
  return add_to_row(ctx, &rows[last], box, last > first);
}

static bool deal_into_rows(context *ctx, const slab *self, int32_t index, list *rows) {
  const box_set set = self->search->set;
  const box_grid grid = self->search->grid;
  const grid_axis axes[3] = {grid.sweep, grid.rows, grid.slabs};
  const int32_t *ids = self->ids;
  box_block block = {0};
  for (int32_t start = 0, total = self->count; start < total; start += BOX_BLOCK) {
    const int count = (int)min64(BOX_BLOCK, total - start);
    float lower[3][BOX_BLOCK], upper[3][BOX_BLOCK];
    int32_t first[BOX_BLOCK], last[BOX_BLOCK], earlier[BOX_BLOCK];
    read_boxes(&set, ids + start, 0, count, (const int[]){0, 3}, &block);
    for (int a = 0; a < 3; a++)
      for (int i = 0; i < BOX_BLOCK; i++) {
        lower[a][i] = in_cells(&axes[a], block.lower[axes[a].axis][i]);
        upper[a][i] = in_cells(&axes[a], block.upper[axes[a].axis][i]);
      }
    for (int i = 0; i < BOX_BLOCK; i++) {
      first[i] = cell_of(&grid.rows, lower[1][i]);
      last[i] = cell_of(&grid.rows, upper[1][i]);
      earlier[i] = -(cell_of(&grid.slabs, lower[2][i]) != index);
    }
    for (int i = 0; i < count; i++) {
      if (start + i + BOX_BLOCK < total)
        prefetch_box(&set, ids[start + i + BOX_BLOCK]);
      const slab_box box = {{lower[0][i], lower[1][i], lower[2][i]},
                            {upper[0][i], upper[1][i], upper[2][i]},
                            ids[start + i] ^ earlier[i],
                            start + i};
      if (!deal_box(ctx, rows, box, first[i], last[i]))
        return false;
    }
  }
  return true;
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
    for (int i = 0; i < MAXIMUM_LANES; i++)
      memory[array * stride + count + i] = array == 1 ? INFINITY : 0; /* meets nothing */
  *sorted = (row){count,
                  {memory, memory + stride, memory + 2 * stride},
                  {memory + 3 * stride, memory + 4 * stride, memory + 5 * stride},
                  memory + 6 * stride,
                  memory + 7 * stride,
                  (int32_t *)(memory + 8 * stride),
                  (int32_t *)(memory + 9 * stride),
                  (int32_t *)(memory + 10 * stride),
                  (int32_t *)(memory + 11 * stride)};
  return true;
}

/* A counting sort into about one bucket a box: the order within a bucket does not matter. */
static bool sort_row(context *ctx, const slab *self, const slab_box *boxes, int32_t count,
                     row *result) {
  int32_t *cursors = reuse(ctx, &self->workspace->buckets, count + 1, sizeof *cursors);
  if (!cursors || !lay_out_row(ctx, &self->workspace->row, count, result))
    return false;
  const row sorted = *result;
  float *starts = sorted.lower[0];
  for (int32_t i = 0; i < count + LANES; i++)
    starts[i] = boxes[i < count ? i : 0].lower[0];
  const buckets scale = fit_buckets(starts, count);
  memset(cursors, 0, (size_t)(count + 1) * sizeof *cursors);
  memset(sorted.hits, 0, (size_t)count * sizeof *sorted.hits);
  int32_t *keys = sorted.reach;
  for (int32_t i = 0; i < count; i++)
    keys[i] = bucket_of(scale, starts[i]);
  for (int32_t i = 0; i < count; i++)
    cursors[keys[i] + 1]++;
  for (int32_t i = 1, sum = 0; i < count; i++)
    cursors[i] = sum += cursors[i];
  for (int32_t i = 0; i < count; i++)
    sorted.member[cursors[keys[i]]++] = i;
  for (int32_t i = 0; i < count; i++) {
    const slab_box box = boxes[sorted.member[i]];
    sorted.id[i] = uninverted(box.id);
    sorted.member[i] = uninverted(box.member);
    UNROLL
    for (int a = 0; a < 3; a++) {
      sorted.lower[a][i] = box.lower[a];
      sorted.upper[a][i] = box.upper[a];
    }
    sorted.row_start[i] = (float)(box.member >> 31);
    sorted.slab_start[i] = (float)(box.id >> 31);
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
    const int32_t a = self->hit_a[hit], b = self->hit_b[hit];
    sorted->hits[a]++;
    sorted->hits[b]++;
    if (pairs)
      pairs[hit] = (id_pair){sorted->id[a], sorted->id[b]};
  }
  return !failed(ctx);
}

static __attribute__((noinline)) unsigned settle_ties(const slab *self, const row *sorted,
                                                      int32_t a, int32_t first, unsigned ties) {
  const box_set *set = &self->search->set;
  const bounds box = box_at(set, sorted->id[a]);
  unsigned apart = 0;
  for (; ties; ties &= ties - 1) {
    const int lane = __builtin_ctz(ties);
    const bounds other = box_at(set, sorted->id[first + lane]);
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

INLINE int32_t list_hits(slab *self, const row *r, const row *sorted, int32_t a, int32_t b,
                         int32_t hits) {
  unsigned meet = 0, ties = 0;
  /* The boxes past the reach start after this one ends, so they need no mask. */
  UNROLL
  for (int lane = 0; lane < STEP; lane += LANES) {
    const real margin = overlap(r, a, b + lane);
    meet |= (lanes_at_least(margin, splat(0)) & owned_here(r, a, b + lane)) << lane;
    ties |= lanes_at_least(splat(0), margin) << lane;
  }
  if (__builtin_expect((ties & meet) != 0, 0))
    meet &= ~settle_ties(self, sorted, a, b, ties & meet);
  for (int lane = 0; lane < STEP; lane++)
    self->hit_a[hits + lane] = a;
  return hits + store_lane_indices(self->hit_b + hits, meet, b);
}

static bool sweep_row(context *ctx, slab *self, const row *sorted, double progress) {
  const row r = *sorted;
  int32_t hits = 0;
  int64_t steps = 0;
  for (int32_t a = 0; a < r.count; a++) {
    const int32_t reach = r.reach[a];
    int32_t b = a + 1;
    do {
      hits = list_hits(self, &r, sorted, a, b, hits);
      if (__builtin_expect(hits >= HIT_BUFFER, 0)) {
        self->hit_count = hits;
        hits = 0;
        if (!record_hits(ctx, self, sorted))
          return false;
      }
      b += STEP;
    } while (b < reach);
    steps += reach - a;
    if (steps > 1 << 24) {
      steps = 0;
      if (!keep_going(ctx, progress))
        return false;
    }
  }
  self->hit_count = hits;
  if (!record_hits(ctx, self, sorted))
    return false;
  for (int32_t a = 0; a < r.count; a++)
    self->counts[r.member[a]] += r.hits[a];
  return true;
}

bool ISA_NAME(search_slab)(context *ctx, box_search *search, int32_t index,
                           slab_workspace *workspace) {
  const int64_t first = search->slabs.start[index];
  slab self = {.search = search,
               .workspace = workspace,
               .count = (int32_t)(search->slabs.start[index + 1] - first),
               .ids = search->slabs.members + first,
               .counts = search->member_counts + first};
  if (!workspace->rows)
    workspace->rows = NEW_ZEROED(ctx, list, search->grid.rows.cells);
  if (!workspace->rows || !deal_into_rows(ctx, &self, index, workspace->rows))
    return false;
  memset(self.counts, 0, (size_t)self.count * sizeof *self.counts);
  const double progress = (double)first / (double)search->slabs.start[search->grid.slabs.cells];
  for (list *own = workspace->rows; own < workspace->rows + search->grid.rows.cells; own++) {
    row sorted;
    if (own->count > 1 && !(sort_row(ctx, &self, own->items, (int32_t)own->count, &sorted) &&
                            sweep_row(ctx, &self, &sorted, progress)))
      return false;
    own->count = 0;
  }
  return keep_going(ctx, progress);
}
