/* Where plates meet. Few edges there have three quads: mostly two plates run into each other, and
 * the third stops short of them, or hangs on by a row of small bridges. So each
 * edge of a rim looks ahead for a sheet that lies across its way. */
#include "Parallel/Ranks/team.h"
#include "Skeleton/facets.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"
#include "Skeleton/winding.h"

/* In scales. It stays within the ranks' ghost layers. */
static const double reach_in_scales = 6;
/* The squared sine of the flattest angle at which two plates meet. */
static const double least_steepness = 0.2;

typedef struct search {
  const skeleton *graph;
  const mending *how;
  const facets *all;
  bool *marked;
} search;

static bool lies_across(const facets *all, int32_t facet, vec3 heading) {
  const facet_shape *shape = &all->shape[facet];
  double steepness = 0;
  for (int i = 0; i < 3; i++)
    steepness += heading.at[i] * (shape->moment[i] * heading.at[i] +
                                  2 * shape->moment[3 + i] * heading.at[(i + 1) % 3]);
  return steepness > least_steepness &&
         4.0 * (double)all->graph.size[facet].area > PARTS_OF_UNIT * shape->side * shape->side;
}

/* Its neighbours close the gaps that a row of hits would leave. */
static void mark_around(const search *self, int32_t facet, vec3 hit) {
  raise_flag(&self->marked[facet]);
  EACH_CONTACT(met, &self->all->graph, facet) {
    const facet_shape *shape = &self->all->shape[met->to];
    if (distance3(from_floats(shape->centre), hit) < 0.75 * shape->side)
      raise_flag(&self->marked[met->to]);
  }
}

static bool hits_level(const search *self, int level, vec3 start, vec3 heading,
                       const skeleton_vertex *from) {
  const double step = self->all->side * (1 << level) / 2,
               reach = self->how->touches ? reach_in_scales * from->scale
                                          : 1.5 * from->radius + self->all->side;
  /* A rim reaches out into where its plate fades. */
  skeleton_vertex inner = *from;
  to_floats(inner.position, add_scaled3(start, -2 * from->scale, heading));
  for (int steps = 0; steps * step < reach; steps++) {
    int32_t facet = 0;
    for (const int32_t end =
             facets_at(self->all, level, add_scaled3(start, steps * step, heading), &facet);
         facet < end; facet++) {
      const vec3 centre = from_floats(self->all->shape[facet].centre);
      if (!lies_across(self->all, facet, heading) || distance3(start, centre) > reach)
        continue;
      if (self->how->touches && !self->how->touches(self->how->user, &inner, centre))
        return false;
      mark_around(self, facet, add_scaled3(start, dot3(sub3(centre, start), heading), heading));
      return true;
    }
  }
  return false;
}

static bool ends_against_sheet(const search *self, const int32_t vertex[4], int edge) {
  vec3 p[4];
  for (int k = 0; k < 4; k++)
    p[k] = position_of(self->graph, vertex[(edge + k) & 3]);
  const vec3 start = scale3(0.5, add3(p[0], p[1])),
             heading = unit3(add_scaled3(start, -0.5, add3(p[2], p[3])));
  bool hits = false;
  for (int level = 0; level < BLOCK_LEVELS; level++)
    if (self->all->levels >> level & 1)
      hits |= hits_level(self, level, start, heading, &self->graph->vertices[vertex[edge]]);
  return hits;
}

static void look_from_quad(const search *self, int64_t quad, const int32_t neighbour[4]) {
  int32_t vertex[4];
  const int32_t highest = corners_of_quad(self->graph, quad, vertex);
  if (self->how->own && !self->how->own[highest])
    return;
  for (int k = 0; k < 4; k++)
    if (neighbour[k] == AT_JUNCTION ||
        (neighbour[k] == ON_BORDER && ends_against_sheet(self, vertex, k)))
      for (int end = k; end < k + 2; end++) {
        const int32_t facet = self->all->of_vertex[vertex[end & 3]];
        if (neighbour[k] == AT_JUNCTION)
          mark_around(self, facet, position_of(self->graph, vertex[end & 3]));
        else
          raise_flag(&self->marked[facet]);
      }
}

bool *mark_junctions(context *ctx, const skeleton *graph, const int32_t *neighbour,
                     const mending *how, const facets *self) {
  const search looking = {graph, how, self, NEW_ZEROED(ctx, bool, self->graph.count)};
  if (!looking.marked)
    return NULL;
  FOR_EACH_ITEM (ctx, quad_count(graph), quad) {
    const int32_t *around = neighbour + 4 * quad;
    if ((around[0] | around[1] | around[2] | around[3]) < 0)
      look_from_quad(&looking, quad, around);
  }
  return mark_over_ranks(ctx, looking.marked, self->graph.count) ? looking.marked : NULL;
}
