/* From a strain to everything that is reported about it. */
#ifndef ARETE_STRESS_H
#define ARETE_STRESS_H

#include "Core/context.h"
#include "Core/vec3.h"
#include "arete/elasticity.h"

typedef struct tensor {
  double at[6]; /* XX YY ZZ XY YZ XZ */
} tensor;

typedef struct material {
  double lambda, mu;
} material;

static inline material material_of(double youngs_modulus, double poisson_ratio) {
  const double mu = youngs_modulus / (2 * (1 + poisson_ratio));
  return (material){2 * mu * poisson_ratio / (1 - 2 * poisson_ratio), mu};
}

static inline tensor stress_of(material solid, tensor strain) {
  const double pressure = solid.lambda * (strain.at[0] + strain.at[1] + strain.at[2]);
  tensor stress;
  for (int i = 0; i < 6; i++)
    stress.at[i] = 2 * solid.mu * strain.at[i] + (i < 3 ? pressure : 0);
  return stress;
}

static inline double von_mises(tensor stress) {
  const double *s = stress.at;
  const double normal =
      (s[0] - s[1]) * (s[0] - s[1]) + (s[1] - s[2]) * (s[1] - s[2]) + (s[2] - s[0]) * (s[2] - s[0]);
  return sqrt(normal / 2 + 3 * (s[3] * s[3] + s[4] * s[4] + s[5] * s[5]));
}

/* Zeroed. */
bool allocate_fields(context *ctx, int64_t count, bool with_displacement, arete_fields *fields);
void store_strain(material solid, tensor strain, int64_t index, const arete_fields *fields);

#define FIELD_ARRAYS(fields)                                                          \
  (fields).displacement, (fields).strain, (fields).stress, (fields).principal_stress, \
      (fields).von_mises, (fields).strain_energy_density

#endif
