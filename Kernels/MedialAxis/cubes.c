/* Each cube goes together with one of its free faces, in scan order. A cube depends on the six
 * around it only, so the tiles of rows on a diagonal of the box can take their turn at once. */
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

static int sweep_tile(const cell_complex *self, const int64_t tiles[2], int64_t band, int64_t layer,
                      bool desperate) {
  const int64_t rows = self->mask->size[1], planes = self->mask->size[2];
  int outcome = 0;
  for (int64_t z = planes * layer / tiles[1]; z < planes * (layer + 1) / tiles[1]; z++) {
    const int64_t end = row_start(self->mask, rows * (band + 1) / tiles[0], z);
    EACH_PLACE_BETWEEN (place, self, CUBE_BIT, row_start(self->mask, rows * band / tiles[0], z),
                        end)
      outcome |= open_cube(self, 8 * place + CUBE, desperate) ? OPENED : LEFT;
  }
  return outcome;
}

void remove_cubes(context *ctx, const cell_complex *self) {
  const int64_t tiles[2] = {min64(divide_up(self->mask->size[1], SMALLEST_TILE), MOST_TILES),
                            min64(divide_up(self->mask->size[2], SMALLEST_TILE), MOST_TILES)};
  bool done[MOST_TILES][MOST_TILES] = {{false}}, desperate = false;
  for (int outcome = LEFT; outcome & LEFT; desperate = !(outcome & OPENED)) {
    outcome = 0;
    for (int64_t diagonal = 0; diagonal < tiles[0] + tiles[1] - 1; diagonal++) {
      int64_t bands[MOST_TILES], count = 0;
      for (int64_t band = max64(diagonal + 1 - tiles[1], 0); band < min64(diagonal + 1, tiles[0]);
           band++)
        if (!done[band][diagonal - band])
          bands[count++] = band;
#pragma omp parallel for schedule(dynamic) num_threads(team_size(ctx)) \
    reduction(|                                                        \
              : outcome) if (count > 2)
      for (int64_t i = 0; i < count; i++) {
        const int own = sweep_tile(self, tiles, bands[i], diagonal - bands[i], desperate);
        done[bands[i]][diagonal - bands[i]] = !(own & LEFT);
        outcome |= own;
      }
    }
  }
}
