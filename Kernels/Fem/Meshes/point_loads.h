/* A force whose region holds no whole face. If the region holds only edges of the boundary, it is
 * spread along them. Otherwise each node in the region takes an equal share. */
#ifndef ARETE_POINT_LOADS_H
#define ARETE_POINT_LOADS_H

#include "Fem/Meshes/outer_faces.h"

static inline bool selects_node(const selector *where, int32_t node) {
  return where->marked
             ? where->marked[node]
             : selects_position(where, finest_level(mesh_of(where->space))->position[node], 0);
}

static inline int selected_corners(const selector *where, const outer_face *face) {
  int inside = 0;
  for (int k = 0; k < face->type->corner_count; k++)
    inside += selects_node(where, face->node[k]);
  return inside;
}

static inline vec3 value_at(const selector *where, int32_t node) {
  return where->values ? where->values[node] : make3(0, 0, 0);
}

/* Sets the selector's carriers, if the force is to be shared among nodes. */
bool prepare_point_loads(context *ctx, selector *where);
void visit_point_loads(const selector *where, struct boundary_integral *integral);

#endif
