/* The forces of one element of a mesh, in double. These functions overwrite the
 * displacements. Follows a law; see form.h. */
#ifndef ARETE_ELEMENT_FORCES_H
#define ARETE_ELEMENT_FORCES_H

#include "Fem/Meshes/Cells/dilatation.h"
#include "Fem/corotation.h"

INLINE double add_excess_forces(const element_shape *self, const vec3 *u, vec3 *force) {
  dilatation modes;
  double energy = 0;
  find_dilatation(self, &modes);
  for (int m = 0; m < modes.count; m++) {
    const double strain = dilatation_mode(&modes, m, u, self->type->node_count);
    energy += self->excess * strain * strain;
    for (int k = 0; k < self->type->node_count; k++)
      force[k] = add_scaled3(force[k], self->excess * strain, modes.row[m][k]);
  }
  return energy;
}

/* force = K u. Returns u . force. */
INLINE double find_element_forces(const element_shape *self, const double *c, const vec3 *u,
                                  vec3 *force) {
  const int n = self->type->node_count;
  const rule *points = rule_for(self);
  double energy = 0;
  for (int k = 0; k < n; k++)
    force[k] = make3(0, 0, 0);
  for (int q = 0; q < points->count; q++) {
    vec3 gradient[MOST_ELEMENT_NODES], g[3] = {make3(0, 0, 0), make3(0, 0, 0), make3(0, 0, 0)},
                                       flux[3];
    const double volume = points->weight[q] * fabs(find_gradients(self, &points->at[q], gradient));
    for (int k = 1; k < n; k++)
      for (int i = 0; i < 3; i++)
        g[i] = add_scaled3(g[i], u[k].at[i] - u[0].at[i], gradient[k]);
    double weighted[COEFFICIENTS];
    for (int k = 0; k < COEFFICIENTS; k++)
      weighted[k] = volume * c[k];
    find_flux(weighted, (double(*)[3])g, (double(*)[3])flux);
    energy += dot3(flux[0], g[0]) + dot3(flux[1], g[1]) + dot3(flux[2], g[2]);
    for (int k = 0; k < n; k++)
      for (int i = 0; i < 3; i++)
        force[k].at[i] += dot3(flux[i], gradient[k]);
  }
  return self->excess > 0 ? energy + add_excess_forces(self, u, force) : energy;
}

INLINE void rotate_nodes(const element_shape *self, const rotation *r, bool back, vec3 *values) {
  for (int k = 0; r && k < self->type->node_count; k++)
    rotate_vector(r, back, values[k].at);
}

/* force = R K R^T u. `r` may be NULL. */
INLINE void find_warped_forces(const element_shape *self, const double *c, const rotation *r,
                               vec3 *u, vec3 *force) {
  rotate_nodes(self, r, true, u);
  find_element_forces(self, c, u, force);
  rotate_nodes(self, r, false, force);
}

typedef struct corotated_element {
  const double *c;
  double unit, old_strain, old_rotation; /* see force_blend */
} corotated_element;

/* `other` holds the step's start, if that is blended in, and receives the forces. Sets the
 * element's rotation, and returns its doubled energy. */
INLINE double find_corotated_forces(const element_shape *self, corotated_element job, vec3 *u,
                                    vec3 *other, rotation *own) {
  vec3 offset[MOST_ELEMENT_NODES], slope[MOST_ELEMENT_NODES];
  find_gradients(self, &self->type->at_centre, slope);
  for (int k = 0; k < self->type->node_count; k++) {
    offset[k] = scale3(job.unit, sub3(self->x[k], self->x[0]));
    slope[k] = scale3(1 / job.unit, slope[k]);
  }
  const rest_shape rest = {self->type->node_count, self->type->dimension,
                           (const double(*)[3])offset, (const double(*)[3])slope};
  rotation r = *own = take_out_rotation(&rest, (double(*)[3])u);
  if (job.old_strain != 0 || job.old_rotation != 0)
    blend_in(&rest, (double(*)[3])other, job.old_strain, job.old_rotation, (double(*)[3])u, &r);
  const double energy = find_element_forces(self, job.c, u, other);
  rotate_nodes(self, &r, false, other);
  return energy;
}

#endif
