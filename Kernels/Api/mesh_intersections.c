#include "Api/call.h"
#include "Intersection/Ranks/ghost_boxes.h"

arete_mesh_intersection_options arete_mesh_intersection_defaults(void) {
  return (arete_mesh_intersection_options){.maximum_pairs = 1e7};
}

#define RESULT_ARRAYS(result)                                                                   \
  (result)->counts, (result)->degenerate, (result)->first, (result)->second,                    \
      (result)->first_block, (result)->second_block, (result)->line_ends, (result)->line_pairs, \
      (result)->first_part, (result)->second_part, (result)->pairs_of_meeting

void arete_mesh_intersection_result_free(arete_mesh_intersection_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_mesh_intersection_result){0};
}

static bool intersect(context *ctx, const arete_mesh_blocks *mesh, const arete_mesh_blocks *other,
                      double most_pairs, arete_mesh_intersection_result *result) {
  if (!(most_pairs >= 0))
    return refuse(ctx, "MaximumPairs is %g. Use a number of 0 or more.", most_pairs);
  triangle_soup soup;
  begin_stage(ctx, 0.1, 0.9);
  return make_triangle_soup(ctx, mesh, other, &soup) &&
         (ctx->ranks ? intersect_soups(ctx, &soup, most_pairs, result)
                     : intersect_soup(ctx, &soup, NULL, most_pairs, result));
}

arete_code arete_intersect_meshes(const arete_mesh_blocks *mesh, const arete_mesh_blocks *other,
                                  const arete_mesh_intersection_options *options,
                                  arete_mesh_intersection_result *result, arete_status *status) {
  context ctx;
  *result = (arete_mesh_intersection_result){0};
  context_begin(&ctx, &options->execution, status);
  join_ranks(&ctx);
  do {
    if (!failed(&ctx) && intersect(&ctx, mesh, other, options->maximum_pairs, result) &&
        conclude(&ctx))
      HAND_OVER(&ctx, RESULT_ARRAYS(result));
    else
      *result = (arete_mesh_intersection_result){0};
  } while (start_again_on_cpu(&ctx));
  return context_end(&ctx);
}
