#include "Elasticity/conditions.h"
#include "Core/memory.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct resolving {
  const arete_solid *solid;
  solid_model *model;
  bounds extent; /* sides are those of the whole solid, before loose parts are removed */
  applied_conditions *applied;
} resolving;

/* On a turned model, its side that faces most nearly that way. */
static void find_side(selector *self, bounds extent, arete_side side) {
  vec3 outward = {0};
  outward.at[side / 2] = side % 2 ? 1 : -1;
  outward = to_model_axes(self->model, outward);
  self->side_axis = largest_axis(outward);
  self->side_plane =
      (outward.at[self->side_axis] > 0 ? extent.upper : extent.lower).at[self->side_axis];
}

static bool begin_selecting(context *ctx, const resolving *self, int index, selector *where) {
  const arete_condition *condition = &self->solid->conditions[index];
  *where = (selector){.solid = self->solid,
                      .model = self->model,
                      .region = prepare_region(condition, self->model->tolerance)};
  if (condition->region == ARETE_REGION_SIDE)
    find_side(where, self->extent, condition->side);
  return self->model->methods->prepare_selector(ctx, where);
}

static void end_selecting(context *ctx, const selector *where) {
  RELEASE(ctx, where->chosen, where->marked, where->values);
}

static bool apply_supports(context *ctx, const resolving *self, bool report) {
  applied_conditions *applied = self->applied;
  RELEASE(ctx, applied->held_axes, applied->holder, applied->prescribed);
  applied->held_axes = NEW_ZEROED(ctx, uint8_t, self->model->elements.node_count);
  applied->holder = NEW_UNSET(ctx, int16_t, unknown_count(self->model));
  applied->prescribed = NEW(ctx, double, unknown_count(self->model));
  for (int index = 0; index < self->solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (is_support(&self->solid->conditions[index]) && begin_selecting(ctx, self, index, &where))
      apply_support(ctx, &where, index, report, applied);
    end_selecting(ctx, &where);
  }
  return !failed(ctx);
}

bool list_held(context *ctx, const solid_model *model, applied_conditions *applied) {
  list held = {0};
  for (int64_t node = 0; node < model->elements.node_count; node++)
    for (int axis = 0; applied->held_axes[node] >> axis; axis++) {
      int64_t *added = applied->held_axes[node] >> axis & 1 ? APPEND(ctx, &held, int64_t, 1) : NULL;
      if (added)
        *added = model->width * node + axis;
    }
  release(ctx, applied->held);
  applied->held = held.items;
  applied->held_count = held.count;
  return !failed(ctx);
}

/* Returns how many elements lie in parts without a held node. */
static int64_t find_supported(context *ctx, const resolving *self, const int32_t *part,
                              int32_t count, bool *supported) {
  const connectivity *elements = &self->model->elements;
  int64_t loose = 0;
  for (int32_t element = 0; element < elements->count; element++)
    for (int k = 0; !supported[part[element]] && k < size_of_element(elements, element); k++)
      supported[part[element]] = self->applied->held_axes[nodes_of(elements, element)[k]];
  mark_over_ranks(ctx, supported, count);
  for (int32_t element = 0; element < elements->count; element++)
    loose += !supported[part[element]];
  return total_count(ctx, loose);
}

static bool keep_supported_parts(context *ctx, const resolving *self) {
  solid_model *model = self->model;
  int32_t count = 0, *part = model->methods->number_parts(ctx, model, &count);
  bool *supported = NEW_ZEROED(ctx, bool, count);
  if (!part || !supported)
    return false;
  const int64_t removed = self->applied->removed_elements =
                    find_supported(ctx, self, part, count, supported),
                all = total_count(ctx, model->elements.count);
  if (removed == all)
    return refuse(ctx, "Nothing holds the solid. Put a BoundaryCondition of Type Fixed or "
                       "Displacement upstream, with a region that touches it.");
  for (int index = 0; removed > 0 && index < self->solid->condition_count && !failed(ctx);
       index++) {
    selector where = {0};
    if (!is_support(&self->solid->conditions[index]) && begin_selecting(ctx, self, index, &where))
      check_loss(ctx, where, index, part, supported);
    end_selecting(ctx, &where);
  }
  if (removed > 0 && !failed(ctx)) {
    warn(ctx,
         "%" PRId64 " of %" PRId64 " elements are not connected to any support and were left out.",
         removed, all);
    if (model->methods->keep_parts(ctx, self->solid, model, part, supported))
      apply_supports(ctx, self, false);
  }
  RELEASE(ctx, part, supported);
  return !failed(ctx);
}

condition_name name_condition(int index) {
  static const char *const endings[] = {"th", "st", "nd", "rd"};
  const int place = index + 1, last = place % 100 / 10 == 1 || place % 10 > 3 ? 0 : place % 10;
  condition_name name;
  snprintf(name.text, sizeof name.text, "%d%s condition", place, endings[last]);
  return name;
}

bool check_in_plane(context *ctx, const solid_model *model, double across, double size,
                    const char *what, int index) {
  if (model->width == 3 || !(fabs(across) > 1e-5 * size))
    return true;
  return refuse(ctx,
                "%s%s acts across the solid, which is flat, encloses nothing and deforms in its "
                "plane only. Keep to that plane, or give the sheet a thickness with Linear "
                "Extrusion.",
                what ? what : "The ", what ? "" : name_condition(index).text);
}

bool apply_conditions(context *ctx, const arete_solid *solid, bool is_static, solid_model *model,
                      applied_conditions *applied) {
  const resolving self = {solid, model, model->extent, applied};
  *applied = (applied_conditions){.total = NEW_ZEROED(ctx, vec3, solid->condition_count)};
  if (!apply_supports(ctx, &self, true) || (is_static && !keep_supported_parts(ctx, &self)))
    return false;
  applied->force = new_vector(ctx, unknown_count(model), DOUBLE);
  applied->last_load = NEW_UNSET(ctx, int16_t, model->elements.node_count);
  for (int index = 0; index < solid->condition_count && !failed(ctx); index++) {
    selector where = {0};
    if (!is_support(&solid->conditions[index]) && begin_selecting(ctx, &self, index, &where))
      apply_load(ctx, where, index, applied);
    end_selecting(ctx, &where);
  }
  return !failed(ctx) &&
         reduce_shared(ctx, nodes_in(model->halo), applied->last_load, ARETE_INT16, 1,
                       ARETE_MAXIMUM) &&
         list_held(ctx, model, applied);
}
