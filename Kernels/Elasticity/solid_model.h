/* The finite elements of a solid, as conditions, materials, corotation and time stepping see them.
 * Voxels and meshes both implement it.
 *
 * Vectors are along the model's axes. Positions are in units of `unit`, about an element's size,
 * and stiffness in units of `modulus`, so that float holds both in any system of units.
 * Displacements are in the world's units. */
#ifndef ARETE_SOLID_MODEL_H
#define ARETE_SOLID_MODEL_H

#include "Core/chunks.h"
#include "Core/views.h"
#include "Linear/assembly.h"
#include "Linear/halo.h"
#include "arete/elasticity.h"

typedef struct solid_model {
  const struct model_methods *methods;
  int width; /* the unknowns of a node: 2 in a plane, else 3 */
  connectivity elements;
  halo *halo; /* on several ranks, each of which has its own elements */
  vec3 origin, axis[3];
  double unit, modulus;
  bounds extent;
  double tolerance; /* of regions, in the world's units: it covers coordinates stored as float */
  bool plane_stress, corotational;
  bool has_device_forces; /* apply_stiffness and turned_forces take vectors on the device */
  bool stretched_patches; /* so much that line smoothers are the fastest */

  /* Of each element, padded with zeros to whole vectors: its relative modulus, times its fill. */
  float *stiffness;
  const arete_material *materials;
  uint16_t *material_of; /* of each element; NULL: the first */
  vec3 *body_forces;     /* optional, of each node, in the world's axes */
} solid_model;

/* The inner forces of a step from `before` to `now`. Each element's strain is that of `now` plus
 * old_strain times that of `before`; its rotation lies the share old_turn of the way back. */
typedef struct force_blend {
  vector now, before;
  double old_strain, old_turn;
  vector energies; /* optional: receives each element's, doubled */
} force_blend;

struct applied_conditions;
struct holding;
struct loading;
struct selector;
struct solver;

typedef struct model_methods {
  vec3 (*position)(const solid_model *self, int32_t node);
  /* The sample or cell that an element comes from. */
  int64_t (*source)(const solid_model *self, int32_t element);
  /* The same, by the number that the user knows it by. */
  int64_t (*name_source)(const solid_model *self, int32_t element);
  /* Each node's share of an element's volume, in the world's units. Lumped shares are positive. */
  void (*share_volume)(const solid_model *self, int32_t element, bool lumped, double *shares);
  /* Runs that go at once share no node. */
  void (*for_each_run)(context *ctx, const solid_model *self, run_function *work,
                       const void *source, void *target);

  /* The part of each element: those that share a face are one, on all ranks. */
  int32_t *(*number_parts)(context *ctx, const solid_model *self, int32_t *count);
  /* Numbers the elements and nodes anew. */
  bool (*keep_parts)(context *ctx, const arete_solid *solid, solid_model *self, const int32_t *part,
                     const bool *kept);

  bool (*prepare_selector)(context *ctx, struct selector *where);
  /* They call hold_node and load_point. */
  void (*visit_support)(const struct selector *where, struct holding *holding);
  void (*visit_load)(const struct selector *where, struct loading *loading);
  /* Once the conditions and the materials are set. */
  bool (*finish)(context *ctx, solid_model *self);

  /* force = K u, with nothing held. K is turned as the last turned_forces left it. Both give this
   * rank's part. */
  void (*apply_stiffness)(context *ctx, const solid_model *self, vector u, vector force);
  void (*turned_forces)(context *ctx, solid_model *self, const force_blend *blend, vector force);
  element_matrices (*matrices)(const solid_model *self);
  /* Sets the system's matrix and magnitudes if they need no assembly. */
  bool (*offer_operator)(context *ctx, solid_model *self, struct solver *solver);
  /* Is called again after the elements have turned. */
  bool (*build_multigrid)(context *ctx, solid_model *self, struct solver *solver);

  bool (*recover)(context *ctx, const solid_model *self, const arete_solid *solid,
                  const arete_elasticity_options *options, const struct applied_conditions *applied,
                  const double *displacement, arete_elasticity_result *result);
} model_methods;

static inline int64_t unknown_count(const solid_model *self) {
  return (int64_t)self->width * self->elements.node_count;
}

static inline bool owns_node(const solid_model *self, int64_t node) {
  return owns(nodes_in(self->halo), node);
}

static inline void find_forces(context *ctx, const solid_model *self, vector u, vector force) {
  self->methods->apply_stiffness(ctx, self, u, force);
  sum_shared(ctx, self->halo, force);
}

static inline int64_t padded_count(int64_t elements) {
  return divide_up(elements, MAXIMUM_LANES) * MAXIMUM_LANES;
}

/* K u times this is a force. A plane solid is one of the world's units thick. */
static inline double force_unit(const solid_model *self) {
  return self->modulus * (self->width == 3 ? self->unit : 1);
}

static inline const arete_material *material_in(const solid_model *self, int32_t element) {
  return &self->materials[self->material_of ? self->material_of[element] : 0];
}

static inline vec3 to_model_axes(const solid_model *self, vec3 world) {
  return make3(dot3(self->axis[0], world), dot3(self->axis[1], world), dot3(self->axis[2], world));
}

static inline vec3 to_world_axes(const solid_model *self, vec3 v) {
  return add_scaled3(add_scaled3(scale3(v.x, self->axis[0]), v.y, self->axis[1]), v.z,
                     self->axis[2]);
}

static inline vec3 to_world(const solid_model *self, vec3 position) {
  return add_scaled3(self->origin, self->unit, to_world_axes(self, position));
}

static inline vec3 node_vector(const double *field, int width, int64_t node) {
  return make3(field[width * node], field[width * node + 1], width == 3 ? field[3 * node + 2] : 0);
}

#endif
