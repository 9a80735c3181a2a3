/* Dirichlet conditions. Of two that meet, the later one counts. */
#include "Fem/constraints.h"

/* The space's axes that a constraint holds, or -1 if its Axes do not run along them. */
static int axes_in_space(const fem_space *space, const arete_condition *dirichlet) {
  int constrained = 0;
  for (int axis = 0; axis < space->components; axis++) {
    double share = 0;
    for (int world = 0; world < 3; world++)
      share += dirichlet->axes[world] * space->axis[axis].at[world] * space->axis[axis].at[world];
    if (share > 1e-9 && share < 1 - 1e-9)
      return -1;
    constrained |= (share > 0.5) << axis;
  }
  return constrained;
}

typedef struct constraining {
  context *ctx;
  const selector *where;
  const dirichlet_marks *marks;
  int index, axes;
  int64_t selected, conflicts, invalid;
  double across, largest; /* of the values */
} constraining;

void constrain_node(constraining *self, int32_t node, vec3 value) {
  const arete_condition *dirichlet = self->where->region.condition;
  const fem_space *space = self->where->space;
  const dirichlet_marks *marks = self->marks;
  if (!has_values(dirichlet))
    value = dirichlet->type == ARETE_FIXED ? make3(0, 0, 0) : from_doubles(dirichlet->vector);
  for (int axis = 0; axis < 3; axis++)
    value.at[axis] = dirichlet->axes[axis] ? value.at[axis] : 0;
  value = to_space_axes(space, value);
  bool conflict = false;
  for (int axis = 0; axis < space->components; axis++)
    if (self->axes >> axis & 1) {
      const int64_t unknown = (int64_t)space->components * node + axis;
      conflict |= marks->axes[node] >> axis & 1 && marks->condition[unknown] != self->index &&
                  marks->value[unknown] != value.at[axis];
      marks->condition[unknown] = (int16_t)self->index;
      marks->value[unknown] = value.at[axis];
    }
  marks->axes[node] |= (uint8_t)self->axes;
  self->selected++;
  self->conflicts += conflict && owns_node(space, node);
  self->invalid += !finite3(value);
  self->across = greater(self->across, fabs(value.z));
  self->largest = greater(self->largest, length3(value));
}

void constrain_in_spans(constraining *self, constrain_function *work) {
  const int64_t nodes = self->where->space->elements.node_count;
  constraining found[MOST_SPANS];
  FOR_EACH_SPAN (self->ctx, nodes, span) {
    constraining own = {self->ctx, self->where, self->marks, self->index, .axes = self->axes};
    work(self->where, &own, (int32_t)span_start(nodes, span), (int32_t)span_start(nodes, span + 1));
    found[span] = own;
  }
  for (const constraining *own = found; own < found + span_count(nodes); own++) {
    self->selected += own->selected;
    self->conflicts += own->conflicts;
    self->invalid += own->invalid;
    self->across = greater(self->across, own->across);
    self->largest = greater(self->largest, own->largest);
  }
}

static bool mark_condition(context *ctx, const selector *where, const dirichlet_marks *marks,
                           dirichlet_report *report) {
  const int index = where->index;
  constraining self = {ctx, where, marks, index,
                       .axes = axes_in_space(where->space, where->region.condition)};
  if (self.axes < 0)
    return refuse(ctx,
                  "The %s holds only some components, but the %s is turned against the "
                  "world's axes. Set Axes to [1, 1, 1], or apply %s first.",
                  name_condition(index).text, where->solid->image ? "image" : "mesh's plane",
                  where->solid->image ? "Resample To Image" : "Transform");
  where->space->boundary->visit_nodes(where, &self);
  if (self.invalid > 0)
    return refuse(
        ctx, "The ValueArray of the %s is NaN or infinite in its region. Correct those values.",
        name_condition(index).text);
  report->selected = total_count(ctx, self.selected);
  report->overridden = total_count(ctx, self.conflicts);
  return !failed(ctx) && check_in_plane(ctx, where->space, self.across, self.largest, NULL, index);
}

void release_marks(context *ctx, const dirichlet_marks *marks) {
  RELEASE(ctx, marks->axes, marks->condition, marks->value);
}

bool mark_dirichlet(context *ctx, const selector *base, dirichlet_marks *marks,
                    dirichlet_report *reports) {
  release_marks(ctx, marks);
  *marks = (dirichlet_marks){NEW_ZEROED(ctx, uint8_t, base->space->elements.node_count),
                             NEW(ctx, int16_t, unknown_count(base->space)),
                             NEW(ctx, double, unknown_count(base->space))};
  for (int index = 0; index < base->solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (is_dirichlet(&base->solid->conditions[index]) && begin_selecting(ctx, base, index, &where))
      mark_condition(ctx, &where, marks, &reports[index]);
    end_selecting(ctx, &where);
  }
  return !failed(ctx);
}
