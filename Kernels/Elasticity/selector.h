/* Where a condition acts on a model. */
#ifndef ARETE_SELECTOR_H
#define ARETE_SELECTOR_H

#include "Elasticity/Meshes/cell_types.h"
#include "Elasticity/regions.h"
#include "Elasticity/solid_model.h"

typedef struct selector {
  const arete_solid *solid;
  const solid_model *model;
  region region;
  int side_axis;
  double side_plane;
  /* For a load that found no face, as at a rounded end: take what comes nearest. */
  bool loose;
  /* What the model prepares, where it needs them. */
  bool *chosen, *marked; /* of each face, and of each node */
  vec3 *values;          /* of each node */
} selector;

/* Not for a face or an array. `depth` widens a side. */
static inline bool selects_position(const selector *self, vec3 position, double depth) {
  if (self->region.condition->region == ARETE_REGION_SIDE)
    return fabs(position.at[self->side_axis] - self->side_plane) <=
           greater(depth, self->region.tolerance / self->model->unit);
  return region_contains(&self->region, to_world(self->model, position));
}

/* How many numbers a point has in the condition's value array. */
static inline int value_count(const arete_condition *condition) {
  return condition->type == ARETE_PRESSURE ? 1 : 3;
}

/* `value` comes from the value array, where there is one. */
void hold_node(struct holding *self, int32_t node, vec3 value);

/* An integration point on the boundary. */
typedef struct boundary_point {
  int32_t element; /* -1 if none is within reach */
  double area;     /* in the world's units */
  vec3 normal, value;
  int count;
  int32_t node[MOST_FACE_NODES];
  double shape[MOST_FACE_NODES];
} boundary_point;

void load_point(struct loading *self, const boundary_point *at);

#endif
