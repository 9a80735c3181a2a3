/* The levels are nested, so each one's own stiffness is the Galerkin operator, but for the
 * supports. */
#include "Elasticity/Quads/quad_multigrid.h"
#include "Core/memory.h"
#include "Elasticity/Quads/patch_smoother.h"
#include "Linear/shared_blocks.h"

static void restrict_level(context *ctx, const void *level, vector fine, vector coarse) {
  const quad_level *self = level;
  interpolate_pairs(ctx, &self->to_coarser, fine, coarse, false);
  clear_quad_held(ctx, self - 1, coarse);
}

static void prolong_level(context *ctx, const void *level, vector coarse, vector fine) {
  const quad_level *self = level;
  interpolate_pairs(ctx, &self->mesh->from_coarser, coarse, fine, true);
  clear_quad_held(ctx, self, fine);
}

static bool hold_coarser(context *ctx, const quad_level *fine, quad_level *coarse) {
  const int32_t count = coarse->mesh->elements.node_count;
  coarse->held_axes = NEW(ctx, uint8_t, count);
  coarse->held = NEW(ctx, int64_t, fine->held_count);
  for (int32_t node = 0; !failed(ctx) && node < count; node++) {
    coarse->held_axes[node] = fine->held_axes[fine->mesh->node_of_coarser[node]];
    for (int axis = 0; axis < 2; axis++)
      if (coarse->held_axes[node] >> axis & 1)
        coarse->held[coarse->held_count++] = 2 * (int64_t)node + axis;
  }
  return !failed(ctx);
}

/* Masses are lumped. A support that no coarse node stands for acts on its neighbours as a spring.
 */
static bool shift_coarser(context *ctx, const quad_level *fine, vector diagonal,
                          quad_level *coarse) {
  const interpolation *p = &fine->mesh->from_coarser;
  vector *shift = &coarse->shift[DOUBLE];
  if (fine->shift[DOUBLE].data && (*shift = new_vector(ctx, unknowns_of(coarse), DOUBLE)).data)
    interpolate_pairs(ctx, &fine->to_coarser, fine->shift[DOUBLE], *shift, false);
  for (const int64_t *held = fine->held; !failed(ctx) && held < fine->held + fine->held_count;
       held++)
    for (int32_t at = p->start[*held / 2]; at < p->start[*held / 2 + 1]; at++) {
      if (coarse->held_axes[p->column[at]] >> *held % 2 & 1)
        continue;
      if (!shift->data && !(*shift = new_vector(ctx, unknowns_of(coarse), DOUBLE)).data)
        return false;
      ((double *)shift->data)[2 * (int64_t)p->column[at] + *held % 2] +=
          p->weight[at] * read_entry(diagonal, *held);
    }
  return !failed(ctx);
}

static bool add_level(context *ctx, quad_level *self, bool patches, solver *owner) {
  const precision inner = owner->system.inner;
  multigrid_level *level = &owner->multigrid.levels[self->halvings];
  if (!store_quad_numbers(ctx, self, inner) ||
      !transpose_interpolation(ctx, &self->mesh->from_coarser, &self->to_coarser))
    return false;
  const vector diagonal = quad_diagonal(ctx, self, inner);
  if (self->shift[DOUBLE].data && inner == SINGLE &&
      (self->shift[SINGLE] = new_vector(ctx, diagonal.size, SINGLE)).data)
    vector_narrow(ctx, 1, self->shift[DOUBLE], self->shift[SINGLE]);
  if (failed(ctx) || !hold_coarser(ctx, self, self - 1) ||
      !shift_coarser(ctx, self, diagonal, self - 1))
    return false;
  if (self->shift[inner].data)
    vector_combine(ctx, 1, self->shift[inner], 1, diagonal);
  sum_shared(ctx, self->mesh->halo, diagonal);
  *level = (multigrid_level){.size = diagonal.size,
                             .halo = self->mesh->halo,
                             .matrix = quad_stiffness(self),
                             .inverse_diagonal = diagonal,
                             .restriction = {restrict_level, self},
                             .prolongation = {prolong_level, self},
                             .smoothing_steps = 3,
                             .smoothing_range = 12};
  if (patches)
    return use_patch_smoother(ctx, self, owner->options, level);
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < diagonal.size; i++)
    write_entry(diagonal, i, 1 / read_entry(diagonal, i));
  clear_held(self->held, self->held_count, diagonal);
  return keep_going(ctx, 0.5);
}

bool add_quad_levels(context *ctx, const mesh_model *model, solver *owner) {
  for (int index = model->level_count - 1; index > 0; index--)
    if (!add_level(ctx, &model->quads[index], owner->system.method == BICGSTAB, owner))
      return false;
  const element_matrices source = quad_matrices(&model->quads[0]);
  return assemble_elements(ctx, &source, &owner->assembled) &&
         move_diagonal_to_owners(ctx, model->levels[0].halo, &owner->assembled.matrix);
}

bool offer_quad_operator(context *ctx, const mesh_model *model, solver *owner) {
  quad_level *finest = &model->quads[model->level_count - 1];
  finest->held_axes = owner->applied->held_axes;
  finest->held = owner->applied->held;
  finest->held_count = owner->applied->held_count;
  finest->shift[DOUBLE] = owner->shift;
  owner->system.matrix = quad_stiffness(finest);
  owner->system.magnitudes = quad_magnitudes(finest);
  return !failed(ctx);
}
