/* From the caller's cells to the space's first level. */
#ifndef ARETE_READ_MESH_H
#define ARETE_READ_MESH_H

#include "Fem/Meshes/mesh_space.h"

/* By VTK's numbers. Points and lines count as 1, and a cell that does not exist as 0. */
int dimension_of_cell(const arete_mesh *mesh, int64_t cell);
/* KIND_COUNT if it is no finite element. */
cell_kind kind_of_cell(const arete_mesh *mesh, int64_t cell);
/* In the order of its kind. */
int32_t point_of_cell(const arete_mesh *mesh, int64_t cell, int k);
bool check_mesh_size(context *ctx, int64_t points, int64_t cells);
/* Returns the dimension of the elements, or 0, and sets the most nodes that one has. */
int check_mesh(context *ctx, const arete_mesh *mesh, int *stride);

/* Its elements follow a space-filling curve. They name the input's points, and it has no positions.
 * Sets the space's components and roots, and node_of_point to the point that stands for each. */
bool read_cells(context *ctx, const arete_mesh *mesh, mesh_space *space);

/* Sets the space's axes and units, and the positions of the points. */
bool place_mesh(context *ctx, const arete_mesh *mesh, mesh_space *space);

/* Keeps the elements of the kept parts, or with NULL all, and the nodes that they use. */
bool compact_input_level(context *ctx, int64_t point_count, const bool *kept, mesh_space *space);

/* Returns its lowest corner, or -1 if it has collapsed. The key is that of its set of corners, by
 * their numbers or, with a level, by the keys that all ranks know them by. */
int32_t identify_face(const cell_type *type, const int32_t *node, int face,
                      const mesh_level *shared, uint64_t *key);
/* Sets the outer faces, the parts, and on several ranks the halo. `folds`, if given, counts for
 * each element the neighbours that lie on its own side of their common face. */
bool connect_cells(context *ctx, const arete_mesh *mesh, mesh_space *space, uint8_t *folds);

/* Connects the cells, without those that add nothing. Refuses one that is twisted or folded. */
bool check_cells_of_mesh(context *ctx, const arete_mesh *mesh, mesh_space *space);
/* For the input's level, `roots` receives each cell's measures from the same pass. Else NULL. */
bool check_twists(context *ctx, const arete_mesh *mesh, const mesh_space *space,
                  const mesh_level *level, root_cell *roots);
/* The unit normal of the face MOST_FACES element + face; 0 on a sliver, whose sides are in doubt.
 */
vec3 outward_of_face(const mesh_space *space, int32_t slot);

/* "Cell 7", or "Cell 7 of block 2". */
typedef struct cell_name {
  char text[64];
} cell_name;
cell_name name_cell(const arete_mesh *mesh, int64_t cell);

/* Points of one block that are one node although the mesh lists them twice. */
/* Joins the ends of edges that have next to no length, as a Clip leaves them beside a node, and
 * the faces at which separate bodies coincide, as Reflect leaves them. The lips of a crack belong
 * to one body and stay apart, and so do points with different ids.
 *
 * Returns the first point of each one's set. Works on this rank's cells of the given dimension. */
int32_t *weld_cells(context *ctx, const arete_mesh *mesh, const cell_type *types, int dimension);

#endif
