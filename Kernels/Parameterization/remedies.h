/* What is done about a map that is not good enough, before it is solved again. Each remedy works on
 * the charts that no earlier one has changed, and marks those that it changes. */
#ifndef ARETE_REMEDIES_H
#define ARETE_REMEDIES_H

#include "Parameterization/distortion.h"

/* Slits to the tips of starved regions or, without `may_slit` or where that cannot help, cuts them
 * out. */
bool relieve_starvation(context *ctx, layout *self, const distortion *measured, bool may_slit,
                        bool *changed);
/* Raises the concessions of flipped triangles, and at last cuts them out if cuts are allowed. */
bool mend_flips(context *ctx, layout *self, const distortion *measured, bool *changed);

/* For each chart, two half-edges of its outer border that cross, or -1. */
int32_t *find_overlaps(context *ctx, const layout *self);
/* Cuts each chart in two, between those edges. */
bool separate_overlaps(context *ctx, layout *self, const int32_t *overlaps, bool *changed);

/* Cuts around the triangles labelled 1, along a smoother line that leaves polygons whole if it can.
 */
bool cut_out_labelled(context *ctx, layout *self, const uint8_t *label, bool *changed);

#endif
