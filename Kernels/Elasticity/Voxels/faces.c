#include "Elasticity/Voxels/faces.h"

static double distance_to_triangle(const triangle_mesh *mesh, int32_t triangle, vec3 point) {
  const vec3 normal = unit3(area_vector(mesh, triangle));
  double nearest = INFINITY;
  bool above = true;
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
    const vec3 along = edge_vector(mesh, edge), offset = sub3(point, corner_position(mesh, edge));
    const double t = lesser(greater(dot3(offset, along) / dot3(along, along), 0), 1);
    nearest = lesser(nearest, length3(add_scaled3(offset, -t, along)));
    above &= dot3(cross3(along, offset), normal) > 0;
  }
  return above ? fabs(dot3(normal, sub3(point, corner_position(mesh, 3 * (int64_t)triangle))))
               : nearest;
}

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

/* A sliver's own normal is noise, so it passes on the one that it was reached with. */
static bool is_sliver(const triangle_mesh *mesh, int32_t triangle) {
  const double perimeter = edge_length(mesh, 3 * triangle) + edge_length(mesh, 3 * triangle + 1) +
                           edge_length(mesh, 3 * triangle + 2);
  return length3(area_vector(mesh, triangle)) < 1e-6 * perimeter * perimeter;
}

typedef struct reached_triangle {
  int32_t triangle;
  vec3 normal; /* by its own winding */
} reached_triangle;

static bool flood_triangles(context *ctx, const triangle_mesh *mesh, int32_t seed,
                            double least_cosine, bool *reached) {
  reached_triangle *queue = NEW(ctx, reached_triangle, mesh->triangle_count);
  if (!queue)
    return false;
  queue[0] = (reached_triangle){seed, unit3(area_vector(mesh, seed))};
  reached[seed] = true;
  for (int32_t done = 0, count = 1; done < count; done++)
    for (int32_t edge = 3 * queue[done].triangle; edge < 3 * queue[done].triangle + 3; edge++) {
      const int32_t next = mesh->twin[edge] / 3;
      if (mesh->twin[edge] < 0 || reached[next])
        continue;
      const vec3 expected = scale3(runs_with_twin(mesh, edge) ? -1 : 1, queue[done].normal);
      const vec3 normal = is_sliver(mesh, next) ? expected : unit3(area_vector(mesh, next));
      reached[next] = dot3(normal, expected) >= least_cosine;
      if (reached[next])
        queue[count++] = (reached_triangle){next, normal};
    }
  release(ctx, queue);
  return true;
}

static bool *find_face_triangles(context *ctx, const triangle_mesh *mesh,
                                 const arete_condition *condition) {
  bool *reached = NEW_ZEROED(ctx, bool, mesh->triangle_count);
  int32_t seed = -1;
  double least = INFINITY;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const double distance =
        is_collapsed(mesh, triangle) || is_sliver(mesh, triangle)
            ? INFINITY
            : distance_to_triangle(mesh, triangle, from_doubles(condition->face_point));
    seed = distance < least ? triangle : seed;
    least = lesser(distance, least);
  }
  return reached && (seed < 0 ||
                     flood_triangles(ctx, mesh, seed,
                                     cos(condition->feature_angle * PI / 180) - 1e-12, reached))
             ? reached
             : NULL;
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
  bool *reached = find_face_triangles(ctx, model->surface, condition);
  for (int64_t i = 0; reached && i < outer->facets.count; i++)
    chosen[i] = reached[all[i].source];
  release(ctx, reached);
  return reached;
}

static bool list_face(context *ctx, const arete_surface *surface, const arete_condition *condition,
                      list *corners) {
  triangle_mesh mesh;
  const bool *reached =
      build_triangle_mesh(ctx, surface, &mesh) ? find_face_triangles(ctx, &mesh, condition) : NULL;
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
