/* The grid follows the part's own axes, so that a tilted part costs no more than a straight one. */
#include "Fem/FiniteCells/octree.h"
#include "Geometry/voxelize.h"

enum { ROOTS_ALONG = 4, CHECKED_RESOLUTION = 64 };

/* Of those that stand at right angles to a direction, which may be 0. */
static int32_t largest_triangle(context *ctx, const triangle_mesh *mesh, vec3 direction,
                                double unit) {
  uint64_t best = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : best)
  for (int32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const vec3 normal = is_collapsed(mesh, triangle)
                            ? make3(0, 0, 0)
                            : scale3(1 / (unit * unit), area_vector(mesh, triangle));
    const uint64_t word = sortable_word((float)length3(normal), triangle);
    best = fabs(dot3(normal, direction)) < 0.02 * length3(normal) && word > best ? word : best;
  }
  return best > 0 ? (int32_t)(best & INT32_MAX) : -1;
}

/* Moves the mesh into the axes, and returns its bounds. */
static bounds move_mesh(context *ctx, octree *self) {
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < self->mesh.vertex_count; vertex++)
    self->mesh.position[vertex] = grid_point(self, self->given.position[vertex]);
  return bounds_of_points(
      ctx, &(arete_points){self->mesh.position, ARETE_FLOAT64, self->mesh.vertex_count});
}

static double volume_of(bounds box) {
  const vec3 size = sub3(box.upper, box.lower);
  return size.x * size.y * size.z;
}

static bounds choose_axes(context *ctx, octree *self, bounds in_world) {
  const vec3 size = sub3(in_world.upper, in_world.lower);
  self->origin = in_world.lower;
  self->unit = size.at[largest_axis(size)];
  const int32_t first = largest_triangle(ctx, &self->given, make3(0, 0, 0), self->unit);
  if (first >= 0) {
    const vec3 z = self->axis[2] = unit3(area_vector(&self->given, first));
    const int32_t second = largest_triangle(ctx, &self->given, z, self->unit);
    self->axis[1] = second < 0 ? any_perpendicular(z)
                               : unit3(cross3(z, unit3(area_vector(&self->given, second))));
    self->axis[0] = cross3(self->axis[1], z);
    const bounds box = move_mesh(ctx, self);
    if (volume_of(box) < 0.9 * volume_of((bounds){{{0}}, scale3(1 / self->unit, size)}))
      return box;
  }
  for (int axis = 0; axis < 3; axis++)
    self->axis[axis] = make3(axis == 0, axis == 1, axis == 2);
  return move_mesh(ctx, self);
}

/* The margins are irregular, so that no face of a regular part lies in a face of a cell. A plate
 * fills one layer of cells until they are smaller than it is thick. */
static void choose_roots(octree *self, bounds box, double rounding) {
  static const double below[3] = {0.0037, 0.0029, 0.0043}, above[3] = {0.0061, 0.0071, 0.0053};
  const vec3 size = sub3(box.upper, box.lower);
  const double longest = size.at[largest_axis(size)], side = longest / ROOTS_ALONG;
  for (int axis = 0; axis < 3; axis++) {
    const double margin = greater(size.at[axis], 2000 * rounding / self->unit),
                 extent = size.at[axis] + (below[axis] + above[axis]) * margin;
    box.lower.at[axis] -= below[axis] * margin;
    self->roots[axis] = (int32_t)greater(round(extent / side), 1);
    self->root_size.at[axis] =
        extent / side *
        (extent < side ? exp2(round(log2(side / extent))) : 1.0 / self->roots[axis]);
  }
  self->origin = world_point(self, box.lower);
  self->unit *= side;
  self->length = ROOTS_ALONG;
  self->tolerance = rounding / self->unit;
}

/* Returns whether it is wound against a neighbour even now. */
static bool measure_edges(const octree *self, int32_t triangle) {
  const triangle_mesh *mesh = &self->mesh;
  const int8_t *inward = self->solid.inward;
  const vec3 normal = scale3(1 - 2 * inward[triangle], unit3(area_vector(mesh, triangle)));
  bool twisted = false;
  for (int32_t k = 0, edge = 3 * triangle; k < 3; k++, edge++) {
    const int32_t other = mesh->twin[edge] / 3;
    twisted |=
        mesh->twin[edge] >= 0 && runs_with_twin(mesh, edge) == (inward[triangle] == inward[other]);
    if (mesh->twin[edge] < 0 ||
        length3(area_vector(mesh, other)) < self->tolerance * edge_length(mesh, edge))
      continue;
    const vec3 beyond = scale3(1 - 2 * inward[other], unit3(area_vector(mesh, other)));
    const double angle = atan2(length3(cross3(normal, beyond)), dot3(normal, beyond));
    if (angle <= feature_angle)
      self->kink[triangle] = (float)greater(self->kink[triangle], angle);
    else if (dot3(beyond, edge_vector(mesh, next_corner(edge))) > 0)
      self->sharp[triangle] |= (uint8_t)(1 << k);
  }
  return twisted;
}

/* The rays of a voxel grid tell holes that do no harm from those that do. */
static bool check_holes(context *ctx, octree *self) {
  bool holes = false;
  arete_grid cells;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : holes)
  for (int32_t edge = 0; edge < 3 * self->given.triangle_count; edge++)
    holes = holes || self->given.twin[edge] == BORDER || self->given.twin[edge] == NON_MANIFOLD;
  if (fit_grid(ctx, &self->given, holes ? CHECKED_RESOLUTION : 1, &cells) && holes)
    release(ctx, voxelize(ctx, &self->given, &cells, extent_of_size(cells.size)));
  self->solid.has_holes = holes;
  return !failed(ctx);
}

/* Coordinates in double are as precise far from the origin as near it. */
static double rounding_of(const arete_points *points, bounds box) {
  return points->type == ARETE_FLOAT32
             ? rounding_within(box)
             : rounding_within((bounds){{{0}}, sub3(box.upper, box.lower)});
}

bool place_octree(context *ctx, const arete_surface *surface, octree *self) {
  triangle_mesh plain = {0};
  if (!build_triangle_mesh(ctx, surface, &self->given) || !check_holes(ctx, self) ||
      !triangulate(ctx, surface, &plain))
    return false;
  self->corner_point = plain.vertex;
  release(ctx, plain.first_triangle);
  self->mesh = self->given;
  self->mesh.position = NEW(ctx, vec3, self->mesh.vertex_count);
  self->kink = NEW_ZEROED(ctx, float, self->mesh.triangle_count);
  self->sharp = NEW_ZEROED(ctx, uint8_t, self->mesh.triangle_count);
  if (!(self->solid.inward = find_inward_triangles(ctx, &self->given)))
    return false;
  const bounds in_world = bounds_of_points(
      ctx, &(arete_points){self->given.position, ARETE_FLOAT64, self->given.vertex_count});
  choose_roots(self, choose_axes(ctx, self, in_world), rounding_of(&surface->points, in_world));
  move_mesh(ctx, self);
  bool twisted = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(| : twisted)
  for (int32_t triangle = 0; triangle < self->mesh.triangle_count; triangle++)
    twisted |= !is_collapsed(&self->mesh, triangle) && measure_edges(self, triangle);
  self->solid.has_holes |= twisted;
  return build_triangle_tree(ctx, &self->mesh, &self->solid.tree);
}
