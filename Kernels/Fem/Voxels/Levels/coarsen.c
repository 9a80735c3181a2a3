/* See coarsening.h. */
#include "Fem/Voxels/Levels/coarsen.h"
#include "Fem/Voxels/Levels/shared_levels.h"

/* Only the finer axes are coarsened, until the hexahedra are nearly cubes. */
void choose_axes(const voxel_level *fine, voxel_level *coarse, coarsening *step) {
  double finest = INFINITY;
  for (int axis = 0; axis < 3; axis++)
    if (fine->size[axis] > 1)
      finest = lesser(finest, fine->spacing.at[axis]);
  *coarse = (voxel_level){.periodic = fine->periodic,
                          .law = fine->law,
                          .coefficient = {fine->coefficient[0], fine->coefficient[1]},
                          .terms = fine->terms,
                          .finer = fine};
  for (int axis = 0; axis < 3; axis++) {
    const int halved = step->halved[axis] = fine->spacing.at[axis] < 1.42 * finest;
    coarse->size[axis] = (fine->size[axis] + halved) >> halved;
    coarse->own.lower[axis] = fine->own.lower[axis] >> halved;
    coarse->own.upper[axis] = (fine->own.upper[axis] + halved) >> halved;
    coarse->spacing.at[axis] = fine->spacing.at[axis] * (1 + halved);
  }
}

bool can_coarsen(const voxel_level *fine) {
  voxel_level coarse;
  coarsening step;
  choose_axes(fine, &coarse, &step);
  const int64_t *first = fine->own.lower;
  return !((first[0] & step.halved[0]) | (first[1] & step.halved[1]) | (first[2] & step.halved[2]));
}

static int64_t parent_cell(const voxel_level *coarse, const coarsening *step,
                           const int32_t cell[3]) {
  const int *halved = step->halved;
  return place_in(&coarse->own, cell[0] >> halved[0], cell[1] >> halved[1], cell[2] >> halved[2]);
}

/* Sets the rank of each fine element's coarse cell among the occupied ones, and returns how many.
 */
static int64_t rank_cells(context *ctx, const voxel_level *coarse, const coarsening *step,
                          int32_t *rank) {
  const voxel_level *fine = coarse->finer;
  sparse_index cells;
  if (!index_create(ctx, &cells, extent_count(&coarse->own)))
    return 0;
  FOR_EACH_ITEM (ctx, fine->element_count, element)
    index_mark_shared(&cells, parent_cell(coarse, step, fine->cell[element]));
  const int64_t count = index_finish(ctx, &cells);
  FOR_EACH_ITEM (ctx, fine->element_count, element)
    rank[element] = index_rank(&cells, parent_cell(coarse, step, fine->cell[element]));
  release(ctx, cells.words);
  return count;
}

/* As join_siblings. The last cell of a periodic axis may have the parity of the first, which it
 * touches, so it takes a third colour. */
static void join_periodic_siblings(const voxel_level *coarse, const coarsening *step,
                                   int32_t element, int32_t position, int32_t *visitors,
                                   int32_t *sets) {
  int colour = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int32_t at = coarse->finer->cell[element][axis] >> step->halved[axis];
    colour = 3 * colour + (at == coarse->size[axis] - 1 ? 2 : at & 1);
  }
  for (int corner = 0; corner < 8; corner++) {
    const int64_t node = coarse->finer->node[element][corner];
    const int32_t last = swap_atomically(&visitors[27 * node + colour], position);
    if (last >= 0)
      join_sets_atomically(sets, last, position);
  }
}

/* Sets are over positions in by_cell, so that parents are numbered in the order of their cells. */
static bool find_parents(context *ctx, voxel_level *coarse, const coarsening *step,
                         int32_t *parent) {
  const voxel_level *fine = coarse->finer;
  coarse->element_count = (int32_t)rank_cells(ctx, coarse, step, parent);
  /* The finest elements of a cell all share the node in its middle. */
  if (!fine->finer || failed(ctx))
    return !failed(ctx);
  groups by_cell = {0};
  int32_t *sets = new_sets(ctx, fine->element_count),
          *visitors =
              NEW_UNSET(ctx, int32_t, (fine->periodic ? 27 : 8) * (int64_t)fine->node_count);
  if (!group_by_key(ctx, parent, fine->element_count, coarse->element_count, &by_cell))
    return false;
  const fine_elements view = view_of_children(fine, step);
  FOR_EACH_ITEM (ctx, fine->element_count, at)
    if (fine->periodic)
      join_periodic_siblings(coarse, step, by_cell.items[at], (int32_t)at, visitors, sets);
    else
      join_siblings(&view, by_cell.items[at], (int32_t)at, visitors, sets);
  coarse->element_count = number_sets(ctx, sets, fine->element_count);
  FOR_EACH_ITEM (ctx, fine->element_count, at)
    parent[by_cell.items[at]] = sets[at];
  RELEASE(ctx, sets, visitors, by_cell.start, by_cell.items);
  return true;
}

/* A shared node lies on a face of its coarse element. With fewer corners there, they repeat. */
static bool share_nodes(context *ctx, voxel_level *coarse, const uint64_t *claims) {
  const sharing *fine = coarse->finer->halo->nodes;
  int32_t *support = NEW(ctx, int32_t, FACE_CORNERS * (int64_t)fine->count);
  for (int64_t i = 0; support && i < fine->count; i++) {
    const uint64_t claim = claims[fine->item[i]];
    const int middle = middle_axes(point_in(claim));
    for (int k = 0, step = 0; k < FACE_CORNERS; k++, step = (step - middle) & middle)
      support[FACE_CORNERS * i + k] =
          coarse->node[owner_in(claim)][base_corner(point_in(claim)) | step];
  }
  const bool shared = support && share_coarse_nodes(ctx, support, coarse);
  release(ctx, support);
  return shared;
}

static fine_elements children_of(const voxel_level *coarse, const coarsening *step,
                                 int64_t parent) {
  const int32_t child = step->children.items[step->children.start[parent]];
  const coarsening own = without_axes(*step, lone_axes(coarse->finer, step, child));
  return view_of_children(coarse->finer, &own);
}

static bool number_nodes(context *ctx, voxel_level *coarse, const coarsening *step) {
  const int32_t fine_nodes = coarse->finer->node_count, corners = 8 * coarse->element_count;
  uint64_t *claims = NEW_UNSET(ctx, uint64_t, fine_nodes);
  int32_t *owner = NEW(ctx, int32_t, fine_nodes), *sets = (int32_t *)coarse->node;
  coarse->finer_point = NEW(ctx, uint8_t, fine_nodes);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, corners, corner) {
    sets[corner] = (int32_t)corner;
    if (corner % 8 == 0) {
      const fine_elements view = children_of(coarse, step, corner / 8);
      claim_nodes(&view, corner / 8, claims);
    }
  }
#pragma omp parallel for schedule(dynamic, 1024) num_threads(span_team(ctx, corners))
  for (int32_t element = 0; element < coarse->element_count; element++) {
    const fine_elements view = children_of(coarse, step, element);
    join_corners(&view, element, claims, sets);
  }
  coarse->node_count = number_sets(ctx, sets, corners);
  FOR_EACH_ITEM (ctx, fine_nodes, node) {
    owner[node] = owner_in(claims[node]);
    coarse->finer_point[node] = (uint8_t)point_number(point_in(claims[node]));
  }
  const bool shared = !coarse->finer->halo || share_nodes(ctx, coarse, claims);
  release(ctx, claims);
  const bool grouped =
      shared && group_by_key(ctx, owner, fine_nodes, coarse->element_count, &coarse->finer_nodes);
  release(ctx, owner);
  return grouped;
}

bool coarsen_elements(context *ctx, const voxel_level *fine, voxel_level *coarse,
                      coarsening *step) {
  choose_axes(fine, coarse, step);
  int32_t *parent = NEW(ctx, int32_t, fine->element_count);
  if (!parent || !find_parents(ctx, coarse, step, parent) || !allocate_elements(ctx, coarse) ||
      !group_by_key(ctx, parent, fine->element_count, coarse->element_count, &step->children))
    return false;
  release(ctx, parent);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < coarse->element_count; element++)
    for (int axis = 0; axis < 3; axis++)
      coarse->cell[element][axis] =
          fine->cell[step->children.items[step->children.start[element]]][axis] >>
          step->halved[axis];
  return number_nodes(ctx, coarse, step) && divide_into_chunks(ctx, coarse);
}
