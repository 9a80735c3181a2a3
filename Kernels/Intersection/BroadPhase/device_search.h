/* The search on the device. Each leaves it as it was, and *done false, where the data does not
 * suit. */
#ifndef ARETE_DEVICE_SEARCH_H
#define ARETE_DEVICE_SEARCH_H

#include "Intersection/BroadPhase/box_problem.h"

bool search_particles_on_device(context *ctx, box_search *search, bool *done);
/* For a problem whose entries are ids. Where a grid would take too long, the CPU's divisions make
 * problems that suit one. */
bool search_on_device(context *ctx, box_search *search, const box_problem *problem, bool *done);
/* Adds what the device has counted, and releases what it holds besides the pairs. */
void end_search_on_device(context *ctx, box_search *search);

/* ---- Their parts ---- */

device_values upload_points(context *ctx, const arete_points *points);
device_block *bound_on_device(context *ctx, const box_set *set);

/* Counts, joins and lists the pairs as the search asks, and uses them up. Unless they are `final`,
 * they go through the narrow phase. */
void take_device_pairs(context *ctx, box_search *search, device_pairs found, bool final);

#endif
