/* Resolves supports and loads on a model. Vectors are along the model's axes. */
#ifndef ARETE_CONDITIONS_H
#define ARETE_CONDITIONS_H

#include "Elasticity/selector.h"

enum { MOST_CONDITIONS = 10000 };

typedef struct applied_conditions {
  uint8_t *held_axes; /* of each node, a bit for each axis */
  int64_t held_count, *held;
  int16_t *holder;    /* of each unknown: its support, or -1 */
  int16_t *last_load; /* of each node, or -1 */
  double *prescribed; /* of each unknown that has a support */
  vec3 *total;        /* of each condition that is a load: its force */
  vector force;       /* this rank's part, until apply_body_forces has summed it */
  int64_t removed_elements;
} applied_conditions;

/* A static analysis loses the parts that hang on no support. */
bool apply_conditions(context *ctx, const arete_solid *solid, bool is_static, solid_model *model,
                      applied_conditions *applied);

/* From held_axes. */
bool list_held(context *ctx, const solid_model *model, applied_conditions *applied);

/* Unknowns without a support may be held too, at 0. */
static inline double held_value(const applied_conditions *applied, int64_t unknown) {
  return applied->holder[unknown] < 0 ? 0 : applied->prescribed[unknown];
}

/* force = shift * u, which the elements then add to. `shift` may have no data. */
static inline void apply_shift(context *ctx, vector shift, vector u, vector force) {
  if (shift.data)
    vector_multiply(ctx, shift, u, force);
  else
    vector_zero(ctx, force);
}

static inline void clear_held(const int64_t *held, int64_t count, vector v) {
  for (int64_t i = 0; i < count; i++)
    write_entry(v, held[i], 0);
}

static inline int32_t condition_at(const solid_model *model, const applied_conditions *applied,
                                   int64_t node) {
  int64_t support = -1;
  for (int axis = 0; axis < model->width; axis++)
    support = max64(support, applied->holder[model->width * node + axis]);
  return support >= 0 ? (int32_t)support : applied->last_load[node];
}

/* "2nd condition": a bare number could count from 0, like ConditionId, or from 1, like the GUI. */
typedef struct condition_name {
  char text[32];
} condition_name;
condition_name name_condition(int index);

/* Refuses a vector with a part across a plane solid; `what` names it, or else its condition's
 * `index`. */
bool check_in_plane(context *ctx, const solid_model *model, double across, double size,
                    const char *what, int index);

/* Its parts. */
bool apply_support(context *ctx, const selector *where, int index, bool report,
                   applied_conditions *applied);
bool apply_load(context *ctx, selector where, int index, applied_conditions *applied);
/* Refuses a load that would lose too much of its area with the parts that are not kept. */
bool check_loss(context *ctx, selector where, int index, const int32_t *part, const bool *kept);

#endif
