/* From the graph to polylines, triangles and the table of segments, in world coordinates. */
#include "Parallel/Ranks/team.h"
#include "Skeleton/skeleton.h"

enum { TRIANGLE_BLOCK = 512 };

typedef struct segment_sums {
  double size, radius; /* the radius is weighted by size */
  double chord;        /* of a branch */
  double moment[3][3]; /* of the direction, which has no sign */
} segment_sums;

/* The branches of the whole graph, of which this rank may export only some. */
typedef struct branches {
  list first_vertex; /* of int64_t, for each */
  list exported;     /* of int64_t: their numbers */
} branches;

/* The lines still list vertices. */
static int32_t number_points(const skeleton *self, bool whole, const arete_skeleton *result,
                             int32_t *point_of_vertex) {
  for (int64_t at = 0; !whole && at < result->line_offsets[result->line_count]; at++)
    point_of_vertex[result->line_points[at]] = 1;
  for (int64_t corner = 0; !whole && corner < self->triangles.count; corner++)
    point_of_vertex[triangle_at(self, 0)[corner]] = 1;
  int32_t count = 0;
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++)
    point_of_vertex[vertex] =
        (whole ? is_in_use(self, vertex) : point_of_vertex[vertex]) ? count++ : -1;
  return count;
}

static bool export_points(context *ctx, const skeleton *self, bool whole, int32_t *point_of_vertex,
                          arete_skeleton *result) {
  const int32_t count = number_points(self, whole, result, point_of_vertex);
  result->point_count = count;
  result->points = NEW(ctx, double, 3 * (int64_t)count);
  result->radius = NEW(ctx, float, count);
  result->degree = NEW(ctx, int32_t, count);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++) {
    const int64_t point = point_of_vertex[vertex];
    if (point < 0)
      continue;
    to_doubles(
        result->points + 3 * point,
        grid_to_world(&self->frame.grid, frame_to_index(&self->frame, position_of(self, vertex))));
    result->radius[point] = (float)(self->vertices[vertex].radius * self->frame.unit);
    result->degree[point] = degree_of(self, vertex);
  }
  return true;
}

/* Branches start at their ends; what is left after those are closed loops. Lists vertices. */
static bool trace_lines(context *ctx, const skeleton *self, const bool *own, branches *all,
                        arete_skeleton *result) {
  bool *traced = NEW_ZEROED(ctx, bool, self->links.count / 2);
  list offsets = {0}, vertices = {0};
  if (!traced || !PUSH(ctx, &offsets, int64_t, 0) || !APPEND(ctx, &vertices, int64_t, 0))
    return false;
  for (int loops = 0; loops < 2; loops++)
    for (int32_t vertex = 0; vertex < self->vertex_count; vertex++)
      EACH_LINK (first, self, vertex) {
        if (traced[first / 2] || (!loops && continue_branch(self, first ^ 1) >= 0))
          continue;
        const int64_t before = vertices.count;
        PUSH(ctx, &vertices, int64_t, vertex);
        for (int32_t half = first; half >= 0 && !traced[half / 2];
             half = continue_branch(self, half)) {
          traced[half / 2] = true;
          PUSH(ctx, &vertices, int64_t, link_at(self, half).to);
        }
        if (own && !own[vertex])
          vertices.count = before;
        else if (PUSH(ctx, &offsets, int64_t, vertices.count))
          PUSH(ctx, &all->exported, int64_t, all->first_vertex.count);
        if (!PUSH(ctx, &all->first_vertex, int64_t, vertex) || failed(ctx))
          return false;
      }
  result->line_count = offsets.count - 1;
  result->line_offsets = offsets.items;
  result->line_points = vertices.items;
  return true;
}

/* `along` is a tangent or a normal, as long as the piece is large. */
static void add_piece(segment_sums *sums, vec3 along, double radius) {
  const double size = length3(along), inverse = size > 0 ? 1 / size : 0;
  sums->size += size;
  sums->radius += size * radius;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      sums->moment[i][j] += inverse * along.at[i] * along.at[j];
}

/* The moment's leading eigenvector, by squaring it until only that is left. */
static vec3 leading_direction(const segment_sums *sums) {
  vec3 row[3] = {from_doubles(sums->moment[0]), from_doubles(sums->moment[1]),
                 from_doubles(sums->moment[2])};
  for (int round = 0; round < 12; round++) {
    const double trace = row[0].x + row[1].y + row[2].z, scale = trace > 0 ? 1 / trace : 0;
    const vec3 old[3] = {scale3(scale, row[0]), scale3(scale, row[1]), scale3(scale, row[2])};
    for (int i = 0; i < 3; i++)
      row[i] = make3(dot3(old[i], old[0]), dot3(old[i], old[1]), dot3(old[i], old[2]));
  }
  return unit3(row[largest_axis(make3(row[0].x, row[1].y, row[2].z))]);
}

static vec3 point_of(const arete_skeleton *result, int64_t point) {
  return from_doubles(result->points + 3 * point);
}

static void export_lines(const int32_t *point_of_vertex, const int32_t *component,
                         const branches *all, segment_sums *sums, arete_skeleton *result) {
  for (int64_t branch = 0; branch < all->first_vertex.count; branch++)
    result->segments.component_id[branch] =
        component[((const int64_t *)all->first_vertex.items)[branch]];
  for (int64_t line = 0; line < result->line_count; line++) {
    int64_t *point = result->line_points + result->line_offsets[line];
    const int64_t count = result->line_offsets[line + 1] - result->line_offsets[line];
    const int32_t branch = result->segment_id[line] =
        (int32_t)((const int64_t *)all->exported.items)[line];
    for (int64_t i = 0; i < count; i++)
      point[i] = point_of_vertex[point[i]];
    for (int64_t i = 1; i < count; i++)
      add_piece(&sums[branch], sub3(point_of(result, point[i]), point_of(result, point[i - 1])),
                (result->radius[point[i]] + result->radius[point[i - 1]]) / 2.0);
    sums[branch].chord = distance3(point_of(result, point[0]), point_of(result, point[count - 1]));
  }
}

/* Adds the triangles from `first` on that do, or do not, belong to the same sheet as the first. */
static void add_triangles(const arete_skeleton *result, int64_t first, bool same,
                          segment_sums *sums) {
  const int32_t *segment = result->segment_id + result->line_count;
  for (int64_t triangle = first; triangle < min64(first + TRIANGLE_BLOCK, result->triangle_count);
       triangle++) {
    if ((segment[triangle] == segment[first]) != same)
      continue;
    const int64_t *point = result->triangle_points + 3 * triangle;
    const vec3 origin = point_of(result, point[0]);
    const vec3 normal =
        cross3(sub3(point_of(result, point[1]), origin), sub3(point_of(result, point[2]), origin));
    add_piece(same ? sums : sums + segment[triangle], scale3(0.5, normal),
              (result->radius[point[0]] + result->radius[point[1]] + result->radius[point[2]]) /
                  3.0);
  }
}

/* Most triangles of a block share one sheet. Those are summed in parallel, and the rest after. */
static bool export_triangles(context *ctx, const skeleton *self, const int32_t *point_of_vertex,
                             const int32_t *component, segment_sums *sums, arete_skeleton *result) {
  const int64_t count = result->triangle_count, blocks = divide_up(count, TRIANGLE_BLOCK);
  int32_t *segment = result->segment_id + result->line_count;
  const int32_t first_sheet = (int32_t)result->segments.count - self->sheet_count;
  segment_sums *partial = NEW(ctx, segment_sums, blocks);
  if (!partial)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < blocks; block++) {
    for (int64_t triangle = block * TRIANGLE_BLOCK;
         triangle < min64((block + 1) * TRIANGLE_BLOCK, count); triangle++) {
      const int32_t *vertex = triangle_at(self, triangle);
      for (int k = 0; k < 3; k++)
        result->triangle_points[3 * triangle + k] = point_of_vertex[vertex[k]];
      result->triangle_offsets[triangle] = 3 * triangle;
      segment[triangle] = first_sheet + self->sheet[vertex[0]];
    }
    segment_sums own = {0};
    add_triangles(result, block * TRIANGLE_BLOCK, true, &own);
    partial[block] = own;
  }
  result->triangle_offsets[count] = 3 * count;
  for (int64_t block = 0; block < blocks; block++) {
    segment_sums *total = &sums[segment[block * TRIANGLE_BLOCK]];
    total->size += partial[block].size;
    total->radius += partial[block].radius;
    for (int k = 0; k < 9; k++)
      total->moment[k / 3][k % 3] += partial[block].moment[k / 3][k % 3];
    add_triangles(result, block * TRIANGLE_BLOCK, false, sums);
  }
  for (int32_t vertex = 0; vertex < self->vertex_count; vertex++)
    if (self->sheet[vertex] >= 0)
      result->segments.component_id[first_sheet + self->sheet[vertex]] = component[vertex];
  return true;
}

static void export_totals(context *ctx, const segment_sums *sums, int64_t first_sheet,
                          double (*component_size)[2], arete_skeleton *result) {
  const arete_segments *table = &result->segments;
  for (int64_t segment = 0; segment < table->count; segment++) {
    const bool sheet = segment >= first_sheet;
    table->dimension[segment] = 1 + sheet;
    table->length[segment] = sheet ? 0 : sums[segment].size;
    table->area[segment] = sheet ? sums[segment].size : 0;
    table->mean_radius[segment] =
        sums[segment].size > 0 ? sums[segment].radius / sums[segment].size : 0;
    table->tortuosity[segment] =
        sums[segment].chord > 0 ? sums[segment].size / sums[segment].chord : NAN;
    to_doubles(table->direction + 3 * segment, leading_direction(&sums[segment]));
    component_size[table->component_id[segment]][sheet] += sums[segment].size;
  }
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < result->line_count + result->triangle_count; cell++) {
    const int32_t segment = result->segment_id[cell];
    result->dimension[cell] = table->dimension[segment];
    result->component_id[cell] = table->component_id[segment];
    result->component_size[cell] =
        component_size[table->component_id[segment]][table->dimension[segment] - 1];
  }
}

bool export_skeleton(context *ctx, const skeleton *self, const bool *own, arete_skeleton *result,
                     int32_t **point_of_vertex) {
  int32_t components = 0;
  const int32_t *component = number_components(ctx, self, &components);
  branches all = {0};
  *point_of_vertex = NEW_ZEROED(ctx, int32_t, self->vertex_count);
  if (!component || !*point_of_vertex || !trace_lines(ctx, self, own, &all, result) ||
      !export_points(ctx, self, !own, *point_of_vertex, result))
    return false;
  const int64_t triangles = result->triangle_count = triangle_count(self);
  const int64_t cells = result->line_count + triangles,
                rows = all.first_vertex.count + self->sheet_count;
  result->triangle_offsets = NEW(ctx, int64_t, triangles + 1);
  result->triangle_points = NEW(ctx, int64_t, 3 * triangles);
  result->dimension = NEW(ctx, int32_t, cells);
  result->component_id = NEW(ctx, int32_t, cells);
  result->segment_id = NEW(ctx, int32_t, cells);
  result->component_size = NEW(ctx, double, cells);
  result->segments = (arete_segments){rows,
                                      NEW(ctx, int32_t, rows),
                                      NEW(ctx, int32_t, rows),
                                      NEW(ctx, double, rows),
                                      NEW(ctx, double, rows),
                                      NEW(ctx, double, rows),
                                      NEW(ctx, double, rows),
                                      NEW(ctx, double, 3 * rows)};
  segment_sums *sums = NEW_ZEROED(ctx, segment_sums, rows);
  double(*component_size)[2] = allocate_filled(ctx, components, sizeof *component_size, 0);
  if (!sums || !component_size)
    return false;
  export_lines(*point_of_vertex, component, &all, sums, result);
  if (!export_triangles(ctx, self, *point_of_vertex, component, sums, result) ||
      (own && !SUM_OVER_RANKS(ctx, sums, rows)))
    return false;
  export_totals(ctx, sums, all.first_vertex.count, component_size, result);
  return true;
}
