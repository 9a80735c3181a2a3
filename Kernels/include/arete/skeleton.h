/* Centre lines and mid-surfaces: what ridges and the medial axis both return. */
#ifndef ARETE_SKELETON_H
#define ARETE_SKELETON_H

#include "arete/core.h"

/* The numbers are stored in ParaView's state files. */
typedef enum arete_dimension {
  ARETE_CURVES_AND_SURFACES,
  ARETE_CURVES,
  ARETE_SURFACES
} arete_dimension;

/* A row for each branch (a polyline, from junction to junction), then one for each plate: the
 * part of a sheet between its junctions and necks. */
typedef struct arete_segments {
  int64_t count;
  int32_t *dimension, *component_id;
  double *length, *area, *mean_radius;
  double *tortuosity; /* length over the distance between the ends; NaN for loops and sheets */
  double *direction;  /* 3 each: the mean tangent or normal, without a sign of its own */
  /* The nodes are the points at which branches begin and end, numbered from 0 and alike on all
   * ranks. A closed loop has the same node twice, and a sheet has -1. */
  int32_t *start_node, *end_node;
  double *minimum_radius; /* over its points */
} arete_segments;

typedef struct arete_skeleton {
  int64_t point_count;
  double *points;
  float *radius;
  int32_t *degree; /* the line pieces that meet at a point */

  /* A closed polyline repeats its first point. */
  int64_t line_count, *line_offsets, *line_points;
  int64_t triangle_count, *triangle_offsets, *triangle_points;

  /* Of each polyline, then of each triangle. */
  int32_t *dimension, *component_id, *segment_id;
  double *component_size; /* the length of its curves on a polyline, its area on a triangle */

  arete_segments segments;
} arete_skeleton;

#endif
