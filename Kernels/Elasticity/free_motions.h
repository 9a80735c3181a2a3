/* The rigid motions that the supports leave free, such as sliding between frictionless plates. */
#ifndef ARETE_FREE_MOTIONS_H
#define ARETE_FREE_MOTIONS_H

#include "Elasticity/conditions.h"

typedef struct free_motions {
  int32_t *body_of; /* of each node */
  struct body *bodies;
  int32_t body_count;
} free_motions;

/* Refuses a load that does work on a free motion. Else holds more unknowns, until none is free. */
bool pin_free_motions(context *ctx, const solid_model *model, applied_conditions *applied,
                      free_motions *self);
/* Of all displacements that solve the problem, leaves the one that moves least. A corotational
 * model keeps its free turns, since taking them out linearly would strain it. */
void remove_free_motions(context *ctx, const solid_model *model, const free_motions *self,
                         double *displacement);

#endif
