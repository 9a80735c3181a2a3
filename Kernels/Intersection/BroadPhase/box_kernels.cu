// See device_kernels.h.
#include "Parallel/Device/algorithms.cuh"
#include "Parallel/Device/tables.cuh"

extern "C" {
#include "Intersection/BroadPhase/device_kernels.h"
#include "Intersection/intervals.h"
}

namespace {

constexpr int32_t NO_LEVEL = 255;
// A key is a cell, then a side, then whether the box only visits.
constexpr uint32_t VISITOR = 1, OTHER_SIDE = 2, KEYS_PER_CELL = 4;

// How many of the sorted items are at most `value`.
template <typename Item> DEVICE int64_t count_up_to(const Item *items, int64_t count, Item value) {
  int64_t low = 0;
  for (; count > 1; count -= count / 2)
    low += items[low + count / 2 - 1] <= value ? count / 2 : 0;
  return low + (count > 0 && items[low] <= value);
}

struct box_view {
  int64_t count, first_other;
  int dimensions;
  bool touching;
  on_device<const int32_t> cut_start;
  on_device<const double> cuts;
  on_device<double> bounds;
  on_device<int32_t> cells, hits;
  on_device<const uint8_t> foreign;
  on_device<uint8_t> level;

  explicit box_view(const device_boxes *all)
      : count(all->count), first_other(all->first_other), dimensions(all->dimensions),
        touching(all->touching), cut_start(all->cut_start), cuts(all->cuts), bounds(all->bounds),
        cells(all->cells), hits(all->hits), foreign(all->foreign), level(all->level) {}

  DEVICE int64_t at(int64_t box, int axis, int upper) const {
    return (2 * axis + upper) * count + box;
  }
  DEVICE int32_t cut_count(int axis) const { return cut_start[axis + 1] - cut_start[axis]; }
  DEVICE int32_t cell(int64_t box, int axis, int upper, int on) const {
    return cells[at(box, axis, upper)] >> on;
  }

  DEVICE int64_t entries_of(int64_t box, int on) const {
    int64_t entries = level[box] <= on;
    for (int axis = 0; entries && axis < dimensions; axis++)
      entries <<= cell(box, axis, 1, on) - cell(box, axis, 0, on);
    return entries;
  }

  // The bits of `corner` choose, along each axis where it has two cells.
  DEVICE uint32_t key_of(int64_t box, int on, int64_t corner) const {
    uint32_t number = 0;
    for (int axis = 0; axis < dimensions; axis++) {
      const int32_t lower = cell(box, axis, 0, on), two = cell(box, axis, 1, on) - lower;
      number = number * uint32_t((cut_count(axis) >> on) + 1) + uint32_t(lower + (corner & two));
      corner >>= two;
    }
    return KEYS_PER_CELL * number + OTHER_SIDE * (box >= first_other) + VISITOR * (level[box] < on);
  }

  DEVICE bool meet_in(int64_t a, int64_t b, int on, uint32_t key) const {
    for (int axis = 0; axis < dimensions; axis++)
      if (!intervals_meet(bounds[at(a, axis, 0)], bounds[at(a, axis, 1)], bounds[at(b, axis, 0)],
                          bounds[at(b, axis, 1)], touching))
        return false;
    uint32_t number = 0;
    for (int axis = 0; axis < dimensions; axis++)
      number = number * uint32_t((cut_count(axis) >> on) + 1) +
               uint32_t(max64(cell(a, axis, 0, on), cell(b, axis, 0, on)));
    return number == key / KEYS_PER_CELL && !(foreign && foreign[a] & foreign[b]);
  }
};

void bound_cubes(context *ctx, const device_boxes *given, const device_block *xyz, bool single,
                 double half, double margin) {
  const box_view all(given);
  const on_device<const float> narrow(xyz);
  const on_device<const double> wide(xyz);
  for_each_index(ctx, all.count, [=] DEVICE(int64_t box) {
    for (int axis = 0; axis < 3; axis++) {
      const double centre = single ? narrow[3 * box + axis] : wide[3 * box + axis];
      all.bounds[all.at(box, axis, 0)] = lower_around(centre, half, margin);
      all.bounds[all.at(box, axis, 1)] = upper_around(centre, half, margin);
    }
  });
}

void place_boxes(context *ctx, const device_boxes *given, int32_t used[GRID_LEVELS]) {
  const box_view all(given);
  std::fill_n(used, GRID_LEVELS, 0);
  device_block *block = uploaded(ctx, used, GRID_LEVELS, sizeof *used);
  const on_device<int32_t> marks(block);
  for_each_index(ctx, all.count, [=] DEVICE(int64_t box) {
    int level = 0;
    bool absent = false;
    for (int axis = 0; axis < all.dimensions; axis++) {
      for (int upper = 0; upper < 2; upper++)
        all.cells[all.at(box, axis, upper)] =
            int32_t(count_up_to(&all.cuts[all.cut_start[axis]], all.cut_count(axis),
                                all.bounds[all.at(box, axis, upper)]));
      absent |= all.bounds[all.at(box, axis, 0)] > all.bounds[all.at(box, axis, 1)];
      while (all.cell(box, axis, 1, level) - all.cell(box, axis, 0, level) > 1)
        level++;
    }
    all.level[box] = uint8_t(absent ? NO_LEVEL : level);
    if (all.hits)
      all.hits[box] = 0;
    if (!absent)
      raise_atomically(marks[level], 1);
  });
  download(ctx, block, 0, GRID_LEVELS * sizeof *used, used);
  release(ctx, block);
}

// Within one side, a box of the level meets all later ones of its cell. Between two, one of the
// first side meets those of the second, but a visitor no visitor.
void count_candidates(context *ctx, const device_boxes *all, device_level *self) {
  const int64_t entries = self->entries;
  const bool two_sides = all->first_other < all->count;
  self->first_partner = device_allocate(ctx, entries, sizeof(int32_t));
  self->first_candidate = device_allocate(ctx, entries + 1, sizeof(int64_t));
  const on_device<const uint32_t> keys(self->keys);
  const on_device<int32_t> first_partner(self->first_partner);
  const on_device<int64_t> counts(self->first_candidate);
  for_each_index(ctx, entries, [=] DEVICE(int64_t entry) {
    const uint32_t key = keys[entry], cell = key - key % KEYS_PER_CELL;
    const bool takes_part = two_sides ? !(key & OTHER_SIDE) : !(key & VISITOR);
    // Cells are short, so the search first doubles its reach.
    int64_t reach = 4;
    while (takes_part && entry + reach < entries && keys[entry + reach] < cell + KEYS_PER_CELL)
      reach *= 2;
    reach = takes_part ? min64(reach, entries - entry) : 0;
    const int64_t from = two_sides ? count_up_to(&keys[entry], reach, cell + VISITOR) : takes_part,
                  to = count_up_to(&keys[entry], reach, cell + OTHER_SIDE + !(key & VISITOR));
    first_partner[entry] = int32_t(entry + from);
    counts[entry] = to - from;
  });
  self->candidates = scan_counts(ctx, self->first_candidate, entries);
}

void sort_level(context *ctx, const device_boxes *given, int64_t most, device_level *self) {
  const box_view all(given);
  const int level = self->level;
  device_block *offset_block = device_allocate(ctx, all.count + 1, sizeof(int64_t));
  const on_device<int64_t> offsets(offset_block);
  for_each_index(ctx, all.count,
                 [=] DEVICE(int64_t box) { offsets[box] = all.entries_of(box, level); });
  const int64_t entries = self->entries = scan_counts(ctx, offset_block, all.count);
  if (entries <= most) {
    self->keys = device_allocate(ctx, entries, sizeof(uint32_t));
    self->boxes = device_allocate(ctx, entries, sizeof(int32_t));
    const on_device<uint32_t> keys(self->keys);
    const on_device<int32_t> boxes(self->boxes);
    for_each_index(ctx, all.count, [=] DEVICE(int64_t box) {
      for (int64_t entry = offsets[box]; entry < offsets[box + 1]; entry++) {
        keys[entry] = all.key_of(box, level, entry - offsets[box]);
        boxes[entry] = int32_t(box);
      }
    });
    sort_by_key(ctx, keys, boxes, entries);
    count_candidates(ctx, given, self);
  }
  release(ctx, offset_block);
}

struct alignas(8) box_pair {
  int32_t first, second;
};

struct is_pair {
  DEVICE bool operator()(box_pair pair) const { return pair.first >= 0; }
};

int64_t filter(context *ctx, const device_boxes *given, const device_level *self, int64_t first,
               int64_t count, device_block *pairs) {
  const box_view all(given);
  const int64_t entries = self->entries;
  const int level = self->level;
  const on_device<const uint32_t> keys(self->keys);
  const on_device<const int32_t> boxes(self->boxes), first_partner(self->first_partner);
  const on_device<const int64_t> first_candidate(self->first_candidate);
  device_block *block = device_allocate(ctx, count, sizeof(box_pair));
  const on_device<box_pair> tested(block), kept(pairs);
  for_each_index(ctx, count, [=] DEVICE(int64_t index) {
    const int64_t entry = count_up_to(first_candidate.items(), entries, first + index) - 1;
    const int32_t a = boxes[entry],
                  b = boxes[first_partner[entry] + (first + index - first_candidate[entry])];
    const bool meet = all.meet_in(a, b, level, keys[entry]);
    tested[index] = meet ? box_pair{a, b} : box_pair{-1, -1};
    if (meet && all.hits) {
      add_atomically(all.hits[a], 1);
      add_atomically(all.hits[b], 1);
    }
  });
  int64_t found = 0;
  with_thrust(ctx, [&](auto policy) {
    box_pair *from = tested.device_pointer(), *to = kept.device_pointer();
    found = thrust::copy_if(policy, from, from + count, to, is_pair()) - to;
  });
  release(ctx, block);
  return found;
}

} // namespace

const box_kernels all_box_kernels = {bound_cubes, place_boxes, sort_level, filter};
