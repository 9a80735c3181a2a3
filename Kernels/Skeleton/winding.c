#include "Skeleton/winding.h"
#include "Core/disjoint_sets.h"
#include "Core/grouping.h"
#include "Skeleton/lists.h"

/* On a lattice a vertex has three higher neighbours, and an edge has four quads. */
enum { MOST_EDGES = 12 };

typedef struct edge_fan {
  int32_t far[MOST_EDGES];    /* vertex */
  int32_t facing[MOST_EDGES]; /* twice the quad, plus 1 if the edge runs downward */
  int32_t edge[MOST_EDGES];
} edge_fan;

static inline void pair_edges(const edge_fan *fan, int count, int width, int32_t *neighbour) {
  for (int i = 0; i < count; i++) {
    int32_t sharing = 0, both = 0;
    for (int j = 0; j < width; j++) {
      sharing += fan->far[j] == fan->far[i];
      both ^= -(fan->far[j] == fan->far[i]) & fan->facing[j];
    }
    neighbour[fan->edge[i]] = sharing == 2   ? both ^ (fan->facing[i] | 1)
                              : sharing == 1 ? ON_BORDER
                                             : AT_JUNCTION;
  }
}

/* Replaces the chain of the edges between a vertex and higher ones by their neighbours. */
static void pair_edges_at(const skeleton *self, const bool *trusted, int32_t vertex, int32_t edge,
                          int32_t *chain) {
  edge_fan fan;
  memset(fan.far, 0, sizeof fan.far);
  memset(fan.facing, 0, sizeof fan.facing);
  int count = 0;
  for (int32_t next; edge >= 0; edge = next) {
    const int32_t from = quad_vertex(self, edge >> 2, edge),
                  far = from ^ quad_vertex(self, edge >> 2, edge + 1) ^ vertex;
    next = chain[edge];
    if (count == MOST_EDGES || (trusted && !(trusted[vertex] && trusted[far]))) {
      chain[edge] = AT_JUNCTION;
      continue;
    }
    fan.far[count] = far;
    fan.facing[count] = (edge >> 2) * 2 + (from != vertex);
    fan.edge[count++] = edge;
  }
  /* Of a fixed width, the comparisons need no branches. */
  if (count <= 4)
    pair_edges(&fan, count, 4, chain);
  else
    pair_edges(&fan, count, MOST_EDGES, chain);
}

int32_t *find_neighbours(context *ctx, const skeleton *self, const bool *trusted) {
  int32_t *last = NEW_UNSET(ctx, int32_t, self->vertex_count),
          *chain = NEW(ctx, int32_t, 4 * quad_count(self));
  if (!last || !chain)
    return NULL;
  FOR_EACH_ITEM (ctx, quad_count(self), quad) {
    int32_t before[4];
    for (int k = 0; k < 4; k++)
      before[k] = __atomic_exchange_n(
          &last[min64(quad_vertex(self, quad, k), quad_vertex(self, quad, k + 1))],
          (int32_t)(4 * quad + k), __ATOMIC_RELAXED);
    memcpy(chain + 4 * quad, before, sizeof before);
  }
  FOR_EACH_ITEM (ctx, self->vertex_count, vertex)
    if (last[vertex] >= 0)
      pair_edges_at(self, trusted, (int32_t)vertex, last[vertex], chain);
  release(ctx, last);
  return chain;
}

/* A patch is a piece of a part within one span of the quads. Smaller ones leave more places for a
 * seam to choose from, and more serial work. */
enum { LARGEST_PATCH = 512 };
static int32_t patch_limit(int64_t quads) {
  return (int32_t)min64(max64(quads / 1024, 16), LARGEST_PATCH);
}

typedef struct span_patches {
  int32_t first_side;
  list sizes;    /* of int32_t: the quads that face each side */
  list crossing; /* of int32_t: the edges to earlier patches */
} span_patches;

/* Breadth first, so that a one-sided patch gets one short seam. */
static void spread_side(context *ctx, const int32_t *neighbour, int32_t first, int32_t end,
                        int32_t seed, int32_t limit, int32_t *side, span_patches *found) {
  int32_t queue[LARGEST_PATCH + 1], queued = 1, against = 0;
  queue[0] = seed;
  side[seed] = (int32_t)found->sizes.count;
  for (int32_t done = 0; done < queued; done++) {
    const int32_t quad = queue[done], own = side[quad];
    against += own & 1;
    /* Without a branch on whether a neighbour is new, which no predictor could guess. */
    for (int32_t edge = 4 * quad; edge < 4 * quad + 4; edge++) {
      const int32_t across = neighbour[edge] >> 1,
                    other = (uint32_t)(across - first) < (uint32_t)(end - first) ? across : quad,
                    is_new = (side[other] < 0) & (queued < limit);
      side[other] += is_new * ((own ^ (neighbour[edge] & 1)) + 1);
      queue[queued] = other;
      queued += is_new;
      if (((uint32_t)across < (uint32_t)first) | ((uint32_t)side[other] < (uint32_t)(own & ~1)))
        PUSH(ctx, &found->crossing, int32_t, edge);
    }
  }
  PUSH(ctx, &found->sizes, int32_t, queued - against);
  PUSH(ctx, &found->sizes, int32_t, against);
}

static span_patches find_patches(context *ctx, const int32_t *neighbour, int32_t first, int32_t end,
                                 int32_t limit, int32_t *side) {
  span_patches found = {0};
  memset(side + first, 0xff, (size_t)(end - first) * sizeof *side);
  for (int32_t quad = first; !failed(ctx) && quad < end; quad++)
    if (side[quad] < 0)
      spread_side(ctx, neighbour, first, end, quad, limit, side, &found);
  return found;
}

/* How many edges ask for each pair of sides to be one. The first of a pair is even. */
static list tally_crossings(context *ctx, const int32_t *neighbour, const int32_t *side,
                            const span_patches *spans, const int64_t *starts, int span) {
  list tallies = {0};
  for (int64_t i = 0; i < spans[span].crossing.count; i++) {
    const int32_t edge = ((const int32_t *)spans[span].crossing.items)[i],
                  across = neighbour[edge] >> 1, own = spans[span].first_side + side[edge >> 2],
                  other = spans[range_holding(starts, span + 1, across)].first_side + side[across];
    add_tally(
        ctx, &tallies,
        (pair_tally){{(uint64_t)(own & ~1), (uint64_t)(other ^ ((own ^ neighbour[edge]) & 1))}, 1});
  }
  merge_tallies(ctx, &tallies);
  return tallies;
}

/* Along the longest borders first, so that a one-sided part gets its seams at the shortest. Only
 * this is serial, and it has a step for each pair of patches. */
static int32_t *join_patches(context *ctx, const list *tallies, int32_t sides) {
  enum { LONGEST = 1023 };
  const pair_tally *all = tallies->items;
  int32_t *sets = new_sets(ctx, sides);
  uint64_t *order = NEW(ctx, uint64_t, tallies->count);
  if (!sets || !order)
    return NULL;
  FOR_EACH_ITEM (ctx, tallies->count, i)
    order[i] = (uint64_t)(LONGEST - min64(all[i].count, LONGEST)) << 32 | (uint64_t)i;
  if (!radix_sort(ctx, &order, tallies->count, 32, 42))
    return NULL;
  for (int64_t i = 0; i < tallies->count; i++) {
    const uint64_t *pair = all[(uint32_t)order[i]].key;
    const int32_t a = find_set(sets, (int32_t)pair[0]), b = find_set(sets, (int32_t)pair[1]);
    if (a >> 1 != b >> 1) {
      join_sets(sets, a, b);
      join_sets(sets, a ^ 1, b ^ 1);
    }
  }
  release(ctx, order);
  return sets;
}

int32_t *find_sides(context *ctx, const int32_t *neighbour, int64_t quads, int32_t *side_count) {
  span_patches spans[MOST_SPANS];
  list tallies_of[MOST_SPANS], tallies = {0};
  int64_t starts[MOST_SPANS];
  int32_t *side = NEW(ctx, int32_t, quads), sides = 0;
  if (!side)
    return NULL;
  FOR_EACH_SPAN (ctx, quads, span) {
    starts[span] = span_start(quads, span);
    spans[span] = find_patches(ctx, neighbour, (int32_t)starts[span],
                               (int32_t)span_start(quads, span + 1), patch_limit(quads), side);
  }
  if (failed(ctx))
    return NULL;
  for (int span = 0; span < span_count(quads); sides += (int32_t)spans[span++].sizes.count)
    spans[span].first_side = sides;
  FOR_EACH_SPAN (ctx, quads, span)
    tallies_of[span] = tally_crossings(ctx, neighbour, side, spans, starts, span);
  int32_t *joined = join_lists(ctx, tallies_of, span_count(quads), sizeof(pair_tally), &tallies)
                        ? join_patches(ctx, &tallies, sides)
                        : NULL;
  if (!joined)
    return NULL;
  *side_count = number_sets(ctx, joined, sides);
  int32_t *facing = NEW_ZEROED(ctx, int32_t, *side_count);
  if (!facing)
    return NULL;
  FOR_EACH_SPAN (ctx, quads, span) {
    for (int64_t own = 0; own < spans[span].sizes.count; own++)
      __atomic_fetch_add(&facing[joined[spans[span].first_side + own]],
                         ((const int32_t *)spans[span].sizes.items)[own], __ATOMIC_RELAXED);
    RELEASE(ctx, spans[span].sizes.items, spans[span].crossing.items);
  }
  FOR_EACH_ITEM (ctx, sides, own)
    joined[own] ^= facing[joined[own] | 1] > facing[joined[own] & ~1];
  FOR_EACH_SPAN (ctx, quads, span)
    FOR_IN_SPAN (quads, span, quad)
      side[quad] = joined[spans[span].first_side + side[quad]];
  RELEASE(ctx, tallies.items, joined, facing);
  return side;
}
