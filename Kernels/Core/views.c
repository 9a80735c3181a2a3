#include "Core/views.h"

#include <inttypes.h>

#define FOR_TYPE(type, ACTION)                \
  switch (type) {                             \
  case ARETE_FLOAT32: ACTION(float); break;   \
  case ARETE_FLOAT64: ACTION(double); break;  \
  case ARETE_INT8: ACTION(int8_t); break;     \
  case ARETE_UINT8: ACTION(uint8_t); break;   \
  case ARETE_INT16: ACTION(int16_t); break;   \
  case ARETE_UINT16: ACTION(uint16_t); break; \
  case ARETE_INT32: ACTION(int32_t); break;   \
  case ARETE_UINT32: ACTION(uint32_t); break; \
  case ARETE_INT64: ACTION(int64_t); break;   \
  case ARETE_UINT64: ACTION(uint64_t); break; \
  }

#define READ_AS(type)                                                 \
  do {                                                                \
    const type *source = (const type *)values->data + first * stride; \
    if (stride == 1)                                                  \
      for (int64_t i = 0; i < count; i++)                             \
        target[i] = (double)source[i];                                \
    else                                                              \
      for (int64_t i = 0; i < count; i++)                             \
        target[i] = (double)source[i * stride];                       \
  } while (0)

void read_values(const arete_values *values, int64_t first, int64_t count, double *target) {
  const int64_t stride = max64(values->stride, 1);
  FOR_TYPE(values->type, READ_AS);
}

#define WRITE_AS(type)                \
  for (int64_t i = 0; i < count; i++) \
  ((type *)values)[first + i] = (type)source[i]

void write_values(const double *source, int64_t first, int64_t count, arete_type type,
                  void *values) {
  FOR_TYPE(type, WRITE_AS);
}

bounds bounds_of_some_points(context *ctx, const arete_points *points, const uint8_t *ignored) {
  double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : lower) reduction(max : upper)
  for (int64_t point = 0; point < points->count; point++) {
    const vec3 position = point_at(points, point);
    for (int axis = ignored && ignored[point] ? 3 : 0; axis < 3; axis++) {
      lower[axis] = lesser(position.at[axis], lower[axis]);
      upper[axis] = greater(position.at[axis], upper[axis]);
    }
  }
  return (bounds){from_doubles(lower), from_doubles(upper)};
}

bool check_values(context *ctx, const arete_values *values) {
  if (!values->data || (unsigned)values->type > ARETE_UINT64 || values->stride < 0)
    return refuse(
        ctx,
        "An array has no data, an unknown type or a negative stride. Fill in its arete_values.");
  return true;
}

bool check_image(context *ctx, const arete_image *image) {
  const arete_grid *grid = &image->grid;
  double samples = 1;
  for (int axis = 0; axis < 3; axis++) {
    const double spacing = grid_spacing(grid, axis);
    if (grid->size[axis] < 0)
      return refuse(ctx, "The image has a negative size. Correct its extent.");
    if (!(spacing > 0 && isfinite(spacing)))
      return refuse(ctx,
                    "The image's spacing along %c is %g. Give it a finite spacing other than 0.",
                    'X' + axis, spacing);
    samples *= (double)grid->size[axis];
  }
  for (int axis = 0; axis < 3; axis++)
    if (fabs(dot3(unit3(grid_step(grid, axis)), unit3(grid_step(grid, (axis + 1) % 3)))) > 1e-4)
      return refuse(ctx, "The image's axes are not perpendicular. Apply Resample To Image first.");
  if (!finite3(from_doubles(grid->origin)))
    return refuse(ctx, "The image's origin is NaN or infinite. Give it a finite origin.");
  const int64_t longest = max64(grid->size[0], max64(grid->size[1], grid->size[2]));
  if (samples > 0x1p40 || longest > (1 << 24))
    return fail(ctx, ARETE_TOO_LARGE,
                "The image has %.3g samples; the limits are 2^40 in all and 2^24 along an axis. "
                "Apply Extract Subset first.",
                samples);
  if (ctx->ranks && !image->subdomain)
    return refuse(ctx,
                  "On several ranks an image needs its place in the whole. Fill in its subdomain.");
  for (int axis = 0; image->subdomain && samples > 0 && axis < 3; axis++) {
    const arete_extent *present = &image->subdomain->present;
    if (present->lower[axis] < 0 || present->upper[axis] > image->subdomain->whole.size[axis] ||
        present->upper[axis] - present->lower[axis] != grid->size[axis])
      return refuse(ctx, "The image's subdomain does not fit its grid. Correct its extents.");
  }
  return samples == 0 || check_values(ctx, &image->values);
}

static bool refuse_point(context *ctx, int64_t point) {
  return refuse(ctx,
                "Point %" PRId64
                " has a coordinate that is NaN or infinite. Correct or remove that point.",
                point);
}

bool check_used_points(context *ctx, const arete_points *points, const arete_cells *lists,
                       int count) {
  if (points->count < 0 ||
      (points->count > 0 && (!points->xyz || (unsigned)points->type > ARETE_FLOAT64)))
    return refuse(ctx, "The points must be float or double triples. Fill in their arete_points.");
  int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : first_bad)
  for (int64_t i = 0; i < points->count; i++)
    if (!finite3(point_at(points, i)))
      first_bad = min64(first_bad, i);
  for (const arete_cells *cells = lists; lists && cells < lists + count; cells++) {
    if (!check_cells(ctx, cells, points->count))
      return false;
    if (first_bad < INT64_MAX && cells->count > 0)
      for (int64_t at = cell_start(cells, 0); at < cell_start(cells, cells->count); at++)
        if (!finite3(point_at(points, cell_point(cells, at))))
          return refuse_point(ctx, cell_point(cells, at));
  }
  return lists || first_bad == INT64_MAX || refuse_point(ctx, first_bad);
}

bool check_points(context *ctx, const arete_points *points) {
  return check_used_points(ctx, points, NULL, 0);
}

bool check_cells(context *ctx, const arete_cells *cells, int64_t point_count) {
  if (cells->count == 0)
    return true;
  if (cells->count < 0 || !cells->offsets ||
      (cells->type != ARETE_INT32 && cells->type != ARETE_INT64))
    return refuse(ctx,
                  "The cells must have 32- or 64-bit offsets and ids. Fill in their arete_cells.");
  const int64_t total = cell_start(cells, cells->count);
  int64_t first_bad = INT64_MAX;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : first_bad)
  for (int64_t cell = 0; cell < cells->count; cell++) {
    const int64_t start = cell_start(cells, cell), end = cell_start(cells, cell + 1);
    bool good = 0 <= start && start <= end && end <= total;
    for (int64_t at = start; good && at < end; at++)
      good = (uint64_t)cell_point(cells, at) < (uint64_t)point_count;
    if (!good)
      first_bad = min64(first_bad, cell);
  }
  if (first_bad < INT64_MAX)
    return refuse(
        ctx,
        "Cell %" PRId64
        " of its kind refers to a point that does not exist. The mesh is damaged: export it again.",
        first_bad);
  return true;
}

bool check_surface(context *ctx, const arete_surface *surface) {
  return check_points(ctx, &surface->points) &&
         check_cells(ctx, &surface->polygons, surface->points.count) &&
         check_cells(ctx, &surface->strips, surface->points.count);
}
