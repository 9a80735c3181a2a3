#include "Fem/FiniteCells/cell_regions.h"
#include "Geometry/smooth_face.h"

enum { CIRCLE_SIDES = 48 };

/* A side without a flat face is a cap, as deep as this share of the part's length. */
static const double cap_depth = 1.0 / 64;

/* Its front is the rest of the solid. */
static plane plane_of_side(const selector *where, double depth) {
  const double sign = where->side_plane > where->sides.lower.at[where->side_axis] ? 1 : -1;
  vec3 normal = {0};
  normal.at[where->side_axis] = -sign;
  return (plane){to_grid_axes(finite_cells_of(where->space)->tree, normal),
                 depth - sign * where->side_plane};
}

/* Takes the triangles in the side's plane. Without any, it takes those of the cap that nearly face
 * that way, if they are most of it: the end of a part that lies a little askew. */
static bool choose_side(context *ctx, const selector *where) {
  const octree *tree = finite_cells_of(where->space)->tree;
  const plane side = plane_of_side(where, 0), cap = plane_of_side(where, cap_depth * tree->length);
  double facing = 0, all = 0;
  bool any = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : any)
  for (int32_t triangle = 0; triangle < tree->mesh.triangle_count; triangle++) {
    bool flat = !is_collapsed(&tree->mesh, triangle);
    for (int k = 0; k < 3 && flat; k++)
      flat =
          height_above(side, corner_position(&tree->mesh, 3 * triangle + k)) <= 4 * tree->tolerance;
    where->chosen[triangle] = flat && length3(area_vector(&tree->mesh, triangle)) > 0;
    any = any || where->chosen[triangle];
  }
  for (int32_t triangle = 0; !any && triangle < tree->mesh.triangle_count; triangle++) {
    polygon part;
    part.count = is_collapsed(&tree->mesh, triangle) ? 0 : 3;
    for (int k = 0; k < part.count; k++)
      part.corner[k] = corner_position(&tree->mesh, 3 * triangle + k);
    if (!clip_polygon(&part, cap))
      continue;
    const vec3 area = area_vector_of(part.corner, part.count);
    const double seen = dot3(area, side.normal) * (2 * tree->solid.inward[triangle] - 1);
    where->chosen[triangle] = seen > cos(3 * PI / 180) * length3(area);
    facing += where->chosen[triangle] ? seen : 0;
    all += greater(seen, 0);
  }
  return any || facing > 0.9 * all;
}

/* The area of a triangle's part in the region. Sets whether that is all of it. */
static double area_within(const octree *tree, const cell_region *zone, int32_t triangle,
                          bool *whole) {
  polygon part;
  part.count = is_collapsed(&tree->mesh, triangle) ? 0 : 3;
  for (int k = 0; k < part.count; k++)
    part.corner[k] = corner_position(&tree->mesh, 3 * triangle + k);
  const double area = part.count > 0 && clip_to_region(zone, triangle, &part)
                          ? area_of(part.corner, part.count)
                          : 0;
  *whole = area > 0 && area > 0.999 * length3(area_vector(&tree->mesh, triangle));
  return area;
}

static bool continues_face(const octree *tree, const bool *chosen, int32_t triangle) {
  const triangle_mesh *mesh = &tree->mesh;
  bool smooth = false;
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
    smooth |= mesh->twin[edge] >= 0 && chosen[mesh->twin[edge] / 3] &&
              fabs(dot3(unit3(area_vector(mesh, mesh->twin[edge] / 3)),
                        unit3(area_vector(mesh, triangle)))) > cos(feature_angle);
  return smooth;
}

/* A region that is drawn around a face takes a rim of those beside it too, which would hold the
 * solid sideways. So the faces that it holds whole stand for it, if they are most of its area. */
static bool leave_out_rims(context *ctx, selector *where) {
  const octree *tree = finite_cells_of(where->space)->tree;
  const int64_t count = tree->mesh.triangle_count;
  bool *whole = NEW(ctx, bool, count), cuts_face = false;
  double *areas = NEW(ctx, double, count), leads[MOST_SPANS], lead = 0;
  cell_region zone;
  if (failed(ctx))
    return false;
  describe_region(where, &zone);
  FOR_EACH_ITEM (ctx, count, triangle)
    areas[triangle] = area_within(tree, &zone, (int32_t)triangle, &whole[triangle]);
  FOR_EACH_SPAN (ctx, count, span) {
    leads[span] = 0;
    FOR_IN_SPAN (count, span, triangle) {
      leads[span] += whole[triangle] ? areas[triangle] : -areas[triangle];
      if (!whole[triangle] && areas[triangle] > 0 && continues_face(tree, whole, (int32_t)triangle))
        __atomic_store_n(&cuts_face, true, __ATOMIC_RELAXED);
    }
  }
  for (int span = 0; span < span_count(count); span++)
    lead += leads[span];
  where->chosen = lead > 0 && !cuts_face ? whole : NULL;
  RELEASE(ctx, areas, where->chosen ? NULL : whole);
  return true;
}

bool choose_triangles(context *ctx, selector *where) {
  const arete_condition *condition = where->region.condition;
  const octree *tree = finite_cells_of(where->space)->tree;
  if (condition->region == ARETE_REGION_FACE)
    return (where->chosen = find_picked_face(ctx, &tree->given, from_doubles(condition->face_point),
                                             condition->feature_angle, condition->stop_at_fillets));
  if (condition->region != ARETE_REGION_SIDE && condition->region != ARETE_REGION_ARRAY)
    return !needs_smooth_normals(condition) || leave_out_rims(ctx, where);
  if (!(where->chosen = NEW(ctx, bool, tree->mesh.triangle_count)))
    return false;
  if (condition->region == ARETE_REGION_SIDE) {
    if (!choose_side(ctx, where)) {
      release(ctx, where->chosen);
      where->chosen = NULL;
    }
    return true;
  }
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < tree->mesh.triangle_count; triangle++) {
    bool marked = !is_collapsed(&tree->mesh, triangle);
    for (int k = 0; k < 3 && marked; k++)
      marked =
          fabs(read_tuple(&condition->region_array, tree->corner_point[3 * triangle + k], 1).x) > 0;
    where->chosen[triangle] = marked;
  }
  return true;
}

/* In the world, so far from a point along the normal. */
static void add_plane(const selector *where, vec3 point, vec3 normal, double distance,
                      cell_region *self) {
  const octree *tree = finite_cells_of(where->space)->tree;
  plane *added = &self->planes[self->plane_count++];
  *added = plane_through(grid_point(tree, point), to_grid_axes(tree, normal));
  added->offset += (distance + where->region.tolerance) / tree->unit;
}

void describe_region(const selector *where, cell_region *self) {
  const arete_condition *c = where->region.condition;
  const octree *tree = finite_cells_of(where->space)->tree;
  const vec3 *direction = where->region.direction, centre = from_doubles(c->center);
  *self =
      (cell_region){where->chosen, .is_volume = !where->chosen && c->region != ARETE_REGION_SIDE};
  if (c->region == ARETE_REGION_SIDE && !where->chosen)
    self->planes[self->plane_count++] = plane_of_side(where, cap_depth * tree->length);
  if (c->region == ARETE_REGION_PLANE)
    add_plane(where, from_doubles(c->origin), scale3(-1, direction[0]), 0, self);
  for (int side = 0; c->region == ARETE_REGION_BOX && side < 6; side++)
    add_plane(where, from_doubles(c->box_position), scale3(side % 2 ? 1 : -1, direction[side / 2]),
              side % 2 ? c->box_length[side / 2] : 0, self);
  for (int side = -1; c->region == ARETE_REGION_CYLINDER && side <= 1; side += 2) {
    add_plane(where, centre, scale3(side, direction[0]), c->length / 2, self);
    self->axis = to_grid_axes(tree, direction[0]);
  }
  if (c->region == ARETE_REGION_CYLINDER || c->region == ARETE_REGION_SPHERE) {
    self->centre = grid_point(tree, centre);
    self->radius = (c->radius + where->region.tolerance) / tree->unit;
  }
}

/* From the centre, or from the axis, which may be 0. */
static vec3 radial(vec3 centre, vec3 axis, vec3 point) {
  const vec3 offset = sub3(point, centre);
  return add_scaled3(offset, -dot3(offset, axis), axis);
}

/* Half the angle at which a ball is seen. */
static double angle_of_ball(vec3 offset, double reach) {
  return length3(offset) > reach ? asin(reach / length3(offset)) : PI;
}

/* Tangents to the arc of a circle that passes a ball, so that a large circle is as exact as a small
 * one. An inner polygon has the circle's area. */
static void bound_circle(vec3 centre, vec3 axis, double radius, bool inner, vec3 middle,
                         double reach, plane *planes) {
  const vec3 offset = radial(centre, axis, middle),
             ahead = length3(offset) > reach ? unit3(offset) : any_perpendicular(axis);
  const double step = angle_of_ball(offset, reach) / CIRCLE_SIDES;
  for (int k = 0; k < CIRCLE_SIDES; k++) {
    const double angle = (2 * k + 1 - CIRCLE_SIDES) * step;
    planes[k] = plane_through(
        centre, add_scaled3(scale3(cos(angle), ahead), sin(angle), cross3(axis, ahead)));
    planes[k].offset += radius * (inner ? sqrt(step / tan(step)) : 1);
  }
}

/* A sphere's planes touch it in a Fibonacci lattice. */
int bound_region(const cell_region *self, vec3 middle, double reach, plane *planes) {
  const vec3 offset = radial(self->centre, self->axis, middle);
  memcpy(planes, self->planes, (size_t)self->plane_count * sizeof *planes);
  if (self->radius == 0 || length3(offset) + reach < self->radius)
    return self->plane_count;
  if (length3(self->axis) > 0) {
    bound_circle(self->centre, self->axis, self->radius, false, middle, reach,
                 planes + self->plane_count);
    return self->plane_count + CIRCLE_SIDES;
  }
  const vec3 pole = length3(offset) > reach ? unit3(offset) : make3(0, 0, 1),
             x = any_perpendicular(pole);
  const double height = 1 - cos(angle_of_ball(offset, reach));
  for (int k = 0; k < MOST_REGION_PLANES; k++) {
    const double drop = height * (k + 0.5) / MOST_REGION_PLANES, angle = k * PI * (3 - sqrt(5));
    const vec3 across = add_scaled3(scale3(cos(angle), x), sin(angle), cross3(pole, x));
    planes[k] = plane_through(self->centre,
                              add_scaled3(scale3(1 - drop, pole), sqrt(drop * (2 - drop)), across));
    planes[k].offset += self->radius;
  }
  return MOST_REGION_PLANES;
}

/* A sphere cuts a circle out of the polygon's plane. */
static bool clip_to_radius(const cell_region *self, polygon *part) {
  const vec3 middle = mean_of(part->corner, part->count),
             axis = length3(self->axis) > 0 ? self->axis
                                            : unit3(area_vector_of(part->corner, part->count));
  const double height = length3(self->axis) > 0 ? 0 : dot3(axis, sub3(self->centre, middle)),
               square = self->radius * self->radius - height * height;
  double reach = 0;
  bool within = true;
  for (int k = 0; k < part->count; k++) {
    within &= length3(radial(self->centre, self->axis, part->corner[k])) <= self->radius;
    reach = greater(reach, distance3(part->corner[k], middle));
  }
  if (within || square <= 0 || length3(radial(self->centre, axis, middle)) > reach + sqrt(square) ||
      length3(axis) == 0)
    return within;
  plane sides[CIRCLE_SIDES];
  bound_circle(self->centre, axis, sqrt(square), length3(self->axis) == 0, middle, reach, sides);
  for (int k = 0; k < CIRCLE_SIDES; k++)
    if (!clip_polygon(part, sides[k]))
      return false;
  return true;
}

bool clip_to_region(const cell_region *self, int32_t triangle, polygon *part) {
  if (self->chosen)
    return self->chosen[triangle];
  for (int k = 0; k < self->plane_count; k++)
    if (!clip_polygon(part, self->planes[k]))
      return false;
  return self->radius == 0 || clip_to_radius(self, part);
}

bool region_holds(const cell_region *self, int32_t triangle, vec3 point) {
  if (self->chosen)
    return triangle >= 0 && self->chosen[triangle];
  for (int k = 0; k < self->plane_count; k++)
    if (height_above(self->planes[k], point) > 0)
      return false;
  return (triangle >= 0 || self->is_volume) &&
         (self->radius == 0 || length3(radial(self->centre, self->axis, point)) <= self->radius);
}

/* The barycentric coordinates. */
static vec3 weights_at(const octree *tree, int32_t triangle, vec3 point) {
  vec3 weights;
  for (int k = 0; k < 3; k++) {
    const int32_t opposite = next_corner(3 * triangle + k);
    weights.at[k] = length3(cross3(edge_vector(&tree->mesh, opposite),
                                   sub3(point, corner_position(&tree->mesh, opposite))));
  }
  return scale3(1 / (weights.x + weights.y + weights.z + 1e-300), weights);
}

vec3 blend_on_triangle(const octree *tree, const arete_values *values, int numbers,
                       int32_t triangle, vec3 point) {
  const vec3 weights = weights_at(tree, triangle, point);
  vec3 sum = {0};
  for (int k = 0; k < 3; k++)
    sum = add_scaled3(sum, weights.at[k],
                      read_tuple(values, tree->corner_point[3 * triangle + k], numbers));
  return sum;
}

vec3 value_on_triangle(const selector *where, int32_t triangle, vec3 point) {
  const arete_condition *condition = where->region.condition;
  return has_values(condition)
             ? blend_on_triangle(finite_cells_of(where->space)->tree, &condition->value_array,
                                 value_count(condition), triangle, point)
             : make3(0, 0, 0);
}

static vec3 outward_area(const octree *tree, int32_t triangle) {
  return scale3(1 - 2 * tree->solid.inward[triangle], area_vector(&tree->mesh, triangle));
}

/* The triangles of the same face around each corner count by their angles there. */
vec3 smooth_normal_at(const selector *where, int32_t triangle, vec3 point) {
  const octree *tree = finite_cells_of(where->space)->tree;
  const triangle_mesh *mesh = &tree->mesh;
  const vec3 weights = weights_at(tree, triangle, point), own = unit3(outward_area(tree, triangle));
  vec3 sum = {0};
  for (int k = 0; k < 3 && tree->kink[triangle] > 0; k++) {
    vec3 around = {0};
    EACH_CORNER (corner, mesh, mesh->vertex[3 * triangle + k]) {
      const vec3 area = outward_area(tree, corner / 3), normal = unit3(area);
      if (dot3(normal, own) > cos(feature_angle) && (!where->chosen || where->chosen[corner / 3]))
        around =
            add_scaled3(around,
                        atan2(2 * length3(area), -dot3(edge_vector(mesh, corner),
                                                       edge_vector(mesh, previous_corner(corner)))),
                        normal);
    }
    sum = add_scaled3(sum, weights.at[k], unit3(around));
  }
  return from_grid_axes(tree, length3(sum) > 0 ? unit3(sum) : own);
}

/* Radon's seven points of degree 5, three of degree 2, or the centroid. An orbit has three points,
 * with the barycentric coordinates (1 - 2 a, a, a) in turn. */
int place_points(const vec3 *corner, int count, triangle_rule rule, weighted_point *points) {
  static const struct orbit {
    double a, weight;
  } orbits[] = {{0.10128650732345634, 0.12593918054482714},
                {0.47014206410511509, 0.13239415278850619},
                {1.0 / 6, 1.0 / 3}};
  const int first = rule == SEVEN_POINTS ? 0 : 2, end = rule == THREE_POINTS ? 3 : 2;
  int found = 0;
  for (int i = 2; i < count; i++) {
    const vec3 triangle[3] = {corner[0], corner[i - 1], corner[i]}, middle = mean_of(triangle, 3);
    const double area = area_of(triangle, 3);
    if (area > 0 && end == 2)
      points[found++] = (weighted_point){middle, first == 0 ? 0.225 * area : area};
    for (int k = 3 * first; area > 0 && k < 3 * end; k++)
      points[found++] = (weighted_point){add_scaled3(scale3(3 * orbits[k / 3].a, middle),
                                                     1 - 3 * orbits[k / 3].a, triangle[k % 3]),
                                         orbits[k / 3].weight * area};
  }
  return found;
}
