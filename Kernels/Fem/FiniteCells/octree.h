/* An octree over a closed surface, whose cells know the solid in them exactly. Each connected piece
 * of that is an element of its own, so no gap is bridged, however narrow.
 *
 * "Grid" coordinates run along the tree's axes, from its lowest corner, in the space's unit. */
#ifndef ARETE_OCTREE_H
#define ARETE_OCTREE_H

#include "Fem/FiniteCells/basis.h"
#include "Geometry/bsp.h"

enum { DEEPEST_LEVEL = 14 };

/* Triangles that meet at a greater angle belong to two faces. */
static const double feature_angle = 35 * PI / 180;

/* A part of a triangle, wound outward. */
typedef struct cut_facet {
  const vec3 *corner;
  int32_t count, triangle;
  double share; /* see box_cutter */
} cut_facet;

typedef struct cut_piece {
  int32_t cell;
  vec3 centre, size; /* the origin and the units of its monomials */
  bounds box;
  double volume, hull_area;
  double moments[MOMENTS];
  cut_facet *facets;
  int32_t facet_count;
  double facet_width;    /* the geometric mean of the least heights of its facets' triangles */
  bool has_sharp_corner; /* a concave one, where the stress has no bound */
} cut_piece;

typedef struct cut_cell {
  int32_t level, at[3];
  int32_t first_child; /* of eight; 0 in a leaf */
  /* Of a leaf. The pieces begin a block that holds all else too. */
  cut_piece *pieces;
  int32_t piece_count, first_piece;
  bsp partition;
} cut_cell;

typedef struct octree {
  triangle_mesh given, mesh; /* the same triangles, in the world and in the grid */
  int32_t *corner_point;     /* the input's point at each corner */
  enclosure solid;
  float *kink;    /* of each triangle: its greatest angle with another of a smooth face */
  uint8_t *sharp; /* of each triangle: a bit for each concave edge between two faces */
  double tolerance;
  vec3 origin, axis[3]; /* in the world */
  double unit, length;  /* the second is the longest side, in the grid */
  double depth;         /* the solid's volume over its surface */
  int32_t roots[3];
  vec3 root_size;
  list cells; /* the roots come first */
  /* Of the leaves as they are now. */
  cut_piece **pieces;
  int32_t piece_count;
  /* Where two pieces meet. The first tag is the finer of them, and the normal leaves that. */
  polygon_list links;
} octree;

/* The coarsest one. */
octree *new_octree(context *ctx, const arete_surface *surface);
/* Its first step: all up to the roots. */
bool place_octree(context *ctx, const arete_surface *surface, octree *self);

/* Splits the marked cells, and marks and splits as many more as keep linked pieces within one level
 * of each other. */
bool refine_octree(context *ctx, octree *self, bool *marked);

/* The piece at a point, or the nearest one within `reach`; or -1. */
int32_t find_piece(const octree *self, vec3 point, double reach);

/* Fills a leaf. */
bool integrate_cell(box_cutter *cutter, const octree *tree, const basis *shapes, cut_cell *cell);

static inline cut_cell *cell_at(const octree *self, int64_t index) {
  return (cut_cell *)self->cells.items + index;
}

static inline vec3 size_at_level(const octree *self, int level) {
  return scale3(1.0 / (1 << level), self->root_size);
}

static inline bounds box_of_cell(const octree *self, const cut_cell *cell) {
  const vec3 size = size_at_level(self, cell->level);
  bounds box;
  for (int axis = 0; axis < 3; axis++) {
    box.lower.at[axis] = cell->at[axis] * size.at[axis];
    box.upper.at[axis] = (cell->at[axis] + 1) * size.at[axis];
  }
  return box;
}

/* For a vector. */
static inline vec3 from_grid_axes(const octree *self, vec3 v) {
  return add_scaled3(add_scaled3(scale3(v.x, self->axis[0]), v.y, self->axis[1]), v.z,
                     self->axis[2]);
}
static inline vec3 to_grid_axes(const octree *self, vec3 v) {
  return make3(dot3(self->axis[0], v), dot3(self->axis[1], v), dot3(self->axis[2], v));
}
static inline vec3 grid_point(const octree *self, vec3 world) {
  return scale3(1 / self->unit, to_grid_axes(self, sub3(world, self->origin)));
}
static inline vec3 world_point(const octree *self, vec3 grid) {
  return add_scaled3(self->origin, self->unit, from_grid_axes(self, grid));
}

static inline vec3 local_point(const cut_piece *piece, vec3 grid) {
  const vec3 offset = sub3(grid, piece->centre);
  return make3(offset.x / piece->size.x, offset.y / piece->size.y, offset.z / piece->size.z);
}

/* For a half-edge of its triangle. */
static inline bool touches_edge(const octree *self, const cut_facet *facet, int32_t edge) {
  const vec3 along = unit3(edge_vector(&self->mesh, edge)),
             from = corner_position(&self->mesh, edge);
  for (int k = 0; k < facet->count; k++)
    if (length3(cross3(along, sub3(facet->corner[k], from))) < 4 * self->tolerance)
      return true;
  return false;
}

static inline bool repeats_link(const octree *self, int64_t link) {
  const listed_polygon *at = polygon_at(&self->links, link);
  return link > 0 && at[-1].tag[0] == at->tag[0] && at[-1].tag[1] == at->tag[1];
}

static inline double width_of(const cut_piece *piece) {
  return piece->size.at[largest_axis(piece->size)];
}

/* About half the thickness of a wall, and a sixth of the side of a cube. */
static inline double depth_of_piece(const cut_piece *piece) {
  return piece->volume / piece->hull_area;
}

#endif
