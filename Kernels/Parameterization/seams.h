/* The input's points and cells, with the points on seams doubled and the cells wound alike. */
#ifndef ARETE_SEAMS_H
#define ARETE_SEAMS_H

#include "Geometry/manifold.h"

/* A cell of the result: a whole one of the input, or one triangle of a cell that a seam tears. */
typedef struct piece {
  int64_t cell;
  int32_t first, end; /* in the triangulated input */
} piece;

typedef struct cell_lists {
  list offsets, points; /* of int64_t */
  list pieces;
} cell_lists;

typedef struct point_copy {
  int32_t point, vertex, next; /* next: another copy at the same vertex, or -1 */
} point_copy;

typedef struct seamed_cells {
  int32_t *triangle_of; /* of each triangle of the input: the manifold's, or -1 */
  int32_t *vertex_of;   /* of each of the input's points, or -1 */
  list copies;          /* of point_copy: the points to append */
  bool rewritten;       /* else the cells are the input's, and the lists are empty */
  cell_lists polygons, strips;
} seamed_cells;

bool follow_seams(context *ctx, const arete_surface *input, const manifold *surface,
                  seamed_cells *self);

#endif
