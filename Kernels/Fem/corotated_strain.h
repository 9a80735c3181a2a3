/* The body of corotated_strain. Needs `real` to be double. */
#ifndef ARETE_COROTATED_STRAIN_H
#define ARETE_COROTATED_STRAIN_H

#include "Fem/corotation.h"
#include "Fem/tensor.h"

SHARED tensor strain_without_rotation(double g[3][3], int components) {
  rotation f;
  double stretch[3][3];
  for (int k = 0; k < 9; k++)
    f.at[k / 3][k % 3] = g[k / 3][k % 3] + (k % 4 == 0);
  const rotation r = nearest_rotation(f, components);
  for (int k = 0; k < 9; k++)
    stretch[k / 3][k % 3] =
        dot3(from_doubles(f.at[k / 3]), from_doubles(r.at[k % 3])) - (k % 4 == 0);
  return linear_strain(stretch);
}

#endif
