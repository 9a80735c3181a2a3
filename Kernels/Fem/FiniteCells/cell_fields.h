/* A solution within one finite cell. */
#ifndef ARETE_CELL_FIELDS_H
#define ARETE_CELL_FIELDS_H

#include "Fem/FiniteCells/cell_space.h"

/* The weak form's law as cell_element has it. Every cell has the same. */
typedef struct cell_law {
  double tangent[9][9], excess, bulk, shear;
} cell_law;

cell_law probe_law(const weak_form *form);

static inline cell_element element_at(const cell_space *space, const cell_law *law,
                                      int32_t element) {
  const finite_cell *cell = &space->cells[element];
  return (cell_element){&space->shapes,
                        cell->piece,
                        space->tree->axis,
                        cell->node_count,
                        (const double(*)[TERMS])space->shape + cell->first_shape,
                        law->tangent,
                        law->excess,
                        0};
}

/* The spring of an anchor, for each unit of its area. */
double stiffness_of_anchors(const cell_law *law, const finite_cell *cell);

typedef struct cell_rotation {
  double at[3][3];
} cell_rotation;

/* Replaces the gradient, which is in the world's units for each of the space's, by what is left of
 * it once the cell is rotated back. See corotation.h. */
cell_rotation rotate_cell_back(const cell_element *self, double unit, cell_gradient *gradient);
/* Of `count` polynomials for each axis. */
void rotate_terms(const cell_rotation *r, bool back, int count, double (*terms)[TERMS]);

typedef struct cell_solution {
  cell_field displacement;
  double strain[6][TERMS]; /* for the whole law, and along the axes of the deformed solid */
  double inverse[QUADRATIC_TERMS][QUADRATIC_TERMS]; /* of the smoothing's normal matrix */
  vec3 rotation;                                    /* its mean, if that is small */
} cell_solution;

/* Of each cell. The expansion is optional, here and below. */
cell_solution *find_cell_solutions(context *ctx, const cell_space *space, const cell_law *law,
                                   const double *u, bool corotational,
                                   const free_strain *expansion);

void take_out_free_strain(const cell_space *space, int32_t element, const free_strain *expansion,
                          cell_gradient *gradient);

/* Adds the integrals of one monomial's slope along the grid's axis a times another's along b. */
void add_slope_products(const basis *shapes, const cut_piece *piece, int a, int b, double factor,
                        double (*sums)[TERMS]);
/* From a symmetric matrix over the monomials to that over the cell's nodes. */
void products_of_shapes(const cell_space *space, int32_t element,
                        const double (*of_monomials)[TERMS], double factor, int stride,
                        double *matrix);

bool smooth_strains(context *ctx, const cell_space *space, cell_solution *solutions);

/* After that. The point is the piece's local one. Sets the variance of the fit there. */
tensor smooth_strain_at(const cell_solution *self, vec3 p, double *variance);

#endif
