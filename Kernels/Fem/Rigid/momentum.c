#include "Fem/Rigid/momentum.h"

/* Each as its `sum` says. */
static void move_bodies(context *ctx, const fem_space *space, const rigid_bodies *self, vector u) {
  FOR_EACH_ITEM (ctx, space->elements.node_count, node) {
    const body *own = &self->bodies[self->body_of[node]];
    const vec3 motion = motion_at(&own->sum, arm_of(space, own, node));
    for (int axis = 0; axis < space->components; axis++)
      write_entry(u, space->components * node + axis, motion.at[axis]);
  }
}

bool prepare_free_motions(context *ctx, const rigid_modes *modes, const nodal_matrix *mass,
                          free_motions *self) {
  const fem_space *space = mass->space;
  const int32_t count = modes->assemblies.body_count;
  *self = (free_motions){.mass = mass};
  if (count == 0)
    return true;
  body *bodies = COPY(ctx, modes->assemblies.bodies, count);
  *self = (free_motions){mass,
                         {modes->assemblies.body_of, bodies, count},
                         0,
                         new_vector(ctx, unknown_count(space), DOUBLE),
                         new_vector(ctx, unknown_count(space), DOUBLE)};
  for (int k = 0; k < 6 && !failed(ctx); k++) {
    for (int32_t i = 0; i < count; i++) {
      bodies[i].sum = (rigid_mode){{0}};
      bodies[i].sum.at[k] = 1;
    }
    move_bodies(ctx, space, &self->bodies, self->motion);
    multiply_nodal(ctx, mass, self->motion, self->force);
    sum_moments(ctx, space, &self->bodies, self->force.data, true);
    for (int32_t i = 0; i < count; i++)
      bodies[i].mass[k] = bodies[i].sum;
  }
  for (int32_t i = 0; i < count && !failed(ctx); i++) {
    orthonormalise_free(&bodies[i]);
    self->count += bodies[i].free_count;
  }
  return !failed(ctx);
}

void release_free_motions(context *ctx, const free_motions *self) {
  RELEASE(ctx, self->bodies.bodies, self->motion.data, self->force.data);
}

/* motion = Z Z^T load */
static void accelerate_bodies(context *ctx, const free_motions *self, vector load) {
  if (failed(ctx) || !sum_moments(ctx, self->mass->space, &self->bodies, load.data, true))
    return;
  for (int32_t i = 0; i < self->bodies.body_count; i++)
    keep_free_part(&self->bodies.bodies[i], self->bodies.bodies[i].free_count);
  move_bodies(ctx, self->mass->space, &self->bodies, self->motion);
}

void take_out_momentum(context *ctx, const free_motions *self, vector u) {
  if (self->count == 0)
    return;
  multiply_nodal(ctx, self->mass, u, self->force);
  accelerate_bodies(ctx, self, self->force);
  vector_combine(ctx, -1, self->motion, 1, u);
}

void take_out_inertia(context *ctx, const free_motions *self, vector load) {
  if (self->count == 0)
    return;
  accelerate_bodies(ctx, self, load);
  multiply_nodal(ctx, self->mass, self->motion, self->force);
  vector_combine(ctx, -1, self->force, 1, load);
}

bool write_free_motion(context *ctx, const fem_space *space, const rigid_bodies *bodies,
                       int64_t index, vector u) {
  bool turns = false;
  for (body *own = bodies->bodies; own < bodies->bodies + bodies->body_count; own++) {
    const bool has_it = index >= 0 && index < own->free_count;
    own->sum = has_it ? own->free[index] : (rigid_mode){{0}};
    turns |= has_it && index >= own->free_translations;
    index -= own->free_count;
  }
  move_bodies(ctx, space, bodies, u);
  return turns;
}
