#include "Core/memory.h"
#include "Mesh/smooth_face.h"
#include "arete/elasticity.h"

static bool list_face(context *ctx, const arete_surface *surface, const arete_condition *condition,
                      list *corners) {
  triangle_mesh mesh;
  const bool *reached = build_triangle_mesh(ctx, surface, &mesh)
                            ? find_smooth_face(ctx, &mesh, from_doubles(condition->face_point),
                                               condition->feature_angle)
                            : NULL;
  for (int32_t corner = 0; reached && corner < 3 * mesh.triangle_count; corner++) {
    vec3 *added = reached[corner / 3] ? APPEND(ctx, corners, vec3, 1) : NULL;
    if (added)
      *added = corner_position(&mesh, corner);
  }
  return !failed(ctx);
}

arete_code arete_find_face(const arete_surface *surface, const arete_condition *condition,
                           double **corners, int64_t *count, arete_status *status) {
  context ctx;
  list found = {0};
  if (context_begin(&ctx, &(arete_execution){0}, status) &&
      list_face(&ctx, surface, condition, &found))
    HAND_OVER(&ctx, found.items);
  else
    found = (list){0};
  *corners = found.items;
  *count = found.count / 3;
  return context_end(&ctx);
}
