#include "Fem/Voxels/voxel_space.h"
#include "Geometry/voxelize.h"

#include <inttypes.h>

enum { SAMPLES_PER_BLOCK = 1024, BYTES_PER_ELEMENT = 500, MOST_ELEMENTS = 250000000 };

/* A cell with less of the solid would add nothing but ill-conditioning. */
static const double least_fill = 1e-3;

/* Leaves `cells` with this rank's own. */
static bool set_ghosts_apart(context *ctx, voxel_space *space) {
  const arete_extent *window = &space->window;
  space->nearby = space->cells;
  if (!ctx->ranks || !index_create(ctx, &space->cells, extent_count(window)))
    return !failed(ctx);
  const arete_extent *own = &space->level.own;
  for (int64_t z = own->lower[2]; z < own->upper[2]; z++)
    for (int64_t y = own->lower[1]; y < own->upper[1]; y++)
      for (int64_t at = place_in(window, own->lower[0], y, z), end = at + extent_size(own, 0);
           at < end; at++)
        if (index_has(&space->nearby, at))
          index_mark(&space->cells, at);
  return true;
}

bool refresh_ghosts(context *ctx, voxel_space *space) {
  const int64_t count = extent_count(&space->window);
  subdomain_move move;
  uint8_t *own = ctx->ranks ? NEW(ctx, uint8_t, count) : NULL;
  for (int64_t i = 0; own && i < count; i++)
    own[i] = index_has(&space->cells, i);
  uint8_t *all = own && plan_move(ctx, space->window, space->level.own, space->window, &move)
                     ? move_samples(ctx, &move, own, 1)
                     : NULL;
  for (int64_t i = 0; all && i < count; i++)
    if (!all[i])
      index_unmark(&space->nearby, i);
  RELEASE(ctx, own, all);
  return !failed(ctx);
}

static bool mark_cells(context *ctx, const arete_values *values, const uint8_t *hidden,
                       double threshold, voxel_space *space) {
  const int64_t count = extent_count(&space->window);
  space->base.unit = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    space->base.axis[axis] = unit3(grid_step(&space->grid, axis));
    space->base.unit = lesser(space->base.unit, grid_spacing(&space->grid, axis));
  }
  for (int axis = 0; axis < 3; axis++)
    if (grid_spacing(&space->grid, axis) > 1e4 * space->base.unit)
      return refuse(ctx, "The elements would be more than 10000 times as long as they are thick. "
                         "Resample the image, or raise Resolution.");
  space->base.origin = from_doubles(space->grid.origin);
  space->base.tolerance = 1e-4 * space->base.unit;
  space->level.unit = space->base.unit;
  if (!index_create(ctx, &space->cells, count))
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t first = 0; first < count; first += SAMPLES_PER_BLOCK) {
    double block[SAMPLES_PER_BLOCK];
    const int64_t length = min64(SAMPLES_PER_BLOCK, count - first);
    read_values(values, first, length, block);
    for (int64_t start = 0; start < length; start += 32) {
      uint32_t bits = 0;
      for (int64_t i = start; i < min64(start + 32, length); i++)
        bits |= (uint32_t)(block[i] >= threshold && !(hidden && hidden[first + i])) << (i - start);
      space->cells.words[(first + start) / 32].bits = bits;
    }
  }
  return set_ghosts_apart(ctx, space);
}

bool space_from_image(context *ctx, const arete_image *image, double threshold,
                      voxel_space *space) {
  const arete_subdomain part = subdomain_of_image(image);
  space->grid = part.whole;
  space->window = part.present;
  space->level.own = part.own;
  to_doubles(space->grid.origin, grid_to_world(&part.whole, make3(-0.5, -0.5, -0.5)));
  return mark_cells(ctx, &image->values, image->hidden, threshold, space);
}

/* The ranks fill equal subdomains, and then trade cells until they have equal shares of the solid.
 */
static bool fill_on_ranks(context *ctx, voxel_space *space) {
  workload volume;
  if (!begin_workload(ctx, space->grid.size, &volume))
    return false;
  const arete_extent first = balance_subdomains(ctx, &volume);
  float *fill = voxelize(ctx, space->surface, &space->grid, first);
  arete_subdomain balanced;
  subdomain_move move;
  if (!fill ||
      !balance_solid(ctx, &(arete_subdomain){space->grid, first, first},
                     &(arete_values){fill, ARETE_FLOAT32, 1}, least_fill, &balanced, &move))
    return false;
  space->window = balanced.present;
  space->level.own = balanced.own;
  space->fill = move_samples(ctx, &move, fill, sizeof *fill);
  release(ctx, fill);
  return space->fill;
}

bool space_from_surface(context *ctx, const triangle_mesh *surface, int resolution,
                        voxel_space *space) {
  space->surface = surface;
  if (!fit_grid(ctx, surface, resolution, &space->grid))
    return false;
  /* Voxelizing a grid that is too large takes seconds. */
  const double if_full = BYTES_PER_ELEMENT * (double)sample_count(&space->grid) / rank_count(ctx);
  if (if_full > ctx->bytes_available &&
      !require_memory(ctx, 0.9 * if_full * estimate_filled_share(ctx, surface, space->grid),
                      "Lower Resolution."))
    return false;
  space->window = space->level.own = extent_of_size(space->grid.size);
  return (ctx->ranks ? fill_on_ranks(ctx, space)
                     : !!(space->fill = voxelize(ctx, surface, &space->grid, space->window))) &&
         mark_cells(ctx, &(arete_values){space->fill, ARETE_FLOAT32, 1}, NULL, least_fill, space);
}

static int64_t node_position(const arete_extent *corners, const int32_t cell[3], int corner) {
  return place_in(corners, cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1),
                  cell[2] + (corner >> 2));
}

/* Lists the coordinates of the marked places of a grid. */
static void list_places(context *ctx, const sparse_index *index, arete_extent part,
                        int32_t (*places)[3]) {
  const int64_t width = extent_size(&part, 0), height = extent_size(&part, 1),
                count = extent_count(&part);
  FOR_EACH_SPAN (ctx, count, span) {
    int64_t at = span_start(count, span), row_start = -width;
    int32_t j = 0, k = 0;
    for (int32_t rank = index_rank(index, at), end = index_rank(index, span_start(count, span + 1));
         rank < end; at++, rank++) {
      at = index_next(index, at);
      if (at >= row_start + width) {
        row_start = at - at % width;
        j = (int32_t)(part.lower[1] + at / width % height);
        k = (int32_t)(part.lower[2] + at / width / height);
      }
      memcpy(places[rank], (int32_t[]){(int32_t)(part.lower[0] + at - row_start), j, k},
             sizeof *places);
    }
  }
}

int32_t (*list_nearby(context *ctx, const voxel_space *space, int64_t *count))[3] {
  sparse_index nearby = space->nearby;
  int32_t(*cells)[3] = allocate(ctx, *count = index_finish(ctx, &nearby), sizeof *cells);
  if (cells)
    list_places(ctx, &nearby, space->window, cells);
  return cells;
}

static bool share_nodes(context *ctx, voxel_space *space) {
  const arete_extent all = with_corners(extent_of_size(space->grid.size)), *own = &space->level.own;
  list candidates = {0};
  for (int32_t node = 0; node < space->level.node_count; node++) {
    const int32_t *at = space->node_place[node];
    bool between = false;
    for (int axis = 0; axis < 3; axis++)
      between |= (at[axis] == own->lower[axis] || at[axis] == own->upper[axis]) && at[axis] > 0 &&
                 at[axis] < space->grid.size[axis];
    if (between)
      add_candidate(ctx, &candidates,
                    (candidate){(uint64_t)place_in(&all, at[0], at[1], at[2]), node, 0});
  }
  release_halo(ctx, space->base.halo);
  return (space->base.halo = space->level.halo =
              new_halo(ctx, space->level.node_count, &candidates, 3));
}

static void mark_run(sparse_index *index, int64_t first, int64_t count) {
  for (int64_t at = first, end = first + count; at < end; at = (at | 31) + 1) {
    const uint32_t bits = ~0U >> (32 - min64(end - at, 32)) << (at & 31);
    uint32_t *word = &index->words[at >> 5].bits;
    if (bits & ~__atomic_load_n(word, __ATOMIC_RELAXED))
      __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
  }
}

/* For each run of elements along x at once. Returns the bounds of their cells. */
static bounds mark_corners(context *ctx, voxel_space *space, const arete_extent *corners) {
  int32_t(*cell)[3] = space->level.cell;
  const int64_t count = space->level.element_count;
  bounds of_span[MOST_SPANS], all = empty_bounds();
  FOR_EACH_SPAN (ctx, count, span) {
    bounds own = empty_bounds();
    for (int64_t first = span_start(count, span), end = span_start(count, span + 1), last = 0;
         first < end; first = last + 1) {
      for (last = first; last + 1 < end && cell[last + 1][0] == cell[last][0] + 1 &&
                         cell[last + 1][1] == cell[last][1] && cell[last + 1][2] == cell[last][2];)
        last++;
      include_point(&own, place_of(cell[first]));
      include_point(&own, place_of(cell[last]));
      for (int corner = 0; corner < 8; corner += 2)
        mark_run(&space->nodes, node_position(corners, cell[first], corner), last - first + 2);
    }
    of_span[span] = own;
  }
  for (int span = 0; count > 0 && span < span_count(count); span++) {
    include_point(&all, of_span[span].lower);
    include_point(&all, of_span[span].upper);
  }
  return all;
}

static bool number_nodes(context *ctx, voxel_space *space) {
  voxel_level *level = &space->level;
  const arete_extent corners = with_corners(space->window);
  if (!index_create(ctx, &space->nodes, extent_count(&corners)))
    return false;
  const bounds extent = bounds_over_ranks(ctx, mark_corners(ctx, space, &corners));
  space->base.extent = (bounds){from_grid(space, extent.lower),
                                from_grid(space, add3(extent.upper, make3(1, 1, 1)))};
  level->node_count = (int32_t)index_finish(ctx, &space->nodes);
  space->base.elements = elements_of(level);
  space->node_place = allocate(ctx, level->node_count, sizeof *space->node_place);
  if (!space->node_place)
    return false;
  list_places(ctx, &space->nodes, corners, space->node_place);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++)
    for (int corner = 0; corner < 8; corner += 2) {
      level->node[element][corner] =
          index_rank(&space->nodes, node_position(&corners, level->cell[element], corner));
      level->node[element][corner + 1] = level->node[element][corner] + 1;
    }
  return !ctx->ranks || share_nodes(ctx, space);
}

bool number_voxels(context *ctx, voxel_space *space) {
  voxel_level *level = &space->level;
  RELEASE(ctx, level->cell, level->node, space->base.scale, level->chunks.start,
          level->chunks.items, space->node_place, space->nodes.words);
  const int64_t count = index_finish(ctx, &space->cells), *size = space->grid.size;
  const char *remedy =
      space->surface ? "Lower Resolution." : "Crop or shrink the image with Extract Subset.";
  if (count > MOST_ELEMENTS)
    return fail(ctx, ARETE_TOO_LARGE, "The solid has %" PRId64 " elements; the limit is %d. %s",
                count, MOST_ELEMENTS, remedy);
  level->element_count = (int32_t)count;
  for (int axis = 0; axis < 3; axis++) {
    level->size[axis] = size[axis];
    level->spacing.at[axis] = grid_spacing(&space->grid, axis) / space->base.unit;
  }
  if (!require_memory(ctx, (double)count * BYTES_PER_ELEMENT, remedy) ||
      !allocate_elements(ctx, level))
    return false;
  space->base.scale = NEW_ZEROED(ctx, float, padded_count(count));
  if (!space->base.scale)
    return false;
  list_places(ctx, &space->cells, space->window, level->cell);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < level->element_count; element++)
    space->base.scale[element] = (float)fill_of(space, element);
  return number_nodes(ctx, space) && divide_into_chunks(ctx, level);
}

static int64_t wrapped_position(const voxel_level *level, int64_t element, int corner) {
  int64_t at[3];
  for (int axis = 0; axis < 3; axis++) {
    at[axis] = level->cell[element][axis] + (corner >> axis & 1);
    at[axis] = at[axis] == level->size[axis] ? 0 : at[axis];
  }
  return place_in(&level->own, at[0], at[1], at[2]);
}

bool wrap_voxels(context *ctx, voxel_space *space, arete_extent box) {
  voxel_level *level = &space->level;
  RELEASE(ctx, level->chunks.start, level->chunks.items, space->node_place, space->nodes.words);
  for (int axis = 0; axis < 3; axis++)
    level->size[axis] = extent_size(&box, axis);
  level->own = extent_of_size(level->size);
  level->periodic = true;
  if (!index_create(ctx, &space->nodes, extent_count(&box)))
    return false;
  FOR_EACH_ITEM (ctx, level->element_count, element) {
    for (int axis = 0; axis < 3; axis++)
      level->cell[element][axis] -= (int32_t)box.lower[axis];
    for (int corner = 0; corner < 8; corner++)
      index_mark_shared(&space->nodes, wrapped_position(level, element, corner));
  }
  level->node_count = (int32_t)index_finish(ctx, &space->nodes);
  space->base.elements = elements_of(level);
  if (!(space->node_place = allocate(ctx, level->node_count, sizeof *space->node_place)))
    return false;
  list_places(ctx, &space->nodes, level->own, space->node_place);
  FOR_EACH_ITEM (ctx, level->element_count, element)
    for (int corner = 0; corner < 8; corner++)
      level->node[element][corner] =
          index_rank(&space->nodes, wrapped_position(level, element, corner));
  return divide_into_chunks(ctx, level);
}

static bool find_nearest_cell(const voxel_space *space, vec3 position, int32_t best[3],
                              vec3 *local) {
  /* A surface also passes through cells that hold too little of it to be elements. */
  const double reach = space->surface ? 1.5 : 1e-6;
  double nearest = reach;
  /* Starts with the cell that holds the position. */
  for (int k = 13; k < 13 + 27 && nearest > 0; k++) {
    const int offset[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 % 3 - 1};
    vec3 cell, inside;
    for (int axis = 0; axis < 3; axis++) {
      cell.at[axis] = floor(position.at[axis]) + offset[axis];
      inside.at[axis] = lesser(greater(position.at[axis] - cell.at[axis], 0), 1);
    }
    const double distance = distance3(add3(cell, inside), position);
    if (distance < nearest && is_solid(space, (int64_t)cell.x, (int64_t)cell.y, (int64_t)cell.z)) {
      nearest = distance < 1e-9 ? 0 : distance;
      memcpy(best, (int32_t[]){(int32_t)cell.x, (int32_t)cell.y, (int32_t)cell.z},
             3 * sizeof *best);
      *local = inside;
    }
  }
  return nearest < reach;
}

location locate(const voxel_space *space, vec3 position) {
  const arete_extent *own = &space->level.own, near = widened(*own, 2, 2),
                     corners = with_corners(space->window);
  location found = {-1, .node = {-1, -1, -1, -1, -1, -1, -1, -1}};
  int32_t cell[3];
  bool in_reach = true;
  for (int axis = 0; axis < 3; axis++) {
    const double at = position.at[axis], size = (double)space->grid.size[axis];
    in_reach &= at > -2 && at < size + 2;
    cell[axis] = (int32_t)lesser(greater(at, 0), size - 1);
  }
  in_reach = in_reach && extent_has(&near, cell[0], cell[1], cell[2]) &&
             find_nearest_cell(space, position, cell, &found.local);
  found.is_own = extent_has(own, cell[0], cell[1], cell[2]);
  if (in_reach)
    found.element = index_find(&space->cells, place_in(&space->window, cell[0], cell[1], cell[2]));
  for (int corner = 0; in_reach && corner < 8; corner++)
    found.node[corner] = index_find(&space->nodes, node_position(&corners, cell, corner));
  if (in_reach)
    find_voxel_shapes(found.local, found.shape);
  return found;
}
