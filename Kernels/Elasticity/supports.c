#include "Elasticity/conditions.h"

#include <inttypes.h>

/* The grid's axes that a support holds, or 0 if its Axes do not run along the grid. */
static unsigned axes_in_grid(const voxel_model *model, const arete_condition *support) {
  unsigned held = 0;
  for (int axis = 0; axis < 3; axis++) {
    double share = 0;
    for (int world = 0; world < 3; world++)
      share += support->axes[world] * model->axis[axis].at[world] * model->axis[axis].at[world];
    if (share > 1e-9 && share < 1 - 1e-9)
      return 0;
    held |= (unsigned)(share > 0.5) << axis;
  }
  return held;
}

typedef struct holding {
  int index;
  unsigned axes;
  int64_t selected, conflicts, invalid;
} holding;

static void hold_node(const selector *where, int64_t node, const point_blend *blend, holding *self,
                      applied_conditions *applied) {
  const arete_condition *support = where->region.condition;
  const vec3 given = has_values(support) ? blended_value(&support->value_array, 3, blend)
                                         : from_doubles(support->vector);
  const vec3 value =
      support->type == ARETE_FIXED ? make3(0, 0, 0) : to_grid_axes(where->model, given);
  bool conflict = false;
  for (int axis = 0; axis < 3; axis++)
    if (self->axes >> axis & 1) {
      const int64_t unknown = 3 * node + axis;
      conflict |= applied->holder[unknown] >= 0 && applied->holder[unknown] != self->index &&
                  applied->prescribed[unknown] != value.at[axis];
      applied->holder[unknown] = (int16_t)self->index;
      applied->prescribed[unknown] = value.at[axis];
    }
  applied->held_axes[node] |= (uint8_t)self->axes;
  self->selected++;
  self->conflicts += conflict;
  self->invalid += !finite3(value);
}

static void hold_nodes_in_region(const selector *where, holding *self,
                                 applied_conditions *applied) {
  const voxel_model *model = where->model;
  const arete_condition *support = where->region.condition;
  const bool by_array = support->region == ARETE_REGION_ARRAY;
  for (int64_t node = 0; node < model->level.node_count; node++) {
    if (!by_array && !selects_position(where, place_of(model->node_place[node])))
      continue;
    const point_blend blend = by_array || has_values(support)
                                  ? blend_at_node(where->solid, model, model->node_place[node])
                                  : (point_blend){0};
    if (!by_array || count_marked(&support->region_array, &blend) > 0)
      hold_node(where, node, &blend, self, applied);
  }
}

/* The nearest nodes only: all those of the cut cells would hold a layer a whole cell deep. */
static void hold_nodes_at_facets(const selector *where, holding *self,
                                 applied_conditions *applied) {
  const voxel_model *model = where->model;
  const facet *all = where->outer->facets.items;
  for (int64_t i = 0; i < where->outer->facets.count; i++) {
    double shape[8], largest = 0;
    const int32_t element = selects_facet(where, i) ? locate(model, all[i].position, shape) : -1;
    if (element < 0)
      continue;
    const point_blend blend = has_values(where->region.condition)
                                  ? blend_at_facet(where->solid, model, where->outer, &all[i])
                                  : (point_blend){0};
    for (int corner = 0; corner < 8; corner++)
      largest = greater(largest, shape[corner]);
    for (int corner = 0; corner < 8; corner++)
      if (shape[corner] > 0.999 * largest)
        hold_node(where, model->level.node[element][corner], &blend, self, applied);
  }
}

bool apply_support(context *ctx, const selector *where, int index, bool report,
                   applied_conditions *applied) {
  holding self = {.index = index, .axes = axes_in_grid(where->model, where->region.condition)};
  if (!self.axes)
    return refuse(ctx,
                  "Condition %d holds only some components, but the image is turned against the "
                  "world's axes. Set Axes to [1, 1, 1], or apply Resample To Image first.",
                  index);
  (acts_on_facets(where->solid, where->region.condition)
       ? hold_nodes_at_facets
       : hold_nodes_in_region)(where, &self, applied);
  if (self.invalid > 0)
    return refuse(
        ctx,
        "The ValueArray of condition %d is NaN or infinite in its region. Correct those values.",
        index);
  if (report && self.selected == 0)
    warn(ctx,
         "Condition %d selects no node of the solid and has no effect. Move or enlarge its region.",
         index);
  if (report && self.conflicts > 0)
    warn(ctx,
         "Condition %d overrides an earlier support at %" PRId64
         " nodes. Separate their regions if that is not meant.",
         index, self.conflicts);
  return true;
}
