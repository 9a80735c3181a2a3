/* Finds the shells of each part, and which are closed: those that use every edge an even number of
 * times, and those whose open edges all lie on each other, as at T-junctions and rounded seams. */
#include "Core/disjoint_sets.h"
#include "Core/first_uses.h"
#include "Intersection/Parts/assembly.h"

enum { SLOTS_PER_TRIANGLE = 4 };

/* A hash table of corners for each part, in which equal points find each other. A corner is
 * 3 place + k, and the first to arrive at a point stands for that vertex. */
typedef struct vertex_table {
  assembly *all;
  const int32_t *part_of;
  int32_t places;
  int32_t *slots;
  int32_t *of_point; /* the vertex last found for it, which spares most searches */
  uint32_t *ring;    /* of each vertex: not 0 where an open edge ends */
} vertex_table;

static uint64_t hash_point(vec3 point) {
  uint64_t bits[3];
  point = add3(point, make3(0, 0, 0)); /* not -0 */
  memcpy(bits, &point, sizeof bits);
  return hash_number(bits[0] ^ (bits[1] << 43 | bits[1] >> 21) * 3 ^
                     (bits[2] << 22 | bits[2] >> 42) * 5);
}

static int32_t part_at(const vertex_table *self, int64_t place) {
  return self->part_of[self->all->trees.order[place]];
}

static int32_t point_of_corner(const forest *trees, int32_t corner) {
  return trees->soup->corners[3 * (int64_t)trees->order[corner / 3] + corner % 3];
}

static int32_t search_vertex(const vertex_table *self, const tree_node *root, int32_t corner,
                             vec3 point) {
  const forest *trees = &self->all->trees;
  const int64_t size = SLOTS_PER_TRIANGLE * (int64_t)root->count;
  int32_t *slots = self->slots + SLOTS_PER_TRIANGLE * (int64_t)root->first;
  for (int64_t at = (int64_t)((hash_point(point) >> 32) * (uint64_t)size >> 32);;
       at = at + 1 < size ? at + 1 : 0) {
    if (load_atomically(slots + at) < 0 && replace_atomically(slots + at, -1, corner))
      return corner;
    const int32_t held = load_atomically(slots + at);
    if (largest_part(sub3(point_at(&trees->soup->points, point_of_corner(trees, held)), point)) ==
        0)
      return held;
  }
}

static inline void find_vertices(const vertex_table *self, int32_t place, int32_t vertex[3]) {
  const forest *trees = &self->all->trees;
  const tree_node *root = &trees->roots[part_at(self, place)];
  for (int k = 0; k < 3; k++) {
    const int32_t point = trees->soup->corners[3 * (int64_t)trees->order[place] + k];
    vertex[k] = load_atomically(&self->of_point[point]);
    if ((uint32_t)(vertex[k] - 3 * root->first) < 3 * (uint32_t)root->count)
      continue;
    vertex[k] = search_vertex(self, root, 3 * place + k, point_at(&trees->soup->points, point));
    store_atomically(&self->of_point[point], vertex[k]);
  }
}

/* Hashes of each triangle. Over a shell, those of what occurs twice cancel. */
typedef struct triangle_hashes {
  uint64_t *edges, *faces;
} triangle_hashes;

static void join_triangles(context *ctx, const vertex_table *self, triangle_hashes hashes) {
  enum { AHEAD = 16, FAR_AHEAD = 4096 };
  const forest *trees = &self->all->trees;
  const int64_t last = self->places - 1;
  int32_t *sets = self->all->shell_at;
  FOR_EACH_ITEM (ctx, self->places, place) {
    __builtin_prefetch(trees->soup->corners +
                       3 * (int64_t)trees->order[min64(place + AHEAD, last)]);
    /* The table of a small part is in the cache before its turn. */
    __builtin_prefetch(self->slots + SLOTS_PER_TRIANGLE * min64(place + FAR_AHEAD, last), 1);
    int32_t vertex[3];
    uint64_t hash[3];
    find_vertices(self, (int32_t)place, vertex);
    for (int k = 0; k < 3; k++) {
      hash[k] = hash_number((uint64_t)vertex[k]) | 1;
      if (load_atomically(&sets[vertex[k] / 3]) != load_atomically(&sets[place]))
        join_sets_atomically(sets, (int32_t)place, vertex[k] / 3);
    }
    hashes.edges[place] = hash[0] * hash[1] ^ hash[1] * hash[2] ^ hash[2] * hash[0];
    hashes.faces[place] = hash[0] * hash[1] * hash[2];
  }
}

/* What remains of the hashes in each shell. Also finds the shells' first places. */
static uint64_t *cancel_in_shells(context *ctx, const vertex_table *self, int32_t count,
                                  const uint64_t *hashes) {
  const int32_t *shell_at = self->all->shell_at;
  uint64_t *left = NEW_ZEROED(ctx, uint64_t, count);
  if (!left)
    return NULL;
  FOR_EACH_SPAN (ctx, self->places, span) {
    uint64_t run = 0;
    const int64_t start = span_start(self->places, span), end = span_start(self->places, span + 1);
    for (int64_t place = start; place < end; place++) {
      if (place == start || shell_at[place] != shell_at[place - 1])
        keep_first_place(&self->all->shells[shell_at[place]].first_place, (int32_t)place);
      run ^= hashes[place];
      if (place + 1 == end || shell_at[place + 1] != shell_at[place]) {
        __atomic_fetch_xor(&left[shell_at[place]], run, __ATOMIC_RELAXED);
        run = 0;
      }
    }
  }
  return left;
}

/* A shell that has every face twice, as a two-sided one does, would enclose nothing. */
static bool pass_over_copies(context *ctx, const vertex_table *self, int32_t count,
                             triangle_hashes hashes) {
  assembly *all = self->all;
  uint64_t *single = cancel_in_shells(ctx, self, count, hashes.faces);
  bool any_twice = false;
  for (int32_t index = 0; single && index < count; index++)
    any_twice |= !single[index];
  if (any_twice) {
    FOR_EACH_ITEM (ctx, self->places, place)
      hashes.faces[place] = single[all->shell_at[place]] ? hash_number((uint64_t)place)
                                                         : hash_number(hashes.faces[place]);
    all->original = first_with_key(ctx, hashes.faces, self->places);
  }
  if (all->original) {
    FOR_EACH_ITEM (ctx, self->places, place)
      hashes.edges[place] *= all->original[place] == place;
  }
  release(ctx, single);
  return !failed(ctx);
}

/* Returns whether any is open. */
static bool list_shells(context *ctx, const vertex_table *self, triangle_hashes hashes) {
  assembly *all = self->all;
  const int32_t count = number_sets(ctx, all->shell_at, self->places);
  all->shells = NEW_UNSET(ctx, shell, count);
  uint64_t *unpaired = !failed(ctx) && pass_over_copies(ctx, self, count, hashes)
                           ? cancel_in_shells(ctx, self, count, hashes.edges)
                           : NULL;
  if (!unpaired)
    return false;
  bool any_open = false;
  for (int32_t index = 0; index < count; index++) {
    shell *own = &all->shells[index];
    *own =
        (shell){part_at(self, own->first_place), own->first_place, unpaired[index] ? -1 : index, 0};
    part_shells *of_part = &all->shells_of[own->part];
    of_part->first = of_part->end ? of_part->first : index;
    of_part->end = index + 1;
    of_part->bodies += own->body >= 0;
    any_open |= of_part->has_open |= own->body < 0;
  }
  release(ctx, unpaired);
  return any_open;
}

static bool is_open_at(const assembly *all, int64_t place) {
  return all->shells[all->shell_at[place]].body < 0 &&
         (!all->original || all->original[place] == place);
}

typedef struct seam {
  const assembly *all;
  int32_t place;
  vec3 point;
  double width;
} seam;

static bool misses_seam(void *user, int32_t place) {
  const seam *self = user;
  const placed_triangle t = triangle_in(&self->all->trees, place);
  return place == self->place || !is_open_at(self->all, place) ||
         length3(offset_to_triangle(self->point, &t)) > self->width;
}

enum { HAS_SEAM = 1, HAS_HOLE = 2 };

static int32_t judge_edges(const vertex_table *self, int32_t place) {
  const assembly *all = self->all;
  const int32_t own = part_at(self, place);
  const placed_triangle t = triangle_in(&all->trees, place);
  int32_t vertex[3];
  find_vertices(self, place, vertex);
  const double width = 2 * slack_of(&all->parts[own]);
  int32_t verdict = 0;
  for (int k = 0; k < 3; k++) {
    const vec3 from = t.corner[k], to = t.corner[(k + 1) % 3];
    if (!self->ring[vertex[k]] || !self->ring[vertex[(k + 1) % 3]] ||
        distance3(from, to) <= 4 * width)
      continue;
    seam middle = {all, place, scale3(0.5, add3(from, to)), width};
    const oriented_box box = box_of_bounds(&(bounds){middle.point, middle.point});
    const bool alone =
        visit_near(&all->trees, &all->trees.roots[own], &box, width, misses_seam, &middle);
    verdict = (int32_t)max64(verdict, alone ? HAS_HOLE : HAS_SEAM);
  }
  return verdict;
}

static bool close_seams(context *ctx, vertex_table *self) {
  assembly *all = self->all;
  int32_t *verdict = NEW_ZEROED(ctx, int32_t, all->part_count);
  if (!(self->ring = NEW_ZEROED(ctx, uint32_t, 3 * (int64_t)self->places)))
    return false;
  FOR_EACH_ITEM (ctx, self->places, place) {
    if (!is_open_at(all, place))
      continue;
    int32_t vertex[3];
    find_vertices(self, (int32_t)place, vertex);
    for (int k = 0; k < 3; k++)
      __atomic_fetch_xor(&self->ring[vertex[k]],
                         (uint32_t)(hash_number((uint64_t)vertex[(k + 1) % 3]) ^
                                    hash_number((uint64_t)vertex[(k + 2) % 3])),
                         __ATOMIC_RELAXED);
  }
  FOR_EACH_ITEM (ctx, self->places, place) {
    int32_t *own = &verdict[part_at(self, place)];
    if (is_open_at(all, place) && load_atomically(own) != HAS_HOLE &&
        (place % 1024 ? !failed(ctx) : keep_going(ctx, 0)))
      raise_atomically(own, judge_edges(self, (int32_t)place));
  }
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < all->part_count; index++) {
    part_shells *own = &all->shells_of[index];
    if (verdict[index] != HAS_SEAM)
      continue;
    *own = (part_shells){own->first, own->end, own->bodies + 1, .has_seams = true};
    for (int32_t at = own->first, body = -1; at < own->end; at++)
      if (all->shells[at].body < 0)
        all->shells[at].body = body = body < 0 ? at : body;
  }
  RELEASE(ctx, verdict, self->ring);
  return !failed(ctx);
}

bool find_shells(context *ctx, const int32_t *part_of, assembly *self) {
  const tree_node *last = &self->trees.roots[self->part_count - 1];
  const int32_t places = last->first + last->count;
  vertex_table table = {self,
                        part_of,
                        places,
                        NEW_UNSET(ctx, int32_t, SLOTS_PER_TRIANGLE * (int64_t)places),
                        NEW_UNSET(ctx, int32_t, self->trees.soup->points.count),
                        NULL};
  self->shell_at = new_sets(ctx, places);
  self->shells_of = NEW_ZEROED(ctx, part_shells, self->part_count);
  const triangle_hashes hashes = {NEW(ctx, uint64_t, places), NEW(ctx, uint64_t, places)};
  if (failed(ctx))
    return false;
  join_triangles(ctx, &table, hashes);
  if (list_shells(ctx, &table, hashes))
    close_seams(ctx, &table);
  RELEASE(ctx, hashes.edges, hashes.faces, table.slots, table.of_point);
  return !failed(ctx) && find_cavities(ctx, places, self);
}
