/* The operator on refined quadrilaterals. The levels are nested, so each one's own stiffness is the
 * Galerkin operator, but for the constraints. From the input's mesh down, matrices are stored. */
#include "Fem/Meshes/Feast/patch_smoother.h"
#include "Fem/Meshes/Operator/mesh_operator.h"
#include "Fem/Meshes/Quads/quad_level.h"

typedef struct quad_operator {
  fem_operator base;
  quad_level level[MOST_MESH_LEVELS], *finest;
  assembly first; /* on the input's mesh */
  galerkin_levels below;
} quad_operator;

static void restrict_level(context *ctx, const void *level, vector fine, vector coarse) {
  const quad_level *self = level;
  interpolate_pairs(ctx, &self->to_coarser, fine, coarse, false);
  clear_quad_constraints(ctx, self - 1, coarse);
}

static void prolong_level(context *ctx, const void *level, vector coarse, vector fine) {
  const quad_level *self = level;
  interpolate_pairs(ctx, &self->mesh->from_coarser, coarse, fine, true);
  clear_quad_constraints(ctx, self, fine);
}

static bool constrain_coarser(context *ctx, const quad_level *fine, constraints *coarse) {
  const int32_t count = fine->mesh->from_coarser.columns;
  *coarse = (constraints){NEW(ctx, uint8_t, count),
                          .unknown = NEW(ctx, int64_t, fine->constraints.count)};
  for (int32_t node = 0; !failed(ctx) && node < count; node++) {
    coarse->axes[node] = fine->constraints.axes[fine->mesh->node_of_coarser[node]];
    for (int axis = 0; axis < 2; axis++)
      if (coarse->axes[node] >> axis & 1)
        coarse->unknown[coarse->count++] = 2 * (int64_t)node + axis;
  }
  return !failed(ctx);
}

/* Masses are lumped. A constraint that no coarse node stands for acts on its neighbours as a
 * spring.
 */
static bool lump_coarser(context *ctx, const quad_level *fine, vector diagonal,
                         quad_level *coarse) {
  const interpolation *p = &fine->mesh->from_coarser;
  vector *mass_diagonal = &coarse->mass_diagonal[DOUBLE];
  if (fine->mass_diagonal[DOUBLE].data &&
      (*mass_diagonal = new_vector(ctx, unknowns_of(coarse), DOUBLE)).data)
    interpolate_pairs(ctx, &fine->to_coarser, fine->mass_diagonal[DOUBLE], *mass_diagonal, false);
  for (const int64_t *constrained = fine->constraints.unknown;
       !failed(ctx) && constrained < fine->constraints.unknown + fine->constraints.count;
       constrained++)
    for (int32_t at = p->start[*constrained / 2]; at < p->start[*constrained / 2 + 1]; at++) {
      if (coarse->constraints.axes[p->column[at]] >> *constrained % 2 & 1)
        continue;
      if (!mass_diagonal->data &&
          !(*mass_diagonal = new_vector(ctx, unknowns_of(coarse), DOUBLE)).data)
        return false;
      ((double *)mass_diagonal->data)[2 * (int64_t)p->column[at] + *constrained % 2] +=
          p->weight[at] * read_entry(diagonal, *constrained);
    }
  return !failed(ctx);
}

static bool add_level(context *ctx, quad_level *self, const multigrid_options *options,
                      multigrid_level *level) {
  const precision inner = options->precision;
  if ((!self->numbers[inner].data && !store_quad_numbers(ctx, self, inner)) ||
      !transpose_interpolation(ctx, &self->mesh->from_coarser, &self->to_coarser))
    return false;
  const vector diagonal = quad_diagonal(ctx, self, inner);
  if (self->mass_diagonal[DOUBLE].data && inner == SINGLE &&
      (self->mass_diagonal[SINGLE] = new_vector(ctx, diagonal.size, SINGLE)).data)
    vector_narrow(ctx, 1, self->mass_diagonal[DOUBLE], self->mass_diagonal[SINGLE]);
  if (failed(ctx) || !constrain_coarser(ctx, self, &self[-1].constraints) ||
      !lump_coarser(ctx, self, diagonal, self - 1))
    return false;
  if (self->mass_diagonal[inner].data)
    vector_combine(ctx, 1, self->mass_diagonal[inner], 1, diagonal);
  sum_shared(ctx, self->mesh->halo, diagonal);
  *level = (multigrid_level){.size = diagonal.size,
                             .halo = self->mesh->halo,
                             .matrix = quad_matrix(self),
                             .inverse_diagonal = diagonal,
                             .restriction = {restrict_level, self},
                             .prolongation = {prolong_level, self},
                             .smoothing_steps = 3,
                             .smoothing_range = 12};
  if (options->on_device && level->size >= FEWEST_DEVICE_UNKNOWNS) {
    upload_quads(ctx, self, true, inner);
    upload_quads(ctx, self - 1, false, inner);
  }
  const mesh_space *mesh = mesh_of(self->a->space);
  if (options->patches)
    return (self->patches =
                new_patch_smoother(ctx,
                                   &(patched_level){self->mesh, mesh->levels[0].elements.count,
                                                    (int)(self->mesh - mesh->levels),
                                                    quad_matrices(self), &self->constraints},
                                   options, level));
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < diagonal.size; i++)
    write_entry(diagonal, i, 1 / read_entry(diagonal, i));
  clear_constrained(ctx, &self->constraints, diagonal);
  return keep_going(ctx, 0.5);
}

static bool describe_level(context *ctx, void *source, const multigrid_options *options, int depth,
                           multigrid_level *level) {
  quad_operator *self = source;
  if (depth < self->finest - self->level)
    return add_level(ctx, self->finest - depth, options, level);
  if (depth == self->finest - self->level) {
    const element_matrices elements = quad_matrices(self->level);
    if (!assemble_elements(ctx, &elements, &self->first) ||
        !move_diagonal_to_owners(ctx, self->level->mesh->halo, &self->first.matrix))
      return false;
    begin_galerkin_levels(ctx, &self->base, 0, &self->first.matrix, &self->below);
  }
  return describe_galerkin_level(ctx, &self->below, options, depth, level);
}

/* What an earlier choice of solver made on the host. */
static void release_quad_level(context *ctx, const quad_level *level) {
  RELEASE(ctx, level->numbers[SINGLE].data, level->numbers[DOUBLE].data, level->to_coarser.start,
          level->to_coarser.column, level->to_coarser.weight);
  release_patch_smoother(ctx, level->patches);
  if (level->halvings > 0)
    RELEASE(ctx, level->mass_diagonal[DOUBLE].data, level->constraints.axes,
            level->constraints.unknown, level->chunks.by_colour.start,
            level->chunks.by_colour.items);
}

static bool prepare(context *ctx, fem_operator *base) {
  quad_operator *self = (quad_operator *)base;
  const mesh_space *mesh = mesh_of(base->space);
  quad_level *finest = self->finest = &self->level[mesh->level_count - 1];
  for (quad_level *level = self->level; level <= finest; level++) {
    release_quad_level(ctx, level);
    *level = (quad_level){base, &mesh->levels[level - self->level], (int)(finest - level),
                          .chunks = mesh->chunks};
    if (level < finest)
      colour_chunks(ctx, &level->mesh->elements, &level->chunks);
  }
  finest->constraints = *base->constraints;
  finest->mass_diagonal[DOUBLE] = base->mass_diagonal;
  base->matrix = quad_matrix(finest);
  base->magnitudes = quad_magnitudes(finest);
  if (base->use.on_device && !failed(ctx))
    upload_quads(ctx, finest, true, DOUBLE);
  return !failed(ctx);
}

static void multiply(context *ctx, const fem_operator *base, vector u, vector force) {
  vector_zero(ctx, force);
  add_quad_level_forces(ctx, ((const quad_operator *)base)->finest, u, force);
}

const operator_methods quad_operator_methods = {sizeof(quad_operator), prepare, multiply,
                                                .describe_level = describe_level};
