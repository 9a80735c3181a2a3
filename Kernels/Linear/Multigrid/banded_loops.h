/* The loops of banded.h. They run over whole lines, ring included, where the matrix is zero. */
#include "Core/Simd/denormals.h"
#include "Linear/Multigrid/banded_nodes.h"

static void jacobi_step(grid g, const scalar *x, scalar *next) {
#pragma omp simd
  for (int64_t at = g.first; at < g.end; at++)
    next[at] = relaxed_at(&g, x, at);
}

INLINE void line_sweep(grid g, bool rows) {
  for (int64_t line = 0; line < g.nodes; line++)
    solve_line(&g, rows, g.first + line * (rows ? g.line : 1), g.spare + g.first, 1);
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
#pragma omp simd
    for (int64_t i = 0; i < coarse.nodes; i++)
      coarse.b[coarse.first + j * coarse.line + i] = restricted_at(&g, i, j);
  }
}

static void add_prolonged(grid coarse, grid g) {
  for (int64_t j = 0; j < g.nodes; j++) {
    scalar *x = g.x + g.first + j * g.line;
#pragma omp simd
    for (int64_t i = 0; i < coarse.nodes - 1; i++) {
      x[2 * i] += prolonged_at(&coarse, i, 0, j);
      x[2 * i + 1] += prolonged_at(&coarse, i, 1, j);
    }
    x[g.nodes - 1] += prolonged_at(&coarse, coarse.nodes - 1, 0, j);
  }
}

void PRECISION_NAME(cycle_banded)(const banded *self) {
  const unsigned mode = flush_denormals();
  grid levels[32] = {grid_at(self->level, self->bands, self->work)};
  for (int depth = 0; depth < self->level; depth++) {
    smooth(self, levels[depth], true);
    restrict_residual(levels[depth], levels[depth + 1] = coarser(&levels[depth]));
  }
  smooth(&(banded){.lines = true, .steps = COARSEST_SWEEPS}, levels[self->level], true);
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
    scalar sum = g.bands[at];
    UNROLL
    for (int which = EAST; which <= NORTH_EAST; which++)
      sum += (scalar)(fabs((double)band_of(&g, which)[at]) +
                      fabs((double)band_of(&g, which)[at - step[which]]));
    band_of(&g, JACOBI_WEIGHT)[at] = g.bands[at] > 0 ? (scalar)1.75 / sum : 0;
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
