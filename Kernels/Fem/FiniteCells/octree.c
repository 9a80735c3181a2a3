#include "Fem/FiniteCells/octree.h"
#include "Core/joined_lists.h"

enum { CELLS_PER_BLOCK = 16 };

/* The leaf or the cell of that level that holds the place; NULL outside the roots. */
static cut_cell *find_cell(const octree *self, int level, const int32_t at[3]) {
  int64_t root = 0;
  for (int axis = 2; axis >= 0; axis--) {
    if (at[axis] < 0 || at[axis] >> level >= self->roots[axis])
      return NULL;
    root = root * self->roots[axis] + (at[axis] >> level);
  }
  cut_cell *cell = cell_at(self, root);
  while (cell->first_child && level-- > 0)
    cell = cell_at(self, cell->first_child + (at[0] >> level & 1) + 2 * (at[1] >> level & 1) +
                             4 * (at[2] >> level & 1));
  return cell;
}

static void search_cell(const octree *self, const cut_cell *cell, vec3 point, double *reach,
                        int32_t *found) {
  const bounds box = box_of_cell(self, cell);
  const double away = distance_to_box(&box, point);
  if (!(away < *reach))
    return;
  const vec3 side = sub3(scale3(2, point), add3(box.lower, box.upper));
  for (int k = 0, nearest = (side.x > 0) + 2 * (side.y > 0) + 4 * (side.z > 0);
       cell->first_child && k < 8; k++)
    search_cell(self, cell_at(self, cell->first_child + (k ^ nearest)), point, reach, found);
  const int32_t piece =
      cell->piece_count > 0 ? find_nearest_leaf(&cell->partition, point, reach) : -1;
  if (piece >= 0) {
    *found = cell->first_piece + piece;
    *reach = greater(*reach, away);
  }
}

int32_t find_piece(const octree *self, vec3 point, double reach) {
  int32_t found = -1, from[3], to[3];
  for (int axis = 0; axis < 3; axis++) {
    const double at = point.at[axis], size = self->root_size.at[axis];
    if (!(fabs(at) < 4 * self->length))
      return -1;
    from[axis] = (int32_t)greater((at - reach) / size, 0);
    to[axis] = (int32_t)lesser((at + reach) / size, self->roots[axis] - 1);
  }
  for (int32_t z = from[2]; z <= to[2]; z++)
    for (int32_t y = from[1]; y <= to[1]; y++)
      for (int32_t x = from[0]; x <= to[0]; x++)
        search_cell(self, find_cell(self, 0, (int32_t[]){x, y, z}), point, &reach, &found);
  return found;
}

typedef struct link_search {
  context *ctx;
  const octree *tree;
  const cut_cell *own, *other;
  int32_t piece;
  polygon_list *links;
} link_search;

static void add_link(void *user, int32_t label, const vec3 *corner, int count) {
  const link_search *self = user;
  if (label >= 0 && is_wider_than(corner, count, self->tree->tolerance))
    append_polygon(self->ctx, self->links, corner, count, self->piece,
                   self->other->first_piece + label);
}

static void look_across(void *user, int32_t label, const vec3 *corner, int count) {
  link_search *self = user;
  self->piece = self->own->first_piece + label;
  if (label >= 0)
    visit_leaves(self->other->partition.nodes, self->other->partition.root, corner, count, add_link,
                 self);
}

static void link_cell(context *ctx, const octree *self, const cut_cell *cell, polygon_list *links) {
  const bounds box = box_of_cell(self, cell);
  for (int side = 0; side < 6 && cell->piece_count > 0; side++) {
    int32_t beside[3] = {cell->at[0], cell->at[1], cell->at[2]};
    beside[side / 2] += side % 2 ? 1 : -1;
    const cut_cell *other = find_cell(self, cell->level, beside);
    if (!other || other->piece_count == 0 || (other->level == cell->level && side % 2 == 0))
      continue;
    polygon face;
    face_of_box(&box, side, &face);
    visit_leaves(cell->partition.nodes, cell->partition.root, face.corner, 4, look_across,
                 &(link_search){ctx, self, cell, other, 0, links});
  }
}

static bool join_links(context *ctx, const polygon_list *blocks, int64_t count, polygon_list *all) {
  list *entries = NEW(ctx, list, count), *corners = NEW(ctx, list, count);
  int64_t *first = NEW(ctx, int64_t, count + 1);
  if (!first)
    return false;
  for (int64_t block = 0; block < count; block++) {
    entries[block] = blocks[block].entries;
    corners[block] = blocks[block].corners;
    first[block] = corners[block].count;
  }
  counts_to_offsets(ctx, first, count);
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < count; block++)
    for (int64_t at = 0; at < entries[block].count; at++)
      polygon_at(&blocks[block], at)->first += (int32_t)first[block];
  clear_polygons(all);
  append_lists(ctx, entries, count, sizeof(listed_polygon), &all->entries);
  append_lists(ctx, corners, count, sizeof(vec3), &all->corners);
  RELEASE(ctx, entries, corners, first);
  return !failed(ctx);
}

static bool link_pieces(context *ctx, octree *self) {
  const int64_t block_count = divide_up(self->cells.count, CELLS_PER_BLOCK);
  self->piece_count = 0;
  for (cut_cell *cell = cell_at(self, 0); cell < cell_at(self, self->cells.count); cell++) {
    cell->first_piece = self->piece_count;
    self->piece_count += cell->piece_count;
  }
  release(ctx, self->pieces);
  self->pieces = allocate(ctx, self->piece_count, sizeof(void *));
  polygon_list *blocks = NEW_ZEROED(ctx, polygon_list, block_count);
  if (!blocks)
    return false;
  PARALLEL_TASKS(ctx)
  for (int64_t block = 0; block < block_count; block++)
    for (int64_t i = block * CELLS_PER_BLOCK;
         i < min64(self->cells.count, (block + 1) * CELLS_PER_BLOCK); i++) {
      for (int32_t k = 0; k < cell_at(self, i)->piece_count; k++)
        self->pieces[cell_at(self, i)->first_piece + k] = &cell_at(self, i)->pieces[k];
      link_cell(ctx, self, cell_at(self, i), &blocks[block]);
    }
  join_links(ctx, blocks, block_count, &self->links);
  release(ctx, blocks);
  return !failed(ctx);
}

static bool fill_cells(context *ctx, octree *self, int64_t first) {
  basis shapes;
  make_basis(&shapes);
#pragma omp parallel num_threads(team_size(ctx))
  {
    box_cutter cutter = {ctx, &self->solid, self->tolerance, .root = 0};
#pragma omp for schedule(dynamic)
    for (int64_t i = first; i < self->cells.count; i++)
      if (i % 16 ? !failed(ctx) : keep_going(ctx, 0))
        integrate_cell(&cutter, self, &shapes, cell_at(self, i));
    release_cutter(&cutter);
  }
  return !failed(ctx) && link_pieces(ctx, self);
}

octree *new_octree(context *ctx, const arete_surface *surface) {
  octree *self = NEW_ZEROED(ctx, octree, 1);
  if (!self || !place_octree(ctx, surface, self))
    return NULL;
  const int32_t *roots = self->roots, count = roots[0] * roots[1] * roots[2];
  cut_cell *cells = APPEND(ctx, &self->cells, cut_cell, count);
  for (int32_t i = 0; cells && i < count; i++)
    cells[i] = (cut_cell){.at = {i % roots[0], i / roots[0] % roots[1], i / roots[0] / roots[1]}};
  if (!cells || !fill_cells(ctx, self, 0))
    return NULL;
  double volume = 0, area = 1e-300;
  for (int32_t k = 0; k < self->piece_count; k++) {
    volume += self->pieces[k]->volume;
    area += self->pieces[k]->hull_area;
  }
  for (int64_t link = 0; link < self->links.entries.count; link++)
    area -= 2 * area_of(corners_of(&self->links, polygon_at(&self->links, link)),
                        polygon_at(&self->links, link)->count);
  self->depth = volume / area;
  return self;
}

bool refine_octree(context *ctx, octree *self, bool *marked) {
  const int64_t count = self->cells.count;
  for (bool more = true; more;) {
    more = false;
    for (int64_t at = self->links.entries.count - 1; at >= 0; at--) {
      const int32_t *pair = polygon_at(&self->links, at)->tag, fine = self->pieces[pair[0]]->cell,
                    coarse = self->pieces[pair[1]]->cell;
      if (marked[fine] && !marked[coarse] &&
          cell_at(self, coarse)->level < cell_at(self, fine)->level)
        more = marked[coarse] = true;
    }
  }
  for (int64_t i = 0; i < count; i++) {
    cut_cell *children = marked[i] ? APPEND(ctx, &self->cells, cut_cell, 8) : NULL,
             *own = cell_at(self, i);
    if (!children)
      continue;
    for (int k = 0; k < 8; k++)
      children[k] = (cut_cell){
          own->level + 1,
          {2 * own->at[0] + (k & 1), 2 * own->at[1] + (k >> 1 & 1), 2 * own->at[2] + (k >> 2)},
          .first_child = 0};
    release(ctx, own->pieces);
    own->pieces = NULL;
    own->piece_count = 0;
    own->first_child = (int32_t)(self->cells.count - 8);
  }
  return !failed(ctx) && fill_cells(ctx, self, count);
}
