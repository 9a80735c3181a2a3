#include "Homogenization/boundaries.h"
#include "Homogenization/periods.h"

/* Pahr and Zysset's conditions (2008) are the symmetries of a sample that is mirrored at its faces.
 * A face holds its normal, unless the mirror reverses the strain: then it holds the other two. */
static int axes_held_on_face(const specimen *self, int strain, int normal) {
  const bool reversed = (first_axis_of(strain) == normal) != (second_axis_of(strain) == normal);
  if (self->boundary == ARETE_STIFFNESS_DISPLACEMENT ||
      (self->edges_follow && self->space->grid.size[normal] > 1))
    return 7;
  return reversed ? 7 ^ 1 << normal : 1 << normal;
}

static void hold_faces(context *ctx, const specimen *self, int strain, uint8_t *axes) {
  FOR_EACH_ITEM (ctx, self->space->level.node_count, node)
    for (int normal = 0; normal < 3; normal++) {
      const int32_t at = self->space->node_place[node][normal];
      if (at == self->box.lower[normal] || at == self->box.upper[normal])
        axes[node] |= (uint8_t)axes_held_on_face(self, strain, normal);
    }
}

bool constrain_fluctuation(context *ctx, const specimen *self, int strain, constraints *fixed) {
  const fem_space *space = &self->space->base;
  /* No unknown belongs to a condition. */
  const dirichlet_marks none = {.axes = NEW_ZEROED(ctx, uint8_t, space->elements.node_count)};
  *fixed = (constraints){.axes = NEW_ZEROED(ctx, uint8_t, space->elements.node_count)};
  if (failed(ctx))
    return false;
  if (self->boundary == ARETE_STIFFNESS_PERIODIC)
    return pin_periodic_bodies(ctx, self, fixed->axes) &&
           list_constraints(ctx, space, &none, fixed);
  hold_faces(ctx, self, strain, fixed->axes);
  rigid_modes modes = {0};
  /* A face that holds all axes leaves no part free. */
  return list_constraints(ctx, space, &none, fixed) &&
         (self->boundary == ARETE_STIFFNESS_DISPLACEMENT ||
          (pin_rigid_modes(ctx, space, self->part_of, self->part_count, fixed, &modes) &&
           list_constraints(ctx, space, &none, fixed)));
}
