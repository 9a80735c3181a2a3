/* The traction that a load puts on each point of its faces. */
#ifndef ARETE_TRACTIONS_H
#define ARETE_TRACTIONS_H

#include "Fem/Conditions/face_fit.h"

typedef struct traction {
  face_fit face;
  double factor;
  /* A Moment's is turn x (x - centroid). A Bearing's is n (n . push) where that presses, plus an
   * even rest. */
  vec3 turn, push, rest;
} traction;

/* Any type but those two may have found no face; its area is then 0. */
bool prepare_traction(context *ctx, selector *where, traction *self);

/* The share of its forces by which the load's total may be off. */
double doubt_of_total(const selector *where, const traction *self);

/* The same, for what rounding the solid's points to float has done to its faces. Collective. */
double doubt_of_rounding(context *ctx, selector *where);

/* The flux of an integral whose source is a traction. */
vec3 traction_at(const boundary_integral *integral, const boundary_point *at);

#endif
