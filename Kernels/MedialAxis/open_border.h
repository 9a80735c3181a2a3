/* A shape that goes on beyond its image. What touches a face is drawn out along that face's normal,
 * and the skeleton of the whole is then brought back to the image. */
#ifndef ARETE_OPEN_BORDER_H
#define ARETE_OPEN_BORDER_H

#include "MedialAxis/complex.h"

bool continue_beyond_border(context *ctx, sample_mask *mask);
/* Sets `largest_diameter`, for the balls that only swell because a face cuts their walls off. */
bool limit_cut_balls(context *ctx, sample_mask *mask);
/* So that sheets end at the image's faces. */
void unmark_faces_beyond(context *ctx, const cell_complex *cells);
/* Cuts off the ends that lie beyond, and moves the rest onto the faces, which keeps all loops. */
bool end_at_border(context *ctx, const sample_mask *mask, skeleton *graph);

#endif
