/* Some connected triangles of a surface as a mesh of their own, which one task can cut and flatten
 * on trial. */
#ifndef ARETE_PATCH_H
#define ARETE_PATCH_H

#include "Parameterization/Atlas/plane.h"
#include "Parameterization/Disks/charts.h"

/* A triangle laid flat. */
typedef struct rest_shape {
  uv_pair edge[2];
  double area;
} rest_shape;

/* A lower triangle is raised to the least height, so that it keeps an area in float. */
rest_shape rest_shape_of(const triangle_mesh *mesh, int32_t triangle, double least_height);

static inline uv_pair rest_edge(const rest_shape *self, int k) {
  return k < 2 ? self->edge[k] : scale2(-1, add2(self->edge[0], self->edge[1]));
}
/* Of the function that is 1 at corner k and 0 at the others, times the area. */
static inline uv_pair weighted_gradient(const rest_shape *self, int k) {
  return scale2(0.5, left_of(rest_edge(self, (k + 1) % 3)));
}

typedef struct patch {
  manifold surface; /* its `source` has the triangles' numbers in the whole */
  rest_shape *rest;
  double area, least_height;
  list border;     /* of int32_t: half-edges, loop after loop */
  list loop_ends;  /* of int32_t: where each loop ends in `border` */
  double *defect;  /* of each vertex: 2 pi, or pi on a border, less its angles */
  uv_pair *place;  /* of each vertex */
  double stretch;  /* of `place` */
  int steps;       /* that relax has taken */
  double residual; /* the strain of the step that it would take next */
} patch;

/* No other triangle may be joined to these. `slot` has an entry for each triangle of the whole, and
 * only theirs are touched. */
bool extract_patch(context *ctx, const manifold *whole, const int32_t *triangles, int32_t count,
                   double least_height, int32_t *slot, patch *self);
/* Sets `border`, `loop_ends` and `defect`, and makes room for `place`. For after a cut. */
bool survey_patch(context *ctx, patch *self);
void release_patch(context *ctx, patch *self);

static inline int32_t loop_start(const patch *self, int64_t loop) {
  return loop > 0 ? ((const int32_t *)self->loop_ends.items)[loop - 1] : 0;
}
/* The outer border of a flat sheet turns by 2 pi, each hole by -2 pi, and a tube's end by 0. */
static inline double turning_of(const patch *self, int64_t loop) {
  double sum = 0;
  for (int32_t i = loop_start(self, loop); i < loop_start(self, loop + 1); i++)
    sum += self->defect[self->surface.mesh.vertex[((const int32_t *)self->border.items)[i]]];
  return sum;
}
static inline int64_t genus_of(const patch *self) {
  const triangle_mesh *mesh = &self->surface.mesh;
  return (4 - 2 * (int64_t)mesh->vertex_count + mesh->triangle_count + self->border.count -
          2 * self->loop_ends.count) /
         4;
}

/* 1 - cos of the angle between the triangles' normals. */
static inline double bend_between(const triangle_mesh *mesh, int32_t edge, int32_t twin) {
  const vec3 a = area_vector(mesh, edge / 3), b = area_vector(mesh, twin / 3);
  const double lengths = sqrt(dot3(a, a) * dot3(b, b));
  return lengths > 0 ? 1 - dot3(a, b) / lengths : 0;
}
/* The bend of an edge that counts as sharp: 50 degrees. */
static const double sharp_bend = 0.357;

/* A smaller defect may be the rounding of coordinates in float. */
static const double least_defect = 1e-3;

/* Slits a patch that is developable but for an apex or the turning of its holes. */
bool slit_cone(context *ctx, patch *own);
/* Cuts a closed patch of developable faces into a net, which may overlap. */
bool cut_net(context *ctx, patch *own);

/* Labels the smooth faces between sharp edges that have at least the given area. A patch of curved
 * strips that are far longer than a chart may be is a bundle, and gets one label. */
int32_t *label_faces(context *ctx, const patch *self, double least_area, double chart_length,
                     bool *is_bundle);
/* Labels compact regions, each of which faces one way: at least two, and `fewest` if it can. */
int32_t *label_regions(context *ctx, const patch *self, int32_t fewest, double most_area);
/* Moves the borders between labels, which must be numbers of triangles. No label vanishes. */
bool straighten_seams(context *ctx, const patch *own, int32_t *label);

#endif
