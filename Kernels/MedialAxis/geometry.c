/* From the collapsed complex to links and triangles. */
#include "MedialAxis/complex.h"

enum { SMOOTHING_PASSES = 2 };

typedef struct quad {
  int32_t vertex[4];
  float centre[3];
} quad;

static vec3 corner_position(const sample_mask *mask, int64_t place) {
  return add_scaled3(place_in_frame(mask, place), -0.5, mask->frame.spacing);
}

/* Where the line between a face's two samples is equally far from both their ways out. */
static double medial_offset(const sample_mask *mask, int64_t place, int axis) {
  vec3 out[2];
  for (int side = 0; side < 2; side++) {
    const int32_t rank = index_find(&mask->index, place_beside(mask, place, axis, side - 1));
    out[side] = rank < 0 ? make3(0, 0, 0) : reach_in_frame(mask, mask->nearest[rank]);
    out[side].at[axis] += (side - 0.5) * mask->frame.spacing.at[axis];
  }
  const double apart = out[1].at[axis] - out[0].at[axis], half = mask->frame.spacing.at[axis] / 2;
  return apart > 0
             ? lesser(greater((dot3(out[1], out[1]) - dot3(out[0], out[0])) / (2 * apart), -half),
                      half)
             : 0;
}

static quad quad_of(const cell_complex *self, const sparse_index *vertices, int64_t face) {
  const sample_mask *mask = self->mask;
  const int axis = __builtin_ctz((unsigned)~face);
  const int64_t place = face >> 3;
  const int u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
  quad made = {{index_rank(vertices, place), index_rank(vertices, corner_place(mask, place, u)),
                index_rank(vertices, corner_place(mask, place, u | v)),
                index_rank(vertices, corner_place(mask, place, v))},
               {0}};
  vec3 centre = place_in_frame(mask, place);
  centre.at[axis] += (has_cell(self->marked, face) ? medial_offset(mask, place, axis) : 0) -
                     mask->frame.spacing.at[axis] / 2;
  to_floats(made.centre, centre);
  return made;
}

/* Lists the faces and the vertices' places, adds the links, and flags the vertices on a rim. */
static bool list_cells(context *ctx, const cell_complex *self, const sparse_index *vertices,
                       int64_t *place_of, list *faces, bool *on_rim, skeleton *graph) {
  int32_t vertex = 0;
  EACH_PLACE_WITH (place, self, VERTEX_BIT) {
    for (int axis = 0; axis < 3; axis++) {
      const int64_t edge = 8 * place + (1 << axis), face = edge ^ CUBE;
      if (has_cell(self->present, face))
        PUSH(ctx, faces, int64_t, face);
      const int cofaces = has_cell(self->present, edge) ? count_bits(cofaces_of(self, edge)) : 2;
      const int32_t other =
          cofaces < 2 ? index_rank(vertices, place_beside(self->mask, place, axis, 1)) : 0;
      if (cofaces == 0)
        add_link(ctx, graph, vertex, other);
      if (cofaces == 1)
        on_rim[vertex] = on_rim[other] = true;
    }
    place_of[vertex++] = place;
  }
  return !failed(ctx);
}

/* Each vertex goes to the mean of its quads' centres. The rims move once only, or they would
 * keep shrinking. */
static bool smooth_sheets(context *ctx, quad *quads, int64_t count, const bool *on_rim,
                          skeleton *graph) {
  float(*sums)[4] = allocate_filled(ctx, graph->vertex_count, sizeof *sums, 0);
  for (int pass = 0; sums && pass <= SMOOTHING_PASSES; pass++) {
    for (int64_t i = 0; i < count; i++) {
      float centre[4] = {0, 0, 0, 1};
      for (int axis = 0; axis < 3; axis++)
        for (int k = 0; k < 4; k++)
          centre[axis] += 0.25F * (pass == 0 ? quads[i].centre
                                             : graph->vertices[quads[i].vertex[k]].position)[axis];
      for (int k = 0; k < 4; k++)
        for (int j = 0; j < 4; j++)
          sums[quads[i].vertex[k]][j] += centre[j];
    }
    PARALLEL_FOR(ctx)
    for (int32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
      for (int axis = 0; axis < 3 && sums[vertex][3] > 0 && (pass == 0 || !on_rim[vertex]); axis++)
        graph->vertices[vertex].position[axis] = sums[vertex][axis] / sums[vertex][3];
      sums[vertex][0] = sums[vertex][1] = sums[vertex][2] = sums[vertex][3] = 0;
    }
  }
  release(ctx, sums);
  return !failed(ctx);
}

bool complex_to_skeleton(context *ctx, const cell_complex *self, int64_t spare, skeleton *graph) {
  const sample_mask *mask = self->mask;
  sparse_index vertices;
  if (!index_create(ctx, &vertices, mask->places))
    return false;
  EACH_PLACE_WITH (place, self, VERTEX_BIT)
    index_mark(&vertices, place);
  const int64_t count = index_finish(ctx, &vertices);
  if (!create_skeleton(ctx, &mask->frame, count + spare, graph))
    return false;
  list faces = {0};
  int64_t *place_of = NEW(ctx, int64_t, graph->vertex_count);
  bool *on_rim = NEW_ZEROED(ctx, bool, graph->vertex_count);
  if (!place_of || !on_rim || !list_cells(ctx, self, &vertices, place_of, &faces, on_rim, graph))
    return false;
  quad *quads = NEW(ctx, quad, faces.count);
  if (!quads)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < faces.count; i++)
    quads[i] = quad_of(self, &vertices, ((const int64_t *)faces.items)[i]);
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < count; vertex++) {
    vec3 position = corner_position(mask, place_of[vertex]);
    position.z = mask->frame.dimensions == 2 ? 0 : position.z;
    to_floats(graph->vertices[vertex].position, position);
  }
  if (!smooth_sheets(ctx, quads, faces.count, on_rim, graph) ||
      !set_quads(ctx, graph, quads, sizeof *quads, faces.count))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < graph->vertex_count; vertex++)
    graph->vertices[vertex].radius =
        (float)greater(radius_at(mask, position_of(graph, vertex)), 0.25);
  RELEASE(ctx, quads, faces.items, place_of, on_rim, vertices.words);
  return true;
}
