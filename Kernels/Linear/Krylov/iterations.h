/* One iteration of each Krylov method. Neither reads a number, so a device never waits. Once the
 * residual has reached the goal, or a denominator has vanished, x and r stand still. */
#ifndef ARETE_ITERATIONS_H
#define ARETE_ITERATIONS_H

#include "Linear/Krylov/krylov.h"

struct krylov_state {
  const linear_system *system;
  vector x, r, p, q;         /* q = A p, with p preconditioned */
  vector narrow, z;          /* into and out of the preconditioner, which gets r times `scale` */
  vector shadow, t, wide_z;  /* BiCGStab only */
  vector staged_b, staged_x; /* on the device, once b and x have come from the host */
  number rho, old_rho, curvature, tr, tt, norm2;
  double scale, goal2;
};

static inline void multiply(context *ctx, const krylov_state *s, vector x, vector y) {
  apply_and_sum(ctx, s->system->matrix, s->system->halo, x, y);
}

/* Copies that differed by a float's rounding would leave cracks that no residual shows. */
static inline void precondition(context *ctx, const krylov_state *s) {
  apply_map(ctx, s->system->preconditioner, s->narrow, s->z);
  copy_from_owners(ctx, s->system->halo, s->z);
}

static inline void advance_along(context *ctx, krylov_state *s, number above, number below,
                                 vector direction, vector product) {
  vector_advance(ctx, &(advance){above, below, s->norm2, s->x, s->r, direction, product, s->narrow,
                                 s->scale, s->goal2, s->system->method != BICGSTAB});
}

/* Conjugate gradients (Hestenes and Stiefel, 1952): with z = M^-1 r and rho = r . z,
 * p = z + (rho / old rho) p, and x += p rho / (p . A p). */
static inline void iterate_cg(context *ctx, krylov_state *s) {
  const number spare = s->old_rho;
  s->old_rho = s->rho;
  s->rho = spare;
  precondition(ctx, s);
  vector_dot(ctx, s->r, s->z, s->rho);
  if (s->system->method == FLEXIBLE_CG) {
    /* Conjugate to the last direction, whatever the preconditioner did (Notay, 2000). */
    vector_dot(ctx, s->q, s->z, s->old_rho);
    update_cg_direction(ctx, s->z, -1, s->old_rho, s->curvature, s->p);
  } else {
    update_cg_direction(ctx, s->z, s->system->method == CG, s->rho, s->old_rho, s->p);
  }
  multiply(ctx, s, s->p, s->q);
  vector_dot(ctx, s->p, s->q, s->curvature);
  advance_along(ctx, s, s->rho, s->curvature, s->p, s->q);
}

static inline void precondition_and_multiply(context *ctx, krylov_state *s, vector product) {
  precondition(ctx, s);
  vector_copy(ctx, s->z, s->wide_z);
  multiply(ctx, s, s->wide_z, product);
}

/* BiCGStab (van der Vorst, 1992), preconditioned from the right: r is the true residual. */
static inline void begin_bicgstab(context *ctx, krylov_state *s) {
  vector_dot(ctx, s->shadow, s->r, s->rho);
  update_bicgstab_direction(ctx, &(bicgstab_direction){s->rho, s->curvature, s->tt, s->tr, s->r,
                                                       s->q, s->p, s->narrow, s->scale});
  precondition_and_multiply(ctx, s, s->q);
  vector_dot(ctx, s->shadow, s->q, s->curvature);
  advance_along(ctx, s, s->rho, s->curvature, s->wide_z, s->q);
}

static inline void finish_bicgstab(context *ctx, krylov_state *s) {
  precondition_and_multiply(ctx, s, s->t);
  vector_dot(ctx, s->t, s->r, s->tr);
  vector_dot(ctx, s->t, s->t, s->tt);
  advance_along(ctx, s, s->tr, s->tt, s->wide_z, s->t);
}

#endif
