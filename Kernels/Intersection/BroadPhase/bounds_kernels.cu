// Boxes from the user's arrays, as box_read_simd.c computes them; see device_kernels.h.
#include "Intersection/BroadPhase/box_kernels.cuh"

namespace {

struct target_view {
  on_device<double> bounds;
  on_device<const uint8_t> ignored;
  int64_t total, first;

  explicit target_view(const bounds_target *to)
      : bounds(to->bounds), ignored(to->ignored), total(to->total), first(to->first) {}

  DEVICE void put(int64_t box, int64_t axis, double lower, double upper) const {
    const bool absent = ignored && ignored[box];
    bounds[2 * axis * total + first + box] = absent ? HUGE_VAL : lower;
    bounds[(2 * axis + 1) * total + first + box] = absent ? -HUGE_VAL : upper;
  }
};

} // namespace

void bound_spanned(context *ctx, const bounds_target *to, device_values given_xyz,
                   device_values given_offsets, device_values given_connectivity) {
  const target_view target(to);
  const values_view xyz(given_xyz), offsets(given_offsets), connectivity(given_connectivity);
  const double padding = to->padding;
  const int64_t corners = given_connectivity.data ? 3 : 2;
  for_each_index(ctx, to->count, [=] DEVICE(int64_t box) {
    bounds span = empty_bounds();
    for (int64_t at = offsets.data ? offsets.id(box) : corners * box,
                 end = offsets.data ? offsets.id(box + 1) : at + corners;
         at < end; at++) {
      const int64_t point = connectivity.data ? connectivity.id(at) : at;
      include_point(&span, make3(xyz[3 * point], xyz[3 * point + 1], xyz[3 * point + 2]));
    }
    for (int axis = 0; axis < 3; axis++)
      target.put(box, axis, span.lower.at[axis] - padding, span.upper.at[axis] + padding);
  });
}

void bound_around(context *ctx, const bounds_target *to, device_values given_xyz,
                  device_values given_sizes, double common_size, bool spheres) {
  const target_view target(to);
  const values_view xyz(given_xyz), sizes(given_sizes);
  const double padding = to->padding, margin = spheres ? 0 : padding;
  for_each_index(ctx, to->count, [=] DEVICE(int64_t box) {
    const double size = sizes.data ? sizes[box] : common_size,
                 reach = spheres ? reach_of_sphere(size, padding) : size / 2;
    for (int axis = 0; axis < 3; axis++)
      target.put(box, axis, lower_around(xyz[3 * box + axis], reach, margin),
                 upper_around(xyz[3 * box + axis], reach, margin));
  });
}

void bound_column(context *ctx, const bounds_target *to, int axis, device_values given_minimum,
                  device_values given_maximum) {
  const target_view target(to);
  const values_view minimum(given_minimum), maximum(given_maximum);
  const double padding = to->padding;
  for_each_index(ctx, to->count, [=] DEVICE(int64_t box) {
    target.put(box, axis, minimum[box] - padding, maximum[box] + padding);
  });
}

void gather_bounds(context *ctx, const device_block *of_all, int64_t total,
                   const device_boxes *part) {
  const on_device<const double> source(of_all);
  const on_device<const device_entry> entries(part->entries);
  const on_device<double> target(part->bounds);
  const int64_t count = part->count, ends = 2 * int64_t(part->dimensions);
  for_each_index(ctx, count, [=] DEVICE(int64_t box) {
    for (int64_t end = 0; end < ends; end++)
      target[end * count + box] = source[end * total + entries[box].box];
  });
}
