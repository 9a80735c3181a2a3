/* Dirichlet conditions. Of two that meet, the later one counts. */
#include "Fem/Conditions/sliding.h"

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
  vec3 positions;         /* of the nodes that this rank owns, */
  double owned;           /* and their number */
} constraining;

/* The value is along the space's axes. */
static void mark_node(constraining *self, int32_t node, vec3 value) {
  const fem_space *space = self->where->space;
  const dirichlet_marks *marks = self->marks;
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

void constrain_node(constraining *self, int32_t node, vec3 value) {
  const arete_condition *dirichlet = self->where->region.condition;
  const fem_space *space = self->where->space;
  if (!has_values(dirichlet))
    value = dirichlet->type == ARETE_FIXED ? make3(0, 0, 0) : from_doubles(dirichlet->vector);
  for (int axis = 0; axis < 3; axis++)
    value.at[axis] = dirichlet->axes[axis] ? value.at[axis] : 0;
  mark_node(self, node, to_space_axes(space, value));
  if (owns_node(space, node)) {
    self->positions = add3(self->positions, space->methods->position(space, node));
    self->owned++;
  }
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
    self->positions = add3(self->positions, own->positions);
    self->owned += own->owned;
    self->across = greater(self->across, own->across);
    self->largest = greater(self->largest, own->largest);
  }
}

/* Normals along an axis become marks, and the others are added to the list. */
static bool mark_sliding(context *ctx, selector *where, const dirichlet_marks *marks, list *slanted,
                         dirichlet_report *report) {
  constraining self = {ctx, where, marks, .index = where->index};
  face_fit face;
  list normals = {0};
  if (!fit_face(ctx, where, &face) || !require_face(ctx, where, &face, "Sliding") ||
      !list_normals(ctx, where, &face, &normals))
    return false;
  for (int64_t i = 0; i < normals.count; i++) {
    const slant *own = (const slant *)normals.items + i;
    const int axis = largest_axis(own->normal);
    self.axes = 1 << axis;
    if (own->normal.at[axis] == 1)
      mark_node(&self, own->node, make3(0, 0, 0));
    else
      PUSH(ctx, slanted, slant, *own);
  }
  *report = (dirichlet_report){total_count(ctx, normals.count), 0, face.centroid,
                               face.shape == ROUND_FACE || face.shape == REVOLVED_FACE};
  report->overridden = total_count(ctx, self.conflicts);
  release(ctx, normals.items);
  return !failed(ctx);
}

static bool mark_axes(context *ctx, selector *where, const dirichlet_marks *marks,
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
  double sums[4] = {self.positions.x, self.positions.y, self.positions.z, self.owned};
  face_fit face;
  if (!reduce_over_ranks(ctx, sums, 4, ARETE_SUM) || !find_centroid(ctx, where, &face))
    return false;
  report->centroid =
      face.area > 0 ? face.centroid : scale3(1 / greater(sums[3], 1), from_doubles(sums));
  return check_in_plane(ctx, where->space, self.across, self.largest, NULL, index);
}

void release_marks(context *ctx, const dirichlet_marks *marks) {
  RELEASE(ctx, marks->axes, marks->condition, marks->value, marks->slanted.all,
          marks->slanted.first);
}

bool mark_dirichlet(context *ctx, const selector *base, dirichlet_marks *marks,
                    dirichlet_report *reports) {
  release_marks(ctx, marks);
  *marks = (dirichlet_marks){NEW_ZEROED(ctx, uint8_t, base->space->elements.node_count),
                             NEW(ctx, int16_t, unknown_count(base->space)),
                             .value = NEW(ctx, double, unknown_count(base->space))};
  list slanted = {0};
  for (int index = 0; index < base->solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    const arete_condition *condition = &base->solid->conditions[index];
    if (holds_axes(condition) && begin_selecting(ctx, base, index, &where))
      mark_axes(ctx, &where, marks, &reports[index]);
    if (condition->type == ARETE_SLIDING && begin_selecting(ctx, base, index, &where))
      mark_sliding(ctx, &where, marks, &slanted, &reports[index]);
    end_selecting(ctx, &where);
  }
  return !failed(ctx) &&
         resolve_slants(ctx, base->space, marks->axes, marks->value, &slanted, &marks->slanted);
}
