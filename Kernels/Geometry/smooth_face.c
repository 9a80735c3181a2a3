#include "Geometry/smooth_face.h"
#include "Core/memory.h"
#include "Geometry/triangle_tree.h"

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

typedef struct flood {
  const triangle_mesh *mesh;
  double least_cosine;
  const bool *barred; /* optional: the triangles that it does not enter */
  bool *reached;
  reached_triangle *queue;
  int32_t count;
  triangle_tree tree; /* once it has met an edge without a twin */
  /* Of that edge. */
  vec3 normal, middle, outward;
  double reach;
} flood;

static void enter(flood *self, int32_t next, vec3 expected) {
  if (self->reached[next] || (self->barred && self->barred[next]))
    return;
  const vec3 normal = is_sliver(self->mesh, next) ? expected : unit3(area_vector(self->mesh, next));
  if ((self->reached[next] = dot3(normal, expected) >= self->least_cosine))
    self->queue[self->count++] = (reached_triangle){next, normal};
}

/* One that has an open edge too, and lies beyond the edge, not behind it as a wall's other side
 * does. */
static void cross_crack(void *user, int32_t next) {
  flood *self = user;
  const int32_t *twin = self->mesh->twin + 3 * (int64_t)next;
  vec3 offset = scale3(-3, self->middle);
  for (int k = 0; k < 3; k++)
    offset = add3(offset, corner_position(self->mesh, 3 * (int64_t)next + k));
  if ((twin[0] < 0 || twin[1] < 0 || twin[2] < 0) && !is_sliver(self->mesh, next) &&
      dot3(offset, self->outward) > 0 &&
      distance_to_triangle(self->mesh, next, self->middle) <= self->reach)
    enter(self, next,
          scale3(dot3(self->normal, area_vector(self->mesh, next)) < 0 ? -1 : 1, self->normal));
}

/* A face goes on across a T-junction, and across an edge that more than two triangles share. */
static void cross_open_edge(context *ctx, flood *self, int32_t edge, vec3 normal) {
  const triangle_mesh *mesh = self->mesh;
  if (!self->tree.box && !build_triangle_tree(ctx, mesh, &self->tree))
    return;
  const double length = edge_length(mesh, edge);
  self->normal = normal;
  self->middle = add_scaled3(corner_position(mesh, edge), 0.47, edge_vector(mesh, edge));
  self->outward = cross3(edge_vector(mesh, edge), area_vector(mesh, edge / 3));
  self->reach =
      0.02 * lesser(length, 2 * length3(area_vector(mesh, edge / 3)) / length) + 1e-4 * length;
  const vec3 margin = make3(self->reach, self->reach, self->reach);
  visit_triangles(&self->tree, (bounds){sub3(self->middle, margin), add3(self->middle, margin)},
                  cross_crack, self);
}

static bool flood_triangles(context *ctx, const triangle_mesh *mesh, int32_t seed,
                            double least_cosine, const bool *barred, bool *reached) {
  flood self = {
      mesh,      least_cosine, barred, reached, NEW(ctx, reached_triangle, mesh->triangle_count),
      .count = 1};
  if (!self.queue)
    return false;
  self.queue[0] = (reached_triangle){seed, unit3(area_vector(mesh, seed))};
  reached[seed] = true;
  for (int32_t done = 0; done < self.count; done++) {
    const reached_triangle from = self.queue[done];
    if (done % 65536 == 0 && !keep_going(ctx, barred ? 1 : 0.5 + 0.5 * done / mesh->triangle_count))
      return false;
    for (int32_t edge = 3 * from.triangle; edge < 3 * from.triangle + 3 && !failed(ctx); edge++)
      if (mesh->twin[edge] >= 0)
        enter(&self, mesh->twin[edge] / 3,
              scale3(runs_with_twin(mesh, edge) ? -1 : 1, from.normal));
      else
        cross_open_edge(ctx, &self, edge, from.normal);
  }
  RELEASE(ctx, self.queue, self.tree.order, self.tree.box);
  return !failed(ctx);
}

/* Connected triangles in one plane: a flat face, or one facet of a curved one. */
typedef struct plane_patch {
  vec3 normal;
  double noise; /* of the normal, in radians */
  double area, curvature;
  double border, curvature_around; /* the length of its smooth edges, and an integral along them */
  double largest_neighbour;        /* its area */
  int32_t triangle_count;
  bool has_like_neighbour;
} plane_patch;

typedef struct faceting {
  const triangle_mesh *mesh;
  double least_cosine;
  int32_t *patch_of; /* each triangle of the face; else -1 */
  list patches;
} faceting;

/* By how much coordinates of seven digits can tilt it. */
static double normal_noise(const triangle_mesh *mesh, int32_t triangle) {
  double longest = 0, farthest = 0;
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
    longest = greater(longest, edge_length(mesh, edge));
    farthest = greater(farthest, length3(corner_position(mesh, edge)));
  }
  return is_sliver(mesh, triangle)
             ? INFINITY
             : 2e-7 * farthest * longest / length3(area_vector(mesh, triangle));
}

/* Its plane is that of its best triangle so far. */
static plane_patch grow_patch(const faceting *self, const bool *face, int32_t seed,
                              int32_t *queue) {
  const triangle_mesh *mesh = self->mesh;
  plane_patch patch = {.normal = unit3(area_vector(mesh, seed)),
                       .noise = normal_noise(mesh, seed),
                       .triangle_count = 1};
  self->patch_of[queue[0] = seed] = (int32_t)self->patches.count;
  for (int32_t done = 0; done < patch.triangle_count; done++) {
    patch.area += length3(area_vector(mesh, queue[done]));
    for (int32_t edge = 3 * queue[done]; edge < 3 * queue[done] + 3; edge++) {
      const int32_t next = mesh->twin[edge] / 3;
      if (mesh->twin[edge] < 0 || !face[next] || self->patch_of[next] >= 0)
        continue;
      const vec3 normal = unit3(area_vector(mesh, next));
      const double noise = normal_noise(mesh, next);
      if (length3(cross3(normal, patch.normal)) > 1e-4 + noise + patch.noise)
        continue;
      self->patch_of[queue[patch.triangle_count++] = next] = self->patch_of[seed];
      patch.normal = noise < patch.noise ? normal : patch.normal;
      patch.noise = lesser(noise, patch.noise);
    }
  }
  return patch;
}

/* Of the half-edge's triangle, if another patch lies smoothly beyond it, which is then `other`. */
static plane_patch *patch_at_border(const faceting *self, int32_t edge, const plane_patch **other) {
  const int32_t twin = self->mesh->twin[edge], own = self->patch_of[edge / 3];
  if (own < 0 || twin < 0 || self->patch_of[twin / 3] < 0 || self->patch_of[twin / 3] == own)
    return NULL;
  plane_patch *all = self->patches.items;
  *other = &all[self->patch_of[twin / 3]];
  const double cosine =
      dot3(unit3(area_vector(self->mesh, edge / 3)), unit3(area_vector(self->mesh, twin / 3)));
  return (runs_with_twin(self->mesh, edge) ? -cosine : cosine) >= self->least_cosine ? &all[own]
                                                                                     : NULL;
}

/* The mean of the patches around it. One small triangle says little, since it may lie in a plane
 * with its neighbours. */
static double curvature_at(const faceting *self, int32_t vertex) {
  const plane_patch *all = self->patches.items;
  double sum = 0, count = 0;
  EACH_CORNER (corner, self->mesh, vertex) {
    const int32_t patch = self->patch_of[corner / 3];
    sum += patch < 0 ? 0 : all[patch].curvature;
    count += patch >= 0;
  }
  return sum / count;
}

/* The bend at an edge is spread over the patches on both sides, so all facets of a cylinder get the
 * same curvature, however their widths differ. */
static void measure_patches(const faceting *self) {
  const triangle_mesh *mesh = self->mesh;
  const plane_patch *other;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
    plane_patch *own = patch_at_border(self, edge, &other);
    if (own)
      own->curvature += edge_length(mesh, edge) * length3(cross3(own->normal, other->normal)) /
                        (own->area + other->area);
  }
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
    plane_patch *own = patch_at_border(self, edge, &other);
    if (!own)
      continue;
    own->border += edge_length(mesh, edge);
    own->curvature_around += edge_length(mesh, edge) *
                             curvature_at(self, mesh->vertex[previous_corner(mesh->twin[edge])]);
    own->largest_neighbour = greater(own->largest_neighbour, other->area);
    own->has_like_neighbour |= other->curvature < 1.5 * own->curvature &&
                               other->area < 1.5 * own->area && own->area < 1.5 * other->area;
  }
}

/* A facet of a curved face curves about as much as those around it. In an irregular mesh it may
 * curve less by chance, but is then no larger than they are. */
static bool is_flat(const plane_patch *patch) {
  const double share = patch->area > 2.2 * patch->largest_neighbour ? 0.5 : 0.15;
  return patch->triangle_count > 1 && !patch->has_like_neighbour &&
         patch->curvature * patch->border <= share * patch->curvature_around;
}

static bool cut_at_fillets(context *ctx, const triangle_mesh *mesh, int32_t seed,
                           double least_cosine, bool *face) {
  const int32_t count = mesh->triangle_count;
  faceting self = {mesh, least_cosine, NEW_UNSET(ctx, int32_t, count), {0}};
  int32_t *queue = NEW(ctx, int32_t, count);
  bool *barred = NEW(ctx, bool, count);
  if (!self.patch_of || !queue || !barred)
    return false;
  /* The seed's comes first. */
  for (int32_t i = -1; i < count; i++) {
    const int32_t first = i < 0 ? seed : i;
    if (!face[first] || self.patch_of[first] >= 0 || is_sliver(mesh, first))
      continue;
    const plane_patch grown = grow_patch(&self, face, first, queue);
    plane_patch *added = APPEND(ctx, &self.patches, plane_patch, 1);
    if (!added)
      return false;
    *added = grown;
  }
  measure_patches(&self);
  const plane_patch *all = self.patches.items;
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < count; triangle++) {
    const int32_t patch = self.patch_of[triangle];
    barred[triangle] = patch != 0 && (is_flat(all) || (patch > 0 && is_flat(&all[patch])));
    face[triangle] = false;
  }
  const bool done = flood_triangles(ctx, mesh, seed, least_cosine, barred, face);
  RELEASE(ctx, self.patch_of, self.patches.items, queue, barred);
  return done;
}

bool *find_picked_face(context *ctx, const triangle_mesh *mesh, vec3 point, double angle,
                       bool stop_at_fillets) {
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
  if (!reached || seed < 0)
    return reached;
  const double least_cosine = cos(angle * PI / 180) - 1e-12;
  return flood_triangles(ctx, mesh, seed, least_cosine, NULL, reached) &&
                 (!stop_at_fillets || cut_at_fillets(ctx, mesh, seed, least_cosine, reached))
             ? reached
             : NULL;
}
