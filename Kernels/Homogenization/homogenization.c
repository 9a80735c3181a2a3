#include "Homogenization/homogenization.h"
#include "Fem/Ranks/distribution.h"
#include "Homogenization/constants.h"
#include "Homogenization/load_cases.h"

static bool check_input(context *ctx, const arete_solid *solid,
                        const arete_stiffness_options *options) {
  const arete_elasticity_options *elasticity = &options->elasticity;
  const solver_choice choice = solver_choice_in(elasticity);
  if (!check_choice(ctx, "Boundary", options->boundary, ARETE_STIFFNESS_DISPLACEMENT))
    return false;
  if (options->boundary == ARETE_STIFFNESS_PERIODIC && ctx->ranks)
    return refuse(ctx, "A Periodic Boundary needs the whole image on one rank. Set Boundary to "
                       "Mixed, or run on one rank.");
  return check_image(ctx, solid->image) && check_materials(ctx, solid, elasticity) &&
         check_solver_choice(ctx, &choice, false) && check_solver_options(ctx, &elasticity->solver);
}

static bool is_slice(const arete_image *image) {
  const arete_grid whole = subdomain_of_image(image).whole;
  return whole.size[0] == 1 || whole.size[1] == 1 || whole.size[2] == 1;
}

/* A slice stands for a body without end, so its thickness plays no part. A picture's is arbitrary,
 * and flat voxels would take many more iterations. */
static void even_out_slice(arete_grid *grid, const int64_t size[3]) {
  double widest = 0;
  for (int axis = 0; axis < 3; axis++)
    widest = greater(widest, size[axis] > 1 ? grid_spacing(grid, axis) : 0);
  for (int axis = 0; axis < 3; axis++)
    if (size[axis] == 1 && widest > 0)
      to_doubles(grid->step[axis], scale3(widest, unit3(grid_step(grid, axis))));
}

/* As ElasticDeformation takes a scan. Returns this rank's part of it. */
static const arete_solid *make_space(context *ctx, const arete_elasticity_options *options,
                                     arete_solid *solid, double *threshold, specimen *self) {
  *threshold = options->threshold;
  if (*threshold == ARETE_AUTOMATIC && !choose_solid_samples(ctx, options, solid, threshold))
    return NULL;
  const arete_solid *own = local_solid(distribute_solid(ctx, solid, *threshold), solid);
  const space_options wanted = {.threshold = *threshold,
                                .without_locking = options->element_order != ARETE_ORDER_AS_INPUT};
  self->space = failed(ctx) ? NULL : (voxel_space *)new_voxel_space(ctx, own, &wanted);
  return self->space ? own : NULL;
}

/* A slanted rod or layer is soft against a strain whose components are all stiff. The entries must
 * then be far more accurate than usual. */
static bool find_entries(context *ctx, const specimen *sample, arete_elasticity_options options,
                         arete_stiffness_result *result) {
  const double small_difference = 1e-4, fine_tolerance = 1e-7;
  if (!solve_load_cases(ctx, sample, &options, result))
    return false;
  double kept[STRAINS][STRAINS];
  memcpy(kept, result->stiffness, sizeof kept);
  if (sample->boundary == ARETE_STIFFNESS_MIXED)
    drop_impossible_couplings(kept);
  if (!result->converged || options.solver.tolerance <= fine_tolerance ||
      least_relative_stiffness(kept) > small_difference)
    return true;
  options.solver.tolerance = fine_tolerance;
  result->residual = 0;
  return solve_load_cases(ctx, sample, &options, result);
}

static void warn_of_slack(context *ctx, const arete_stiffness_result *result, bool periodic) {
  double count = 0;
  for (int i = 0; i < STRAINS; i++)
    count += result->slack[i][i];
  if (count > 0.5)
    warn(ctx,
         "The sample has no stiffness against %.0f of the 6 strains, and the moduli that need them "
         "are 0: its solid does not %s in every direction. If it should, lower Threshold, or crop "
         "the image to the inside of the sample with Extract Subset.",
         count, periodic ? "continue from cell to cell" : "join the faces of the image");
}

bool homogenize(context *ctx, const arete_solid *given, const arete_stiffness_options *options,
                arete_stiffness_result *result) {
  const bool periodic = options->boundary == ARETE_STIFFNESS_PERIODIC;
  if (!check_input(ctx, given, options))
    return false;
  result->converged = true;
  if (on_every_rank(ctx, sample_count(&given->image->grid) == 0))
    return true;
  arete_solid masked = *given;
  arete_image image = *given->image;
  arete_subdomain part = subdomain_of_image(&image);
  even_out_slice(&image.grid, part.whole.size);
  even_out_slice(&part.whole, part.whole.size);
  image.subdomain = image.subdomain ? &part : NULL;
  masked.image = &image;
  /* All nodes of a slice lie on its two faces. Only mirrors there leave them free. */
  const bool edges_follow = options->boundary == ARETE_STIFFNESS_DISPLACEMENT && is_slice(&image);
  specimen sample = {.boundary = edges_follow ? ARETE_STIFFNESS_MIXED : options->boundary,
                     .edges_follow = edges_follow};
  begin_stage(ctx, 0, 0.03);
  const arete_solid *solid =
      make_space(ctx, &options->elasticity, &masked, &result->threshold, &sample);
  if (!solid || !choose_box(ctx, &sample))
    return false;
  fem_space *space = &sample.space->base;
  const int64_t elements = total_count(ctx, space->elements.count);
  result->box = sample.box;
  result->volume_fraction = (double)elements / (double)extent_count(&sample.box);
  int64_t carrying = 0;
  if (!remove_idle_parts(ctx, &sample, &carrying))
    return false;
  result->removed_elements = elements - carrying;
  if (carrying > 0 &&
      !(assign_materials(ctx, solid, &options->elasticity, space, &sample.materials) &&
        (!periodic || wrap_voxels(ctx, sample.space, sample.box)) &&
        find_entries(ctx, &sample, options->elasticity, result)))
    return false;
  result->degrees_of_freedom = carrying > 0 ? total_unknowns(space) : 0;
  if (options->boundary == ARETE_STIFFNESS_MIXED && drop_impossible_couplings(result->stiffness))
    warn(ctx, "The sample is too small for a Mixed Boundary to couple its shears to its other "
              "strains, so those entries of Stiffness are 0. Use a larger one.");
  turn_stiffness(space->axis, result->stiffness);
  find_constants(result);
  warn_of_slack(ctx, result, periodic);
  return !failed(ctx);
}
