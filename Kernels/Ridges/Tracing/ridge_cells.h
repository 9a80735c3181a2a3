/* Crossings become geometry on the dual grid: one vertex in each cell that they touch, a link
 * through each crossed face and a quad around each crossed edge. So it is welded by construction.
 * In a 2D image a crossed edge gives a link. */
#ifndef ARETE_RIDGE_CELLS_H
#define ARETE_RIDGE_CELLS_H

#include "Ridges/Tracing/zone.h"
#include "Ridges/ridge_options.h"

/* For a bridge, the strength is its cost. */
typedef struct cell_link {
  int32_t vertex[2];
  float strength;
} cell_link;

typedef struct cell_quad {
  int32_t vertex[4];
} cell_quad;

/* A cell's crossings of one kind, summed or averaged. */
typedef struct cell_mean {
  float position[3], strength, tubularity, scale;
  uint8_t count, terrain;
} cell_mean;

typedef struct ridge_cells {
  const scale_space *space;
  frame frame;
  ridge_zone *zone; /* on several ranks */
  arete_extent window;
  sparse_index index; /* a cell has the place of its lowest sample; its rank is its vertex */
  int32_t count;
  cell_mean *sheet_sums;
  sparse_index with_curve; /* of the cells; a rank is a place among the curves */
  list curves;             /* of cell_mean */
  list links, quads;
  int64_t tile_count, *first_quad; /* of each tile, until quads are removed */
} ridge_cells;

static inline cell_mean mean_of(cell_mean sums) {
  const float share = 1.0F / (float)(sums.count + !sums.count);
  for (int axis = 0; axis < 3; axis++)
    sums.position[axis] *= share;
  sums.strength *= share;
  sums.tubularity *= share;
  sums.scale *= share;
  return sums;
}

static inline cell_mean sheet_in(const ridge_cells *self, int32_t cell) {
  return mean_of(self->sheet_sums[cell]);
}

static inline const cell_mean *curve_in(const ridge_cells *self, int32_t cell) {
  return index_has(&self->with_curve, cell)
             ? (const cell_mean *)self->curves.items + index_rank(&self->with_curve, cell)
             : NULL;
}

/* Uses the crossings up. Those at holes, in gaps or outside the value range are left out. */
bool gather_cells(context *ctx, const scale_space *space, ridge_thresholds strength,
                  crossings *found, ridge_cells *cells);

enum { UNDECIDED, CURVE, SHEET };

/* Gives undecided cells the label that is fewest steps away along the ridge. */
bool spread_labels(context *ctx, const ridge_cells *cells, uint8_t *label);

/* Gives each cell CURVE or SHEET, and removes the quads and links that lose. */
uint8_t *decide_dimensions(context *ctx, const arete_ridge_options *options, ridge_cells *cells);

/* Adds the links to the skeleton, without the tiny loops and the stubs that noise leaves, and
 * carries free ends on to what they point at. On several ranks the links go into the outline. */
struct outline;
bool connect_curves(context *ctx, const ridge_cells *cells, ridge_thresholds strength,
                    skeleton *graph, struct outline *shared);

#endif
