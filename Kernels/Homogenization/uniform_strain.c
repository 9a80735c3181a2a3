#include "Homogenization/uniform_strain.h"
#include "Fem/Voxels/uniform_terms.h"

static double factor_of(const voxel_level *level, int term, int64_t element) {
  if (term < VOXEL_COEFFICIENTS)
    return level->factor[term][element];
  return level->excess ? level->excess[element] : 0;
}

/* Times an element's volume, for a factor of 1. */
static void find_stress(const voxel_level *level, int term, double gradient[3][3],
                        double stress[3][3]) {
  const double volume = level->spacing.x * level->spacing.y * level->spacing.z;
  double c[VOXEL_COEFFICIENTS];
  for (int k = 0; k < VOXEL_COEFFICIENTS; k++)
    c[k] = k == term ? volume * level->coefficient[k] : 0;
  level->law->flux(c, gradient, stress);
  for (int axis = 0; term == VOXEL_COEFFICIENTS && axis < 3; axis++)
    stress[axis][axis] = volume * (gradient[0][0] + gradient[1][1] + gradient[2][2]);
}

static void add_strain(int strain, double size, double gradient[3][3]) {
  gradient[first_axis_of(strain)][second_axis_of(strain)] += size / 2;
  gradient[second_axis_of(strain)][first_axis_of(strain)] += size / 2;
}

/* The mean of a shape function's gradient. */
static vec3 mean_slope(const voxel_level *level, int corner) {
  vec3 slope;
  for (int axis = 0; axis < 3; axis++)
    slope.at[axis] = (corner >> axis & 1 ? 0.25 : -0.25) / level->spacing.at[axis];
  return slope;
}

static void add_forces(const voxel_level *level, const void *source, void *target, int32_t first,
                       int32_t end) {
  const corner_forces *unit = source;
  for (int32_t element = first; element < end; element++) {
    double own[HEX_UNKNOWNS] = {0};
    for (int term = 0; term < VOXEL_COEFFICIENTS + !!level->excess; term++) {
      const double factor = factor_of(level, term, element);
#pragma omp simd
      for (int i = 0; i < HEX_UNKNOWNS; i++)
        own[i] += factor * unit->of_term[term][i];
    }
    for (int corner = 0; corner < 8; corner++)
      for (int axis = 0; axis < 3; axis++)
        ((double *)target)[3 * (int64_t)level->node[element][corner] + axis] +=
            own[3 * corner + axis];
  }
}

void find_strain_forces(context *ctx, const voxel_level *finest, int strain, vector force) {
  corner_forces unit;
  double gradient[3][3] = {{0}}, stress[3][3];
  add_strain(strain, 1, gradient);
  for (int term = 0; term < TERMS; term++) {
    find_stress(finest, term, gradient, stress);
    for (int i = 0; i < HEX_UNKNOWNS; i++)
      unit.of_term[term][i] = dot3(from_doubles(stress[i % 3]), mean_slope(finest, i / 3));
  }
  if (force.device) {
    ctx->device->voxels->set_uniform_forces(ctx, finest->copy, &unit);
    ctx->device->elements[DOUBLE]->sum_forces(ctx, &finest->copy->elements, NULL, force);
    return;
  }
  vector_zero(ctx, force);
  if (!failed(ctx))
    for_each_chunk(ctx, finest, add_forces, &unit, force.data);
}

static void add_element(const voxel_level *level, const double *fluctuation, int64_t element,
                        weighted_sums *sums) {
  vec3 u[8];
  for (int corner = 0; corner < 8; corner++)
    u[corner] = from_doubles(fluctuation + 3 * (int64_t)level->node[element][corner]);
  double factor[TERMS];
  for (int term = 0; term < TERMS; term++)
    factor[term] = factor_of(level, term, element);
  add_voxel_to_sums(factor, u, sums);
}

static void sum_elements(context *ctx, const voxel_level *level, const double *fluctuation,
                         weighted_sums *all) {
  weighted_sums *of_span = NEW(ctx, weighted_sums, span_count(level->element_count));
  if (failed(ctx))
    return;
  FOR_EACH_SPAN (ctx, level->element_count, span) {
    weighted_sums own = {0};
    FOR_IN_SPAN (level->element_count, span, element)
      add_element(level, fluctuation, element, &own);
    of_span[span] = own;
  }
  for (int span = 0; span < span_count(level->element_count); span++)
    for (int term = 0; term < TERMS; term++) {
      all->factor[term] += of_span[span].factor[term];
      for (int axis = 0; axis < 3; axis++)
        all->along[term][axis] = add3(all->along[term][axis], of_span[span].along[term][axis]);
    }
  release(ctx, of_span);
}

bool integrate_stress(context *ctx, const voxel_level *finest, int strain, vector fluctuation,
                      double stress[STRAINS], double *unrelaxed) {
  weighted_sums sums = {0};
  if (fluctuation.device)
    ctx->device->voxels->sum_gradients(ctx, finest->copy, fluctuation, &sums);
  else
    sum_elements(ctx, finest, fluctuation.data, &sums);
  if (failed(ctx) || !SUM_OVER_RANKS(ctx, &sums, 1))
    return false;
  memset(stress, 0, STRAINS * sizeof *stress);
  *unrelaxed = 0;
  for (int term = 0; term < TERMS; term++) {
    double gradient[3][3] = {{0}}, own[3][3];
    add_strain(strain, sums.factor[term], gradient);
    find_stress(finest, term, gradient, own);
    *unrelaxed += own[first_axis_of(strain)][second_axis_of(strain)];
    for (int k = 0; k < 9; k++)
      gradient[k / 3][k % 3] += sums.along[term][k % 3].at[k / 3] / (4 * finest->spacing.at[k % 3]);
    find_stress(finest, term, gradient, own);
    for (int i = 0; i < STRAINS; i++)
      stress[i] += own[first_axis_of(i)][second_axis_of(i)];
  }
  return true;
}
