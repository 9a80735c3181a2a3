/* Pins give charts densities of their own, so that no one factor brings all to their true size. */
#include "Parameterization/layout.h"

/* Of the root of the whole area. */
static const double gap = 0.02;

typedef struct chart_group {
  double area, mapped, scale, shift;
  double left, right; /* in the texture */
} chart_group;

/* Each pinned chart is a group, and the others together are the first. */
static int32_t group_of(const layout *self, int32_t triangle) {
  return self->is_pinned[triangle]
             ? 1 + chart_of_triangle(&self->atlas, &self->surface.mesh, triangle)
             : 0;
}

vec3 *place_at_true_size(context *ctx, const layout *self) {
  const triangle_mesh *mesh = &self->surface.mesh;
  const int32_t count = self->atlas.chart_count + 1;
  chart_group *all = NEW(ctx, chart_group, count);
  vec3 *place = NEW_ZEROED(ctx, vec3, mesh->vertex_count);
  if (!all || !place)
    return NULL;
  FOR_EACH_ITEM (ctx, count, i)
    all[i] = (chart_group){.left = INFINITY, .right = -INFINITY};
  for (int32_t t = 0; t < mesh->triangle_count; t++) {
    chart_group *own = &all[group_of(self, t)];
    own->area += self->measured.of_triangle[t].area;
    own->mapped += fabsf(self->measured.of_triangle[t].mapped);
    for (int k = 0; k < 3; k++) {
      const double u = self->uv[2 * (int64_t)mesh->vertex[3 * t + k]];
      own->left = lesser(own->left, u);
      own->right = greater(own->right, u);
    }
  }
  /* Scaled in their places, the groups could overlap, so they stand in a row. */
  double end = NAN;
  for (chart_group *own = all; own < all + count; own++) {
    if (!(own->mapped > 0))
      continue;
    own->scale = sqrt(own->area / own->mapped);
    own->shift = isnan(end) ? 0 : end + gap * sqrt(self->measured.area) - own->scale * own->left;
    end = own->shift + own->scale * own->right;
  }
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex) {
    if (valence_of(mesh, (int32_t)vertex) == 0)
      continue;
    const chart_group *own =
        &all[group_of(self, mesh->corners.items[mesh->corners.start[vertex]] / 3)];
    place[vertex].x = (own->shift + own->scale * self->uv[2 * vertex]) / self->surface.scale;
    place[vertex].y = own->scale * self->uv[2 * vertex + 1] / self->surface.scale;
  }
  release(ctx, all);
  return place;
}
