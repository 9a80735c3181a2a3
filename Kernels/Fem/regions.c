#include "Fem/regions.h"
#include "Parallel/Ranks/team.h"

static bool check_triple(context *ctx, const char *name, const double value[3]) {
  return finite3(from_doubles(value)) ||
         refuse(ctx, "%s is NaN or infinite. Use finite numbers.", name);
}

static bool check_direction(context *ctx, const char *name, const double value[3]) {
  return check_triple(ctx, name, value) &&
         (length3(from_doubles(value)) > 0 ||
          refuse(ctx, "%s is (0, 0, 0). Give it a direction.", name));
}

static bool check_length(context *ctx, const char *name, double value) {
  return value == ARETE_AUTOMATIC || check_nonnegative(ctx, name, value, "length");
}

static bool check_region(context *ctx, const arete_condition *c) {
  switch (c->region) {
  case ARETE_REGION_SIDE: return check_choice(ctx, "Side", c->side, ARETE_Z_MAX);
  case ARETE_REGION_FACE:
    return check_triple(ctx, "FacePoint", c->face_point) &&
           ((c->feature_angle >= 0 && c->feature_angle <= 180) ||
            refuse(ctx, "FeatureAngle is %g. Use 0 to 180 degrees.", c->feature_angle));
  case ARETE_REGION_ARRAY:
    return c->region_array.data
               ? check_values(ctx, &c->region_array)
               : refuse(ctx, "The region is an array, and none is given. Choose a RegionArray.");
  case ARETE_REGION_BOX:
    for (int axis = 0; axis < 3; axis++)
      if (!check_nonnegative(ctx, "BoxLength", c->box_length[axis], "length"))
        return false;
    return check_triple(ctx, "BoxPosition", c->box_position) &&
           check_triple(ctx, "BoxRotation", c->box_rotation);
  case ARETE_REGION_SPHERE:
    return check_triple(ctx, "Center", c->center) && check_length(ctx, "Radius", c->radius);
  case ARETE_REGION_CYLINDER:
    return check_triple(ctx, "Center", c->center) && check_length(ctx, "Radius", c->radius) &&
           check_direction(ctx, "Axis", c->axis) && check_length(ctx, "Length", c->length);
  case ARETE_REGION_PLANE:
    return check_triple(ctx, "Origin", c->origin) && check_direction(ctx, "Normal", c->normal);
  }
  return refuse(ctx, "Region is %d, which names none. Choose one from its list.", (int)c->region);
}

static bool check_value(context *ctx, const arete_condition *c) {
  if (has_values(c))
    return check_values(ctx, &c->value_array) &&
           (c->type == ARETE_PRESSURE || c->value_array.stride >= 3 ||
            refuse(ctx,
                   "ValueArray must have three components for this Type. Choose a vector array."));
  if (c->type == ARETE_PRESSURE)
    return isfinite(c->pressure) ||
           refuse(ctx, "Pressure is %g. Use a finite number.", c->pressure);
  return c->type == ARETE_FIXED || c->type == ARETE_SLIDING ||
         check_triple(ctx, "Vector", c->vector);
}

bool check_condition(context *ctx, const arete_condition *condition) {
  if (!check_choice(ctx, "Type", condition->type, ARETE_BEARING))
    return false;
  if (holds_axes(condition) && !condition->axes[0] && !condition->axes[1] && !condition->axes[2])
    return refuse(ctx, "Axes holds no component. Set at least one of the three to 1.");
  return check_value(ctx, condition) && check_region(ctx, condition);
}

static vec3 rotate(vec3 v, int axis, const double degrees[3]) {
  const double angle = degrees[axis] * PI / 180;
  const int a = (axis + 1) % 3, b = (axis + 2) % 3;
  vec3 rotated = v;
  rotated.at[a] = cos(angle) * v.at[a] - sin(angle) * v.at[b];
  rotated.at[b] = sin(angle) * v.at[a] + cos(angle) * v.at[b];
  return rotated;
}

region prepare_region(const arete_condition *condition, double tolerance) {
  region self = {.condition = condition, .tolerance = tolerance};
  const double *degrees = condition->box_rotation;
  if (condition->region == ARETE_REGION_BOX)
    for (int axis = 0; axis < 3; axis++)
      self.direction[axis] =
          rotate(rotate(rotate(make3(axis == 0, axis == 1, axis == 2), 1, degrees), 0, degrees), 2,
                 degrees);
  else
    self.direction[0] = unit3(from_doubles(
        condition->region == ARETE_REGION_PLANE ? condition->normal : condition->axis));
  return self;
}

bool region_contains(const region *self, vec3 point) {
  const arete_condition *c = self->condition;
  const double tolerance = self->tolerance;
  if (c->region == ARETE_REGION_PLANE)
    return dot3(sub3(point, from_doubles(c->origin)), self->direction[0]) >= -tolerance;
  if (c->region == ARETE_REGION_BOX) {
    for (int axis = 0; axis < 3; axis++) {
      const double along = dot3(sub3(point, from_doubles(c->box_position)), self->direction[axis]);
      if (along < -tolerance || along > c->box_length[axis] + tolerance)
        return false;
    }
    return true;
  }
  const vec3 offset = sub3(point, from_doubles(c->center));
  const double along = c->region == ARETE_REGION_CYLINDER ? dot3(offset, self->direction[0]) : 0;
  return (along == 0 || fabs(along) <= c->length / 2 + tolerance) &&
         length3(add_scaled3(offset, -along, self->direction[0])) <= c->radius + tolerance;
}

static double given_or(double value, double automatic) {
  return value == ARETE_AUTOMATIC ? automatic : value;
}

void arete_place_region(const double box[6], arete_condition *condition) {
  double longest = 0;
  for (size_t axis = 0; axis < 3; axis++) {
    const double middle = (box[2 * axis] + box[2 * axis + 1]) / 2;
    condition->center[axis] = given_or(condition->center[axis], middle);
    condition->origin[axis] = given_or(condition->origin[axis], middle);
    longest = greater(longest, box[2 * axis + 1] - box[2 * axis]);
  }
  condition->radius = given_or(condition->radius, 0.1 * longest);
  condition->length = given_or(condition->length, 2 * longest);
}

static bounds bounds_of_input(context *ctx, const arete_solid *solid) {
  if (!solid->image)
    return bounds_over_ranks(
        ctx, bounds_of_points(ctx, solid->mesh ? &solid->mesh->points : &solid->surface->points));
  const arete_grid *grid =
      solid->image->subdomain ? &solid->image->subdomain->whole : &solid->image->grid;
  const double margin = solid->fields_at_corners ? 0.5 : 0;
  bounds box = empty_bounds();
  for (int corner = 0; corner < 8; corner++) {
    vec3 index;
    for (int axis = 0; axis < 3; axis++)
      index.at[axis] = corner >> axis & 1 ? (double)grid->size[axis] - 1 + margin : -margin;
    include_point(&box, grid_to_world(grid, index));
  }
  return box;
}

static bool has_place(const arete_condition *condition) {
  return condition->region >= ARETE_REGION_SPHERE && condition->region <= ARETE_REGION_PLANE;
}

bool place_regions(context *ctx, arete_solid *solid) {
  bool needed = false;
  for (int index = 0; index < solid->condition_count; index++)
    needed |= has_place(&solid->conditions[index]);
  if (!needed)
    return true;
  arete_condition *placed = COPY(ctx, solid->conditions, solid->condition_count);
  double box[6];
  store_bounds(bounds_of_input(ctx, solid), box);
  for (int index = 0; placed && index < solid->condition_count; index++)
    arete_place_region(box, &placed[index]);
  solid->conditions = placed;
  return !failed(ctx);
}
