// See launch.cuh.
#include "Parallel/Device/algorithms.cuh"

extern "C" {
#include "Core/disjoint_sets.h"
}

device_block *new_sets_on_device(context *ctx, int64_t count) {
  device_block *block = device_allocate(ctx, count, sizeof(int32_t));
  const on_device<int32_t> parent(block);
  for_each_index(ctx, count, [=] DEVICE(int64_t member) { parent[member] = int32_t(member); });
  return block;
}

int32_t number_sets_on_device(context *ctx, device_block *sets, int64_t count) {
  device_block *block = device_allocate(ctx, count + 1, sizeof(int32_t));
  const on_device<int32_t> parent(sets), number(block);
  for_each_index(ctx, count, [=] DEVICE(int64_t member) {
    const int32_t root = find_set_atomically(parent.items(), int32_t(member));
    store_atomically(&parent[member], root);
    number[member] = root == member;
  });
  const auto total = scan_counts<int32_t>(ctx, block, count);
  for_each_index(ctx, count,
                 [=] DEVICE(int64_t member) { parent[member] = number[parent[member]]; });
  release(ctx, block);
  return total;
}

// A search for each key, since the keys between two items may be many.
void group_on_device(context *ctx, device_block *keys, int64_t count, int64_t key_count,
                     device_block **start, device_block **items) {
  *items = new_sets_on_device(ctx, count);
  sort_by_key(ctx, &keys, items, count, bits_for(key_count));
  *start = device_allocate(ctx, key_count + 1, sizeof(int32_t));
  const on_device<const int32_t> sorted(keys);
  const on_device<int32_t> first(*start);
  for_each_index(ctx, key_count + 1, [=] DEVICE(int64_t key) {
    first[key] = int32_t(count_up_to(sorted.items(), count, int32_t(key - 1)));
  });
  release(ctx, keys);
}
