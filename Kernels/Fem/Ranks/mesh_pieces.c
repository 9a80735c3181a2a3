/* Moves a mesh's elements so that each rank has an equal, compact share. */
#include "Fem/Meshes/coincidence.h"
#include "Fem/Meshes/read_mesh.h"
#include "Fem/Ranks/distribution.h"
#include "Parallel/Ranks/partition.h"

typedef struct moving {
  const arete_mesh *given;
  int stride;
  arete_type precision;
  int64_t *labels;
  delivery cells;
  int32_t *corners; /* of each cell that is sent: places among the points for its rank, or -1 */
} moving;

typedef struct cell_boxes {
  const arete_mesh *mesh;
  const uint8_t *left_out;
} cell_boxes;

static void read_boxes(const context *ctx, const void *source, int32_t first, int count,
                       box_batch *batch) {
  (void)ctx;
  const arete_mesh *mesh = ((const cell_boxes *)source)->mesh;
  for (int32_t cell = first; cell < first + count; cell++) {
    bounds box = empty_bounds();
    for (int64_t at = cell_start(&mesh->cells, cell);
         !((const cell_boxes *)source)->left_out[cell] && at < cell_start(&mesh->cells, cell + 1);
         at++)
      include_point(&box, point_at(&mesh->points, cell_point(&mesh->cells, at)));
    for (int axis = 0; axis < 3; axis++) {
      batch->lower[axis][cell - first] = box.lower.at[axis];
      batch->upper[axis][cell - first] = box.upper.at[axis];
    }
  }
}

static int32_t *choose_ranks(context *ctx, const arete_mesh *mesh, const uint8_t *left_out) {
  const int32_t count = (int32_t)mesh->cells.count;
  int32_t *owner = partition_boxes(
      ctx, (box_reader){count, count, 3, read_boxes, &(cell_boxes){mesh, left_out}, NULL});
  if (owner || !(owner = NEW(ctx, int32_t, mesh->cells.count)))
    return owner;
  for (int64_t cell = 0; cell < mesh->cells.count; cell++)
    owner[cell] = left_out[cell] ? -1 : own_rank(ctx);
  return owner;
}

static bool plan_cells(context *ctx, moving *self) {
  const arete_mesh *mesh = self->given;
  const int dimension = check_mesh(ctx, mesh, &self->stride);
  uint8_t *left_out = NEW(ctx, uint8_t, mesh->cells.count);
  bool *used = NEW_ZEROED(ctx, bool, mesh->points.count);
  if (failed(ctx))
    return false;
  for (int64_t cell = 0; cell < mesh->cells.count; cell++) {
    left_out[cell] = dimension_of_cell(mesh, cell) < dimension;
    for (int64_t at = cell_start(&mesh->cells, cell);
         !left_out[cell] && at < cell_start(&mesh->cells, cell + 1); at++)
      used[cell_point(&mesh->cells, at)] = true;
  }
  const bool narrow =
      on_any_rank(ctx, mesh->points.count > 0 && mesh->points.type == ARETE_FLOAT32);
  self->precision = narrow ? ARETE_FLOAT32 : ARETE_FLOAT64;
  const cell_type *types = tabulate_cell_types(ctx);
  int32_t *node = types ? weld_cells(ctx, mesh, types, dimension) : NULL;
  self->labels = node ? label_points(ctx, mesh, used, node, self->precision) : NULL;
  int32_t *owner = self->labels ? choose_ranks(ctx, mesh, left_out) : NULL;
  if (owner)
    plan_delivery(ctx, owner, mesh->cells.count, &self->cells);
  RELEASE(ctx, left_out, used, owner, node, (void *)types);
  return self->labels && !failed(ctx);
}

static bool plan_points(context *ctx, moving *self, delivery *points) {
  const arete_mesh *mesh = self->given;
  const groups *cells = &self->cells.sent;
  int32_t *last = NEW_UNSET(ctx, int32_t, mesh->points.count);
  self->corners = NEW_UNSET(ctx, int32_t, (int64_t)self->stride * cells->start[rank_count(ctx)]);
  outbox sent = {0};
  for (int rank = 0; rank < rank_count(ctx) && !failed(ctx); rank++)
    for (int64_t at = cells->start[rank], first = sent.items.count; at < cells->start[rank + 1];
         at++)
      for (int64_t k = 0, start = cell_start(&mesh->cells, cells->items[at]);
           start + k < cell_start(&mesh->cells, cells->items[at] + 1); k++) {
        const int64_t point = cell_point(&mesh->cells, start + k);
        if (last[point] < first) {
          self->labels[point] |= last[point] < 0 ? 0 : MAY_BE_SHARED;
          last[point] = (int32_t)sent.items.count;
          POST(ctx, &sent, rank, int32_t, (int32_t)point);
        }
        self->corners[at * self->stride + k] = (int32_t)(last[point] - first);
      }
  release(ctx, last);
  return plan_outbox(ctx, &sent, points);
}

static bool send_points(context *ctx, const moving *self, const delivery *route, arete_mesh *mesh) {
  const arete_mesh *given = self->given;
  const int64_t count = given->points.count;
  void *xyz = allocate(ctx, 3 * count, size_of_type(self->precision));
  for (int64_t point = 0; xyz && point < count; point++)
    write_values(point_at(&given->points, point).at, 3 * point, 3, self->precision, xyz);
  if (!xyz)
    return false;
  mesh->points = (arete_points){deliver(ctx, route, xyz, 3 * size_of_type(self->precision)),
                                self->precision, route->count};
  mesh->point_ids = deliver(ctx, route, self->labels, sizeof *self->labels);
  int32_t *zeros = NEW_ZEROED(ctx, int32_t, given->point_block ? 0 : count);
  if (on_any_rank(ctx, given->point_block))
    mesh->point_block =
        deliver(ctx, route, given->point_block ? given->point_block : zeros, sizeof *zeros);
  RELEASE(ctx, xyz, zeros);
  return !failed(ctx);
}

static bool send_cells(context *ctx, const moving *self, const delivery *points, arete_mesh *mesh) {
  const arete_mesh *given = self->given;
  const delivery *route = &self->cells;
  int64_t *start = rank_starts(ctx, given->cells.count),
          *ids = NEW(ctx, int64_t, given->cells.count);
  int32_t *corners = deliver_packed(ctx, route, self->corners, self->stride * sizeof *corners),
          *offsets = NEW_ZEROED(ctx, int32_t, route->count + 1);
  if (failed(ctx) || !check_mesh_size(ctx, points->count, route->count))
    return false;
  for (int64_t cell = 0; cell < given->cells.count; cell++)
    ids[cell] = given->cell_ids ? given->cell_ids[cell] : start[own_rank(ctx)] + cell;
  int32_t kept = 0;
  for (int64_t cell = 0; cell < route->count; offsets[++cell] = kept) {
    const int64_t first = points->start[sender_of(ctx, route, cell)];
    for (int64_t at = cell * self->stride; at < (cell + 1) * self->stride && corners[at] >= 0; at++)
      corners[kept++] = (int32_t)(first + corners[at]);
  }
  mesh->cells = (arete_cells){offsets, corners, ARETE_INT32, route->count};
  mesh->types = deliver(ctx, route, given->types, 1);
  mesh->cell_ids = deliver(ctx, route, ids, sizeof *ids);
  RELEASE(ctx, start, ids);
  return !failed(ctx);
}

void move_mesh_array(context *ctx, const distribution *self, solid_array array) {
  const delivery *route = array.on_points ? &self->points : &self->cells;
  if (!array.values->data)
    return;
  const arete_values packed =
      copy_as_doubles(ctx, array.values, route->sent.items, sent_count(ctx, route));
  *array.values = packed;
  array.values->data = deliver_packed(ctx, route, packed.data, packed.stride * sizeof(double));
  release(ctx, (void *)packed.data);
}

static bool send_arrays(context *ctx, const delivery *cells, distribution *self) {
  self->cells = *cells;
  for (int index = 0; index < array_count(&self->solid) && !failed(ctx); index++)
    move_mesh_array(ctx, self, array_of(&self->solid, index));
  return !failed(ctx);
}

static bool plan_questions(context *ctx, const moving *moved, distribution *self) {
  const int64_t count = moved->given->points.count;
  int32_t *rank = NEW(ctx, int32_t, count), *original = NEW(ctx, int32_t, count);
  if (failed(ctx))
    return false;
  for (int64_t point = 0; point < count; point++) {
    rank[point] = moved->labels[point] == NO_LABEL ? -1 : rank_in_label(moved->labels[point]);
    original[point] = point_in_label(moved->labels[point]);
  }
  for (int64_t at = 0; at < sent_count(ctx, &self->points); at++)
    rank[self->points.sent.items[at]] = -1;
  if (plan_delivery(ctx, rank, count, &self->askers))
    self->asked = deliver(ctx, &self->askers, original, sizeof *original);
  RELEASE(ctx, rank, original);
  return !failed(ctx);
}

bool distribute_mesh(context *ctx, const arete_mesh *given, distribution *self) {
  moving moved = {.given = given};
  self->solid.mesh = &self->mesh;
  if (!plan_cells(ctx, &moved) || !plan_points(ctx, &moved, &self->points) ||
      !send_points(ctx, &moved, &self->points, &self->mesh) ||
      !send_cells(ctx, &moved, &self->points, &self->mesh) ||
      !send_arrays(ctx, &moved.cells, self) || !plan_questions(ctx, &moved, self))
    return false;
  if (!self->solid.body_forces.data || self->solid.body_forces_at_points) {
    release_delivery(ctx, &self->cells);
    self->cells = (delivery){0};
  }
  RELEASE(ctx, moved.labels, moved.corners);
  return true;
}

/* A node of a part that was left out has zeros, and may belong to a kept part on another rank. */
static void lay_answers_over(context *ctx, const delivery *route, char *values, size_t size,
                             char *target) {
  static const char zeros[6 * sizeof(double)];
  char *answers = send_back(ctx, route, values, size);
  for (int64_t at = 0; answers && at < sent_count(ctx, route); at++)
    if (memcmp(answers + at * size, zeros, size) != 0)
      memcpy(target + route->sent.items[at] * size, answers + at * size, size);
  RELEASE(ctx, answers, values);
}

bool return_to_mesh(context *ctx, const distribution *self, const arete_mesh *given,
                    recovery *job) {
  arete_fields solved = *job->at_points;
  release(ctx, job->moved_points);
  if (!allocate_fields(ctx, job, given->points.count, true, job->at_points))
    return false;
  for (int index = 0; index < job->field_count && !failed(ctx); index++) {
    const field_array next = job->field_at(job->at_points, index);
    const size_t size = bytes_in(next);
    char *target = *next.array;
    lay_answers_over(ctx, &self->points, *job->field_at(&solved, index).array, size, target);
    lay_answers_over(ctx, &self->askers,
                     pick_items(ctx, target, self->asked, self->askers.count, size), size, target);
  }
  return !failed(ctx) && move_points(ctx, &given->points, job);
}
