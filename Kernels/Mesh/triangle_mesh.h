/* A surface as welded triangles with their neighbours.
 *
 * Corner 3 t + k is the k-th of triangle t. It also names the half-edge that leaves it. */
#ifndef ARETE_TRIANGLE_MESH_H
#define ARETE_TRIANGLE_MESH_H

#include "Core/grouping.h"
#include "Core/views.h"

enum { BORDER = -1, NON_MANIFOLD = -2, COLLAPSED = -3 };

typedef struct triangle_mesh {
  int32_t vertex_count, triangle_count;
  vec3 *position;
  int32_t *vertex;          /* of each corner; all three are -1 if two of them coincide */
  int32_t *vertex_of_point; /* -1 for a point that no polygon uses */
  int64_t *first_triangle;  /* of each input cell, and their total at the end */
  groups corners;           /* of each vertex */
  int32_t *twin;            /* the other half-edge on the same edge, or one of the values above */
} triangle_mesh;

static inline int32_t next_corner(int32_t corner) {
  return corner % 3 == 2 ? corner - 2 : corner + 1;
}
static inline int32_t previous_corner(int32_t corner) {
  return corner % 3 == 0 ? corner + 2 : corner - 1;
}
static inline bool is_collapsed(const triangle_mesh *mesh, int64_t triangle) {
  return mesh->vertex[3 * triangle] < 0;
}
static inline vec3 corner_position(const triangle_mesh *mesh, int64_t corner) {
  return mesh->position[mesh->vertex[corner]];
}

/* Sets vertex (as point ids), triangle_count and first_triangle. Polygons may be concave. */
bool triangulate(context *ctx, const arete_surface *surface, triangle_mesh *mesh);

/* Makes one vertex of all points with equal coordinates. Vertices are numbered along a
 * space-filling curve, so that neighbours lie close in memory however the points were numbered. */
bool weld(context *ctx, const arete_points *points, triangle_mesh *mesh);

/* Sets corners and twin; needs vertex and the two counts only. */
bool connect_triangles(context *ctx, triangle_mesh *mesh);

static inline void turn_triangle(int32_t vertex[3]) {
  const int32_t second = vertex[1];
  vertex[1] = vertex[2];
  vertex[2] = second;
}

/* 1 for each triangle that is wound against the first of its connected part. */
int8_t *find_turned_triangles(context *ctx, const triangle_mesh *mesh);

/* Turns those triangles, and connects the mesh again if there were any. */
bool orient_triangles(context *ctx, triangle_mesh *mesh, bool *orientable);

static inline bool build_triangle_mesh(context *ctx, const arete_surface *surface,
                                       triangle_mesh *mesh) {
  *mesh = (triangle_mesh){0};
  return check_surface(ctx, surface) && triangulate(ctx, surface, mesh) &&
         weld(ctx, &surface->points, mesh) && connect_triangles(ctx, mesh);
}

#endif
