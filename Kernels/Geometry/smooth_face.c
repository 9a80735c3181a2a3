#include "Core/memory.h"
#include "Geometry/triangle_mesh.h"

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
  for (int32_t done = 0, count = 1; done < count; done++) {
    if (done % 65536 == 0 && !keep_going(ctx, 0.5 + 0.5 * done / mesh->triangle_count))
      return false;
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
  }
  release(ctx, queue);
  return true;
}

bool *find_smooth_face(context *ctx, const triangle_mesh *mesh, vec3 point, double angle) {
  bool *reached = NEW_ZEROED(ctx, bool, mesh->triangle_count);
  int32_t seed = -1;
  double least = INFINITY;
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    if (triangle % 65536 == 0 && !keep_going(ctx, 0.5 * triangle / mesh->triangle_count))
      return NULL;
    const double distance = is_collapsed(mesh, triangle) || is_sliver(mesh, triangle)
                                ? INFINITY
                                : distance_to_triangle(mesh, triangle, point);
    seed = distance < least ? triangle : seed;
    least = lesser(distance, least);
  }
  return reached && (seed < 0 ||
                     flood_triangles(ctx, mesh, seed, cos(angle * PI / 180) - 1e-12, reached))
             ? reached
             : NULL;
}
