#include "Api/call.h"
#include "Fem/Ranks/distribution.h"
#include "Homogenization/constants.h"
#include "Homogenization/homogenization.h"

/* The stiffness is an energy, so its error goes with the square of the residual. */
arete_stiffness_options arete_stiffness_defaults(void) {
  arete_stiffness_options options = {.elasticity = arete_elasticity_defaults()};
  options.elasticity.solver.tolerance = 1e-4;
  return options;
}

static bool find_stiffness(context *ctx, const arete_solid *given,
                           const arete_stiffness_options *options, arete_stiffness_result *result) {
  if (!given->image)
    return refuse(ctx, "The solid has no image. Set one.");
  const arete_solid scan = {.image = given->image, .moduli = given->moduli},
                    *solid = complete_solid(ctx, &scan);
  return solid && homogenize(ctx, solid, options, result);
}

arete_code arete_find_effective_stiffness(const arete_solid *solid,
                                          const arete_stiffness_options *options,
                                          arete_stiffness_result *result, arete_status *status) {
  context ctx;
  context_begin(&ctx, &options->elasticity.execution, status);
  join_ranks(&ctx);
  do {
    *result = (arete_stiffness_result){0};
    if (failed(&ctx) || !find_stiffness(&ctx, solid, options, result) || !conclude(&ctx))
      *result = (arete_stiffness_result){0};
  } while (start_again_on_cpu(&ctx));
  return context_end(&ctx);
}

double arete_youngs_modulus_along(const arete_stiffness_result *result, const double direction[3]) {
  return youngs_modulus_along(result, from_doubles(direction));
}
