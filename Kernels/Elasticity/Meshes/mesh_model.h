/* The user's own finite elements as a solid_model. */
#ifndef ARETE_MESH_MODEL_H
#define ARETE_MESH_MODEL_H

#include "Elasticity/Meshes/mesh_level.h"
#include "Elasticity/stress.h"

enum { MOST_MESH_LEVELS = 20 };

/* An element of the input's mesh. */
typedef struct root_cell {
  int32_t cell, block, part;
  int32_t order;   /* its place on the space-filling curve */
  float thickness; /* over its length: negative if it is mirrored, and 0 if it is flat */
  float section;   /* its largest area across, in the model's units; 0 if it is flat */
} root_cell;

typedef struct mesh_model {
  solid_model base; /* its elements are those of the last level */
  const cell_type *types;
  const int64_t *cell_ids;
  int refinements;
  bool upgrade;
  bool stores_matrices; /* refined, linear quadrilaterals need none */

  /* Coarsest first. The input's is the first, or else follows its own corners. */
  mesh_level levels[MOST_MESH_LEVELS];
  int level_count, input_level;
  root_cell *roots;
  int32_t part_count;
  int32_t *node_of_point; /* in the input's level, or -1 */
  coloured_chunks chunks;

  /* If corotational: each element's rotation, and the displacement that it is from. */
  double (*rotations)[3][3];
  const double *turned_by;

  struct quad_level *quads; /* for each level, where no matrices are stored */
  struct stored_levels *stored;
  struct device_mesh *copy; /* if it turns on the device */
} mesh_model;

solid_model *build_mesh_model(context *ctx, const arete_solid *solid,
                              const arete_elasticity_options *options);

static inline const mesh_model *mesh_of(const solid_model *model) {
  return (const mesh_model *)model;
}

static inline const mesh_level *finest_level(const mesh_model *self) {
  return &self->levels[self->level_count - 1];
}

/* Follows a node of a level to the finest. */
static inline int32_t finest_node(const mesh_model *self, int level, int32_t node) {
  while (node >= 0 && ++level < self->level_count)
    node = self->levels[level].node_of_coarser[node];
  return node;
}

/* In the model's units, as its equations need it. */
static inline material lame_constants(const solid_model *model, int32_t element) {
  const material own =
      material_of(model->stiffness[element], material_in(model, element)->poisson_ratio);
  return model->plane_stress ? in_plane_stress(own) : own;
}

/* A point array on the finest level's nodes: its first `numbers` of each point. */
vec3 *values_on_nodes(context *ctx, const mesh_model *self, const arete_mesh *mesh,
                      const arete_values *values, int numbers);
/* A new node is marked if all that it follows from are. */
bool *marks_on_nodes(context *ctx, const mesh_model *self, const arete_values *values,
                     int64_t point_count);

#endif
