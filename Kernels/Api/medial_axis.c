#include "MedialAxis/medial_axis.h"
#include "Api/call.h"
#include "Geometry/voxelize.h"

#include <float.h>

#define RESULT_ARRAYS(result) \
  SKELETON_ARRAYS((result)->skeleton), (result)->sample_segment, (result)->sample_dimension

arete_medial_axis_options arete_medial_axis_defaults(void) {
  return (arete_medial_axis_options){
      .threshold = ARETE_AUTOMATIC, .upper_threshold = DBL_MAX, .resolution = 128, .pruning = 1};
}

void arete_medial_axis_result_free(arete_medial_axis_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_medial_axis_result){0};
}

arete_code arete_medial_axis_grid(const arete_surface *surface,
                                  const arete_medial_axis_options *options, arete_grid *grid,
                                  arete_status *status) {
  context ctx;
  triangle_mesh mesh;
  arete_grid cells;
  *grid = context_begin(&ctx, &options->execution, status) &&
                  build_triangle_mesh(&ctx, surface, &mesh) &&
                  fit_grid(&ctx, &mesh, options->resolution, &cells)
              ? samples_of(cells)
              : (arete_grid){0};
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
