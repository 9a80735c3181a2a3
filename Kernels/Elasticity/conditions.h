/* Resolves supports and loads on the voxel model. Vectors are in the grid's axes. */
#ifndef ARETE_CONDITIONS_H
#define ARETE_CONDITIONS_H

#include "Elasticity/voxel_model.h"
#include "arete/elasticity.h"

enum { MOST_CONDITIONS = 10000 };

typedef struct applied_conditions {
  uint8_t *held_axes; /* three bits a node */
  int16_t *holder;    /* of each unknown: its support, or -1 */
  int16_t *last_load; /* of each node, or -1 */
  vec3 *value;        /* of each condition: a support's displacement, a load's total force */
  vector force;
  int64_t removed_elements;
} applied_conditions;

/* Removes the parts that hang on no support, and lists the model's held unknowns. */
bool apply_conditions(context *ctx, const arete_solid *solid,
                      const arete_elasticity_options *options, voxel_model *model,
                      applied_conditions *applied);

#endif
