#include "Elasticity/stress.h"
#include "Core/memory.h"

bool allocate_fields(context *ctx, int64_t count, bool with_displacement, arete_fields *fields) {
  *fields =
      (arete_fields){.count = count,
                     .displacement = with_displacement ? NEW_ZEROED(ctx, double, 3 * count) : NULL,
                     .strain = NEW_ZEROED(ctx, float, 6 * count),
                     .stress = NEW_ZEROED(ctx, float, 6 * count),
                     .principal_stress = NEW_ZEROED(ctx, float, 3 * count),
                     .von_mises = NEW_ZEROED(ctx, float, count),
                     .strain_energy_density = NEW_ZEROED(ctx, float, count)};
  return !failed(ctx);
}

/* By the Lode angle. The radius is two thirds of the von Mises stress. */
static vec3 principal_values(tensor stress, double radius) {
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

void store_strain(material solid, tensor strain, int64_t index, const arete_fields *fields) {
  const tensor stress = stress_of(solid, strain);
  const double equivalent = von_mises(stress);
  double energy = 0;
  for (int i = 0; i < 6; i++) {
    fields->strain[6 * index + i] = (float)strain.at[i];
    fields->stress[6 * index + i] = (float)stress.at[i];
    energy += (i < 3 ? 0.5 : 1) * stress.at[i] * strain.at[i];
  }
  to_floats(fields->principal_stress + 3 * index, principal_values(stress, 2 * equivalent / 3));
  fields->von_mises[index] = (float)equivalent;
  fields->strain_energy_density[index] = (float)energy;
}
