#include "Core/disjoint_sets.h"
#include "Fem/FiniteCells/cell_fields.h"

static vec3 position(const fem_space *space, int32_t node) {
  const cell_space *self = finite_cells_of(space);
  return from_grid_axes(self->tree, node < self->cell_nodes
                                        ? self->node_position[node]
                                        : anchor_at(self, node - self->cell_nodes)->position);
}

static void share_volume(const fem_space *space, int32_t element, bool lumped, double *shares) {
  (void)lumped;
  const cell_space *self = finite_cells_of(space);
  for (int k = 0, count = size_of_element(&space->elements, element); k < count; k++)
    shares[k] = element >= self->cell_count
                    ? 0
                    : space->unit * space->unit * space->unit *
                          sum_terms(self->shape[self->cells[element].first_shape + k],
                                    self->cells[element].piece->moments);
}

static void for_each_run(context *ctx, const fem_space *space, run_function *work,
                         const void *source, void *target) {
  for_each_coloured(ctx, &finite_cells_of(space)->chunks, work, source, target);
}

static int32_t *number_piece_parts(context *ctx, const octree *tree, int32_t *count) {
  int32_t *part = new_sets(ctx, tree->piece_count);
  PARALLEL_FOR(ctx)
  for (int64_t link = 0; link < (part ? tree->links.entries.count : 0); link++)
    join_sets_atomically(part, polygon_at(&tree->links, link)->tag[0],
                         polygon_at(&tree->links, link)->tag[1]);
  *count = part ? number_sets(ctx, part, tree->piece_count) : 0;
  return part;
}

static int32_t *number_parts(context *ctx, const fem_space *space, int32_t *count) {
  const cell_space *self = finite_cells_of(space);
  int32_t *part = new_sets(ctx, space->elements.count), pair[2];
  if (!part)
    return NULL;
#pragma omp parallel for num_threads(team_size(ctx)) private(pair)
  for (int64_t link = 0; link < self->tree->links.entries.count; link++)
    if (find_linked(self, link, pair))
      join_sets_atomically(part, pair[0], pair[1]);
  for (int32_t element = 0, group = self->cell_count; element < self->cell_count; element++)
    for (int32_t k = 0; k < self->cells[element].anchor_count; k += space->elements.stride - 1)
      part[group++] = element;
  *count = number_sets(ctx, part, space->elements.count);
  return part;
}

/* The links of a pair of cells follow each other, nearly always. */
static bool list_neighbours(context *ctx, cell_space *self) {
  const int64_t links = self->tree->links.entries.count;
  int32_t *ends = NEW(ctx, int32_t, 2 * links);
  if (!ends)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t link = 0; link < links; link++)
    if (!find_linked(self, link, ends + 2 * link) || repeats_link(self->tree, link))
      ends[2 * link] = ends[2 * link + 1] = -1;
  if (!group_by_key(ctx, ends, 2 * links, self->cell_count, &self->neighbours))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t at = 0; at < self->neighbours.start[self->cell_count]; at++)
    self->neighbours.items[at] = ends[self->neighbours.items[at] ^ 1];
  release(ctx, ends);
  return true;
}

static double fill_of_piece(const cut_piece *piece) {
  return piece->volume / (piece->size.x * piece->size.y * piece->size.z);
}

static double find_fullness(const cell_space *self, int32_t element) {
  const double own = fill_of_piece(self->cells[element].piece);
  double most = own;
  for (int32_t at = self->neighbours.start[element]; at < self->neighbours.start[element + 1]; at++)
    most = greater(most, fill_of_piece(self->cells[self->neighbours.items[at]].piece));
  return own / most;
}

/* The anchors stand for the solid where rigid-body modes are pinned and taken out, since the other
 * nodes may lie outside it. */
static bool group_anchors(context *ctx, cell_space *self) {
  const connectivity *elements = &self->base.elements;
  float *weight = NEW_ZEROED(ctx, float, elements->node_count);
  if (!(self->base.node_weight = weight))
    return false;
  const int64_t size = elements->stride - 1;
  self->base.hollow_elements = elements->count - self->cell_count;
  int64_t *first_group = NEW(ctx, int64_t, self->cell_count + 1);
  if (!first_group)
    return false;
  FOR_EACH_ITEM (ctx, self->cell_count, element)
    first_group[element] = divide_up(self->cells[element].anchor_count, size);
  counts_to_offsets(ctx, first_group, self->cell_count);
#pragma omp parallel for schedule(dynamic, 16) num_threads(team_size(ctx))
  for (int32_t element = 0; element < self->cell_count; element++)
    for (int32_t k = 0; k < self->cells[element].anchor_count; k++) {
      const int32_t index = self->cells[element].first_anchor + k;
      int32_t *group = nodes_of(elements, self->cell_count + first_group[element] + k / size);
      group[0] = nodes_of(elements, element)[0];
      group[k % size + 1] = self->cell_nodes + index;
      weight[self->cell_nodes + index] = (float)anchor_at(self, index)->area;
    }
  release(ctx, first_group);
  return true;
}

static bool number_cells(context *ctx, const arete_solid *solid, cell_space *self) {
  const octree *tree = self->tree;
  self->cell_count = 0;
  self->facet_count = 0;
  for (int32_t piece = 0; piece < tree->piece_count; piece++) {
    if ((self->element_of[piece] = self->dropped[piece] ? -1 : self->cell_count++) < 0)
      continue;
    self->cells[self->cell_count - 1] =
        (finite_cell){tree->pieces[piece], .first_facet = self->facet_count};
    self->facet_count += tree->pieces[piece]->facet_count;
  }
  if (self->cell_count == 0)
    return refuse(ctx, "The surface encloses nothing. Use a closed surface, or give a sheet a "
                       "thickness with Linear Extrusion.");
  if (!list_neighbours(ctx, self))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < self->cell_count; element++)
    self->cells[element].fullness = find_fullness(self, element);
  return (self->facets = NEW_ZEROED(ctx, facet_state, self->facet_count)) &&
         place_anchors(ctx, solid, self) && connect_finite_cells(ctx, self) &&
         group_anchors(ctx, self) && colour_chunks(ctx, &self->base.elements, &self->chunks);
}

static bool keep_parts(context *ctx, const arete_solid *solid, fem_space *space,
                       const int32_t *part, const bool *kept) {
  cell_space *self = (cell_space *)space;
  PARALLEL_FOR(ctx)
  for (int32_t piece = 0; piece < self->tree->piece_count; piece++)
    self->dropped[piece] = self->dropped[piece] || !kept[part[self->element_of[piece]]];
  RELEASE(ctx, self->shape, self->facets, self->node_position, space->elements.node);
  return number_cells(ctx, solid, self);
}

static double length_at(const cell_space *self, int32_t element, const cell_field *field,
                        vec3 point) {
  double monomials[TERMS];
  monomials_at(self, element, point, monomials);
  return length3(value_of_field(field, monomials));
}

/* On the surface: at the corners of the facets, and between any two of those of a large one. */
static double find_greatest(context *ctx, const fem_space *space, const double *u) {
  const cell_space *self = finite_cells_of(space);
  double most = 0;
#pragma omp parallel for schedule(dynamic, 8) num_threads(team_size(ctx)) reduction(max : most)
  for (int32_t index = 0; index < self->cell_count; index++) {
    const cell_element element = element_at(self, &(cell_law){0}, index);
    const cut_piece *piece = element.piece;
    cell_field field;
    self->loops->gather(&element, nodes_of(&space->elements, index), u, &field);
    for (const cut_facet *own = piece->facets; own < piece->facets + piece->facet_count; own++)
      for (int i = 0; i < own->count; i++)
        for (int j = piece->facet_count > 64 ? i : 0; j <= i; j++)
          most = greater(most, length_at(self, index, &field,
                                         scale3(0.5, add3(own->corner[i], own->corner[j]))));
  }
  return most;
}

static const space_methods methods = {position,     NULL,         NULL,       share_volume,
                                      for_each_run, number_parts, keep_parts, extend_into_cells,
                                      find_greatest};

frontal_elements cells_for_fronts(context *ctx, const cell_space *self, int components) {
  vec3 *centre = NEW(ctx, vec3, self->cell_count);
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < (centre ? self->cell_count : 0); index++) {
    const bounds box = box_of_cell(self->tree, cell_at(self->tree, self->cells[index].piece->cell));
    centre[index] = add3(box.lower, box.upper);
  }
  const connectivity *all = &self->base.elements;
  return (frontal_elements){
      {self->cell_count, self->cell_nodes, all->stride, all->node}, components, centre};
}

/* Parts that are no thicker than rounding are not the user's. */
static bool drop_crumbs(context *ctx, cell_space *self) {
  const octree *tree = self->tree;
  int32_t count = 0, *part = number_piece_parts(ctx, tree, &count);
  bool *is_thick = NEW_ZEROED(ctx, bool, count);
  if (!is_thick)
    return false;
  for (int32_t piece = 0; piece < tree->piece_count; piece++)
    is_thick[part[piece]] |= depth_of_piece(tree->pieces[piece]) > tree->tolerance;
  for (int32_t piece = 0; piece < tree->piece_count; piece++)
    self->dropped[piece] = !is_thick[part[piece]] || !(tree->pieces[piece]->volume > 0);
  RELEASE(ctx, part, is_thick);
  return true;
}

fem_space *new_cell_space(context *ctx, const arete_solid *solid, const octree *tree,
                          bool needs_pins) {
  cell_space *self = NEW(ctx, cell_space, 1);
  if (!self)
    return NULL;
  const bounds box = bounds_of_points(
      ctx, &(arete_points){tree->given.position, ARETE_FLOAT64, tree->given.vertex_count});
  *self =
      (cell_space){{&methods, &cell_boundary, 3, .origin = tree->origin,
                    .axis = {make3(1, 0, 0), make3(0, 1, 0), make3(0, 0, 1)}, .unit = tree->unit,
                    .extent = {scale3(1 / tree->unit, sub3(box.lower, tree->origin)),
                               scale3(1 / tree->unit, sub3(box.upper, tree->origin))},
                    .tolerance = 4 * tree->tolerance * tree->unit, .integrals = &cell_integrals},
                   tree,
                   .loops = ISA_CALL(ctx, finite_cell_loops),
                   .has_spare_anchors = needs_pins,
                   .dropped = NEW(ctx, bool, tree->piece_count),
                   .element_of = NEW(ctx, int32_t, tree->piece_count),
                   .cells = NEW(ctx, finite_cell, tree->piece_count)};
  make_basis(&self->shapes);
  return !failed(ctx) && drop_crumbs(ctx, self) && number_cells(ctx, solid, self) ? &self->base
                                                                                  : NULL;
}
