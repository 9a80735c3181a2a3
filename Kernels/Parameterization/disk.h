#ifndef ARETE_DISK_H
#define ARETE_DISK_H

#include "Mesh/triangle_mesh.h"

typedef struct border_loop {
  int32_t length;
  int32_t *vertices; /* with the surface on the left, from the one with the lowest point id */
} border_loop;

/* Orients the mesh and traces its border, or says why it is no disk. */
bool find_disk_border(context *ctx, triangle_mesh *mesh, int64_t point_count, border_loop *border);

#endif
