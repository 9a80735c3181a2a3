/* The room that a chart takes in the texture, with half the padding around it: in each of the
 * texture's rows, a few intervals. Lengths are in rows. */
#ifndef ARETE_STENCIL_H
#define ARETE_STENCIL_H

#include "Core/memory.h"
#include "Parameterization/Atlas/hull.h"

enum { MOST_INTERVALS = 7 };

typedef struct interval {
  float start, end;
} interval;

typedef struct stencil_row {
  int count;
  interval taken[MOST_INTERVALS + 1];
  int winding[MOST_INTERVALS + 1]; /* how it changes across each */
} stencil_row;

typedef struct segment2 {
  uv_pair from, to;
} segment2;

/* A chart, as the packing sees it. */
typedef struct silhouette {
  segment2 *border;
  int32_t count;
  hull hull;
  double area, perimeter;
  double tolerance; /* how far the chart's own border may be from this one */
  bool is_pinned;   /* then it is in the texture's coordinates */
} silhouette;

typedef struct stencil {
  list rows; /* of stencil_row */
  plane_motion motion;
  double width, centre_height;
  int32_t widest_row;
  float widest; /* interval */
} stencil;

/* The motion must leave the outline and its margin above row 0 and below row `height`, or the rest
 * is dropped. Start from all zeros, or from an earlier stencil. */
bool draw_stencil(context *ctx, const silhouette *shape, plane_motion motion, double margin,
                  int32_t height, stencil *self);

#endif
