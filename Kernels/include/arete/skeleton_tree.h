/* A network of curves as a tree that grows from a chosen root. */
#ifndef ARETE_SKELETON_TREE_H
#define ARETE_SKELETON_TREE_H

#include "arete/core.h"

/* Points with equal coordinates are one. */
typedef struct arete_curves {
  arete_points points;
  arete_cells lines;    /* polylines */
  arete_cells polygons; /* optional: sheets, which the tree crosses to get from curve to curve */
  arete_values radius;  /* optional, of each point */
} arete_curves;

typedef struct arete_tree_options {
  arete_execution execution;
  double root[3], target[3]; /* each stands for the nearest vertex of a curve */
  double maximum_gap;        /* pieces whose points come this close are joined */
} arete_tree_options;

/* The piece that holds the root. A loop is broken where it is farthest from the root, or at its
 * thinnest if the radius there is clearly less. */
typedef struct arete_tree_result {
  /* The root is point 0, and every other point comes after its parent. */
  int64_t point_count;
  int64_t *source;       /* the input's point */
  int64_t *parent;       /* -1 at the root */
  double *distance;      /* from the root, along the tree */
  int32_t *branch_order; /* the forks on the way from the root */
  double *curvature;

  /* A polyline for each branch, from its parent's end outwards. */
  int64_t line_count, *line_offsets, *line_points;

  /* The points from the root to the one that is nearest to the target. */
  int64_t path_count, *path;
  bool misses_target; /* a curve that is not in the tree lies nearer to it */

  int64_t broken_loops, pieces_left_out;
} arete_tree_result;

ARETE_API arete_tree_options arete_tree_defaults(void);
ARETE_API arete_code arete_grow_tree(const arete_curves *curves, const arete_tree_options *options,
                                     arete_tree_result *result, arete_status *status);
ARETE_API void arete_tree_result_free(arete_tree_result *result);

#endif
