/* A node's strain is the mean of those that its elements have there. Stress jumps where materials
 * meet, so each material has its own mean: its own side of the node. */
#include "Elasticity/Meshes/mesh_recovery.h"
#include "Core/memory.h"
#include "Elasticity/Meshes/element.h"
#include "Elasticity/Meshes/slivers.h"

enum { MOST_SIDES = 16, ITEMS_PER_BLOCK = 2048, ANY_BLOCK = -1 };

/* Moduli from an array that lie this close are one material that varies. */
static const double same_modulus = 1.1;

/* What one element has at one of its nodes. */
typedef struct corner {
  int32_t node, slot; /* the slot is that on its own rank */
  int32_t order, rank, block;
  int32_t material_index;
  float stiffness;
  float weight; /* a stand-in counts only where the node has nothing better */
  tensor strain;
} corner;

typedef struct solution {
  const mesh_model *model;
  const mesh_level *level;
  const double *displacement;
  int rank;
  groups slots;      /* of each node */
  int32_t *stand_in; /* optional; see slivers.h */
  /* Of each shared node, those of all ranks, in the order that one rank would have. */
  corner *corners;
  int64_t *first_corner;
} solution;

/* A node's share of the volume at the centre, below which its gradient is mostly error. */
static const double least_corner = 0.2;

typedef struct side {
  int32_t material_index;
  float first_stiffness;
  double count, stiffness;
  tensor strain; /* along the model's axes */
} side;

/* g[i][j] is du_i / dx_j. Returns the volume that the tangents span. */
static inline double find_gradient(const solution *self, const element_shape *cell,
                                   const shape_values *at, double g[3][3]) {
  const solid_model *base = &self->model->base;
  vec3 u[MOST_ELEMENT_NODES], change[3], inverse[3];
  for (int k = 0; k < cell->type->node_count; k++)
    u[k] = node_vector(self->displacement, base->width, cell->node[k]);
  find_tangents(u, cell->type->node_count, at, change);
  const double determinant = invert_tangents(cell, at, inverse), scale = 1 / base->unit;
  for (int i = 0; i < 3; i++)
    to_doubles(g[i], scale3(scale, add_scaled3(add_scaled3(scale3(change[0].at[i], inverse[0]),
                                                           change[1].at[i], inverse[1]),
                                               change[2].at[i], inverse[2])));
  return determinant;
}

static inline tensor strain_from(const solid_model *base, double g[3][3]) {
  return base->corotational ? corotated_strain(g, base->width) : linear_strain(g);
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
  const double scale = 1 / (area * self->model->base.unit);
  for (int i = 0; i < 2; i++) {
    g[i][0] = scale * (change[0][i] * edge[1][1] - change[1][i] * edge[0][1]);
    g[i][1] = scale * (change[1][i] * edge[0][0] - change[0][i] * edge[1][0]);
  }
  return true;
}

static inline int32_t stand_in_for(const solution *self, int32_t index) {
  return self->stand_in ? self->stand_in[self->level->root[index]] : -1;
}

static inline void find_central_gradient(const solution *self, int32_t index, double g[3][3]) {
  const element_shape cell = element_in_level(
      self->model, self->level, stand_in_for(self, index) < 0 ? index : stand_in_for(self, index));
  find_gradient(self, &cell, &cell.type->at_centre, g);
}

/* Where a cell narrows to nothing, as Clip leaves some, its centre stands in. */
static inline tensor strain_at_node(const solution *self, int32_t index, int k) {
  double g[3][3] = {{0}};
  if (stand_in_for(self, index) >= 0) {
    find_central_gradient(self, index, g);
    return strain_from(&self->model->base, g);
  }
  if (self->level->kind[index] == QUADRILATERAL_4 && find_corner_gradient(self, index, k, g))
    return strain_from(&self->model->base, g);
  const element_shape cell = element_in_level(self->model, self->level, index);
  vec3 unused[3];
  if (!(find_gradient(self, &cell, &cell.type->at_node[k], g) /
            invert_tangents(&cell, &cell.type->at_centre, unused) >
        least_corner))
    find_gradient(self, &cell, &cell.type->at_centre, g);
  return strain_from(&self->model->base, g);
}

static inline corner corner_at(const solution *self, int32_t node, int32_t slot) {
  const solid_model *base = &self->model->base;
  const int32_t index = slot / base->elements.stride;
  const root_cell *root = &self->model->roots[self->level->root[index]];
  return (corner){node,
                  slot,
                  root->order,
                  self->rank,
                  root->block,
                  (int32_t)(material_in(base, index) - base->materials),
                  base->stiffness[index],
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
    for (int32_t at = self->slots.start[*node]; at < self->slots.start[*node + 1]; at++) {
      corner *added = APPEND(ctx, &all, corner, 1);
      if (!added)
        return false;
      *added = corner_at(self, *node, self->slots.items[at]);
    }
  self->first_corner = NEW_ZEROED(ctx, int64_t, nodes->item_count + 1);
  if (!self->first_corner || !tell_sharers(ctx, nodes, &all, sizeof(corner), &received) ||
      !move_items(ctx, &received, &all, sizeof(corner)))
    return false;
  self->corners = all.items;
  if (all.count > 0)
    qsort(all.items, (size_t)all.count, sizeof(corner), compare_corners);
  for (int64_t i = 0; i < all.count; i++)
    self->first_corner[self->corners[i].node]++;
  counts_to_offsets(self->first_corner, nodes->item_count);
  return true;
}

static inline bool same_material(const side *a, const corner *b) {
  return a->material_index == b->material_index &&
         a->first_stiffness <= same_modulus * b->stiffness &&
         b->stiffness <= same_modulus * a->first_stiffness;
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
    while (own < count && own < MOST_SIDES - 1 && !same_material(&sides[own], &next))
      own++;
    if (own == count)
      sides[count++] =
          (side){.material_index = next.material_index, .first_stiffness = next.stiffness};
    sides[own].count += next.weight;
    sides[own].stiffness += (double)next.weight * next.stiffness;
    add_tensor(&sides[own].strain, next.weight, next.strain);
    if (corner_sides && next.rank == self->rank)
      corner_sides[next.slot] = first + own;
  }
  return count;
}

/* Completes the side's mean strain, and returns its material. */
static inline material finish_side(const solid_model *base, const side *own, tensor *strain) {
  const material solid = material_of(base->modulus * own->stiffness / own->count,
                                     base->materials[own->material_index].poisson_ratio);
  *strain = (tensor){{0}};
  add_tensor(strain, 1 / own->count, own->strain);
  if (base->plane_stress)
    strain->at[2] = -solid.lambda / (solid.lambda + 2 * solid.mu) * (strain->at[0] + strain->at[1]);
  return solid;
}

static double stress_on(const solid_model *base, const side *own) {
  tensor strain;
  const material solid = finish_side(base, own, &strain);
  return von_mises(stress_of(solid, strain));
}

static void store_side(const solid_model *base, const side *own, int64_t index,
                       const arete_fields *fields) {
  static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};
  tensor strain, turned = {{0}};
  const material solid = finish_side(base, own, &strain);
  for (int k = 0; k < 36 && base->width == 2; k++) {
    const vec3 a = base->axis[pairs[k % 6][0]], b = base->axis[pairs[k % 6][1]];
    const int i = pairs[k / 6][0], j = pairs[k / 6][1];
    turned.at[k / 6] +=
        strain.at[k % 6] * (a.at[i] * b.at[j] + (k % 6 < 3 ? 0 : b.at[i] * a.at[j]));
  }
  store_strain(solid, base->width == 2 ? turned : strain, index, fields);
}

static vec3 displacement_of(const solution *self, int32_t node) {
  const solid_model *base = &self->model->base;
  return to_world_axes(base, node_vector(self->displacement, base->width, node));
}

static int most_stressed(const solid_model *base, const side *sides, int count) {
  int best = 0;
  for (int i = 1; i < count; i++)
    best = stress_on(base, &sides[i]) > stress_on(base, &sides[best]) ? i : best;
  return best;
}

/* A point has one value: that of its own block's side with the most stress. */
static bool recover_on_points(context *ctx, const solution *self, const arete_mesh *mesh,
                              double scale, arete_elasticity_result *result) {
  const mesh_model *model = self->model;
  if (!allocate_fields(ctx, mesh->points.count, true, &result->fields))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < mesh->points.count; point++) {
    const int32_t node = finest_node(model, model->input_level, model->node_of_point[point]);
    if (node < 0)
      continue;
    to_doubles(result->fields.displacement + 3 * point, displacement_of(self, node));
    side sides[MOST_SIDES];
    int count =
        mesh->point_block ? find_sides(self, node, mesh->point_block[point], sides, 0, NULL) : 0;
    count = count > 0 ? count : find_sides(self, node, ANY_BLOCK, sides, 0, NULL);
    store_side(&model->base, &sides[most_stressed(&model->base, sides, count)], point,
               &result->fields);
  }
  return move_points(ctx, &mesh->points, scale, result);
}

static summary summarise_block(const solution *self, int64_t block, int64_t *side_counts) {
  const solid_model *base = &self->model->base;
  const int64_t first = block * ITEMS_PER_BLOCK, end = first + ITEMS_PER_BLOCK;
  summary own = {.peak = -1};
  for (int32_t node = (int32_t)first; node < min64(end, base->elements.node_count); node++) {
    side sides[MOST_SIDES];
    const int count = find_sides(self, node, ANY_BLOCK, sides, 0, NULL);
    const double stress = stress_on(base, &sides[most_stressed(base, sides, count)]);
    if (side_counts)
      side_counts[node] = count;
    if (!(stress <= own.peak)) {
      own.peak = stress;
      own.peak_position = to_world(base, self->level->position[node]);
    }
  }
  for (int32_t index = (int32_t)first; index < min64(end, base->elements.count); index++) {
    const element_shape cell = element_in_level(self->model, self->level, index);
    const rule *points = rule_for(&cell);
    const bool one_point = cell.type->kind == QUADRILATERAL_4;
    double g[3][3], volume = 0;
    vec3 inverse[3];
    for (int q = 0; q < (one_point ? 1 : points->count); q++)
      volume +=
          (one_point ? 4 : points->weight[q]) *
          fabs(invert_tangents(&cell, one_point ? &cell.type->at_centre : &points->at[q], inverse));
    volume *= base->unit * base->unit * (base->width == 3 ? base->unit : 1);
    find_gradient(self, &cell, &cell.type->at_centre, g);
    own.volume += volume;
    own.turned_volume += turns_far(g) ? volume : 0;
  }
  return own;
}

static bool summarise(context *ctx, const solution *self, int64_t *side_counts,
                      arete_elasticity_result *result) {
  const solid_model *base = &self->model->base;
  const int64_t count =
      divide_up(max64(base->elements.count, base->elements.node_count), ITEMS_PER_BLOCK);
  summary *blocks = NEW(ctx, summary, count);
  if (!blocks)
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t block = 0; block < count; block++)
    if (keep_going(ctx, (double)block / (double)count))
      blocks[block] = summarise_block(self, block, side_counts);
  bounds box = empty_bounds();
  for (int32_t node = 0; node < base->elements.node_count; node++)
    include_point(&box, to_world(base, self->level->position[node]));
  store_bounds(bounds_over_ranks(ctx, box), result->solid_bounds);
  return !failed(ctx) && report_summary(ctx, blocks, count, base->corotational, result);
}

static bool list_cells(context *ctx, const solution *self, const int64_t *corner_sides,
                       arete_element_mesh *mesh) {
  const solid_model *base = &self->model->base;
  const int32_t count = base->elements.count;
  mesh->offsets = NEW(ctx, int64_t, count + 1);
  mesh->types = NEW(ctx, uint8_t, count);
  for (int32_t index = 0; mesh->offsets && index < count; index++)
    mesh->offsets[index] = cell_kinds[self->level->kind[index]].node_count;
  if (failed(ctx) ||
      !(mesh->connectivity = NEW(ctx, int64_t, counts_to_offsets(mesh->offsets, count))) ||
      !allocate_fields(ctx, count, false, &mesh->at_elements))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < count; index++) {
    const element_shape cell = element_in_level(self->model, self->level, index);
    double g[3][3];
    mesh->types[index] = cell_kinds[cell.type->kind].vtk_type;
    for (int k = 0; k < cell.type->node_count; k++)
      mesh->connectivity[mesh->offsets[index] + k] =
          corner_sides[(int64_t)index * base->elements.stride + k];
    find_central_gradient(self, index, g);
    store_side(base,
               &(side){(int32_t)(material_in(base, index) - base->materials), 0, 1,
                       base->stiffness[index], strain_from(base, g)},
               index, &mesh->at_elements);
  }
  return true;
}

/* Each side of a node is a point. */
static bool recover_on_elements(context *ctx, const solution *self,
                                const applied_conditions *applied, double scale,
                                int64_t *first_side, arete_element_mesh *mesh) {
  const solid_model *base = &self->model->base;
  const int64_t count = counts_to_offsets(first_side, base->elements.node_count);
  int64_t *corner_sides = NEW(ctx, int64_t, (int64_t)base->elements.count * base->elements.stride);
  mesh->points = NEW(ctx, double, 3 * count);
  mesh->condition_id = NEW(ctx, int32_t, count);
  if (!allocate_fields(ctx, count, true, &mesh->at_nodes))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < base->elements.node_count; node++) {
    side sides[MOST_SIDES];
    const int own = find_sides(self, node, ANY_BLOCK, sides, first_side[node], corner_sides);
    const vec3 moved = displacement_of(self, node);
    for (int64_t i = 0, at = first_side[node]; i < own; i++, at++) {
      store_side(base, &sides[i], at, &mesh->at_nodes);
      to_doubles(mesh->at_nodes.displacement + 3 * at, moved);
      to_doubles(mesh->points + 3 * at,
                 add_scaled3(to_world(base, self->level->position[node]), scale, moved));
      mesh->condition_id[at] = condition_at(base, applied, node);
    }
  }
  return list_cells(ctx, self, corner_sides, mesh);
}

bool recover_on_mesh(context *ctx, const solid_model *model, const arete_solid *solid,
                     const arete_elasticity_options *options, const applied_conditions *applied,
                     const double *displacement, arete_elasticity_result *result) {
  solution self = {.model = mesh_of(model),
                   .level = finest_level(mesh_of(model)),
                   .displacement = displacement,
                   .rank = own_rank(ctx),
                   .stand_in = find_stand_ins(ctx, mesh_of(model))};
  int64_t *side_counts =
      options->compute_elements ? NEW(ctx, int64_t, model->elements.node_count + 1) : NULL;
  return !failed(ctx) && group_slots(ctx, &model->elements, &self.slots) &&
         (!model->halo || share_corners(ctx, &self)) &&
         summarise(ctx, &self, side_counts, result) &&
         recover_on_points(ctx, &self, solid->mesh, options->displacement_scale, result) &&
         (!side_counts || recover_on_elements(ctx, &self, applied, options->displacement_scale,
                                              side_counts, &result->elements));
}
