/* Sheets stay in the ranks' zones. Curves are few beside them, and are decided one after another,
 * so every rank holds the outline: all curves, and a few vertices that stand for each sheet. */
#ifndef ARETE_OUTLINE_H
#define ARETE_OUTLINE_H

#include "Ridges/Tracing/ridge_cells.h"

typedef struct outline {
  /* Its vertices keep the order of the cells. Its triangles have no area, and only tie each sheet
   * together. */
  skeleton graph;
  uint64_t *key;
  uint8_t *terrain;
  list links; /* of cell_link: those of all ranks, before any is added to the graph */

  const ridge_cells *cells;
  skeleton *local;     /* of the zone's cells, with the outline's numbers of sheets */
  list first_of_sheet; /* keys, of the sheets as they were at first */
} outline;

bool begin_outline(context *ctx, const ridge_cells *cells, skeleton *local, outline *self);

/* Gives the local graph the links that lie in its zone. */
bool mirror_links(context *ctx, const outline *self);
/* From this rank's bridges between local vertices to all ranks', between the outline's. */
bool pool_bridges(context *ctx, outline *self, list *bridges);

/* Removes the local triangles whose sheets have left the outline. */
bool follow_sheets(context *ctx, const outline *self);
/* The outline with the local triangles in place of its own. Also marks the vertices in the
 * subdomain.
 */
bool fill_in_sheets(context *ctx, const outline *self, skeleton *graph, bool **own);

/* Swaps the sides of the local parts so that the ranks agree on them, and so that most of each
 * whole part faces the even one. */
bool wind_across_ranks(context *ctx, const ridge_zone *zone, const skeleton *graph, int32_t *side,
                       int32_t side_count);

#endif
