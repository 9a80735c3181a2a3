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

static inline vec3 edge_vector(const triangle_mesh *mesh, int32_t edge) {
  return sub3(corner_position(mesh, next_corner(edge)), corner_position(mesh, edge));
}
static inline double edge_length(const triangle_mesh *mesh, int32_t edge) {
  return length3(edge_vector(mesh, edge));
}
/* The normal, as long as the area. */
static inline vec3 area_vector(const triangle_mesh *mesh, int32_t triangle) {
  return scale3(0.5, cross3(edge_vector(mesh, 3 * triangle), edge_vector(mesh, 3 * triangle + 1)));
}

static inline int32_t valence_of(const triangle_mesh *mesh, int32_t vertex) {
  return mesh->corners.start[vertex + 1] - mesh->corners.start[vertex];
}
#define EACH_CORNER(corner, mesh, vertex)                                   \
  for (int32_t slot = (mesh)->corners.start[vertex],                        \
               last_slot = (mesh)->corners.start[(vertex) + 1], corner = 0; \
       slot < last_slot && ((corner) = (mesh)->corners.items[slot], 1); slot++)

static inline bool is_inner(const triangle_mesh *mesh, int32_t vertex) {
  bool inner = valence_of(mesh, vertex) > 0;
  EACH_CORNER (edge, mesh, vertex) {
    inner &= mesh->twin[edge] >= 0;
  }
  return inner;
}

static inline double angle_sum_at(const triangle_mesh *mesh, int32_t vertex) {
  double sum = 0;
  EACH_CORNER (corner, mesh, vertex) {
    const vec3 ahead = edge_vector(mesh, corner),
               behind = edge_vector(mesh, previous_corner(corner));
    sum += atan2(length3(cross3(ahead, behind)), -dot3(ahead, behind));
  }
  return sum;
}

/* Sets first_triangle. */
bool count_triangles(context *ctx, const arete_surface *surface, triangle_mesh *mesh);
/* Sets vertex (as point ids), triangle_count and first_triangle. Polygons may be concave. */
bool triangulate(context *ctx, const arete_surface *surface, triangle_mesh *mesh);

/* Makes one vertex of all points with equal coordinates. Vertices are numbered along a
 * space-filling curve, so that neighbours lie close in memory however the points were numbered. */
bool weld(context *ctx, const arete_points *points, triangle_mesh *mesh);

/* Sets corners anew. */
static inline bool group_corners(context *ctx, triangle_mesh *mesh) {
  release_groups(ctx, &mesh->corners);
  return group_by_key(ctx, mesh->vertex, 3 * (int64_t)mesh->triangle_count, mesh->vertex_count,
                      &mesh->corners);
}

/* Sets corners and twin; needs vertex and the two counts only. */
bool connect_triangles(context *ctx, triangle_mesh *mesh);

static inline void turn_triangle(int32_t vertex[3]) {
  const int32_t second = vertex[1];
  vertex[1] = vertex[2];
  vertex[2] = second;
}

static inline bool runs_with_twin(const triangle_mesh *mesh, int32_t edge) {
  return mesh->twin[edge] >= 0 && mesh->vertex[mesh->twin[edge]] == mesh->vertex[edge];
}
bool is_oriented(context *ctx, const triangle_mesh *mesh);

/* 1 for each triangle that is wound against most of its connected part. */
int8_t *find_reversed_triangles(context *ctx, const triangle_mesh *mesh);

static inline bool build_triangle_mesh(context *ctx, const arete_surface *surface,
                                       triangle_mesh *mesh) {
  *mesh = (triangle_mesh){0};
  return check_surface(ctx, surface) && triangulate(ctx, surface, mesh) &&
         weld(ctx, &surface->points, mesh) && connect_triangles(ctx, mesh);
}

/* Flips edges within the surface, which keeps its shape, until no cotangent weight is negative
 * (Bobenko and Springborn, 2007). An edge may then join a vertex to itself, or repeat another.
 * Changes vertex, twin and corners, and gives half the cotangent opposite each half-edge. */
double *flip_to_delaunay(context *ctx, triangle_mesh *mesh);

#endif
