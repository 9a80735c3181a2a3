/* Integration points for the loads. */
#include "Core/joined_lists.h"
#include "Fem/FiniteCells/cell_regions.h"
#include "Fem/Integrals/follower_load.h"
#include "Linear/Eigen/dense.h"

static bool forget_loads(context *ctx, selector *base) {
  const cell_space *self = finite_cells_of(base->space);
  PARALLEL_FOR(ctx)
  for (int64_t k = 0; k < self->facet_count; k++) {
    self->facets[k].force = make3(0, 0, 0);
    self->facets[k].loaded_area = self->facets[k].variation = 0;
  }
  return true;
}

/* An anchor that takes a load on a held facet straight to its support, or -1. */
static int32_t find_carrier(const cell_space *self, const finite_cell *cell,
                            const cut_facet *facet) {
  for (int32_t k = cell->first_anchor + cell->anchor_count - 1;
       !cell->is_partly_held && k >= cell->first_anchor; k--)
    if (anchor_at(self, k)->triangle == facet->triangle)
      return k;
  return -1;
}

/* Adds to the integrals of the load with the monomials: of its part along free axes, and along
 * held. */
static bool load_facet(const selector *where, const cell_region *zone, int32_t element,
                       int32_t index, struct boundary_integral *integral, cell_field sums[2]) {
  const cell_space *self = finite_cells_of(where->space);
  const cut_piece *piece = self->cells[element].piece;
  const cut_facet *facet = &piece->facets[index];
  facet_state *state = &self->facets[self->cells[element].first_facet + index];
  polygon part;
  weighted_point points[MOST_POLYGON_POINTS];
  set_polygon(&part, facet->corner, facet->count);
  if (!clip_to_region(zone, facet->triangle, &part))
    return false;
  boundary_point at = {element, .normal = normal_of_facet(self->tree, facet)};
  const int32_t carrier = state->held_axes ? find_carrier(self, &self->cells[element], facet) : -1;
  double area = 0, variation = 0, monomials[TERMS];
  vec3 first = {0};
  for (int k = 0,
           count = place_points(
               part.corner, part.count,
               rule_for_size(piece, perimeter_of(part.corner, part.count), ONE_POINT), points);
       k < count; k++) {
    at.area = facet->share * points[k].area * self->base.unit * self->base.unit;
    at.value = value_on_triangle(where, facet->triangle, points[k].position);
    at.position = from_grid_axes(self->tree, points[k].position);
    if (integral->smooths)
      at.normal = smooth_normal_at(where, facet->triangle, points[k].position);
    vec3 force = count_boundary_point(integral, &at);
    first = k == 0 ? scale3(1 / (facet->share * points[k].area), force) : first;
    variation =
        greater(variation, distance3(scale3(1 / (facet->share * points[k].area), force), first));
    if (force.x == 0 && force.y == 0 && force.z == 0)
      continue;
    for (int axis = 0; axis < 3 && carrier >= 0; axis++)
      if (state->held_axes >> axis & 1) {
        add_nodal_load(integral, self->cell_nodes + carrier,
                       make3(force.x * (axis == 0), force.y * (axis == 1), force.z * (axis == 2)),
                       7);
        force.at[axis] = 0;
      }
    area += points[k].area;
    state->force = add_scaled3(state->force, 1 / facet->share, force);
    monomials_at(self, element, points[k].position, monomials);
    for (int axis = 0; axis < 3; axis++)
      for (int m = 0; m < TERMS; m++)
        sums[state->held_axes >> axis & 1].at[axis][m] += force.at[axis] * monomials[m];
  }
  state->loaded_area = greater(state->loaded_area, area);
  state->variation += variation;
  state->has_condition = true;
  return area > 0;
}

/* What a cell takes of a load. Its anchors, which are its own, have theirs already. */
typedef struct cell_load {
  struct boundary_sums found;
  bool any;
} cell_load;

/* Writes two shares for each of the cell's nodes: along free axes, and along held. */
static cell_load load_cell(const boundary_integral *whole, const cell_region *zone, int32_t element,
                           vec3 *shares) {
  const cell_space *self = finite_cells_of(whole->where->space);
  const finite_cell *cell = &self->cells[element];
  boundary_integral own = *whole;
  own.found = (struct boundary_sums){0};
  cell_field sums[2] = {{{{0}}}};
  bool any = false;
  for (int32_t k = 0; k < cell->piece->facet_count; k++)
    any |= load_facet(whole->where, zone, element, k, &own, sums);
  for (int k = 0; any && shares && k < 2 * cell->node_count; k++)
    shares[k] = value_of_field(&sums[k % 2], self->shape[cell->first_shape + k / 2]);
  return (cell_load){own.found, any};
}

static void visit_faces(const selector *where, boundary_integral *integral) {
  context *ctx = integral->ctx;
  const cell_space *self = finite_cells_of(where->space);
  const int64_t stride = 2 * (int64_t)self->base.elements.stride;
  cell_load *loads = NEW(ctx, cell_load, self->cell_count);
  vec3 *shares = NEW(ctx, vec3, integral->flux ? stride * self->cell_count : 0);
  cell_region zone;
  if (!shares)
    return;
  describe_region(where, &zone);
#pragma omp parallel for schedule(dynamic, 2) num_threads(team_size(ctx))
  for (int32_t element = 0; element < self->cell_count; element++)
    loads[element] =
        load_cell(integral, &zone, element, integral->flux ? shares + stride * element : NULL);
  for (int32_t element = 0; element < self->cell_count; element++) {
    add_boundary_sums(integral, &loads[element].found);
    for (int k = 0; loads[element].any && k < 2 * self->cells[element].node_count; k++)
      add_nodal_load(integral, nodes_of(&self->base.elements, element)[k / 2],
                     shares[stride * element + k], k % 2 ? 7 : 0);
  }
  RELEASE(ctx, loads, shares);
}

/* See follower_load.h. For the monomials, by axis, column and row. */
static bool integrate_couplings(const selector *where, const cell_region *zone, int32_t element,
                                double sums[3][TERMS][TERMS]) {
  const cell_space *self = finite_cells_of(where->space);
  const cut_piece *piece = self->cells[element].piece;
  bool any = false;
  for (const cut_facet *facet = piece->facets; facet < piece->facets + piece->facet_count;
       facet++) {
    polygon part;
    weighted_point points[MOST_POLYGON_POINTS];
    set_polygon(&part, facet->corner, facet->count);
    const int count =
        clip_to_region(zone, facet->triangle, &part)
            ? place_points(part.corner, part.count,
                           rule_for_size(piece, perimeter_of(part.corner, part.count), ONE_POINT),
                           points)
            : 0;
    for (const weighted_point *at = points; at < points + count; at++, any = true) {
      const boundary_point given = {.value =
                                        value_on_triangle(where, facet->triangle, at->position)};
      const vec3 force = scale3(pressure_at(where->region.condition, &given) * facet->share *
                                    at->area * self->base.unit,
                                normal_of_facet(self->tree, facet));
      double monomials[TERMS];
      monomials_at(self, element, at->position, monomials);
      for (int n = 0; n < TERMS; n++) {
        const vec3 w =
            cross3(force, from_grid_axes(self->tree,
                                         slope_of_monomial(&self->shapes, piece, monomials, n)));
        for (int axis = 0; axis < 3; axis++)
          add_row(TERMS, w.at[axis], monomials, sums[axis][n]);
      }
    }
  }
  return any;
}

static void list_cell_couplings(context *ctx, const selector *where, const cell_region *zone,
                                int32_t element, list *couplings) {
  const cell_space *self = finite_cells_of(where->space);
  const finite_cell *cell = &self->cells[element];
  const int32_t *node = nodes_of(&self->base.elements, element);
  double sums[3][TERMS][TERMS] = {{{0}}};
  if (!integrate_couplings(where, zone, element, sums))
    return;
  for (int a = 0; a < cell->node_count; a++) {
    const double *shape = self->shape[cell->first_shape + a];
    cell_field row = {{{0}}};
    for (int k = 0; k < 3 * TERMS; k++) {
      row.at[k / TERMS][k % TERMS] += sum_terms(sums[k / TERMS][k % TERMS], shape) / 2;
      add_row(TERMS, -shape[k % TERMS] / 2, sums[k / TERMS][k % TERMS], row.at[k / TERMS]);
    }
    for (int b = 0; b < cell->node_count; b++)
      PUSH(ctx, couplings, coupling,
           {node[a], node[b], value_of_field(&row, self->shape[cell->first_shape + b])});
  }
}

static void list_couplings(context *ctx, const selector *where, list *couplings) {
  const cell_space *self = finite_cells_of(where->space);
  list *of_cells = NEW_ZEROED(ctx, list, self->cell_count);
  cell_region zone;
  if (!of_cells)
    return;
  describe_region(where, &zone);
  PARALLEL_TASKS(ctx)
  for (int32_t element = 0; element < self->cell_count; element++)
    list_cell_couplings(ctx, where, &zone, element, &of_cells[element]);
  append_lists(ctx, of_cells, self->cell_count, sizeof(coupling), couplings);
  release(ctx, of_cells);
}

const boundary_methods cell_boundary = {forget_loads,  NULL,        choose_triangles,
                                        visit_anchors, visit_faces, add_anchor_normals,
                                        list_couplings};
