/* The spacing that resolves a solid's thinnest parts, which rays along its normals measure. */
#include "Core/disjoint_sets.h"
#include "Geometry/inside.h"
#include "Geometry/voxelize.h"
#include "MedialAxis/surface_mask.h"

enum {
  SAMPLES_ACROSS = 8,
  COARSEST = 128, /* samples along the longest side */
  FINEST_FLAT = 4096,
  MOST_INSIDE = 1 << 23,
  MOST_ON_SURFACE = 1 << 22,
  MOST_RAYS = 1 << 16,
  PIECES_OF_A_RAY = 4
};
/* The cosine between two walls. Those of a blunter wedge or cone need no samples of their own. */
static const double opposite = 0.8;
/* Of the area: sharp tips and slivers, which no spacing resolves. */
static const double ignored_share = 2e-4;

typedef struct ray {
  const sampled_solid *solid;
  vec3 origin, way;
  double from, to, cosine;
} ray;

static void try_exit(void *user, int32_t triangle) {
  ray *self = user;
  const triangle_mesh *mesh = &self->solid->mesh;
  const vec3 normal = area_vector(mesh, triangle);
  const double facing = dot3(normal, self->way);
  if (!(facing * (1 - 2 * self->solid->inward[triangle]) > 0))
    return;
  const double distance =
      dot3(normal, sub3(corner_position(mesh, 3 * (int64_t)triangle), self->origin)) / facing;
  if (distance <= self->from || distance >= self->to)
    return;
  const vec3 hit = add_scaled3(self->origin, distance, self->way);
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
    if (dot3(cross3(edge_vector(mesh, edge), sub3(hit, corner_position(mesh, edge))), normal) <
        -1e-9 * dot3(normal, normal))
      return;
  self->to = distance;
  self->cosine = fabs(facing) / length3(normal);
}

double thickness_behind(const sampled_solid *self, int32_t triangle, double limit) {
  if (is_collapsed(&self->mesh, triangle))
    return INFINITY;
  ray cast = {self, .way = scale3(-1, outward_normal(self, triangle)),
              .from = 4 * rounding_within(self->tree.box[1]), .to = limit};
  for (int k = 0; k < 3; k++)
    cast.origin =
        add_scaled3(cast.origin, 1 / 3.0, corner_position(&self->mesh, 3 * (int64_t)triangle + k));
  for (int piece = 0; piece < PIECES_OF_A_RAY && limit * piece / PIECES_OF_A_RAY < cast.to;
       piece++) {
    bounds box = empty_bounds();
    for (int end = 0; end < 2; end++)
      include_point(&box,
                    add_scaled3(cast.origin, limit * (piece + end) / PIECES_OF_A_RAY, cast.way));
    visit_triangles(&self->tree, box, try_exit, &cast);
  }
  return cast.cosine > opposite ? cast.to : INFINITY;
}

typedef struct thinness {
  double least, typical; /* of all, and but for the ignored share; at most the limit */
} thinness;

/* One triangle of every few stands for them. */
static int32_t sampled_triangle(const triangle_mesh *mesh, int64_t rays, int64_t index) {
  const int64_t first = index * mesh->triangle_count / rays,
                end = (index + 1) * mesh->triangle_count / rays;
  return (int32_t)(first + (int64_t)(hash_number((uint64_t)index) % (uint64_t)(end - first)));
}

static double area_of(const triangle_mesh *mesh, int32_t triangle) {
  return is_collapsed(mesh, triangle) ? 0 : length3(area_vector(mesh, triangle));
}

static bool find_thinnest(context *ctx, const sampled_solid *self, double area, double limit,
                          thinness *found) {
  const triangle_mesh *mesh = &self->mesh;
  const int64_t rays = min64(mesh->triangle_count, MOST_RAYS);
  uint64_t *words = NEW(ctx, uint64_t, rays);
  if (!words)
    return false;
#pragma omp parallel for schedule(dynamic, 64) num_threads(team_size(ctx))
  for (int64_t i = 0; i < rays; i++) {
    const int32_t triangle = sampled_triangle(mesh, rays, i);
    const double thickness = keep_going(ctx, 0) ? thickness_behind(self, triangle, limit) : limit;
    words[i] = sortable_word((float)lesser(thickness / limit, 1), triangle);
  }
  if (failed(ctx) || !radix_sort(ctx, &words, rays, 32, 64))
    return false;
  double left = ignored_share * area * (double)rays / mesh->triangle_count;
  *found = (thinness){limit, limit};
  for (int64_t i = 0; i < rays && left >= 0; i++) {
    const int32_t triangle = (int32_t)(words[i] & INT32_MAX);
    found->typical = lesser(thickness_behind(self, triangle, limit), limit);
    found->least = lesser(found->least, found->typical);
    left -= area_of(mesh, triangle);
  }
  release(ctx, words);
  return true;
}

/* Sets the volume, and returns the area. */
static double measure_solid(context *ctx, sampled_solid *self) {
  const triangle_mesh *mesh = &self->mesh;
  double areas[MOST_SPANS], volumes[MOST_SPANS], area = 0;
  FOR_EACH_SPAN (ctx, mesh->triangle_count, span) {
    double own_area = 0, own_volume = 0;
    FOR_IN_SPAN (mesh->triangle_count, span, triangle) {
      const double size = area_of(mesh, (int32_t)triangle);
      own_area += size;
      if (size > 0)
        own_volume += size / 3 *
                      dot3(outward_normal(self, (int32_t)triangle),
                           sub3(corner_position(mesh, 3 * triangle), mesh->position[0]));
    }
    areas[span] = own_area, volumes[span] = own_volume;
  }
  for (int span = 0; span < span_count(mesh->triangle_count); span++) {
    area += areas[span];
    self->volume += volumes[span];
  }
  return area;
}

static bool check_resolution(context *ctx, int resolution) {
  return (resolution >= 0 && resolution <= LARGEST_RESOLUTION) ||
         refuse(ctx, "Resolution is %d. Use a number from 1 to %d, or 0 to suit the shape.",
                resolution, LARGEST_RESOLUTION);
}

/* From one cell that fills the bounds to the centres of nearly cubic ones. */
static void divide_bounds(arete_grid *grid, double spacing, int64_t fewest) {
  for (int axis = 0; axis < 3; axis++) {
    const double side = grid->step[axis][axis];
    const int64_t fitting = max64(llround(side / spacing), 1), count = max64(fitting, fewest);
    grid->size[axis] = count;
    grid->step[axis][axis] = count > fitting ? spacing : side / (double)count;
    grid->origin[axis] += (side - (double)(count - 1) * grid->step[axis][axis]) / 2;
  }
}

bool place_samples(context *ctx, const arete_surface *surface, int resolution,
                   sampled_solid *self) {
  *self = (sampled_solid){0};
  if (!check_resolution(ctx, resolution) || !build_triangle_mesh(ctx, surface, &self->mesh) ||
      !fit_grid(ctx, &self->mesh, 1, &self->grid) ||
      !cap_holes(ctx, &self->mesh, &self->openings, &self->has_sheets) ||
      !(self->inward = find_inward_triangles(ctx, &self->mesh)) ||
      !build_triangle_tree(ctx, &self->mesh, &self->tree))
    return false;
  const double area = measure_solid(ctx, self),
               longest = greater(self->grid.step[0][0],
                                 greater(self->grid.step[1][1], self->grid.step[2][2]));
  if (resolution > 0) {
    divide_bounds(&self->grid, longest / resolution, 1);
    return true;
  }
  thinness thinnest;
  if (!find_thinnest(ctx, self, area, SAMPLES_ACROSS * longest / COARSEST, &thinnest))
    return false;
  const double affordable =
                   greater(greater(cbrt(self->volume / MOST_INSIDE), sqrt(area / MOST_ON_SURFACE)),
                           longest / LONGEST_SIDE),
               spacing = lesser(greater(thinnest.typical / SAMPLES_ACROSS, affordable),
                                longest / COARSEST);
  self->has_thin_parts = thinnest.least < least_thickness * spacing;
  self->is_short_of_samples = thinnest.typical < least_thickness * spacing;
  divide_bounds(&self->grid, spacing, 3);
  return true;
}

/* A flat shape is as thin as the prism that stands on it. Its walls suffice. */
static bool raise_walls(context *ctx, const triangle_mesh *flat, double height,
                        sampled_solid *prism) {
  list corners = {0};
  for (int32_t edge = 0; edge < 3 * flat->triangle_count; edge++) {
    vec3 *wall = flat->twin[edge] == BORDER ? APPEND(ctx, &corners, vec3, 3) : NULL;
    if (!wall)
      continue;
    /* A triangle that meets the plane in this edge, and has its centre there. */
    const vec3 normal = unit3(area_vector(flat, edge / 3)), start = corner_position(flat, edge),
               along = edge_vector(flat, edge);
    wall[0] = add_scaled3(add_scaled3(start, -0.25, along), -height, normal);
    wall[1] = add_scaled3(add_scaled3(start, 1.25, along), -height, normal);
    wall[2] = add_scaled3(add_scaled3(start, 0.5, along), 2 * height, normal);
  }
  if (corners.count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "The shape has too many edges. Set Resolution.");
  prism->mesh = (triangle_mesh){(int32_t)corners.count, (int32_t)corners.count / 3, corners.items,
                                .vertex = new_sets(ctx, corners.count)};
  prism->inward = NEW_ZEROED(ctx, int8_t, corners.count / 3);
  return !failed(ctx) && build_triangle_tree(ctx, &prism->mesh, &prism->tree);
}

bool choose_flat_resolution(context *ctx, const arete_surface *faces, int *resolution) {
  if (!check_resolution(ctx, *resolution) || *resolution > 0)
    return !failed(ctx);
  triangle_mesh flat;
  sampled_solid prism = {0};
  if (!build_triangle_mesh(ctx, faces, &flat))
    return false;
  const bounds box =
      bounds_of_points(ctx, &(arete_points){flat.position, ARETE_FLOAT64, flat.vertex_count});
  const vec3 sides = sub3(box.upper, box.lower);
  const double longest = sides.at[largest_axis(sides)], limit = SAMPLES_ACROSS * longest / COARSEST;
  thinness thinnest = {limit, limit};
  if (!raise_walls(ctx, &flat, limit / 100, &prism) ||
      (prism.mesh.triangle_count > 0 &&
       !find_thinnest(ctx, &prism, measure_solid(ctx, &prism), limit, &thinnest)))
    return false;
  *resolution = (int)lround(lesser(COARSEST * limit / thinnest.typical, FINEST_FLAT));
  return true;
}
