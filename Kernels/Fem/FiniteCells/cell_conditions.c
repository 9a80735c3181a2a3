/* Anchors for the Dirichlet conditions, and integration points for the loads. */
#include "Core/joined_lists.h"
#include "Fem/FiniteCells/cell_regions.h"
#include "Fem/neumann.h"

typedef struct anchoring {
  context *ctx;
  const cell_space *space;
  const cut_piece *piece;
  list *anchors;
  int32_t condition, label;
} anchoring;

static void add_anchors(const anchoring *self, const vec3 *corner, int count, int32_t triangle,
                        double share) {
  weighted_point points[MOST_POLYGON_POINTS];
  const int found =
      place_points(corner, count,
                   rule_for_size(self->piece, perimeter_of(corner, count),
                                 self->piece->facet_count <= 64 ? SEVEN_POINTS : THREE_POINTS),
                   points);
  anchor *added = APPEND(self->ctx, self->anchors, anchor, found);
  for (int k = 0; added && k < found; k++)
    added[k] = (anchor){points[k].position, share * points[k].area, triangle, self->condition};
}

static void anchor_section(void *user, int32_t label, const vec3 *corner, int count) {
  if (label == ((const anchoring *)user)->label && count >= 3)
    add_anchors(user, corner, count, -1, 1);
}

/* A region with a volume holds all in it. Its own faces, where they cut the solid, close it off. */
static void anchor_sections(anchoring *self, const cell_region *zone) {
  const cut_cell *cell = cell_at(self->space->tree, self->piece->cell);
  const bounds box = box_of_cell(self->space->tree, cell);
  const vec3 middle = scale3(0.5, add3(box.lower, box.upper));
  const double reach = distance3(middle, box.upper);
  self->label = (int32_t)(self->piece - cell->pieces);
  plane planes[MOST_REGION_PLANES];
  const int count = bound_region(zone, middle, reach, planes);
  for (int k = 0; k < count; k++)
    if (height_above(planes[k], middle) > reach)
      return;
  for (int k = 0; k < count; k++) {
    polygon face;
    cover_box(planes[k], &box, &face);
    bool any = clip_to_box(&face, &box);
    for (int other = 0; any && other < count; other++)
      any = other == k || clip_polygon(&face, planes[other]);
    if (any)
      visit_leaves(cell->partition.nodes, cell->partition.root, face.corner, face.count,
                   anchor_section, self);
  }
}

static bool borders_free_face(const octree *tree, const bool *chosen, const cut_facet *facet) {
  for (int32_t edge = 3 * facet->triangle; edge < 3 * facet->triangle + 3; edge++) {
    const int32_t twin = tree->mesh.twin[edge];
    if (twin >= 0 && !chosen[twin / 3] && touches_edge(tree, facet, edge) &&
        fabs(dot3(unit3(area_vector(&tree->mesh, twin / 3)),
                  unit3(area_vector(&tree->mesh, facet->triangle)))) > cos(feature_angle))
      return true;
  }
  return false;
}

static void anchor_element(anchoring *self, const arete_condition *condition,
                           const cell_region *zone, finite_cell *cell) {
  const int axes = condition->axes[0] | condition->axes[1] << 1 | condition->axes[2] << 2;
  for (int32_t k = 0; k < cell->piece->facet_count; k++) {
    const cut_facet *facet = &cell->piece->facets[k];
    facet_state *state = &self->space->facets[cell->first_facet + k];
    polygon part;
    set_polygon(&part, facet->corner, facet->count);
    if (!clip_to_region(zone, facet->triangle, &part))
      continue;
    add_anchors(self, part.corner, part.count, facet->triangle, facet->share);
    state->has_condition = true;
    const vec3 normal = normal_of_facet(self->space->tree, facet);
    cell->is_clamped |=
        axes != 1 << largest_axis(normal) || fabs(normal.at[largest_axis(normal)]) < 0.99;
    const double held = area_of(part.corner, part.count),
                 whole = area_of(facet->corner, facet->count),
                 rim = 8 * self->space->tree->tolerance * perimeter_of(part.corner, part.count);
    state->held_axes |= (uint8_t)(2 * held > whole ? axes : 0);
    cell->is_partly_held |= zone->chosen ? borders_free_face(self->space->tree, zone->chosen, facet)
                                         : lesser(held, whole - held) > rim;
  }
  const int64_t on_surface = self->anchors->count;
  if (zone->is_volume && !has_values(condition))
    anchor_sections(self, zone);
  cell->is_partly_held |= self->anchors->count > on_surface;
  cell->is_clamped |= cell->is_partly_held;
}

bool place_anchors(context *ctx, const arete_solid *solid, cell_space *self) {
  list *of_cells = NEW_ZEROED(ctx, list, self->cell_count);
  for (int index = 0; index < solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    cell_region zone;
    if (is_dirichlet(&solid->conditions[index]) &&
        begin_selecting(ctx, &(selector){solid, &self->base, .sides = self->base.extent}, index,
                        &where)) {
      describe_region(&where, &zone);
      PARALLEL_TASKS(ctx)
      for (int32_t element = 0; element < self->cell_count; element++)
        anchor_element(
            &(anchoring){ctx, self, self->cells[element].piece, &of_cells[element], index, 0},
            &solid->conditions[index], &zone, &self->cells[element]);
    }
    end_selecting(ctx, &where);
  }
  self->anchors.count = 0;
  for (int32_t element = 0, first = 0; element < self->cell_count && !failed(ctx); element++) {
    self->cells[element].first_anchor = first;
    first += self->cells[element].anchor_count = (int32_t)of_cells[element].count;
  }
  append_lists(ctx, of_cells, self->cell_count, sizeof(anchor), &self->anchors);
  release(ctx, of_cells);
  return !failed(ctx);
}

static bool forget_loads(context *ctx, selector *base) {
  const cell_space *self = finite_cells_of(base->space);
  PARALLEL_FOR(ctx)
  for (int64_t k = 0; k < self->facet_count; k++) {
    self->facets[k].force = make3(0, 0, 0);
    self->facets[k].loaded_area = 0;
  }
  return true;
}

/* Those of other conditions too, where they lie in the region. */
static void constrain_anchors(const selector *where, struct constraining *constraining,
                              int32_t first, int32_t end) {
  const cell_space *self = finite_cells_of(where->space);
  cell_region zone;
  describe_region(where, &zone);
  for (int32_t index = (int32_t)max64(first - self->cell_nodes, 0); index < end - self->cell_nodes;
       index++) {
    const anchor *at = anchor_at(self, index);
    if (at->condition == where->index ||
        ((at->triangle >= 0 || !has_values(where->region.condition)) &&
         region_holds(&zone, at->triangle, at->position)))
      constrain_node(constraining, self->cell_nodes + index,
                     value_on_triangle(where, at->triangle, at->position));
  }
}

static void visit_anchors(const selector *where, struct constraining *constraining) {
  (void)where;
  constrain_in_spans(constraining, constrain_anchors);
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
  double area = 0, monomials[TERMS];
  for (int k = 0,
           count = place_points(
               part.corner, part.count,
               rule_for_size(piece, perimeter_of(part.corner, part.count), ONE_POINT), points);
       k < count; k++) {
    at.area = facet->share * points[k].area * self->base.unit * self->base.unit;
    at.value = value_on_triangle(where, facet->triangle, points[k].position);
    vec3 force = count_boundary_point(integral, &at);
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

const boundary_methods cell_boundary = {forget_loads, NULL, choose_triangles, visit_anchors,
                                        visit_faces};
