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
  /* All arrays over cells or corners span the window: this rank's cells and some ghosts. */
  arete_extent window;
  sparse_index cells, nodes;
  sparse_index nearby;          /* the solid cells, ghosts included; on one rank, `cells` */
  float *fill;                  /* of every cell; NULL for an image */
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

/* The marked cells of `nearby`. */
int32_t (*list_nearby(context *ctx, voxel_model *model, int64_t *count))[3];
/* After cells have been unmarked. */
bool refresh_ghosts(context *ctx, voxel_model *model);

/* The part of each element: those that share a face are one. */
int32_t *number_parts(context *ctx, const voxel_model *model, int32_t *count);

/* The cell may lie outside the grid. */
static inline bool is_solid(const voxel_model *model, int64_t i, int64_t j, int64_t k) {
  return extent_has(&model->window, i, j, k) &&
         index_has(&model->nearby, place_in(&model->window, i, j, k));
}

static inline int64_t sample_of(const voxel_model *model, int32_t element) {
  const int32_t *cell = model->level.cell[element];
  return place_in(&model->window, cell[0], cell[1], cell[2]);
}

static inline double fill_of(const voxel_model *model, int32_t element) {
  return model->fill ? model->fill[sample_of(model, element)] : 1;
}

/* Of a position in grid coordinates. */
typedef struct location {
  int32_t element; /* the nearest; -1 if none is within reach, or another rank has it */
  int32_t node[8]; /* of the nearest; -1 for those that this rank lacks */
  double shape[8];
  bool is_own; /* one rank answers for each position: that of its element, or else of its cell */
} location;

location locate(const voxel_model *model, vec3 position);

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
