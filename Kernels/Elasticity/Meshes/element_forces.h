/* The forces of one element of a mesh, in double. These functions overwrite the displacements. */
#ifndef ARETE_ELEMENT_FORCES_H
#define ARETE_ELEMENT_FORCES_H

#include "Elasticity/Meshes/element_shape.h"
#include "Elasticity/corotation.h"

/* force = K u. Returns u . force. */
INLINE double find_element_forces(const element_shape *self, double lambda, double mu,
                                  const vec3 *u, vec3 *force) {
  const int n = self->type->node_count;
  const rule *points = rule_for(self);
  double energy = 0;
  for (int k = 0; k < n; k++)
    force[k] = make3(0, 0, 0);
  for (int q = 0; q < points->count; q++) {
    vec3 gradient[MOST_ELEMENT_NODES], g[3] = {make3(0, 0, 0), make3(0, 0, 0), make3(0, 0, 0)},
                                       stress[3];
    const double volume = points->weight[q] * fabs(find_gradients(self, &points->at[q], gradient));
    for (int k = 1; k < n; k++)
      for (int i = 0; i < 3; i++)
        g[i] = add_scaled3(g[i], u[k].at[i] - u[0].at[i], gradient[k]);
    for (int i = 0; i < 3; i++) {
      stress[i] = scale3(volume * mu, add3(g[i], make3(g[0].at[i], g[1].at[i], g[2].at[i])));
      stress[i].at[i] += volume * lambda * (g[0].x + g[1].y + g[2].z);
      energy += dot3(stress[i], g[i]);
    }
    for (int k = 0; k < n; k++)
      for (int i = 0; i < 3; i++)
        force[k].at[i] += dot3(stress[i], gradient[k]);
  }
  return energy;
}

INLINE void turn_nodes(const element_shape *self, const rotation *turn, bool back, vec3 *values) {
  for (int k = 0; turn && k < self->type->node_count; k++)
    turn_vector(turn, back, values[k].at);
}

/* force = R K R^T u. `turn` may be NULL. */
INLINE void find_warped_forces(const element_shape *self, double lambda, double mu,
                               const rotation *turn, vec3 *u, vec3 *force) {
  turn_nodes(self, turn, true, u);
  find_element_forces(self, lambda, mu, u, force);
  turn_nodes(self, turn, false, force);
}

typedef struct turning_element {
  double lambda, mu, unit, old_strain, old_turn; /* see force_blend */
} turning_element;

/* `other` holds the step's start, if that is blended in, and receives the forces. Sets the
 * element's rotation, and returns its doubled energy. */
INLINE double find_turned_forces(const element_shape *self, turning_element job, vec3 *u,
                                 vec3 *other, rotation *own) {
  vec3 offset[MOST_ELEMENT_NODES], slope[MOST_ELEMENT_NODES];
  find_gradients(self, &self->type->at_centre, slope);
  for (int k = 0; k < self->type->node_count; k++) {
    offset[k] = scale3(job.unit, sub3(self->x[k], self->x[0]));
    slope[k] = scale3(1 / job.unit, slope[k]);
  }
  const rest_shape rest = {self->type->node_count, self->type->dimension,
                           (const double(*)[3])offset, (const double(*)[3])slope};
  rotation turn = *own = take_out_rotation(&rest, (double(*)[3])u);
  if (job.old_strain != 0 || job.old_turn != 0)
    blend_in(&rest, (double(*)[3])other, job.old_strain, job.old_turn, (double(*)[3])u, &turn);
  const double energy = find_element_forces(self, job.lambda, job.mu, u, other);
  turn_nodes(self, &turn, false, other);
  return energy;
}

#endif
