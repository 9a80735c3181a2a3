#include "Fem/Meshes/mesh_space.h"

/* Of a neighbour's. A thin layer keeps its section, and its own strain. */
static const float least_section = 0.02F;

/* Children follow each other in the order of their roots. */
static int32_t first_child(const mesh_space *space, int32_t root) {
  const mesh_level *finest = finest_level(space);
  int32_t low = 0;
  for (int32_t high = finest->elements.count; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (finest->root[middle] < root)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool have_like_coefficients(const mesh_space *space, int32_t a, int32_t b) {
  const float *scale = space->base.scale;
  a = first_child(space, a);
  b = first_child(space, b);
  return label_of(&space->base, a) == label_of(&space->base, b) && scale[a] < 2 * scale[b] &&
         scale[b] < 2 * scale[a];
}

static int32_t fullest_neighbour(const mesh_space *space, const groups *slots, int32_t cell) {
  const connectivity *cells = &space->levels[space->input_level].elements;
  int32_t best = -1;
  float most = space->roots[cell].section / least_section;
  for (int k = 0; k < size_of_element(cells, cell); k++) {
    const int32_t node = nodes_of(cells, cell)[k];
    for (int32_t at = slots->start[node]; at < slots->start[node + 1]; at++) {
      const int32_t other = slots->items[at] / cells->stride;
      if (space->roots[other].section > most && have_like_coefficients(space, cell, other))
        most = space->roots[best = other].section;
    }
  }
  return best;
}

int32_t *find_stand_ins(context *ctx, const mesh_space *space) {
  const connectivity *cells = &space->levels[space->input_level].elements;
  float least = INFINITY, most = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : least) reduction(max : most)
  for (int32_t cell = 0; cell < cells->count; cell++) {
    least = fminf(least, space->roots[cell].section);
    most = fmaxf(most, space->roots[cell].section);
  }
  groups slots = {0};
  if (least >= least_section * most || !group_slots(ctx, cells, &slots))
    return NULL;
  int32_t *fuller = NEW(ctx, int32_t, cells->count), *stand_in = NEW(ctx, int32_t, cells->count);
  if (failed(ctx))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int32_t cell = 0; cell < cells->count; cell++)
    fuller[cell] = space->roots[cell].section < least_section * most
                       ? fullest_neighbour(space, &slots, cell)
                       : -1;
  PARALLEL_FOR(ctx)
  for (int32_t cell = 0; cell < cells->count; cell++) {
    int32_t full = cell;
    while (fuller[full] >= 0)
      full = fuller[full];
    stand_in[cell] = full == cell ? -1 : first_child(space, full);
  }
  RELEASE(ctx, fuller, slots.start, slots.items);
  return stand_in;
}
