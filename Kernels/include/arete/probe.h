/* An image's values at arbitrary points. */
#ifndef ARETE_PROBE_H
#define ARETE_PROBE_H

#include "arete/core.h"

/* Writes values.stride numbers of the image's type for each point. Floats are interpolated;
 * integers, which may be labels, come from the nearest sample. Points outside are moved in. */
ARETE_API arete_code arete_probe(const arete_image *image, const arete_points *points,
                                 const arete_execution *execution, void *target,
                                 arete_status *status);

#endif
