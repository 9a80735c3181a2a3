#include "Parameterization/parameterization.h"
#include "Api/call.h"
#include "Linear/Krylov/krylov.h"

#define RESULT_ARRAYS(r)                                                                   \
  (r)->uv, (r)->flat_points, (r)->true_points, (r)->original_point, (r)->polygons.offsets, \
      (r)->polygons.points, (r)->strips.offsets, (r)->strips.points, (r)->original_cell,   \
      (r)->chart_id, (r)->angle_distortion, (r)->area_distortion,                          \
      (r)->convergence.check_iterations, (r)->convergence.check_residuals

arete_parameterization_options arete_parameterization_defaults(void) {
  return (arete_parameterization_options){.solver = solver_defaults(1e-8),
                                          .boundary = ARETE_BOUNDARY_AUTOMATIC,
                                          .chart_padding = 0.004,
                                          .reorder = true,
                                          .maximum_stretch = 1.05};
}

void arete_parameterization_result_free(arete_parameterization_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_parameterization_result){0};
}

arete_code arete_parameterize(const arete_surface *surface,
                              const arete_parameterization_options *options,
                              arete_parameterization_result *result, arete_status *status) {
  context ctx;
  *result = (arete_parameterization_result){0};
  context_begin(&ctx, &options->execution, status);
  do {
    if (!failed(&ctx) && parameterize(&ctx, surface, options, result))
      HAND_OVER(&ctx, RESULT_ARRAYS(result));
    else
      *result = (arete_parameterization_result){0};
  } while (start_again_on_cpu(&ctx));
  return context_end(&ctx);
}

arete_code arete_bake(const arete_bake_input *input, int size, const arete_execution *execution,
                      void **pixels, arete_status *status) {
  context ctx;
  *pixels = context_begin(&ctx, execution, status) ? bake(&ctx, input, size) : NULL;
  HAND_OVER(&ctx, *pixels);
  return context_end(&ctx);
}

arete_code arete_draw_checker(int size, const arete_execution *execution, uint8_t **pixels,
                              arete_status *status) {
  context ctx;
  *pixels = context_begin(&ctx, execution, status) ? draw_checker(&ctx, size) : NULL;
  HAND_OVER(&ctx, *pixels);
  return context_end(&ctx);
}
