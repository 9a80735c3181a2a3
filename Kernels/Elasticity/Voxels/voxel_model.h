/* The solid as the finest level of bricks, and its place in the world. "Grid coordinates" count
 * cells from the grid's lowest corner. */
#ifndef ARETE_VOXEL_MODEL_H
#define ARETE_VOXEL_MODEL_H

#include "Core/sparse_index.h"
#include "Core/views.h"
#include "Elasticity/Voxels/voxel_level.h"
#include "Mesh/triangle_mesh.h"

typedef struct voxel_model {
  solid_model base; /* along the grid's axes, in units of the least spacing */
  arete_grid grid;  /* of cells; its origin is their lowest corner */
  sparse_index cells, nodes;
  float *fill;                  /* of every cell of the grid; NULL for an image */
  const triangle_mesh *surface; /* NULL for an image */
  voxel_level level;
  int32_t (*node_place)[3];
  struct boundary *outer; /* while conditions are applied */
  struct level_matrices *matrices;
  struct voxel_hierarchy *hierarchy;
  bool host_needs_rotations; /* of the finest level, while the device turns it */
} voxel_model;

solid_model *build_voxel_model(context *ctx, const arete_solid *solid,
                               const arete_elasticity_options *options);

/* Each sets the grid and marks the solid cells. */
bool model_from_image(context *ctx, const arete_image *image, double threshold, voxel_model *model);
bool model_from_surface(context *ctx, const triangle_mesh *surface, int resolution,
                        voxel_model *model);

/* Makes, or makes again, the elements and nodes of the marked cells. */
bool number_voxels(context *ctx, voxel_model *model);

/* The part of each element: those that share a face are one. */
int32_t *number_parts(context *ctx, const voxel_model *model, int32_t *count);

/* The element in a cell, or -1. The cell may lie outside the grid. */
static inline int32_t element_in(const voxel_model *model, int64_t i, int64_t j, int64_t k) {
  const int64_t *size = model->grid.size;
  const bool inside = i >= 0 && j >= 0 && k >= 0 && i < size[0] && j < size[1] && k < size[2];
  return inside ? index_find(&model->cells, i + size[0] * (j + size[1] * k)) : -1;
}

static inline int64_t sample_of(const voxel_model *model, int32_t element) {
  const int32_t *cell = model->level.cell[element];
  return cell[0] + model->grid.size[0] * (cell[1] + model->grid.size[1] * cell[2]);
}

static inline double fill_of(const voxel_model *model, int32_t element) {
  return model->fill ? model->fill[sample_of(model, element)] : 1;
}

/* The element nearest to a position in grid coordinates, or -1 if none is within reach. Sets the
 * values of its shape functions there. */
int32_t locate(const voxel_model *model, vec3 position, double shape[8]);

static inline vec3 place_of(const int32_t place[3]) { return make3(place[0], place[1], place[2]); }

/* From grid coordinates to the model's. */
static inline vec3 from_grid(const voxel_model *model, vec3 position) {
  const vec3 h = model->level.spacing;
  return make3(h.x * position.x, h.y * position.y, h.z * position.z);
}

static inline double cell_volume(const voxel_model *model) {
  const vec3 size = scale3(model->base.unit, model->level.spacing);
  return size.x * size.y * size.z;
}

#endif
