/* Where a condition acts on a space. */
#ifndef ARETE_SELECTOR_H
#define ARETE_SELECTOR_H

#include "Fem/regions.h"
#include "Fem/space.h"

enum { MOST_CONDITIONS = 10000 };

typedef struct selector {
  const arete_solid *solid;
  const fem_space *space;
  bounds sides;           /* of the whole solid, before loose parts were removed */
  struct boundary *outer; /* see boundary_methods */
  /* Of one condition. */
  int index;
  region region;
  int side_axis;
  double side_plane;
  /* For a load that found no face, as at a rounded end: take what comes nearest. */
  bool loose;
  /* What the space prepares, where it needs them. */
  bool *chosen, *marked; /* of each face, and of each node */
  vec3 *values;          /* of each node */
  int32_t *carriers;     /* of each node: one of its elements if it shares a force, or else -1 */
  vec3 *normals;         /* of each face */
} selector;

struct constraining;
struct boundary_integral;
struct face_fit;

typedef struct boundary_methods {
  /* Optional: as much of the boundary as the solid's conditions need, and its end. */
  bool (*open)(context *ctx, selector *base);
  void (*close)(context *ctx, const selector *base);
  bool (*prepare)(context *ctx, selector *where);
  /* They call constrain_node and add_boundary_point. */
  void (*visit_nodes)(const selector *where, struct constraining *constraining);
  void (*visit_faces)(const selector *where, struct boundary_integral *integral);
  /* Optional, for a space whose points list no nodes. The first adds n n^T to the three rows of
   * each node that slides, and the second is as in Integrals/follower_load.h. */
  void (*add_normals)(context *ctx, const selector *where, const struct face_fit *face, vec3 *rows);
  void (*list_couplings)(context *ctx, const selector *where, list *couplings);
} boundary_methods;

/* From one whose first four fields are set. Pair it with end_selecting. */
bool begin_selecting(context *ctx, const selector *base, int index, selector *where);
void end_selecting(context *ctx, const selector *where);

/* "2nd condition": a bare number could count from 0, like ConditionId, or from 1, like the GUI. */
typedef struct condition_name {
  char text[32];
} condition_name;
condition_name name_condition(int index);

/* Refuses a vector with a part across a plane solid, compared with the greatest `size` anywhere.
 * `what` names it, or else its condition's `index`. */
bool check_in_plane(context *ctx, const fem_space *space, double across, double size,
                    const char *what, int index);

/* Not for a face or an array. `depth` widens a side. */
static inline bool selects_position(const selector *self, vec3 position, double depth) {
  if (self->region.condition->region == ARETE_REGION_SIDE)
    return fabs(position.at[self->side_axis] - self->side_plane) <=
           greater(depth, self->region.tolerance / self->space->unit);
  return region_contains(&self->region, to_world(self->space, position));
}

/* How many numbers a point has in the condition's value array. */
static inline int value_count(const arete_condition *condition) {
  return condition->type == ARETE_PRESSURE ? 1 : 3;
}

/* `value` comes from the value array, where there is one. */
void constrain_node(struct constraining *self, int32_t node, vec3 value);

/* For visit_nodes: shares the nodes among the threads. `work` constrains only those of its range.
 */
typedef void constrain_function(const selector *where, struct constraining *self, int32_t first,
                                int32_t end);
void constrain_in_spans(struct constraining *self, constrain_function *work);

/* An integration point on the boundary. */
typedef struct boundary_point {
  int32_t element; /* -1 if none is within reach */
  double area;     /* in the world's units */
  vec3 position, normal, value;
  int count;
  int32_t node[MOST_FACE_NODES];
  double shape[MOST_FACE_NODES];
  vec3 slope[MOST_FACE_NODES]; /* of a pressure only: their gradients, true along the face */
} boundary_point;

static inline double pressure_at(const arete_condition *load, const boundary_point *at) {
  return has_values(load) ? at->value.x : load->pressure;
}

void add_boundary_point(struct boundary_integral *self, const boundary_point *at);
/* Its two steps, for a space that sums the forces of many points first. The first returns the
 * point's force, and needs no nodes. `held` has a bit for each axis along which a share deforms
 * nothing. */
vec3 count_boundary_point(struct boundary_integral *self, const boundary_point *at);
void add_nodal_load(struct boundary_integral *self, int32_t node, vec3 share, int held);

#endif
