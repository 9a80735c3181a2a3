/* The loops of banded.h. They run over whole lines, ring included, where the matrix is zero. */
#include "Core/denormals.h"
#include "Core/wide.h"
#include "Linear/banded.h"

typedef struct grid {
  int level;
  int64_t nodes, line, size, first, end; /* nodes along a side; the range that holds them all */
  scalar *band, *b, *x, *spare;
} grid;

INLINE grid grid_at(int level, scalar *bands, scalar *work) {
  const int64_t line = line_length(level), size = line * line;
  return (grid){level,           line - 2, line, size,        line + 1,
                size - line - 1, bands,    work, work + size, work + 2 * size};
}

INLINE grid coarser(const grid *g) {
  return grid_at(g->level - 1, g->band + BAND_COUNT * g->size, g->b + 3 * g->size);
}

INLINE scalar *band_of(const grid *g, band which) { return g->band + which * g->size; }

/* The terms of the neighbours that lie `step` before and after. */
INLINE scalar both_ways(const grid *g, band which, int64_t step, const scalar *x, int64_t at) {
  return band_of(g, which)[at] * x[at + step] + band_of(g, which)[at - step] * x[at - step];
}

INLINE scalar corner_terms(const grid *g, const scalar *x, int64_t at) {
  return both_ways(g, NORTH_WEST, g->line - 1, x, at) +
         both_ways(g, NORTH_EAST, g->line + 1, x, at);
}

INLINE scalar residual_at(const grid *g, const scalar *x, int64_t at) {
  return g->b[at] - g->band[at] * x[at] - both_ways(g, EAST, 1, x, at) -
         both_ways(g, NORTH, g->line, x, at) - corner_terms(g, x, at);
}

static void jacobi_step(grid g, const scalar *x, scalar *next) {
#pragma omp simd
  for (int64_t at = g.first; at < g.end; at++)
    next[at] = x[at] + band_of(&g, JACOBI_WEIGHT)[at] * residual_at(&g, x, at);
}

/* Thomas's algorithm on one line after the other. */
INLINE void line_sweep(grid g, bool rows) {
  const int64_t along = rows ? 1 : g.line, across = rows ? g.line : 1;
  const scalar *beside = band_of(&g, rows ? EAST : NORTH);
  scalar *upper = g.spare + g.first;
  for (int64_t start = g.first; start < g.first + g.nodes * across; start += across) {
    scalar ratio = 0, value = 0;
    for (int64_t k = 0, at = start; k < g.nodes; k++, at += along) {
      const scalar known = g.b[at] - both_ways(&g, rows ? NORTH : EAST, across, g.x, at) -
                           corner_terms(&g, g.x, at),
                   pivot = g.band[at] - beside[at - along] * ratio,
                   inverse = pivot > 0 ? 1 / pivot : 0;
      upper[k] = ratio = beside[at] * inverse;
      g.x[at] = value = (known - beside[at - along] * value) * inverse;
    }
    for (int64_t k = g.nodes - 2; k >= 0; k--)
      value = g.x[start + k * along] -= upper[k] * value;
  }
}

static void smooth(const banded *self, grid g, bool from_zero) {
  const bool quick_start = from_zero && !self->lines;
  const int steps = self->steps - quick_start;
  /* Jacobi's steps go back and forth between two arrays, and must end in x. */
  scalar *now = self->lines || steps % 2 == 0 ? g.x : g.spare, *next = now == g.x ? g.spare : g.x;
  if (from_zero) {
#pragma omp simd
    for (int64_t at = g.first; at < g.end; at++)
      now[at] = quick_start ? band_of(&g, JACOBI_WEIGHT)[at] * g.b[at] : 0;
  } else if (now != g.x) {
    memcpy(now, g.x, (size_t)g.size * sizeof *now);
  }
  for (int step = 0; step < steps; step++)
    if (!self->lines)
      jacobi_step(g, step % 2 ? next : now, step % 2 ? now : next);
    else if (step % 2 == 0)
      line_sweep(g, true);
    else
      line_sweep(g, false);
}

static void restrict_residual(grid g, grid coarse) {
#pragma omp simd
  for (int64_t at = g.first; at < g.end; at++)
    g.spare[at] = residual_at(&g, g.x, at);
  for (int64_t j = 0; j < coarse.nodes; j++) {
    const scalar *on = g.spare + g.first + 2 * j * g.line, *below = on - g.line,
                 *above = on + g.line;
#pragma omp simd
    for (int64_t i = 0; i < coarse.nodes; i++)
      coarse.b[coarse.first + j * coarse.line + i] =
          on[2 * i] + (on[2 * i - 1] + on[2 * i + 1] + below[2 * i] + above[2 * i]) / 2 +
          (below[2 * i - 1] + below[2 * i + 1] + above[2 * i - 1] + above[2 * i + 1]) / 4;
  }
}

static void add_prolonged(grid coarse, grid g) {
  for (int64_t j = 0; j < g.nodes; j++) {
    const scalar *below = coarse.x + coarse.first + j / 2 * coarse.line,
                 *above = below + j % 2 * coarse.line;
    scalar *x = g.x + g.first + j * g.line;
#pragma omp simd
    for (int64_t i = 0; i < coarse.nodes - 1; i++) {
      x[2 * i] += (below[i] + above[i]) / 2;
      x[2 * i + 1] += (below[i] + above[i] + below[i + 1] + above[i + 1]) / 4;
    }
    x[g.nodes - 1] += (below[coarse.nodes - 1] + above[coarse.nodes - 1]) / 2;
  }
}

void PRECISION_NAME(cycle_banded)(const banded *self) {
  const unsigned mode = flush_denormals();
  grid levels[32] = {grid_at(self->level, self->bands, self->work)};
  for (int depth = 0; depth < self->level; depth++) {
    smooth(self, levels[depth], true);
    restrict_residual(levels[depth], levels[depth + 1] = coarser(&levels[depth]));
  }
  /* Four unknowns, which the patch's neighbours hold firmly. */
  smooth(&(banded){.lines = true, .steps = 4}, levels[self->level], true);
  for (int depth = self->level - 1; depth >= 0; depth--) {
    add_prolonged(levels[depth + 1], levels[depth]);
    smooth(self, levels[depth], false);
  }
  restore_denormals(mode);
}

/* Over the row's absolute sum, Jacobi converges for any factor below 2, however stretched the
 * cells. */
static void find_weights(grid g) {
  const int64_t step[] = {0, 1, g.line - 1, g.line, g.line + 1};
  for (int64_t at = g.first; at < g.end; at++) {
    scalar sum = g.band[at];
    UNROLL
    for (int which = EAST; which <= NORTH_EAST; which++)
      sum += (scalar)(fabs((double)band_of(&g, which)[at]) +
                      fabs((double)band_of(&g, which)[at - step[which]]));
    band_of(&g, JACOBI_WEIGHT)[at] = g.band[at] > 0 ? (scalar)1.75 / sum : 0;
  }
}

/* Coarse nodes three apart share no neighbour, so nine products show the whole Galerkin operator.
 */
static void probe(grid g, grid coarse, int64_t first_i, int64_t first_j) {
  const int64_t step[] = {0, 1, coarse.line - 1, coarse.line, coarse.line + 1};
  memset(g.b, 0, 2 * (size_t)g.size * sizeof *g.b);
  memset(coarse.x, 0, (size_t)coarse.size * sizeof *g.b);
  for (int64_t j = first_j; j < coarse.nodes; j += 3)
    for (int64_t i = first_i; i < coarse.nodes; i += 3)
      coarse.x[grid_place(coarse.level, i, j)] = -1;
  add_prolonged(coarse, g);
  restrict_residual(g, coarse);
  for (int64_t j = first_j; j < coarse.nodes; j += 3)
    for (int64_t i = first_i, at = grid_place(coarse.level, i, j); i < coarse.nodes;
         i += 3, at += 3)
      for (int which = CENTRE; which <= NORTH_EAST; which++)
        band_of(&coarse, which)[at] = coarse.b[at + step[which]];
}

void PRECISION_NAME(coarsen_banded)(const banded *self) {
  grid g = grid_at(self->level, self->bands, self->work);
  for (find_weights(g); g.level > 0; g = coarser(&g), find_weights(g))
    for (int colour = 0; colour < 9; colour++)
      probe(g, coarser(&g), colour % 3, colour / 3);
}
