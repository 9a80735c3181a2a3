#include "Api/call.h"
#include "Tree/tree.h"

#define RESULT_ARRAYS(result)                                                     \
  (result)->source, (result)->parent, (result)->distance, (result)->branch_order, \
      (result)->curvature, (result)->line_offsets, (result)->line_points, (result)->path

arete_tree_options arete_tree_defaults(void) { return (arete_tree_options){0}; }

void arete_tree_result_free(arete_tree_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_tree_result){0};
}

arete_code arete_grow_tree(const arete_curves *curves, const arete_tree_options *options,
                           arete_tree_result *result, arete_status *status) {
  context ctx;
  *result = (arete_tree_result){0};
  if (context_begin(&ctx, &options->execution, status) && grow_tree(&ctx, curves, options, result))
    HAND_OVER(&ctx, RESULT_ARRAYS(result));
  else
    *result = (arete_tree_result){0};
  if (options->execution.backend == ARETE_BACKEND_CUDA)
    warn(&ctx, "The tree has no CUDA code, so it ran on the CPU. Set Backend to Auto.");
  return context_end(&ctx);
}
