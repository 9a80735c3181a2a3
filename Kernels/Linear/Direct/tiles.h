/* A Cholesky factor is stored as rows of square tiles, and each of those column by column. */
#ifndef ARETE_TILES_H
#define ARETE_TILES_H

#include "Core/context.h"

/* A panel is so many columns of tiles. Two slivers of that depth stay in the first cache. */
enum { TILE = 24, TILE_AREA = TILE * TILE, PANEL = 4 };

/* Rows or columns of tiles, from the first to before the end. */
typedef struct tile_range {
  int first, end;
} tile_range;

static inline tile_range tiles_from(int64_t first, int64_t end, int64_t most) {
  return (tile_range){(int)first, (int)min64(first + most, end)};
}

#endif
