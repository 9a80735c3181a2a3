#include "Elasticity/Voxels/voxel_model.h"
#include "Core/disjoint_sets.h"
#include "Mesh/voxelize.h"

#include <inttypes.h>
#include <string.h>

enum { SAMPLES_PER_BLOCK = 1024, BYTES_PER_ELEMENT = 500, MOST_ELEMENTS = 250000000 };

/* A cell with less of the solid would add nothing but ill-conditioning. */
static const double least_fill = 1e-3;

static bool mark_cells(context *ctx, const arete_values *values, const uint8_t *hidden,
                       double threshold, voxel_model *model) {
  const int64_t count = sample_count(&model->grid);
  model->base.unit = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    model->base.axis[axis] = unit3(grid_step(&model->grid, axis));
    model->base.unit = lesser(model->base.unit, grid_spacing(&model->grid, axis));
  }
  for (int axis = 0; axis < 3; axis++)
    if (grid_spacing(&model->grid, axis) > 1e4 * model->base.unit)
      return refuse(ctx, "The elements would be more than 10000 times as long as they are thick. "
                         "Resample the image, or raise Resolution.");
  model->base.origin = from_doubles(model->grid.origin);
  model->base.tolerance = 1e-4 * model->base.unit;
  model->level.unit = model->base.unit;
  if (!index_create(ctx, &model->cells, count))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < count; first += SAMPLES_PER_BLOCK) {
    double block[SAMPLES_PER_BLOCK];
    const int64_t length = min64(SAMPLES_PER_BLOCK, count - first);
    read_values(values, first, length, block);
    for (int64_t i = 0; i < length; i++)
      if (block[i] >= threshold && !(hidden && hidden[first + i]))
        index_mark(&model->cells, first + i);
  }
  return true;
}

bool model_from_image(context *ctx, const arete_image *image, double threshold,
                      voxel_model *model) {
  model->grid = image->grid;
  to_doubles(model->grid.origin, grid_to_world(&image->grid, make3(-0.5, -0.5, -0.5)));
  return mark_cells(ctx, &image->values, image->hidden, threshold, model);
}

bool model_from_surface(context *ctx, const triangle_mesh *surface, int resolution,
                        voxel_model *model) {
  model->surface = surface;
  if (!fit_grid(ctx, surface, resolution, &model->grid))
    return false;
  model->fill = voxelize(ctx, surface, &model->grid);
  return model->fill &&
         mark_cells(ctx, &(arete_values){model->fill, ARETE_FLOAT32, 1}, NULL, least_fill, model);
}

static int64_t node_position(const voxel_model *model, const int32_t cell[3], int corner) {
  const int64_t *size = model->grid.size;
  return cell[0] + (corner & 1) +
         (size[0] + 1) * (cell[1] + (corner >> 1 & 1) + (size[1] + 1) * (cell[2] + (corner >> 2)));
}

/* Lists the coordinates of the marked places of a grid. */
static void list_places(context *ctx, const sparse_index *index, int64_t width, int64_t height,
                        int64_t depth, int32_t (*places)[3]) {
  PARALLEL_FOR(ctx)
  for (int64_t row = 0; row < height * depth; row++) {
    const int32_t j = (int32_t)(row % height), k = (int32_t)(row / height);
    int32_t rank = index_rank(index, row * width);
    const int32_t end = index_rank(index, (row + 1) * width);
    for (int64_t at = row * width; rank < end; at++, rank++) {
      at = index_next(index, at);
      memcpy(places[rank], (int32_t[]){(int32_t)(at - row * width), j, k}, sizeof *places);
    }
  }
}

static bool number_nodes(context *ctx, voxel_model *model) {
  voxel_level *level = &model->level;
  const int64_t *size = model->grid.size;
  if (!index_create(ctx, &model->nodes, (size[0] + 1) * (size[1] + 1) * (size[2] + 1)))
    return false;
  bounds extent = empty_bounds();
  for (int32_t element = 0; element < level->element_count; element++) {
    include_point(&extent, place_of(level->cell[element]));
    for (int corner = 0; corner < 8; corner += 2) {
      const int64_t position = node_position(model, level->cell[element], corner);
      index_mark(&model->nodes, position);
      index_mark(&model->nodes, position + 1);
    }
  }
  model->base.extent = (bounds){from_grid(model, extent.lower),
                                from_grid(model, add3(extent.upper, make3(1, 1, 1)))};
  level->node_count = (int32_t)index_finish(&model->nodes);
  model->base.elements = elements_of(level);
  model->node_place = allocate(ctx, level->node_count, sizeof *model->node_place);
  if (!model->node_place)
    return false;
  list_places(ctx, &model->nodes, size[0] + 1, size[1] + 1, size[2] + 1, model->node_place);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++)
    for (int corner = 0; corner < 8; corner += 2) {
      level->node[element][corner] =
          index_rank(&model->nodes, node_position(model, level->cell[element], corner));
      level->node[element][corner + 1] = level->node[element][corner] + 1;
    }
  return true;
}

bool number_voxels(context *ctx, voxel_model *model) {
  voxel_level *level = &model->level;
  void *const old[] = {level->cell,        level->node,       model->base.stiffness,
                       level->chunk_start, model->node_place, model->nodes.words};
  for (size_t i = 0; i < sizeof old / sizeof *old; i++)
    release(ctx, old[i]);
  const int64_t count = index_finish(&model->cells), *size = model->grid.size;
  const char *remedy =
      model->surface ? "Lower Resolution." : "Crop or shrink the image with Extract Subset.";
  if (count > MOST_ELEMENTS)
    return fail(ctx, ARETE_TOO_LARGE, "The solid has %" PRId64 " elements; the limit is %d. %s",
                count, MOST_ELEMENTS, remedy);
  level->element_count = (int32_t)count;
  for (int axis = 0; axis < 3; axis++) {
    level->size[axis] = size[axis];
    level->spacing.at[axis] = grid_spacing(&model->grid, axis) / model->base.unit;
  }
  if (!require_memory(ctx, (double)count * BYTES_PER_ELEMENT, remedy) ||
      !allocate_elements(ctx, level))
    return false;
  model->base.stiffness = NEW_ZEROED(ctx, float, padded_count(count));
  if (!model->base.stiffness)
    return false;
  list_places(ctx, &model->cells, size[0], size[1], size[2], level->cell);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++)
    model->base.stiffness[element] = (float)fill_of(model, element);
  return number_nodes(ctx, model) && divide_into_chunks(ctx, level);
}

int32_t *number_parts(context *ctx, const voxel_model *model, int32_t *count) {
  const voxel_level *level = &model->level;
  int32_t *part = new_sets(ctx, level->element_count);
  if (!part)
    return NULL;
  const int64_t *size = model->grid.size, stride[3] = {1, size[0], size[0] * size[1]};
  /* Two rows that lie side by side are joined where they first touch. */
  bool touched[3] = {false};
  for (int32_t element = 0; element < level->element_count; element++) {
    const int64_t sample = sample_of(model, element);
    for (int axis = 0; axis < 3; axis++) {
      const bool touches =
          level->cell[element][axis] > 0 && index_has(&model->cells, sample - stride[axis]);
      if (touches && axis == 0)
        part[element] = part[element - 1];
      else if (touches && !(touched[0] && touched[axis]))
        join_sets(part, index_rank(&model->cells, sample - stride[axis]), element);
      touched[axis] = touches;
    }
  }
  *count = number_sets(part, level->element_count);
  return part;
}

int32_t locate(const voxel_model *model, vec3 position, double shape[8]) {
  /* A surface also passes through cells that hold too little of it to be elements. */
  const double reach = model->surface ? 1.5 : 1e-6;
  double nearest = reach;
  int32_t best = -1;
  vec3 local = {0};
  for (int axis = 0; axis < 3; axis++)
    if (!(position.at[axis] > -2 && position.at[axis] < (double)model->grid.size[axis] + 2))
      return -1;
  /* Starts with the cell that holds the position. */
  for (int k = 13; k < 13 + 27 && nearest > 0; k++) {
    const int offset[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 % 3 - 1};
    vec3 cell, inside;
    for (int axis = 0; axis < 3; axis++) {
      cell.at[axis] = floor(position.at[axis]) + offset[axis];
      inside.at[axis] = lesser(greater(position.at[axis] - cell.at[axis], 0), 1);
    }
    const double distance = distance3(add3(cell, inside), position);
    const int32_t element =
        distance < nearest ? element_in(model, (int64_t)cell.x, (int64_t)cell.y, (int64_t)cell.z)
                           : -1;
    if (element >= 0) {
      nearest = distance < 1e-9 ? 0 : distance;
      best = element;
      local = inside;
    }
  }
  for (int corner = 0; corner < 8; corner++)
    shape[corner] = (corner & 1 ? local.x : 1 - local.x) * (corner & 2 ? local.y : 1 - local.y) *
                    (corner & 4 ? local.z : 1 - local.z);
  return best;
}
