// See device_kernels.h. A thread takes one pair.
#include "Intersection/BroadPhase/box_kernels.cuh"
#include "Parallel/Device/tables.cuh"

extern "C" {
#define WIDE_DOUBLE
#include "Intersection/NarrowPhase/device_kernels.h"
#include "Intersection/NarrowPhase/plainly_apart.h"
}

namespace {

device_pairs sift_triangles(context *ctx, const device_soup *soup, device_pairs all) {
  const values_view xyz(soup->xyz);
  const on_device<const int32_t> corners(soup->corners.data), part(soup->part);
  const on_device<id_pair> pairs(all.pairs);
  const bool two_meshes = soup->two_meshes;
  for_each_index(ctx, all.count, [=] DEVICE(int64_t index) {
    const id_pair pair = pairs[index];
    const bool welded = !two_meshes && (!part || part[pair.first] == part[pair.second]);
    wide_point p[6], swapped[6];
    UNROLL
    for (int k = 0; k < 18; k++) {
      const int64_t point = corners[3 * int64_t(k < 9 ? pair.first : pair.second) + k / 3 % 3];
      p[k / 3].at[k % 3] = swapped[(k / 3 + 3) % 6].at[k % 3] = xyz[3 * point + k % 3];
    }
    if (plainly_apart(p, welded) || plainly_apart(swapped, welded))
      pairs[index] = {-1, -1};
  });
  return keep_pairs(ctx, all);
}

} // namespace

const triangle_kernels all_triangle_kernels = {sift_triangles};
