#include "Elasticity/conditions.h"

#include <inttypes.h>

/* The model's axes that a support holds, or -1 if its Axes do not run along them. */
static int axes_in_model(const solid_model *model, const arete_condition *support) {
  int held = 0;
  for (int axis = 0; axis < model->width; axis++) {
    double share = 0;
    for (int world = 0; world < 3; world++)
      share += support->axes[world] * model->axis[axis].at[world] * model->axis[axis].at[world];
    if (share > 1e-9 && share < 1 - 1e-9)
      return -1;
    held |= (share > 0.5) << axis;
  }
  return held;
}

typedef struct holding {
  const selector *where;
  applied_conditions *applied;
  int index, axes;
  int64_t selected, conflicts, invalid;
  double across, largest; /* of the values */
} holding;

void hold_node(holding *self, int32_t node, vec3 value) {
  const arete_condition *support = self->where->region.condition;
  const solid_model *model = self->where->model;
  applied_conditions *applied = self->applied;
  if (!has_values(support))
    value = support->type == ARETE_FIXED ? make3(0, 0, 0) : from_doubles(support->vector);
  for (int axis = 0; axis < 3; axis++)
    value.at[axis] = support->axes[axis] ? value.at[axis] : 0;
  value = to_model_axes(model, value);
  bool conflict = false;
  for (int axis = 0; axis < model->width; axis++)
    if (self->axes >> axis & 1) {
      const int64_t unknown = (int64_t)model->width * node + axis;
      conflict |= applied->holder[unknown] >= 0 && applied->holder[unknown] != self->index &&
                  applied->prescribed[unknown] != value.at[axis];
      applied->holder[unknown] = (int16_t)self->index;
      applied->prescribed[unknown] = value.at[axis];
    }
  applied->held_axes[node] |= (uint8_t)self->axes;
  self->selected++;
  self->conflicts += conflict && owns_node(model, node);
  self->invalid += !finite3(value);
  self->across = greater(self->across, fabs(value.z));
  self->largest = greater(self->largest, length3(value));
}

bool apply_support(context *ctx, const selector *where, int index, bool report,
                   applied_conditions *applied) {
  holding self = {.where = where,
                  .applied = applied,
                  .index = index,
                  .axes = axes_in_model(where->model, where->region.condition)};
  if (self.axes < 0)
    return refuse(ctx,
                  "The %s holds only some components, but the %s is turned against the "
                  "world's axes. Set Axes to [1, 1, 1], or apply %s first.",
                  name_condition(index).text, where->solid->image ? "image" : "mesh's plane",
                  where->solid->image ? "Resample To Image" : "Transform");
  where->model->methods->visit_support(where, &self);
  if (self.invalid > 0)
    return refuse(
        ctx, "The ValueArray of the %s is NaN or infinite in its region. Correct those values.",
        name_condition(index).text);
  if (report && total_count(ctx, self.selected) == 0)
    warn(ctx, "The %s selects no node of the solid and has no effect. Move or enlarge its region.",
         name_condition(index).text);
  if (report && (self.conflicts = total_count(ctx, self.conflicts)) > 0)
    warn(ctx,
         "The %s overrides an earlier support at %" PRId64
         " nodes. Separate their regions if that is not meant.",
         name_condition(index).text, self.conflicts);
  const double largest = reduced(ctx, self.largest, ARETE_MAXIMUM);
  return !failed(ctx) && check_in_plane(ctx, where->model, self.across, largest, NULL, index);
}
