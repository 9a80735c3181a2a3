// What a runtime puts into its `device`.
#ifndef ARETE_TABLES_CUH
#define ARETE_TABLES_CUH

#include "Parallel/Device/launch.cuh"

extern "C" {
#include "Parallel/Device/choice.h"
}

extern const linear_kernels linear_kernels_single, linear_kernels_double;
extern const element_kernels element_kernels_single, element_kernels_double;
extern const voxel_kernels all_voxel_kernels;
extern const ridge_kernels all_ridge_kernels;
extern const box_kernels all_box_kernels;
extern const triangle_kernels all_triangle_kernels;

#define EVERY_KERNEL_TABLE                                                                        \
  {&linear_kernels_single, &linear_kernels_double},                                               \
      {&element_kernels_single, &element_kernels_double}, &all_voxel_kernels, &all_ridge_kernels, \
      &all_box_kernels, &all_triangle_kernels

inline void fail_for_device_memory(context *ctx, size_t bytes, double available) {
  fail_on_device(
      ctx,
      "The graphics card has too little memory: %.3g GB more are needed, and %.3g GB are free.",
      double(bytes) / 1e9, available / 1e9);
}

#endif
