/* Each cube goes together with one of its free faces, in scan order. A cube depends on the six
 * around it only, so the tiles on a diagonal plane of the box can take their turn at once. */
#include "MedialAxis/complex.h"

enum { MOST_TILES = 128 /* along an axis */, SMALLEST_TILE = 4 };

/* Leaves through a face opposite a medial one where it can, and through a medial one last. The way
 * through a cube that has gone is a poor one too: it makes a pipe, which burns along its length. */
static bool open_cube(const cell_complex *self, int64_t cube, bool desperate) {
  int64_t best = -1;
  int best_rank = desperate ? -1 : 0;
  for (int axis = 0; axis < 3; axis++)
    for (int side = 0; side < 2; side++) {
      const int64_t face = cell_beside(self, cube, axis, side);
      const int64_t beyond = cell_beside(self, face, axis, side);
      const int rank = has_cell(self->marked, face)
                           ? 0
                           : 1 + has_cell(self->marked, cell_beside(self, cube, axis, !side)) +
                                 2 * !has_cell(self->marked, beyond);
      if (rank > best_rank &&
          !(__atomic_load_n(&self->present[beyond >> 3], __ATOMIC_RELAXED) & CUBE_BIT)) {
        best = face;
        best_rank = rank;
      }
    }
  if (best >= 0) {
    __atomic_fetch_and(&self->present[best >> 3], (uint8_t) ~(1 << (best & 7)), __ATOMIC_RELAXED);
    __atomic_store_n(&self->present[cube >> 3], self->present[cube >> 3] & (CUBE_BIT - 1),
                     __ATOMIC_RELAXED);
  }
  return best >= 0;
}

enum { OPENED = 1, LEFT = 2 };

typedef struct tiling {
  int64_t size[3], tiles[3]; /* the size along x is in words */
  bool *done;
} tiling;

/* A diagonal has as many tiles as the two shorter sides together. Rows are cut only as far as that
 * needs, since each piece of one has to be looked up. */
static tiling tiles_of(const sample_mask *mask) {
  tiling made = {.size = {divide_up(mask->size[0], 32), mask->size[1], mask->size[2]}};
  for (int axis = 1; axis < 3; axis++)
    made.tiles[axis] = min64(divide_up(made.size[axis], SMALLEST_TILE), MOST_TILES);
  const int64_t fewer = min64(made.tiles[1], made.tiles[2]),
                more = max64(made.tiles[1], made.tiles[2]);
  made.tiles[0] =
      min64(divide_up(made.size[0], 2), more < MOST_TILES / 4 ? MOST_TILES : MOST_TILES / fewer);
  return made;
}

static int sweep_tile(const cell_complex *self, const tiling *all, int64_t tile, bool desperate) {
  int64_t first[3], end[3];
  for (int axis = 0; axis < 3; tile /= all->tiles[axis++]) {
    first[axis] = all->size[axis] * (tile % all->tiles[axis]) / all->tiles[axis];
    end[axis] = all->size[axis] * (tile % all->tiles[axis] + 1) / all->tiles[axis];
  }
  const int64_t rows = all->tiles[0] == 1 ? end[1] - first[1] : 1;
  int outcome = 0;
  for (int64_t z = first[2]; z < end[2]; z++)
    for (int64_t y = first[1]; y < end[1]; y += rows) {
      const int64_t last = place_from(self->mask, end[0], y + rows - 1, z);
      EACH_PLACE_BETWEEN (place, self, CUBE_BIT, place_from(self->mask, first[0], y, z), last)
        outcome |= open_cube(self, 8 * place + CUBE, desperate) ? OPENED : LEFT;
    }
  return outcome;
}

static int64_t list_diagonal(const tiling *all, int64_t diagonal, int64_t *listed) {
  const int64_t *tiles = all->tiles;
  int64_t count = 0;
  for (int64_t x = 0; x < tiles[0]; x++)
    for (int64_t y = max64(diagonal - x + 1 - tiles[2], 0); y < min64(diagonal - x + 1, tiles[1]);
         y++) {
      const int64_t tile = x + tiles[0] * (y + tiles[1] * (diagonal - x - y));
      if (!all->done[tile])
        listed[count++] = tile;
    }
  return count;
}

bool remove_cubes(context *ctx, const cell_complex *self) {
  tiling all = tiles_of(self->mask);
  const int64_t *tiles = all.tiles;
  int64_t *listed = NEW(ctx, int64_t, tiles[0] * tiles[1]);
  all.done = NEW_ZEROED(ctx, bool, tiles[0] * tiles[1] * tiles[2]);
  bool desperate = false;
  for (int outcome = LEFT; outcome & LEFT && !failed(ctx); desperate = !(outcome & OPENED)) {
    outcome = 0;
    for (int64_t diagonal = 0; diagonal < tiles[0] + tiles[1] + tiles[2] - 2; diagonal++) {
      const int64_t count = list_diagonal(&all, diagonal, listed);
#pragma omp parallel for schedule(dynamic) num_threads(team_size(ctx)) \
    reduction(|                                                        \
              : outcome) if (count > 2)
      for (int64_t i = 0; i < count; i++) {
        const int own = sweep_tile(self, &all, listed[i], desperate);
        all.done[listed[i]] = !(own & LEFT);
        outcome |= own;
      }
    }
  }
  RELEASE(ctx, listed, all.done);
  return !failed(ctx);
}
