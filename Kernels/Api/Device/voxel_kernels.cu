// The set-up and the recovery of voxels, with Hooke's law.
#include "Fem/Device/level_kernels.cuh"
#include "Parallel/Device/tables.cuh"

#define WIDE_DOUBLE
#include "Elasticity/material.h"
#include "Elasticity/stress_fields.h"

namespace {

DEVICE tensor stress_of(const double *c, tensor strain) {
  const double *e = strain.at;
  double gradient[3][3] = {{e[0], e[3], e[5]}, {e[3], e[1], e[4]}, {e[5], e[4], e[2]}}, s[3][3];
  find_flux(c, gradient, s);
  return {{s[0][0], s[1][1], s[2][2], s[0][1], s[1][2], s[0][2]}};
}

DEVICE double measure_strain(const double *c, tensor strain) {
  return von_mises(stress_of(c, strain));
}

// In the order of arete_fields.
DEVICE void derive_from_strain(const double *c, tensor strain, float *derived) {
  store_stress_fields(stress_of(c, strain), strain,
                      {derived, derived + 6, derived + 12, derived + 15, derived + 16});
}

} // namespace

#include "Fem/Device/recovery_kernels.cuh"
#include "Fem/Device/uniform_kernels.cuh"

const voxel_kernels all_voxel_kernels = {
    list_voxels, find_coarse_elements, find_galerkin_operator, find_diagonals,
    invert_sums, recover_fields,       set_uniform_forces,     sum_gradients};
