/* A surface on its way into the plane: what all stages of the parameterization share. */
#ifndef ARETE_LAYOUT_H
#define ARETE_LAYOUT_H

#include "Parameterization/Atlas/plane.h"
#include "Parameterization/Disks/charts.h"
#include "arete/parameterization.h"

/* How far Automatic weights have given way at a triangle, so that it does not flip. */
enum {
  AS_MEASURED,
  POSITIVE, /* such weights cannot flip a triangle inside a convex border (Tutte, 1963) */
  EVEN,     /* nearly equal weights and border edges, so that a sliver keeps an area in float */
  HOPELESS  /* if it flips now, it becomes a chart of its own */
};

/* What the float UVs, as users get them, do to each triangle. */
typedef struct stretch {
  float area;   /* 0 for a triangle that is degenerate in the input */
  float mapped; /* its signed area in the texture */
  float angle;  /* the largest stretch over the smallest */
} stretch;

typedef struct distortion {
  stretch *of_triangle;
  double area, mapped_area, collapsed_area;
  double shrinkage; /* the integral of |J^-1|^2 / 2 */
  int64_t flipped, vanished, degenerate;
} distortion;

/* Keeps the arrays finite where a triangle collapses. */
static const double worst_distortion = 1e6;

static inline bool is_flipped(stretch own) { return own.area > 0 && !(own.mapped > 0); }

/* It has shrunk below what a float resolves. */
static inline bool has_vanished(stretch own) { return is_flipped(own) && own.mapped > -1e-13F; }

/* It gets less than a hundredth of its fair share of the whole texture. Charts too thin to fill
 * a quarter of it count as if they did. */
static inline bool has_area_collapse(const distortion *self, stretch own) {
  return fabsf(own.mapped) * self->area < 0.01 * own.area * lesser(4 * self->mapped_area, 1);
}
static inline bool has_severe_collapse(double collapsed_area, double area) {
  return collapsed_area > 0.05 * area;
}

typedef struct layout {
  const arete_parameterization_options *options;
  manifold surface;
  atlas atlas;
  uint8_t *concession; /* of each triangle */
  bool *settled;       /* of each triangle: its place stands, and is not solved for again */
  uv_pair *place;      /* of each vertex, within its own chart */
  float *uv;           /* of each vertex, in the texture */
  double padding;      /* as applied */
  distortion measured;
  list crossings; /* of crossing_edges: a few of each chart that has any, chart after chart */
  int32_t most_unknowns;
  arete_convergence convergence;         /* of the last large solve, or of one that failed */
  arete_convergence outline_convergence; /* of the solve that a free border needs first */
  int32_t faulty_charts;                 /* that are not proved free of overlap */
  uv_pair *pin;                          /* of each vertex, or NULL; u is NaN where it is free */
  bool *is_pinned;                       /* of each triangle, if there are pins */
  double area, least_height; /* for the Automatic boundary: of the surface, and of a triangle */
  int64_t forced_cuts;       /* the charts that it added against Topology Only */
} layout;

static inline bool is_settled_at(const layout *self, int32_t vertex) {
  const int32_t c =
      vertex < self->surface.mesh.vertex_count ? self->atlas.chart_of_vertex[vertex] : -1;
  return c >= 0 && self->atlas.charts[c].settled;
}

/* Sets `place` and `convergence`. Every unsettled chart must be a disk. `vertex_before` has each
 * corner's vertex in the round before; NULL in the first. */
bool flatten_charts(context *ctx, layout *self, const int32_t *vertex_before);
/* Sets `uv` and `padding`. */
bool pack_charts(context *ctx, layout *self);
/* The same, by the charts' outlines. */
bool pack_closely(context *ctx, layout *self);
bool group_loops(context *ctx, const atlas *charts, groups *result);
/* Sets `measured`. */
bool measure_distortion(context *ctx, layout *from);

bool cut_given_seams(context *ctx, const arete_surface *input, layout *self);
/* Sets `pin`. */
bool read_pins(context *ctx, const arete_surface *input, layout *self);

/* Cuts and flattens whatever is not settled, and packs and measures all. */
bool lay_out_with_low_distortion(context *ctx, layout *self);

enum { FOLDED = 1, CROSSED = 2 };
/* The faults of each chart, and how many have any. Needs `measured`. */
uint8_t *find_faulty_charts(context *ctx, const layout *self, int32_t *count);
/* Sets `faulty_charts`, and `settled` if there are any. */
bool unsettle_faulty_charts(context *ctx, layout *self);
bool check_pinned_charts(context *ctx, const layout *self);

/* Of each vertex, in the input's units. Needs `is_pinned`. */
vec3 *place_at_true_size(context *ctx, const layout *self);
/* Fills the arrays of points and cells. */
bool export_layout(context *ctx, const arete_surface *input, const layout *self,
                   arete_parameterization_result *result);

#endif
