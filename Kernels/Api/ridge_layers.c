#include "Api/call.h"
#include "Ridges/Layers/layers.h"

#define RESULT_ARRAYS(result) SKELETON_ARRAYS((result)->skeleton), (result)->source

void arete_merged_ridges_free(arete_merged_ridges *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_merged_ridges){0};
}

arete_code arete_merge_ridges(const arete_ridge_layer *layers, int count,
                              const arete_ridge_options *options, arete_merged_ridges *result,
                              arete_status *status) {
  context ctx;
  *result = (arete_merged_ridges){0};
  if (context_begin(&ctx, &options->execution, status) &&
      merge_layers(&ctx, layers, count, options, result))
    HAND_OVER(&ctx, RESULT_ARRAYS(result));
  else
    *result = (arete_merged_ridges){0};
  return context_end(&ctx);
}
