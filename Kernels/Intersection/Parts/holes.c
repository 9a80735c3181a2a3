/* A missing triangle or quadrangle is damage, not an opening, if it is small beside its shell. */
#include "Core/disjoint_sets.h"
#include "Intersection/Parts/assembly.h"

enum { MOST_HOLE_EDGES = 4 };
static const double largest_share = 0.01; /* of the shell's area */

typedef struct hole {
  int32_t edges;
  uint64_t area;
} hole;

/* In whole numbers, whose sums do not depend on their order. */
static uint64_t area_in(const assembly *all, const shell *own, const placed_triangle *t) {
  const double side = longest_side_of(&all->parts[own->part].box);
  vec3 edge[2];
  for (int k = 0; k < 6; k++)
    edge[k / 3].at[k % 3] = (t->corner[1 + k / 3].at[k % 3] - t->corner[0].at[k % 3]) / side;
  return (uint64_t)(0x1p44 * length3(cross3(edge[0], edge[1])));
}

static vec3 end_of(const assembly *all, const border *own, int end) {
  return triangle_in(&all->trees, own->edge / 3).corner[(own->edge % 3 + end) % 3];
}

/* For each border, the first of those that it is joined with by their ends. */
static int32_t *find_loops(context *ctx, const assembly *all, const border *borders,
                           int64_t count) {
  uint64_t *keys = NEW(ctx, uint64_t, 2 * count);
  int32_t *loop = new_sets(ctx, count);
  if (failed(ctx))
    return NULL;
  FOR_EACH_ITEM (ctx, 2 * count, i)
    keys[i] = hash_point(end_of(all, &borders[i / 2], (int)(i % 2))) ^
              hash_number((uint64_t)borders[i / 2].shell);
  int32_t *first = first_with_key(ctx, keys, 2 * count);
  if (!first)
    return NULL;
  FOR_EACH_ITEM (ctx, 2 * count, i)
    join_sets_atomically(loop, (int32_t)(i / 2), first[i] / 2);
  flatten_sets(ctx, loop, count);
  RELEASE(ctx, keys, first);
  return loop;
}

/* Of the shells whose entry is not 0. */
static void measure_shells(context *ctx, const assembly *all, const int32_t *wanted,
                           uint64_t *areas) {
  const int32_t places = places_in(all);
  FOR_EACH_SPAN (ctx, places, span) {
    uint64_t run = 0;
    FOR_IN_SPAN (places, span, place) {
      const int32_t index = all->shell_at[place];
      if (!wanted[index])
        continue;
      const placed_triangle t = triangle_in(&all->trees, (int32_t)place);
      run += is_copy(all, place) ? 0 : area_in(all, &all->shells[index], &t);
      if (place + 1 == place_end || all->shell_at[place + 1] != index) {
        __atomic_fetch_add(&areas[index], run, __ATOMIC_RELAXED);
        run = 0;
      }
    }
  }
}

bool mend_holes(context *ctx, list *found, assembly *all) {
  border *borders = found->items;
  const int64_t count = found->count;
  if (count == 0)
    return true;
  int32_t *loop = find_loops(ctx, all, borders, count),
          *wanted = NEW_ZEROED(ctx, int32_t, all->shell_count);
  hole *holes = NEW_ZEROED(ctx, hole, count);
  uint64_t *areas = NEW_ZEROED(ctx, uint64_t, all->shell_count);
  if (!loop || failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, count, i) {
    hole *own = &holes[loop[i]];
    const border *next = &borders[i];
    if (!next->is_free)
      raise_atomically(&own->edges, MOST_HOLE_EDGES);
    if (load_atomically(&own->edges) > MOST_HOLE_EDGES)
      continue;
    add_atomically(&own->edges, 1);
    const placed_triangle slice = {
        {end_of(all, &borders[loop[i]], 0), end_of(all, next, 0), end_of(all, next, 1)}};
    __atomic_fetch_add(&own->area, area_in(all, &all->shells[next->shell], &slice),
                       __ATOMIC_RELAXED);
  }
  FOR_EACH_ITEM (ctx, count, i)
    if (loop[i] == i && holes[i].edges <= MOST_HOLE_EDGES)
      raise_atomically(&wanted[borders[i].shell], 1);
  measure_shells(ctx, all, wanted, areas);
  found->count = 0;
  for (int64_t i = 0; i < count; i++) {
    const hole *own = &holes[loop[i]];
    if (own->edges >= 3 && own->edges <= MOST_HOLE_EDGES &&
        (double)own->area < largest_share * (double)areas[borders[i].shell])
      all->shells[borders[i].shell].has_seams = 1;
    else
      borders[found->count++] = borders[i];
  }
  RELEASE(ctx, loop, wanted, holes, areas);
  return true;
}
