/* Element matrices from the textbook formula. Set-up uses them; the solve uses hexahedron.h. */
#include "Elasticity/Voxels/voxel_level.h"

#include <string.h>

static vec3 shape_gradient(int corner, int point, vec3 spacing) {
  const int place[3] = {point % 3, point / 3 % 3, point / 9};
  vec3 gradient = make3(1, 1, 1);
  for (int a = 0; a < 3; a++)
    for (int axis = 0; axis < 3; axis++) {
      const int upper = corner >> axis & 1;
      const double value = upper ? place[axis] / 2.0 : 1 - place[axis] / 2.0;
      gradient.at[a] *= axis == a ? (2 * upper - 1) / spacing.at[axis] : value;
    }
  return gradient;
}

static void add_point_matrix(const voxel_level *level, int modulus, int point, double weight,
                             brick_matrix *matrix) {
  const double mu = modulus == 0 ? level->mu : 0,
               lambda = modulus == level->moduli - 1 ? level->lambda : 0;
  vec3 gradient[8];
  for (int corner = 0; corner < 8; corner++)
    gradient[corner] = shape_gradient(corner, point, level->spacing);
  for (int i = 0; i < BRICK_UNKNOWNS; i++)
    for (int j = 0; j < BRICK_UNKNOWNS; j++) {
      const vec3 p = gradient[i / 3], q = gradient[j / 3];
      const int a = i % 3, b = j % 3;
      matrix->at[i][j] += weight * (lambda * p.at[a] * q.at[b] +
                                    mu * (p.at[b] * q.at[a] + (a == b ? dot3(p, q) : 0)));
    }
}

void point_matrices(const voxel_level *level, int modulus, brick_matrix matrices[BRICK_POINTS]) {
  memset(matrices, 0, BRICK_POINTS * sizeof *matrices);
  for (int point = 0; point < BRICK_POINTS; point++)
    add_point_matrix(level, modulus, point, 1, &matrices[point]);
}

void full_brick_weights(const voxel_level *level, double weights[BRICK_POINTS]) {
  const double simpson[3] = {1.0 / 6, 4.0 / 6, 1.0 / 6};
  const double volume = level->spacing.x * level->spacing.y * level->spacing.z;
  for (int point = 0; point < BRICK_POINTS; point++)
    weights[point] = volume * simpson[point % 3] * simpson[point / 3 % 3] * simpson[point / 9];
}

void full_brick_matrix(const voxel_level *level, int modulus, brick_matrix *matrix) {
  double weights[BRICK_POINTS];
  full_brick_weights(level, weights);
  memset(matrix, 0, sizeof *matrix);
  for (int point = 0; point < BRICK_POINTS; point++)
    add_point_matrix(level, modulus, point, weights[point], matrix);
}
