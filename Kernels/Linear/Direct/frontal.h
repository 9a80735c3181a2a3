/* Sparse Cholesky factorization of a sum of element matrices, by the multifrontal method (Duff and
 * Reid, 1983) over a nested dissection of the elements. No global matrix is assembled. */
#ifndef ARETE_FRONTAL_H
#define ARETE_FRONTAL_H

#include "Core/chunks.h"
#include "Core/vec3.h"
#include "Linear/Direct/tiles.h"
#include "Linear/Vectors/vector.h"

/* Writes the element's symmetric matrix, whole. Its rows go axis by axis, and within an axis node
 * by node; each is `stride` long, and the nodes of an axis take stride / components places. */
typedef void frontal_matrix_function(const void *source, int32_t element, int stride,
                                     double *matrix);

typedef struct frontal_elements {
  connectivity elements; /* a node may belong to none, and then stays 0 */
  int components;
  const vec3 *centre; /* of each element; the dissection cuts along the axes */
} frontal_elements;

typedef struct front {
  int32_t first, end;            /* its elements, in the dissection's order */
  int32_t child[2];              /* -1 in a leaf */
  int32_t parent;                /* -1 at the root */
  int32_t first_pivot, pivots;   /* nodes, in the order of elimination */
  int32_t *border, border_count; /* the later nodes that it touches, rising */
  int32_t pivot_tiles, border_tiles;
  double operations; /* of its whole subtree */
  double *factor, *update, *work;
  bool is_shared;    /* its steps are tasks for any thread; else its subtree is one thread's */
  unsigned arrivals; /* of its children, in all passes upward */
} front;

typedef struct frontal_factor {
  frontal_elements given;
  int32_t *order;    /* the elements */
  int32_t *place_of; /* each node, in the order of elimination */
  int32_t *node_at;  /* the inverse */
  front *fronts;     /* children first */
  int32_t front_count;
  int32_t *subtrees, subtree_count; /* the roots below the shared fronts, largest first */
  double operations, bytes;         /* known before any number is */
  double *factors, *work;
} frontal_factor;

/* Finds the order and the fronts. The elements must outlive the factor. */
bool analyse_fronts(context *ctx, const frontal_elements *given, frontal_factor *self);
/* May be repeated for other values. An unknown without a positive pivot, such as one whose row is
 * zero, is dropped. */
bool factorize_fronts(context *ctx, frontal_factor *self, frontal_matrix_function *matrix,
                      const void *source);
/* On vectors in double. */
linear_map frontal_solver(const frontal_factor *self);
void release_frontal_factor(context *ctx, frontal_factor *self);

static inline int64_t tiles_in_triangle(int64_t rows) { return rows * (rows + 1) / 2; }

/* The pivots' rows are a triangle of tiles, and the border's a rectangle. */
static inline int64_t tiles_before_row(const front *self, int64_t row) {
  const int64_t above = min64(row, self->pivot_tiles);
  return tiles_in_triangle(above) + (row - above) * self->pivot_tiles;
}

static inline double *factor_row(const front *self, int64_t row) {
  return self->factor + tiles_before_row(self, row) * TILE_AREA;
}

static inline double *update_row(const front *self, int64_t row) {
  return self->update + tiles_in_triangle(row) * TILE_AREA;
}

/* The dense steps. `columns` counts numbers. */
typedef struct front_loops {
  /* Some rows of a panel of the factor catch up with the panels before it, and are then finished.
   * The panel's own rows are finished first. */
  void (*catch_up)(const front *self, tile_range rows, tile_range panel);
  void (*eliminate)(const front *self, tile_range rows, tile_range panel, int columns);
  void (*update)(const front *self, tile_range rows, tile_range panel, int columns);
  /* On one row, and on one column, of tiles of the front's work vector. A range that reaches
   * the diagonal finishes it. */
  void (*forward)(const front *self, int row, tile_range columns);
  void (*backward)(const front *self, int column, tile_range rows);
} front_loops;
ISA_DECLARE(extern const front_loops, frontal_loops);

#endif
