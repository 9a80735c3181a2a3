/* One attempt to make a chart of a patch. */
#include "Parameterization/Atlas/sheets.h"

enum { STEPS_ON_TRIAL = 40, PUSHES_ON_TRIAL = 12, STEPS_FOR_ONE_CHART = 240 };

/* With holes that turn as those of a flat sheet do, however long they are. */
static bool is_disk(const patch *own) {
  int64_t ends = 0;
  for (int64_t loop = 0; loop < own->loop_ends.count; loop++)
    ends += turning_of(own, loop) > -0.7 * PI;
  return genus_of(own) == 0 && own->border.count >= 3 * own->loop_ends.count &&
         (own->loop_ends.count == 1 || ends == 1);
}

static bool open_into_disk(context *ctx, patch *own) {
  if (is_disk(own))
    return true;
  atlas charts = {0};
  const int32_t before = own->surface.mesh.vertex_count;
  bool *settled = NEW_ZEROED(ctx, bool, own->surface.mesh.triangle_count);
  if (!settled || !cut_into_disks(ctx, &own->surface, settled, &charts))
    return false;
  own->stretch = charts.chart_count == 1 ? 1 : INFINITY;
  RELEASE(ctx, settled, charts.charts, charts.loops, charts.chart_of_vertex, charts.loop_edges);
  return own->surface.mesh.vertex_count == before || survey_patch(ctx, own);
}

/* Of a hemisphere it is 0.039, and the least stretch 1.033. */
static double variance_of(const patch *own, const uv_pair *scale) {
  const triangle_mesh *mesh = &own->surface.mesh;
  double sum = 0, squares = 0;
  for (int32_t t = 0; t < mesh->triangle_count; t++) {
    const int32_t *vertex = mesh->vertex + 3 * (int64_t)t;
    const double mean = (scale[vertex[0]].u + scale[vertex[1]].u + scale[vertex[2]].u) / 3;
    sum += own->rest[t].area * mean;
    squares += own->rest[t].area * mean * mean;
  }
  return squares / own->area - sum * sum / (own->area * own->area);
}

/* A slit to a vertex brings its scale s to that of the border, which saves an energy of about s^2.
 * It goes where that is most for the root of its length. */
static bool slit(context *ctx, patch *own, const uv_pair *scale, bool *done) {
  triangle_mesh *mesh = &own->surface.mesh;
  path_tree paths;
  if (!create_path_tree(ctx, mesh, &paths))
    return false;
  for (int64_t i = 0; i < own->border.count; i++) {
    const int32_t vertex = mesh->vertex[((const int32_t *)own->border.items)[i]];
    if (scale[vertex].u == 0)
      add_root(ctx, &paths, vertex);
  }
  if (!grow_path_tree(ctx, &own->surface, &paths))
    return false;
  int32_t tip = -1;
  double best = 0;
  for (int32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    /* The banks of a slit to a saddle would overlap. */
    const double s = greater(scale[vertex].u, 0), distance = paths.distance[vertex],
                 worth = distance > 0 && distance < 1e3 ? s * s / sqrt(distance) : 0;
    tip = worth > best ? vertex : tip;
    best = greater(best, worth);
  }
  *done = tip >= 0;
  if (*done)
    cut_path(mesh, &paths, tip);
  release_path_tree(ctx, &paths);
  if (!*done || !split_vertices(ctx, mesh) || !survey_patch(ctx, own))
    return !failed(ctx);
  /* A path through a hole may have cut a piece off. */
  atlas charts = {0};
  bool *settled = NEW_ZEROED(ctx, bool, mesh->triangle_count);
  *done = settled && find_charts(ctx, &own->surface, settled, &charts) && charts.chart_count == 1;
  RELEASE(ctx, settled, charts.charts, charts.loops, charts.chart_of_vertex, charts.loop_edges);
  return !failed(ctx);
}

static void place_triangle(patch *own) {
  const int32_t *vertex = own->surface.mesh.vertex;
  own->place[vertex[0]] = (uv_pair){0, 0};
  own->place[vertex[1]] = own->rest->edge[0];
  own->place[vertex[2]] = add2(own->rest->edge[0], own->rest->edge[1]);
}

bool flatten_patch(context *ctx, const workshop *self, patch *own, int slits) {
  const double goal = self->most_stretch;
  own->stretch = 1;
  if (own->surface.mesh.triangle_count == 1) {
    place_triangle(own);
    return true;
  }
  if (!open_into_disk(ctx, own))
    return false;
  for (bool again = isfinite(own->stretch); again; slits--) {
    membrane skin;
    uv_pair *scale = create_membrane(ctx, own, &skin) ? find_conformal_scale(ctx, &skin) : NULL;
    if (!scale)
      return false;
    const double variance = variance_of(own, scale);
    const bool hopeful = variance <= 2 * (goal - 1);
    own->stretch = INFINITY;
    if (hopeful &&
        !(unfold(ctx, &skin, scale) &&
          relax(ctx, &skin, goal, isfinite(goal) ? STEPS_ON_TRIAL : STEPS_FOR_ONE_CHART)))
      return false;
    const bool stretched = own->stretch > goal;
    if (isfinite(own->stretch) && !stretched &&
        !remove_overlap(ctx, own, &skin, goal,
                        isfinite(goal) ? PUSHES_ON_TRIAL : STEPS_FOR_ONE_CHART / 4))
      return false;
    release_membrane(ctx, &skin);
    again =
        slits > 0 && stretched && variance > (goal - 1) / 2 && variance < 12 * slits * (goal - 1);
    if (again && !slit(ctx, own, scale, &again))
      return false;
    release(ctx, scale);
  }
  return true;
}

bool outline_patch(context *ctx, const patch *own, hull *outline) {
  const triangle_mesh *mesh = &own->surface.mesh;
  const int32_t *border = own->border.items;
  uv_pair *points = NEW(ctx, uv_pair, own->border.count);
  if (!points)
    return false;
  for (int64_t i = 0; i < own->border.count; i++)
    points[i] = own->place[mesh->vertex[border[i]]];
  find_hull(ctx, points, (int32_t)own->border.count, outline);
  release(ctx, points);
  return !failed(ctx);
}

void release_sheet(context *ctx, sheet *self) {
  RELEASE(ctx, self->triangles, self->border, self->hull.corners);
  *self = (sheet){0};
}

bool keep_patch(context *ctx, const workshop *self, const patch *own, hull outline, sheet *result) {
  const triangle_mesh *mesh = &own->surface.mesh;
  const int32_t *source = own->surface.source;
  release_sheet(ctx, result);
  *result = (sheet){COPY(ctx, source, mesh->triangle_count),
                    mesh->triangle_count,
                    NEW(ctx, int32_t, own->border.count),
                    (int32_t)own->border.count,
                    outline,
                    own->area,
                    own->stretch,
                    own->residual,
                    own->steps,
                    0,
                    false};
  if (failed(ctx))
    return false;
  for (int32_t i = 0; i < result->border_count; i++) {
    const int32_t edge = ((const int32_t *)own->border.items)[i];
    self->surface->mesh.twin[result->border[i] = 3 * source[edge / 3] + edge % 3] = BORDER;
  }
  FOR_EACH_ITEM (ctx, mesh->triangle_count, t)
    for (int k = 0; k < 3; k++)
      self->corner_place[3 * source[t] + k] = own->place[mesh->vertex[3 * t + k]];
  return true;
}
