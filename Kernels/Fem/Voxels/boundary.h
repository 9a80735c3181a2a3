/* Integration points on the solid's boundary, over which loads are spread, and the arrays that
 * conditions name. Those lie on a surface's points, or on an image's samples or their corners. */
#ifndef ARETE_BOUNDARY_H
#define ARETE_BOUNDARY_H

#include "Fem/Voxels/voxel_space.h"

typedef struct facet {
  vec3 position; /* in grid coordinates */
  double area;   /* in world units */
  /* Its triangle; or 6 times its cell in the whole grid, plus 2 times the axis, plus 1 on the high
   * side. It never falls along the list. */
  int64_t source;
} facet;

typedef struct boundary {
  list facets;
  /* For a surface, where a condition needs them. */
  int8_t *inward;        /* of each triangle */
  int32_t *corner_point; /* the input's point at each corner */
} boundary;

/* Along the space's axes. */
static inline vec3 outward_normal(const voxel_space *space, const boundary *outer,
                                  const facet *at) {
  if (space->surface)
    return to_space_axes(&space->base,
                         scale3(1 - 2 * outer->inward[at->source],
                                unit3(area_vector(space->surface, (int32_t)at->source))));
  vec3 normal = {0};
  normal.at[at->source % 6 / 2] = at->source % 2 ? 1 : -1;
  return normal;
}

/* The exposed faces of an image's elements, or a surface's own triangles cut along the grid. A rank
 * lists all that may act on its nodes. */
bool list_facets(context *ctx, const voxel_space *space, list *facets);

/* Flags the facets of the smooth face around the one nearest to the condition's face point. On an
 * image, where every step of the voxels is a sharp edge, that is a flat face. */
bool choose_face(context *ctx, const voxel_space *space, const boundary *outer,
                 const arete_condition *condition, bool *chosen);

/* Of each of an image's facets that the list of int32_t selects, from those alone. */
vec3 *smooth_normals(context *ctx, const voxel_space *space, const list *facets,
                     const list *selected);

/* The points that a place takes its value from. The weights add up to 1, unless there is none. */
typedef struct point_blend {
  int count;
  int64_t point[8];
  double weight[8];
} point_blend;

point_blend blend_at_facet(const arete_solid *solid, const voxel_space *space,
                           const boundary *outer, const facet *at);
/* For images. */
point_blend blend_at_node(const arete_solid *solid, const voxel_space *space,
                          const int32_t place[3]);

/* The first `numbers` of each point. */
vec3 blended_value(const arete_values *values, int numbers, const point_blend *blend);
/* At a corner of an image's voxels, or at the centre of a face, in grid coordinates. */
vec3 value_between_samples(const voxel_space *space, const arete_values *values, int numbers,
                           vec3 position);
int count_marked(const arete_values *values, const point_blend *blend);

extern const boundary_methods voxel_boundary;

#endif
