#ifndef ARETE_DEVICE_BOXES_H
#define ARETE_DEVICE_BOXES_H

#include "Device/device.h"
#include "Intersection/box_problem.h"

/* For a problem whose entries are ids. Leaves *done false, and the search as it was, where a grid
 * would take too long; the CPU's divisions then make problems that suit one. */
bool search_on_device(hit_sink *sink, const box_problem *problem, bool *done);

#endif
