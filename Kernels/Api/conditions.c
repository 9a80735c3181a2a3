#include "Api/call.h"
#include "Fem/regions.h"
#include "Geometry/smooth_face.h"
#include "arete/elasticity.h"

arete_condition arete_condition_defaults(void) {
  return (arete_condition){.box_length = {1, 1, 1},
                           .center = {ARETE_AUTOMATIC, ARETE_AUTOMATIC, ARETE_AUTOMATIC},
                           .radius = ARETE_AUTOMATIC,
                           .axis = {0, 0, 1},
                           .length = ARETE_AUTOMATIC,
                           .origin = {ARETE_AUTOMATIC, ARETE_AUTOMATIC, ARETE_AUTOMATIC},
                           .normal = {1, 0, 0},
                           .axes = {true, true, true},
                           .feature_angle = 30};
}

arete_code arete_check_condition(const arete_condition *condition, arete_status *status) {
  context ctx;
  if (context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_SERIAL}, status))
    check_condition(&ctx, condition);
  return context_end(&ctx);
}

static bool list_face(context *ctx, const arete_surface *surface, const arete_condition *condition,
                      list *corners) {
  triangle_mesh mesh;
  if (!build_triangle_mesh(ctx, surface, &mesh))
    return false;
  begin_stage(ctx, 0.3, 0.8);
  const bool *reached = find_picked_face(ctx, &mesh, from_doubles(condition->face_point),
                                         condition->feature_angle, condition->stop_at_fillets);
  for (int32_t corner = 0; reached && corner < 3 * mesh.triangle_count; corner++) {
    vec3 *added = reached[corner / 3] ? APPEND(ctx, corners, vec3, 1) : NULL;
    if (added)
      *added = corner_position(&mesh, corner);
  }
  return !failed(ctx);
}

arete_code arete_find_face(const arete_surface *surface, const arete_condition *condition,
                           const arete_execution *execution, double **corners, int64_t *count,
                           arete_status *status) {
  context ctx;
  list found = {0};
  if (context_begin(&ctx, execution, status) && list_face(&ctx, surface, condition, &found))
    HAND_OVER(&ctx, found.items);
  else
    found = (list){0};
  *corners = found.items;
  *count = found.count / 3;
  return context_end(&ctx);
}
