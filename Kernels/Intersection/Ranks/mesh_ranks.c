/* Triangles go owner and visit as boxes do. A cell's triangles have one owner, and stay next to
 * each other, so that a pair of cells is found on one rank. */
#include "Core/disjoint_sets.h"
#include "Intersection/Ranks/ghost_boxes.h"

typedef struct traveller {
  placed_triangle placed;
  uint64_t name; /* of its cell */
  int32_t part, in_strip;
} traveller;

typedef struct party {
  traveller *members;
  delivery route; /* its items are cells on the way to their owners, and then members */
} party;

static bool is_other(const traveller *self) { return self->name >> (ID_BITS + BLOCK_BITS); }

static uint64_t name_of_cell(const triangle_soup *soup, int32_t triangle) {
  const int index = range_holding(soup->cell_start, soup->block_count, soup->cell[triangle]);
  const arete_mesh_block *block = &soup->blocks[index];
  const int64_t within = soup->cell[triangle] - soup->cell_start[index];
  return make_name(triangle >= soup->first_other, block->block_id,
                   block->ids ? block->ids[within] : block->first_id + within);
}

static bool move_to_owners(context *ctx, const triangle_soup *soup, party *self) {
  box_set set;
  groups of_cell = {0};
  const int32_t *owner =
      boxes_of_soup(ctx, soup, &set) ? partition_boxes(ctx, reader_of(&set)) : NULL;
  int32_t *rank = NEW(ctx, int32_t, soup->count);
  if (!rank ||
      !group_by_key(ctx, soup->cell, soup->count, soup->cell_start[soup->block_count], &of_cell))
    return false;
  for (int32_t at = 0, last_cell = -1, last_rank = 0; at < soup->count; at++) {
    const int32_t triangle = of_cell.items[at];
    if (!soup->ignored[triangle] && soup->cell[triangle] != last_cell) {
      last_cell = soup->cell[triangle];
      last_rank = owner ? owner[triangle] : own_rank(ctx);
    }
    rank[at] = soup->ignored[triangle] ? -1 : last_rank;
  }
  if (!plan_delivery(ctx, rank, soup->count, &self->route))
    return false;
  int32_t count = sent_count(ctx, &self->route), *source = self->route.sent.items;
  traveller *packed = NEW(ctx, traveller, count);
  PARALLEL_FOR(ctx)
  for (int32_t at = 0; at < (packed ? count : 0); at++) {
    const int32_t triangle = of_cell.items[source[at]];
    packed[at] = (traveller){triangle_at(soup, triangle), name_of_cell(soup, triangle),
                             (int32_t)part_of_triangle(soup, triangle),
                             soup->in_strip && soup->in_strip[triangle]};
    source[at] = soup->cell[triangle];
  }
  self->members = deliver_packed(ctx, &self->route, packed, sizeof *packed);
  RELEASE(ctx, packed, rank, (void *)owner, of_cell.start, of_cell.items);
  return self->members;
}

/* The triangles at owner, and any visitors, as one soup. */
typedef struct meeting_place {
  triangle_soup soup;
  int64_t cell_start[2];
  arete_mesh_block block;
  int32_t *member; /* of each triangle; those of the visitors are counted on from the others' */
  uint64_t *name;  /* of each cell */
  uint8_t *visiting;
} meeting_place;

static bool gather_parties(context *ctx, const party *owner, const party *visitors, bool two_meshes,
                           meeting_place *self) {
  const int64_t own = owner->route.count, count = own + visitors->route.count;
  if (count > MOST_TRIANGLES)
    return fail(ctx, ARETE_TOO_LARGE, "A rank has more than 7e8 triangles. Use more ranks.");
  placed_triangle *placed = NEW(ctx, placed_triangle, count);
  triangle_soup *soup = &self->soup;
  *self = (meeting_place){{.blocks = &self->block,
                           .block_count = 1,
                           .cell_start = self->cell_start,
                           .two_meshes = two_meshes,
                           .points = {placed, ARETE_FLOAT64, 3 * count},
                           .corners = new_sets(ctx, 3 * count),
                           .cell = NEW(ctx, int32_t, count),
                           .part = NEW(ctx, int32_t, count),
                           .ignored = NEW_ZEROED(ctx, uint8_t, count),
                           .in_strip = NEW(ctx, uint8_t, count)},
                          .member = NEW(ctx, int32_t, count),
                          .name = NEW(ctx, uint64_t, count),
                          .visiting = NEW(ctx, uint8_t, count)};
  int64_t *cells = &self->cell_start[1];
  for (int side = 0; side < 2 && !failed(ctx); side++) {
    soup->first_other = soup->count;
    for (int32_t i = 0; i < count; i++) {
      const traveller *next = i < own ? owner->members + i : visitors->members + (i - own);
      if (is_other(next) != side)
        continue;
      if (*cells == 0 || self->name[*cells - 1] != next->name)
        self->name[(*cells)++] = next->name;
      const int32_t at = soup->count++;
      placed[at] = next->placed;
      soup->cell[at] = (int32_t)*cells - 1;
      soup->part[at] = next->part;
      soup->in_strip[at] = (uint8_t)next->in_strip;
      self->member[at] = i;
      self->visiting[at] = i >= own;
    }
  }
  return !failed(ctx);
}

static void release_meeting_place(context *ctx, const meeting_place *self) {
  const triangle_soup *soup = &self->soup;
  RELEASE(ctx, (void *)soup->points.xyz, soup->corners, soup->cell, soup->part, soup->ignored,
          soup->in_strip, self->member, self->name, self->visiting);
}

static bool pay_visits(context *ctx, const party *owner, bool two_meshes, party *visitors) {
  meeting_place own;
  box_set set;
  outbox visits[2] = {0}, hosts[2] = {0};
  if (!gather_parties(ctx, owner, &(party){0}, two_meshes, &own) ||
      !boxes_of_soup(ctx, &own.soup, &set) || !list_ghosts(ctx, reader_of(&set), visits, hosts) ||
      !move_items(ctx, &visits[1].items, &visits[0].items, sizeof(int32_t)) ||
      !move_items(ctx, &visits[1].ranks, &visits[0].ranks, sizeof(int32_t)) ||
      !plan_outbox(ctx, visits, &visitors->route))
    return false;
  for (int32_t at = 0; at < sent_count(ctx, &visitors->route); at++)
    visitors->route.sent.items[at] = own.member[visitors->route.sent.items[at]];
  release_meeting_place(ctx, &own);
  visitors->members = deliver(ctx, &visitors->route, owner->members, sizeof(traveller));
  return visitors->members;
}

/* A cell's first triangle carries its count. */
static bool return_counts(context *ctx, const meeting_place *all, const party *owner,
                          const party *visitors, arete_mesh_intersection_result *result) {
  const int32_t *cell = all->soup.cell, *of_cell = result->counts;
  int32_t *carried = NEW(ctx, int32_t, all->soup.count);
  if (!carried || !(result->counts = NEW_ZEROED(ctx, int32_t, result->cell_count)))
    return false;
  for (int32_t at = 0; at < all->soup.count; at++)
    carried[all->member[at]] = at == 0 || cell[at] != cell[at - 1] ? of_cell[cell[at]] : 0;
  return add_answers(ctx, &visitors->route, carried + owner->route.count, carried) &&
         add_answers(ctx, &owner->route, carried, result->counts);
}

static void name_pairs(const meeting_place *all, const arete_mesh_intersection_result *result) {
  for (int64_t i = 0; i < result->pair_count; i++) {
    const uint64_t a = all->name[result->first[i]], b = all->name[result->second[i]],
                   first = a < b ? a : b, second = a < b ? b : a;
    result->first[i] = id_in_name(first);
    result->second[i] = id_in_name(second);
    result->first_block[i] = block_in_name(first);
    result->second_block[i] = block_in_name(second);
  }
}

bool intersect_soups(context *ctx, const triangle_soup *given, double most_pairs,
                     arete_mesh_intersection_result *result) {
  for (const arete_mesh_block *block = given->blocks; block < given->blocks + given->block_count;
       block++)
    if (!check_names(ctx, block->block_id, block->ids, block->first_id, block->cell_count))
      return false;
  party owner = {0}, visitors = {0};
  meeting_place all;
  if (!move_to_owners(ctx, given, &owner) ||
      !pay_visits(ctx, &owner, given->two_meshes, &visitors) ||
      !gather_parties(ctx, &owner, &visitors, given->two_meshes, &all))
    return false;
  all.soup.rounding = given->rounding;
  RELEASE(ctx, owner.members, visitors.members);
  if (!intersect_soup(ctx, &all.soup, all.visiting, most_pairs, result))
    return false;
  name_pairs(&all, result);
  result->cell_count = given->cell_start[given->block_count];
  result->degenerate = given->degenerate;
  return return_counts(ctx, &all, &owner, &visitors, result);
}
