/* The shapes of cells, in VTK's order of points. A node, or a child's corner, is written as the
 * corners that it is the mean of: "01" is the middle of an edge. */
#ifndef ARETE_CELL_FAMILIES_H
#define ARETE_CELL_FAMILIES_H

#include "Core/vec3.h"

#include <stdint.h>

typedef enum family_name {
  LINE,
  TRIANGLE,
  QUADRILATERAL,
  TETRAHEDRON,
  HEXAHEDRON,
  WEDGE,
  PYRAMID,
  FAMILY_COUNT
} family_name;

typedef struct cell_family {
  int dimension, corner_count;
  vec3 corner[8];
  /* A cell with n nodes takes the first n words of each. In a monomial, w is 1 / (1 - z). */
  const char *nodes, *monomials;
  const char *faces;
  /* Each child's corners; their number tells its family. A tetrahedron has three ways to split. */
  const char *children[3];
} cell_family;

typedef enum cell_kind {
  LINE_2,
  LINE_3,
  TRIANGLE_3,
  TRIANGLE_6,
  QUADRILATERAL_4,
  QUADRILATERAL_9,
  QUADRILATERAL_8,
  TETRAHEDRON_4,
  TETRAHEDRON_10,
  HEXAHEDRON_8,
  HEXAHEDRON_20,
  HEXAHEDRON_27,
  WEDGE_6,
  WEDGE_15,
  WEDGE_18,
  PYRAMID_5,
  PYRAMID_13,
  KIND_COUNT
} cell_kind;

/* A family's linear kind comes first, and the one that it is upgraded to next. */
typedef struct kind_description {
  family_name family;
  int node_count;
  uint8_t vtk_type;
} kind_description;

extern const cell_family cell_families[FAMILY_COUNT];
extern const kind_description cell_kinds[KIND_COUNT];

/* KIND_COUNT if there is none. */
cell_kind kind_with(family_name family, int node_count);

/* Reads a word of digits as a set of corners, and moves past it. 0 at the end of a list. */
unsigned next_corners(const char **text);

#endif
