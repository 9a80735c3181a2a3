// See device_particles in device_kernels.h. A thread takes one particle, and its later neighbours.
#include "Intersection/BroadPhase/box_kernels.cuh"

namespace {

// One load fetches a particle in float.
template <typename Number> struct alignas(16) particle {
  Number at[3];
  int32_t id;
};

template <typename Number> struct particle_view {
  device_particles shape;
  on_device<particle<Number>> sorted;
  on_device<int32_t> cell_start;
  on_device<int64_t> first_pair;

  explicit particle_view(const device_particles *self)
      : shape(*self), sorted(self->sorted), cell_start(self->cell_start),
        first_pair(self->first_pair) {}

  DEVICE int32_t cell_at(double coordinate, int axis) const {
    return int32_t(
        lesser(greater((coordinate - shape.origin[axis]) * shape.scale, 0), shape.cells[axis] - 1));
  }
  DEVICE double lower(double centre) const {
    return lower_around(centre, shape.half, shape.margin);
  }
  DEVICE double upper(double centre) const {
    return upper_around(centre, shape.half, shape.margin);
  }

  DEVICE static double distance(particle<Number> a, particle<Number> b) {
    return length3(sub3(make3(a.at[0], a.at[1], a.at[2]), make3(b.at[0], b.at[1], b.at[2])));
  }

  DEVICE bool meet(particle<Number> a, particle<Number> b) const {
    bool boxes_meet = true;
    for (int axis = 0; axis < 3; axis++)
      boxes_meet &= intervals_meet(lower(a.at[axis]), upper(a.at[axis]), lower(b.at[axis]),
                                   upper(b.at[axis]), shape.touching || shape.round);
    if (!boxes_meet || !shape.round)
      return boxes_meet;
    return shape.touching ? distance(a, b) <= shape.reach : distance(a, b) < shape.reach;
  }

  // Calls visit(first, end) for the rest of its own row of three cells, and for four more rows.
  template <typename Visit> DEVICE void visit_rows(int64_t index, Visit visit) const {
    const particle<Number> own = sorted[index];
    const int32_t x = cell_at(lower(own.at[0]), 0), y = cell_at(lower(own.at[1]), 1),
                  z = cell_at(lower(own.at[2]), 2);
    for (int row = 4; row < 9; row++) {
      const int32_t j = y + row % 3 - 1, k = z + row / 3 - 1;
      if (j < 0 || j >= shape.cells[1] || k >= shape.cells[2])
        continue;
      const int32_t *start = &cell_start[(int64_t(k) * shape.cells[1] + j) * shape.cells[0]];
      visit(row == 4 ? int32_t(index + 1) : start[x > 0 ? x - 1 : 0],
            start[x + 1 < shape.cells[0] ? x + 2 : x + 1]);
    }
  }

  template <typename Visit> DEVICE void visit_partners(int64_t index, Visit visit) const {
    const particle<Number> own = sorted[index];
    visit_rows(index, [&](int32_t first, int32_t end) {
      for (int32_t at = first; at < end; at++)
        if (const particle<Number> other = sorted[at]; meet(own, other))
          visit(own, other);
    });
  }
};

template <typename Number> double sort_by_cell(context *ctx, device_particles *self) {
  device_block *key_block = device_allocate(ctx, self->count, sizeof(int32_t)), *order = nullptr,
               *sum = device_allocate(ctx, 1 + SUM_PARTS, sizeof(double));
  self->sorted = device_allocate(ctx, self->count, sizeof(particle<Number>));
  const particle_view<Number> grid(self);
  const on_device<const Number> xyz(self->xyz.data);
  const on_device<int32_t> keys(key_block);
  for_each_index(ctx, self->count, [=] DEVICE(int64_t id) {
    int32_t key = 0;
    for (int axis = 2; axis >= 0; axis--)
      key = key * grid.shape.cells[axis] + grid.cell_at(grid.lower(xyz[3 * id + axis]), axis);
    keys[id] = key;
  });
  group_on_device(ctx, key_block, self->count,
                  int64_t(self->cells[0]) * self->cells[1] * self->cells[2], &self->cell_start,
                  &order);
  const on_device<const int32_t> ids(order);
  for_each_index(ctx, self->count, [=] DEVICE(int64_t index) {
    const int64_t id = ids[index];
    grid.sorted[index] = {{xyz[3 * id], xyz[3 * id + 1], xyz[3 * id + 2]}, int32_t(id)};
  });
  const particle_view<Number> all(self);
  sum_over_indices(ctx, self->count, on_device<double>(sum), [=] DEVICE(int64_t index) {
    const particle<Number> own = all.sorted[index];
    double candidates = 0;
    for (int axis = 0; axis < 3; axis++)
      if (all.cell_at(all.upper(own.at[axis]), axis) >
          all.cell_at(all.lower(own.at[axis]), axis) + 1)
        candidates = HUGE_VAL;
    all.visit_rows(index, [&](int32_t first, int32_t end) { candidates += end - first; });
    return candidates;
  });
  double candidates = 0;
  download(ctx, sum, 0, sizeof candidates, &candidates);
  release_all(ctx, {order, sum});
  return candidates;
}

template <typename Number>
int64_t count_partners(context *ctx, device_particles *self, device_block *given_hits) {
  self->first_pair = device_allocate(ctx, self->count + 1, sizeof(int64_t));
  const particle_view<Number> all(self);
  const on_device<int32_t> hits(given_hits);
  for_each_index(ctx, self->count, [=] DEVICE(int64_t index) {
    int32_t found = 0;
    all.visit_partners(index, [&](particle<Number>, particle<Number> other) {
      found++;
      if (hits)
        add_atomically(&hits[other.id], 1);
    });
    if (hits && found)
      add_atomically(&hits[all.sorted[index].id], found);
    all.first_pair[index] = found;
  });
  return scan_counts(ctx, self->first_pair, self->count);
}

template <typename Number>
void list_partners(context *ctx, const device_particles *self, device_pairs *found) {
  const particle_view<Number> all(self);
  const on_device<id_pair> pairs(found->pairs);
  const on_device<double> gaps(found->gaps);
  for_each_index(ctx, self->count, [=] DEVICE(int64_t index) {
    int64_t next = all.first_pair[index];
    if (next < all.first_pair[index + 1])
      all.visit_partners(index, [&](particle<Number> own, particle<Number> other) {
        if (gaps)
          gaps[next] = all.distance(own, other) - 2 * all.shape.radius;
        pairs[next++] = ordered_pair(own.id, other.id);
      });
  });
}

bool is_single(const device_particles *self) { return self->xyz.type == ARETE_FLOAT32; }

} // namespace

double sort_particles(context *ctx, device_particles *self) {
  return (is_single(self) ? sort_by_cell<float> : sort_by_cell<double>)(ctx, self);
}

int64_t count_particle_pairs(context *ctx, device_particles *self, device_block *hits) {
  return (is_single(self) ? count_partners<float> : count_partners<double>)(ctx, self, hits);
}

void list_particle_pairs(context *ctx, const device_particles *self, device_pairs *found) {
  (is_single(self) ? list_partners<float> : list_partners<double>)(ctx, self, found);
}
