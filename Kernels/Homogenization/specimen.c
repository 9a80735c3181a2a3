#include "Homogenization/specimen.h"
#include "Fem/part_sizes.h"
#include "Homogenization/periods.h"

#include <inttypes.h>

/* Where a solid spans the image along another axis, thicker air beside it is a pore: the solid is
 * then a rod or a plate in its cell. */
static const double widest_margin = 0.25;
/* A margin may hold specks, up to this share of the sample's volume fraction. */
static const double most_specks = 0.1;

static bool number_parts(context *ctx, specimen *self) {
  release(ctx, self->part_of);
  return (self->part_of = number_voxel_parts(ctx, &self->space->base, &self->part_count));
}

static bool keep_parts(context *ctx, specimen *self, const bool *kept) {
  fem_space *space = &self->space->base;
  return space->methods->keep_parts(ctx, NULL, space, self->part_of, kept) &&
         number_parts(ctx, self);
}

/* The part that has more than half of the solid, or -1. */
static int32_t find_main_part(context *ctx, const specimen *self) {
  const int64_t all = total_count(ctx, self->space->level.element_count);
  int64_t *sizes = measure_parts(ctx, &self->space->base, self->part_of, self->part_count);
  int32_t found = -1;
  for (int32_t part = 0; sizes && part < self->part_count; part++)
    found = 2 * sizes[part] > all ? part : found;
  release(ctx, sizes);
  return found;
}

static arete_extent extent_of_part(context *ctx, const specimen *self, int32_t part) {
  const voxel_level *level = &self->space->level;
  bounds of_span[MOST_SPANS], all = empty_bounds();
  FOR_EACH_SPAN (ctx, level->element_count, span) {
    bounds own = empty_bounds();
    FOR_IN_SPAN (level->element_count, span, element)
      if (self->part_of[element] == part)
        include_point(&own, place_of(level->cell[element]));
    of_span[span] = own;
  }
  for (int span = 0; span < span_count(level->element_count); span++)
    if (of_span[span].lower.x <= of_span[span].upper.x) {
      include_point(&all, of_span[span].lower);
      include_point(&all, of_span[span].upper);
    }
  all = bounds_over_ranks(ctx, all);
  arete_extent found = {0};
  for (int axis = 0; axis < 3 && !failed(ctx); axis++) {
    found.lower[axis] = (int64_t)all.lower.at[axis];
    found.upper[axis] = (int64_t)all.upper.at[axis] + 1;
  }
  return found;
}

/* A periodic cell may have a thin layer of air by design, so only air all round is a margin. */
static arete_extent without_margin(arete_extent image, const arete_extent *solid, bool periodic) {
  bool all_round = true;
  for (int axis = 0; axis < 3; axis++)
    all_round &= extent_size(solid, axis) < extent_size(&image, axis);
  for (int axis = 0; axis < 3; axis++) {
    const double air = 1 - (double)extent_size(solid, axis) / (double)extent_size(&image, axis);
    if (all_round || (!periodic && air < widest_margin)) {
      image.lower[axis] = solid->lower[axis];
      image.upper[axis] = solid->upper[axis];
    }
  }
  return image;
}

static bool is_in_air(context *ctx, const voxel_level *level, const arete_extent *box) {
  int64_t inside = 0;
#pragma omp parallel for num_threads(span_team(ctx, level->element_count)) reduction(+ : inside)
  for (int32_t element = 0; element < level->element_count; element++) {
    const int32_t *cell = level->cell[element];
    inside += extent_has(box, cell[0], cell[1], cell[2]);
  }
  const arete_extent image = extent_of_size(level->size);
  const double within = (double)total_count(ctx, inside),
               beyond = (double)total_count(ctx, level->element_count - inside),
               volume = (double)extent_count(box);
  return beyond * volume < most_specks * within * ((double)extent_count(&image) - volume);
}

bool choose_box(context *ctx, specimen *self) {
  const voxel_level *level = &self->space->level;
  const arete_extent image = self->box = extent_of_size(level->size), *box = &self->box;
  const int32_t main_part = number_parts(ctx, self) ? find_main_part(ctx, self) : -1;
  if (main_part < 0)
    return !failed(ctx);
  const arete_extent solid = extent_of_part(ctx, self, main_part),
                     smaller =
                         without_margin(image, &solid, self->boundary == ARETE_STIFFNESS_PERIODIC);
  if (extent_count(&smaller) == extent_count(&image) || !is_in_air(ctx, level, &smaller))
    return !failed(ctx);
  self->box = smaller;
  warn(ctx,
       "The sample has a margin of air, which was left out: the result is that of its %" PRId64
       " x %" PRId64 " x %" PRId64 " samples. Unless it is a box along the image's axes, crop the "
       "image to its inside with Extract Subset.",
       extent_size(box, 0), extent_size(box, 1), extent_size(box, 2));
  FOR_EACH_ITEM (ctx, level->element_count, element) {
    const int32_t *cell = level->cell[element];
    self->part_of[element] = extent_has(box, cell[0], cell[1], cell[2]);
  }
  return keep_parts(ctx, self, (const bool[]){false, true});
}

static bool mark_parts_at_faces(context *ctx, const specimen *self, bool *marks) {
  const voxel_level *level = &self->space->level;
  const arete_extent inside = widened(self->box, -1, -1);
  FOR_EACH_ITEM (ctx, level->element_count, element) {
    const int32_t *cell = level->cell[element];
    if (!extent_has(&inside, cell[0], cell[1], cell[2]))
      __atomic_store_n(&marks[self->part_of[element]], true, __ATOMIC_RELAXED);
  }
  return mark_over_ranks(ctx, marks, self->part_count);
}

bool remove_idle_parts(context *ctx, specimen *self, int64_t *remaining) {
  bool *kept = NEW_ZEROED(ctx, bool, self->part_count), all = true;
  int64_t *sizes = measure_parts(ctx, &self->space->base, self->part_of, self->part_count);
  if (failed(ctx) ||
      !(self->boundary == ARETE_STIFFNESS_PERIODIC ? mark_endless_parts
                                                   : mark_parts_at_faces)(ctx, self, kept))
    return false;
  *remaining = 0;
  for (int32_t part = 0; part < self->part_count; part++) {
    *remaining += kept[part] ? sizes[part] : 0;
    all &= kept[part];
  }
  if (!all && *remaining > 0)
    keep_parts(ctx, self, kept);
  RELEASE(ctx, kept, sizes);
  return !failed(ctx);
}
