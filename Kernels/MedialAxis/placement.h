/* Moves a skeleton from the corners of voxels to the middle of the shape. */
#ifndef ARETE_MEDIALAXIS_PLACEMENT_H
#define ARETE_MEDIALAXIS_PLACEMENT_H

#include "MedialAxis/mask.h"

/* The radius of the largest ball around a position in the frame; 0 outside. */
double radius_at(const sample_mask *mask, vec3 position);

/* Prunes, centres and smooths the curves, and ends each where its last ball touches the tip. */
bool finish_curves(context *ctx, const sample_mask *mask, double pruning, skeleton *graph);

#endif
