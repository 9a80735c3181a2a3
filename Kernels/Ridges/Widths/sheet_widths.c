/* A sheet is measured where it crosses the edges of a lattice of blocks. Its vertices interpolate
 * between the stations on their own block. */
#include "Parallel/Ranks/delivery.h"
#include "Ridges/Widths/section.h"
#include "Ridges/Widths/widths.h"
#include "Ridges/ridge_options.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"

/* In cells; and how many blocks a measurement is carried into a part that has none. */
enum { BLOCK = 7, ROUNDS = 2 };

typedef struct station {
  section cut;
  int32_t sheet;
  int32_t block[2][3]; /* of two opposite corners of its quad */
} station;

typedef struct block_map {
  vec3 per_unit, offset;
} block_map;

/* The outermost edges lie a little inside the image, alike on both sides. */
static block_map block_map_of(const frame *place) {
  block_map self = {.per_unit =
                        frame_to_index(place, make3(1.0 / BLOCK, 1.0 / BLOCK, 1.0 / BLOCK))};
  for (int axis = 0; axis < 3; axis++)
    self.offset.at[axis] =
        1 - ((double)((place->grid.size[axis] + BLOCK - 4) % BLOCK) + 3.1) / (2 * BLOCK);
  return self;
}

static inline void find_block(const block_map *map, const skeleton_vertex *vertex,
                              int32_t block[3]) {
  for (int axis = 0; axis < 3; axis++)
    block[axis] = (int32_t)(vertex->position[axis] * map->per_unit.at[axis] + map->offset.at[axis]);
}

static void describe_quad(const skeleton *graph, const int32_t *corner, station *self) {
  vec3 centre = {0};
  skeleton_vertex *mean = &self->cut.at;
  for (int k = 0; k < 6; k++) {
    const skeleton_vertex *vertex = &graph->vertices[corner[k]];
    centre = add_scaled3(centre, 1.0 / 6, from_floats(vertex->position));
    mean->strength += vertex->strength / 6;
    mean->scale += vertex->scale / 6;
  }
  mean->radius = mean->scale;
  to_floats(mean->position, centre);
  to_floats(self->cut.axis,
            unit3(add3(triangle_normal(graph, corner), triangle_normal(graph, corner + 3))));
  self->cut.of_sheet = true;
  self->sheet = graph->sheet[corner[0]];
}

/* Without `has_station`, only a quad around a block's edge becomes one. */
static inline void consider_quad(context *ctx, const skeleton *graph, const bool *own,
                                 const bool *has_station, const block_map *map, int64_t quad,
                                 list *found) {
  const int32_t *corner = triangle_at(graph, 2 * quad);
  if (has_station && has_station[graph->sheet[corner[0]]])
    return;
  int32_t lowest = corner[0], highest = corner[0], block[2][3];
  for (int k = 1; k < 6; k++) {
    lowest = corner[k] < lowest ? corner[k] : lowest;
    highest = corner[k] > highest ? corner[k] : highest;
  }
  find_block(map, &graph->vertices[lowest], block[0]);
  find_block(map, &graph->vertices[highest], block[1]);
  const int apart =
      (block[0][0] != block[1][0]) + (block[0][1] != block[1][1]) + (block[0][2] != block[1][2]);
  if ((apart < 2 && !has_station) || (own && !own[highest]))
    return;
  station added = {0};
  memcpy(added.block, block, sizeof block);
  describe_quad(graph, corner, &added);
  PUSH(ctx, found, station, added);
}

bool choose_sheet_stations(context *ctx, const skeleton *graph, const bool *own, list *stations) {
  const block_map map = block_map_of(&graph->frame);
  const int64_t quads = triangle_count(graph) / 2;
  bool *has_station = NEW_ZEROED(ctx, bool, graph->sheet_count);
  COLLECT(ctx, stations, station, quads, FEWEST_TESTS, quad, found,
          consider_quad(ctx, graph, own, NULL, &map, quad, &found));
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, stations->count, i)
    raise_flag(&has_station[((const station *)stations->items)[i].sheet]);
  /* A sheet that slips through the lattice is narrow, and is measured everywhere. */
  if (mark_over_ranks(ctx, has_station, graph->sheet_count) &&
      memchr(has_station, false, (size_t)graph->sheet_count))
    COLLECT(ctx, stations, station, quads, FEWEST_TESTS, quad, found,
            consider_quad(ctx, graph, own, has_station, &map, quad, &found));
  release(ctx, has_station);
  return !failed(ctx);
}

static bool measure_stations(context *ctx, const scale_space *space, const list *stations) {
  station *all = stations->items;
  section *cuts = NEW(ctx, section, stations->count);
  if (!cuts)
    return false;
  FOR_EACH_ITEM (ctx, stations->count, i)
    cuts[i] = all[i].cut;
  measure_sections(ctx, space, cuts, stations->count);
  FOR_EACH_ITEM (ctx, stations->count, i)
    all[i].cut = cuts[i];
  release(ctx, cuts);
  return !failed(ctx);
}

/* Of a sheet's stations of each grade. */
typedef struct sheet_sums {
  double radius[GRADES], count[GRADES];
} sheet_sums;

static int best_grade(const sheet_sums *sums) {
  return sums->count[MEASURED] > 0 ? MEASURED : sums->count[ESTIMATED] > 0 ? ESTIMATED : FROM_SCALE;
}

static float typical_radius(const sheet_sums *sums) {
  return (float)(sums->radius[best_grade(sums)] / sums->count[best_grade(sums)]);
}

static sheet_sums *sum_sheets(context *ctx, const list *stations, int32_t sheet_count) {
  const station *all = stations->items;
  sheet_sums *sums = NEW_ZEROED(ctx, sheet_sums, sheet_count);
  int32_t *sheets = NEW(ctx, int32_t, stations->count);
  if (failed(ctx))
    return NULL;
  FOR_EACH_ITEM (ctx, stations->count, i)
    sheets[i] = all[i].sheet;
  groups of_sheet;
  if (!group_by_key(ctx, sheets, stations->count, sheet_count, &of_sheet))
    return NULL;
  FOR_EACH_WALK (ctx, sheet_count, sheet)
    for (int32_t at = of_sheet.start[sheet]; at < of_sheet.start[sheet + 1]; at++) {
      const section *cut = &all[of_sheet.items[at]].cut;
      sums[sheet].radius[cut->grade] += cut->at.radius;
      sums[sheet].count[cut->grade]++;
    }
  RELEASE(ctx, sheets, of_sheet.start, of_sheet.items);
  return SUM_OVER_RANKS(ctx, sums, sheet_count) ? sums : NULL;
}

/* The blocks whose stations bear on a vertex of a subdomain's triangles. */
static arete_extent blocks_around(const scale_space *space, arete_extent samples) {
  const bool empty = extent_count(&samples) == 0;
  for (int axis = 0; !empty && axis < 3; axis++) {
    const int64_t rim = graph_reach(space, axis) / BLOCK + ROUNDS + 4;
    samples.lower[axis] = max64(samples.lower[axis] / BLOCK - rim, 0);
    samples.upper[axis] =
        min64(samples.upper[axis] / BLOCK + rim, space->whole.grid.size[axis] / BLOCK + 1) + 1;
  }
  return samples;
}

static bool touches(const station *self, const arete_extent *blocks) {
  bool does = true;
  for (int axis = 0; axis < 3; axis++)
    does &= self->block[1][axis] >= blocks->lower[axis] - 1 &&
            self->block[0][axis] <= blocks->upper[axis];
  return does;
}

static bool add_other_ranks_stations(context *ctx, arete_extent window, list *stations) {
  list windows;
  outbox sent = {0};
  delivery route;
  if (!gather_items(ctx, &window, 1, sizeof window, &windows))
    return false;
  for (int rank = 0; rank < rank_count(ctx); rank++) {
    const arete_extent shared = overlap_of(window, (const arete_extent *)windows.items + rank);
    for (int64_t i = 0; rank != own_rank(ctx) && extent_count(&shared) > 0 && i < stations->count;
         i++)
      if (touches((const station *)stations->items + i, &shared))
        POST(ctx, &sent, rank, station, ((const station *)stations->items)[i]);
  }
  station *received = send_outbox(ctx, &sent, sizeof *received, &route),
          *added = received ? APPEND(ctx, stations, station, route.count) : NULL;
  if (!added)
    return !failed(ctx);
  memcpy(added, received, (size_t)route.count * sizeof *added);
  release_delivery(ctx, &route);
  RELEASE(ctx, received, windows.items);
  return true;
}

typedef struct lattice {
  const station *stations;
  int64_t count, block_count;
  arete_extent window;
  sparse_index index; /* of the blocks that have stations */
  int32_t *blocks;    /* four of each station, or -1 */
  groups slots;       /* of each block: places in that array */
} lattice;

static int64_t place_of_block(const lattice *self, int64_t x, int64_t y, int64_t z) {
  return extent_has(&self->window, x, y, z) ? place_in(&self->window, x, y, z) : -1;
}

static void list_blocks(const lattice *self, const station *own, int64_t places[4]) {
  const int32_t(*ends)[3] = own->block;
  int count = 0;
  for (int k = 0; k <= (ends[0][2] != ends[1][2]); k++)
    for (int j = 0; j <= (ends[0][1] != ends[1][1]); j++)
      for (int i = 0; i <= (ends[0][0] != ends[1][0]) && count < 4; i++)
        places[count++] = place_of_block(self, ends[i][0], ends[j][1], ends[k][2]);
  while (count < 4)
    places[count++] = -1;
}

static bool fill_lattice(context *ctx, lattice *self) {
  int64_t *places = NEW(ctx, int64_t, 4 * self->count);
  self->blocks = NEW(ctx, int32_t, 4 * self->count);
  if (failed(ctx) || !index_create(ctx, &self->index, extent_count(&self->window)))
    return false;
  FOR_EACH_WALK (ctx, self->count, i) {
    list_blocks(self, &self->stations[i], places + 4 * i);
    for (int k = 0; k < 4; k++)
      if (places[4 * i + k] >= 0)
        index_mark_shared(&self->index, places[4 * i + k]);
  }
  self->block_count = index_finish(ctx, &self->index);
  FOR_EACH_ITEM (ctx, 4 * self->count, slot)
    self->blocks[slot] = places[slot] < 0 ? -1 : index_rank(&self->index, places[slot]);
  release(ctx, places);
  return group_by_key(ctx, self->blocks, 4 * self->count, self->block_count, &self->slots);
}

/* Among the stations of its sheet with which it shares a block. NaN stands for no radius. */
static float mean_around(const lattice *self, const float *radius, int64_t own) {
  double sum = 0, count = 0;
  for (const int32_t *block = self->blocks + 4 * own; block < self->blocks + 4 * own + 4; block++)
    for (int32_t at = *block < 0 ? 0 : self->slots.start[*block];
         *block >= 0 && at < self->slots.start[*block + 1]; at++) {
      const int32_t other = self->slots.items[at] / 4;
      if (self->stations[other].sheet == self->stations[own].sheet && !isnan(radius[other])) {
        sum += radius[other];
        count++;
      }
    }
  return count > 0 ? (float)(sum / count) : NAN;
}

/* The stations of a sheet's best grade keep their radii, and hand them on to the others. */
static float *settle_radii(context *ctx, const scale_space *space, const lattice *self,
                           const sheet_sums *sums) {
  const station *all = self->stations;
  float *radius = NEW(ctx, float, self->count), *next = NEW(ctx, float, self->count);
  if (failed(ctx))
    return NULL;
  FOR_EACH_ITEM (ctx, self->count, i)
    radius[i] = all[i].cut.grade == best_grade(&sums[all[i].sheet]) ? all[i].cut.at.radius : NAN;
  for (int round = 0; round < ROUNDS; round++) {
    FOR_EACH_WALK (ctx, self->count, i) {
      const float share = round == 0 ? (float)need_for_averaging(space, &all[i].cut) : 0;
      next[i] = isnan(radius[i]) ? mean_around(self, radius, i)
                : share > 0.01F  ? radius[i] + share * (mean_around(self, radius, i) - radius[i])
                                 : radius[i];
      if (round == ROUNDS - 1 && isnan(next[i]))
        next[i] = typical_radius(&sums[all[i].sheet]);
    }
    float *swapped = radius;
    radius = next;
    next = swapped;
  }
  release(ctx, next);
  return radius;
}

/* A block's stations, packed for the loop over its vertices. Spare places are of no sheet. */
enum { PACK = 4 };
typedef struct station_pack {
  float position[3][PACK], radius[PACK], measured[PACK];
  int32_t sheet[PACK];
} station_pack;

static int64_t first_pack(const lattice *self, int64_t block) {
  return self->slots.start[block] / PACK + block;
}

static station_pack *pack_stations(context *ctx, const lattice *self, const float *radius) {
  station_pack *packs = NEW(ctx, station_pack, first_pack(self, self->block_count));
  if (!packs)
    return NULL;
  FOR_EACH_WALK (ctx, self->block_count, block) {
    const int32_t first = self->slots.start[block], count = self->slots.start[block + 1] - first;
    for (int k = 0; k < PACK * divide_up(count, PACK); k++) {
      const int32_t i = self->slots.items[first + min64(k, count - 1)] / 4;
      station_pack *pack = &packs[first_pack(self, block) + k / PACK];
      for (int axis = 0; axis < 3; axis++)
        pack->position[axis][k % PACK] = self->stations[i].cut.at.position[axis];
      pack->radius[k % PACK] = radius[i];
      pack->measured[k % PACK] = self->stations[i].cut.grade == MEASURED;
      pack->sheet[k % PACK] = k < count ? self->stations[i].sheet : -1;
    }
  }
  return packs;
}

/* Shepard's interpolation. */
typedef struct blend {
  float radius[PACK], weight[PACK], measured[PACK];
} blend;

static inline float total(const float sums[PACK]) {
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

static inline void blend_block(const lattice *self, const station_pack *packs, int64_t place,
                               const float position[3], int32_t sheet, blend *restrict sums) {
  const int32_t block = place < 0 ? -1 : index_find(&self->index, place);
  if (block < 0)
    return;
  const station_pack *pack = packs + first_pack(self, block);
  for (int32_t at = self->slots.start[block]; at < self->slots.start[block + 1];
       at += PACK, pack++) {
#pragma omp simd
    for (int k = 0; k < PACK; k++) {
      const float x = pack->position[0][k] - position[0], y = pack->position[1][k] - position[1],
                  z = pack->position[2][k] - position[2],
                  weight = (pack->sheet[k] == sheet ? 1.0F : 0) / (x * x + y * y + z * z + 1);
      sums->radius[k] += weight * pack->radius[k];
      sums->weight[k] += weight;
      sums->measured[k] += weight * pack->measured[k];
    }
  }
}

static void interpolate_vertices(context *ctx, const lattice *self, const station_pack *packs,
                                 const sheet_sums *of_sheet, skeleton *graph, uint8_t *measured) {
  const block_map map = block_map_of(&graph->frame);
  const int parts = part_count(graph->vertex_count, FEWEST_TESTS / 4);
  FOR_EACH_PART (ctx, parts, part)
    FOR_IN_PART (graph->vertex_count, parts, part, i) {
      skeleton_vertex *vertex = &graph->vertices[i];
      const int32_t sheet = graph->sheet[i];
      if (sheet < 0)
        continue;
      int32_t at[3];
      blend sums = {0};
      find_block(&map, vertex, at);
      blend_block(self, packs, place_of_block(self, at[0], at[1], at[2]), vertex->position, sheet,
                  &sums);
      measured[i] = total(sums.measured) > 0.5F * total(sums.weight);
      /* The rim of a sheet may end short of its block's edges. */
      for (int k = total(sums.weight) > 0 ? 27 : 0; k < 27; k++)
        blend_block(
            self, packs,
            place_of_block(self, at[0] + k % 3 - 1, at[1] + k / 3 % 3 - 1, at[2] + k / 9 - 1),
            vertex->position, sheet, &sums);
      vertex->radius = total(sums.weight) > 0 ? total(sums.radius) / total(sums.weight)
                                              : typical_radius(&of_sheet[sheet]);
    }
}

bool measure_sheets(context *ctx, const scale_space *space, list *stations, skeleton *graph,
                    uint8_t *measured) {
  if (graph->sheet_count == 0)
    return true;
  lattice blocks = {.window = blocks_around(space, space->own)};
  sheet_sums *sums =
      measure_stations(ctx, space, stations) ? sum_sheets(ctx, stations, graph->sheet_count) : NULL;
  if (!sums || (ctx->ranks && !add_other_ranks_stations(ctx, blocks.window, stations)))
    return false;
  blocks.stations = stations->items;
  blocks.count = stations->count;
  float *radius = fill_lattice(ctx, &blocks) ? settle_radii(ctx, space, &blocks, sums) : NULL;
  station_pack *packs = radius ? pack_stations(ctx, &blocks, radius) : NULL;
  if (!packs)
    return false;
  interpolate_vertices(ctx, &blocks, packs, sums, graph, measured);
  RELEASE(ctx, radius, packs, sums, stations->items, blocks.index.words, blocks.blocks,
          blocks.slots.start, blocks.slots.items);
  *stations = (list){0};
  return true;
}
