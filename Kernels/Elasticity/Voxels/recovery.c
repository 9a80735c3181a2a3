#include "Elasticity/Voxels/recovery.h"
#include "Elasticity/Voxels/voxel_model.h"
#include "Elasticity/stress.h"
#include "Mesh/subdivide.h"

enum { MIDDLE = -1, ELEMENTS_PER_BLOCK = 4096 };

/* Sums over a node's elements: the strains that they have there, weighted by their stiffness, and
 * their moduli. */
typedef struct node_strain {
  tensor sum;
  material solid;
  double weight, fill;
} node_strain;

typedef struct solution {
  context *ctx;
  const voxel_model *model;
  const double *displacement;
  vec3 gradient_of[3]; /* of each grid coordinate */
  node_strain *at_nodes;
} solution;

/* For each of the `count` items of a parallel loop, which skips the rest after a stop. */
static inline bool is_stopped(context *ctx, int64_t item, int64_t count) {
  return item % ELEMENTS_PER_BLOCK == 0 ? !keep_going(ctx, (double)item / (double)count)
                                        : failed(ctx);
}

static inline vec3 displacement_of(const solution *self, int32_t node) {
  return to_world_axes(&self->model->base, from_doubles(self->displacement + 3 * (int64_t)node));
}

static inline material material_of_element(const solution *self, int32_t element) {
  const solid_model *base = &self->model->base;
  return material_of(base->modulus * (self->model->fill ? 1 : base->stiffness[element]),
                     material_in(base, element)->poisson_ratio);
}

/* The displacement's gradient at one of the element's corners, or at its centre. */
static inline void add_gradient(const solution *self, int32_t element, int corner, double g[3][3]) {
  const int32_t *node = self->model->level.node[element];
  for (int axis = 0; axis < 3; axis++) {
    const int bit = 1 << axis;
    vec3 slope = {0};
    for (int low = 0; low < 8; low++)
      if (corner == MIDDLE ? !(low & bit) : low == (corner & ~bit))
        slope = add3(slope, sub3(from_doubles(self->displacement + 3 * (int64_t)node[low | bit]),
                                 from_doubles(self->displacement + 3 * (int64_t)node[low])));
    slope = to_world_axes(&self->model->base, scale3(corner == MIDDLE ? 0.25 : 1, slope));
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        g[i][j] += slope.at[i] * self->gradient_of[axis].at[j];
  }
}

static inline tensor strain_from(const solution *self, double g[3][3]) {
  return self->model->base.corotational ? corotated_strain(g, 3) : linear_strain(g);
}

static inline tensor strain_in(const solution *self, int32_t element, int corner) {
  double g[3][3] = {{0}};
  add_gradient(self, element, corner, g);
  return strain_from(self, g);
}

static void add_corner_strains(const voxel_level *level, const void *source, void *target,
                               int32_t first, int32_t end) {
  const solution *self = source;
  for (int32_t element = first;
       element < end && !is_stopped(self->ctx, element, level->element_count); element++) {
    const double weight = self->model->base.stiffness[element],
                 fill = fill_of(self->model, element);
    const material own = material_of_element(self, element);
    for (int corner = 0; corner < 8; corner++) {
      node_strain *at = (node_strain *)target + level->node[element][corner];
      add_tensor(&at->sum, weight, strain_in(self, element, corner));
      at->solid = (material){at->solid.lambda + fill * own.lambda, at->solid.mu + fill * own.mu};
      at->weight += weight;
      at->fill += fill;
    }
  }
}

static void store_blend(const solution *self, const int32_t *nodes, const double *shape, int count,
                        int64_t index, const arete_fields *fields) {
  tensor strain = {{0}};
  vec3 moved = {0};
  material solid = {0};
  for (int i = 0; i < count; i++) {
    const node_strain *at = &self->at_nodes[nodes[i]];
    add_tensor(&strain, shape[i] / at->weight, at->sum);
    solid.lambda += shape[i] * at->solid.lambda / at->fill;
    solid.mu += shape[i] * at->solid.mu / at->fill;
    moved = add_scaled3(moved, shape[i], displacement_of(self, nodes[i]));
  }
  to_doubles(fields->displacement + 3 * index, moved);
  store_strain(solid, strain, index, fields);
}

static void store_node(const solution *self, int32_t node, int64_t index,
                       const arete_fields *fields) {
  store_blend(self, &node, &(double){1}, 1, index, fields);
}

static bool recover_on_image(context *ctx, const solution *self, int extra,
                             arete_elasticity_result *result) {
  const voxel_level *level = &self->model->level;
  const arete_extent points = widened(self->model->window, 0, extra);
  const int64_t count = extent_count(&points);
  result->solid = NEW_ZEROED(ctx, uint8_t, count);
  if (!result->solid || !allocate_fields(ctx, count, true, &result->fields))
    return false;
  const int32_t items = extra ? level->node_count : level->element_count;
  PARALLEL_FOR(ctx)
  for (int32_t item = 0; item < items; item++) {
    if (is_stopped(ctx, item, items))
      continue;
    const int32_t *place = extra ? self->model->node_place[item] : level->cell[item];
    const int64_t index = place_in(&points, place[0], place[1], place[2]);
    result->solid[index] = 1;
    if (extra) {
      store_node(self, item, index, &result->fields);
      continue;
    }
    vec3 sum = {0};
    for (int corner = 0; corner < 8; corner++)
      sum = add3(sum, from_doubles(self->displacement + 3 * (int64_t)level->node[item][corner]));
    to_doubles(result->fields.displacement + 3 * index,
               to_world_axes(&self->model->base, scale3(0.125, sum)));
    store_strain(material_of_element(self, item), strain_in(self, item, MIDDLE), index,
                 &result->fields);
  }
  return !failed(ctx);
}

static bool recover_on_points(context *ctx, const solution *self, const arete_points *points,
                              double scale, arete_elasticity_result *result) {
  if (!allocate_fields(ctx, points->count, true, &result->fields))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < points->count; point++) {
    if (is_stopped(ctx, point, points->count))
      continue;
    const location at =
        locate(self->model, world_to_grid(&self->model->grid, point_at(points, point)));
    if (at.element >= 0)
      store_blend(self, at.node, at.shape, 8, point, &result->fields);
  }
  if (failed(ctx))
    return false;
  for (int index = 0; index < FIELD_COUNT; index++) {
    const field_array next = field_at(&result->fields, index);
    sum_values_over_ranks(ctx, *next.array, next.type, next.width * points->count);
  }
  return move_points(ctx, points, scale, result);
}

static bool recover_on_elements(context *ctx, const solution *self,
                                const applied_conditions *applied, double scale,
                                arete_element_mesh *mesh) {
  const voxel_model *model = self->model;
  const voxel_level *level = &model->level;
  mesh->points = NEW(ctx, double, 3 * (int64_t)level->node_count);
  mesh->condition_id = NEW(ctx, int32_t, level->node_count);
  mesh->connectivity = NEW(ctx, int64_t, 8 * (int64_t)level->element_count);
  if (!allocate_fields(ctx, level->node_count, true, &mesh->at_nodes) ||
      !allocate_fields(ctx, level->element_count, false, &mesh->at_elements))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t node = 0; node < level->node_count; node++) {
    if (is_stopped(ctx, node, level->node_count))
      continue;
    mesh->condition_id[node] = condition_at(&model->base, applied, node);
    store_node(self, node, node, &mesh->at_nodes);
    to_doubles(mesh->points + 3 * (int64_t)node,
               add_scaled3(grid_to_world(&model->grid, place_of(model->node_place[node])), scale,
                           displacement_of(self, node)));
  }
  static const int vtk_order[8] = {0, 1, 3, 2, 4, 5, 7, 6};
  const int mirrored =
      dot3(cross3(model->base.axis[0], model->base.axis[1]), model->base.axis[2]) < 0;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++) {
    if (is_stopped(ctx, element, level->element_count))
      continue;
    for (int k = 0; k < 8; k++)
      mesh->connectivity[8 * (int64_t)element + k] = level->node[element][vtk_order[k] ^ mirrored];
    store_strain(material_of_element(self, element), strain_in(self, element, MIDDLE), element,
                 &mesh->at_elements);
  }
  return !failed(ctx);
}

/* A cell that the solid barely grazes says little about its stress, so the peak is taken from
 * those that are at least half as full as the fullest. */
static bool summarise(context *ctx, const solution *self, arete_elasticity_result *result) {
  const voxel_model *model = self->model;
  const voxel_level *level = &model->level;
  const int64_t block_count = divide_up(level->element_count, ELEMENTS_PER_BLOCK);
  summary *blocks = NEW(ctx, summary, block_count);
  if (!blocks)
    return false;
  double fullest = 0;
  for (int32_t element = 0; element < level->element_count && fullest < 1; element++)
    fullest = greater(fullest, fill_of(model, element));
  fullest = reduced(ctx, fullest, ARETE_MAXIMUM);
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < block_count; block++) {
    if (!keep_going(ctx, (double)block / (double)block_count))
      continue;
    summary own = {.peak = -1};
    for (int32_t element = (int32_t)block * ELEMENTS_PER_BLOCK;
         element < min64(level->element_count, (block + 1) * ELEMENTS_PER_BLOCK); element++) {
      double g[3][3] = {{0}};
      add_gradient(self, element, MIDDLE, g);
      const double stress = von_mises(
                       stress_of(material_of_element(self, element), strain_from(self, g))),
                   fill = fill_of(model, element);
      own.volume += fill;
      own.turned_volume += turns_far(g) ? fill : 0;
      if (stress > own.peak && fill >= fullest / 2) {
        own.peak = stress;
        own.peak_position =
            grid_to_world(&model->grid, add3(place_of(level->cell[element]), make3(0.5, 0.5, 0.5)));
      }
    }
    own.volume *= cell_volume(model);
    own.turned_volume *= cell_volume(model);
    blocks[block] = own;
  }
  return !failed(ctx) && report_summary(ctx, blocks, block_count, model->base.corotational, result);
}

static void find_bounds(context *ctx, const voxel_model *model, double solid_bounds[6]) {
  bounds box = empty_bounds();
  for (int32_t node = 0; node < model->level.node_count; node++)
    include_point(&box, grid_to_world(&model->grid, place_of(model->node_place[node])));
  store_bounds(bounds_over_ranks(ctx, box), solid_bounds);
}

static bool recover_on_surface(context *ctx, const solution *self, const arete_surface *surface,
                               const arete_elasticity_options *options,
                               arete_elasticity_result *result) {
  const vec3 h = self->model->level.spacing;
  subdivided_surface fine;
  if (!options->subdivide_surface)
    return recover_on_points(ctx, self, &surface->points, options->displacement_scale, result);
  if (!subdivide_surface(ctx, surface, 1.5 * self->model->base.unit * h.at[largest_axis(h)], &fine))
    return false;
  result->subdivision =
      (arete_subdivision){fine.source_cells.count, fine.corners.items, fine.source_cells.items,
                          fine.midpoint_ends.count / 2, fine.midpoint_ends.items};
  return recover_on_points(
      ctx, self, &(arete_points){fine.positions.items, ARETE_FLOAT64, fine.positions.count},
      options->displacement_scale, result);
}

bool recover_on_voxels(context *ctx, const solid_model *base, const arete_solid *solid,
                       const arete_elasticity_options *options, const applied_conditions *applied,
                       const double *displacement, arete_elasticity_result *result) {
  const voxel_model *model = (const voxel_model *)base;
  solution self = {.ctx = ctx, .model = model, .displacement = displacement};
  for (int axis = 0; axis < 3; axis++)
    self.gradient_of[axis] = scale3(1 / grid_spacing(&model->grid, axis), model->base.axis[axis]);
  begin_stage(ctx, 0.9, 0.93);
  if (solid->surface || solid->fields_at_corners || options->compute_elements) {
    self.at_nodes = NEW_ZEROED(ctx, node_strain, model->level.node_count);
    if (!self.at_nodes)
      return false;
    for_each_chunk(ctx, &model->level, add_corner_strains, &self, self.at_nodes);
    if (failed(ctx))
      return false;
    reduce_shared(ctx, nodes_in(base->halo), self.at_nodes, ARETE_FLOAT64,
                  sizeof(node_strain) / sizeof(double), ARETE_SUM);
  }
  find_bounds(ctx, model, result->solid_bounds);
  const double scale = options->displacement_scale;
  begin_stage(ctx, 0.93, 0.94);
  if (!summarise(ctx, &self, result))
    return false;
  begin_stage(ctx, 0.94, 0.97);
  if (options->compute_elements &&
      !recover_on_elements(ctx, &self, applied, scale, &result->elements))
    return false;
  begin_stage(ctx, 0.97, 1);
  const bool recovered = solid->surface
                             ? recover_on_surface(ctx, &self, solid->surface, options, result)
                             : recover_on_image(ctx, &self, solid->fields_at_corners, result);
  release(ctx, self.at_nodes);
  return recovered;
}
