/* Casts rays along all three axes and follows the winding number. Along a ray the inside is
 * measured exactly, so a wall thinner than the rays' distance still fills its cells. */
#include "Geometry/voxelize.h"
#include "Geometry/inside.h"
#include "Parallel/Ranks/team.h"

enum {
  RAYS = 3 /* along each side of a cell */,
  DEPTH_BITS = 34 /* with the last bit of a hit */
};

typedef struct ray_family {
  const int8_t *inward; /* of each triangle */
  int axis, across[2];
  arete_extent part;
  int64_t first_ray[2], rays[2]; /* those before `rays` that pass through the part */
  int64_t stride[3];
  double depth_unit;
  double inside_length;
  int64_t crossing_rays, leaking_rays;
} ray_family;

bool fit_grid(context *ctx, const triangle_mesh *mesh, int resolution, arete_grid *cells) {
  if (resolution < 1 || resolution > LARGEST_RESOLUTION)
    return refuse(ctx, "Resolution is %d. Use a number from 1 to %d.", resolution,
                  LARGEST_RESOLUTION);
  bounds box = empty_bounds();
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
    include_point(&box, mesh->position[vertex]);
  const vec3 size = sub3(box.upper, box.lower);
  const double longest = size.at[largest_axis(size)];
  *cells = (arete_grid){0};
  for (int axis = 0; axis < 3; axis++) {
    if (!(size.at[axis] > 1e-9 * longest && isfinite(longest)))
      return refuse(
          ctx,
          "The surface is flat or has no polygons, so it encloses nothing. Use a closed surface.");
    cells->size[axis] = max64(llround(resolution * size.at[axis] / longest), 1);
    cells->origin[axis] = box.lower.at[axis];
    cells->step[axis][axis] = size.at[axis] / (double)cells->size[axis];
  }
  return require_memory(ctx, 5.0 * (double)sample_count(cells) / rank_count(ctx),
                        "Lower Resolution.");
}

/* The rays that can hit the triangle within the row y. */
static void span_in_row(const vec3 corner[3], double y, double *lowest, double *highest) {
  *lowest = INFINITY;
  *highest = -INFINITY;
  for (int k = 0; k < 3; k++) {
    const vec3 a = corner[k], b = corner[(k + 1) % 3];
    if (lesser(a.y, b.y) <= y && y <= greater(a.y, b.y)) {
      const double x = a.y == b.y ? a.x : a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
      *lowest = lesser(*lowest, x - 1e-6);
      *highest = greater(*highest, x + 1e-6);
    }
  }
}

/* Corners are in units of rays across, and of depth along. A hit is its ray, above its depth,
 * above a bit that is set where it leaves a body. */
static bool hit_triangle(context *ctx, const ray_family *family, const vec3 corner[3],
                         bool mirrored, double progress, list *hits) {
  const double bottom = lesser(corner[0].y, lesser(corner[1].y, corner[2].y));
  const double top =
      lesser(greater(corner[0].y, greater(corner[1].y, corner[2].y)), (double)family->rays[1] - 1);
  for (int64_t j = (int64_t)ceil(greater(bottom, (double)family->first_ray[1])); (double)j <= top;
       j++) {
    double lowest = 0, highest = 0;
    span_in_row(corner, (double)j, &lowest, &highest);
    for (int64_t i = (int64_t)ceil(greater(lowest, (double)family->first_ray[0]));
         (double)i <= highest && i < family->rays[0]; i++) {
      double depth = 0;
      const int sign = cross_along_z(corner, (double)i, (double)j, &depth);
      if (sign == 0)
        continue;
      uint64_t *hit = APPEND(ctx, hits, uint64_t, 1);
      if (!hit || (hits->count % 65536 == 0 && !keep_going(ctx, progress)))
        return false;
      *hit = (uint64_t)(j * family->rays[0] + i) << DEPTH_BITS |
             (uint64_t)llround(greater(depth, 0)) << 1 | ((sign > 0) != mirrored);
    }
  }
  return true;
}

static bool cast_rays(context *ctx, const triangle_mesh *mesh, const arete_grid *cells,
                      const ray_family *family, list *hits) {
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    if (is_collapsed(mesh, triangle))
      continue;
    vec3 corner[3];
    for (int k = 0; k < 3; k++) {
      const vec3 p = world_to_grid(cells, corner_position(mesh, 3 * triangle + k));
      corner[k] = make3(RAYS * p.at[family->across[0]] - 0.5, RAYS * p.at[family->across[1]] - 0.5,
                        p.at[family->axis] / family->depth_unit);
    }
    const double progress = (family->axis + (double)triangle / mesh->triangle_count / 2) / 3;
    if (!hit_triangle(ctx, family, corner, family->inward[triangle] != (family->axis == 1),
                      progress, hits) ||
        (triangle % 4096 == 0 && !keep_going(ctx, progress)))
      return false;
  }
  return true;
}

static void fill_along_ray(ray_family *family, const uint64_t *hits, int64_t count, float *fill) {
  const int64_t ray = (int64_t)(hits[0] >> DEPTH_BITS);
  const uint64_t depth_mask = (UINT64_C(1) << DEPTH_BITS) - 1;
  const int64_t first = family->part.lower[family->axis], end = family->part.upper[family->axis];
  float *line =
      fill +
      (ray % family->rays[0] - family->first_ray[0]) / RAYS * family->stride[family->across[0]] +
      (ray / family->rays[0] - family->first_ray[1]) / RAYS * family->stride[family->across[1]];
  family->crossing_rays++;
  int64_t winding = 0;
  for (int64_t i = 0; i < count; i++)
    winding += hits[i] & 1 ? -1 : 1;
  /* A one-sided surface has no outward, and leaves the parity. */
  const bool by_parity = winding != 0;
  if (count % 2) {
    family->leaking_rays++;
    return;
  }
  for (int64_t i = 0; i + 1 < count; i++) {
    if (by_parity ? i % 2 : (winding += hits[i] & 1 ? -1 : 1) <= 0)
      continue;
    const double from = (double)((hits[i] & depth_mask) >> 1) * family->depth_unit;
    const double to = (double)((hits[i + 1] & depth_mask) >> 1) * family->depth_unit;
    family->inside_length += to - from;
    for (int64_t cell = max64((int64_t)from, first); (double)cell < to && cell < end; cell++)
      line[(cell - first) * family->stride[family->axis]] +=
          (float)(lesser(to, (double)cell + 1) - greater(from, (double)cell));
  }
}

static bool fill_along_axis(context *ctx, const triangle_mesh *mesh, const arete_grid *cells,
                            ray_family *family, float *fill) {
  list found = {0};
  if (!cast_rays(ctx, mesh, cells, family, &found))
    return false;
  uint64_t *hits = found.items;
  if (!hits)
    return true;
  if (!radix_sort(ctx, &hits, found.count, 0, 64))
    return false;
  for (int64_t start = 0, end = 0; start < found.count; start = end) {
    if (family->crossing_rays % 4096 == 0 &&
        !keep_going(ctx, (family->axis + 0.5 + (double)start / (double)found.count / 2) / 3))
      return false;
    while (end < found.count && hits[end] >> DEPTH_BITS == hits[start] >> DEPTH_BITS)
      end++;
    fill_along_ray(family, hits + start, end - start, fill);
  }
  release(ctx, hits);
  return true;
}

bool refuse_open_surface(context *ctx) {
  return refuse(
      ctx,
      "The surface is not closed, or has walls inside, so it has no clear inside. "
      "Close its holes, remove inner walls, or give a sheet a thickness with Linear Extrusion.");
}

/* Cracks that hardly any ray finds do no harm. An open tube leaks no ray, but the axes then
 * disagree on its volume. */
static bool check_closed(context *ctx, const triangle_mesh *mesh, const ray_family family[3]) {
  int64_t border_edges = 0, crossing = 0, leaking = 0;
  double least = INFINITY, most = 0;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    border_edges += mesh->twin[edge] == BORDER;
  for (int axis = 0; axis < 3; axis++) {
    /* A ray counts where it enters the grid. */
    const bool counts = family[axis].part.lower[axis] == 0;
    const double length = reduced(ctx, counts ? family[axis].inside_length : 0, ARETE_SUM);
    crossing += total_count(ctx, counts ? family[axis].crossing_rays : 0);
    leaking += total_count(ctx, counts ? family[axis].leaking_rays : 0);
    least = lesser(least, length);
    most = greater(most, length);
  }
  if (leaking > crossing / 100 || (border_edges > 0 && !(least > 0.9 * most)))
    return refuse_open_surface(ctx);
  if (!(most > 1e-6))
    return refuse(ctx, "The surface encloses nothing at this Resolution. Use a closed surface, or "
                       "raise Resolution.");
  if (leaking > 0)
    warn(ctx,
         "The surface has small holes: %.2g %% of the rays cast through it leaked, and the solid "
         "is weaker along them. Close the holes.",
         100.0 * (double)leaking / (double)crossing);
  return true;
}

static ray_family rays_along(const int8_t *inward, int axis, arete_extent part) {
  const int first = axis == 0 ? 1 : 0, second = axis == 2 ? 1 : 2;
  const int64_t width = extent_size(&part, 0);
  return (ray_family){.inward = inward,
                      .axis = axis,
                      .across = {first, second},
                      .part = part,
                      .first_ray = {RAYS * part.lower[first], RAYS * part.lower[second]},
                      .rays = {RAYS * part.upper[first], RAYS * part.upper[second]},
                      .stride = {1, width, width * extent_size(&part, 1)},
                      .depth_unit = 0x1p-19};
}

double estimate_filled_share(context *ctx, const triangle_mesh *mesh, arete_grid cells) {
  enum { COARSE = 32 };
  for (int axis = 0; axis < 3; axis++) {
    cells.step[axis][axis] *= (double)cells.size[axis] / COARSE;
    cells.size[axis] = COARSE;
  }
  float *fill = NEW_ZEROED(ctx, float, sample_count(&cells));
  int8_t *inward = find_inward_triangles(ctx, mesh);
  double least = INFINITY;
  for (int axis = 0; axis < 3 && !failed(ctx); axis++) {
    ray_family family = rays_along(inward, axis, extent_of_size(cells.size));
    fill_along_axis(ctx, mesh, &cells, &family, fill);
    least = lesser(least, family.inside_length);
  }
  RELEASE(ctx, fill, inward);
  return least / (RAYS * RAYS * (double)sample_count(&cells));
}

float *voxelize(context *ctx, const triangle_mesh *mesh, const arete_grid *cells,
                arete_extent part) {
  float *fill = NEW_ZEROED(ctx, float, extent_count(&part));
  int8_t *inward = find_inward_triangles(ctx, mesh);
  if (!fill || !inward)
    return NULL;
  ray_family family[3];
  for (int axis = 0; axis < 3; axis++) {
    family[axis] = rays_along(inward, axis, part);
    if (!fill_along_axis(ctx, mesh, cells, &family[axis], fill))
      return NULL;
  }
  release(ctx, inward);
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < extent_count(&part); cell++)
    fill[cell] /= 3 * RAYS * RAYS;
  return check_closed(ctx, mesh, family) ? fill : NULL;
}
