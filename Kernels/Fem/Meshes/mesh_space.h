/* The user's own finite elements as a fem_space. */
#ifndef ARETE_MESH_SPACE_H
#define ARETE_MESH_SPACE_H

#include "Fem/Meshes/Cells/element_shape.h"
#include "Fem/Meshes/mesh_level.h"
#include "Fem/Recovery/recovery.h"

enum { MOST_MESH_LEVELS = 20 };

/* A Poisson ratio. */
static const double nearly_incompressible = 0.45;

/* An element of the input's mesh. */
typedef struct root_cell {
  int32_t cell, block, part;
  int32_t order;   /* its place on the space-filling curve */
  float thickness; /* over its length: negative if it is mirrored, and 0 if it is flat */
  float section;   /* its largest area across, in the space's units; 0 if it is flat */
} root_cell;

typedef struct mesh_space {
  fem_space base; /* its elements are those of the last level */
  const cell_type *types;

  int refinements;
  bool upgrade; /* all elements are then quadratic, and project their dilatation */

  /* Coarsest first. The input's is the first, or else follows its own corners. */
  mesh_level levels[MOST_MESH_LEVELS];
  int level_count, input_level;
  root_cell *roots;
  int32_t part_count;
  int32_t *node_of_point; /* in the input's level, or -1 */
  coloured_chunks chunks;

} mesh_space;

fem_space *new_mesh_space(context *ctx, const arete_solid *solid, const space_options *options);
bool recover_on_mesh(context *ctx, const arete_solid *solid, recovery *job);
extern const boundary_methods mesh_boundary;
extern const struct element_integrals mesh_integrals;

static inline const mesh_space *mesh_of(const fem_space *space) {
  return (const mesh_space *)space;
}

static inline const mesh_level *finest_level(const mesh_space *self) {
  return &self->levels[self->level_count - 1];
}

/* Follows a node of a level to the finest. */
static inline int32_t finest_node(const mesh_space *self, int level, int32_t node) {
  while (node >= 0 && ++level < self->level_count)
    node = self->levels[level].node_of_coarser[node];
  return node;
}

static inline element_shape element_in_level(const mesh_space *space, const mesh_level *level,
                                             int32_t index) {
  element_shape self;
  self.type = &space->types[level->kind[index]];
  self.node = nodes_of(&level->elements, index);
  self.excess = 0;
  for (int k = 0; k < self.type->node_count; k++)
    self.x[k] = level->position[self.node[k]];
  return self;
}

/* See take_out_excess. A constant pressure makes a bent element too soft by what lies between the
 * limit and its own ratio, so it starts as late as it can without locking. */
static inline double poisson_limit_of(const mesh_space *self, const cell_type *type) {
  return !self->upgrade             ? 0
         : type->pressure_count > 1 ? multigrid_poisson_limit
                                    : nearly_incompressible;
}

/* See space_methods. */
void share_element_volume(const fem_space *space, int32_t index, bool lumped, double *shares);

vec3 *values_on_nodes(context *ctx, const fem_space *base, const arete_solid *solid,
                      const arete_values *values, int numbers);
/* A new node is marked if all that it follows from are. */
bool *marks_on_nodes(context *ctx, const mesh_space *self, const arete_values *values,
                     int64_t point_count);

/* A needle or a speck, as a Clip leaves them beside a node, stores next to no energy, so the solve
 * leaves its strain to chance. It reports the strain of a full neighbour instead. */
/* For each cell of the input's level: an element of the finest level that stands in for it, or -1.
 * NULL where no cell needs one. */
int32_t *find_stand_ins(context *ctx, const mesh_space *space);

#endif
