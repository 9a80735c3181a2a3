#include "Intersection/box_grid.h"

void ISA_NAME(find_spans)(const box_set *set, const grid_axis *axis, int64_t first, int64_t end,
                          int64_t *differences, slab_span *spans) {
  const box_set boxes = *set;
  const grid_axis along = *axis;
  box_block block = {0};
  for (int64_t start = first; start < end; start += BOX_BLOCK) {
    const int count = (int)min64(BOX_BLOCK, end - start);
    const double *lower = block.lower[along.axis], *upper = block.upper[along.axis];
    int32_t from[BOX_BLOCK], to[BOX_BLOCK];
    read_boxes(&boxes, NULL, start, count, (const int[]){along.axis, along.axis + 1}, &block);
    for (int i = 0; i < BOX_BLOCK; i++) {
      from[i] = cell_of(&along, in_cells(&along, lower[i]));
      to[i] = cell_of(&along, in_cells(&along, upper[i]));
    }
    for (int i = 0; i < count; i++) {
      const bool absent =
          lower[i] > upper[i] || (boxes.input.ignored && boxes.input.ignored[start + i]);
      const slab_span span =
          absent ? (slab_span){1, 0} : (slab_span){(uint16_t)from[i], (uint16_t)to[i]};
      spans[start + i] = span;
      differences[span.first]++;
      differences[span.last + 1]--;
    }
  }
}
