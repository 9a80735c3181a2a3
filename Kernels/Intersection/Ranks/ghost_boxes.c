#include "Intersection/Ranks/ghost_boxes.h"

typedef struct kinds_met {
  double dimensions, less_dimensions, size, less_size, spheres, others, spans;
} kinds_met;

static double common_size(const arete_boxes *block) {
  if (block->kind == ARETE_SPHERES_AT_POINTS)
    return block->radii.data ? -1 : block->radius;
  return block->edge_lengths.data ? -1 : block->edge_length;
}

bool agree_on_form(context *ctx, box_set *set, ghost_set_form *form) {
  kinds_met most = {0, -INFINITY, -1, -INFINITY, 0, 0, 0};
  for (int i = 0; i < set->block_count; i++) {
    const arete_boxes *block = &set->blocks[i];
    if (!check_names(ctx, block->block_id, block->ids, block->first_id,
                     set->block_start[i + 1] - set->block_start[i]))
      return false;
    most = (kinds_met){set->dimensions,
                       -set->dimensions,
                       greater(most.size, common_size(block)),
                       greater(most.less_size, -common_size(block)),
                       set->spheres,
                       !set->spheres,
                       greater(most.spans, block->kind != ARETE_CUBES_AT_POINTS)};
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
                           set->dimensions, most.size == -most.less_size ? most.size : -1};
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
  self->boxes.row_count = self->route.count;
  self->boxes.dimensions = bare.dimensions;
  for (int64_t side = 0; received && side < width; side++)
    (side % 2 ? self->boxes.maximum : self->boxes.minimum)[side / 2] =
        (arete_values){received + side, ARETE_FLOAT64, (int)width};
  return received;
}

bool send_ghost_set(context *ctx, const box_set *set, ghost_set_form form, outbox *which,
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
  return (box_reader){set->count, set->first_other, set->dimensions, read_range, set};
}
