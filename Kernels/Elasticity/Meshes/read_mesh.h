/* From the caller's cells to the model's first level. */
#ifndef ARETE_READ_MESH_H
#define ARETE_READ_MESH_H

#include "Elasticity/Meshes/mesh_model.h"

/* By VTK's numbers. Points and lines count as 1, and a cell that does not exist as 0. */
int dimension_of_cell(const arete_mesh *mesh, int64_t cell);
bool check_mesh_size(context *ctx, int64_t points, int64_t cells);
/* Returns the dimension of the elements, or 0, and sets the most nodes that one has. */
int check_mesh(context *ctx, const arete_mesh *mesh, int *stride);

/* Its elements follow a space-filling curve. They name the input's points, and it has no positions.
 * Sets the model's width and roots, and node_of_point to the point that stands for each. */
bool read_cells(context *ctx, const arete_mesh *mesh, mesh_model *model);

/* Sets the model's axes and units, and the positions of the points. */
bool place_model(context *ctx, const arete_mesh *mesh, mesh_model *model);

/* Keeps the elements of the kept parts, or with NULL all, and the nodes that they use. */
bool compact_input_level(context *ctx, int64_t point_count, const bool *kept, mesh_model *model);

/* Sets the outer faces, the parts, and on several ranks the halo. */
bool connect_cells(context *ctx, const arete_mesh *mesh, mesh_model *model);

/* Refuses a cell that is flat, twisted, or mirrored against the others of its block. */
bool check_orientation(context *ctx, const arete_mesh *mesh, const mesh_model *model,
                       const mesh_level *level);

/* "Cell 7", or "Cell 7 of block 2". */
typedef struct cell_name {
  char text[64];
} cell_name;
cell_name name_cell(const arete_mesh *mesh, int64_t cell);

#endif
