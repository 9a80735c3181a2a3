#ifndef ARETE_IMAGE_PROBE_H
#define ARETE_IMAGE_PROBE_H

#include "Core/views.h"

/* See arete/probe.h. */
bool probe(context *ctx, const arete_image *image, const arete_points *points, void *target);

#endif
