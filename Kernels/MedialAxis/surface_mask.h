/* From a surface to a sparse mask, at a cost that follows its area and volume. */
#ifndef ARETE_SURFACE_MASK_H
#define ARETE_SURFACE_MASK_H

#include "Geometry/triangle_tree.h"
#include "MedialAxis/openings.h"

typedef struct sampled_solid {
  triangle_mesh mesh; /* with caps */
  list openings;
  bool has_sheets;
  triangle_tree tree;
  int8_t *inward;
  double volume;
  arete_grid grid;
  bool has_thin_parts;      /* that the automatic grid misses, and that are to be thickened */
  bool is_short_of_samples; /* so they are more than slivers */
} sampled_solid;

/* Closes the surface, and lays the grid over it. */
bool place_samples(context *ctx, const arete_surface *surface, int resolution, sampled_solid *self);
/* Replaces a resolution of 0. */
bool choose_flat_resolution(context *ctx, const arete_surface *faces, int *resolution);

/* The distance from a triangle's centre, through the solid, to a wall that faces the other way;
 * infinite if there is none so near. */
double thickness_behind(const sampled_solid *self, int32_t triangle, double limit);

static inline vec3 outward_normal(const sampled_solid *self, int32_t triangle) {
  return scale3(1 - 2 * self->inward[triangle], unit3(area_vector(&self->mesh, triangle)));
}

/* In samples: what is thinner may fall apart. */
static const double least_thickness = 2.5;

bool mask_surface(context *ctx, sampled_solid *self, sample_mask *mask);

#endif
