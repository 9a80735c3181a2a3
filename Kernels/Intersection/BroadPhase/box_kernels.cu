// See device_kernels.h.
#include "Intersection/BroadPhase/box_kernels.cuh"
#include "Parallel/Device/tables.cuh"

namespace {

constexpr int32_t NO_LEVEL = 255;
// A key is a cell, then a side, then whether the box only visits.
constexpr uint32_t VISITOR = 1, OTHER_SIDE = 2, KEYS_PER_CELL = 4;

struct box_view {
  int64_t count, first_other;
  int dimensions;
  bool touching;
  on_device<const int32_t> cut_start;
  on_device<const double> cuts;
  on_device<double> bounds;
  on_device<int32_t> cells, hits;
  on_device<const device_entry> entries;
  on_device<uint8_t> level;

  explicit box_view(const device_boxes *all)
      : count(all->count), first_other(all->first_other), dimensions(all->dimensions),
        touching(all->touching), cut_start(all->cut_start), cuts(all->cuts), bounds(all->bounds),
        cells(all->cells), hits(all->hits), entries(all->entries), level(all->level) {}

  DEVICE int64_t at(int64_t box, int axis, int upper) const {
    return (2 * axis + upper) * count + box;
  }
  DEVICE int32_t cut_count(int axis) const { return cut_start[axis + 1] - cut_start[axis]; }
  DEVICE int32_t cell(int64_t box, int axis, int upper, int on) const {
    return cells[at(box, axis, upper)] >> on;
  }

  DEVICE int64_t entries_of(int64_t box, int on) const {
    int64_t keys = level[box] <= on;
    for (int axis = 0; keys && axis < dimensions; axis++)
      keys <<= cell(box, axis, 1, on) - cell(box, axis, 0, on);
    return keys;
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
    return number == key / KEYS_PER_CELL && !(entries && entries[a].foreign & entries[b].foreign);
  }

  DEVICE int32_t id_of(int32_t box) const { return entries ? entries[box].box : box; }
};

void place_boxes(context *ctx, const device_boxes *given, int32_t used[GRID_LEVELS]) {
  const box_view all(given);
  device_block *block = device_filled(ctx, GRID_LEVELS, sizeof *used, 0);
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
    if (!absent)
      raise_atomically(&marks[level], 1);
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
    sort_by_key(ctx, &self->keys, &self->boxes, entries, 32);
    count_candidates(ctx, given, self);
  }
  release(ctx, offset_block);
}

struct is_pair {
  DEVICE bool operator()(id_pair pair) const { return pair.first >= 0; }
};

device_pairs filter(context *ctx, const device_boxes *given, const device_level *self,
                    int64_t first, int64_t count) {
  const box_view all(given);
  const int64_t entries = self->entries;
  const int level = self->level;
  const on_device<const uint32_t> keys(self->keys);
  const on_device<const int32_t> boxes(self->boxes), first_partner(self->first_partner);
  const on_device<const int64_t> first_candidate(self->first_candidate);
  device_block *block = device_allocate(ctx, count, sizeof(id_pair));
  const on_device<id_pair> tested(block);
  for_each_index(ctx, count, [=] DEVICE(int64_t index) {
    const int64_t entry = count_up_to(first_candidate.items(), entries, first + index) - 1;
    const int32_t a = boxes[entry],
                  b = boxes[first_partner[entry] + (first + index - first_candidate[entry])];
    const bool meet = all.meet_in(a, b, level, keys[entry]);
    tested[index] = meet ? ordered_pair(all.id_of(a), all.id_of(b)) : id_pair{-1, -1};
    if (meet && all.hits) {
      add_atomically(&all.hits[all.id_of(a)], 1);
      add_atomically(&all.hits[all.id_of(b)], 1);
    }
  });
  return keep_pairs(ctx, {block, count, nullptr});
}

} // namespace

device_pairs keep_pairs(context *ctx, device_pairs tested) {
  const id_pair *from = on_device<id_pair>(tested.pairs).device_pointer();
  device_pairs kept = {};
  with_thrust(ctx, [&](auto policy) {
    kept.count = thrust::count_if(policy, from, from + tested.count, is_pair());
  });
  kept.pairs = device_allocate(ctx, kept.count, sizeof(id_pair));
  with_thrust(ctx, [&](auto policy) {
    thrust::copy_if(policy, from, from + tested.count,
                    on_device<id_pair>(kept.pairs).device_pointer(), is_pair());
  });
  release(ctx, tested.pairs);
  return kept;
}

const box_kernels all_box_kernels = {
    bound_spanned, bound_around, bound_column,   gather_bounds,        place_boxes,
    sort_level,    filter,       sort_particles, count_particle_pairs, list_particle_pairs};
