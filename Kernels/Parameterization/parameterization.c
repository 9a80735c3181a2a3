#include "arete/parameterization.h"
#include "Core/memory.h"
#include "Linear/cg.h"
#include "Parameterization/distortion.h"
#include "Parameterization/harmonic_map.h"

#include <inttypes.h>

#define RESULT_ARRAYS(result)                                                                 \
  (result)->uv, (result)->flat_points, (result)->angle_distortion, (result)->area_distortion, \
      (result)->convergence.check_iterations, (result)->convergence.check_residuals

arete_parameterization_options arete_parameterization_defaults(void) {
  return (arete_parameterization_options){
      .solver = {.tolerance = 1e-8, .maximum_iterations = 1000}};
}

void arete_parameterization_result_free(arete_parameterization_result *result) {
  FREE_ALL(RESULT_ARRAYS(result));
  *result = (arete_parameterization_result){0};
}

static bool check_options(context *ctx, const arete_parameterization_options *options) {
  if ((unsigned)options->weights > ARETE_WEIGHTS_COTANGENT)
    return refuse(ctx, "Weights is %d, which names none. Choose one from its list.",
                  (int)options->weights);
  if ((unsigned)options->cuts > ARETE_CUTS_TOPOLOGY_ONLY)
    return refuse(ctx, "Cuts is %d, which names none. Choose one from its list.",
                  (int)options->cuts);
  return check_solver_options(ctx, &options->solver);
}

static void warn_of_distortion(context *ctx, const arete_parameterization_options *options,
                               const distortion *measured) {
  if (measured->flipped > 0)
    warn(ctx, "%" PRId64 " triangles are flipped or have no area in the UV map. %s",
         measured->flipped,
         options->weights == ARETE_WEIGHTS_COTANGENT
             ? "Set Weights to Automatic."
             : "Cut long limbs off, or remesh thin triangles.");
  if (options->cuts == ARETE_CUTS_AUTOMATIC && measured->starved_share > 0.05)
    warn(ctx,
         "%.0f %% of the surface gets less than a hundredth of its fair share of the texture (see "
         "AreaDistortion). This version adds no cuts: clip long limbs off and map them separately.",
         100 * measured->starved_share);
}

static bool copy_to_points(context *ctx, const triangle_mesh *mesh, const float *uv,
                           arete_parameterization_result *result) {
  result->uv = NEW(ctx, float, 2 * result->point_count);
  result->flat_points = NEW(ctx, float, 3 * result->point_count);
  if (!result->uv || !result->flat_points)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t point = 0; point < result->point_count; point++) {
    const int64_t vertex = mesh->vertex_of_point[point];
    for (int k = 0; k < 2; k++)
      result->flat_points[3 * point + k] = result->uv[2 * point + k] =
          vertex < 0 ? 0 : uv[2 * vertex + k];
    result->flat_points[3 * point + 2] = 0;
  }
  return true;
}

static bool parameterize(context *ctx, const arete_surface *surface,
                         const arete_parameterization_options *options,
                         arete_parameterization_result *result) {
  const int64_t points = surface->points.count,
                cells = surface->polygons.count + surface->strips.count;
  if (!check_options(ctx, options))
    return false;
  if (points == 0 && cells == 0)
    return result->convergence.converged = true;
  triangle_mesh mesh;
  harmonic_problem problem = {.mesh = &mesh, .solver = options->solver};
  if (!require_memory(ctx, 250.0 * (double)cells, "Apply Decimate first.") ||
      !build_triangle_mesh(ctx, surface, &mesh) ||
      !find_disk_border(ctx, &mesh, points, &problem.border))
    return false;
  float *uv = NEW(ctx, float, 2 * (int64_t)mesh.vertex_count);
  distortion measured = {
      .cell_count = cells, .angle = NEW(ctx, float, cells), .area = NEW(ctx, float, cells)};
  bool again = false;
  do {
    problem.positive_weights = again;
    if (!solve_harmonic_map(ctx, &problem, uv, &result->convergence) ||
        !measure_distortion(ctx, &mesh, uv, &measured))
      return false;
    again = !again && measured.flipped > 0 && result->convergence.converged &&
            options->weights == ARETE_WEIGHTS_AUTOMATIC;
  } while (again);
  warn_of_distortion(ctx, options, &measured);
  result->point_count = points;
  result->cell_count = cells;
  result->angle_distortion = measured.angle;
  result->area_distortion = measured.area;
  result->flipped_triangles = measured.flipped;
  return copy_to_points(ctx, &mesh, uv, result);
}

arete_code arete_parameterize(const arete_surface *surface,
                              const arete_parameterization_options *options,
                              arete_parameterization_result *result, arete_status *status) {
  context ctx;
  *result = (arete_parameterization_result){0};
  if (context_begin(&ctx, &options->execution, status) &&
      parameterize(&ctx, surface, options, result))
    HAND_OVER(&ctx, RESULT_ARRAYS(result));
  else
    *result = (arete_parameterization_result){0};
  return context_end(&ctx);
}
