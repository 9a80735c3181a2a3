/* A coarse cell gets one element for each connected part of its children, and coarse elements
 * share a node only where their children do (Dick, Georgii and Westermann, 2011). Otherwise the
 * coarse levels of a porous solid would weld struts that merely pass each other. */
#include "Fem/Voxels/Levels/coarsen.h"
#include "Core/disjoint_sets.h"
#include "Core/sparse_index.h"
#include "Fem/Voxels/Levels/shared_levels.h"

/* Only the finer axes are coarsened, until the hexahedra are nearly cubes. */
static void choose_axes(const voxel_level *fine, voxel_level *coarse, coarsening *step) {
  double finest = INFINITY;
  for (int axis = 0; axis < 3; axis++)
    if (fine->size[axis] > 1)
      finest = lesser(finest, fine->spacing.at[axis]);
  *coarse = (voxel_level){.law = fine->law,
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

/* Sets the rank of each fine element's coarse cell among the occupied ones. */
static bool group_by_cell(context *ctx, const voxel_level *coarse, const coarsening *step,
                          int32_t *rank, groups *by_cell) {
  const voxel_level *fine = coarse->finer;
  sparse_index cells;
  if (!index_create(ctx, &cells, extent_count(&coarse->own)))
    return false;
  for (int32_t element = 0; element < fine->element_count; element++)
    index_mark(&cells, parent_cell(coarse, step, fine->cell[element]));
  const int64_t count = index_finish(ctx, &cells);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < fine->element_count; element++)
    rank[element] = index_rank(&cells, parent_cell(coarse, step, fine->cell[element]));
  release(ctx, cells.words);
  return group_by_key(ctx, rank, fine->element_count, count, by_cell);
}

/* Sets the parent of each fine element. Sets are over positions in by_cell, so that parents are
 * numbered in the order of their cells. */
static bool find_parents(context *ctx, voxel_level *coarse, const coarsening *step,
                         int32_t *parent) {
  const voxel_level *fine = coarse->finer;
  groups by_cell = {0};
  int32_t *sets = new_sets(ctx, fine->element_count);
  int32_t *last_visitor = NEW_UNSET(ctx, int32_t, fine->node_count);
  if (!sets || !last_visitor || !group_by_cell(ctx, coarse, step, parent, &by_cell))
    return false;
  for (int32_t at = 0; at < fine->element_count; at++) {
    const int32_t element = by_cell.items[at], cell_first = by_cell.start[parent[element]];
    for (int corner = 0; corner < 8; corner++) {
      int32_t *visitor = &last_visitor[fine->node[element][corner]];
      if (*visitor >= cell_first && sets[*visitor] != sets[at])
        join_sets(sets, *visitor, at);
      *visitor = at;
    }
  }
  coarse->element_count = number_sets(ctx, sets, fine->element_count);
  PARALLEL_FOR(ctx)
  for (int32_t at = 0; at < fine->element_count; at++)
    parent[by_cell.items[at]] = sets[at];
  RELEASE(ctx, sets, last_visitor, by_cell.start, by_cell.items);
  return true;
}

typedef struct point_tables {
  uint8_t of_child_corner[8][8];
  /* The corners that a point is interpolated from, in matching order for any element. */
  uint8_t support_count[HEX_POINTS], support[HEX_POINTS][8];
} point_tables;

static void tabulate_points(const coarsening *step, point_tables *tables) {
  *tables = (point_tables){0};
  for (int octant = 0; octant < 8; octant++)
    for (int corner = 0; corner < 8; corner++)
      for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3)
        tables->of_child_corner[octant][corner] +=
            (uint8_t)(2 * stride * place_in_parent(step, octant, axis, corner >> axis & 1));
  for (int point = 0; point < HEX_POINTS; point++)
    for (int corner = 0; corner < 8; corner++) {
      bool supports = true;
      for (int axis = 0, stride = 1; axis < 3; axis++, stride *= 3)
        supports &= point / stride % 3 != (corner >> axis & 1 ? 0 : 2);
      if (supports)
        tables->support[point][tables->support_count[point]++] = (uint8_t)corner;
    }
}

/* The first coarse element to meet a fine node interpolates it. Any other must agree there, so the
 * corners that the node depends on become one. */
static void join_corners(voxel_level *coarse, const coarsening *step, int32_t *sets, int32_t *owner,
                         int32_t *last_visitor) {
  const voxel_level *fine = coarse->finer;
  point_tables tables;
  tabulate_points(step, &tables);
  for (int32_t element = 0; element < coarse->element_count; element++)
    for (int32_t at = step->children.start[element]; at < step->children.start[element + 1]; at++) {
      const int32_t child = step->children.items[at];
      const uint8_t *points = tables.of_child_corner[child_octant(step, fine->cell[child])];
      for (int corner = 0; corner < 8; corner++) {
        const int32_t node = fine->node[child][corner];
        if (last_visitor[node] < 0) {
          owner[node] = element;
          coarse->finer_point[node] = points[corner];
        } else if (last_visitor[node] != element) {
          const uint8_t *ours = tables.support[points[corner]],
                        *theirs = tables.support[coarse->finer_point[node]];
          for (int k = 0; k < tables.support_count[points[corner]]; k++)
            if (sets[8 * element + ours[k]] != sets[8 * owner[node] + theirs[k]])
              join_sets(sets, 8 * element + ours[k], 8 * owner[node] + theirs[k]);
        }
        last_visitor[node] = element;
      }
    }
}

/* A shared node lies on a face of its coarse element. */
static bool share_nodes(context *ctx, voxel_level *coarse, const coarsening *step,
                        const int32_t *owner) {
  const sharing *fine = coarse->finer->halo->nodes;
  int32_t *support = NEW(ctx, int32_t, FACE_CORNERS * (int64_t)fine->count);
  point_tables tables;
  tabulate_points(step, &tables);
  for (int64_t i = 0; support && i < FACE_CORNERS * (int64_t)fine->count; i++) {
    const int32_t node = fine->item[i / FACE_CORNERS], point = coarse->finer_point[node];
    support[i] = coarse->node[owner[node]][tables.support[point][i % tables.support_count[point]]];
  }
  const bool shared = support && share_coarse_nodes(ctx, support, coarse);
  release(ctx, support);
  return shared;
}

static bool number_nodes(context *ctx, voxel_level *coarse, const coarsening *step) {
  const int32_t fine_nodes = coarse->finer->node_count, corners = 8 * coarse->element_count;
  int32_t *owner = NEW(ctx, int32_t, fine_nodes),
          *last_visitor = NEW_UNSET(ctx, int32_t, fine_nodes);
  coarse->finer_point = NEW(ctx, uint8_t, fine_nodes);
  if (!owner || !last_visitor || !coarse->finer_point)
    return false;
  int32_t *sets = (int32_t *)coarse->node;
  for (int32_t corner = 0; corner < corners; corner++)
    sets[corner] = corner;
  join_corners(coarse, step, sets, owner, last_visitor);
  coarse->node_count = number_sets(ctx, sets, corners);
  release(ctx, last_visitor);
  const bool grouped =
      (!coarse->finer->halo || share_nodes(ctx, coarse, step, owner)) &&
      group_by_key(ctx, owner, fine_nodes, coarse->element_count, &coarse->finer_nodes);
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
