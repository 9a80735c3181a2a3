/* The matrices and the forces of a mesh's elements, in double. Follows a law; see form.h. */
#include "Fem/Meshes/Operator/element_forces.h"
#include "Fem/Meshes/Operator/mesh_operator.h"
#include "Fem/tangent.h"

static void flux_at(const double *c, double gradient[3][3], double flux[3][3]) {
  find_flux(c, gradient, flux);
}

static void block_of(const double *c, double products[3][3], double block[3][3]) {
  find_block(c, 3, products, block);
}

static void add_excess_matrix(const element_shape *self, const rotation *r, double *blocks) {
  const int n = self->type->node_count, components = self->type->dimension;
  dilatation modes;
  find_dilatation(self, &modes);
  for (int m = 0; m < modes.count; m++) {
    const vec3 *row = modes.row[m];
    rotate_nodes(self, r, false, modes.row[m]);
    double *entry = blocks;
    for (int pair = 0; pair < n * n; pair++)
      for (int i = 0; i < components; i++)
        for (int j = 0; j < components; j++)
          *entry++ += self->excess * (row[pair / n].at[i] * row[pair % n].at[j]);
  }
}

/* See element_matrices. The gradients take the rotation, if any, which needs an isotropic law. */
static void element_matrix(const element_shape *self, const double *c, const rotation *r,
                           double *blocks) {
  const int64_t n = self->type->node_count, components = self->type->dimension;
  const rule *points = rule_for(self);
  vec3 gradient[MOST_RULE_POINTS][MOST_ELEMENT_NODES];
  for (int q = 0; q < points->count; q++) {
    const double root =
        sqrt(points->weight[q] * fabs(find_gradients(self, &points->at[q], gradient[q])));
    for (vec3 *g = gradient[q]; g < gradient[q] + n; g++)
      *g = scale3(root, *g);
    rotate_nodes(self, r, false, gradient[q]);
  }
  for (int64_t a = 0; a < n; a++)
    for (int64_t b = 0; b <= a; b++) {
      double products[3][3] = {{0}}, block[3][3];
      for (int q = 0; q < points->count; q++) {
        UNROLL
        for (int k = 0; k < 9; k++)
          products[k / 3][k % 3] += gradient[q][a].at[k / 3] * gradient[q][b].at[k % 3];
      }
      find_block(c, 3, products, block);
      UNROLL
      for (int k = 0; k < 9; k++)
        if (k / 3 < components && k % 3 < components)
          blocks[((a * n + b) * components + k / 3) * components + k % 3] =
              blocks[((b * n + a) * components + k % 3) * components + k / 3] = block[k / 3][k % 3];
    }
  if (self->excess > 0)
    add_excess_matrix(self, r, blocks);
}

static void gather(const element_shape *self, const double *field, vec3 *values) {
  for (int k = 0; k < self->type->node_count; k++)
    values[k] = node_vector(field, self->type->dimension, self->node[k]);
}

static void scatter(const element_shape *self, const vec3 *force, double *field) {
  for (int k = 0; k < self->type->node_count; k++)
    for (int i = 0; i < self->type->dimension; i++)
      field[(int64_t)self->type->dimension * self->node[k] + i] += force[k].at[i];
}

static void add_forces(const void *source, void *target, int32_t first, int32_t end) {
  const force_job *job = source;
  for (int32_t index = first; index < end; index++) {
    double c[MOST_COEFFICIENTS];
    const element_shape self = element_of(&job->a->base, index, c);
    vec3 u[MOST_ELEMENT_NODES], force[MOST_ELEMENT_NODES];
    gather(&self, job->blend.now.data, u);
    find_warped_forces(&self, c, job->a->rotations ? &job->a->rotations[index] : NULL, u, force);
    scatter(&self, force, target);
  }
}

static void add_corotated_forces(const void *source, void *target, int32_t first, int32_t end) {
  const mesh_operator *a = ((const force_job *)source)->a;
  const force_blend *blend = &((const force_job *)source)->blend;
  for (int32_t index = first; index < end; index++) {
    double c[MOST_COEFFICIENTS];
    const element_shape self = element_of(&a->base, index, c);
    const corotated_element job = {c, a->base.space->unit, blend->old_strain, blend->old_rotation};
    vec3 u[MOST_ELEMENT_NODES], other[MOST_ELEMENT_NODES];
    gather(&self, blend->now.data, u);
    if (blend->old_strain != 0 || blend->old_rotation != 0)
      gather(&self, blend->before.data, other);
    const double energy = find_corotated_forces(&self, job, u, other, &a->rotations[index]);
    if (blend->energies.data)
      write_entry(blend->energies, index, energy);
    scatter(&self, other, target);
  }
}

#define MESH_LOOPS                                                                  \
  .coefficient_count = COEFFICIENTS, flux_at, block_of, element_matrix, add_forces, \
  add_corotated_forces
