#include "Ridges/Tracing/ridge_cells.h"

static vec3 crossing_position(const frame *place, const crossing *at) {
  return index_to_frame(
      place, add3(make3(at->sample[0], at->sample[1], at->sample[2]), from_floats(at->offset)));
}

/* The cells that meet at a crossing, in order around it; -1 for those outside the image. */
static inline int cells_around(const ridge_cells *cells, const crossing *at, int64_t cell[4]) {
  const frame *place = &cells->frame;
  const int64_t *size = place->grid.size, width = cells->window.upper[0] - cells->window.lower[0],
                stride[3] = {1, width, width * (cells->window.upper[1] - cells->window.lower[1])};
  const int64_t own = place_in(&cells->window, at->sample[0], at->sample[1], at->sample[2]);
  const bool two = at->on_face || place->dimensions == 2;
  const int u = at->on_face ? at->axis
                : two       ? 1 - at->axis
                            : (at->axis + 1) % 3,
            v = (at->axis + 2) % 3;
  const bool ahead_u = at->sample[u] + 1 < size[u], behind_u = at->sample[u] > 0;
  const bool ahead_v = two || at->sample[v] + 1 < size[v], behind_v = at->sample[v] > 0;
  cell[0] = ahead_u && ahead_v ? own : -1;
  cell[1] = behind_u && ahead_v ? own - stride[u] : -1;
  cell[2] = behind_u && behind_v ? own - stride[u] - stride[v] : -1;
  cell[3] = ahead_u && behind_v ? own - stride[v] : -1;
  return two ? 2 : 4;
}

static void drop_unwanted(const scale_space *space, list *tile) {
  crossing *all = tile->items;
  const bool restricted = space->range.has_holes || space->value_range[0] < space->value_range[1];
  int64_t kept = 0;
  for (int64_t i = 0; i < tile->count; i++) {
    if (all[i].sagging || restricted) {
      const vec3 position = crossing_position(&space->whole, &all[i]);
      if (!is_wanted(space, position) ||
          (all[i].sagging && is_in_gap(space, all[i].scale, position)))
        continue;
    }
    all[kept++] = all[i];
  }
  tile->count = kept;
}

/* Returns the number of the tile's quads. Neighbouring tiles share words of the index. */
static int64_t mark_cells(const list *tile, ridge_cells *cells) {
  int64_t quads = 0;
  for (int64_t i = 0; i < tile->count; i++) {
    int64_t around[4];
    const int count = cells_around(cells, (const crossing *)tile->items + i, around);
    quads += count == 4 && (around[0] | around[1] | around[2] | around[3]) >= 0;
    for (int k = 0; k < count; k++)
      if (around[k] >= 0)
        index_mark_shared(&cells->index, around[k]);
  }
  return quads;
}

static cell_mean *curve_for(context *ctx, ridge_cells *cells, int32_t vertex) {
  if (cells->curve_slot[vertex] < 0) {
    if (!PUSH(ctx, &cells->curves, cell_mean, {.count = 0}))
      return NULL;
    cells->curve_slot[vertex] = (int32_t)cells->curves.count - 1;
  }
  return (cell_mean *)cells->curves.items + cells->curve_slot[vertex];
}

static inline void accumulate(cell_mean *sum, const crossing *at, vec3 position) {
  for (int axis = 0; axis < 3; axis++)
    sum->position[axis] += (float)position.at[axis];
  sum->strength += at->strength;
  sum->tubularity += at->tubularity;
  sum->scale += at->scale;
  sum->terrain |= at->terrain;
  sum->count++;
}

/* Leaves the crossings of curves in the tile. */
static void add_sheet_crossings(list *tile, const ridge_cells *cells, cell_quad *quads) {
  crossing *all = tile->items;
  int64_t left = 0;
  for (int64_t i = 0; i < tile->count; i++) {
    int64_t around[4];
    if (cells_around(cells, &all[i], around) == 2) {
      all[left++] = all[i];
      continue;
    }
    const vec3 position = crossing_position(&cells->frame, &all[i]);
    cell_quad quad;
    for (int k = 0; k < 4; k++) {
      quad.vertex[k] = around[k] < 0 ? -1 : index_rank(&cells->index, around[k]);
      if (around[k] >= 0)
        accumulate(&cells->sheet[quad.vertex[k]], &all[i], position);
    }
    if ((around[0] | around[1] | around[2] | around[3]) >= 0)
      *quads++ = quad;
  }
  tile->count = left;
}

static bool add_curve_crossing(context *ctx, crossing at, ridge_cells *cells) {
  int64_t around[4];
  cells_around(cells, &at, around);
  at.tubularity = cells->frame.dimensions == 2 ? 1 : at.tubularity;
  cell_link link = {.strength = at.strength};
  for (int k = 0; k < 2; k++) {
    link.vertex[k] = around[k] < 0 ? -1 : index_rank(&cells->index, around[k]);
    cell_mean *sum = around[k] < 0 ? NULL : curve_for(ctx, cells, link.vertex[k]);
    if (sum)
      accumulate(sum, &at, crossing_position(&cells->frame, &at));
  }
  if ((around[0] | around[1]) >= 0)
    PUSH(ctx, &cells->links, cell_link, link);
  return !failed(ctx);
}

static void average(context *ctx, cell_mean *sums, int64_t count) {
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++) {
    const float share = sums[i].count ? 1.0F / (float)sums[i].count : 0;
    for (int axis = 0; axis < 3; axis++)
      sums[i].position[axis] *= share;
    sums[i].strength *= share;
    sums[i].tubularity *= share;
    sums[i].scale *= share;
  }
}

bool gather_cells(context *ctx, const scale_space *space, crossings *found, ridge_cells *cells) {
  *cells = (ridge_cells){.space = space, .frame = space->whole, .window = space->own};
  PARALLEL_TASKS(ctx)
  for (int64_t tile = 0; tile < found->tile_count; tile++)
    drop_unwanted(space, &found->of_tile[tile]);
  int64_t *first_quad = NEW(ctx, int64_t, found->tile_count + 1);
  if (ctx->ranks && (cells->zone = open_zone(ctx, space, found)))
    cells->window = widened(cells->zone->reach, 1, 0);
  if (failed(ctx) || !index_create(ctx, &cells->index, extent_count(&cells->window)))
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t tile = 0; tile < found->tile_count; tile++)
    first_quad[tile] = mark_cells(&found->of_tile[tile], cells);
  const int64_t count = index_finish(ctx, &cells->index);
  if (count > MOST_VERTICES)
    return fail(ctx, ARETE_TOO_LARGE,
                "The ridges would have more than %d points. Raise Scale or StrengthThresholds.",
                MOST_VERTICES);
  cells->count = (int32_t)count;
  cells->sheet = NEW_ZEROED(ctx, cell_mean, count);
  cells->curve_slot = NEW_UNSET(ctx, int32_t, count);
  if (!cells->sheet || !cells->curve_slot ||
      !APPEND(ctx, &cells->quads, cell_quad, counts_to_offsets(ctx, first_quad, found->tile_count)))
    return false;
  for (int colour = 0; colour < TILE_COLOURS; colour++) {
    PARALLEL_TASKS(ctx)
    for (int64_t tile = 0; tile < found->tile_count; tile++)
      if (tile_colour(space, tile) == colour)
        add_sheet_crossings(&found->of_tile[tile], cells,
                            (cell_quad *)cells->quads.items + first_quad[tile]);
  }
  for (int64_t tile = 0; tile < found->tile_count; tile++) {
    for (int64_t i = 0; i < found->of_tile[tile].count; i++)
      if (!add_curve_crossing(ctx, ((const crossing *)found->of_tile[tile].items)[i], cells))
        return false;
    release(ctx, found->of_tile[tile].items);
  }
  average(ctx, cells->sheet, count);
  average(ctx, cells->curves.items, cells->curves.count);
  if (cells->zone)
    cells->zone->count = cells->count;
  return !cells->zone || find_owners(ctx, &cells->index, cells->window, cells->zone);
}
