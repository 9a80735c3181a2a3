#include "Fem/Ranks/distribution.h"

solid_array array_of(arete_solid *solid, int index) {
  if (index < 3)
    return (solid_array[]){{&solid->moduli, false},
                           {&solid->temperatures, solid->temperatures_at_points},
                           {&solid->body_forces, solid->body_forces_at_points}}[index];
  arete_condition *condition = (arete_condition *)&solid->conditions[(index - 3) / 2];
  return (solid_array){index % 2 ? &condition->region_array : &condition->value_array, true};
}

arete_values copy_as_doubles(context *ctx, const arete_values *values, const int32_t *items,
                             int64_t count) {
  const int numbers = values->stride >= 3 ? 3 : 1;
  double *copy = NEW(ctx, double, numbers *count);
  if (copy && !items && values->stride <= 1 && count > 0)
    read_values(values, 0, count, copy);
  for (int64_t i = 0; copy && (items || values->stride > 1) && i < count; i++)
    memcpy(copy + numbers * i, read_tuple(values, items ? items[i] : i, numbers).at,
           (size_t)numbers * sizeof *copy);
  return (arete_values){copy, ARETE_FLOAT64, numbers};
}

static bool copy_solid(context *ctx, const arete_solid *given, arete_solid *copy) {
  *copy = *given;
  copy->conditions = COPY(ctx, given->conditions, given->condition_count);
  return copy->conditions;
}

static bool has_data(const arete_solid *solid) {
  return solid->image ? sample_count(&solid->image->grid) > 0
                      : !solid->mesh || solid->mesh->points.count > 0;
}

const arete_solid *complete_solid(context *ctx, const arete_solid *given) {
  static const double nothing = 0;
  if (!ctx->ranks || given->condition_count < 0 || given->condition_count > MOST_CONDITIONS)
    return given;
  arete_solid *self = NEW(ctx, arete_solid, 1);
  double *strides = NEW(ctx, double, array_count(given));
  if (!self || !strides || !copy_solid(ctx, given, self))
    return NULL;
  self->body_forces_at_points = on_any_rank(ctx, given->body_forces_at_points);
  self->temperatures_at_points = on_any_rank(ctx, given->temperatures_at_points);
  self->fields_at_corners = on_any_rank(ctx, given->fields_at_corners);
  for (int index = 0; index < array_count(self); index++) {
    const arete_values *values = array_of(self, index).values;
    strides[index] = values->data ? (double)max64(values->stride, 1) : 0;
  }
  if (!reduce_over_ranks(ctx, strides, array_count(self), ARETE_MAXIMUM))
    return NULL;
  for (int index = 0; index < array_count(self); index++) {
    arete_values *values = array_of(self, index).values;
    if (strides[index] > 0 && !has_data(self))
      *values = (arete_values){&nothing, ARETE_FLOAT64, (int)strides[index]};
    if (strides[index] > 0 && (!values->data || (double)max64(values->stride, 1) != strides[index]))
      record_error(ctx, ARETE_BAD_INPUT,
                   "An array is missing, or has fewer components than on other ranks. Give all "
                   "pieces the same arrays.");
  }
  release(ctx, strides);
  return failed(ctx) ? NULL : self;
}

distribution *distribute_solid(context *ctx, const arete_solid *given, double threshold) {
  distribution *self = ctx->ranks && !given->surface ? NEW_ZEROED(ctx, distribution, 1) : NULL;
  return self && copy_solid(ctx, given, &self->solid) &&
                 (given->image ? distribute_image(ctx, given, threshold, self)
                               : distribute_mesh(ctx, given->mesh, self))
             ? self
             : NULL;
}

const arete_solid *local_solid(distribution *self, const arete_solid *given) {
  for (int index = 0; self && index < given->condition_count; index++) {
    arete_condition *own = (arete_condition *)&self->solid.conditions[index];
    memcpy(own->vector, given->conditions[index].vector, sizeof own->vector);
    own->pressure = given->conditions[index].pressure;
  }
  return self ? &self->solid : given;
}

bool move_loads(context *ctx, distribution *self, const arete_solid *given) {
  arete_solid from = *given;
  for (int index = 2; self && index < array_count(given) && !failed(ctx); index += 2) {
    const solid_array array = array_of(&self->solid, index);
    release(ctx, (void *)array.values->data);
    *array.values = *array_of(&from, index).values;
    (given->image ? move_image_array : move_mesh_array)(ctx, self, array);
  }
  return !failed(ctx);
}

int64_t points_of_solid(const arete_solid *solid) {
  if (!solid->image)
    return (solid->mesh ? solid->mesh->points : solid->surface->points).count;
  const int64_t *size = solid->image->grid.size, more = solid->fields_at_corners;
  return has_data(solid) ? (size[0] + more) * (size[1] + more) * (size[2] + more) : 0;
}

int64_t length_of_body_forces(const arete_solid *solid) {
  if (!solid->mesh)
    return solid->image ? sample_count(&solid->image->grid) : 0;
  return solid->body_forces_at_points ? solid->mesh->points.count : solid->mesh->cells.count;
}

bool return_fields(context *ctx, const distribution *self, const arete_solid *given,
                   recovery *job) {
  return !self || (given->mesh ? return_to_mesh(ctx, self, given->mesh, job)
                               : return_to_image(ctx, self, given, job));
}
