#include "Fem/Meshes/coincidence.h"
#include "Core/disjoint_sets.h"
#include "Parallel/Ranks/delivery.h"
#include "Parallel/Ranks/sharing.h"

#include <float.h>

typedef struct nearness {
  vec3 origin;
  double size, rounding;
} nearness;

static nearness nearness_in(bounds box, arete_type precision) {
  const double size = greater(distance3(box.lower, box.upper), DBL_MIN);
  return (nearness){box.lower, size,
                    2e-7 * size +
                        length3(box.lower) * (precision == ARETE_FLOAT32 ? FLT_EPSILON : 1e-15)};
}

static int32_t *find_leaders(context *ctx, const arete_points *points, nearness near) {
  const int64_t count = points->count;
  uint64_t *words = NEW(ctx, uint64_t, count);
  int32_t *leader = new_sets(ctx, count);
  /* Sorted along a direction that no lattice shares. */
  const vec3 along = make3(0.4142135, 0.5377213, 0.7320508);
  const double window = 1 + 0x1p31 * near.rounding / near.size;
  for (int64_t point = 0; words && point < count; point++) {
    const double place = dot3(along, sub3(point_at(points, point), near.origin)) / near.size;
    words[point] = (uint64_t)(place > 0 ? 0x1p31 * lesser(place, 1) : 0) << 32 | (uint64_t)point;
  }
  if (!words || !leader || !radix_sort(ctx, &words, count, 32, 64))
    return NULL;
  for (int64_t first = 0; first < count; first++) {
    const int32_t point = (int32_t)words[first];
    for (int64_t at = first + 1; leader[point] == point && at < count &&
                                 (double)((words[at] >> 32) - (words[first] >> 32)) <= window;
         at++)
      if (distance3(point_at(points, point), point_at(points, (int32_t)words[at])) <= near.rounding)
        leader[(int32_t)words[at]] = point;
  }
  release(ctx, words);
  return leader;
}

int32_t *find_coincident(context *ctx, const arete_points *points) {
  return find_leaders(ctx, points, nearness_in(bounds_of_points(ctx, points), points->type));
}

/* A reader that appends the files of a mesh repeats the points between them. */
static int32_t first_with_id(const int64_t *ids, const int32_t *group, int32_t point) {
  while (*group != point && !(ids && ids[point] >= 0 && ids[*group] == ids[point]))
    group++;
  return *group;
}

bool join_points(context *ctx, const arete_mesh *mesh, int32_t *standing_for) {
  const arete_points *points = &mesh->points;
  int32_t *leader = find_coincident(ctx, points);
  bool *joins = NEW_ZEROED(ctx, bool, points->count);
  groups together = {0};
  if (!leader || !joins || !group_by_key(ctx, leader, points->count, points->count, &together))
    return false;
  for (int64_t point = 0; mesh->point_block && point < points->count; point++)
    joins[leader[point]] |= mesh->point_block[point] != mesh->point_block[leader[point]];
  PARALLEL_FOR(ctx)
  for (int32_t point = 0; point < (int32_t)points->count; point++)
    join_sets_atomically(standing_for, point,
                         joins[leader[point]]
                             ? leader[point]
                             : first_with_id(mesh->point_ids,
                                             together.items + together.start[leader[point]],
                                             point));
  flatten_sets(ctx, standing_for, points->count);
  RELEASE(ctx, leader, joins, together.start, together.items);
  return true;
}

/* Space is cut into cubes, each with a rank at which the points in and near it meet. */
typedef struct caller {
  vec3 position;
  int64_t label, id;   /* the id is negative where there is none */
  int32_t block, node; /* points of a rank with the same node are welded */
  bool used, at_owner;
} caller;

static void send_to_cubes(context *ctx, caller point, nearness near, outbox *sent) {
  const double edge = greater(near.size / 251, 64 * near.rounding);
  const vec3 place =
      add3(scale3(1 / edge, sub3(point.position, near.origin)), make3(1.4, 1.3, 1.2));
  int hosts[8], count = 0;
  for (int corner = 0; corner < 8; corner++) {
    uint64_t cube = 0;
    bool exists = true;
    for (int axis = 0; axis < 3; axis++) {
      const double own = floor(place.at[axis]), margin = 2 * near.rounding / edge;
      const int step = (place.at[axis] - own > 1 - margin) - (place.at[axis] - own < margin);
      exists &= step != 0 || !(corner >> axis & 1);
      cube = cube << 16 | (uint64_t)(own + step * (corner >> axis & 1));
    }
    hosts[count] = exists ? (int)(hash_number(cube) % rank_count(ctx)) : -1;
    for (int earlier = 0; earlier < count; earlier++)
      exists &= hosts[earlier] != hosts[count];
    point.at_owner = corner == 0;
    if (exists)
      POST(ctx, sent, hosts[count++], caller, point);
  }
}

static bool may_be_same(const caller *a, const caller *b) {
  return a->id < 0 || b->id < 0 || a->id == b->id;
}

static int64_t label_among(const caller *own, const caller *all, const int32_t *group, int count,
                           bool *unmerged) {
  const caller *first = NULL, *same = NULL;
  bool blocks_meet = false, ranks_meet = false;
  for (const int32_t *at = group; at < group + count; at++) {
    const caller *other = &all[*at];
    if (!other->used)
      continue;
    blocks_meet |= first && other->block != first->block;
    first = first && first->label < other->label ? first : other;
    if (!may_be_same(own, other) || other->block != own->block)
      continue;
    const bool one_piece = rank_in_label(other->label) == rank_in_label(own->label);
    ranks_meet |= !one_piece || own->id >= 0;
    *unmerged |= one_piece && other->node != own->node && own->used && own->id < 0;
    same = same && same->label < other->label ? same : other;
  }
  if (!own->used)
    return ranks_meet ? same->label : first && first->block != own->block ? first->label : NO_LABEL;
  return blocks_meet && first ? first->label | MAY_BE_SHARED
         : ranks_meet && same ? same->label | MAY_BE_SHARED
                              : own->label;
}

typedef struct answer {
  int64_t point, label;
} answer;

static bool answer_callers(context *ctx, const caller *all, int64_t count, nearness near,
                           outbox *answers) {
  vec3 *position = NEW(ctx, vec3, count);
  for (int64_t i = 0; position && i < count; i++)
    position[i] = all[i].position;
  int32_t *leader =
      position ? find_leaders(ctx, &(arete_points){position, ARETE_FLOAT64, count}, near) : NULL;
  groups together = {0};
  if (!leader || !group_by_key(ctx, leader, count, count, &together))
    return false;
  bool unmerged = false;
  for (int64_t i = 0; i < count; i++) {
    const int32_t *range = together.start + leader[i];
    if (!all[i].at_owner || range[1] - range[0] < 2)
      continue;
    const int64_t label =
        label_among(&all[i], all, together.items + range[0], range[1] - range[0], &unmerged);
    POST(ctx, answers, rank_in_label(all[i].label), answer, {point_in_label(all[i].label), label});
  }
  if (unmerged)
    warn(ctx, "A piece has points that coincide. They stay apart within it, but are joined between "
              "pieces, so the result depends on the number of ranks. Apply Clean to Grid, or to "
              "keep a crack open, give the mesh global point ids.");
  RELEASE(ctx, position, leader, together.start, together.items);
  return !failed(ctx);
}

/* A weld on one rank may join nodes that others share, so the least label goes round. */
static bool spread_welds(context *ctx, const int32_t *node, int64_t count, int64_t *labels) {
  bool welded = false;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(|| : welded)
  for (int64_t point = 0; point < count; point++)
    welded = welded || node[point] != point;
  if (!on_any_rank(ctx, welded))
    return !failed(ctx);
  int32_t *sets = first_with_key(ctx, (const uint64_t *)labels, count);
  list candidates = {0};
  for (int32_t point = 0; sets && point < count; point++)
    if (sets[point] == point && labels[point] != NO_LABEL && labels[point] & MAY_BE_SHARED)
      add_candidate(ctx, &candidates, (candidate){(uint64_t)labels[point], point, 0});
  sharing *shared = share_by_keys(ctx, count, &candidates);
  if (!sets || !shared)
    return false;
  for (int32_t point = 0; point < count; point++)
    if (node[point] != point) {
      join_sets(sets, point, node[point]);
      labels[point] |= MAY_BE_SHARED;
      labels[node[point]] |= MAY_BE_SHARED;
    }
  flatten_sets(ctx, sets, count);
  for (bool changed = true; changed; changed = on_any_rank(ctx, changed)) {
    changed = false;
    reduce_shared(ctx, shared, labels, ARETE_INT64, 1, ARETE_MINIMUM);
    for (int32_t point = 0; point < count; point++) {
      changed |= labels[point] != labels[sets[point]];
      labels[sets[point]] = min64(labels[sets[point]] | (labels[point] & MAY_BE_SHARED),
                                  labels[point] | (labels[sets[point]] & MAY_BE_SHARED));
    }
    for (int32_t point = 0; point < count; point++)
      labels[point] = labels[sets[point]];
  }
  release_sharing(ctx, shared);
  release(ctx, sets);
  return !failed(ctx);
}

int64_t *label_points(context *ctx, const arete_mesh *mesh, const bool *used, const int32_t *node,
                      arete_type precision) {
  const nearness near =
      nearness_in(bounds_over_ranks(ctx, bounds_of_points(ctx, &mesh->points)), precision);
  int64_t *labels = NEW(ctx, int64_t, mesh->points.count);
  outbox sent = {0};
  if (mesh->points.count > 0 && !isfinite(near.size + near.rounding))
    record_error(ctx, ARETE_BAD_INPUT, "The mesh is too large to compute with. Use other units.");
  for (int64_t point = 0; point < mesh->points.count && !failed(ctx); point++) {
    const int64_t own = make_label(own_rank(ctx), point);
    labels[point] = used[point] ? own : NO_LABEL;
    send_to_cubes(
        ctx,
        (caller){point_at(&mesh->points, point), own, mesh->point_ids ? mesh->point_ids[point] : -1,
                 mesh->point_block ? mesh->point_block[point] : 0, node[point], used[point], false},
        near, &sent);
  }
  delivery route;
  caller *came = send_outbox(ctx, &sent, sizeof *came, &route);
  if (!came || !answer_callers(ctx, came, route.count, near, &sent))
    return NULL;
  release_delivery(ctx, &route);
  answer *answers = send_outbox(ctx, &sent, sizeof *answers, &route);
  for (int64_t i = 0; answers && i < route.count; i++)
    labels[answers[i].point] = answers[i].label;
  release_delivery(ctx, &route);
  RELEASE(ctx, came, answers);
  return !failed(ctx) && spread_welds(ctx, node, mesh->points.count, labels) ? labels : NULL;
}
