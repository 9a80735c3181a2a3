/* Packs charts into the unit square by their outlines, at one scale. */
#ifndef ARETE_NESTING_H
#define ARETE_NESTING_H

#include "Parameterization/Atlas/stencil.h"

/* Gives each chart's motion into the texture. `zoom` is the largest scale wanted, or infinite. */
bool nest(context *ctx, const silhouette *shapes, int32_t count, double padding, double zoom,
          plane_motion *motions);

#endif
