#include "Elasticity/defaults.h"
#include "Core/grouping.h"
#include "Elasticity/materials.h"
#include "Image/threshold.h"
#include "Ranks/team.h"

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
  const arete_grid *grid = solid->image->brick ? &solid->image->brick->whole : &solid->image->grid;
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

static bool place_regions(context *ctx, arete_solid *solid) {
  bool needed = false;
  for (int index = 0; index < solid->condition_count; index++)
    needed |= has_place(&solid->conditions[index]);
  if (!needed)
    return true;
  arete_condition *placed = NEW(ctx, arete_condition, solid->condition_count);
  double box[6];
  store_bounds(bounds_of_input(ctx, solid), box);
  for (int index = 0; placed && index < solid->condition_count; index++) {
    placed[index] = solid->conditions[index];
    arete_place_region(box, &placed[index]);
  }
  solid->conditions = placed;
  return !failed(ctx);
}

/* Makes `values` the image, and hides its samples that are, or are not, among the sorted keys. */
static bool hide_samples(context *ctx, arete_solid *solid, const arete_values *values,
                         const void *keys, size_t key_count, size_t key_size, bool listed_ones) {
  enum { BLOCK = 1024 };
  const arete_image *given = solid->image;
  const int64_t count = sample_count(&given->grid);
  arete_image *masked = NEW(ctx, arete_image, 1);
  uint8_t *hidden = NEW(ctx, uint8_t, count);
  if (failed(ctx))
    return false;
  *masked = (arete_image){given->grid, *values, hidden, given->brick};
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < count; first += BLOCK) {
    double value[BLOCK];
    read_values(values, first, min64(BLOCK, count - first), value);
    bool listed = false;
    for (int64_t i = 0; i < min64(BLOCK, count - first); i++) {
      if (i == 0 || value[i] != value[i - 1])
        listed = !isnan(value[i]) && bsearch(&value[i], keys, key_count, key_size, compare_doubles);
      hidden[first + i] = listed == listed_ones || (given->hidden && given->hidden[first + i]);
    }
  }
  solid->image = masked;
  return true;
}

static bool keep_listed_labels(context *ctx, arete_solid *solid,
                               arete_elasticity_options *options) {
  const arete_material *rows = sorted_materials(ctx, options);
  if (failed(ctx))
    return false;
  options->threshold = rows[0].label;
  return hide_samples(ctx, solid, values_for_modulus(solid), rows, (size_t)options->material_count,
                      sizeof *rows, false);
}

static bool choose_solid_samples(context *ctx, arete_solid *solid,
                                 arete_elasticity_options *options) {
  if (options->modulus_source == ARETE_MODULUS_TABLE)
    return keep_listed_labels(ctx, solid, options);
  const bool of_moduli =
      options->modulus_source == ARETE_MODULUS_ARRAY &&
      on_every_rank(ctx, sample_count(&solid->image->grid) == 0 ||
                             values_for_modulus(solid)->data == solid->image->values.data);
  arete_threshold chosen = {0};
  if (of_moduli)
    choose_threshold_of_moduli(ctx, solid->image, &chosen);
  else
    choose_threshold(ctx, solid->image, -INFINITY, INFINITY, &chosen);
  options->threshold = chosen.value;
  return !failed(ctx) &&
         (chosen.fill == 0 || hide_samples(ctx, solid, &solid->image->values, &chosen.fill, 1,
                                           sizeof chosen.fill, true));
}

const arete_solid *resolve_defaults(context *ctx, const arete_solid *given,
                                    arete_elasticity_options *options) {
  arete_solid *solid = NEW(ctx, arete_solid, 1);
  if (!solid)
    return NULL;
  *solid = *given;
  return place_regions(ctx, solid) && (!solid->image || options->threshold != ARETE_AUTOMATIC ||
                                       choose_solid_samples(ctx, solid, options))
             ? solid
             : NULL;
}
