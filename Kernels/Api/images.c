#include "Api/call.h"
#include "Elasticity/defaults.h"
#include "Image/probe.h"
#include "Image/threshold.h"
#include "arete/probe.h"

arete_code arete_probe(const arete_image *image, const arete_points *points,
                       const arete_execution *execution, void *target, arete_status *status) {
  context ctx;
  if (context_begin(&ctx, execution, status))
    probe(&ctx, image, points, target);
  return context_end(&ctx);
}

static arete_code choose(const arete_image *image, bool of_solid, bool has_moduli,
                         const arete_execution *execution, arete_threshold *result,
                         arete_status *status) {
  context ctx;
  *result = (arete_threshold){0};
  context_begin(&ctx, execution, status);
  join_ranks(&ctx);
  if (!failed(&ctx) && check_image(&ctx, image) &&
      choose_threshold(&ctx, image, -INFINITY, INFINITY, result) &&
      (!of_solid || choose_carrying_materials(&ctx, image, has_moduli, result)))
    conclude(&ctx);
  return context_end(&ctx);
}

arete_code arete_choose_threshold(const arete_image *image, const arete_execution *execution,
                                  arete_threshold *result, arete_status *status) {
  return choose(image, false, false, execution, result, status);
}

arete_code arete_choose_solid_threshold(const arete_image *image, bool has_moduli,
                                        const arete_execution *execution, arete_threshold *result,
                                        arete_status *status) {
  return choose(image, true, has_moduli, execution, result, status);
}
