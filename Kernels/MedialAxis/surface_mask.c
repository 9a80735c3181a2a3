/* In bands of each plane, a ray along each row of samples follows the winding number. */
#include "MedialAxis/surface_mask.h"
#include "Core/joined_lists.h"
#include "Geometry/voxelize.h"

enum { CHECKED_RESOLUTION = 64, DEPTH_BITS = 40 /* with the last bit of a hit */ };
/* A band also scans so many rows before its own, for the rays that slip through a crack. */
enum { ROWS_BEFORE = 4 };
static const double depth_unit = 0x1p-20;
/* Off the planes of symmetry, where seams lie. */
static const double nudge[2] = {0.000731, 0.000419};
/* In samples: half the side of the cube that is drawn along the middle of a part that is too thin.
 */
static const double brush = 1.2;

typedef struct sample_range {
  int32_t first, end;
} sample_range;

/* A hit is its row, above its depth, above a bit that is set where it leaves a body. */
typedef struct plane_scan {
  _Alignas(64) context *ctx;
  const sampled_solid *solid;
  const float *thickness; /* of each triangle, in samples; or NULL */
  int64_t z;
  sample_range rows;
  list hits, runs;
  int64_t rays, leaks;
} plane_scan;

static vec3 in_samples(const arete_grid *grid, vec3 p) {
  for (int axis = 0; axis < 3; axis++)
    p.at[axis] = (p.at[axis] - grid->origin[axis]) / grid->step[axis][axis];
  return p;
}

/* What is left of a convex polygon between two planes. It gains at most two corners. */
static int clip_polygon(vec3 *corner, int count, int axis, double low, double high) {
  for (int side = 0; side < 2; side++) {
    vec3 kept[16];
    int kept_count = 0;
    for (int k = 0; k < count && kept_count < 7; k++) {
      const vec3 a = corner[k], b = corner[(k + 1) % count];
      const double from = side ? high - a.at[axis] : a.at[axis] - low,
                   to = side ? high - b.at[axis] : b.at[axis] - low;
      if (from >= 0)
        kept[kept_count++] = a;
      if ((from < 0) != (to < 0))
        kept[kept_count++] = add_scaled3(a, from / (from - to), sub3(b, a));
    }
    count = kept_count;
    memcpy(corner, kept, (size_t)count * sizeof *kept);
  }
  return count;
}

/* The samples along an axis that come this near to a polygon's shadow on it. */
static sample_range samples_near(const arete_grid *grid, const vec3 *corner, int count, int axis,
                                 double margin) {
  double low = (double)grid->size[axis] + margin, high = -1 - margin;
  for (int k = 0; k < count; k++) {
    low = lesser(low, corner[k].at[axis]);
    high = greater(high, corner[k].at[axis]);
  }
  return (sample_range){(int32_t)greater(ceil(low - margin), 0),
                        (int32_t)lesser(floor(high + margin) + 1, (double)grid->size[axis])};
}

/* A run sorts as a word. */
static void add_run(plane_scan *self, int64_t y, sample_range x) {
  if (x.first < x.end)
    PUSH(self->ctx, &self->runs, uint64_t,
         (uint64_t)y << 32 | (uint64_t)x.first << 16 | (uint64_t)x.end);
}

static sample_range rows_near(const plane_scan *self, const vec3 *corner, int count,
                              double margin) {
  const sample_range all = samples_near(&self->solid->grid, corner, count, 1, margin);
  return (sample_range){(int32_t)max64(all.first, self->rows.first - ROWS_BEFORE),
                        (int32_t)min64(all.end, self->rows.end)};
}

static void paint_middle(plane_scan *self, int32_t triangle) {
  const arete_grid *grid = &self->solid->grid;
  const vec3 behind = scale3(-self->thickness[triangle] / 2, outward_normal(self->solid, triangle));
  vec3 slice[8];
  for (int k = 0; k < 3; k++)
    slice[k] = add3(
        in_samples(grid, corner_position(&self->solid->mesh, 3 * (int64_t)triangle + k)), behind);
  const int count = clip_polygon(slice, 3, 2, (double)self->z - brush, (double)self->z + brush);
  const sample_range rows = rows_near(self, slice, count, brush);
  for (int32_t y = rows.first; y < rows.end; y++) {
    vec3 piece[8];
    memcpy(piece, slice, (size_t)count * sizeof *piece);
    add_run(
        self, y,
        samples_near(grid, piece, clip_polygon(piece, count, 1, y - brush, y + brush), 0, brush));
  }
}

static void scan_triangle(void *user, int32_t triangle) {
  plane_scan *self = user;
  const arete_grid *grid = &self->solid->grid;
  if (self->thickness && isfinite(self->thickness[triangle]))
    paint_middle(self, triangle);
  const double z = (double)self->z + nudge[1];
  vec3 slice[8], seen[3];
  for (int k = 0; k < 3; k++) {
    slice[k] = in_samples(grid, corner_position(&self->solid->mesh, 3 * (int64_t)triangle + k));
    seen[k] = make3(slice[k].y, slice[k].z, slice[k].x);
  }
  const sample_range rows =
      rows_near(self, slice, clip_polygon(slice, 3, 2, z - 1e-6, z + 1e-6), 2 * nudge[0]);
  for (int32_t y = rows.first; y < rows.end; y++) {
    double depth = 0;
    const int sign = cross_along_z(seen, y + nudge[0], z, &depth);
    if (sign != 0)
      PUSH(self->ctx, &self->hits, uint64_t,
           (uint64_t)y << DEPTH_BITS |
               (uint64_t)llround(lesser(greater(depth + 1, 0), LONGEST_SIDE + 2) / depth_unit)
                   << 1 |
               ((sign > 0) != self->solid->inward[triangle]));
  }
}

/* The first sample past a hit. */
static int32_t sample_after(const plane_scan *self, uint64_t hit) {
  const double depth = (double)((hit & ((UINT64_C(1) << DEPTH_BITS) - 1)) >> 1) * depth_unit - 1;
  return (int32_t)lesser(greater(ceil(depth - nudge[0]), 0), (double)self->solid->grid.size[0]);
}

/* A one-sided surface has no outward, and leaves the parity. */
static void fill_row(plane_scan *self, const uint64_t *hits, int64_t count) {
  int64_t total = 0, winding = 0;
  for (int64_t i = 0; i < count; i++)
    total += hits[i] & 1 ? -1 : 1;
  for (int64_t i = 0; i + 1 < count; i++)
    if (total != 0 ? i % 2 == 0 : (winding += hits[i] & 1 ? -1 : 1) > 0)
      add_run(self, (int64_t)(hits[0] >> DEPTH_BITS),
              (sample_range){sample_after(self, hits[i]), sample_after(self, hits[i + 1])});
}

/* A ray that slips through a crack takes the runs of the row before. */
static void fill_rows(plane_scan *self) {
  const uint64_t *hits = self->hits.items;
  for (int64_t start = 0, end = 0, before = self->runs.count; start < self->hits.count;
       start = end) {
    const uint64_t y = hits[start] >> DEPTH_BITS;
    const int64_t first_run = self->runs.count;
    while (end < self->hits.count && hits[end] >> DEPTH_BITS == y)
      end++;
    const bool leaks = (end - start) % 2, is_own = (int64_t)y >= self->rows.first;
    self->rays += is_own;
    self->leaks += is_own && leaks;
    if (!leaks)
      fill_row(self, hits + start, end - start);
    for (; leaks && before < first_run; before++) {
      const uint64_t run = ((const uint64_t *)self->runs.items)[before] + (UINT64_C(1) << 32);
      if (run >> 32 == y)
        PUSH(self->ctx, &self->runs, uint64_t, run);
    }
    before = first_run;
  }
}

static void scan_band(plane_scan *self, int64_t task, int64_t bands, list *result) {
  const arete_grid *grid = &self->solid->grid;
  const double margin = self->thickness ? brush + least_thickness / 2 : 2 * nudge[0];
  self->z = task / bands;
  self->rows = (sample_range){(int32_t)(grid->size[1] * (task % bands) / bands),
                              (int32_t)(grid->size[1] * (task % bands + 1) / bands)};
  const bounds slab = {
      make3(-INFINITY,
            grid->origin[1] + (self->rows.first - ROWS_BEFORE - margin) * grid->step[1][1],
            grid->origin[2] + ((double)self->z - margin) * grid->step[2][2]),
      make3(INFINITY, grid->origin[1] + (self->rows.end + margin) * grid->step[1][1],
            grid->origin[2] + ((double)self->z + margin) * grid->step[2][2])};
  self->hits.count = self->runs.count = 0;
  visit_triangles(&self->solid->tree, slab, scan_triangle, self);
  if (self->hits.count > 0)
    qsort(self->hits.items, (size_t)self->hits.count, sizeof(uint64_t), compare_words);
  fill_rows(self);
  const int64_t count = sort_distinct(self->runs.items, self->runs.count);
  for (int64_t i = 0; i < count; i++) {
    const uint64_t word = ((const uint64_t *)self->runs.items)[i];
    if ((int32_t)(word >> 32) >= self->rows.first)
      PUSH(self->ctx, result, sample_run,
           {(int32_t)(word >> 32), (int32_t)(word >> 16 & 0xffff), (int32_t)(word & 0xffff)});
  }
}

static float *measure_thin_parts(context *ctx, const sampled_solid *self, double spacing) {
  float *thickness = NEW(ctx, float, self->mesh.triangle_count);
#pragma omp parallel for schedule(dynamic, 256) num_threads(team_size(ctx))
  for (int32_t triangle = 0; triangle < self->mesh.triangle_count; triangle++)
    if (keep_going(ctx, 0))
      thickness[triangle] =
          (float)(thickness_behind(self, triangle, least_thickness * spacing) / spacing);
  return thickness;
}

/* Rays along one axis may miss an open sheet, or cross it twice. */
static bool check_sheets(context *ctx, const sampled_solid *self) {
  arete_grid cells;
  if (self->has_sheets && fit_grid(ctx, &self->mesh, CHECKED_RESOLUTION, &cells))
    release(ctx, voxelize(ctx, &self->mesh, &cells, extent_of_size(cells.size)));
  return !failed(ctx);
}

bool mask_surface(context *ctx, sampled_solid *self, sample_mask *mask) {
  const arete_grid *grid = &self->grid;
  const double cell = grid->step[0][0] * grid->step[1][1] * grid->step[2][2];
  *mask = (sample_mask){.frame = frame_of(grid)};
  if (!check_sheets(ctx, self) ||
      !require_memory(ctx, 24 * lesser(self->volume / cell, (double)sample_count(grid)),
                      "Lower Resolution."))
    return false;
  float *thickness = self->has_thin_parts ? measure_thin_parts(ctx, self, cbrt(cell)) : NULL;
  plane_scan *scans = NEW_ZEROED(ctx, plane_scan, ctx->threads);
  const int64_t planes = grid->size[2],
                bands = band_count(planes, grid->size[1], 4 * (int64_t)ROWS_BEFORE);
  list *runs = NEW_ZEROED(ctx, list, planes), *of_band = NEW_ZEROED(ctx, list, planes * bands);
  if (failed(ctx))
    return false;
  for (int i = 0; i < ctx->threads; i++)
    scans[i] = (plane_scan){ctx, self, .thickness = thickness};
  PARALLEL_TASKS(ctx)
  for (int64_t task = 0; task < planes * bands; task++)
    if (keep_going(ctx, (double)task / (double)(planes * bands)))
      scan_band(&scans[omp_get_thread_num()], task, bands, &of_band[task]);
  PARALLEL_TASKS(ctx)
  for (int64_t z = 0; z < planes; z++)
    append_lists(ctx, of_band + z * bands, bands, sizeof(sample_run), &runs[z]);
  int64_t rays = 0, leaks = 0;
  for (int i = 0; i < ctx->threads; i++) {
    rays += scans[i].rays;
    leaks += scans[i].leaks;
    RELEASE(ctx, scans[i].hits.items, scans[i].runs.items);
  }
  if (failed(ctx) || (leaks > rays / 100 && !refuse_open_surface(ctx)) ||
      (mask->frame.dimensions == 3 && !build_sparse_mask(ctx, runs, mask)))
    return false;
  if (mask->count == 0)
    return refuse(ctx, "The surface encloses nothing at this Resolution. Use a closed surface, and "
                       "set Resolution to 0 or raise it.");
  if (self->is_short_of_samples)
    warn(ctx,
         "Parts thinner than %.3g were thickened to stay in one piece, so their Radius is too "
         "large. For finer samples, take a smaller part of the shape.",
         least_thickness * cbrt(cell));
  for (int64_t z = 0; z < planes; z++)
    release(ctx, runs[z].items);
  RELEASE(ctx, runs, of_band, scans, thickness, self->inward, self->tree.order, self->tree.box);
  return true;
}
