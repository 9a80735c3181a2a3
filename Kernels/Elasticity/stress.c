#define WIDE_DOUBLE
#include "Elasticity/stress.h"
#include "Core/memory.h"
#include "Elasticity/corotation.h"
#include "Ranks/team.h"

tensor corotated_strain(double g[3][3], int width) {
  rotation f;
  double stretch[3][3];
  for (int k = 0; k < 9; k++)
    f.at[k / 3][k % 3] = g[k / 3][k % 3] + (k % 4 == 0);
  const rotation r = nearest_rotation(f, width);
  for (int k = 0; k < 9; k++)
    stretch[k / 3][k % 3] =
        dot3(from_doubles(f.at[k / 3]), from_doubles(r.at[k % 3])) - (k % 4 == 0);
  return linear_strain(stretch);
}

static summary add_up(const summary *blocks, int64_t count) {
  summary all = {.peak = -1};
  for (const summary *block = blocks; block < blocks + count; block++) {
    all.turned_volume += block->turned_volume;
    all.volume += block->volume;
    if (!(block->peak <= all.peak)) {
      all.peak = isnan(block->peak) ? INFINITY : block->peak;
      all.peak_position = block->peak_position;
    }
  }
  return all;
}

bool report_summary(context *ctx, const summary *blocks, int64_t count, bool corotational,
                    arete_elasticity_result *result) {
  summary all = add_up(blocks, count);
  list of_ranks;
  if (!gather_items(ctx, &all, 1, sizeof all, &of_ranks))
    return false;
  all = add_up(of_ranks.items, of_ranks.count);
  const double turned = all.turned_volume;
  result->solid_volume = all.volume;
  result->maximum_von_mises = all.peak;
  to_doubles(result->maximum_von_mises_location, all.peak_position);
  if (!(all.peak < 1e37))
    return refuse(
        ctx,
        "The stresses are too large to store. Check the units of the loads and of YoungsModulus.");
  if (!corotational && turned > 0.01 * result->solid_volume)
    warn(ctx,
         "%.0f %% of the solid turns by more than %.0f degrees, which a linear model gets wrong. "
         "Set Model to Corotational, or check the units of the loads and the modulus.",
         100 * turned / result->solid_volume, largest_small_turn * 180 / PI);
  return true;
}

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

bool move_points(context *ctx, const arete_points *points, double scale,
                 arete_elasticity_result *result) {
  double *moved = result->moved_points = NEW(ctx, double, 3 * points->count);
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < (moved ? points->count : 0); point++)
    to_doubles(moved + 3 * point,
               add_scaled3(point_at(points, point), scale,
                           from_doubles(result->fields.displacement + 3 * point)));
  return moved;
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
