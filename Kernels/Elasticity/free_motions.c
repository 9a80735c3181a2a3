/* A free motion makes the matrix singular, which a float preconditioner does not survive. So one
 * more unknown is held for each. With balanced loads such a pin carries no force. */
#include "Elasticity/free_motions.h"
#include "Core/disjoint_sets.h"
#include "Elasticity/rigid_body.h"

#include <string.h>

/* Of the sum of the forces' sizes. A balanced load on a voxel model is this far from balance. */
static const double greatest_imbalance = 1e-4;

/* Sums a member of each body over the ranks. */
static bool sum_bodies(context *ctx, body *bodies, int64_t count, size_t offset, size_t bytes) {
  char *packed = ctx->ranks ? allocate(ctx, count, bytes) : NULL;
  for (int64_t i = 0; packed && i < count; i++)
    memcpy(packed + (size_t)i * bytes, (char *)&bodies[i] + offset, bytes);
  if (packed && reduce_over_ranks(ctx, (double *)packed, count * (int64_t)(bytes / sizeof(double)),
                                  ARETE_SUM))
    for (int64_t i = 0; i < count; i++)
      memcpy((char *)&bodies[i] + offset, packed + (size_t)i * bytes, bytes);
  release(ctx, packed);
  return !failed(ctx);
}
#define SUM_BODIES(ctx, self, member)                                         \
  sum_bodies(ctx, (self)->bodies, (self)->body_count, offsetof(body, member), \
             sizeof(self)->bodies->member)

static bool measure_bodies(context *ctx, const solid_model *model, free_motions *self) {
  body *bodies = self->bodies = NEW_ZEROED(ctx, body, self->body_count);
  if (!bodies)
    return false;
  for (int32_t node = 0; node < model->elements.node_count; node++) {
    if (!owns_node(model, node))
      continue;
    body *own = &bodies[self->body_of[node]];
    own->centre = add3(own->centre, position_of(model, node));
    own->nodes++;
  }
  if (!SUM_BODIES(ctx, self, centre) || !SUM_BODIES(ctx, self, nodes))
    return false;
  for (body *own = bodies; own < bodies + self->body_count; own++) {
    own->centre = scale3(1 / greater(own->nodes, 1), own->centre);
    own->reach = cbrt(own->nodes + 1);
  }
  return true;
}

static void hold_at(const solid_model *model, body *own, int64_t node) {
  for (int axis = 0; axis < model->width; axis++)
    add_square(own->held, row_of(model, own, model->width * node + axis));
}

static bool join_over_ranks(context *ctx, int32_t *sets, int32_t count) {
  list joins = {0};
  for (int32_t i = 0; ctx->ranks && i < count; i++) {
    int32_t *pair = sets[i] == i ? NULL : list_extend(ctx, &joins, 1, 2 * sizeof *pair);
    if (pair) {
      pair[0] = i;
      pair[1] = sets[i];
    }
  }
  if (!pool_items(ctx, &joins, 2 * sizeof *sets))
    return false;
  for (int64_t i = 0; i < joins.count; i++)
    join_sets(sets, ((const int32_t *)joins.items)[2 * i],
              ((const int32_t *)joins.items)[2 * i + 1]);
  release(ctx, joins.items);
  return true;
}

/* Parts share faces. Parts that share nodes, as at a hinge, make one assembly. */
static bool find_bodies(context *ctx, const solid_model *model, free_motions *parts,
                        free_motions *assemblies) {
  const connectivity *elements = &model->elements;
  int32_t *part_of = model->methods->number_parts(ctx, model, &parts->body_count),
          *assembly_of = new_sets(ctx, parts->body_count);
  parts->body_of = NEW_UNSET(ctx, int32_t, elements->node_count);
  assemblies->body_of = NEW(ctx, int32_t, elements->node_count);
  if (!part_of || !assembly_of || !parts->body_of || !assemblies->body_of)
    return false;
  for (int32_t element = 0; element < elements->count; element++)
    for (int k = 0, size = size_of_element(elements, element); k < size; k++)
      parts->body_of[nodes_of(elements, element)[k]] = part_of[element];
  if (!reduce_shared(ctx, nodes_in(model->halo), parts->body_of, ARETE_INT32, 1, ARETE_MAXIMUM) ||
      !measure_bodies(ctx, model, parts))
    return false;
  for (int32_t element = 0; parts->body_count > 1 && element < elements->count; element++)
    for (int k = 0, size = size_of_element(elements, element); k < size; k++) {
      const int32_t node = nodes_of(elements, element)[k], other = parts->body_of[node];
      if (other == part_of[element])
        continue;
      hold_at(model, &parts->bodies[other], node);
      hold_at(model, &parts->bodies[part_of[element]], node);
      join_sets(assembly_of, other, part_of[element]);
    }
  if (!join_over_ranks(ctx, assembly_of, parts->body_count))
    return false;
  assemblies->body_count = number_sets(assembly_of, parts->body_count);
  for (int32_t node = 0; node < elements->node_count; node++)
    assemblies->body_of[node] = assembly_of[parts->body_of[node]];
  for (int32_t part = 0; part < parts->body_count; part++)
    parts->bodies[part].assembly = assembly_of[part];
  RELEASE(ctx, part_of, assembly_of);
  return measure_bodies(ctx, model, assemblies);
}

static void find_all_free(context *ctx, const solid_model *model, const applied_conditions *applied,
                          const free_motions *self) {
  for (int64_t i = 0; i < applied->held_count; i++) {
    body *own = &self->bodies[self->body_of[applied->held[i] / model->width]];
    if (owns_unknown(model->halo, applied->held[i]))
      add_square(own->held, row_of(model, own, applied->held[i]));
  }
  SUM_BODIES(ctx, self, held);
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++)
    if (own->nodes >= 3)
      find_free(own, model->width);
}

/* The motions of an assembly's largest part are the assembly's own. */
static bool leave_out_largest(context *ctx, const free_motions *parts, int32_t assembly_count) {
  int32_t *largest = NEW_UNSET(ctx, int32_t, assembly_count);
  for (int32_t part = 0; largest && part < parts->body_count; part++) {
    int32_t *own = &largest[parts->bodies[part].assembly];
    *own = *own < 0 || parts->bodies[part].nodes > parts->bodies[*own].nodes ? part : *own;
  }
  for (int32_t i = 0; largest && i < assembly_count; i++)
    parts->bodies[largest[i]].free_count = 0;
  release(ctx, largest);
  return largest;
}

/* Subtracts the field's part along the free motions, which stays in each body's `sum`. */
static void project(context *ctx, const solid_model *model, const free_motions *self,
                    bool slides_only, double *field) {
  const int64_t unknowns = unknown_count(model);
  for (int32_t i = 0; i < self->body_count; i++)
    self->bodies[i].sum = (motion){{0}};
  for (int64_t unknown = 0; unknown < unknowns; unknown++) {
    body *own = &self->bodies[self->body_of[unknown / model->width]];
    if (field[unknown] != 0 && owns_unknown(model->halo, unknown))
      add_scaled6(&own->sum, field[unknown], row_of(model, own, unknown));
  }
  SUM_BODIES(ctx, self, sum);
  for (body *own = self->bodies; own < self->bodies + self->body_count; own++) {
    const motion moments = own->sum;
    own->sum = (motion){{0}};
    for (int i = 0; i < (slides_only ? own->free_slides : own->free_count); i++)
      add_scaled6(&own->sum, dot6(own->free[i], moments), own->free[i]);
  }
  for (int64_t unknown = 0; unknown < unknowns; unknown++) {
    const body *own = &self->bodies[self->body_of[unknown / model->width]];
    field[unknown] -= dot6(own->sum, row_of(model, own, unknown));
  }
}

static bool check_balance(context *ctx, const solid_model *model, const body *own) {
  if (sqrt(own->nodes * product(own->mass, own->sum, own->sum)) <=
      greatest_imbalance * own->load_size)
    return true;
  const vec3 slide = from_doubles(own->sum.at), turn = from_doubles(own->sum.at + 3);
  bool slides = false;
  for (int axis = 0; axis < model->width; axis++)
    slides |= own->held[axis].at[axis] == 0 && fabs(slide.at[axis]) > 0.05 * length3(turn);
  const vec3 direction = unit3(to_world_axes(model, slides ? slide : turn));
  const vec3 place = to_world(model, own->centre);
  return refuse(ctx,
                "The loads would make the part around (%.4g, %.4g, %.4g) %s %c without limit, "
                "since no support holds that motion. Add a support, hold more Axes, or hold a "
                "wider Region, such as a Face.",
                place.x, place.y, place.z, slides ? "slide along" : "turn about",
                'X' + largest_axis(direction));
}

static bool any_is_free(const free_motions *self) {
  bool any = false;
  for (int32_t i = 0; i < self->body_count; i++)
    any |= self->bodies[i].free_count > 0;
  return any;
}

static bool balance_loads(context *ctx, const solid_model *model, const free_motions *self,
                          vector force) {
  for (int64_t unknown = 0; unknown < force.size; unknown++) {
    body *own = &self->bodies[self->body_of[unknown / model->width]];
    if (!owns_unknown(model->halo, unknown))
      continue;
    if (own->free_count > 0)
      add_square(own->mass, row_of(model, own, unknown));
    own->load_size += fabs(((const double *)force.data)[unknown]);
  }
  if (!SUM_BODIES(ctx, self, mass) || !SUM_BODIES(ctx, self, load_size))
    return false;
  for (int32_t i = 0; i < self->body_count; i++)
    orthonormalise_free(&self->bodies[i]);
  project(ctx, model, self, false, force.data);
  for (int32_t i = 0; i < self->body_count; i++)
    if (!check_balance(ctx, model, &self->bodies[i]))
      return false;
  return true;
}

/* Leaves each body's best pin with one rank, and -1 with the others. All get its row in `sum`. */
static bool choose_pins(context *ctx, const solid_model *model, const free_motions *self) {
  const int64_t count = self->body_count;
  double *best = NEW(ctx, double, count), *winner = NEW(ctx, double, count);
  if (!best || !winner)
    return false;
  for (int64_t i = 0; i < count; i++)
    best[i] = self->bodies[i].pin_score;
  reduce_over_ranks(ctx, best, count, ARETE_MAXIMUM);
  for (int64_t i = 0; i < count; i++)
    winner[i] = self->bodies[i].pin_score == best[i] ? own_rank(ctx) : rank_count(ctx);
  reduce_over_ranks(ctx, winner, count, ARETE_MINIMUM);
  for (int64_t i = 0; i < count; i++) {
    body *own = &self->bodies[i];
    own->pin_score = best[i];
    own->pin = best[i] > 0 && winner[i] == own_rank(ctx) ? own->pin : -1;
    own->sum = own->pin < 0 ? (motion){{0}} : row_of(model, own, own->pin);
  }
  RELEASE(ctx, best, winner);
  return !failed(ctx) && SUM_BODIES(ctx, self, sum);
}

/* Gaussian elimination on the free motions: each is pinned where it moves a firm node most, and the
 * later ones are made to vanish there. */
static bool pin_motions(context *ctx, const solid_model *model, const free_motions *self,
                        const float *firmness, applied_conditions *applied) {
  body *bodies = NEW(ctx, body, self->body_count);
  if (!bodies)
    return false;
  memcpy(bodies, self->bodies, (size_t)self->body_count * sizeof *bodies);
  for (int k = 0; k < 6; k++) {
    for (int64_t unknown = 0; unknown < applied->force.size; unknown++) {
      body *own = &bodies[self->body_of[unknown / model->width]];
      const double firm = firmness[unknown / model->width],
                   score = k < own->free_count && owns_unknown(model->halo, unknown)
                               ? firm * firm * firm *
                                     fabs(dot6(own->free[k], row_of(model, own, unknown)))
                               : 0;
      own->pin = score > own->pin_score ? unknown : own->pin;
      own->pin_score = greater(score, own->pin_score);
    }
    if (!choose_pins(ctx, model, &(free_motions){NULL, bodies, self->body_count}))
      return false;
    for (body *own = bodies; own < bodies + self->body_count; own->pin_score = 0, own++) {
      if (own->pin_score == 0)
        continue;
      const motion row = own->sum;
      for (int later = k + 1; later < own->free_count; later++)
        add_scaled6(&own->free[later], -dot6(own->free[later], row) / dot6(own->free[k], row),
                    own->free[k]);
      if (own->pin >= 0)
        applied->held_axes[own->pin / model->width] |= (uint8_t)(1 << own->pin % model->width);
    }
  }
  release(ctx, bodies);
  return reduce_shared(ctx, nodes_in(model->halo), applied->held_axes, ARETE_UINT8, 1,
                       ARETE_MAXIMUM);
}

static bool pin_all(context *ctx, const solid_model *model, const free_motions *parts,
                    const free_motions *assemblies, applied_conditions *applied) {
  const connectivity *elements = &model->elements;
  float *firmness = NEW_ZEROED(ctx, float, elements->node_count);
  for (int32_t element = 0; firmness && element < elements->count; element++)
    for (int k = 0, size = size_of_element(elements, element); k < size; k++)
      firmness[nodes_of(elements, element)[k]] += model->stiffness[element];
  if (!firmness ||
      !reduce_shared(ctx, nodes_in(model->halo), firmness, ARETE_FLOAT32, 1, ARETE_SUM) ||
      (any_is_free(parts) && !(balance_loads(ctx, model, parts, applied->force) &&
                               pin_motions(ctx, model, parts, firmness, applied))))
    return false;
  for (int32_t node = 0; node < elements->node_count; node++)
    firmness[node] = parts->bodies[parts->body_of[node]].free_count > 0 ? 0 : firmness[node];
  const bool pinned = balance_loads(ctx, model, assemblies, applied->force) &&
                      pin_motions(ctx, model, assemblies, firmness, applied);
  release(ctx, firmness);
  return pinned && list_held(ctx, model, applied);
}

bool pin_free_motions(context *ctx, const solid_model *model, applied_conditions *applied,
                      free_motions *self) {
  free_motions parts = {0};
  *self = (free_motions){0};
  if (!find_bodies(ctx, model, &parts, self))
    return false;
  find_all_free(ctx, model, applied, &parts);
  find_all_free(ctx, model, applied, self);
  if (!leave_out_largest(ctx, &parts, self->body_count) ||
      ((any_is_free(&parts) || any_is_free(self)) && !pin_all(ctx, model, &parts, self, applied)))
    return false;
  RELEASE(ctx, parts.body_of, parts.bodies);
  return true;
}

void remove_free_motions(context *ctx, const solid_model *model, const free_motions *self,
                         double *displacement) {
  if (any_is_free(self))
    project(ctx, model, self, model->corotational, displacement);
}
