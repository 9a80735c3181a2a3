/* The finite cell method (Parvizian, Duester and Rank, 2007): cubic elements on the cells of an
 * octree, integrated over the solid alone.
 *
 * No node lies on the surface. So a Dirichlet condition gets anchors, nodes of their own at its
 * integration points, which stiff springs tie to the solid: a penalty method (Babuska, 1973). It
 * constrains those like any other nodes. The space's axes are the world's. */
#ifndef ARETE_CELL_SPACE_H
#define ARETE_CELL_SPACE_H

#include "Fem/FiniteCells/cell_loops.h"
#include "Fem/Integrals/element_integrals.h"
#include "Fem/Recovery/recovery.h"
#include "Fem/operator.h"
#include "Linear/Direct/frontal.h"

typedef struct anchor {
  vec3 position;
  double area;
  int32_t triangle, condition; /* the first is -1 within the solid, and both of a spare one */
} anchor;

/* What the conditions do to a facet. */
typedef struct facet_state {
  vec3 force;
  double loaded_area;
  double variation; /* of the traction, within the facet */
  uint8_t held_axes;
  bool slides, has_condition;
} facet_state;

typedef struct finite_cell {
  const cut_piece *piece;
  int32_t node_count, first_anchor, anchor_count;
  int64_t first_shape, first_facet;
  double fullness;     /* its share of its cell, over that of the fullest beside it; at most 1 */
  bool is_partly_held; /* a support ends within a smooth face, or within the solid */
  bool is_clamped;     /* in any way but as by a plane of symmetry */
  bool slides_on_curve;
} finite_cell;

/* The elements are the cells, and then groups of anchors, each with a node of their cell. The nodes
 * are the cells', and then the anchors. */
typedef struct cell_space {
  fem_space base;
  const octree *tree;
  basis shapes;
  const cell_loops *loops;
  bool has_spare_anchors; /* for the pins, where no condition's anchors can take them */
  bool *dropped;          /* of each piece */
  int32_t *element_of;    /* each piece, or -1 */
  finite_cell *cells;
  groups neighbours; /* of each cell, those that it is linked with */
  int32_t cell_count, cell_nodes;
  vec3 *node_position;
  double (*shape)[TERMS];
  list anchors;
  facet_state *facets;
  int64_t facet_count;
  coloured_chunks chunks;
} cell_space;

fem_space *new_cell_space(context *ctx, const arete_solid *solid, const octree *tree,
                          bool needs_pins);
/* Its steps. The first makes the elements that are cells. */
bool connect_finite_cells(context *ctx, cell_space *self);
bool place_anchors(context *ctx, const arete_solid *solid, cell_space *self);

/* See boundary_methods. */
void visit_anchors(const selector *where, struct constraining *constraining);
void add_anchor_normals(context *ctx, const selector *where, const struct face_fit *face,
                        vec3 *rows);

extern const boundary_methods cell_boundary;
extern const operator_methods cell_operator_methods;
extern const element_integrals cell_integrals;
/* See interpolate in space_methods. */
vec3 *extend_into_cells(context *ctx, const fem_space *base, const arete_solid *solid,
                        const arete_values *values, int numbers);
/* Without the anchors. Release the centres after the factor. */
frontal_elements cells_for_fronts(context *ctx, const cell_space *self, int components);
bool recover_on_finite_cells(context *ctx, const arete_solid *solid, recovery *job);

static inline const cell_space *finite_cells_of(const fem_space *space) {
  return (const cell_space *)space;
}

static inline const anchor *anchor_at(const cell_space *self, int64_t index) {
  return (const anchor *)self->anchors.items + index;
}

static inline void monomials_at(const cell_space *self, int32_t element, vec3 point,
                                double values[TERMS]) {
  find_monomials(&self->shapes, local_point(self->cells[element].piece, point), values);
}

/* Along the grid's axes, from the values of all at a point. */
static inline vec3 slope_of_monomial(const basis *shapes, const cut_piece *piece,
                                     const double values[TERMS], int m) {
  vec3 slope = {0};
  for (int axis = 0; axis < 3; axis++)
    if (shapes->power[m][axis] > 0)
      slope.at[axis] =
          shapes->power[m][axis] * values[shapes->lower[m][axis]] / piece->size.at[axis];
  return slope;
}

static inline vec3 value_of_field(const cell_field *field, const double monomials[TERMS]) {
  return make3(sum_terms(field->at[0], monomials), sum_terms(field->at[1], monomials),
               sum_terms(field->at[2], monomials));
}

/* The elements on the two sides of a link; false if they were left out. */
static inline bool find_linked(const cell_space *self, int64_t link, int32_t pair[2]) {
  for (int side = 0; side < 2; side++)
    pair[side] = self->element_of[polygon_at(&self->tree->links, link)->tag[side]];
  return pair[0] >= 0 && pair[1] >= 0;
}

#endif
