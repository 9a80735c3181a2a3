/* Trilinear interpolation between two levels and its transpose, one coarse element at a time. */
#include "Core/Simd/wide.h"
#include "Fem/Voxels/Levels/voxel_level.h"

/* A node's three components and one unused, which vectors' padding makes safe to read. */
typedef scalar quad __attribute__((vector_size(4 * sizeof(scalar))));

INLINE void read_node(const scalar *array, int32_t node, quad *value) {
  memcpy(value, array + 3 * (int64_t)node, sizeof *value);
}

INLINE void add_to_node(scalar *array, int32_t node, const quad *value) {
  for (int i = 0; i < 3; i++)
    array[3 * (int64_t)node + i] += (*value)[i];
}

INLINE int point_of_corner(int corner) {
  return 2 * (corner & 1) + 6 * (corner >> 1 & 1) + 18 * (corner >> 2);
}

/* The distance to the two points that a point lies between, or 0 for a corner. Both have fewer
 * middle coordinates than the point. */
INLINE int between(int point) {
  return point / 9 == 1 ? 9 : point / 3 % 3 == 1 ? 3 : point % 3 == 1;
}

void PRECISION_NAME(add_prolonged)(const voxel_level *level, const void *source, void *target,
                                   int32_t first, int32_t end) {
  const groups nodes = level->finer_nodes;
  for (int32_t element = first; element < end; element++) {
    quad value[HEX_POINTS];
    UNROLL
    for (int corner = 0; corner < 8; corner++)
      read_node(source, level->node[element][corner], &value[point_of_corner(corner)]);
    UNROLL
    for (int step = 1; step <= 9; step *= 3) {
      UNROLL
      for (int point = 0; point < HEX_POINTS; point++)
        if (between(point) == step)
          value[point] = 0.5F * (value[point - step] + value[point + step]);
    }
    for (int32_t at = nodes.start[element]; at < nodes.start[element + 1]; at++)
      add_to_node(target, nodes.items[at], &value[level->finer_point[nodes.items[at]]]);
  }
}

void PRECISION_NAME(add_restricted)(const voxel_level *level, const void *source, void *target,
                                    int32_t first, int32_t end) {
  const groups nodes = level->finer_nodes;
  for (int32_t element = first; element < end; element++) {
    quad sum[HEX_POINTS];
    UNROLL
    for (int point = 0; point < HEX_POINTS; point++)
      sum[point] = (quad){0};
    for (int32_t at = nodes.start[element]; at < nodes.start[element + 1]; at++) {
      quad value;
      read_node(source, nodes.items[at], &value);
      sum[level->finer_point[nodes.items[at]]] += value;
    }
    UNROLL
    for (int step = 9; step >= 1; step /= 3) {
      UNROLL
      for (int point = 0; point < HEX_POINTS; point++)
        if (between(point) == step) {
          sum[point - step] += 0.5F * sum[point];
          sum[point + step] += 0.5F * sum[point];
        }
    }
    UNROLL
    for (int corner = 0; corner < 8; corner++)
      add_to_node(target, level->node[element][corner], &sum[point_of_corner(corner)]);
  }
}
