/* What the float UVs, as users get them, do to each triangle. */
#ifndef ARETE_DISTORTION_H
#define ARETE_DISTORTION_H

#include "Parameterization/layout.h"

typedef struct stretch {
  float area;   /* 0 for a triangle that is degenerate in the input */
  float mapped; /* its signed area in the texture */
  float angle;  /* the largest stretch over the smallest */
} stretch;

typedef struct distortion {
  stretch *of_triangle;
  double area, mapped_area, collapsed_area;
  int64_t flipped, vanished, degenerate;
} distortion;

/* Keeps the arrays finite where a triangle collapses. */
static const double worst_distortion = 1e6;

/* Replaces what `self` held; start it from all zeros. */
bool measure_distortion(context *ctx, const layout *from, distortion *self);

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

/* Fills the arrays of points and cells. */
bool export_layout(context *ctx, const arete_surface *input, const layout *self,
                   const distortion *measured, arete_parameterization_result *result);

#endif
