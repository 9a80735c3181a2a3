/* How one cell becomes its children, or gets more nodes, worked out once in the reference cell. */
#ifndef ARETE_PATTERNS_H
#define ARETE_PATTERNS_H

#include "Fem/Meshes/Cells/cell_types.h"

enum { MOST_CHILDREN = 10, MOST_PATTERN_POINTS = 125 };

typedef struct pattern_point {
  vec3 place;
  int parent_node; /* that lies here, or -1 */
  /* On the cell's boundary: its corners' weights in sixteenths, on which neighbours agree. */
  int corner_count;
  uint8_t corner[4], sixteenths[4];
  /* The parent's shape functions that are not 0 here. */
  int count;
  uint8_t node[MOST_ELEMENT_NODES];
  double weight[MOST_ELEMENT_NODES];
} pattern_point;

typedef struct pattern_child {
  const cell_type *type;
  uint8_t point[MOST_ELEMENT_NODES];
  uint8_t parent_face[MOST_FACES]; /* as a bit; 0 inside the parent */
} pattern_child;

typedef struct pattern {
  int child_count, point_count;
  pattern_child child[MOST_CHILDREN];
  pattern_point point[MOST_PATTERN_POINTS];
} pattern;

/* Start from all zeros. */
void make_split_pattern(const cell_type *types, const cell_type *parent, int way, pattern *self);
void make_upgrade_pattern(const cell_type *parent, pattern *self);

#endif
