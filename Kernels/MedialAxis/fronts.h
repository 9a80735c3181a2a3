/* The cells that a spreading change visits next, kept by slabs of planes. A change reaches a few
 * planes only, so all even slabs can take their turn at once, and then all odd ones. */
#ifndef ARETE_FRONTS_H
#define ARETE_FRONTS_H

#include "MedialAxis/complex.h"

enum { SLAB_PLANES = 8, ROUNDS_TO_RIPEN = 3 };

typedef struct front {
  int64_t cell;
  int16_t travelled[3]; /* over the medial surface, in half voxels */
} front;

typedef struct slab {
  _Alignas(64) int64_t first_cell;
  int64_t end_cell;
  list sent[2][3]; /* of front: by the parity of their round; to the slab below, this, and above */
  list ripening[ROUNDS_TO_RIPEN]; /* of edges without faces, by the round in which they lost them */
  int round;
} slab;

typedef struct fronts {
  slab *slabs;
  int64_t count;
} fronts;

bool create_fronts(context *ctx, const sample_mask *mask, fronts *self);
void release_fronts(context *ctx, fronts *self);

/* For the next round. The cell lies in this slab, or next to it. */
static inline void send_front(context *ctx, slab *own, front added) {
  const int where = (added.cell >= own->first_cell) + (added.cell >= own->end_cell);
  PUSH(ctx, &own->sent[(own->round + 1) % 2][where], front, added);
}

typedef void visit_function(context *ctx, const void *user, slab *own, const front *at,
                            int64_t count);
/* Round after round, until nothing more is sent. Edges that have ripened are marked. */
bool spread_fronts(context *ctx, fronts *self, uint8_t *marked, visit_function *visit,
                   const void *user);

#endif
