// What the boxes' kernels share; see device_kernels.h.
#ifndef ARETE_BOX_KERNELS_CUH
#define ARETE_BOX_KERNELS_CUH

#include <thrust/count.h>

#include "Parallel/Device/algorithms.cuh"

extern "C" {
#include "Core/views.h"
#include "Intersection/BroadPhase/device_kernels.h"
}

struct values_view {
  on_device<const char> data;
  arete_type type;
  int64_t stride;

  explicit values_view(device_values given)
      : data(given.data), type(given.type), stride(given.stride) {}
  DEVICE double operator[](int64_t index) const {
    return number_at(data.items(), type, index * stride);
  }
  DEVICE int64_t id(int64_t index) const { return id_at(data.items(), type, index); }
};

DEVICE inline id_pair ordered_pair(int32_t a, int32_t b) { return {a < b ? a : b, a < b ? b : a}; }

// Of the pairs that are not negative, in their order. Uses the others up.
device_pairs keep_pairs(context *ctx, device_pairs tested);

void bound_spanned(context *ctx, const bounds_target *to, device_values xyz, device_values offsets,
                   device_values connectivity);
void bound_around(context *ctx, const bounds_target *to, device_values xyz, device_values sizes,
                  double common_size, bool spheres);
void bound_column(context *ctx, const bounds_target *to, int axis, device_values minimum,
                  device_values maximum);
void gather_bounds(context *ctx, const device_block *of_all, int64_t total,
                   const device_boxes *part);

double sort_particles(context *ctx, device_particles *self);
int64_t count_particle_pairs(context *ctx, device_particles *self, device_block *hits);
void list_particle_pairs(context *ctx, const device_particles *self, device_pairs *found);

#endif
