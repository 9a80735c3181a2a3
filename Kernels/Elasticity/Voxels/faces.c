#include "Elasticity/Voxels/faces.h"
#include "Mesh/smooth_face.h"

static int64_t nearest_facet(const voxel_model *model, const list *facets, vec3 point) {
  int64_t best = 0;
  double least = INFINITY;
  for (int64_t i = 0; i < facets->count; i++) {
    const double distance =
        distance3(grid_to_world(&model->grid, ((const facet *)facets->items)[i].position), point);
    best = distance < least ? i : best;
    least = lesser(distance, least);
  }
  return best;
}

static int compare_sources(const void *source, const void *item) {
  const int64_t a = *(const int64_t *)source, b = ((const facet *)item)->source;
  return (a > b) - (a < b);
}

static bool flood_voxel_faces(context *ctx, const voxel_model *model, const list *facets,
                              int64_t seed, bool *chosen) {
  const facet *all = facets->items;
  const int64_t *size = model->grid.size, stride[3] = {6, 6 * size[0], 6 * size[0] * size[1]};
  int64_t *queue = NEW(ctx, int64_t, facets->count);
  if (!queue)
    return false;
  chosen[queue[0] = seed] = true;
  for (int64_t done = 0, count = 1; done < count; done++)
    for (int side = 0; side < 6; side++) {
      const facet *own = &all[queue[done]];
      const int64_t axis = side / 2, step = side % 2 ? 1 : -1,
                    source = own->source + step * stride[axis];
      const double beside = own->position.at[axis] + (double)step;
      const facet *next =
          axis == own->source % 6 / 2 || beside < 0 || beside > (double)size[axis]
              ? NULL
              : bsearch(&source, all, (size_t)facets->count, sizeof *all, compare_sources);
      if (next && !chosen[next - all])
        chosen[queue[count++] = next - all] = true;
    }
  release(ctx, queue);
  return true;
}

bool choose_face(context *ctx, const voxel_model *model, const boundary *outer,
                 const arete_condition *condition, bool *chosen) {
  const facet *all = outer->facets.items;
  if (!model->surface)
    return flood_voxel_faces(
        ctx, model, &outer->facets,
        nearest_facet(model, &outer->facets, from_doubles(condition->face_point)), chosen);
  bool *reached = find_smooth_face(ctx, model->surface, from_doubles(condition->face_point),
                                   condition->feature_angle);
  for (int64_t i = 0; reached && i < outer->facets.count; i++)
    chosen[i] = reached[all[i].source];
  release(ctx, reached);
  return reached;
}
