/* What the multigrid of banded.h does at one node or line. */
#ifndef ARETE_BANDED_NODES_H
#define ARETE_BANDED_NODES_H

#include "Core/Simd/wide.h"
#include "Linear/Multigrid/banded.h"

/* Of lines, on the four unknowns that the patch's neighbours hold firmly. */
enum { COARSEST_SWEEPS = 4 };

typedef struct grid {
  int level;
  int64_t nodes, line, size, first, end; /* nodes along a side; the range that holds them all */
  scalar *bands, *b, *x, *spare;
} grid;

INLINE grid grid_at(int level, scalar *bands, scalar *work) {
  const int64_t line = line_length(level), size = line * line;
  return (grid){level,           line - 2, line, size,        line + 1,
                size - line - 1, bands,    work, work + size, work + 2 * size};
}

INLINE grid coarser(const grid *g) {
  return grid_at(g->level - 1, g->bands + BAND_COUNT * g->size, g->b + 3 * g->size);
}

INLINE scalar *band_of(const grid *g, band which) { return g->bands + which * g->size; }

/* The terms of the neighbours that lie `step` before and after. */
INLINE scalar both_ways(const grid *g, band which, int64_t step, const scalar *x, int64_t at) {
  return band_of(g, which)[at] * x[at + step] + band_of(g, which)[at - step] * x[at - step];
}

INLINE scalar corner_terms(const grid *g, const scalar *x, int64_t at) {
  return both_ways(g, NORTH_WEST, g->line - 1, x, at) +
         both_ways(g, NORTH_EAST, g->line + 1, x, at);
}

INLINE scalar residual_at(const grid *g, const scalar *x, int64_t at) {
  return g->b[at] - g->bands[at] * x[at] - both_ways(g, EAST, 1, x, at) -
         both_ways(g, NORTH, g->line, x, at) - corner_terms(g, x, at);
}

INLINE scalar relaxed_at(const grid *g, const scalar *x, int64_t at) {
  return x[at] + band_of(g, JACOBI_WEIGHT)[at] * residual_at(g, x, at);
}

/* Thomas's algorithm. Its ratios go into `upper`, `step` apart. */
INLINE void solve_line(const grid *g, bool rows, int64_t start, scalar *upper, int64_t step) {
  const int64_t along = rows ? 1 : g->line, across = rows ? g->line : 1;
  const scalar *beside = band_of(g, rows ? EAST : NORTH);
  scalar ratio = 0, value = 0;
  for (int64_t k = 0, at = start; k < g->nodes; k++, at += along) {
    const scalar known = g->b[at] - both_ways(g, rows ? NORTH : EAST, across, g->x, at) -
                         corner_terms(g, g->x, at),
                 pivot = g->bands[at] - beside[at - along] * ratio,
                 inverse = pivot > 0 ? 1 / pivot : 0;
    upper[k * step] = ratio = beside[at] * inverse;
    g->x[at] = value = (known - beside[at - along] * value) * inverse;
  }
  for (int64_t k = g->nodes - 2; k >= 0; k--)
    value = g->x[start + k * along] -= upper[k * step] * value;
}

/* Of the residual in the spare array, at the coarse node (i, j). */
INLINE scalar restricted_at(const grid *g, int64_t i, int64_t j) {
  const scalar *on = g->spare + g->first + 2 * j * g->line, *below = on - g->line,
               *above = on + g->line;
  return on[2 * i] + (on[2 * i - 1] + on[2 * i + 1] + below[2 * i] + above[2 * i]) / 2 +
         (below[2 * i - 1] + below[2 * i + 1] + above[2 * i - 1] + above[2 * i + 1]) / 4;
}

/* At the fine node (2 i + odd, j). */
INLINE scalar prolonged_at(const grid *coarse, int64_t i, int64_t odd, int64_t j) {
  const scalar *below = coarse->x + coarse->first + j / 2 * coarse->line,
               *above = below + j % 2 * coarse->line;
  return ((below[i] + above[i]) + (below[i + odd] + above[i + odd])) / 4;
}

#endif
