/* The shape functions of each kind of cell, and their values where they are needed. They are the
 * combinations of the kind's monomials that are 1 at one node and 0 at the others. */
#ifndef ARETE_CELL_TYPES_H
#define ARETE_CELL_TYPES_H

#include "Core/chunks.h"
#include "Fem/Meshes/Cells/cell_families.h"

enum { MOST_FACES = 6, MOST_RULE_POINTS = 27 };

typedef struct shape_values {
  vec3 place;
  double value[MOST_ELEMENT_NODES];
  vec3 slope[MOST_ELEMENT_NODES]; /* in the reference cell */
} shape_values;

typedef struct rule {
  int count;
  double weight[MOST_RULE_POINTS];
  shape_values at[MOST_RULE_POINTS];
} rule;

/* Its nodes are ordered so that its normal points out of a cell that is not mirrored. */
typedef struct cell_face {
  const struct cell_type *type;
  unsigned corners;
  uint8_t node[MOST_FACE_NODES];
} cell_face;

typedef struct cell_type {
  cell_kind kind;
  family_name family;
  int dimension, corner_count, node_count, face_count;
  int pressure_count;             /* see dilatation.h */
  const struct cell_type *linear; /* of the same family */
  unsigned corners_of[MOST_ELEMENT_NODES];
  cell_face face[MOST_FACES];
  uint8_t power[MOST_ELEMENT_NODES][4];                       /* of x, y, z and w */
  double coefficient[MOST_ELEMENT_NODES][MOST_ELEMENT_NODES]; /* monomial, node */
  rule full, straight; /* the second is enough for the stiffness of a cell with straight edges */
  shape_values at_centre, at_node[MOST_ELEMENT_NODES];
} cell_type;

/* One for each kind. */
const cell_type *tabulate_cell_types(context *ctx);

void evaluate_shapes(const cell_type *type, vec3 place, shape_values *result);
/* The mean of some corners of the reference cell. */
vec3 reference_place(const cell_type *type, unsigned corners);

#endif
