/* A free motion makes the matrix singular, which a float preconditioner does not survive. So one
 * more unknown is held for each. With balanced loads such a pin carries no force. */
#include "Elasticity/free_motions.h"
#include "Core/disjoint_sets.h"
#include "Elasticity/rigid_body.h"

#include <string.h>

/* Of the sum of the forces' sizes. A balanced load on a voxel model is this far from balance. */
static const double greatest_imbalance = 1e-4;

static bool measure_bodies(context *ctx, const voxel_model *model, free_motions *self) {
  body *bodies = self->bodies = NEW_ZEROED(ctx, body, self->body_count);
  if (!bodies)
    return false;
  for (int32_t node = 0; node < model->level.node_count; node++) {
    body *own = &bodies[self->body_of[node]];
    own->centre = add3(own->centre, position_of(model, node));
    own->nodes++;
  }
  for (body *own = bodies; own < bodies + self->body_count; own++) {
    own->centre = scale3(1 / greater(own->nodes, 1), own->centre);
    own->reach = cbrt(own->nodes + 1);
  }
  return true;
}

/* Parts share faces. Parts that share nodes, as at a hinge, make one assembly. */
static bool find_bodies(context *ctx, const voxel_model *model, free_motions *parts,
                        free_motions *assemblies) {
  const voxel_level *level = &model->level;
  int32_t *part_of = number_parts(ctx, model, &parts->body_count),
          *assembly_of = new_sets(ctx, parts->body_count);
  parts->body_of = NEW_UNSET(ctx, int32_t, level->node_count);
  assemblies->body_of = NEW(ctx, int32_t, level->node_count);
  if (!part_of || !assembly_of || !parts->body_of || !assemblies->body_of)
    return false;
  for (int32_t element = 0; element < level->element_count; element++)
    for (int corner = 0; corner < 8; corner++)
      parts->body_of[level->node[element][corner]] = part_of[element];
  if (!measure_bodies(ctx, model, parts))
    return false;
  for (int64_t i = 0; parts->body_count > 1 && i < 8 * (int64_t)level->element_count; i++) {
    const int64_t node = level->node[i / 8][i % 8];
    const int32_t both[2] = {part_of[i / 8], parts->body_of[node]};
    for (int k = 0; k < 6 && both[0] != both[1]; k++) {
      add_square(parts->bodies[both[k / 3]].held,
                 row_of(model, &parts->bodies[both[k / 3]], 3 * node + k % 3));
      join_sets(assembly_of, both[0], both[1]);
    }
  }
  assemblies->body_count = number_sets(assembly_of, parts->body_count);
  for (int32_t node = 0; node < level->node_count; node++)
    assemblies->body_of[node] = assembly_of[parts->body_of[node]];
  for (int32_t part = 0; part < parts->body_count; part++)
    parts->bodies[part].assembly = assembly_of[part];
  RELEASE(ctx, part_of, assembly_of);
  return measure_bodies(ctx, model, assemblies);
}

static void find_all_free(const voxel_model *model, const free_motions *self) {
  for (int64_t i = 0; i < model->level.held_count; i++) {
    body *own = &self->bodies[self->body_of[model->level.held[i] / 3]];
    add_square(own->held, row_of(model, own, model->level.held[i]));
  }
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++)
    if (own->nodes >= 3)
      find_free(own);
}

/* The motions of an assembly's largest part are the assembly's own. */
static bool leave_out_largest(context *ctx, const free_motions *parts, int32_t assembly_count) {
  int32_t *largest = NEW_UNSET(ctx, int32_t, assembly_count);
  for (int32_t part = 0; largest && part < parts->body_count; part++) {
    int32_t *own = &largest[parts->bodies[part].assembly];
    *own = *own < 0 || parts->bodies[part].nodes > parts->bodies[*own].nodes ? part : *own;
  }
  for (int32_t assembly = 0; largest && assembly < assembly_count; assembly++)
    parts->bodies[largest[assembly]].free_count = 0;
  release(ctx, largest);
  return largest;
}

/* Subtracts the field's part along the free motions, which stays in each body's `sum`. */
static void project(const voxel_model *model, const free_motions *self, double *field) {
  const int64_t unknowns = 3 * (int64_t)model->level.node_count;
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].sum = (motion){{0}};
  for (int64_t unknown = 0; unknown < unknowns; unknown++) {
    body *own = &self->bodies[self->body_of[unknown / 3]];
    if (field[unknown] != 0)
      add_scaled6(&own->sum, field[unknown], row_of(model, own, unknown));
  }
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++) {
    const motion moments = own->sum;
    own->sum = (motion){{0}};
    for (int i = 0; i < own->free_count; i++)
      add_scaled6(&own->sum, dot6(own->free[i], moments), own->free[i]);
  }
  for (int64_t unknown = 0; unknown < unknowns; unknown++) {
    const body *own = &self->bodies[self->body_of[unknown / 3]];
    field[unknown] -= dot6(own->sum, row_of(model, own, unknown));
  }
}

static bool check_balance(context *ctx, const voxel_model *model, const body *own) {
  if (sqrt(own->nodes * product(own->mass, own->sum, own->sum)) <=
      greatest_imbalance * own->load_size)
    return true;
  const vec3 slide = from_doubles(own->sum.at), turn = from_doubles(own->sum.at + 3),
             h = model->level.spacing;
  bool slides = false;
  for (int axis = 0; axis < 3; axis++)
    slides |= own->held[axis].at[axis] == 0 && fabs(slide.at[axis]) > 0.05 * length3(turn);
  const vec3 direction = unit3(to_world_axes(model, slides ? slide : turn));
  const vec3 place = grid_to_world(
      &model->grid, make3(own->centre.x / h.x, own->centre.y / h.y, own->centre.z / h.z));
  return refuse(ctx,
                "The loads would make the part around (%.4g, %.4g, %.4g) %s %c without limit, "
                "since no support holds that motion. Add a support, or hold more Axes.",
                place.x, place.y, place.z, slides ? "slide along" : "turn about",
                'X' + largest_axis(direction));
}

static bool any_is_free(const free_motions *self) {
  bool any = false;
  for (int32_t i = 0; i < self->body_count; i++)
    any |= self->bodies[i].free_count > 0;
  return any;
}

static bool balance_loads(context *ctx, const voxel_model *model, const free_motions *self,
                          vector force) {
  for (int64_t unknown = 0; unknown < force.size; unknown++) {
    body *own = &self->bodies[self->body_of[unknown / 3]];
    if (own->free_count > 0)
      add_square(own->mass, row_of(model, own, unknown));
    own->load_size += fabs(((const double *)force.data)[unknown]);
  }
  for (int32_t i = 0; i < self->body_count; i++)
    orthonormalise_free(&self->bodies[i]);
  project(model, self, force.data);
  for (int32_t i = 0; i < self->body_count; i++)
    if (!check_balance(ctx, model, &self->bodies[i]))
      return false;
  return true;
}

/* Gaussian elimination on the free motions: each is pinned where it moves a firm node most, and the
 * later ones are made to vanish there. */
static bool pin_motions(context *ctx, voxel_model *model, const free_motions *self,
                        const float *firmness, applied_conditions *applied) {
  body *bodies = NEW(ctx, body, self->body_count);
  if (!bodies)
    return false;
  memcpy(bodies, self->bodies, (size_t)self->body_count * sizeof *bodies);
  for (int k = 0; k < 6; k++) {
    for (int64_t unknown = 0; unknown < applied->force.size; unknown++) {
      body *own = &bodies[self->body_of[unknown / 3]];
      const double firm = firmness[unknown / 3],
                   score = k < own->free_count
                               ? firm * firm * firm *
                                     fabs(dot6(own->free[k], row_of(model, own, unknown)))
                               : 0;
      own->pin = score > own->pin_score ? unknown : own->pin;
      own->pin_score = greater(score, own->pin_score);
    }
    for (body *own = bodies; own < bodies + self->body_count; own->pin_score = 0, own++) {
      if (own->pin_score == 0)
        continue;
      const motion row = row_of(model, own, own->pin);
      for (int later = k + 1; later < own->free_count; later++)
        add_scaled6(&own->free[later], -dot6(own->free[later], row) / dot6(own->free[k], row),
                    own->free[k]);
      applied->held_axes[own->pin / 3] |= (uint8_t)(1 << own->pin % 3);
    }
  }
  release(ctx, bodies);
  return true;
}

static bool pin_all(context *ctx, voxel_model *model, const free_motions *parts,
                    const free_motions *assemblies, applied_conditions *applied) {
  const voxel_level *level = &model->level;
  float *firmness = NEW_ZEROED(ctx, float, level->node_count);
  for (int64_t i = 0; firmness && i < 8 * (int64_t)level->element_count; i++)
    firmness[level->node[i / 8][i % 8]] += level->stiffness[i / 8];
  if (!firmness || (any_is_free(parts) && !(balance_loads(ctx, model, parts, applied->force) &&
                                            pin_motions(ctx, model, parts, firmness, applied))))
    return false;
  for (int32_t node = 0; node < level->node_count; node++)
    firmness[node] = parts->bodies[parts->body_of[node]].free_count > 0 ? 0 : firmness[node];
  const bool pinned = balance_loads(ctx, model, assemblies, applied->force) &&
                      pin_motions(ctx, model, assemblies, firmness, applied);
  release(ctx, firmness);
  return pinned && list_held(ctx, applied, &model->level);
}

bool pin_free_motions(context *ctx, voxel_model *model, applied_conditions *applied,
                      free_motions *self) {
  free_motions parts = {0};
  *self = (free_motions){0};
  if (!find_bodies(ctx, model, &parts, self))
    return false;
  find_all_free(model, &parts);
  find_all_free(model, self);
  if (!leave_out_largest(ctx, &parts, self->body_count) ||
      ((any_is_free(&parts) || any_is_free(self)) && !pin_all(ctx, model, &parts, self, applied)))
    return false;
  RELEASE(ctx, parts.body_of, parts.bodies);
  return true;
}

void remove_free_motions(const voxel_model *model, const free_motions *self, double *displacement) {
  if (any_is_free(self))
    project(model, self, displacement);
}
