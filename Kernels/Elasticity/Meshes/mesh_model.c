#include "Core/memory.h"
#include "Elasticity/Meshes/device_mesh.h"
#include "Elasticity/Meshes/element.h"
#include "Elasticity/Meshes/mesh_conditions.h"
#include "Elasticity/Meshes/mesh_multigrid.h"
#include "Elasticity/Meshes/mesh_recovery.h"
#include "Elasticity/Meshes/read_mesh.h"
#include "Elasticity/Quads/quad_level.h"

enum { MOST_REFINEMENTS = 14, MOST_SLOTS = 2000000000 };

/* A bit for each, of all ranks. */
static unsigned kinds_in(context *ctx, const mesh_level *level) {
  bool present[KIND_COUNT] = {0};
  unsigned kinds = 0;
  for (int32_t index = 0; index < level->elements.count; index++)
    present[level->kind[index]] = true;
  mark_over_ranks(ctx, present, KIND_COUNT);
  for (int kind = 0; kind < KIND_COUNT; kind++)
    kinds |= (unsigned)present[kind] << kind;
  return kinds;
}

static unsigned linear_kinds(const cell_type *types) {
  unsigned kinds = 0;
  for (int kind = 0; kind < KIND_COUNT; kind++)
    kinds |= 1U << types[kind].linear->kind;
  return kinds;
}

static bool has_quads_only(context *ctx, const mesh_model *self) {
  return self->refinements > 0 && !self->upgrade && !self->base.corotational &&
         kinds_in(ctx, &self->levels[self->input_level]) == 1U << QUADRILATERAL_4;
}

static bool has_stretched_quads(const mesh_level *level) {
  const double least_stretch = 24;
  bool stretched = false;
  for (int32_t index = 0; index < level->elements.count; index++) {
    const int32_t *node = nodes_of(&level->elements, index);
    const vec3 *x = level->position;
    const double stretch = distance3(add3(x[node[0]], x[node[1]]), add3(x[node[2]], x[node[3]])) /
                           distance3(add3(x[node[1]], x[node[2]]), add3(x[node[3]], x[node[0]]));
    stretched |= greater(stretch, 1 / stretch) >= least_stretch;
  }
  return stretched;
}

/* A stored matrix takes most: nearly a block for each pair of an element's nodes, of which linear
 * elements share many. */
static bool require_room(context *ctx, const mesh_model *self) {
  const mesh_level *level = &self->levels[0];
  const int width = self->base.width;
  double slots = 0, bytes = 0;
  for (int32_t index = 0; index < level->elements.count; index++) {
    const cell_type *type = &self->types[level->kind[index]];
    const double n = (type + (self->upgrade && type == type->linear))->node_count;
    slots = greater(slots, n);
    bytes +=
        n * n * (type->kind == TETRAHEDRON_4 && !self->upgrade ? 0.2 : 0.5) * 24 * width * width;
  }
  const double children = ldexp(1, width * self->refinements),
               count = children * level->elements.count;
  const char *remedy = self->refinements > 0 ? "Lower Refinements." : "Use a coarser mesh.";
  if (count * greater(slots, 8) > MOST_SLOTS)
    return fail(ctx, ARETE_TOO_LARGE, "The mesh would have %.3g elements; the limit is %.3g. %s",
                count, MOST_SLOTS / greater(slots, 8), remedy);
  return require_memory(ctx, self->stores_matrices ? children * bytes : 380 * count, remedy);
}

static bool add_level(context *ctx, mesh_model *self, bool upgrade) {
  mesh_level *fine = &self->levels[self->level_count++];
  return (upgrade ? upgrade_level : refine_level)(ctx, self->types, fine - 1, fine);
}

/* Linear cells beside quadratic ones are upgraded at once, or the mesh would have gaps. */
static bool derive_levels(context *ctx, mesh_model *self) {
  const unsigned kinds = kinds_in(ctx, &self->levels[0]),
                 linear = kinds & linear_kinds(self->types);
  self->input_level = kinds != linear;
  self->level_count = 1 + self->input_level;
  if (self->input_level) {
    self->levels[1] = self->levels[0];
    if (!find_corner_level(ctx, self->types, &self->levels[1], &self->levels[0]) ||
        (linear && !add_level(ctx, self, true)))
      return false;
  }
  for (int i = 0; i < self->refinements; i++)
    if (!add_level(ctx, self, false))
      return false;
  return kinds != linear || !self->upgrade || add_level(ctx, self, true);
}

/* From the first level alone, once its cells are connected. */
static bool complete(context *ctx, const arete_solid *solid, mesh_model *self) {
  solid_model *base = &self->base;
  if (!derive_levels(ctx, self))
    return false;
  const mesh_level *finest = finest_level(self);
  base->elements = finest->elements;
  base->halo = finest->halo;
  base->stiffness = NEW_ZEROED(ctx, float, padded_count(base->elements.count));
  if (solid->body_forces.data && solid->body_forces_at_points)
    base->body_forces = values_on_nodes(ctx, self, solid->mesh, &solid->body_forces, 3);
  if (failed(ctx) || !colour_chunks(ctx, &base->elements, &self->chunks))
    return false;
  for (int32_t index = 0; index < base->elements.count; index++)
    base->stiffness[index] = 1;
  base->extent = empty_bounds();
  for (int32_t node = 0; node < base->elements.node_count; node++)
    include_point(&base->extent, finest->position[node]);
  base->extent = bounds_over_ranks(ctx, base->extent);
  return self->input_level == 0 || self->refinements == 0 ||
         check_twists(ctx, solid->mesh, self, finest);
}

static vec3 position(const solid_model *model, int32_t node) {
  return finest_level(mesh_of(model))->position[node];
}

static int64_t source(const solid_model *model, int32_t index) {
  return mesh_of(model)->roots[finest_level(mesh_of(model))->root[index]].cell;
}

static int64_t name_source(const solid_model *model, int32_t index) {
  const int64_t *ids = mesh_of(model)->cell_ids;
  return ids ? ids[source(model, index)] : source(model, index);
}

static void for_each_run(context *ctx, const solid_model *model, run_function *work,
                         const void *given, void *target) {
  for_each_coloured(ctx, &mesh_of(model)->chunks, work, given, target);
}

static int32_t *number_parts(context *ctx, const solid_model *model, int32_t *count) {
  const mesh_model *self = mesh_of(model);
  int32_t *part = NEW(ctx, int32_t, model->elements.count);
  for (int32_t index = 0; part && index < model->elements.count; index++)
    part[index] = self->roots[finest_level(self)->root[index]].part;
  *count = self->part_count;
  return part;
}

static bool keep_parts(context *ctx, const arete_solid *solid, solid_model *model,
                       const int32_t *part, const bool *kept) {
  (void)part;
  mesh_model *self = (mesh_model *)model;
  for (int level = 0; level < self->level_count; level++)
    if (level != self->input_level)
      release_level(ctx, &self->levels[level]);
  self->levels[0] = self->levels[self->input_level];
  RELEASE(ctx, model->stiffness, model->body_forces, self->chunks.by_colour.start,
          self->chunks.by_colour.items);
  return compact_input_level(ctx, solid->mesh->points.count, kept, self) &&
         connect_cells(ctx, solid->mesh, self, NULL) && complete(ctx, solid, self);
}

static bool finish(context *ctx, solid_model *model) {
  mesh_model *self = (mesh_model *)model;
  if (!model->corotational)
    return self->stores_matrices || describe_quad_levels(ctx, self);
  self->rotations = allocate_filled(ctx, model->elements.count, sizeof *self->rotations, 0);
  for (int64_t i = 0; self->rotations && i < 3 * (int64_t)model->elements.count; i++)
    self->rotations[i / 3][i % 3][i % 3] = 1;
  return self->rotations;
}

static void apply_stiffness(context *ctx, const solid_model *model, vector u, vector force) {
  const mesh_model *self = mesh_of(model);
  vector_zero(ctx, force);
  if (u.device)
    device_mesh_stiffness(ctx, self, u, force);
  else if (self->quads)
    add_quad_level_forces(ctx, &self->quads[self->level_count - 1], u, force);
  else
    add_element_forces(ctx, self, u, force.data);
}

static void turned_forces(context *ctx, solid_model *model, const force_blend *blend,
                          vector force) {
  ((mesh_model *)model)->turned_by = blend->now.data;
  vector_zero(ctx, force);
  if (force.device)
    device_mesh_turned_forces(ctx, mesh_of(model), blend, force);
  else
    add_turned_element_forces(ctx, mesh_of(model), blend, force.data);
}

static void compute_blocks(const void *model, int32_t index, double *blocks) {
  const mesh_model *self = model;
  const element_shape cell = element_in_level(self, finest_level(self), index);
  element_stiffness(&cell, lame_constants(&self->base, index),
                    self->rotations ? self->rotations[index] : NULL, blocks);
}

static element_matrices matrices(const solid_model *model) {
  return (element_matrices){model->elements, model->width, compute_blocks, model, NULL, NULL};
}

static const model_methods methods = {.position = position,
                                      .source = source,
                                      .name_source = name_source,
                                      .share_volume = share_element_volume,
                                      .for_each_run = for_each_run,
                                      .number_parts = number_parts,
                                      .keep_parts = keep_parts,
                                      .prepare_selector = prepare_mesh_selector,
                                      .visit_support = visit_mesh_support,
                                      .visit_load = visit_mesh_load,
                                      .finish = finish,
                                      .apply_stiffness = apply_stiffness,
                                      .turned_forces = turned_forces,
                                      .matrices = matrices,
                                      .offer_operator = offer_mesh_operator,
                                      .build_multigrid = build_mesh_multigrid,
                                      .recover = recover_on_mesh};

static bool check_mesh_options(context *ctx, const arete_elasticity_options *options) {
  return check_choice(ctx, "ElementOrder", options->element_order, ARETE_ORDER_QUADRATIC) &&
         check_choice(ctx, "PlaneModel", options->plane_model, ARETE_PLANE_STRAIN) &&
         ((options->refinements >= 0 && options->refinements <= MOST_REFINEMENTS) ||
          refuse(ctx, "Refinements is %d. Use 0 to %d.", options->refinements, MOST_REFINEMENTS));
}

solid_model *build_mesh_model(context *ctx, const arete_solid *solid,
                              const arete_elasticity_options *options) {
  const arete_mesh *mesh = solid->mesh;
  mesh_model *self = check_mesh_options(ctx, options) ? NEW_ZEROED(ctx, mesh_model, 1) : NULL;
  if (!self || !(self->types = tabulate_cell_types(ctx)) || !read_cells(ctx, mesh, self))
    return NULL;
  self->base.methods = &methods;
  self->base.corotational = options->model == ARETE_COROTATIONAL;
  self->base.plane_stress = self->base.width == 2 && options->plane_model == ARETE_PLANE_STRESS;
  self->base.has_device_forces =
      self->base.corotational && !assembles_finest(options) && !ctx->ranks;
  self->cell_ids = mesh->cell_ids;
  self->refinements = options->refinements;
  self->upgrade = options->element_order == ARETE_ORDER_QUADRATIC;
  const bool quads_only = has_quads_only(ctx, self);
  if (options->method == ARETE_BLOCK_MULTIGRID_BICGSTAB && !quads_only) {
    record_error(ctx, ARETE_BAD_INPUT,
                 "Block Multigrid BiCGStab needs linear quadrilaterals, and there are other "
                 "elements. Set Solver to Automatic.");
    return NULL;
  }
  self->stores_matrices =
      !quads_only || options->smoother == ARETE_SMOOTHER_GAUSS_SEIDEL || assembles_finest(options);
  if (!require_room(ctx, self) || !place_model(ctx, mesh, self) ||
      !compact_input_level(ctx, mesh->points.count, NULL, self) ||
      !check_cells_of_model(ctx, mesh, self) || !complete(ctx, solid, self))
    return NULL;
  self->base.stretched_patches = !self->stores_matrices && self->refinements >= 4 &&
                                 on_any_rank(ctx, has_stretched_quads(&self->levels[0]));
  if (self->base.width == 3 && kinds_in(ctx, finest_level(self)) >> TETRAHEDRON_4 & 1)
    warn(ctx,
         "Linear tetrahedra are too stiff in bending, and their stress is coarse. For figures to "
         "rely on, set ElementOrder to Quadratic.");
  return keep_going(ctx, 1) ? &self->base : NULL;
}
