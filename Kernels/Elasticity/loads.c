#include "Elasticity/conditions.h"

typedef struct loading {
  const selector *where;
  int index;
  const int32_t *part; /* optional, with `kept` */
  const bool *kept;
  applied_conditions *applied; /* NULL: only measure the area */
  double factor;
  double selected_area, kept_area;
  /* Sums of the forces' sizes: on all nodes, on those that are not held, and across a plane. */
  double carried, free, across;
} loading;

/* A total force is not yet divided by the area. */
static vec3 traction_at(const selector *where, const boundary_point *at) {
  const arete_condition *load = where->region.condition;
  if (load->type == ARETE_PRESSURE)
    return scale3(-(has_values(load) ? at->value.x : load->pressure), at->normal);
  return to_model_axes(where->model, has_values(load) ? at->value : from_doubles(load->vector));
}

void load_point(loading *self, const boundary_point *at) {
  const bool kept = at->element >= 0 && (!self->part || self->kept[self->part[at->element]]);
  applied_conditions *applied = self->applied;
  self->selected_area += at->area;
  self->kept_area += kept ? at->area : 0;
  if (!kept || !applied)
    return;
  const int64_t width = self->where->model->width;
  const vec3 force = scale3(self->factor * at->area, traction_at(self->where, at));
  applied->total[self->index] = add3(applied->total[self->index], force);
  self->across += fabs(force.z);
  for (int k = 0; k < at->count; k++)
    for (int axis = 0; axis < width; axis++) {
      const int64_t unknown = width * at->node[k] + axis;
      const double share = at->shape[k] * force.at[axis];
      if (fabs(at->shape[k]) > 1e-9)
        applied->last_load[at->node[k]] = (int16_t)self->index;
      ((double *)applied->force.data)[unknown] += share;
      self->carried += fabs(share);
      self->free += applied->holder[unknown] < 0 ? fabs(share) : 0;
    }
}

static bool measure_area(context *ctx, selector *where, loading *self) {
  where->model->methods->visit_load(where, self);
  where->loose = on_every_rank(ctx, self->selected_area == 0);
  if (where->loose)
    where->model->methods->visit_load(where, self);
  self->selected_area = reduced(ctx, self->selected_area, ARETE_SUM);
  self->kept_area = reduced(ctx, self->kept_area, ARETE_SUM);
  return self->kept_area >= 0.95 * self->selected_area ||
         refuse(ctx,
                "%.0f %% of the area of the %s lies on parts that no support reaches. "
                "Parts are joined only by whole faces with the same nodes. Join or support those "
                "parts, or move the load.",
                100 * (1 - self->kept_area / self->selected_area),
                name_condition(self->index).text);
}

bool check_loss(context *ctx, selector where, int index, const int32_t *part, const bool *kept) {
  return measure_area(ctx, &where,
                      &(loading){.where = &where, .index = index, .part = part, .kept = kept});
}

bool apply_load(context *ctx, selector where, int index, applied_conditions *applied) {
  loading self = {.where = &where, .index = index};
  if (!measure_area(ctx, &where, &self))
    return false;
  if (self.selected_area == 0) {
    warn(ctx,
         "The %s selects no boundary face of the solid and has no effect. Move or enlarge "
         "its region.",
         name_condition(index).text);
    return true;
  }
  self.applied = applied;
  self.factor = where.region.condition->type == ARETE_FORCE ? 1 / self.kept_area : 1;
  where.model->methods->visit_load(&where, &self);
  double sums[3] = {self.carried, self.free, self.across};
  if (!reduce_over_ranks(ctx, sums, 3, ARETE_SUM) ||
      !SUM_OVER_RANKS(ctx, &applied->total[index], 1))
    return false;
  const double carried = sums[0], on_free_nodes = sums[1], across = sums[2];
  if (!isfinite(carried))
    return refuse(
        ctx, "The load of the %s is NaN or infinite. Correct its ValueArray, or use other units.",
        name_condition(index).text);
  if (on_free_nodes < 1e-6 * carried)
    warn(ctx,
         "The %s acts only on held nodes, so it deforms nothing. Move it away from the "
         "supports.",
         name_condition(index).text);
  return check_in_plane(ctx, where.model, across, carried, NULL, index);
}
