/* A node's strain is the mean of those that its elements have there. The flux jumps where the
 * coefficients do, so each label has its own mean: its own side of the node. */
#define WIDE_DOUBLE
#include "Core/memory.h"
#include "Fem/Meshes/Cells/dilatation.h"
#include "Fem/Meshes/mesh_space.h"
#include "Fem/Recovery/excess.h"
#include "Fem/corotation.h"

enum { MOST_SIDES = 16, ITEMS_PER_BLOCK = 2048, ANY_BLOCK = -1 };

/* Scales that lie this close are one field that varies. */
static const double same_scale = 1.1;

/* What one element has at one of its nodes. */
typedef struct corner {
  int32_t node, slot; /* the slot is that on its own rank */
  int32_t order, rank, block;
  int32_t label;
  float scale;
  float weight; /* a stand-in counts only where the node has nothing better */
  tensor strain;
} corner;

typedef struct solution {
  const mesh_space *space;
  const mesh_level *level;
  recovery *job;
  const double *displacement;
  int rank;
  bool has_excess;
  groups slots;      /* of each node */
  int32_t *stand_in; /* optional; see slivers.h */
  /* Of each shared node, those of all ranks, in the order that one rank would have. */
  corner *corners;
  int64_t *first_corner;
  double *peaks; /* optional: each node's greatest measure, as far as its point has found it */
} solution;

/* A node's share of the volume at the centre, below which its gradient is mostly error. */
static const double least_corner = 0.2;

typedef struct side {
  int32_t label;
  float first_scale;
  double count, scale;
  tensor strain; /* along the space's axes */
} side;

/* g[i][j] is du_i / dx_j. Returns the volume that the tangents span. */
static inline double find_gradient(const solution *self, const element_shape *cell,
                                   const shape_values *at, double g[3][3]) {
  const fem_space *base = &self->space->base;
  vec3 u[MOST_ELEMENT_NODES], change[3], inverse[3];
  for (int k = 0; k < cell->type->node_count; k++)
    u[k] = node_vector(self->displacement, base->components, cell->node[k]);
  find_tangents(u, cell->type->node_count, at, change);
  const double determinant = invert_tangents(cell, at, inverse), scale = 1 / base->unit;
  for (int i = 0; i < 3; i++)
    to_doubles(g[i], scale3(scale, add_scaled3(add_scaled3(scale3(change[0].at[i], inverse[0]),
                                                           change[1].at[i], inverse[1]),
                                               change[2].at[i], inverse[2])));
  return determinant;
}

/* A linear quadrilateral's tangents at a corner are its two edges. False where they span nothing.
 */
static inline bool find_corner_gradient(const solution *self, int32_t index, int k,
                                        double g[3][3]) {
  const int32_t *node = nodes_of(&self->level->elements, index);
  double edge[2][2], change[2][2];
  for (int way = 0; way < 2; way++)
    for (int i = 0; i < 2; i++) {
      const int64_t own = node[k], other = node[(k + 1 + 2 * way) % 4];
      edge[way][i] = self->level->position[other].at[i] - self->level->position[own].at[i];
      change[way][i] = self->displacement[2 * other + i] - self->displacement[2 * own + i];
    }
  const double area = edge[0][0] * edge[1][1] - edge[0][1] * edge[1][0];
  const vec3 *x = self->level->position;
  const double whole = cross3(sub3(x[node[2]], x[node[0]]), sub3(x[node[3]], x[node[1]])).z / 2;
  if (!(area / whole > least_corner))
    return false;
  const double scale = 1 / (area * self->space->base.unit);
  for (int i = 0; i < 2; i++) {
    g[i][0] = scale * (change[0][i] * edge[1][1] - change[1][i] * edge[0][1]);
    g[i][1] = scale * (change[1][i] * edge[0][0] - change[0][i] * edge[1][0]);
  }
  return true;
}

static inline int32_t stand_in_for(const solution *self, int32_t index) {
  return self->stand_in ? self->stand_in[self->level->root[index]] : -1;
}

/* In the frame in which a corotational element has found its forces. */
static double projected_divergence(const solution *self, const element_shape *cell, vec3 place) {
  const fem_space *base = &self->space->base;
  const int n = cell->type->node_count;
  vec3 u[MOST_ELEMENT_NODES];
  for (int k = 0; k < n; k++)
    u[k] = scale3(1 / base->unit, node_vector(self->displacement, base->components, cell->node[k]));
  if (self->job->corotational) {
    vec3 offset[MOST_ELEMENT_NODES], slope[MOST_ELEMENT_NODES];
    find_gradients(cell, &cell->type->at_centre, slope);
    for (int k = 0; k < n; k++)
      offset[k] = sub3(cell->x[k], cell->x[0]);
    take_out_rotation(
        &(rest_shape){n, base->components, (const double(*)[3])offset, (const double(*)[3])slope},
        (double(*)[3])u);
  }
  dilatation modes;
  find_dilatation(cell, &modes);
  return dilatation_at(&modes, place, u, n);
}

/* The excess sees it projected too, which matters where that leaves a constant. */
static double free_strain_in(const solution *self, int32_t index, const element_shape *cell,
                             const shape_values *at, double share) {
  const free_strain *expansion = self->job->expansion;
  const fem_space *base = &self->space->base;
  const int n = cell->type->node_count;
  const double own = free_strain_within(expansion, base, index, n, at->value);
  if (share == 0 || cell->type->pressure_count > 1)
    return own;
  return own +
         share * (free_strain_within(expansion, base, index, n, cell->type->at_centre.value) - own);
}

/* From the gradient at that place. */
static inline tensor strain_in(const solution *self, int32_t index, const element_shape *cell,
                               const shape_values *at, double g[3][3]) {
  tensor strain = strain_from(self->job, g);
  const double share = self->has_excess ? share_of_excess(self->job, index,
                                                          poisson_limit_of(self->space, cell->type))
                                        : 0;
  if (share > 0)
    strain = with_dilatation(strain, projected_divergence(self, cell, at->place), share);
  return has_free_strain(self->job->expansion)
             ? without_free_strain(self->job, strain, free_strain_in(self, index, cell, at, share))
             : strain;
}

static tensor central_strain(const solution *self, int32_t index) {
  index = stand_in_for(self, index) < 0 ? index : stand_in_for(self, index);
  const element_shape cell = element_in_level(self->space, self->level, index);
  double g[3][3];
  find_gradient(self, &cell, &cell.type->at_centre, g);
  return strain_in(self, index, &cell, &cell.type->at_centre, g);
}

/* Where a cell narrows to nothing, as Clip leaves some, its centre stands in. */
static inline tensor strain_at_node(const solution *self, int32_t index, int k) {
  double g[3][3] = {{0}};
  if (stand_in_for(self, index) >= 0)
    return central_strain(self, index);
  if (self->level->kind[index] == QUADRILATERAL_4 && !has_free_strain(self->job->expansion) &&
      find_corner_gradient(self, index, k, g))
    return strain_from(self->job, g);
  const element_shape cell = element_in_level(self->space, self->level, index);
  vec3 unused[3];
  if (!(find_gradient(self, &cell, &cell.type->at_node[k], g) /
            invert_tangents(&cell, &cell.type->at_centre, unused) >
        least_corner))
    return central_strain(self, index);
  return strain_in(self, index, &cell, &cell.type->at_node[k], g);
}

static inline corner corner_at(const solution *self, int32_t node, int32_t slot) {
  const fem_space *base = &self->space->base;
  const int32_t index = slot / base->elements.stride;
  const root_cell *root = &self->space->roots[self->level->root[index]];
  return (corner){node,
                  slot,
                  root->order,
                  self->rank,
                  root->block,
                  label_of(base, index),
                  base->scale[index],
                  stand_in_for(self, index) < 0 ? 1 : 1e-6F,
                  strain_at_node(self, index, slot - index * base->elements.stride)};
}

static int compare_corners(const void *a, const void *b) {
  const corner *x = a, *y = b;
  return x->node != y->node     ? x->node - y->node
         : x->order != y->order ? x->order - y->order
         : x->rank != y->rank   ? x->rank - y->rank
                                : x->slot - y->slot;
}

static bool share_corners(context *ctx, solution *self) {
  const sharing *nodes = self->level->halo->nodes;
  list all = {0}, received = {0};
  for (const int32_t *node = nodes->item; node < nodes->item + nodes->count; node++)
    for (int32_t at = self->slots.start[*node]; at < self->slots.start[*node + 1]; at++)
      if (!PUSH(ctx, &all, corner, corner_at(self, *node, self->slots.items[at])))
        return false;
  self->first_corner = NEW_ZEROED(ctx, int64_t, nodes->item_count + 1);
  if (!self->first_corner || !tell_sharers(ctx, nodes, &all, sizeof(corner), &received) ||
      !move_items(ctx, &received, &all, sizeof(corner)))
    return false;
  self->corners = all.items;
  if (all.count > 0)
    qsort(all.items, (size_t)all.count, sizeof(corner), compare_corners);
  for (int64_t i = 0; i < all.count; i++)
    self->first_corner[self->corners[i].node]++;
  counts_to_offsets(ctx, self->first_corner, nodes->item_count);
  return true;
}

static inline bool is_on_side(const side *a, const corner *b) {
  return a->label == b->label && a->first_scale <= same_scale * b->scale &&
         b->scale <= same_scale * a->first_scale;
}

/* Returns how many. `corner_sides`, if given, receives `first` plus the side for each of the slots.
 */
static int find_sides(const solution *self, int32_t node, int32_t block, side sides[MOST_SIDES],
                      int64_t first, int64_t *corner_sides) {
  const bool shared = is_shared(nodes_in(self->level->halo), node);
  const int64_t end = shared ? self->first_corner[node + 1] : self->slots.start[node + 1];
  int count = 0;
  sides[0] = (side){.count = 1};
  for (int64_t at = shared ? self->first_corner[node] : self->slots.start[node]; at < end; at++) {
    const corner next = shared ? self->corners[at] : corner_at(self, node, self->slots.items[at]);
    if (block != ANY_BLOCK && next.block != block)
      continue;
    int own = 0;
    while (own < count && own < MOST_SIDES - 1 && !is_on_side(&sides[own], &next))
      own++;
    if (own == count)
      sides[count++] = (side){.label = next.label, .first_scale = next.scale};
    sides[own].count += next.weight;
    sides[own].scale += (double)next.weight * next.scale;
    add_tensor(&sides[own].strain, next.weight, next.strain);
    if (corner_sides && next.rank == self->rank)
      corner_sides[next.slot] = first + own;
  }
  return count;
}

/* Sets the side's coefficients, and returns its mean strain. */
static inline tensor finish_side(const solution *self, const side *own, double *c) {
  tensor strain = {{0}};
  scaled_row(&self->job->form, own->label, own->scale / own->count, c);
  add_tensor(&strain, 1 / own->count, own->strain);
  return strain;
}

static double measure_side(const solution *self, const side *own) {
  double c[MOST_COEFFICIENTS];
  const tensor strain = finish_side(self, own, c);
  return self->job->measure(self->job, c, strain);
}

static void store_side(const solution *self, const side *own, int64_t index,
                       const arete_fields *fields) {
  double c[MOST_COEFFICIENTS];
  const tensor strain = finish_side(self, own, c);
  self->job->store(self->job, c, strain, index, fields);
}

static vec3 displacement_of(const solution *self, int32_t node) {
  const fem_space *base = &self->space->base;
  return to_world_axes(base, node_vector(self->displacement, base->components, node));
}

static int greatest_side(const solution *self, const side *sides, int count) {
  int best = 0;
  for (int i = 1; i < count; i++)
    best = measure_side(self, &sides[i]) > measure_side(self, &sides[best]) ? i : best;
  return best;
}

/* A point has one value: that of its own block's side with the greatest measure. */
static bool recover_on_points(context *ctx, const solution *self, const arete_mesh *mesh) {
  const mesh_space *space = self->space;
  if (!allocate_fields(ctx, self->job, mesh->points.count, true, self->job->at_points))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < mesh->points.count; point++) {
    const int32_t node = finest_node(space, space->input_level, space->node_of_point[point]);
    if (node < 0)
      continue;
    to_doubles(self->job->at_points->displacement + 3 * point, displacement_of(self, node));
    side sides[MOST_SIDES];
    int count =
        mesh->point_block ? find_sides(self, node, mesh->point_block[point], sides, 0, NULL) : 0;
    count = count > 0 ? count : find_sides(self, node, ANY_BLOCK, sides, 0, NULL);
    const side *greatest = &sides[greatest_side(self, sides, count)];
    store_side(self, greatest, point, self->job->at_points);
    if (self->peaks)
      __atomic_store(&self->peaks[node], &(double){measure_side(self, greatest)}, __ATOMIC_RELAXED);
  }
  return move_points(ctx, &mesh->points, self->job);
}

static summary summarise_block(const solution *self, int64_t block, int64_t *side_counts) {
  const fem_space *base = &self->space->base;
  const int64_t first = block * ITEMS_PER_BLOCK, end = first + ITEMS_PER_BLOCK;
  summary own = {.peak = -1, .box = empty_bounds()};
  for (int32_t node = (int32_t)first; node < min64(end, base->elements.node_count); node++) {
    side sides[MOST_SIDES];
    const bool known = self->peaks && !isnan(self->peaks[node]);
    const int count = known ? 0 : find_sides(self, node, ANY_BLOCK, sides, 0, NULL);
    const vec3 position = to_world(base, self->level->position[node]);
    include_point(&own.box, position);
    const double value =
        known ? self->peaks[node] : measure_side(self, &sides[greatest_side(self, sides, count)]);
    if (side_counts)
      side_counts[node] = count;
    if (!(value <= own.peak)) {
      own.peak = value;
      own.peak_position = position;
    }
  }
  for (int32_t index = (int32_t)first; index < min64(end, base->elements.count); index++) {
    const element_shape cell = element_in_level(self->space, self->level, index);
    const rule *points = rule_for(&cell);
    const bool one_point = cell.type->kind == QUADRILATERAL_4;
    double g[3][3], volume = 0;
    vec3 inverse[3];
    for (int q = 0; q < (one_point ? 1 : points->count); q++)
      volume +=
          (one_point ? 4 : points->weight[q]) *
          fabs(invert_tangents(&cell, one_point ? &cell.type->at_centre : &points->at[q], inverse));
    volume *= base->unit * base->unit * (base->components == 3 ? base->unit : 1);
    find_gradient(self, &cell, &cell.type->at_centre, g);
    own.volume += volume;
    own.rotated_volume += rotates_far(g) ? volume : 0;
  }
  return own;
}

static bool summarise(context *ctx, const solution *self, int64_t *side_counts) {
  const fem_space *base = &self->space->base;
  const int64_t count =
      divide_up(max64(base->elements.count, base->elements.node_count), ITEMS_PER_BLOCK);
  summary *blocks = NEW(ctx, summary, count);
  if (!blocks)
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t block = 0; block < count; block++)
    if (keep_going(ctx, (double)block / (double)count))
      blocks[block] = summarise_block(self, block, side_counts);
  return !failed(ctx) && add_summaries(ctx, blocks, count, self->job);
}

static bool list_cells(context *ctx, const solution *self, const int64_t *corner_sides,
                       arete_element_mesh *mesh) {
  const fem_space *base = &self->space->base;
  const int32_t count = base->elements.count;
  mesh->offsets = NEW(ctx, int64_t, count + 1);
  mesh->types = NEW(ctx, uint8_t, count);
  for (int32_t index = 0; mesh->offsets && index < count; index++)
    mesh->offsets[index] = cell_kinds[self->level->kind[index]].node_count;
  if (failed(ctx) ||
      !(mesh->connectivity = NEW(ctx, int64_t, counts_to_offsets(ctx, mesh->offsets, count))) ||
      !allocate_fields(ctx, self->job, count, false, &mesh->at_elements))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < count; index++) {
    const element_shape cell = element_in_level(self->space, self->level, index);
    mesh->types[index] = cell_kinds[cell.type->kind].vtk_type;
    for (int k = 0; k < cell.type->node_count; k++)
      mesh->connectivity[mesh->offsets[index] + k] =
          corner_sides[(int64_t)index * base->elements.stride + k];
    store_side(
        self, &(side){label_of(base, index), 0, 1, base->scale[index], central_strain(self, index)},
        index, &mesh->at_elements);
  }
  return true;
}

/* Each side of a node is a point. */
static bool recover_on_elements(context *ctx, const solution *self, int64_t *first_side,
                                arete_element_mesh *mesh) {
  const fem_space *base = &self->space->base;
  const int64_t count = counts_to_offsets(ctx, first_side, base->elements.node_count);
  int64_t *corner_sides = NEW(ctx, int64_t, (int64_t)base->elements.count * base->elements.stride);
  mesh->points = NEW(ctx, double, 3 * count);
  mesh->condition_id = NEW(ctx, int32_t, count);
  if (!allocate_fields(ctx, self->job, count, true, &mesh->at_nodes))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < base->elements.node_count; node++) {
    side sides[MOST_SIDES];
    const int own = find_sides(self, node, ANY_BLOCK, sides, first_side[node], corner_sides);
    const vec3 moved = displacement_of(self, node);
    for (int64_t i = 0, at = first_side[node]; i < own; i++, at++) {
      store_side(self, &sides[i], at, &mesh->at_nodes);
      to_doubles(mesh->at_nodes.displacement + 3 * at, moved);
      to_doubles(mesh->points + 3 * at,
                 add_scaled3(to_world(base, self->level->position[node]), self->job->scale, moved));
      mesh->condition_id[at] = condition_at(self->job, node);
    }
  }
  return list_cells(ctx, self, corner_sides, mesh);
}

bool recover_on_mesh(context *ctx, const arete_solid *solid, recovery *job) {
  const mesh_space *mesh = mesh_of(job->space);
  solution self = {mesh,          finest_level(mesh), job,
                   job->solution, own_rank(ctx),      .stand_in = find_stand_ins(ctx, mesh)};
  self.has_excess = has_excess(ctx, &job->solved_form, job->space, multigrid_poisson_limit);
  int64_t *side_counts =
      job->elements ? NEW(ctx, int64_t, mesh->base.elements.node_count + 1) : NULL;
  if (!side_counts && !solid->mesh->point_block && mesh->refinements == 0)
    self.peaks = NEW_UNSET(ctx, double, mesh->base.elements.node_count); /* all bits make a NaN */
  return !failed(ctx) && group_slots(ctx, &mesh->base.elements, &self.slots) &&
         (!mesh->base.halo || share_corners(ctx, &self)) &&
         recover_on_points(ctx, &self, solid->mesh) && summarise(ctx, &self, side_counts) &&
         (!side_counts || recover_on_elements(ctx, &self, side_counts, job->elements));
}
