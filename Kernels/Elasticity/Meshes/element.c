#define WIDE_DOUBLE
#include "Elasticity/Meshes/element.h"
#include "Elasticity/Meshes/element_forces.h"

/* K_ab = lambda G + mu (G^T + trace(G) I), with G the integral of grad N_a (grad N_b)^T. An
 * isotropic element is turned by turning its gradients. */
void element_stiffness(const element_shape *self, material solid, double turn[3][3],
                       double *blocks) {
  const int64_t n = self->type->node_count, width = self->type->dimension;
  const rule *points = rule_for(self);
  vec3 gradient[MOST_RULE_POINTS][MOST_ELEMENT_NODES];
  for (int q = 0; q < points->count; q++) {
    const double root =
        sqrt(points->weight[q] * fabs(find_gradients(self, &points->at[q], gradient[q])));
    for (vec3 *g = gradient[q]; g < gradient[q] + n; g++) {
      *g = scale3(root, *g);
      if (turn)
        turn_vector((const rotation *)turn, false, g->at);
    }
  }
  for (int64_t a = 0; a < n; a++)
    for (int64_t b = 0; b <= a; b++) {
      vec3 g[3] = {0};
      for (int q = 0; q < points->count; q++)
        for (int i = 0; i < 3; i++)
          g[i] = add_scaled3(g[i], gradient[q][a].at[i], gradient[q][b]);
      const double trace = g[0].x + g[1].y + g[2].z;
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
          if (i < width && j < width)
            blocks[((a * n + b) * width + i) * width + j] =
                blocks[((b * n + a) * width + j) * width + i] =
                    solid.lambda * g[i].at[j] + solid.mu * (g[j].at[i] + (i == j ? trace : 0));
    }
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

typedef struct force_job {
  const mesh_model *model;
  force_blend blend;
} force_job;

static void add_forces(const void *source, void *target, int32_t first, int32_t end) {
  const force_job *job = source;
  for (int32_t index = first; index < end; index++) {
    const element_shape self = element_in_level(job->model, finest_level(job->model), index);
    const material solid = lame_constants(&job->model->base, index);
    const rotation *turn =
        job->model->rotations ? (const rotation *)job->model->rotations[index] : NULL;
    vec3 u[MOST_ELEMENT_NODES], force[MOST_ELEMENT_NODES];
    gather(&self, job->blend.now.data, u);
    find_warped_forces(&self, solid.lambda, solid.mu, turn, u, force);
    scatter(&self, force, target);
  }
}

static void add_turned_forces(const void *source, void *target, int32_t first, int32_t end) {
  const mesh_model *model = ((const force_job *)source)->model;
  const force_blend *blend = &((const force_job *)source)->blend;
  for (int32_t index = first; index < end; index++) {
    const element_shape self = element_in_level(model, finest_level(model), index);
    const material solid = lame_constants(&model->base, index);
    const turning_element job = {solid.lambda, solid.mu, model->base.unit, blend->old_strain,
                                 blend->old_turn};
    vec3 u[MOST_ELEMENT_NODES], other[MOST_ELEMENT_NODES];
    gather(&self, blend->now.data, u);
    if (blend->old_strain != 0 || blend->old_turn != 0)
      gather(&self, blend->before.data, other);
    const double energy =
        find_turned_forces(&self, job, u, other, (rotation *)model->rotations[index]);
    if (blend->energies.data)
      write_entry(blend->energies, index, energy);
    scatter(&self, other, target);
  }
}

void add_element_forces(context *ctx, const mesh_model *model, vector u, double *force) {
  for_each_coloured(ctx, &model->chunks, add_forces, &(force_job){model, {.now = u}}, force);
}

void add_turned_element_forces(context *ctx, const mesh_model *model, const force_blend *blend,
                               double *force) {
  for_each_coloured(ctx, &model->chunks, add_turned_forces, &(force_job){model, *blend}, force);
}

/* In closed form, since the Jacobian is linear. */
static void share_quadrilateral(const vec3 x[4], double unit, double shares[4]) {
  const double twice_area = cross3(sub3(x[2], x[0]), sub3(x[3], x[1])).z;
  for (int k = 0; k < 4; k++)
    shares[k] =
        fabs(twice_area + cross3(sub3(x[(k + 1) % 4], x[k]), sub3(x[(k + 3) % 4], x[k])).z) * unit *
        unit / 12;
}

/* A quadratic cell's shape functions integrate to 0 or less at its corners. Its mass is therefore
 * shared as their squares do (Hinton, Rock and Zienkiewicz, 1976). */
void share_element_volume(const solid_model *model, int32_t index, bool lumped, double *shares) {
  const element_shape self = element_in_level(mesh_of(model), finest_level(mesh_of(model)), index);
  const int n = self.type->node_count;
  const bool squares = lumped && self.type != self.type->linear;
  const rule *points = squares ? &self.type->full : rule_for(&self);
  double volume = 0, sum = 0;
  if (self.type->kind == QUADRILATERAL_4) {
    share_quadrilateral(self.x, model->unit, shares);
    return;
  }
  memset(shares, 0, (size_t)n * sizeof *shares);
  for (int q = 0; q < points->count; q++) {
    vec3 inverse[3];
    const double own = points->weight[q] * fabs(invert_tangents(&self, &points->at[q], inverse));
    volume += own;
    for (int k = 0; k < n; k++)
      shares[k] += own * points->at[q].value[k] * (squares ? points->at[q].value[k] : 1);
  }
  for (int k = 0; k < n; k++)
    sum += shares[k];
  for (int k = 0; k < n; k++)
    shares[k] *= (sum > 0 ? volume / sum : 0) * model->unit * model->unit *
                 (model->width == 3 ? model->unit : 1);
}
