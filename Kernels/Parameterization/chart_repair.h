/* What is done about a map that is not good enough. Each repair works on the charts that no earlier
 * one of the round has changed.
 *
 * Solving a large chart again moves all of it, and can bring new faults for ever. So in a late
 * round what is faulty is cut out, and the rest keeps its place. */
#ifndef ARETE_CHART_REPAIR_H
#define ARETE_CHART_REPAIR_H

#include "Parameterization/layout.h"

typedef enum change { UNCHANGED, CUT_IN_PLACE, SOLVE_AGAIN } change;

/* Slits to the tips of collapsed regions or, late or where that cannot help, cuts them out. */
bool repair_area_collapse(context *ctx, layout *self, bool late, change *changes);
/* Raises the concessions of flipped triangles, and at last cuts them out if cuts are allowed. */
bool mend_flips(context *ctx, layout *self, bool late, change *changes);

/* Two half-edges of a chart's outer border. */
typedef struct crossing_edges {
  int32_t chart, edge[2];
} crossing_edges;

/* Sets `crossings`. */
bool find_overlaps(context *ctx, layout *self);
/* Cuts between the two edges of each crossing. */
bool separate_overlaps(context *ctx, layout *self, change *changes);

typedef enum to_solve { SOLVE_NEITHER, SOLVE_LABELLED, SOLVE_BOTH } to_solve;
/* Cuts around the triangles labelled 1, along a smoother line that leaves polygons whole if it can.
 */
bool cut_out_labelled(context *ctx, layout *self, const uint8_t *label, to_solve parts,
                      change *changes);

#endif
