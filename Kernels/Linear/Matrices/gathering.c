#include "Linear/Matrices/gathering.h"
#include "Linear/Matrices/shared_blocks.h"

gathering *new_gathering(context *ctx, const sharing *nodes) {
  if (nodes->total > INT32_MAX / 8)
    record_error(ctx, ARETE_TOO_LARGE,
                 "The system is too large to gather on each rank. Set Solver to Automatic.");
  int64_t *numbers = number_items(ctx, nodes);
  gathering *self = NEW(ctx, gathering, 1);
  int32_t *whole_node = NEW(ctx, int32_t, nodes->item_count);
  if (!numbers || !self || !whole_node)
    return NULL;
  for (int32_t node = 0; node < nodes->item_count; node++)
    whole_node[node] = (int32_t)numbers[node];
  release(ctx, numbers);
  *self = (gathering){.nodes = nodes, .count = (int32_t)nodes->total, .whole_node = whole_node};
  return self;
}

void release_gathering(context *ctx, gathering *self) {
  if (self)
    RELEASE(ctx, self->whole_node, self->b.data, self->x.data, self);
}

void gather_vector(context *ctx, const gathering *self, vector part, vector whole) {
  const int64_t components = whole.size / max64(self->count, 1);
  double *sums = NEW_ZEROED(ctx, double, whole.size);
  for (int64_t node = 0; sums && node < self->nodes->item_count; node++)
    for (int64_t k = 0; owns(self->nodes, node) && k < components; k++)
      sums[components * self->whole_node[node] + k] = read_entry(part, components * node + k);
  if (!sums || !reduce_over_ranks(ctx, sums, whole.size, ARETE_SUM))
    return;
  for (int64_t i = 0; i < whole.size; i++)
    write_entry(whole, i, sums[i]);
  release(ctx, sums);
}

void pick_vector(const gathering *self, vector whole, vector part) {
  const int64_t components = whole.size / max64(self->count, 1);
  for (int64_t node = 0; node < self->nodes->item_count; node++)
    for (int64_t k = 0; k < components; k++)
      write_entry(part, components * node + k,
                  read_entry(whole, components * self->whole_node[node] + k));
}

bool gather_blocks(context *ctx, const gathering *self, const block_csr *part, block_csr *whole) {
  list entries = {0};
  for (int32_t row = 0; row < part->blocks.rows; row++)
    for (int64_t at = part->blocks.start[row]; at < part->blocks.start[row + 1]; at++)
      list_block(ctx, part, at, self->whole_node[row], self->whole_node[part->blocks.column[at]],
                 &entries);
  *whole = (block_csr){.components = part->components};
  return pool_items(ctx, &entries, sizeof(block_entry)) &&
         add_up_blocks(ctx, &entries, self->count, self->count, true, whole);
}

static void apply_gathered(context *ctx, const void *gathered, vector b, vector x) {
  const gathering *self = gathered;
  if (x.device) {
    apply_on_host(ctx, (linear_map){apply_gathered, self}, b, x);
    return;
  }
  gather_vector(ctx, self, b, self->b);
  apply_map(ctx, self->solver, self->b, self->x);
  pick_vector(self, self->x, x);
}

linear_map solve_gathered(context *ctx, gathering *self, linear_map solver, int components) {
  self->solver = solver;
  self->b = new_vector(ctx, (int64_t)components * self->count, DOUBLE);
  self->x = new_vector(ctx, self->b.size, DOUBLE);
  return (linear_map){apply_gathered, self};
}
