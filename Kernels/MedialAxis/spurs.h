/* Along the sharp edges and facets of a mesh, samples pass for medial, and grow spurs and fins of
 * any length. As in the scale axis, the ball of such a sample is swallowed by a much larger one,
 * once that has grown by `pruning` radii. */
#ifndef ARETE_SPURS_H
#define ARETE_SPURS_H

#include "MedialAxis/complex.h"

/* Finds the sheets in a trial, and leaves only the marks of those that are not mostly fins.
 * The rest of the shape then thins to curves. */
bool keep_marks_of_sheets(context *ctx, cell_complex *cells, const list *openings, double pruning);

/* Takes what is swallowed from the free ends of curves. */
bool remove_edge_spurs(context *ctx, const sample_mask *mask, double pruning, skeleton *graph);

#endif
