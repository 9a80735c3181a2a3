#include "Fem/Ranks/distribution.h"
#include "Fem/Voxels/voxel_space.h"

/* Replaces the array. */
static void move_array(context *ctx, const subdomain_move *move, void **array, size_t size) {
  void *moved = move_samples(ctx, move, *array, size);
  release(ctx, *array);
  *array = moved;
}

static bool plan_for_points(context *ctx, const arete_subdomain *from, const arete_subdomain *to,
                            bool corners, subdomain_move *move) {
  return plan_move(ctx, widened(from->present, 0, corners), widened(from->own, 0, corners),
                   widened(to->present, 0, corners), move);
}

void move_image_array(context *ctx, const distribution *self, solid_array array) {
  const subdomain_move *move = array.on_points ? &self->of_points : &self->of_samples;
  if (!array.values->data)
    return;
  *array.values = copy_as_doubles(ctx, array.values, NULL, extent_count(&move->present));
  move_array(ctx, move, (void **)&array.values->data, array.values->stride * sizeof(double));
}

bool distribute_image(context *ctx, const arete_solid *given, double threshold,
                      distribution *self) {
  const arete_image *image = given->image;
  const int64_t count = sample_count(&image->grid);
  arete_values values = {NEW(ctx, double, count), ARETE_FLOAT64, 1};
  if (values.data && count > 0)
    read_values(&image->values, 0, count, (double *)values.data);
  for (int64_t i = 0; values.data && image->hidden && i < count; i++)
    ((double *)values.data)[i] = image->hidden[i] ? NAN : ((double *)values.data)[i];
  if (!values.data ||
      !balance_solid(ctx, image->subdomain, &values, threshold, &self->subdomain,
                     &self->of_samples) ||
      !plan_for_points(ctx, image->subdomain, &self->subdomain, given->fields_at_corners,
                       &self->of_points))
    return false;
  /* A selection of cells marks a point between two pieces in only one of them. */
  self->of_points.overlay = true;
  move_array(ctx, &self->of_samples, (void **)&values.data, sizeof(double));
  self->image = (arete_image){self->subdomain.whole, values, NULL, &self->subdomain};
  for (int axis = 0; axis < 3; axis++)
    self->image.grid.size[axis] = extent_size(&self->subdomain.present, axis);
  self->solid.image = &self->image;
  for (int index = 0; index < array_count(given) && !failed(ctx); index++)
    move_image_array(ctx, self, array_of(&self->solid, index));
  return !failed(ctx);
}

/* A corner between two subdomains may be a node in only one of them. */
bool return_to_image(context *ctx, const distribution *self, const arete_solid *given,
                     recovery *job) {
  const bool corners = self->solid.fields_at_corners;
  subdomain_move move;
  if (!plan_for_points(ctx, &self->subdomain, given->image->subdomain, corners, &move))
    return false;
  move.overlay = corners;
  for (int index = 0; index < job->field_count; index++) {
    const field_array next = job->field_at(job->at_points, index);
    move_array(ctx, &move, next.array, bytes_in(next));
  }
  move_array(ctx, &move, (void **)&job->solid, 1);
  const arete_extent points = widened(given->image->subdomain->present, 0, corners);
  job->at_points->count = extent_count(&points);
  return !failed(ctx);
}
