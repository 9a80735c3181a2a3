/* From the collapsed complex to links and triangles. */
#include "Core/grouping.h"
#include "MedialAxis/complex.h"

enum { SMOOTHING_PASSES = 2 };

typedef struct quad {
  int32_t vertex[4];
} quad;

typedef struct centre {
  float at[3];
} centre;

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

static quad quad_of(const sample_mask *mask, const sparse_index *vertices, int64_t place,
                    int axis) {
  const int u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
  return (quad){{index_rank(vertices, place), index_rank(vertices, corner_place(mask, place, u)),
                 index_rank(vertices, corner_place(mask, place, u | v)),
                 index_rank(vertices, corner_place(mask, place, v))}};
}

static centre centre_of(const cell_complex *self, int64_t place, int axis) {
  const sample_mask *mask = self->mask;
  const bool is_medial = has_cell(self->marked, 8 * place + (CUBE ^ 1 << axis));
  vec3 position = place_in_frame(mask, place);
  position.at[axis] +=
      (is_medial ? medial_offset(mask, place, axis) : 0) - mask->frame.spacing.at[axis] / 2;
  centre made;
  to_floats(made.at, position);
  return made;
}

/* The faces as quads, and the edges without faces as links, in the order of their places. */
typedef struct cell_lists {
  sparse_index vertices;
  int64_t quads_before[MOST_SPANS], links_before[MOST_SPANS];
  quad *quads;
  centre *centres;
  int32_t (*links)[2];
  bool *on_rim; /* of each vertex */
} cell_lists;

/* The number of faces at an edge; 2 if it is not present. */
static int faces_at(const cell_complex *self, int64_t edge) {
  return has_cell(self->present, edge) ? count_bits(cofaces_of(self, edge)) : 2;
}

/* Spans of places that begin at whole words. */
static int64_t first_word_of(const sample_mask *mask, int span) {
  return span_start(mask->places, span) / 32;
}

/* Also marks the vertices. */
static void count_cells(const cell_complex *self, int span, cell_lists *lists) {
  const int64_t end = 32 * first_word_of(self->mask, span + 1);
  int64_t quads = 0, links = 0;
  EACH_PLACE_BETWEEN (place, self, VERTEX_BIT, 32 * first_word_of(self->mask, span), end) {
    const unsigned own = self->present[place];
    index_mark(&lists->vertices, place);
    quads += count_bits(own & FACE_BITS);
    for (int axis = 0; axis < 3; axis++)
      links += !(own & FACE_BITS & ~(1U << (CUBE ^ 1 << axis))) &&
               faces_at(self, 8 * place + (1 << axis)) == 0;
  }
  lists->quads_before[span] = quads;
  lists->links_before[span] = links;
}

/* Also puts the vertices on their corners. */
static void list_cells(const cell_complex *self, int span, const cell_lists *lists,
                       skeleton *graph) {
  const sample_mask *mask = self->mask;
  int64_t quads = lists->quads_before[span], links = lists->links_before[span];
  for (int64_t word = first_word_of(mask, span), end = first_word_of(mask, span + 1); word < end;
       word++)
    EACH_PLACE (place, word, lists->vertices.words[word].bits) {
      const int32_t vertex = index_rank(&lists->vertices, place);
      vec3 position = corner_position(mask, place);
      position.z = mask->frame.dimensions == 2 ? 0 : position.z;
      to_floats(graph->vertices[vertex].position, position);
      for (int axis = 0; axis < 3; axis++) {
        const int64_t edge = 8 * place + (1 << axis);
        if (has_cell(self->present, edge ^ CUBE)) {
          lists->quads[quads] = quad_of(mask, &lists->vertices, place, axis);
          lists->centres[quads++] = centre_of(self, place, axis);
        }
        const int faces = faces_at(self, edge);
        if (faces > 1)
          continue;
        const int32_t ends[2] = {vertex,
                                 index_rank(&lists->vertices, place_beside(mask, place, axis, 1))};
        if (faces == 0)
          memcpy(lists->links[links++], ends, sizeof ends);
        for (int k = 0; k < 2 * faces; k++)
          __atomic_store_n(&lists->on_rim[ends[k]], true, __ATOMIC_RELAXED);
      }
    }
}

/* Each vertex goes to the mean of its quads' centres. The rims move once only, or they would
 * keep shrinking. */
static bool smooth_sheets(context *ctx, const cell_lists *lists, int64_t count, skeleton *graph) {
  groups corners;
  if (count == 0 ||
      !group_by_key(ctx, (const int32_t *)lists->quads, 4 * count, graph->vertex_count, &corners))
    return !failed(ctx);
  for (int pass = 0; pass <= SMOOTHING_PASSES; pass++) {
    PARALLEL_FOR(ctx)
    for (int64_t i = 0; i < count; i++) {
      centre mean = {{0, 0, 0}};
      for (int k = 0; k < 4; k++)
        for (int axis = 0; axis < 3; axis++)
          mean.at[axis] +=
              0.25F * (pass == 0 ? lists->centres[i].at
                                 : graph->vertices[lists->quads[i].vertex[k]].position)[axis];
      lists->centres[i] = mean;
    }
    PARALLEL_FOR(ctx)
    for (int32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
      const int32_t first = corners.start[vertex], end = corners.start[vertex + 1];
      if (first == end || (pass > 0 && lists->on_rim[vertex]))
        continue;
      float sum[3] = {0, 0, 0};
      for (int32_t at = first; at < end; at++)
        for (int axis = 0; axis < 3; axis++)
          sum[axis] += lists->centres[corners.items[at] / 4].at[axis];
      for (int axis = 0; axis < 3; axis++)
        graph->vertices[vertex].position[axis] = sum[axis] / (float)(end - first);
    }
  }
  release_groups(ctx, &corners);
  return true;
}

bool complex_to_skeleton(context *ctx, const cell_complex *self, int64_t spare, skeleton *graph) {
  const sample_mask *mask = self->mask;
  cell_lists lists;
  if (!index_create(ctx, &lists.vertices, mask->places))
    return false;
  FOR_EACH_SPAN (ctx, mask->places, span)
    count_cells(self, span, &lists);
  const int64_t count = index_finish(ctx, &lists.vertices),
                quads = totals_before(lists.quads_before, mask->places),
                links = totals_before(lists.links_before, mask->places);
  if (!create_skeleton(ctx, &mask->frame, count + spare, graph))
    return false;
  if (4 * quads > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "The result would have too many triangles. Crop the image with Extract Subset.");
  lists.quads = NEW(ctx, quad, quads);
  lists.centres = NEW(ctx, centre, quads);
  lists.links = allocate(ctx, links, sizeof *lists.links);
  lists.on_rim = NEW_ZEROED(ctx, bool, graph->vertex_count);
  if (failed(ctx))
    return false;
  FOR_EACH_SPAN (ctx, mask->places, span)
    list_cells(self, span, &lists, graph);
  if (!APPEND(ctx, &graph->links, half_link, 2 * links))
    return false;
  for (int32_t i = 0; i < links; i++)
    place_link(graph, 2 * i, lists.links[i][0], lists.links[i][1]);
  if (!smooth_sheets(ctx, &lists, quads, graph) ||
      !set_quads(ctx, graph, lists.quads, sizeof(quad), quads))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < (int32_t)count; vertex++)
    graph->vertices[vertex].radius =
        (float)greater(radius_at(mask, position_of(graph, vertex)), 0.25);
  RELEASE(ctx, lists.quads, lists.centres, lists.links, lists.on_rim, lists.vertices.words);
  return true;
}
