/* Replaces the radii that follow from the scale by measured ones. All steps are collective. */
#ifndef ARETE_RIDGE_WIDTHS_H
#define ARETE_RIDGE_WIDTHS_H

#include "Ridges/scale_space.h"

/* Lists the places at which the sheets are to be measured. The triangles must still be the pairs
 * that set_quads made. `own` marks this rank's vertices, if there are several. */
bool choose_sheet_stations(context *ctx, const skeleton *graph, const bool *own, list *stations);

/* Moves the curves next to the border back to the middle of their profiles. */
bool centre_curves_at_border(context *ctx, const scale_space *space, skeleton *graph);

/* Both also say of each of their vertices whether its radius was measured. Curves come second, and
 * decide where they meet a sheet. */
bool measure_sheets(context *ctx, const scale_space *space, list *stations, skeleton *graph,
                    uint8_t *measured);
bool measure_curves(context *ctx, const scale_space *space, skeleton *graph, uint8_t *measured);

#endif
