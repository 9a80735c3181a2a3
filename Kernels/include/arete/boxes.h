/* All intersecting pairs among axis-aligned boxes, exactly. */
#ifndef ARETE_BOXES_H
#define ARETE_BOXES_H

#include "arete/core.h"

typedef enum arete_box_kind {
  ARETE_CUBES_AT_POINTS, /* centre +- edge / 2, evaluated in double */
  ARETE_CELL_BOUNDS,     /* a cell without points meets nothing */
  ARETE_CORNER_PAIRS     /* box b is spanned by the points 2 b and 2 b + 1 */
} arete_box_kind;

enum { ARETE_CELL_LISTS = 4 };

typedef struct arete_boxes {
  arete_box_kind kind;
  arete_points points;
  double edge_length;
  arete_values edge_lengths;           /* one a point; replaces edge_length where it has data */
  arete_cells cells[ARETE_CELL_LISTS]; /* numbered through, list after list */
  const uint8_t *ignored;              /* optional: a box meets nothing where this is not 0 */
} arete_boxes;

typedef struct arete_box_options {
  arete_execution execution;
  double padding; /* moves every side outward */
  bool touching;  /* closed boxes: sharing a point is enough */
  bool list_pairs;
  double maximum_pairs; /* a longer list is refused */
} arete_box_options;

typedef struct arete_box_result {
  int64_t box_count, pair_count;
  int32_t *counts;         /* [box_count] how many others each box meets */
  int64_t *first, *second; /* [pair_count] if listed; first < second */
} arete_box_result;

ARETE_API arete_box_options arete_box_defaults(void);
ARETE_API arete_code arete_intersect_boxes(const arete_boxes *boxes,
                                           const arete_box_options *options,
                                           arete_box_result *result, arete_status *status);
ARETE_API void arete_box_result_free(arete_box_result *result);

#endif
