/* A pair of parts is judged by the rank that has most of the larger one, which gets both whole. */
#include "Core/disjoint_sets.h"
#include "Intersection/Parts/assembly.h"

/* Keeps this rank's standings. Returns the ranks that need each part, as sorted words. */
static uint64_t *deal_standings(context *ctx, inspection *work, int64_t *count) {
  standing *all = work->standings.items;
  uint64_t *needs = NEW(ctx, uint64_t, 2 * work->standings.count);
  if (!needs)
    return NULL;
  int64_t kept = 0;
  for (int64_t i = 0; i < work->standings.count; i++) {
    const part_record *a = &work->parts[all[i].part[0]], *b = &work->parts[all[i].part[1]];
    const int32_t rank = (b->count > a->count ? b : a)->rank;
    for (int side = 0; side < 2; side++)
      needs[2 * i + side] = (uint64_t)all[i].part[side] << 32 | (uint64_t)rank;
    if (rank == own_rank(ctx))
      all[kept++] = all[i];
  }
  *count = sort_distinct(needs, 2 * work->standings.count);
  work->standings.count = kept;
  return needs;
}

static bool plan_route(context *ctx, inspection *work, delivery *route) {
  int64_t count = 0;
  uint64_t *needs = deal_standings(ctx, work, &count);
  int64_t *first_need = NEW_ZEROED(ctx, int64_t, work->part_count + 1),
          *start = NEW(ctx, int64_t, work->soup->count + 1);
  if (!needs || failed(ctx))
    return false;
  for (int64_t i = 0; i < count; i++)
    first_need[needs[i] >> 32]++;
  counts_to_offsets(ctx, first_need, work->part_count);
  const int32_t *part_of = work->part_of;
  PARALLEL_FOR(ctx)
  for (int32_t i = 0; i < work->soup->count; i++)
    start[i] = part_of[i] < 0 ? 0 : first_need[part_of[i] + 1] - first_need[part_of[i]];
  const int64_t total = counts_to_offsets(ctx, start, work->soup->count);
  if (total > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE, "A rank must send more than 2e9 triangles. Use more ranks.");
  outbox sent = {0};
  int32_t *triangle = APPEND(ctx, &sent.items, int32_t, total),
          *rank = APPEND(ctx, &sent.ranks, int32_t, total);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t i = 0; i < work->soup->count; i++)
    for (int64_t at = start[i]; at < start[i + 1]; at++) {
      triangle[at] = i;
      rank[at] = (int32_t)(uint32_t)needs[first_need[part_of[i]] + at - start[i]];
    }
  RELEASE(ctx, needs, first_need, start);
  return plan_outbox(ctx, &sent, route);
}

static bool gather_parts(context *ctx, const inspection *work, const delivery *route,
                         triangle_soup *soup) {
  placed_triangle *packed = NEW(ctx, placed_triangle, sent_count(ctx, route));
  if (route->count > MOST_TRIANGLES)
    return fail(ctx, ARETE_TOO_LARGE,
                "The parts of one rank have more than 7e8 triangles. Use smaller parts.");
  if (!packed)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t at = 0; at < sent_count(ctx, route); at++)
    packed[at] = triangle_at(work->soup, route->sent.items[at]);
  *soup = (triangle_soup){.count = (int32_t)route->count};
  soup->points = (arete_points){deliver_packed(ctx, route, packed, sizeof *packed), ARETE_FLOAT64,
                                3 * route->count};
  release(ctx, packed);
  soup->part = deliver(ctx, route, work->part_of, sizeof *work->part_of);
  /* Each triangle is a cell, with points of its own. */
  soup->cell = soup->corners = new_sets(ctx, 3 * route->count);
  return !failed(ctx);
}

bool judge_parts_on_ranks(context *ctx, inspection *work) {
  delivery route;
  triangle_soup soup;
  if (!plan_route(ctx, work, &route) || !gather_parts(ctx, work, &route, &soup))
    return false;
  inspection here = *work;
  here.soup = &soup;
  here.part_of = soup.part;
  if (!(here.distances = NEW(ctx, double, soup.count)))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t i = 0; i < soup.count; i++)
    here.distances[i] = work->clearance;
  const double *back =
      judge_parts(ctx, &here) ? send_back(ctx, &route, here.distances, sizeof *back) : NULL;
  if (!back)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t at = 0; at < sent_count(ctx, &route); at++)
    lower_distance(&work->distances[work->soup->cell[route.sent.items[at]]], back[at]);
  return pool_items(ctx, &work->standings, sizeof(standing));
}
