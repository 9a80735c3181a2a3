/* Strains and fluxes, and what is summed of them, on the CPU and on the device. */
#ifndef ARETE_TENSOR_H
#define ARETE_TENSOR_H

#include "Core/views.h"

typedef struct tensor {
  double at[6]; /* XX YY ZZ XY YZ XZ */
} tensor;

/* Sums over elements. The peak is that of `measure`. */
typedef struct summary {
  double volume, rotated_volume, peak;
  vec3 peak_position;
  bounds box; /* in the world */
} summary;

SHARED void add_tensor(tensor *sum, double factor, tensor term) {
  for (int i = 0; i < 6; i++)
    sum->at[i] += factor * term.at[i];
}

/* Of any flux: the size of its deviator, so scaled that a pull along one axis keeps its own. */
SHARED double von_mises(tensor stress) {
  const double *s = stress.at;
  const double normal =
      (s[0] - s[1]) * (s[0] - s[1]) + (s[1] - s[2]) * (s[1] - s[2]) + (s[2] - s[0]) * (s[2] - s[0]);
  return sqrt(normal / 2 + 3 * (s[3] * s[3] + s[4] * s[4] + s[5] * s[5]));
}

/* g[i][j] is du_i / dx_j. */
SHARED tensor linear_strain(double g[3][3]) {
  return (tensor){{g[0][0], g[1][1], g[2][2], (g[0][1] + g[1][0]) / 2, (g[1][2] + g[2][1]) / 2,
                   (g[0][2] + g[2][0]) / 2}};
}

/* In radians. A linear model stretches what it rotates so far by 2 %. */
#ifdef __cplusplus
constexpr
#endif
    static const double largest_small_rotation = 0.2;

SHARED bool rotates_far(double g[3][3]) {
  const vec3 curl = make3(g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]);
  return dot3(curl, curl) > 4 * largest_small_rotation * largest_small_rotation;
}

SHARED double trace_of(tensor self) { return self.at[0] + self.at[1] + self.at[2]; }

/* The whole law gives the element's own stress for this strain; see excess.h. */
SHARED tensor with_dilatation(tensor strain, double projected, double share) {
  const double added = share * (projected - trace_of(strain)) / 3;
  for (int axis = 0; axis < 3; axis++)
    strain.at[axis] += added;
  return strain;
}

#endif
