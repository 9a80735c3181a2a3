#include "MedialAxis/medial_axis.h"
#include "Geometry/voxelize.h"
#include "Image/threshold.h"
#include "MedialAxis/complex.h"

#include <inttypes.h>

static bool check_input(context *ctx, const arete_shape *shape,
                        const arete_medial_axis_options *options) {
  if (!shape->image == !shape->surface)
    return refuse(ctx, "The shape must be either an image or a surface. Set exactly one of them.");
  if ((unsigned)options->dimension > ARETE_CURVES)
    return refuse(ctx, "Dimension is %d, which names none. Use Automatic or Curves.",
                  (int)options->dimension);
  if (!check_nonnegative(ctx, "Pruning", options->pruning, "number"))
    return false;
  if (shape->image && !(options->threshold <= options->upper_threshold))
    return refuse(ctx, "Threshold is %g and UpperThreshold is %g. Use two numbers in rising order.",
                  options->threshold, options->upper_threshold);
  return !shape->image || check_image(ctx, shape->image);
}

/* The samples are the centres of the cells. */
arete_grid samples_of(arete_grid cells) {
  to_doubles(cells.origin, grid_to_world(&cells, make3(0.5, 0.5, 0.5)));
  return cells;
}

static bool mask_surface(context *ctx, const arete_surface *surface, int resolution,
                         arete_grid *grid, sample_mask *mask) {
  triangle_mesh mesh;
  if (!build_triangle_mesh(ctx, surface, &mesh) || !fit_grid(ctx, &mesh, resolution, grid))
    return false;
  float *fill = voxelize(ctx, &mesh, grid, extent_of_size(grid->size));
  *grid = samples_of(*grid);
  if (!fill || !threshold_image(ctx, &(arete_image){*grid, .values = {fill, ARETE_FLOAT32, 1}}, 0.5,
                                INFINITY, mask))
    return false;
  release(ctx, fill);
  return (mask->count > 0 && mask->frame.dimensions == 3) ||
         refuse(ctx, "The surface is too thin for this Resolution. Raise Resolution.");
}

static bool mask_image(context *ctx, const arete_image *image,
                       const arete_medial_axis_options *options, sample_mask *mask,
                       double *threshold) {
  if (frame_of(&image->grid).dimensions < 2)
    return refuse(ctx, "The image is a single row of samples. MedialAxis needs a 2D or 3D image. "
                       "Choose another input.");
  arete_threshold chosen = {.value = options->threshold};
  if (chosen.value == ARETE_AUTOMATIC &&
      !choose_threshold(ctx, image, -INFINITY, options->upper_threshold, &chosen))
    return false;
  *threshold = chosen.value;
  const double upper =
      chosen.fill != 0 ? nextafter(chosen.fill, -INFINITY) : options->upper_threshold;
  if (!threshold_image(ctx, image, chosen.value, upper, mask))
    return false;
  if (mask->count == 0)
    warn(ctx,
         "No sample lies between Threshold (%g) and UpperThreshold, so the result is empty. Lower "
         "Threshold.",
         chosen.value);
  return true;
}

static bool trace(context *ctx, sample_mask *mask, const arete_medial_axis_options *options,
                  skeleton *graph) {
  const bool sheets =
      options->dimension == ARETE_CURVES_AND_SURFACES && mask->frame.dimensions == 3;
  cell_complex cells = {.mask = mask, .marked = NEW_ZEROED(ctx, uint8_t, mask->places)};
  int64_t cavities = 0;
  begin_stage(ctx, 0.1, 0.3);
  if (!find_nearest_outside(ctx, mask))
    return false;
  const int64_t words = sheets ? mask->places / 32 : 0;
  begin_stage(ctx, 0.3, 0.35);
  PARALLEL_TASKS(ctx)
  for (int64_t first = 0; first < words; first += WORDS_A_TASK)
    if (keep_going(ctx, (double)first / (double)words))
      ISA_CALL(ctx, mark_medial_faces)(&cells, first, min64(first + WORDS_A_TASK, words));
  begin_stage(ctx, 0.35, 0.6);
  if (failed(ctx) || !thin_mask(ctx, &cells))
    return false;
  begin_stage(ctx, 0.6, 0.8);
  if (!(sheets ? collapse_to_sheets(ctx, &cells, options->pruning)
               : collapse_to_curves(ctx, &cells, &cavities)) ||
      !keep_going(ctx, 1) || !complex_to_skeleton(ctx, &cells, options->pruning, graph))
    return false;
  if (cavities > 0)
    warn(ctx,
         "Curves cannot enclose a cavity, so %" PRId64
         " were opened. Set Dimension to Automatic to keep them.",
         cavities);
  RELEASE(ctx, cells.marked, cells.present, mask->nearest);
  return true;
}

bool find_medial_axis(context *ctx, const arete_shape *shape,
                      const arete_medial_axis_options *options, arete_medial_axis_result *result) {
  sample_mask mask = {0};
  skeleton graph;
  int32_t *point_of_vertex = NULL;
  if (!check_input(ctx, shape, options))
    return false;
  if (shape->image ? sample_count(&shape->image->grid) == 0 : shape->surface->points.count == 0)
    return true;
  if (shape->image)
    result->grid = shape->image->grid;
  begin_stage(ctx, 0, 0.1);
  if (!(shape->image
            ? mask_image(ctx, shape->image, options, &mask, &result->threshold)
            : mask_surface(ctx, shape->surface, options->resolution, &result->grid, &mask)))
    return false;
  if (options->compute_classification &&
      !require_memory(ctx, 13.0 * (double)sample_count(&result->grid),
                      "Turn ComputeClassification off."))
    return false;
  if (!(mask.count > 0 ? trace(ctx, &mask, options, &graph)
                       : create_skeleton(ctx, &mask.frame, 0, &graph)))
    return false;
  begin_stage(ctx, 0.85, 0.9);
  return export_skeleton(ctx, &graph, NULL, &result->skeleton, &point_of_vertex) &&
         (!options->compute_classification || classify_samples(ctx, &mask, result));
}
