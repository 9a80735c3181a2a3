// See Fem/Voxels/uniform_terms.h.
#include "Parallel/Device/launch.cuh"

extern "C" {
#include "Fem/Voxels/uniform_terms.h"
}

namespace {

struct voxel_factors {
  on_device<const float> of_term[TERMS];

  explicit voxel_factors(const device_voxels *level)
      : of_term{on_device<const float>(level->factor[0]), on_device<const float>(level->factor[1]),
                on_device<const float>(level->excess)} {}

  DEVICE void read(int64_t element, double factor[TERMS]) const {
    for (int term = 0; term < TERMS; term++)
      factor[term] = of_term[term] ? of_term[term][element] : 0;
  }
};

void set_uniform_forces(context *ctx, const device_voxels *level, const corner_forces *given) {
  const voxel_factors all(level);
  const corner_forces unit = *given;
  const int64_t count = level->elements.count;
  const on_device<double> forces(level->elements.forces);
  for_each_index(ctx, count, [=] DEVICE(int64_t element) {
    double factor[TERMS];
    all.read(element, factor);
    UNROLL
    for (int i = 0; i < HEX_UNKNOWNS; i++) {
      double sum = 0;
      for (int term = 0; term < TERMS; term++)
        sum += factor[term] * unit.of_term[term][i];
      forces[(i % 3 * 8 + i / 3) * count + element] = sum;
    }
  });
}

void sum_gradients(context *ctx, const device_voxels *level, vector u, weighted_sums *result) {
  constexpr int64_t Numbers = sizeof(weighted_sums) / sizeof(double);
  const voxel_factors all(level);
  const int64_t count = level->elements.count, parts = std::clamp<int64_t>(count / 64, 1, 1 << 14);
  device_block *part_block = device_allocate(ctx, parts, sizeof(weighted_sums)),
               *total_block = device_allocate(ctx, 1, sizeof(weighted_sums));
  const on_device<const int32_t> node(level->elements.node);
  const on_device<const double> field(u.device), numbers(part_block);
  const on_device<weighted_sums> of_part(part_block);
  const on_device<double> total(total_block);
  for_each_index(ctx, parts, [=] DEVICE(int64_t part) {
    weighted_sums own = {};
    for (int64_t element = part; element < count; element += parts) {
      double factor[TERMS];
      vec3 moved[8];
      all.read(element, factor);
      for (int corner = 0; corner < 8; corner++)
        moved[corner] = from_doubles(&field[3 * int64_t(node[corner * count + element])]);
      add_voxel_to_sums(factor, moved, &own);
    }
    of_part[part] = own;
  });
  for_each_index(ctx, Numbers, [=] DEVICE(int64_t k) {
    double sum = 0;
    for (int64_t part = 0; part < parts; part++)
      sum += numbers[part * Numbers + k];
    total[k] = sum;
  });
  download(ctx, total_block, 0, sizeof *result, result);
  release_all(ctx, {part_block, total_block});
}

} // namespace
