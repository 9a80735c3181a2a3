#include "MedialAxis/medial_axis.h"
#include "Api/call.h"
#include "MedialAxis/surface_mask.h"

#include <float.h>

#define RESULT_ARRAYS(result)                                                                \
  SKELETON_ARRAYS((result)->skeleton), (result)->sample_segment, (result)->sample_dimension, \
      (result)->local_thickness

arete_medial_axis_options arete_medial_axis_defaults(void) {
  return (arete_medial_axis_options){
      .threshold = ARETE_AUTOMATIC, .upper_threshold = DBL_MAX, .pruning = 1};
}

void arete_medial_axis_result_free(arete_medial_axis_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_medial_axis_result){0};
}

arete_code arete_medial_axis_grid(const arete_surface *surface,
                                  const arete_medial_axis_options *options, arete_grid *grid,
                                  arete_status *status) {
  context ctx;
  sampled_solid solid;
  *grid = context_begin(&ctx, &options->execution, status) &&
                  place_samples(&ctx, surface, options->resolution, &solid)
              ? solid.grid
              : (arete_grid){0};
  return context_end(&ctx);
}

arete_code arete_medial_axis_flat_resolution(const arete_surface *faces,
                                             const arete_medial_axis_options *options,
                                             int *resolution, arete_status *status) {
  context ctx;
  *resolution = options->resolution;
  if (context_begin(&ctx, &options->execution, status))
    choose_flat_resolution(&ctx, faces, resolution);
  return context_end(&ctx);
}

arete_code arete_find_medial_axis(const arete_shape *shape,
                                  const arete_medial_axis_options *options,
                                  arete_medial_axis_result *result, arete_status *status) {
  context ctx;
  *result = (arete_medial_axis_result){0};
  if (context_begin(&ctx, &options->execution, status) &&
      find_medial_axis(&ctx, shape, options, result))
    HAND_OVER(&ctx, RESULT_ARRAYS(result));
  else
    *result = (arete_medial_axis_result){0};
  if (options->execution.backend == ARETE_BACKEND_CUDA)
    warn(&ctx, "The medial axis has no CUDA code, so it ran on the CPU. Set Backend to Auto.");
  return context_end(&ctx);
}
