/* What is reported of a stress and its strain, on the CPU and on the device. */
#ifndef ARETE_STRESS_FIELDS_H
#define ARETE_STRESS_FIELDS_H

#include "Fem/tensor.h"

/* By the Lode angle. The radius is two thirds of the von Mises stress. */
SHARED vec3 principal_values(tensor stress, double radius) {
  const double mean = (stress.at[0] + stress.at[1] + stress.at[2]) / 3;
  if (!(radius > 0))
    return make3(mean, mean, mean);
  double d[6];
  for (int i = 0; i < 6; i++)
    d[i] = (stress.at[i] - (i < 3 ? mean : 0)) * (1 / radius);
  const double determinant = d[0] * d[1] * d[2] + 2 * d[3] * d[4] * d[5] - d[0] * d[4] * d[4] -
                             d[1] * d[5] * d[5] - d[2] * d[3] * d[3];
  const double cosine = cos(acos(lesser(greater(4 * determinant, -1), 1)) / 3);
  const double spread = sqrt(0.75 * (1 - cosine * cosine));
  return make3(mean + radius * cosine, mean + radius * (spread - cosine / 2),
               mean - radius * (spread + cosine / 2));
}

typedef struct stress_fields {
  float *strain, *stress, *principal_stress, *von_mises, *strain_energy_density;
} stress_fields;

SHARED void store_stress_fields(tensor stress, tensor strain, stress_fields at) {
  const double equivalent = von_mises(stress);
  double energy = 0;
  for (int i = 0; i < 6; i++) {
    at.strain[i] = (float)strain.at[i];
    at.stress[i] = (float)stress.at[i];
    energy += (i < 3 ? 0.5 : 1) * stress.at[i] * strain.at[i];
  }
  to_floats(at.principal_stress, principal_values(stress, 2 * equivalent / 3));
  *at.von_mises = (float)equivalent;
  *at.strain_energy_density = (float)energy;
}

#endif
