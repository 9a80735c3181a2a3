/* The directions that a Sliding condition holds at each node. */
#ifndef ARETE_SLIDING_H
#define ARETE_SLIDING_H

#include "Fem/Conditions/face_fit.h"

/* Appends slants with their node, condition and normal. A node on an edge has two or three. Those
 * that lie along an axis but for rounding are exactly that. */
bool list_normals(context *ctx, selector *where, const face_fit *face, list *normals);

#endif
