/* From the displacement to everything that is reported about it. */
#include "Elasticity/eigenmodes.h"
#include "Elasticity/refinement.h"
#include "Elasticity/stress_fields.h"
#include "Fem/Meshes/mesh_space.h"
#include "Fem/Ranks/distribution.h"
#include "Fem/Voxels/voxel_space.h"

#include <stdio.h>

static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};

typedef struct stress_recovery {
  recovery base;
  bool plane_stress;
} stress_recovery;

static inline tensor apply_law(const recovery *job, const double *c, tensor strain) {
  const double *e = strain.at;
  double gradient[3][3] = {{e[0], e[3], e[5]}, {e[3], e[1], e[4]}, {e[5], e[4], e[2]}}, s[3][3];
  job->form.law->flux(c, gradient, s);
  return (tensor){{s[0][0], s[1][1], s[2][2], s[0][1], s[1][2], s[0][2]}};
}

/* In plane stress it adds the strain across the plane that leaves no stress there. */
static inline tensor stress_of(const recovery *job, const double *c, tensor *strain) {
  tensor stress = apply_law(job, c, *strain);
  if (((const stress_recovery *)job)->plane_stress) {
    const tensor across = apply_law(job, c, (tensor){{0, 0, 1}});
    strain->at[2] = across.at[2] > 0 ? -stress.at[2] / across.at[2] : 0;
    add_tensor(&stress, strain->at[2], across);
  }
  return stress;
}

static double measure_stress(const recovery *job, const double *c, tensor strain) {
  return von_mises(stress_of(job, c, &strain));
}

static tensor from_plane_to_world(const fem_space *space, tensor own) {
  tensor rotated = {{0}};
  for (int k = 0; k < 36; k++) {
    const vec3 a = space->axis[pairs[k % 6][0]], b = space->axis[pairs[k % 6][1]];
    const int i = pairs[k / 6][0], j = pairs[k / 6][1];
    rotated.at[k / 6] += own.at[k % 6] * (a.at[i] * b.at[j] + (k % 6 < 3 ? 0 : b.at[i] * a.at[j]));
  }
  return rotated;
}

static void store_stress(const recovery *job, const double *c, tensor strain, int64_t index,
                         const arete_fields *fields) {
  tensor stress = stress_of(job, c, &strain);
  if (job->space->components == 2) {
    strain = from_plane_to_world(job->space, strain);
    stress = from_plane_to_world(job->space, stress);
  }
  store_stress_fields(stress, strain,
                      (stress_fields){fields->strain + 6 * index, fields->stress + 6 * index,
                                      fields->principal_stress + 3 * index,
                                      fields->von_mises + index,
                                      fields->strain_energy_density + index});
}

enum { FIELD_COUNT = 6 };

static field_array field_at(arete_fields *fields, int index) {
  return (field_array[FIELD_COUNT]){
      {(void **)&fields->displacement, ARETE_FLOAT64, 3},
      {(void **)&fields->strain, ARETE_FLOAT32, 6},
      {(void **)&fields->stress, ARETE_FLOAT32, 6},
      {(void **)&fields->principal_stress, ARETE_FLOAT32, 3},
      {(void **)&fields->von_mises, ARETE_FLOAT32, 1},
      {(void **)&fields->strain_energy_density, ARETE_FLOAT32, 1}}[index];
}

/* To about a ten-thousandth of the solid's size. */
static vec3 rounded_place(const recovery *job, vec3 place) {
  const double step = pow(10, round(log10(distance3(job->all.box.lower, job->all.box.upper))) - 4);
  for (int axis = 0; axis < 3; axis++)
    place.at[axis] = step * round(place.at[axis] / step) + 0.0;
  return place;
}

static void report_singular_peak(context *ctx, const elastic_model *self, const recovery *job) {
  const vec3 at = rounded_place(job, job->all.peak_position),
             other = rounded_place(job, job->elsewhere.peak_position);
  char rest[160] = "";
  if (!job->peak_is_singular && self->refinement && self->refinement->peak_is_open)
    warn(ctx,
         "MaximumVonMises lies at (%.7g, %.7g, %.7g), where the stress keeps growing as the cells "
         "get smaller, down to the size of the triangles or as far as the memory allows. Look "
         "there for a notch or a dent, and export finer triangles or lower ErrorTolerance.",
         at.x, at.y, at.z);
  if (!job->peak_is_singular)
    return;
  if (job->elsewhere.peak > 0)
    snprintf(rest, sizeof rest, " Away from such places the peak is %.4g, at (%.7g, %.7g, %.7g).",
             job->elsewhere.peak, other.x, other.y, other.z);
  warn(ctx,
       "MaximumVonMises lies at (%.7g, %.7g, %.7g), by a sharp inner corner or the edge of a "
       "support, where the stress keeps growing as the cells get smaller. Model the fillet to "
       "quote it.%s",
       at.x, at.y, at.z, rest);
}

/* Voxels have their own peak at their centres, which lies below that of a surface's points. */
static void include_surface(context *ctx, recovery *job) {
  const arete_fields *fields = job->at_points;
  uint64_t best = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : best)
  for (int64_t point = 0; point < fields->count; point++) {
    const uint64_t word = sortable_word(fields->von_mises[point], (int32_t)point);
    best = word > best ? word : best;
  }
  const int64_t at = (int64_t)(best & INT32_MAX);
  if (fields->count == 0 || !(fields->von_mises[at] > job->all.peak))
    return;
  job->all.peak = fields->von_mises[at];
  job->all.peak_position = add_scaled3(from_doubles(job->moved_points + 3 * at), -job->scale,
                                       from_doubles(fields->displacement + 3 * at));
}

static bool report_summary(context *ctx, const recovery *job, bool is_true_size,
                           arete_elasticity_result *result) {
  const summary *all = &job->all;
  result->solid_volume = all->volume;
  result->maximum_von_mises = all->peak;
  to_doubles(result->maximum_von_mises_location, all->peak_position);
  store_bounds(all->box, result->solid_bounds);
  if (!(all->peak < 1e37))
    return refuse(
        ctx,
        "The stresses are too large to store. Check the units of the loads and of YoungsModulus.");
  if (is_true_size && !job->corotational && all->rotated_volume > 0.01 * all->volume)
    warn(ctx,
         "%.0f %% of the solid turns by more than %.0f degrees, which a linear model gets wrong. "
         "Check YoungsModulus and the units of the loads, or set Model to Corotational.",
         100 * all->rotated_volume / all->volume, largest_small_rotation * 180 / PI);
  return true;
}

static bool sum_reactions(context *ctx, const arete_solid *solid, const elastic_model *self,
                          arete_elasticity_result *result) {
  const fem_space *space = self->space;
  const double share = self->outcome.load_share;
  resultant *sums = NEW_ZEROED(ctx, resultant, solid->condition_count);
  result->reactions = NEW(ctx, double, 3 * (int64_t)solid->condition_count);
  result->reaction_moments = NEW(ctx, double, 3 * (int64_t)solid->condition_count);
  if (failed(ctx) || !sum_by_condition(ctx, space, &self->constraints, self->outcome.reactions,
                                       solid->condition_count, sums))
    return false;
  for (int64_t index = 0; index < solid->condition_count; index++) {
    const resultant held = sums[index], load = self->loads.total[index];
    const vec3 moment = add_scaled3(
        sub3(held.moment, cross3(self->reports[index].centroid, held.force)), share, load.moment);
    to_doubles(result->reactions + 3 * index,
               to_world_axes(space, add_scaled3(held.force, share, load.force)));
    to_doubles(result->reaction_moments + 3 * index,
               to_world_axes(space, scale3(handedness_of(space) * space->unit, moment)));
  }
  release(ctx, sums);
  return true;
}

/* Every rank has solved all finite cells. */
static bool repeats_first_rank(const context *ctx, const elastic_model *self) {
  return self->refinement && ctx->execution.ranks && ctx->execution.ranks->rank > 0;
}

static bool find_fields(context *ctx, const arete_solid *solid, const elastic_model *self,
                        recovery *job, double *energy) {
  const device_voxels *voxels = finest_on_device(self->stiffness);
  const vector solution = self->outcome.displacement;
  if (voxels && solid->image && !job->elements && !ctx->ranks && !has_free_strain(job->expansion) &&
      solution.device)
    return recover_on_device(ctx, solid, voxels, solution, job);
  double *fetched = downloaded(ctx, solution.device, solution.size, sizeof *fetched);
  job->solution = solution.device ? fetched : solution.data;
  const bool found = !failed(ctx) && (self->refinement ? recover_on_finite_cells
                                      : solid->mesh    ? recover_on_mesh
                                                       : recover_on_voxels)(ctx, solid, job);
  if (found && has_free_strain(job->expansion))
    *energy = self->materials.modulus *
              integrate_energy(ctx, &(strained_solid){self->space, self->materials.form,
                                                      job->solution, .expansion = job->expansion});
  release(ctx, fetched);
  return found;
}

bool recover_fields(context *ctx, const arete_solid *given, const elastic_model *self,
                    arete_elasticity_result *result) {
  const arete_elasticity_options *options = self->options;
  const arete_solid *solid = local_solid(self->distribution, given);
  free_strain expansion = self->loads.expansion;
  expansion.share = self->outcome.load_share;
  stress_recovery job = {
      {self->space, self->materials.solid_form, NULL, self->stiffness->corotational,
       options->displacement_scale, &self->constraints, self->loads.last, FIELD_COUNT, field_at,
       store_stress, measure_stress, &result->fields,
       .elements =
           options->compute_elements && !repeats_first_rank(ctx, self) ? &result->elements : NULL,
       .subdivision = options->subdivide_surface ? &result->subdivision : NULL,
       .solved_form = self->materials.form, .load_share = self->outcome.load_share,
       .expansion = &expansion},
      self->materials.plane_stress};
  begin_stage(ctx, 0.9, 1);
  if (!sum_reactions(ctx, given, self, result) ||
      !find_fields(ctx, solid, self, &job.base, &result->strain_energy) ||
      !return_fields(ctx, self->distribution, given, &job.base))
    return false;
  if (solid->surface && !self->refinement)
    include_surface(ctx, &job.base);
  result->solid = job.base.solid;
  result->moved_points = job.base.moved_points;
  if (!report_summary(ctx, &job.base, !has_modes(options), result))
    return false;
  if (!has_modes(options))
    report_singular_peak(ctx, self, &job.base);
  return true;
}
