#include "Elasticity/recovery.h"
#include "Elasticity/stress.h"

enum { CENTRE = -1, ELEMENTS_PER_BLOCK = 4096 };

/* In radians. A linear model stretches what it turns so far by 2 %. */
static const double largest_small_turn = 0.2;

/* The strains that a node's elements have there, weighted by their stiffness. */
typedef struct node_strain {
  tensor sum;
  double weight, fill;
} node_strain;

typedef struct solution {
  const voxel_model *model;
  const double *displacement;
  double poisson_ratio;
  vec3 gradient_of[3]; /* of each grid coordinate */
  node_strain *at_nodes;
} solution;

static inline vec3 displacement_of(const solution *self, int32_t node) {
  return to_world_axes(self->model, from_doubles(self->displacement + 3 * (int64_t)node));
}

static inline material material_at(const solution *self, double relative_modulus) {
  return material_of(relative_modulus * self->model->modulus, self->poisson_ratio);
}

static inline material material_in(const solution *self, int32_t element) {
  return material_at(self, self->model->fill ? 1 : self->model->level.stiffness[element]);
}

/* The displacement's gradient at one of the element's corners, or at its centre. */
static inline void add_gradient(const solution *self, int32_t element, int corner, double g[3][3]) {
  const int32_t *node = self->model->level.node[element];
  for (int axis = 0; axis < 3; axis++) {
    const int bit = 1 << axis;
    vec3 slope = {0};
    for (int low = 0; low < 8; low++)
      if (corner == CENTRE ? !(low & bit) : low == (corner & ~bit))
        slope = add3(slope, sub3(from_doubles(self->displacement + 3 * (int64_t)node[low | bit]),
                                 from_doubles(self->displacement + 3 * (int64_t)node[low])));
    slope = to_world_axes(self->model, scale3(corner == CENTRE ? 0.25 : 1, slope));
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        g[i][j] += slope.at[i] * self->gradient_of[axis].at[j];
  }
}

static inline tensor symmetric_part(double g[3][3]) {
  return (tensor){{g[0][0], g[1][1], g[2][2], (g[0][1] + g[1][0]) / 2, (g[1][2] + g[2][1]) / 2,
                   (g[0][2] + g[2][0]) / 2}};
}

static inline tensor strain_in(const solution *self, int32_t element, int corner) {
  double g[3][3] = {{0}};
  add_gradient(self, element, corner, g);
  return symmetric_part(g);
}

static void add_tensor(tensor *sum, double factor, tensor term) {
  for (int i = 0; i < 6; i++)
    sum->at[i] += factor * term.at[i];
}

static void add_corner_strains(const voxel_level *level, const void *source, void *target,
                               int32_t first, int32_t end) {
  for (int32_t element = first; element < end; element++)
    for (int corner = 0; corner < 8; corner++) {
      node_strain *at = (node_strain *)target + level->node[element][corner];
      add_tensor(&at->sum, level->stiffness[element], strain_in(source, element, corner));
      at->weight += level->stiffness[element];
      at->fill += fill_of(((const solution *)source)->model, element);
    }
}

static void store_blend(const solution *self, const int32_t *nodes, const double *shape, int count,
                        int64_t index, const arete_fields *fields) {
  tensor strain = {{0}};
  vec3 moved = {0};
  double modulus = 0;
  for (int i = 0; i < count; i++) {
    add_tensor(&strain, shape[i] / self->at_nodes[nodes[i]].weight, self->at_nodes[nodes[i]].sum);
    modulus += shape[i] * self->at_nodes[nodes[i]].weight / self->at_nodes[nodes[i]].fill;
    moved = add_scaled3(moved, shape[i], displacement_of(self, nodes[i]));
  }
  to_doubles(fields->displacement + 3 * index, moved);
  store_strain(material_at(self, modulus), strain, index, fields);
}

static void store_node(const solution *self, int32_t node, int64_t index,
                       const arete_fields *fields) {
  store_blend(self, &node, &(double){1}, 1, index, fields);
}

static bool recover_on_image(context *ctx, const solution *self, int extra,
                             arete_elasticity_result *result) {
  const voxel_level *level = &self->model->level;
  const int64_t width = level->size[0] + extra, height = level->size[1] + extra;
  const int64_t count = width * height * (level->size[2] + extra);
  result->solid = NEW_ZEROED(ctx, uint8_t, count);
  if (!result->solid || !allocate_fields(ctx, count, true, &result->fields))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t item = 0; item < (extra ? level->node_count : level->element_count); item++) {
    const int32_t *place = extra ? self->model->node_place[item] : level->cell[item];
    const int64_t index = place[0] + width * (place[1] + height * place[2]);
    result->solid[index] = 1;
    if (extra) {
      store_node(self, item, index, &result->fields);
      continue;
    }
    vec3 sum = {0};
    for (int corner = 0; corner < 8; corner++)
      sum = add3(sum, from_doubles(self->displacement + 3 * (int64_t)level->node[item][corner]));
    to_doubles(result->fields.displacement + 3 * index,
               to_world_axes(self->model, scale3(0.125, sum)));
    store_strain(material_in(self, item), strain_in(self, item, CENTRE), index, &result->fields);
  }
  return true;
}

static bool recover_on_points(context *ctx, const solution *self, const arete_points *points,
                              double scale, arete_elasticity_result *result) {
  result->moved_points = NEW(ctx, double, 3 * points->count);
  if (!result->moved_points || !allocate_fields(ctx, points->count, true, &result->fields))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < points->count; point++) {
    double shape[8];
    const vec3 position = point_at(points, point);
    const int32_t element = locate(self->model, world_to_grid(&self->model->grid, position), shape);
    if (element >= 0)
      store_blend(self, self->model->level.node[element], shape, 8, point, &result->fields);
    to_doubles(result->moved_points + 3 * point,
               add_scaled3(position, scale, from_doubles(result->fields.displacement + 3 * point)));
  }
  return true;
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
    const int16_t *holder = applied->holder + 3 * (int64_t)node;
    const int64_t support = max64(holder[0], max64(holder[1], holder[2]));
    mesh->condition_id[node] = support >= 0 ? (int32_t)support : applied->last_load[node];
    store_node(self, node, node, &mesh->at_nodes);
    to_doubles(mesh->points + 3 * (int64_t)node,
               add_scaled3(grid_to_world(&model->grid, place_of(model->node_place[node])), scale,
                           displacement_of(self, node)));
  }
  static const int vtk_order[8] = {0, 1, 3, 2, 4, 5, 7, 6};
  const int mirrored = dot3(cross3(model->axis[0], model->axis[1]), model->axis[2]) < 0;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++) {
    for (int k = 0; k < 8; k++)
      mesh->connectivity[8 * (int64_t)element + k] = level->node[element][vtk_order[k] ^ mirrored];
    store_strain(material_in(self, element), strain_in(self, element, CENTRE), element,
                 &mesh->at_elements);
  }
  return true;
}

typedef struct summary {
  double volume, turned_volume, peak;
  int32_t peak_element;
} summary;

/* A cell that the solid barely grazes says little about its stress, so the peak is taken from
 * those that are at least half as full as the fullest. */
static bool summarise(context *ctx, const solution *self, arete_elasticity_result *result) {
  const voxel_model *model = self->model;
  const voxel_level *level = &model->level;
  const int64_t block_count = divide_up(level->element_count, ELEMENTS_PER_BLOCK);
  summary *blocks = NEW(ctx, summary, block_count), total = {.peak = -1};
  if (!blocks)
    return false;
  double fullest = 0;
  for (int32_t element = 0; element < level->element_count && fullest < 1; element++)
    fullest = greater(fullest, fill_of(model, element));
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < block_count; block++) {
    summary own = {.peak = -1};
    for (int32_t element = (int32_t)block * ELEMENTS_PER_BLOCK;
         element < min64(level->element_count, (block + 1) * ELEMENTS_PER_BLOCK); element++) {
      double g[3][3] = {{0}};
      add_gradient(self, element, CENTRE, g);
      const double stress = von_mises(stress_of(material_in(self, element), symmetric_part(g))),
                   fill = fill_of(model, element);
      const vec3 curl = make3(g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]);
      own.volume += fill;
      own.turned_volume += length3(curl) / 2 > largest_small_turn ? fill : 0;
      if (stress > own.peak && fill >= fullest / 2)
        own = (summary){own.volume, own.turned_volume, stress, element};
    }
    blocks[block] = own;
  }
  double turned = 0;
  for (int64_t block = 0; block < block_count; block++) {
    turned += blocks[block].turned_volume * cell_volume(model);
    result->solid_volume += blocks[block].volume * cell_volume(model);
    if (blocks[block].peak > total.peak)
      total = blocks[block];
  }
  if (!(total.peak < 1e37))
    return refuse(
        ctx,
        "The stresses are too large to store. Check the units of the loads and of YoungsModulus.");
  if (turned > 0.01 * result->solid_volume)
    warn(ctx,
         "%.0f %% of the solid turns by more than %.0f degrees, which a linear model gets wrong. "
         "Check the units of the loads and the modulus, or use smaller loads.",
         100 * turned / result->solid_volume, largest_small_turn * 180 / PI);
  result->maximum_von_mises = total.peak;
  to_doubles(result->maximum_von_mises_location,
             grid_to_world(&model->grid,
                           add3(place_of(level->cell[total.peak_element]), make3(0.5, 0.5, 0.5))));
  return true;
}

static void find_bounds(const voxel_model *model, double solid_bounds[6]) {
  bounds box = empty_bounds();
  for (int32_t node = 0; node < model->level.node_count; node++)
    include_point(&box, grid_to_world(&model->grid, place_of(model->node_place[node])));
  for (int side = 0; side < 6; side++)
    solid_bounds[side] = (side % 2 ? box.upper : box.lower).at[side / 2];
}

bool recover_fields(context *ctx, const arete_solid *solid, const arete_elasticity_options *options,
                    const voxel_model *model, const applied_conditions *applied,
                    const double *displacement, arete_elasticity_result *result) {
  solution self = {
      .model = model, .displacement = displacement, .poisson_ratio = options->poisson_ratio};
  for (int axis = 0; axis < 3; axis++)
    self.gradient_of[axis] = scale3(1 / grid_spacing(&model->grid, axis), model->axis[axis]);
  if (solid->surface || solid->fields_at_corners || options->compute_elements) {
    self.at_nodes = NEW_ZEROED(ctx, node_strain, model->level.node_count);
    if (!self.at_nodes)
      return false;
    for_each_chunk(ctx, &model->level, add_corner_strains, &self, self.at_nodes);
  }
  find_bounds(model, result->solid_bounds);
  const double scale = options->displacement_scale;
  if (!summarise(ctx, &self, result) ||
      (options->compute_elements &&
       !recover_on_elements(ctx, &self, applied, scale, &result->elements)))
    return false;
  return solid->surface ? recover_on_points(ctx, &self, &solid->surface->points, scale, result)
                        : recover_on_image(ctx, &self, solid->fields_at_corners, result);
}
