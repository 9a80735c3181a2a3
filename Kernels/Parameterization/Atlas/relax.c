/* Lowers the symmetric Dirichlet energy |J|^2 + |J^-1|^2. As in SLIM (Rabinovich and others, 2017),
 * a step is a Laplace solve whose weights follow the distortion, and is shortened until no triangle
 * flips. Here the weights are scalars and rarely change, and L-BFGS makes up for that.
 *
 * While triangles are flipped, det J gives way to a smooth positive stand-in whose slack shrinks
 * (Garanzha and others, 2021). */
#include "Parameterization/Atlas/membrane.h"

enum { MEMORY = 5, STEPS_A_WEIGHTING = 12, MOST_HALVINGS = 30 };

typedef struct totals {
  double energy, inverse, mapped; /* the integrals of it, of |J^-1|^2 and of det J */
  double stiffest;
  int64_t flipped;
} totals;

typedef struct descent {
  membrane *membrane;
  const patch *patch;
  int32_t size;
  double slack;
  totals now;
  uv_pair *force;   /* of each corner */
  float *stiffness; /* of each triangle */
  uv_pair *gradient, *direction, *trial, *step[MEMORY], *change[MEMORY];
  double curvature[MEMORY], gain;
  int remembered, newest;
} descent;

static totals evaluate_span(const descent *self, const uv_pair *place, int span) {
  const triangle_mesh *mesh = &self->patch->surface.mesh;
  const double slack = self->slack;
  totals sum = {0};
  FOR_IN_SPAN (mesh->triangle_count, span, t) {
    const rest_shape *rest = &self->patch->rest[t];
    const int32_t *vertex = mesh->vertex + 3 * t;
    const uv_pair a = sub2(place[vertex[1]], place[vertex[0]]),
                  b = sub2(place[vertex[2]], place[vertex[0]]), g = weighted_gradient(rest, 1),
                  h = weighted_gradient(rest, 2);
    const double per_area = 1 / rest->area;
    const uv_pair x = scale2(per_area, add_scaled2(scale2(g.u, a), h.u, b)),
                  y = scale2(per_area, add_scaled2(scale2(g.v, a), h.v, b));
    const double norm = dot2(x, x) + dot2(y, y), determinant = cross2(x, y);
    const double root = slack > 0 ? sqrt(determinant * determinant + slack * slack) : determinant;
    const double inverse = determinant > 0 ? 2 / (determinant + root)
                           : slack > 0     ? 2 * (root - determinant) / (slack * slack)
                                           : 1e30;
    const double shrinkage = (norm + slack) * inverse * inverse;
    sum.energy += rest->area * (norm + shrinkage);
    sum.inverse += rest->area * shrinkage;
    sum.mapped += rest->area * determinant;
    sum.flipped += !(determinant > 0);
    if (!self->force)
      continue;
    /* A quarter of the derivative, and of its own along the shrunken axis: 1 without distortion. */
    const double pull = (1 + inverse * inverse) / 4,
                 push = shrinkage / 4 * (slack > 0 ? 1 / root : inverse);
    const uv_pair by_x = add_scaled2(scale2(pull, x), push, left_of(y)),
                  by_y = add_scaled2(scale2(pull, y), -push, left_of(x));
    uv_pair *force = self->force + 3 * t;
    force[1] = add_scaled2(scale2(g.u, by_x), g.v, by_y);
    force[2] = add_scaled2(scale2(h.u, by_x), h.v, by_y);
    force[0] = scale2(-1, add2(force[1], force[2]));
    const double stiffness = lesser(0.25 + 0.1875 * shrinkage * shrinkage, 1e5);
    self->stiffness[t] = (float)stiffness;
    sum.stiffest = greater(sum.stiffest, stiffness);
  }
  return sum;
}

/* Most patches are so small that even a parallel region of one thread would count. */
static totals evaluate(context *ctx, const descent *self, const uv_pair *place) {
  const int32_t count = self->patch->surface.mesh.triangle_count;
  if (span_count(count) == 1)
    return evaluate_span(self, place, 0);
  totals of_span[MOST_SPANS], sum = {0};
  FOR_EACH_SPAN (ctx, count, span)
    of_span[span] = evaluate_span(self, place, span);
  for (const totals *own = of_span; own < of_span + span_count(count); own++)
    sum = (totals){sum.energy + own->energy, sum.inverse + own->inverse, sum.mapped + own->mapped,
                   greater(sum.stiffest, own->stiffest), sum.flipped + own->flipped};
  return sum;
}

static double dot_range(const uv_pair *a, const uv_pair *b, int64_t first, int64_t end) {
  uv_pair sum = {0, 0};
  for (int64_t i = first; i < end; i++)
    sum = add2(sum, (uv_pair){a[i].u * b[i].u, a[i].v * b[i].v});
  return sum.u + sum.v;
}

static double dot(context *ctx, int32_t size, const uv_pair *a, const uv_pair *b) {
  if (span_count(size) == 1)
    return dot_range(a, b, 0, size);
  double of_span[MOST_SPANS], sum = 0;
  FOR_EACH_SPAN (ctx, size, span)
    of_span[span] = dot_range(a, b, span_start(size, span), span_start(size, span + 1));
  for (int span = 0; span < span_count(size); span++)
    sum += of_span[span];
  return sum;
}

/* result = a + factor b */
static void combine(context *ctx, int32_t size, const uv_pair *a, double factor, const uv_pair *b,
                    uv_pair *result) {
  if (span_count(size) == 1) {
    for (int32_t i = 0; i < size; i++)
      result[i] = add_scaled2(a[i], factor, b[i]);
    return;
  }
  FOR_EACH_ITEM (ctx, size, i)
    result[i] = add_scaled2(a[i], factor, b[i]);
}

static void gather_forces(context *ctx, const descent *self, uv_pair *gradient) {
  const triangle_mesh *mesh = &self->patch->surface.mesh;
  const bool *held = self->membrane->held;
  FOR_EACH_ITEM (ctx, self->size, vertex) {
    uv_pair sum = {0, 0};
    EACH_CORNER (corner, mesh, vertex) {
      sum = add2(sum, self->force[corner]);
    }
    gradient[vertex] = held && held[vertex] ? (uv_pair){0, 0} : sum;
  }
}

/* Uphill. */
static void find_direction(context *ctx, descent *self) {
  double share[MEMORY];
  const uv_pair *load = self->gradient;
  for (int age = 0; age < self->remembered; age++) {
    const int k = (self->newest + MEMORY - age) % MEMORY;
    share[k] = dot(ctx, self->size, self->step[k], load) / self->curvature[k];
    combine(ctx, self->size, load, -share[k], self->change[k], self->trial);
    load = self->trial;
  }
  precondition(ctx, self->membrane, load, self->direction);
  for (int age = self->remembered - 1; age >= 0; age--) {
    const int k = (self->newest + MEMORY - age) % MEMORY;
    const double back = dot(ctx, self->size, self->change[k], self->direction) / self->curvature[k];
    combine(ctx, self->size, self->direction, share[k] - back, self->step[k], self->direction);
  }
}

/* Returns the length of the step, or 0 if there is none to take. */
static double take_step(context *ctx, descent *self) {
  uv_pair *place = self->patch->place;
  find_direction(ctx, self);
  self->gain = dot(ctx, self->size, self->gradient, self->direction);
  if (!(self->gain > 1e-15 * self->patch->area))
    return 0;
  double length = 1;
  for (int halvings = 0;; halvings++, length /= 2) {
    if (halvings == MOST_HALVINGS)
      return 0;
    combine(ctx, self->size, place, -length, self->direction, self->trial);
    const totals tried = evaluate(ctx, self, self->trial);
    if ((self->slack > 0 || tried.flipped == 0) &&
        tried.energy <= self->now.energy - 0.1 * length * self->gain) {
      self->now = tried;
      break;
    }
  }
  const int k = self->newest = (self->newest + 1) % MEMORY;
  combine(ctx, self->size, self->trial, -1, place, self->step[k]);
  copy_bytes(ctx, place, self->trial, self->size * (int64_t)sizeof *place);
  uv_pair *gradient = self->trial;
  gather_forces(ctx, self, gradient);
  combine(ctx, self->size, gradient, -1, self->gradient, self->change[k]);
  self->trial = self->gradient;
  self->gradient = gradient;
  self->curvature[k] = dot(ctx, self->size, self->step[k], self->change[k]);
  self->remembered = self->curvature[k] > 0 ? (int)min64(self->remembered + 1, MEMORY) : 0;
  return length;
}

static bool start_afresh(context *ctx, descent *self, double slack, bool reweigh) {
  self->slack = slack;
  self->remembered = 0;
  self->now = evaluate(ctx, self, self->patch->place);
  gather_forces(ctx, self, self->gradient);
  return !(reweigh || self->now.stiffest > 20) ||
         stiffen_membrane(ctx, self->membrane, self->stiffness, 0);
}

/* Sander's L2, for a map that is scaled to the patch's area. */
static double stretch_of(const patch *self, totals sum) {
  const double stretch = sqrt(sum.inverse / 2 * sum.mapped) / self->area;
  return sum.flipped == 0 && stretch >= 0 ? stretch : INFINITY;
}

void measure_stretch(context *ctx, patch *self) {
  self->stretch = stretch_of(self, evaluate(ctx, &(descent){.patch = self}, self->place));
}

static bool untangle(context *ctx, descent *self, int rounds, int *steps) {
  double slack = 0.3;
  for (int round = 0; round < rounds && self->now.flipped > 0; round++) {
    const int64_t before = self->now.flipped;
    if (!keep_going(ctx, 0) || !start_afresh(ctx, self, slack, true))
      return false;
    for (int i = 0; i < 6 && self->now.flipped > 0 && take_step(ctx, self) > 0; i++)
      ++*steps;
    slack = greater(slack * (2 * self->now.flipped < before ? 0.7 : 0.4), 1e-4);
  }
  return true;
}

static bool descend(context *ctx, descent *self, double goal, int most_steps, int *steps) {
  const double area = self->patch->area;
  for (int since = 0, slow = 0; *steps < most_steps && slow < 2; ++*steps) {
    const double before = self->now.energy, length = take_step(ctx, self);
    if (length == 0 && since == 0)
      break;
    const double gained = (before - self->now.energy) / (4 * area),
                 excess = self->now.energy / (4 * area) - 1;
    if (length == 0 && self->gain >= 0 && self->gain <= 1e-15 * area)
      break;
    slow = length >= 0.25 && gained < (isfinite(goal) ? 1e-2 : 1e-4) * excess ? slow + 1 : 0;
    if (length >= 0.25 && since >= 2 && stretch_of(self->patch, self->now) - 20 * gained > goal)
      break;
    const bool stale = ++since >= STEPS_A_WEIGHTING && self->now.stiffest > 4;
    if (length < 0.05 || stale) {
      since = 0;
      if (!start_afresh(ctx, self, 0, true))
        return false;
    }
    if (!keep_going(ctx, 0))
      return false;
  }
  return true;
}

bool relax(context *ctx, membrane *self, double goal, int most_steps) {
  patch *own = self->patch;
  const int32_t size = own->surface.mesh.vertex_count, count = own->surface.mesh.triangle_count;
  uv_pair *vectors = NEW(ctx, uv_pair, (3 + 2 * MEMORY) * (int64_t)size);
  descent work = {self, own, size, .force = NEW(ctx, uv_pair, 3 * (int64_t)count),
                  .stiffness = NEW(ctx, float, count)};
  if (failed(ctx))
    return false;
  work.gradient = vectors;
  work.direction = work.gradient + size;
  work.trial = work.direction + size;
  for (int k = 0; k < MEMORY; k++) {
    work.step[k] = vectors + (3 + 2 * k) * (int64_t)size;
    work.change[k] = work.step[k] + size;
  }
  work.now = evaluate(ctx, &work, own->place);
  const bool tangled = work.now.flipped > 0;
  own->steps = 0;
  if (!untangle(ctx, &work, most_steps / 8, &own->steps) ||
      (work.now.flipped == 0 && !(start_afresh(ctx, &work, 0, tangled) &&
                                  descend(ctx, &work, goal, own->steps + most_steps, &own->steps))))
    return false;
  own->stretch = stretch_of(own, work.now);
  own->residual = sqrt(fabs(work.gain) / own->area);
  RELEASE(ctx, vectors, work.force, work.stiffness);
  return !failed(ctx);
}
