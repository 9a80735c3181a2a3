/* Resolves supports and loads on the voxel model. Vectors are in the grid's axes. */
#ifndef ARETE_CONDITIONS_H
#define ARETE_CONDITIONS_H

#include "Elasticity/selector.h"

enum { MOST_CONDITIONS = 10000 };

typedef struct applied_conditions {
  uint8_t *held_axes; /* three bits a node */
  int16_t *holder;    /* of each unknown: its support, or -1 */
  int16_t *last_load; /* of each node, or -1 */
  double *prescribed; /* of each unknown that has a support */
  vec3 *total;        /* of each condition that is a load: its force */
  vector force;
  int64_t removed_elements;
} applied_conditions;

/* Removes the parts that hang on no support, and lists the model's held unknowns. */
bool apply_conditions(context *ctx, const arete_solid *solid,
                      const arete_elasticity_options *options, voxel_model *model,
                      applied_conditions *applied);

/* From held_axes. */
bool list_held(context *ctx, const applied_conditions *applied, voxel_level *level);

/* Its parts. */
bool apply_support(context *ctx, const selector *where, int index, bool report,
                   applied_conditions *applied);
bool apply_load(context *ctx, selector where, int index, applied_conditions *applied);
bool apply_body_forces(context *ctx, const arete_solid *solid,
                       const arete_elasticity_options *options, const voxel_model *model,
                       applied_conditions *applied);

#endif
