#include "Fem/Voxels/voxel_space.h"

/* An element that touches a rank's nodes is one layer out, a point of the surface that it carries
 * two, and the other elements that could carry that point three. */
enum { GHOST_LAYERS = 3 };

static void weigh_row(const arete_subdomain *given, const arete_values *values, double threshold,
                      int64_t y, int64_t z, const workload *work) {
  enum { BLOCK = 256 };
  for (int64_t x = given->own.lower[0], end; x < given->own.upper[0]; x = end) {
    double block[BLOCK];
    int solid = 0;
    end = min64(min64(x + BLOCK, (x / work->edge + 1) * work->edge), given->own.upper[0]);
    read_values(values, place_in(&given->present, x, y, z), end - x, block);
    for (int64_t i = 0; i < end - x; i++)
      solid += block[i] >= threshold;
    *weight_at(work, x, y, z) += solid;
  }
}

bool balance_solid(context *ctx, const arete_subdomain *given, const arete_values *values,
                   double threshold, arete_subdomain *balanced, subdomain_move *move) {
  arete_subdomain sound = *given;
  sound.own = overlap_of(given->own, &given->present);
  workload work;
  if (!begin_workload(ctx, given->whole.size, &work))
    return false;
  for (int64_t z = sound.own.lower[2]; z < sound.own.upper[2]; z++)
    for (int64_t y = sound.own.lower[1]; y < sound.own.upper[1]; y++)
      weigh_row(&sound, values, threshold, y, z, &work);
  const arete_extent all = extent_of_size(given->whole.size), own = balance_subdomains(ctx, &work);
  *balanced = (arete_subdomain){given->whole,
                                overlap_of(widened(own, GHOST_LAYERS, GHOST_LAYERS), &all), own};
  return plan_move(ctx, sound.present, sound.own, balanced->present, move);
}
