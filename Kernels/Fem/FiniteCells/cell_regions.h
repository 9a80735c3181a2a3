/* A condition's region on the true surface, and integration points in it. */
#ifndef ARETE_CELL_REGIONS_H
#define ARETE_CELL_REGIONS_H

#include "Fem/FiniteCells/cell_space.h"

enum { MOST_REGION_PLANES = 96 };

/* In the grid. It is some triangles, or what lies behind some planes and within a radius. */
typedef struct cell_region {
  const bool *chosen;
  plane planes[6];
  int plane_count;
  vec3 centre, axis; /* a sphere has no axis */
  double radius;     /* 0 for none */
  bool is_volume;
} cell_region;

/* Sets the selector's `chosen`, unless its region is planes. */
bool choose_triangles(context *ctx, selector *where);
void describe_region(const selector *where, cell_region *self);

/* Replaces a polygon of that triangle by its part in the region, and returns whether there is any.
 */
bool clip_to_region(const cell_region *self, int32_t triangle, polygon *part);
/* Planes that bound the region within a ball, closely. Returns how many. */
int bound_region(const cell_region *self, vec3 middle, double reach, plane *planes);
/* The triangle may be -1. */
bool region_holds(const cell_region *self, int32_t triangle, vec3 point);

/* From an array on the surface's points, and from the condition's. */
vec3 blend_on_triangle(const octree *tree, const arete_values *values, int numbers,
                       int32_t triangle, vec3 point);
vec3 value_on_triangle(const selector *where, int32_t triangle, vec3 point);

enum { MOST_POLYGON_POINTS = 7 * MOST_CORNERS };

typedef enum triangle_rule { ONE_POINT, THREE_POINTS, SEVEN_POINTS } triangle_rule;

/* Returns how many. */
int place_points(const vec3 *corner, int count, triangle_rule rule, weighted_point *points);

/* Seven points integrate the shape functions. Fewer do on a polygon that is small, but only as one
 * of many: a slender part's whole section is small beside its cell. */
static inline triangle_rule rule_for_size(const cut_piece *piece, double size,
                                          triangle_rule least) {
  return size > 0.8 * width_of(piece) ? SEVEN_POINTS
         : size > 0.2 * width_of(piece) || piece->facet_count <= 64
             ? (triangle_rule)max64(least, THREE_POINTS)
             : least;
}

/* Along the world's axes. */
static inline vec3 normal_of_facet(const octree *tree, const cut_facet *facet) {
  return from_grid_axes(tree, scale3(1 - 2 * tree->solid.inward[facet->triangle],
                                     unit3(area_vector(&tree->mesh, facet->triangle))));
}

/* The same for the smooth face that a triangle stands for. */
vec3 smooth_normal_at(const selector *where, int32_t triangle, vec3 point);

#endif
