/* The arithmetic of one finite cell. A field is its monomials' coefficients. */
#ifndef ARETE_CELL_LOOPS_H
#define ARETE_CELL_LOOPS_H

#include "Fem/FiniteCells/octree.h"
#include "Fem/space.h"

/* With the masters of its hanging nodes. A multiple of the widest vector. */
enum { MOST_CELL_NODES = MOST_SPACE_NODES };

/* What an integral over an element needs. */
typedef struct cell_element {
  const basis *shapes;
  const cut_piece *piece;
  const vec3 *axis; /* of the grid */
  int count;
  const double (*shape)[TERMS]; /* of each node */
  /* The law: flux[i][j] is the sum of tangent[3 i + j][3 k + l] gradient[k][l], and of `excess`
   * times the linear part of the divergence. Leaving out the rest of that keeps a nearly
   * incompressible solid from locking (the B-bar method of Hughes, 1980). */
  const double (*tangent)[9];
  double excess;
  double inertia; /* the mass matrix's factor */
} cell_element;

typedef struct cell_field {
  double at[3][TERMS];
} cell_field;

/* Entry 3 i + j is du_i / dx_j, along the world's axes. */
typedef struct cell_gradient {
  double at[9][TERMS];
} cell_gradient;

/* What springs add to a cell's matrix, over the monomials: XX YY ZZ, and if they are slanted XY YZ
 * XZ. */
typedef struct cell_springs {
  int count;
  double at[6][TERMS][TERMS];
} cell_springs;

enum { BATCH = 8 };

typedef struct weighted_point {
  vec3 position;
  double area;
} weighted_point;

typedef struct cell_loops {
  /* Of the hull's polygons that have this first tag. */
  void (*find_moments)(const basis *shapes, const polygon_list *hull, int32_t tag,
                       cut_piece *piece);
  void (*gather)(const cell_element *self, const int32_t *node, const double *u, cell_field *field);
  void (*differentiate)(const cell_element *self, const cell_field *field, cell_gradient *gradient);
  /* The linear part of the divergence. */
  void (*project)(const cell_element *self, const cell_gradient *gradient,
                  double linear[LINEAR_TERMS]);
  /* These add the integrals with each monomial: of the flux and its gradient, which returns the
   * doubled energy, and of the field times the inertia. */
  double (*add_flux)(const cell_element *self, const cell_gradient *gradient, cell_field *sums);
  void (*add_inertia)(const cell_element *self, const cell_field *field, cell_field *sums);
  void (*scatter)(const cell_element *self, const cell_field *sums, vec3 *force);
  /* As frontal.h has it. The springs are optional. */
  void (*find_matrix)(const cell_element *self, const cell_springs *springs, int stride,
                      double *matrix);
  /* Of `count` polynomials, which is a multiple of 6, at up to BATCH points. */
  void (*evaluate)(const basis *shapes, const cut_piece *piece, const weighted_point *points,
                   int point_count, const double (*terms)[TERMS], int count,
                   double (*values)[BATCH]);
  /* sum += factor values values^T */
  void (*add_square)(double factor, const double values[TERMS], double sum[TERMS][TERMS]);
} cell_loops;
ISA_DECLARE(extern const cell_loops, finite_cell_loops);

#endif
