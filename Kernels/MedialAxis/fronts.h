/* The cells that a spreading change visits next, kept by tiles of the box. A change reaches a few
 * samples only, so tiles that do not touch can take their turn at once: those of one colour. */
#ifndef ARETE_FRONTS_H
#define ARETE_FRONTS_H

#include "Core/grouping.h"
#include "MedialAxis/complex.h"

enum { ROUNDS_TO_RIPEN = 3, TILES_AROUND = 9 };

typedef struct front {
  int64_t cell;
  int16_t travelled[3]; /* over the medial surface, in half voxels */
} front;

typedef struct tile {
  _Alignas(64) const struct fronts *all;
  int index, listed_for;          /* the last round that it has had a turn in */
  list sent[2][TILES_AROUND];     /* of front: by the parity of their round, and their tile */
  list ripening[ROUNDS_TO_RIPEN]; /* of edges without faces, by the round in which they lost them */
} tile;

/* The box is cut into slabs along one axis, and into bands along another. */
typedef struct fronts {
  tile *tiles; /* [band][slab] */
  int count, slabs, round;
  int32_t *tile_of;             /* each word */
  groups words;                 /* of each tile, those that had a cell at first */
  int32_t *busy[2], busy_count; /* the tiles of this round, and room for those of the next */
} fronts;

bool create_fronts(context *ctx, const cell_complex *cells, fronts *self);
void release_fronts(context *ctx, fronts *self);

#define EACH_PLACE_IN_TILE(place, cells, bits, own)                                        \
  for (const int32_t *                                                                     \
           word = (own)->all->words.items + (own)->all->words.start[(own)->index],         \
          *word_end = (own)->all->words.items + (own)->all->words.start[(own)->index + 1]; \
       word < word_end; word++)                                                            \
    EACH_PLACE_BETWEEN (place, cells, bits, 32 * (int64_t)*word, 32 * (int64_t)*word + 32)

/* For the next round. The cell lies in this tile, or next to it. */
static inline void send_front(context *ctx, tile *own, front added) {
  const int apart = own->all->tile_of[added.cell >> 8] - own->index,
            bands = (apart > 1) - (apart < -1);
  PUSH(ctx, &own->sent[(own->all->round + 1) % 2][4 + 3 * bands + apart - bands * own->all->slabs],
       front, added);
}

static inline void let_ripen(context *ctx, tile *own, front edge) {
  PUSH(ctx, &own->ripening[own->all->round % ROUNDS_TO_RIPEN], front, edge);
}

typedef void visit_function(context *ctx, const void *user, tile *own, const front *at,
                            int64_t count);
/* Round after round, until nothing more is sent. Edges that have ripened are marked. `source` is
 * the only tile that has sent something since the last call, or NULL. */
bool spread_fronts(context *ctx, fronts *self, const tile *source, uint8_t *marked,
                   visit_function *visit, const void *user);

#endif
