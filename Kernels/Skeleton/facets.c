#include "Skeleton/facets.h"
#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"
#include "Skeleton/lists.h"
#include "Skeleton/winding.h"

/* In samples, and in scales. Two ridges are seldom nearer to each other than a block is wide. */
static const double least_side = 4, least_side_in_scales = 1.6;

/* A span keeps so many items open. One that is displaced is simply listed again. */
enum { OPEN_BITS = 10, OPEN_ITEMS = 1 << OPEN_BITS };
static inline uint32_t slot_of(uint64_t key) {
  return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - OPEN_BITS));
}

static void place_blocks(const frame *place, facets *self) {
  const vec3 spacing = place->spacing;
  self->side = greater(least_side, 1.5 * greater(spacing.x, greater(spacing.y, spacing.z)));
  for (int axis = 0; axis < 3; axis++)
    self->blocks[axis] =
        (int64_t)((double)place->grid.size[axis] * spacing.at[axis] / self->side) + 2;
}

static int64_t block_count(const facets *self) {
  return self->blocks[0] * self->blocks[1] * self->blocks[2];
}

/* The offset keeps sheets in the planes of the samples, and between them, off the blocks' faces. */
static inline uint64_t block_at(const facets *self, int level, vec3 position) {
  const double per_unit = 1 / self->side;
  int64_t block = level;
  for (int axis = 2; axis >= 0; axis--)
    block = block * self->blocks[axis] +
            (min64(max64((int64_t)(position.at[axis] * per_unit + 0.3183), 0),
                   self->blocks[axis] - 1) >>
             level);
  return (uint64_t)block;
}

static inline int level_for(const facets *self, double scale) {
  int level = 0;
  while (level + 1 < BLOCK_LEVELS && self->side * (1 << level) < least_side_in_scales * scale)
    level++;
  return level;
}

static inline bool same_name(facet_name a, facet_name b) {
  return a.block == b.block && a.sheet == b.sheet;
}

/* Gives each vertex a place in the span's list. */
static list name_span(context *ctx, const skeleton *graph, int span, const facets *self) {
  int32_t open[OPEN_ITEMS];
  list names = {0};
  memset(open, 0xff, sizeof open);
  FOR_IN_SPAN (graph->vertex_count, span, vertex) {
    self->of_vertex[vertex] = -1;
    if (graph->sheet[vertex] < 0)
      continue;
    const facet_name name = {block_at(self, level_for(self, graph->vertices[vertex].scale),
                                      position_of(graph, (int32_t)vertex)),
                             graph->sheet[vertex]};
    int32_t *slot = &open[slot_of(name.block)];
    if (*slot < 0 || !same_name(((const facet_name *)names.items)[*slot], name)) {
      *slot = (int32_t)names.count;
      if (!PUSH(ctx, &names, facet_name, name))
        break;
    }
    self->of_vertex[vertex] = *slot;
  }
  return names;
}

static int bits_below(uint64_t end) { return end > 1 ? 64 - __builtin_clzll(end - 1) : 0; }

/* The low half of each word is a name's place in the list. */
static uint64_t *sort_names(context *ctx, const facets *self, const list *names, int32_t sheets) {
  const facet_name *all = names->items;
  const int block_bits = bits_below((uint64_t)block_count(self) * BLOCK_LEVELS),
            bits[3] = {bits_below((uint64_t)sheets), (int)min64(block_bits, 32), block_bits - 32};
  uint64_t *words = NEW(ctx, uint64_t, names->count);
  for (int pass = 0; words && pass < 3 && (pass < 2 || bits[pass] > 0); pass++) {
    FOR_EACH_ITEM (ctx, names->count, i) {
      const uint32_t at = pass == 0 ? (uint32_t)i : (uint32_t)words[i];
      words[i] =
          (pass == 0 ? (uint64_t)all[at].sheet : all[at].block >> 32 * (pass - 1)) << 32 | at;
    }
    if (!radix_sort(ctx, &words, names->count, 32, 32 + bits[pass]))
      return NULL;
  }
  return words;
}

/* Returns the facet of each name in the list. */
static int32_t *number_names(context *ctx, const list *names, int32_t sheets, facets *self) {
  const facet_name *all = names->items;
  uint64_t *order = sort_names(ctx, self, names, sheets);
  int64_t *before = NEW(ctx, int64_t, names->count + 1);
  int32_t *facet = NEW(ctx, int32_t, names->count);
  if (failed(ctx))
    return NULL;
  FOR_EACH_ITEM (ctx, names->count, i)
    before[i] = i == 0 || !same_name(all[(uint32_t)order[i]], all[(uint32_t)order[i - 1]]);
  self->graph.count = (int32_t)counts_to_offsets(ctx, before, names->count);
  if (!(self->name = NEW(ctx, facet_name, self->graph.count)))
    return NULL;
  FOR_EACH_ITEM (ctx, names->count, i) {
    facet[(uint32_t)order[i]] = (int32_t)before[i + 1] - 1;
    if (before[i + 1] > before[i])
      self->name[before[i]] = all[(uint32_t)order[i]];
  }
  RELEASE(ctx, order, before);
  return facet;
}

static bool name_facets(context *ctx, const skeleton *graph, facets *self) {
  list names_of[MOST_SPANS], names = {0};
  int64_t before[MOST_SPANS];
  if (!(self->of_vertex = NEW(ctx, int32_t, graph->vertex_count)))
    return false;
  FOR_EACH_SPAN (ctx, graph->vertex_count, span) {
    names_of[span] = name_span(ctx, graph, span, self);
    before[span] = names_of[span].count;
  }
  totals_before(before, graph->vertex_count);
  int64_t *of_rank =
      join_lists(ctx, names_of, span_count(graph->vertex_count), sizeof(facet_name), &names)
          ? rank_starts(ctx, names.count)
          : NULL;
  if (!of_rank || !pool_items(ctx, &names, sizeof(facet_name)))
    return false;
  if (names.count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "The sheets are too large to be told apart. Crop the image with Extract Subset.");
  int32_t *facet = number_names(ctx, &names, graph->sheet_count, self);
  if (!facet)
    return false;
  FOR_EACH_SPAN (ctx, graph->vertex_count, span)
    FOR_IN_SPAN (graph->vertex_count, span, vertex)
      if (self->of_vertex[vertex] >= 0)
        self->of_vertex[vertex] =
            facet[of_rank[own_rank(ctx)] + before[span] + self->of_vertex[vertex]];
  RELEASE(ctx, names.items, of_rank, facet);
  return true;
}

/* Over a facet's quads, in parts of the unit. The moments are weighted by area. */
enum { QUADS, AREA, RIM, POSITION, MOMENT = POSITION + 3, SUMS = MOMENT + 6 };

typedef struct open_sums {
  int32_t facet[OPEN_ITEMS / 4];
  int64_t sums[OPEN_ITEMS / 4][SUMS];
  contact pair[OPEN_ITEMS];
  list pairs;
} open_sums;

static void close_sums(open_sums *open, uint32_t slot, int64_t (*sums)[SUMS]) {
  for (int k = 0; open->facet[slot] >= 0 && k < SUMS; k++)
    __atomic_fetch_add(&sums[open->facet[slot]][k], open->sums[slot][k], __ATOMIC_RELAXED);
  memset(open->sums[slot], 0, sizeof open->sums[slot]);
}

static inline void add_contact(context *ctx, open_sums *open, int32_t a, int32_t b,
                               int64_t length) {
  const int32_t from = a < b ? a : b, to = a ^ b ^ from;
  contact *held = &open->pair[slot_of((uint64_t)from << 20 ^ (uint64_t)to)];
  if (held->from != from || held->to != to) {
    if (held->from >= 0)
      PUSH(ctx, &open->pairs, contact, *held);
    *held = (contact){from, to, 0};
  }
  held->length += length;
}

/* An edge between two facets stands for as much of their border as a quad is wide. */
static inline void add_quad(context *ctx, const skeleton *graph, const facets *self,
                            const int32_t vertex[4], const int32_t neighbour[4], open_sums *open,
                            int64_t *sum) {
  vec3 p[4];
  for (int k = 0; k < 4; k++)
    p[k] = position_of(graph, vertex[k]);
  const vec3 normal = scale3(0.5, cross3(sub3(p[2], p[0]), sub3(p[3], p[1])));
  const double area = length3(normal), weight = area > 0 ? PARTS_OF_UNIT / area : 0;
  const int64_t half_width = 1 + (int64_t)(0.5 * PARTS_OF_UNIT * sqrt(area));
  sum[QUADS]++;
  sum[AREA] += (int64_t)(PARTS_OF_UNIT * area);
  for (int i = 0; i < 3; i++) {
    sum[POSITION + i] += (int64_t)(0.5 * PARTS_OF_UNIT * (p[0].at[i] + p[2].at[i]));
    sum[MOMENT + i] += (int64_t)(weight * normal.at[i] * normal.at[i]);
    sum[MOMENT + 3 + i] += (int64_t)(weight * normal.at[i] * normal.at[(i + 1) % 3]);
  }
  for (int k = 0; k < 4; k++) {
    const int32_t a = self->of_vertex[vertex[k]], b = self->of_vertex[vertex[(k + 1) & 3]];
    if (a != b)
      add_contact(ctx, open, a, b, half_width);
    sum[RIM] += neighbour[k] == ON_BORDER ? 2 * half_width : 0;
  }
}

static list measure_span(context *ctx, const skeleton *graph, const int32_t *neighbour,
                         const bool *own, int span, const facets *self, int64_t (*sums)[SUMS]) {
  open_sums open = {0};
  memset(open.facet, 0xff, sizeof open.facet);
  memset(open.pair, 0xff, sizeof open.pair);
  FOR_IN_SPAN (quad_count(graph), span, quad) {
    int32_t vertex[4];
    const int32_t highest = corners_of_quad(graph, quad, vertex), facet = self->of_vertex[highest];
    if (own && !own[highest])
      continue;
    const uint32_t slot = slot_of((uint64_t)facet) / 4;
    if (open.facet[slot] != facet)
      close_sums(&open, slot, sums);
    open.facet[slot] = facet;
    add_quad(ctx, graph, self, vertex, neighbour + 4 * quad, &open, open.sums[slot]);
  }
  for (uint32_t slot = 0; slot < OPEN_ITEMS / 4; slot++)
    close_sums(&open, slot, sums);
  for (int slot = 0; slot < OPEN_ITEMS; slot++)
    if (open.pair[slot].from >= 0)
      PUSH(ctx, &open.pairs, contact, open.pair[slot]);
  return open.pairs;
}

static facet_shape shape_of(const facets *self, uint64_t name, const int64_t sum[SUMS]) {
  facet_shape shape = {.side = (float)self->side * (float)(1 << name / block_count(self))};
  for (int axis = 0; axis < 3; name /= self->blocks[axis++])
    shape.centre[axis] =
        sum[QUADS] > 0 ? (float)((double)sum[POSITION + axis] / (double)sum[QUADS] / PARTS_OF_UNIT)
                       : ((float)(name % self->blocks[axis]) + 0.2F) * shape.side;
  for (int k = 0; k < 6; k++)
    shape.moment[k] = (float)sum[MOMENT + k] / (float)max64(sum[AREA], 1);
  return shape;
}

static int32_t first_from(const facets *self, uint64_t block) {
  int32_t low = 0, count = self->graph.count;
  for (; count > 1; count -= count / 2)
    low += self->name[low + count / 2 - 1].block < block ? count / 2 : 0;
  return low + (count > 0 && self->name[low].block < block);
}

bool find_facets(context *ctx, const skeleton *graph, const int32_t *neighbour, const bool *own,
                 facets *self) {
  *self = (facets){0};
  place_blocks(&graph->frame, self);
  if (!name_facets(ctx, graph, self))
    return false;
  const int64_t count = self->graph.count, quads = quad_count(graph);
  int64_t(*sums)[SUMS] = allocate_filled(ctx, count, sizeof *sums, 0);
  self->shape = NEW(ctx, facet_shape, count);
  self->graph.size = NEW(ctx, region_size, count);
  if (failed(ctx))
    return false;
  list pairs_of[MOST_SPANS], pairs = {0};
  FOR_EACH_SPAN (ctx, quads, span)
    pairs_of[span] = measure_span(ctx, graph, neighbour, own, span, self, sums);
  if (!join_lists(ctx, pairs_of, span_count(quads), sizeof(contact), &pairs) ||
      !pool_items(ctx, &pairs, sizeof(contact)) ||
      !sum_values_over_ranks(ctx, sums, ARETE_INT64, count * SUMS))
    return false;
  FOR_EACH_WALK (ctx, count, facet) {
    self->graph.size[facet] = (region_size){sums[facet][AREA], sums[facet][RIM]};
    self->shape[facet] = shape_of(self, self->name[facet].block, sums[facet]);
  }
  for (int level = 0; level < BLOCK_LEVELS; level++)
    self->levels |= (first_from(self, (uint64_t)(level * block_count(self))) <
                     first_from(self, (uint64_t)((level + 1) * block_count(self))))
                    << level;
  release(ctx, sums);
  return set_contacts(ctx, &pairs, &self->graph);
}

int32_t facets_at(const facets *self, int level, vec3 position, int32_t *first) {
  const uint64_t block = block_at(self, level, position);
  int32_t end = *first = first_from(self, block);
  while (end < self->graph.count && self->name[end].block == block)
    end++;
  return end;
}

void release_facets(context *ctx, facets *self) {
  release_regions(ctx, &self->graph);
  RELEASE(ctx, self->name, self->shape, self->of_vertex);
}
