/* Values on the surface, extended inward as a steady temperature is: by Laplace's equation, with
 * Nitsche's terms on the boundary. */
#include "Fem/FiniteCells/cell_fields.h"
#include "Fem/FiniteCells/cell_regions.h"
#include "Linear/Direct/frontal.h"
#include "Linear/Eigen/dense.h"

/* Over the thickness of a piece. A linear field errs by the inverse square of it. */
static const double penalty = 1000;

typedef struct extension {
  const cell_space *space;
  const arete_values *values;
} extension;

/* With t = v - (dv/dn) / stiffness, the terms are stiffness t t^T and stiffness t value. That
 * leaves out the one that could make the matrix indefinite. Either sum may be NULL. */
static void integrate_facets(const extension *self, int32_t element, double (*squares)[TERMS],
                             double *loads) {
  const cell_space *space = self->space;
  const cut_piece *piece = space->cells[element].piece;
  const double stiffness = penalty / (6 * depth_of_piece(piece));
  for (const cut_facet *facet = piece->facets; facet < piece->facets + piece->facet_count;
       facet++) {
    weighted_point points[MOST_POLYGON_POINTS];
    const vec3 normal = to_grid_axes(space->tree, normal_of_facet(space->tree, facet));
    const int count = place_points(
        facet->corner, facet->count,
        rule_for_size(piece, perimeter_of(facet->corner, facet->count), ONE_POINT), points);
    for (const weighted_point *at = points; at < points + count; at++) {
      const double weight = stiffness * facet->share * at->area;
      double monomials[TERMS], test[TERMS];
      monomials_at(space, element, at->position, monomials);
      for (int m = 0; m < TERMS; m++)
        test[m] = monomials[m] -
                  dot3(normal, slope_of_monomial(&space->shapes, piece, monomials, m)) / stiffness;
      if (squares)
        space->loops->add_square(weight, test, squares);
      if (loads)
        add_row(
            TERMS,
            weight *
                blend_on_triangle(space->tree, self->values, 1, facet->triangle, at->position).x,
            test, loads);
    }
  }
}

static void write_matrix(const void *source, int32_t element, int stride, double *matrix) {
  const extension *self = source;
  double sums[TERMS][TERMS] = {{0}};
  integrate_facets(self, element, sums, NULL);
  for (int axis = 0; axis < 3; axis++)
    add_slope_products(&self->space->shapes, self->space->cells[element].piece, axis, axis, 1,
                       sums);
  memset(matrix, 0, (size_t)stride * (size_t)stride * sizeof *matrix);
  products_of_shapes(self->space, element, (const double(*)[TERMS])sums, 1, stride, matrix);
}

static void add_loads(const void *source, void *target, int32_t first, int32_t end) {
  const cell_space *space = ((const extension *)source)->space;
  for (int32_t element = first; element < min64(end, space->cell_count); element++) {
    double loads[TERMS] = {0};
    integrate_facets(source, element, NULL, loads);
    for (int k = 0; k < space->cells[element].node_count; k++)
      ((double *)target)[nodes_of(&space->base.elements, element)[k]] +=
          sum_terms(loads, space->shape[space->cells[element].first_shape + k]);
  }
}

vec3 *extend_into_cells(context *ctx, const fem_space *base, const arete_solid *solid,
                        const arete_values *values, int numbers) {
  (void)solid;
  (void)numbers;
  const cell_space *space = finite_cells_of(base);
  const extension self = {space, values};
  const vector loads = new_vector(ctx, space->cell_nodes, DOUBLE),
               found = new_vector(ctx, space->cell_nodes, DOUBLE);
  vec3 *of_nodes = NEW_ZEROED(ctx, vec3, base->elements.node_count);
  frontal_elements cells = cells_for_fronts(ctx, space, 1);
  frontal_factor factor = {0};
  if (failed(ctx) || !analyse_fronts(ctx, &cells, &factor) ||
      !factorize_fronts(ctx, &factor, write_matrix, &self))
    return NULL;
  base->methods->for_each_run(ctx, base, add_loads, &self, loads.data);
  apply_map(ctx, frontal_solver(&factor), loads, found);
  FOR_EACH_ITEM (ctx, space->cell_nodes, node)
    of_nodes[node].x = read_entry(found, node);
  release_frontal_factor(ctx, &factor);
  RELEASE(ctx, loads.data, found.data, (void *)cells.centre);
  return failed(ctx) ? NULL : of_nodes;
}
