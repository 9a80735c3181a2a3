#ifndef ARETE_DISKS_H
#define ARETE_DISKS_H

#include "Geometry/shortest_paths.h"
#include "Parameterization/charts.h"

/* Cuts closed charts, handles and tubes until every unsettled chart is a disk, perhaps with holes,
 * and describes the result in `charts`. The vertices must have been split. */
bool cut_into_disks(context *ctx, manifold *surface, const bool *settled, atlas *charts);

/* The shortest paths to the outer borders of the chosen charts. In a closed chart they lead to one
 * of its extremities. */
bool find_paths_to_borders(context *ctx, const manifold *surface, const atlas *charts,
                           const bool *chosen, path_tree *paths);

#endif
