/* Which samples of an image are solid, where no threshold is given. */
#include "Elasticity/defaults.h"
#include "Elasticity/model.h"
#include "Fem/Ranks/distribution.h"
#include "Fem/Voxels/voxel_space.h"
#include "Fem/part_sizes.h"
#include "Image/threshold.h"

/* A material is a filler if none of its pieces has this share of it. */
static const double largest_filler = 0.1;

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
  *masked = (arete_image){given->grid, *values, hidden, given->subdomain};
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

static bool lies_in_pieces(context *ctx, const arete_image *given, double threshold) {
  /* Any spacing will do, also one that voxels cannot have. */
  static const double cubes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  arete_subdomain part = subdomain_of_image(given);
  arete_image image = {given->grid, given->values, given->hidden, given->subdomain ? &part : NULL};
  memcpy(image.grid.step, cubes, sizeof cubes);
  memcpy(part.whole.step, cubes, sizeof cubes);
  const arete_solid solid = {.image = &image},
                    *own = local_solid(distribute_solid(ctx, &solid, threshold), &solid);
  const fem_space *space =
      failed(ctx) ? NULL : new_voxel_space(ctx, own, &(space_options){.threshold = threshold});
  int32_t count = 0;
  const int32_t *part_of = space ? space->methods->number_parts(ctx, space, &count) : NULL;
  const int64_t *sizes = part_of ? measure_parts(ctx, space, part_of, count) : NULL;
  int64_t all = 0, largest = 0;
  for (int32_t i = 0; sizes && i < count; i++)
    largest = max64(largest, sizes[i]);
  /* In a large scan the specks of noise may outweigh a small object. */
  const int64_t least = min64(8, largest / 100);
  for (int32_t i = 0; sizes && i < count; i++)
    all += sizes[i] >= least ? sizes[i] : 0;
  return (double)largest < largest_filler * (double)all;
}

static bool is_filler(context *ctx, const arete_image *image, double threshold) {
  arena memory = {0}, *lasting = ctx->lasting;
  ctx->lasting = &memory;
  const bool found = lies_in_pieces(ctx, image, threshold);
  ctx->lasting = lasting;
  release_arena(ctx, &memory);
  return found;
}

/* No grey value tells a bone in flesh from a filler in its matrix. But loose pieces carry nothing
 * by themselves. Without air in the scan, what lies between them may itself be air with an offset:
 * that does no harm only if it gets a modulus of its own. */
bool choose_carrying_materials(context *ctx, const arete_image *image, bool has_moduli,
                               arete_threshold *chosen) {
  if (chosen->is_blank)
    return refuse(ctx, "Scalars is 0 everywhere, so there is no solid. Check the mask, or choose "
                       "another array. To make all of the image solid, set Threshold to 0.");
  const double densest = chosen->value;
  double lower = densest;
  while (!failed(ctx) && include_lighter_material(ctx, image, &lower) &&
         is_filler(ctx, image, chosen->value))
    chosen->value = lower;
  double lowest = lower;
  const bool may_have_matrix = !failed(ctx) && lower == chosen->value &&
                               include_lightest_material(ctx, image, &lowest) &&
                               is_filler(ctx, image, chosen->value);
  if (failed(ctx))
    return false;
  if (may_have_matrix && has_moduli)
    chosen->value = lowest;
  else if (may_have_matrix)
    warn(
        ctx,
        "The solid lies in loose pieces. If a matrix lies between them, set Threshold to %.7g, and "
        "give each its modulus with ModulusSource. If air does, set Threshold to %.7g.",
        lowest, chosen->value);
  if (chosen->value < densest)
    warn(
        ctx,
        "The scan's densest material lies in loose pieces, so the lighter one around them is solid "
        "too. Give each its modulus with ModulusSource. For the densest alone, set Threshold to "
        "%.7g.",
        densest);
  if (lower < chosen->value)
    warn(ctx,
         "The scan has a lighter material, which was left out like the flesh around a bone. If it "
         "carries load, set Threshold to %.7g. If not, set it to %.7g.",
         lower, chosen->value);
  return true;
}

bool choose_solid_samples(context *ctx, const arete_elasticity_options *options, arete_solid *solid,
                          double *threshold) {
  if (options->modulus_source == ARETE_MODULUS_TABLE) {
    const arete_material *rows = sorted_materials(ctx, options);
    *threshold = failed(ctx) ? 0 : rows[0].label;
    return hide_samples(ctx, solid, values_for_modulus(solid), rows,
                        (size_t)options->material_count, sizeof *rows, false);
  }
  const bool of_moduli =
      options->modulus_source == ARETE_MODULUS_ARRAY &&
      on_every_rank(ctx, sample_count(&solid->image->grid) == 0 ||
                             values_for_modulus(solid)->data == solid->image->values.data);
  arete_threshold chosen = {0};
  if (of_moduli)
    choose_threshold_of_moduli(ctx, solid->image, &chosen);
  else
    choose_threshold(ctx, solid->image, -INFINITY, INFINITY, &chosen);
  if (failed(ctx) ||
      (chosen.fill != 0 && !hide_samples(ctx, solid, &solid->image->values, &chosen.fill, 1,
                                         sizeof chosen.fill, true)) ||
      !choose_carrying_materials(ctx, solid->image,
                                 options->modulus_source != ARETE_MODULUS_CONSTANT, &chosen))
    return false;
  *threshold = chosen.value;
  return true;
}
