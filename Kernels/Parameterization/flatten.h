/* The steps of flatten_charts. */
#ifndef ARETE_FLATTEN_H
#define ARETE_FLATTEN_H

#include "Linear/Matrices/csr.h"
#include "Parameterization/layout.h"

/* The surface with its holes closed by triangles that only the solver sees. Its own vertices and
 * triangles come first. */
typedef struct filled_surface {
  triangle_mesh mesh;
  uint8_t *concession;
  bool is_copy; /* else it shares the surface's arrays */
} filled_surface;

bool fill_holes(context *ctx, const layout *from, bool always_copy, filled_surface *self);
void release_filled_surface(context *ctx, filled_surface *self);

/* For each half-edge inside the surface, the weight of its end in the mean that places its start.
 * Intrinsic Delaunay weights flip the surface's edges, so it must be a copy. */
double *weigh_edges(context *ctx, filled_surface *surface, arete_weights kind);

/* ---- Where the outer border of each chart goes. Outlines lie around the origin, so that the
 * residual does not depend on where the texture's centre is. ---- */

/* Of diameter 1. */
void place_on_circle(const layout *self, const border_loop *loop);
/* Of all unsettled charts, with sides of 1. */
bool place_on_squares(context *ctx, const layout *self);
/* Of all unsettled charts: the outline that a conformal map without stretch along the border has.
 */
bool place_freely(context *ctx, layout *self, filled_surface *filled);

static inline uv_pair *place_of(const layout *self, const border_loop *loop, int32_t i) {
  return &self->place[self->surface.mesh.vertex[loop->edges[i % loop->count]]];
}

/* The length that an edge of a loop counts as. */
static inline double arc_of(const layout *self, const border_loop *loop, int32_t i) {
  const int32_t edge = loop->edges[i % loop->count];
  /* Points a rounding apart, as Clip leaves them, must not vanish in a sum of the lengths. */
  const double least =
      (self->concession[edge / 3] >= EVEN ? 0.3 : 1e-7) * loop->length / loop->count;
  return greater(edge_length(&self->surface.mesh, edge), least + 1e-290);
}

/* Laplace's equation inside all unsettled charts at once, with given values on their borders. */
typedef struct laplace_system {
  int32_t *unknown; /* of each vertex; -1 on a border */
  csr matrix;
  csr symmetric; /* for the preconditioner; empty if the matrix is symmetric itself */
  vector load;
} laplace_system;

/* `values` has the fixed values on the borders, and the sources inside. */
bool assemble_laplace(context *ctx, const layout *from, const triangle_mesh *mesh,
                      const double *weight, bool symmetric, const uv_pair *values,
                      laplace_system *self);
/* Writes the inner values of the first `count` vertices, and releases the system. */
bool solve_laplace(context *ctx, laplace_system *self,
                   const arete_parameterization_options *options, int32_t count, uv_pair *values,
                   arete_convergence *report);

#endif
