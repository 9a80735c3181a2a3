#include "Intersection/Ranks/ghost_boxes.h"
#include "Core/disjoint_sets.h"
#include "Intersection/Periods/periods.h"

typedef struct kinds_met {
  double dimensions, less_dimensions, size, less_size, spheres, others, spans, wall_side;
} kinds_met;

static double common_size(const arete_boxes *block) {
  if (block->kind == ARETE_SPHERES_AT_POINTS)
    return block->radii.data ? -1 : block->radius;
  return block->edge_lengths.data ? -1 : block->edge_length;
}

bool agree_on_form(context *ctx, box_set *set, ghost_set_form *form) {
  kinds_met most = {0, -INFINITY, -1, -INFINITY, 0, 0, 0, -1};
  for (int i = 0; i < set->block_count; i++) {
    const arete_boxes *block = &set->blocks[i];
    if (!check_names(ctx, block->block_id, block->ids, block->first_id,
                     set->block_start[i + 1] - set->block_start[i]))
      return false;
    const bool is_wall = set->has_wall && block->kind == ARETE_CELL_BOUNDS;
    most = (kinds_met){set->dimensions,
                       -set->dimensions,
                       is_wall ? most.size : greater(most.size, common_size(block)),
                       is_wall ? most.less_size : greater(most.less_size, -common_size(block)),
                       set->spheres,
                       !set->spheres,
                       greater(most.spans, block->kind != ARETE_CUBES_AT_POINTS),
                       is_wall && block->row_count > 0 ? set->block_start[i] >= set->first_other
                                                       : most.wall_side};
  }
  if (!reduce_over_ranks(ctx, (double *)&most, sizeof most / sizeof(double), ARETE_MAXIMUM))
    return false;
  if (most.dimensions > 0 &&
      (most.dimensions != -most.less_dimensions || most.spheres == most.others))
    return refuse(ctx, "The ranks have different kinds of boxes. Set Boxes, and for tables the "
                       "columns.");
  set->dimensions = most.dimensions > 0 ? (int)most.dimensions : set->dimensions;
  *form = (ghost_set_form){most.spheres > 0 ? ARETE_SPHERES_AT_POINTS
                           : most.spans > 0 ? ARETE_COLUMNS
                                            : ARETE_CUBES_AT_POINTS,
                           set->dimensions, most.size == -most.less_size ? most.size : -1,
                           (int)most.wall_side};
  return true;
}

static void *send_and_release(context *ctx, const ghost_set *self, void *packed, size_t size) {
  void *received = deliver_packed(ctx, &self->route, packed, size);
  release(ctx, packed);
  return received;
}

static bool send_points(context *ctx, const box_set *set, ghost_set_form form, ghost_set *self) {
  const int32_t count = sent_count(ctx, &self->route), *box = self->route.sent.items;
  vec3 *centres = NEW(ctx, vec3, count);
  double *sizes = form.size < 0 ? NEW(ctx, double, count) : NULL;
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t i = 0; i < count; i++) {
    const int index = range_holding(set->block_start, set->block_count, box[i]);
    const arete_boxes *block = &set->blocks[index];
    const int64_t within = box[i] - set->block_start[index];
    centres[i] = point_at(&block->points, within);
    if (sizes)
      sizes[i] = set->spheres ? size_at(&block->radii, block->radius, within)
                              : size_at(&block->edge_lengths, block->edge_length, within);
  }
  arete_boxes *boxes = &self->boxes;
  boxes->points = (arete_points){send_and_release(ctx, self, centres, sizeof *centres),
                                 ARETE_FLOAT64, self->route.count};
  boxes->radius = boxes->edge_length = form.size;
  if (sizes)
    boxes->radii = boxes->edge_lengths =
        (arete_values){send_and_release(ctx, self, sizes, sizeof *sizes), ARETE_FLOAT64, 1};
  return !failed(ctx);
}

/* Without the padding, which the search adds with the same rounding as on one rank. */
static bool send_columns(context *ctx, box_set bare, ghost_set *self) {
  const int64_t width = 2 * (int64_t)bare.dimensions;
  double *rows = NEW(ctx, double, sent_count(ctx, &self->route) * width);
  bare.padding = 0;
  if (rows)
    read_rows(ctx, &bare, self->route.sent.items, sent_count(ctx, &self->route), rows);
  const double *received = send_and_release(ctx, self, rows, (size_t)width * sizeof *rows);
  if (received)
    set_columns(&self->boxes, received, self->route.count, bare.dimensions);
  return received;
}

/* Returns how many the cell has, and writes them if there is room. */
static int64_t triangles_of_cell(const box_set *set, int32_t box, placed_triangle *to) {
  const int index = range_holding(set->block_start, set->block_count, box);
  const arete_boxes *block = &set->blocks[index];
  const int64_t cell = box - set->block_start[index], start = cell_start(block->cells, cell),
                corners = cell_start(block->cells, cell + 1) - start;
  for (int64_t k = 0; to && k < corners; k++)
    to[k / 3].corner[k % 3] = point_at(&block->points, cell_point(block->cells, start + k));
  return corners / 3;
}

/* The triangles follow in the order of their cells, each as a face. */
static bool receive_wall(context *ctx, const placed_triangle *triangles, int64_t count,
                         int64_t *start, ghost_set *self) {
  if (count > MOST_TRIANGLES)
    return fail(ctx, ARETE_TOO_LARGE, "A rank has more than 7e8 triangles. Use more ranks.");
  int64_t *cell_of_face = NEW(ctx, int64_t, count);
  int32_t *offsets = NEW(ctx, int32_t, count + 1), *corners = new_sets(ctx, 3 * count);
  if (failed(ctx))
    return false;
  counts_to_offsets(ctx, start, self->route.count);
  offsets[count] = (int32_t)(3 * count);
  PARALLEL_FOR(ctx)
  for (int64_t cell = 0; cell < self->route.count; cell++)
    for (int64_t face = start[cell]; face < start[cell + 1]; face++) {
      cell_of_face[face] = cell;
      offsets[face] = (int32_t)(3 * face);
    }
  self->boxes = (arete_boxes){ARETE_WALL,
                              .points = {triangles, ARETE_FLOAT64, 3 * count},
                              .cells = {{offsets, corners, ARETE_INT32, count}},
                              .row_count = self->route.count,
                              .ids = self->boxes.ids,
                              .cell_of_face = cell_of_face};
  return true;
}

static bool send_wall(context *ctx, const box_set *set, ghost_set *self) {
  const int32_t count = sent_count(ctx, &self->route), *box = self->route.sent.items;
  int64_t *start = NEW(ctx, int64_t, count + 1);
  PARALLEL_FOR(ctx)
  for (int32_t i = 0; i < (start ? count : 0); i++)
    start[i] = triangles_of_cell(set, box[i], NULL);
  int64_t *sizes = deliver_packed(ctx, &self->route, start, sizeof *start);
  if (!start || !sizes)
    return false;
  const int64_t total = counts_to_offsets(ctx, start, count);
  placed_triangle *packed = NEW(ctx, placed_triangle, total);
  int32_t *ranks = NEW(ctx, int32_t, total);
  if (failed(ctx))
    return false;
  for (int rank = 0; rank < rank_count(ctx); rank++) {
    PARALLEL_FOR(ctx)
    for (int32_t i = self->route.sent.start[rank]; i < self->route.sent.start[rank + 1]; i++)
      for (int64_t k = triangles_of_cell(set, box[i], packed + start[i]); k-- > 0;)
        ranks[start[i] + k] = rank;
  }
  delivery route;
  if (!plan_delivery(ctx, ranks, total, &route))
    return false;
  const placed_triangle *triangles = deliver_packed(ctx, &route, packed, sizeof *packed);
  int64_t *room = copy_with_room(ctx, sizes, self->route.count, 1, sizeof *sizes);
  RELEASE(ctx, start, sizes, packed, ranks);
  return triangles && room && receive_wall(ctx, triangles, route.count, room, self);
}

bool send_ghost_set(context *ctx, const box_set *set, ghost_set_form form, int side, outbox *which,
                    ghost_set *self) {
  *self = (ghost_set){.boxes.kind = form.kind};
  if (!plan_outbox(ctx, which, &self->route))
    return false;
  const int32_t count = sent_count(ctx, &self->route);
  uint64_t *names = NEW(ctx, uint64_t, count);
  PARALLEL_FOR(ctx)
  for (int32_t i = 0; i < (names ? count : 0); i++)
    names[i] = name_of_box(set, self->route.sent.items[i]);
  self->boxes.ids = send_and_release(ctx, self, names, sizeof *names);
  if (self->boxes.ids && side == form.wall_side)
    return send_wall(ctx, set, self);
  return self->boxes.ids && (form.kind == ARETE_COLUMNS ? send_columns(ctx, *set, self)
                                                        : send_points(ctx, set, form, self));
}

bool set_of_ghost_sets(context *ctx, const ghost_set *first, const ghost_set *other,
                       const arete_box_options *options, box_set *set) {
  const arete_box_blocks second = {other ? &other->boxes : NULL, 1};
  if (!make_box_set(ctx, &(arete_box_blocks){&first->boxes, 1}, other ? &second : NULL, options,
                    set))
    return false;
  set->ids_are_names = true;
  if (set->periodic)
    survey_boxes(ctx, set);
  return true;
}

bool check_names(context *ctx, int32_t block_id, const int64_t *ids, int64_t first_id,
                 int64_t count) {
  uint64_t bits = ids ? 0 : (uint64_t)first_id | (uint64_t)(first_id + count);
  for (int64_t i = 0; ids && i < count; i++)
    bits |= (uint64_t)ids[i];
  return (bits >> ID_BITS == 0 && (uint32_t)block_id >> BLOCK_BITS == 0) ||
         refuse(ctx,
                "On several ranks, global ids must lie between 0 and 2^40, and those of blocks "
                "below 2^22. Generate the ids again, or remove them.");
}

static void read_range(const context *ctx, const void *set, int32_t first, int count,
                       box_batch *batch) {
  ISA_CALL(ctx, read_boxes)(set, &(box_group){NULL, first, count}, 0, batch);
}

box_reader reader_of(const box_set *set) {
  return (box_reader){set->count,
                      set->first_other,
                      set->dimensions,
                      read_range,
                      set,
                      set->periodic ? set->period : NULL};
}
