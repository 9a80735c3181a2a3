/* The facets at junctions are taken out. The rest is cut along its necks by a watershed of the
 * distance from the rim, and parts that share a wide border are joined again. Those that are large
 * enough are the plates' cores, and grow back over all else. */
#include "Skeleton/plates.h"
#include "Core/grouping.h"
#include "Parallel/Ranks/team.h"
#include "Skeleton/facets.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"
#include "Skeleton/winding.h"

/* In facets. What lies farther from any rim is no neck. */
enum { DEEPEST = 8 };
/* A border is a neck if it is shorter than this share of the narrower part's width. */
static const double neck_share = 0.6;
/* Of a core, in faces of its blocks. */
static const double least_core = 8;

static bool has_rim(context *ctx, const skeleton *self, const int32_t *neighbour, const bool *own) {
  bool found = false;
  FOR_EACH_SPAN (ctx, quad_count(self), span)
    FOR_IN_SPAN (quad_count(self), span, quad) {
      const int32_t *around = neighbour + 4 * quad;
      int32_t vertex[4];
      if ((around[0] | around[1] | around[2] | around[3]) < 0 &&
          (!own || own[corners_of_quad(self, quad, vertex)])) {
        raise_flag(&found);
        break;
      }
    }
  return on_any_rank(ctx, found);
}

static float depth_through_neighbours(const facets *all, const float *depth, int64_t facet) {
  double least = depth[facet];
  EACH_CONTACT(met, &all->graph, facet) {
    if (depth[met->to] < least)
      least = lesser(least, depth[met->to] + distance3(from_floats(all->shape[facet].centre),
                                                       from_floats(all->shape[met->to].centre)));
  }
  return (float)least;
}

static float *find_depths(context *ctx, const facets *all, const bool *at_junction) {
  float *depth = NEW(ctx, float, all->graph.count), *next = NEW(ctx, float, all->graph.count);
  if (!depth || !next)
    return NULL;
  FOR_EACH_ITEM (ctx, all->graph.count, facet)
    depth[facet] = at_junction[facet] || all->graph.size[facet].rim > 0 ? 0 : INFINITY;
  for (int round = 0; round < DEEPEST; round++) {
    FOR_EACH_WALK (ctx, all->graph.count, facet)
      next[facet] =
          depth[facet] < INFINITY ? depth[facet] : depth_through_neighbours(all, depth, facet);
    float *const old = depth;
    depth = next;
    next = old;
  }
  release(ctx, next);
  return depth;
}

static void join_uphill(const regions *graph, const float *depth, const bool *at_junction,
                        int32_t facet, int32_t *sets) {
  int32_t best = facet;
  EACH_CONTACT(met, graph, facet) {
    if (depth[facet] == INFINITY && depth[met->to] == INFINITY)
      join_sets_atomically(sets, facet, met->to);
    else if (!at_junction[met->to] &&
             (depth[met->to] != depth[best] ? depth[met->to] > depth[best]
                                            : graph->size[met->to].area > graph->size[best].area))
      best = met->to;
  }
  join_sets_atomically(sets, facet, best);
}

/* Of each facet, or -1 at a junction. */
static int32_t *find_basins(context *ctx, const facets *all, const bool *at_junction,
                            int32_t *count) {
  float *depth = find_depths(ctx, all, at_junction);
  int32_t *sets = new_sets(ctx, all->graph.count);
  if (!depth || !sets)
    return NULL;
  FOR_EACH_WALK (ctx, all->graph.count, facet) {
    if (at_junction[facet])
      sets[facet] = -1;
    else
      join_uphill(&all->graph, depth, at_junction, (int32_t)facet, sets);
  }
  *count = number_sets(ctx, sets, all->graph.count);
  release(ctx, depth);
  return sets;
}

/* Twice the area over the perimeter: a band's width, or a disc's radius. Holes make it small, so a
 * sieve holds together. */
static double width_of(const regions *graph, int64_t region) {
  int64_t perimeter = graph->size[region].rim;
  EACH_CONTACT(met, graph, region) { perimeter += met->length; }
  return 2 * (double)graph->size[region].area / (double)max64(perimeter, 1);
}

/* Only the narrower of two may choose the other, and it chooses one, so a neck never joins both of
 * its plates. */
static int32_t wider_partner(const regions *graph, const double *width, int32_t region) {
  int32_t best = region;
  double longest = neck_share * PARTS_OF_UNIT * width[region];
  EACH_CONTACT(met, graph, region) {
    if ((double)met->length > longest &&
        (width[met->to] != width[region] ? width[met->to] > width[region] : met->to < region)) {
      longest = (double)met->length;
      best = met->to;
    }
  }
  return best;
}

/* Replaces the basins by the parts that only necks join. Returns their number, or -1. */
static int32_t join_basins(context *ctx, const facets *all, int32_t count, int32_t *part) {
  regions graph;
  if (!unite_regions(ctx, &all->graph, part, count, &graph))
    return -1;
  for (;;) {
    double *width = NEW(ctx, double, graph.count);
    int32_t *sets = new_sets(ctx, graph.count);
    if (!width || !sets)
      return -1;
    FOR_EACH_WALK (ctx, graph.count, region)
      width[region] = width_of(&graph, region);
    FOR_EACH_WALK (ctx, graph.count, region)
      join_sets_atomically(sets, (int32_t)region, wider_partner(&graph, width, (int32_t)region));
    count = number_sets(ctx, sets, graph.count);
    FOR_EACH_ITEM (ctx, all->graph.count, facet)
      part[facet] = part[facet] < 0 ? -1 : sets[part[facet]];
    regions old = graph;
    if (count < old.count && !unite_regions(ctx, &old, sets, count, &graph))
      return -1;
    release_regions(ctx, &old);
    RELEASE(ctx, width, sets);
    if (count == old.count)
      return count;
  }
}

/* Takes the facets out of the parts that are too small, and numbers the others by their sheets. A
 * sheet with fewer than two is one plate. */
static bool number_cores(context *ctx, const facets *all, int32_t parts, int32_t *part,
                         int32_t *first_plate, skeleton *self) {
  int64_t *faces = NEW_ZEROED(ctx, int64_t, parts),
          *before = NEW(ctx, int64_t, self->sheet_count + 1);
  int32_t *plate = NEW(ctx, int32_t, parts);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, all->graph.count, facet)
    if (part[facet] >= 0) {
      const double side = all->shape[facet].side;
      __atomic_fetch_add(&faces[part[facet]],
                         (int64_t)((double)all->graph.size[facet].area / (side * side)),
                         __ATOMIC_RELAXED);
      STORE(plate[part[facet]], (int32_t)all->name[facet].sheet);
    }
  FOR_EACH_ITEM (ctx, parts, own)
    plate[own] = (double)faces[own] < least_core * PARTS_OF_UNIT ? -1 : plate[own];
  groups cores;
  if (!group_by_key(ctx, plate, parts, self->sheet_count, &cores))
    return false;
  FOR_EACH_ITEM (ctx, self->sheet_count, sheet)
    before[sheet] = max64(cores.start[sheet + 1] - cores.start[sheet], 1);
  self->plates.count = (int32_t)counts_to_offsets(ctx, before, self->sheet_count);
  if (!(self->plates.sheet = NEW(ctx, int32_t, self->plates.count)))
    return false;
  FOR_EACH_WALK (ctx, self->sheet_count, sheet) {
    first_plate[sheet] = (int32_t)before[sheet];
    for (int64_t own = before[sheet]; own < before[sheet + 1]; own++)
      self->plates.sheet[own] = (int32_t)sheet;
    for (int32_t at = cores.start[sheet]; at < cores.start[sheet + 1]; at++)
      plate[cores.items[at]] = first_plate[sheet] + at - cores.start[sheet];
  }
  FOR_EACH_ITEM (ctx, all->graph.count, facet) {
    const int64_t sheet = all->name[facet].sheet;
    part[facet] = before[sheet + 1] - before[sheet] == 1 ? first_plate[sheet]
                  : part[facet] < 0                      ? -1
                                                         : plate[part[facet]];
  }
  RELEASE(ctx, faces, before, plate, cores.start, cores.items);
  return true;
}

static int32_t closest_plate(const regions *graph, const int32_t *plate, int32_t facet) {
  int32_t best = -1;
  int64_t longest = 0;
  EACH_CONTACT(met, graph, facet) {
    if (plate[met->to] >= 0 && met->length > longest) {
      longest = met->length;
      best = plate[met->to];
    }
  }
  return best;
}

/* A ring of facets in each round. */
static bool grow_cores(context *ctx, const regions *graph, int32_t *plate) {
  list open = {0};
  LIST_WHERE(ctx, &open, graph->count, facet, plate[facet] < 0);
  int32_t *waiting = open.items, *chosen = NEW(ctx, int32_t, open.count);
  bool *still = NEW(ctx, bool, open.count);
  for (int64_t before = -1; !failed(ctx) && open.count > 0 && open.count != before;) {
    before = open.count;
    FOR_EACH_WALK (ctx, open.count, i)
      chosen[i] = closest_plate(graph, plate, waiting[i]);
    FOR_EACH_ITEM (ctx, open.count, i)
      still[i] = (plate[waiting[i]] = chosen[i]) < 0;
    keep_items(ctx, waiting, &open.count, sizeof *waiting, still);
  }
  RELEASE(ctx, waiting, chosen, still);
  return !failed(ctx);
}

bool find_plates(context *ctx, skeleton *self, const int32_t *neighbour, const mending *how) {
  facets all;
  if (!has_rim(ctx, self, neighbour, how->own))
    return !failed(ctx);
  bool *at_junction = find_facets(ctx, self, neighbour, how->own, &all)
                          ? mark_junctions(ctx, self, neighbour, how, &all)
                          : NULL;
  int32_t count = 0, *first_plate = NEW(ctx, int32_t, self->sheet_count),
          *plate = at_junction && first_plate ? find_basins(ctx, &all, at_junction, &count) : NULL;
  if (!plate || (count = join_basins(ctx, &all, count, plate)) < 0 ||
      !number_cores(ctx, &all, count, plate, first_plate, self) ||
      !grow_cores(ctx, &all.graph, plate))
    return false;
  int32_t *of_vertex = self->plates.of_vertex = all.of_vertex;
  /* No core reaches what a rank has got wrong at the edge of its zone. */
  FOR_EACH_ITEM (ctx, self->vertex_count, vertex)
    if (of_vertex[vertex] >= 0)
      of_vertex[vertex] = plate[of_vertex[vertex]] >= 0 ? plate[of_vertex[vertex]]
                                                        : first_plate[self->sheet[vertex]];
  all.of_vertex = NULL;
  release_facets(ctx, &all);
  RELEASE(ctx, at_junction, first_plate, plate);
  return true;
}
