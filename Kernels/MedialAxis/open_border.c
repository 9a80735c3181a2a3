#include "MedialAxis/open_border.h"

/* A stub of this length outlasts the default pruning. */
enum { RADII_BEYOND = 3, SAMPLES_BEYOND = 4 };

/* The radius of the largest disc of the shape in a face; infinite if the shape fills that. */
static double depth_in_face(context *ctx, const sample_mask *mask, int axis, int side) {
  int64_t size[3];
  memcpy(size, mask->frame.grid.size, sizeof size);
  const int64_t level = side * (size[axis] - 1);
  size[axis] = 1;
  const int64_t count = size[0] * size[1] * size[2];
  float *squared = NEW(ctx, float, count), most = 0;
  int32_t *unused = NEW_ZEROED(ctx, int32_t, count);
  if (!squared || !unused)
    return 0;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++) {
    int64_t sample[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
    sample[axis] = level;
    squared[i] = is_inside(mask, sample) ? INFINITY : 0;
  }
  if (!distance_transform(ctx, size, mask->frame.spacing, squared, unused))
    return 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(max : most)
  for (int64_t i = 0; i < count; i++)
    most = squared[i] > most ? squared[i] : most;
  RELEASE(ctx, squared, unused);
  return sqrtf(most);
}

static int64_t within(int64_t at, int64_t size) { return min64(max64(at, 0), size - 1); }

/* The row of the mask from a place on, and beyond each end the sample that lies there. */
static void draw_out_row(const sample_mask *mask, int64_t first, const int64_t beyond[2],
                         uint32_t *bits) {
  const int64_t last = mask->frame.grid.size[0] - 1;
  for (int64_t word = first / 32; word < (first + mask->size[0]) / 32; word++)
    EACH_PLACE (place, word, mask->index.words[word].bits) {
      const int64_t x = place - first + mask->corner[0],
                    end = beyond[0] + x + 1 + (x == last ? beyond[1] : 0);
      for (int64_t at = x == 0 ? 0 : beyond[0] + x; at < end; at++)
        bits[at >> 5] |= 1U << (at & 31);
    }
}

bool continue_beyond_border(context *ctx, sample_mask *mask) {
  const int64_t *samples = mask->frame.grid.size;
  const vec3 sides =
      index_to_frame(&mask->frame, make3((double)samples[0], (double)samples[1],
                                         mask->frame.dimensions == 3 ? (double)samples[2] : 0));
  int64_t beyond[3][2] = {{0}}, size[3];
  for (int axis = 0; axis < 3; axis++) {
    for (int side = 0; side < 2 && axis < mask->frame.dimensions; side++) {
      const double length = lesser(RADII_BEYOND * depth_in_face(ctx, mask, axis, side),
                                   sides.at[largest_axis(sides)] / 2);
      if (length > 0)
        beyond[axis][side] =
            (int64_t)lesser(length / mask->frame.spacing.at[axis], LONGEST_SIDE / 2.0) +
            SAMPLES_BEYOND;
    }
    size[axis] = beyond[axis][0] + samples[axis] + beyond[axis][1];
  }
  if (failed(ctx) || !memcmp(size, samples, sizeof size))
    return !failed(ctx);
  const int64_t words[3] = {divide_up(size[0], 32), size[1], size[2]};
  uint32_t *bits = NEW_ZEROED(ctx, uint32_t, words[0] * words[1] * words[2]);
  if (!bits)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < size[1] * size[2]; row++) {
    const int64_t first = place_of_sample(
        mask, (int64_t[]){mask->corner[0], within(row % size[1] - beyond[1][0], samples[1]),
                          within(row / size[1] - beyond[2][0], samples[2])});
    if (first >= 0)
      draw_out_row(mask, first, beyond[0], bits + row * words[0]);
  }
  release(ctx, mask->index.words);
  if (!crop_bits(ctx, bits, words, mask))
    return false;
  for (int axis = 0; axis < 3; axis++)
    mask->corner[axis] -= beyond[axis][0];
  return true;
}

/* The nearest position that lies between the image's samples. */
static vec3 onto_image(const frame *place, vec3 position) {
  for (int axis = 0; axis < 3; axis++)
    position.at[axis] = lesser(greater(position.at[axis], 0),
                               (double)(place->grid.size[axis] - 1) * place->spacing.at[axis]);
  return position;
}

static bool is_beyond(const frame *place, vec3 position) {
  return distance3(position, onto_image(place, position)) > 0;
}

void unmark_faces_beyond(context *ctx, const cell_complex *cells) {
  const sample_mask *mask = cells->mask;
  PARALLEL_FOR(ctx)
  for (int64_t place = 0; place < mask->places; place++)
    if (cells->marked[place] & FACE_BITS && is_beyond(&mask->frame, place_in_frame(mask, place)))
      cells->marked[place] &= (uint8_t)~FACE_BITS;
}

/* The fire rounds a sheet's corners, and leaves a stub in each. */
static void remove_stub_of_sheet(skeleton *graph, int32_t tip) {
  int32_t last = graph->first_link[tip];
  double length = link_length(graph, last);
  for (int32_t half = continue_branch(graph, last); half >= 0; half = continue_branch(graph, half))
    length += link_length(graph, last = half);
  const int32_t root = link_at(graph, last).to;
  while (graph->sheet[root] >= 0 && length < 2 + 2 * graph->vertices[root].radius && tip != root) {
    const int32_t half = graph->first_link[tip];
    tip = link_at(graph, half).to;
    remove_link(graph, half);
  }
}

static void cut_back(skeleton *graph, int32_t tip) {
  while (is_free_end(graph, tip) && is_beyond(&graph->frame, position_of(graph, tip))) {
    const int32_t half = graph->first_link[tip], next = link_at(graph, half).to;
    if (is_free_end(graph, next) ||
        (graph->sheet[next] < 0 && !is_beyond(&graph->frame, position_of(graph, next)))) {
      remove_stub_of_sheet(graph, tip);
      return;
    }
    remove_link(graph, half);
    tip = next;
  }
}

bool end_at_border(context *ctx, const sample_mask *mask, skeleton *graph) {
  list found;
  if (!list_curve_vertices(ctx, graph, &found))
    return false;
  for (int64_t i = 0; i < found.count; i++)
    cut_back(graph, ((const int32_t *)found.items)[i]);
  release(ctx, found.items);
  PARALLEL_FOR(ctx)
  for (int32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
    if (is_beyond(&graph->frame, position_of(graph, vertex))) {
      const vec3 position = onto_image(&graph->frame, position_of(graph, vertex));
      to_floats(graph->vertices[vertex].position, position);
      graph->vertices[vertex].radius = (float)greater(radius_at(mask, position), 0.25);
    }
    const int64_t place = deepest_place_near(mask, position_of(graph, vertex));
    if (place >= 0)
      graph->vertices[vertex].radius =
          (float)lesser(graph->vertices[vertex].radius,
                        greater(mask->largest_diameter[index_rank(&mask->index, place)] / 2, 0.25));
  }
  return true;
}
