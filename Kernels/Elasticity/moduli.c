#include "Elasticity/moduli.h"

#include <inttypes.h>

/* Beyond it, the soft parts vanish in the float preconditioner's rounding. */
static const double widest_contrast = 1e12;

bool check_moduli(context *ctx, const arete_solid *solid, const arete_elasticity_options *options) {
  if (!check_choice(ctx, "ModulusSource", options->modulus_source, ARETE_MODULUS_POWER_LAW))
    return false;
  if (options->modulus_source == ARETE_MODULUS_CONSTANT)
    return (options->youngs_modulus > 0 && isfinite(options->youngs_modulus)) ||
           refuse(ctx, "YoungsModulus is %g. Use a finite number above 0.",
                  options->youngs_modulus);
  if (!solid->image)
    return refuse(
        ctx, "A surface has no values inside it. Set ModulusSource to Constant, or use an image.");
  return !solid->moduli.data || check_values(ctx, &solid->moduli);
}

static double modulus_of(const arete_solid *solid, const arete_elasticity_options *options,
                         int64_t sample) {
  const double
      value = read_tuple(solid->moduli.data ? &solid->moduli : &solid->image->values, sample, 1).x,
      *law = options->power_law;
  return options->modulus_source == ARETE_MODULUS_ARRAY ? value
                                                        : law[0] * pow(value, law[1]) + law[2];
}

bool assign_moduli(context *ctx, const arete_solid *solid, const arete_elasticity_options *options,
                   voxel_model *model) {
  const voxel_level *level = &model->level;
  model->modulus = options->youngs_modulus;
  if (options->modulus_source == ARETE_MODULUS_CONSTANT)
    return true;
  double least = INFINITY, most = 0;
  int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(ctx->threads) reduction(min                               \
                                                             : least, first_bad) reduction(max \
                                                                                           : most)
  for (int32_t element = 0; element < level->element_count; element++) {
    const double modulus = modulus_of(solid, options, sample_of(model, element));
    if (!(modulus > 0 && isfinite(modulus)))
      first_bad = min64(first_bad, sample_of(model, element));
    least = lesser(least, modulus);
    most = greater(most, modulus);
  }
  if (first_bad < INT64_MAX)
    return refuse(
        ctx,
        "The modulus is %g at sample %" PRId64
        ", inside the solid. It must be finite and above 0: correct %s, or raise Threshold.",
        modulus_of(solid, options, first_bad), first_bad,
        options->modulus_source == ARETE_MODULUS_ARRAY ? "ModulusArray" : "PowerLaw");
  if (most > widest_contrast * least)
    return refuse(ctx,
                  "The modulus runs from %g to %g, more than a factor of %g. Leave the softest "
                  "samples out with Threshold.",
                  least, most, widest_contrast);
  model->modulus = most;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++)
    level->stiffness[element] =
        (float)(modulus_of(solid, options, sample_of(model, element)) / most);
  return true;
}
