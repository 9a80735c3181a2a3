/* How the force of a pressure changes as its face turns and stretches: on the node a by the sum of
 * w_ab x u_b, where w_ab is the integral of p N_a n x grad N_b. Only the symmetric part is kept,
 * which is all of it on a face that is closed or held at its rim (Hibbitt, 1979). */
#ifndef ARETE_FOLLOWER_LOAD_H
#define ARETE_FOLLOWER_LOAD_H

#include "Fem/neumann.h"

typedef struct coupling {
  int32_t row, column;
  vec3 w;
} coupling;

/* Start from all zeros. */
typedef struct follower_load {
  list couplings;
  groups rows;
} follower_load;

bool add_follower(context *ctx, selector *where, follower_load *self);
/* Once all have been added. */
bool finish_followers(context *ctx, const fem_space *space, follower_load *self);
/* y += this rank's part of the change. */
void add_follower_forces(context *ctx, const fem_space *space, const follower_load *self, vector u,
                         vector y);

static inline void release_follower(context *ctx, const follower_load *self) {
  RELEASE(ctx, self->couplings.items, self->rows.start, self->rows.items);
}

#endif
