/* Each rank sends its links to the ranks in whose windows they lie, and builds its outline anew. */
#include "Ridges/Tracing/outline.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"

typedef struct renewal {
  const outline *old;
  const halo *wanted;
  bool *is_live; /* of each link */
  list own;      /* of int32_t: the live links of this rank */
  bounds box;    /* of the links at its vertices, and its candidates */
  list windows;  /* of bounds, for each rank */
  outbox sent, walkers;
  link_record *came;
  int64_t new_links; /* the candidates, and then those that came */
} renewal;

static const proposal *candidate_at(const renewal *self, int64_t i) {
  return (const proposal *)self->wanted->candidates.items + i;
}

static uint64_t key_of_new_link(const renewal *self, int64_t i) {
  const int64_t own = self->wanted->candidates.count;
  return i < own ? candidate_at(self, i)->key : self->came[i - own].key;
}

static uint64_t key_of_new_end(const renewal *self, int64_t i, int64_t k) {
  const int64_t own = self->wanted->candidates.count;
  return i < own ? self->old->cells->zone->held.key[candidate_at(self, i)->cell[k]]
                 : self->came[i - own].end[k].key;
}

static vertex_record new_end(const context *ctx, const renewal *self, int64_t i, int64_t k) {
  const int64_t own = self->wanted->candidates.count;
  return i < own ? record_of_cell(ctx, self->old, candidate_at(self, i)->cell[k])
                 : self->came[i - own].end[k];
}

static const skeleton_vertex *end_of_candidate(const renewal *self, int64_t i, int k) {
  return &self->old->local->vertices[candidate_at(self, i)->cell[k]];
}

/* Links that were added since the last renewal are the same on all ranks. */
static uint64_t key_at(const outline *self, int32_t link) {
  return link < self->links.count
             ? self->links.key[link]
             : key_of_link(LONG_BRIDGED, 0, (uint64_t)(link - self->links.count));
}

static link_record link_with(const outline *self, int32_t half) {
  return (link_record){key_at(self, half / 2),
                       {record_of(self, link_origin(&self->graph, half & ~1)),
                        record_of(self, link_at(&self->graph, half & ~1).to)}};
}

static bounds grown(bounds box, double length) {
  const vec3 rim = make3(length, length, length);
  return (bounds){sub3(box.lower, rim), add3(box.upper, rim)};
}

/* Of the box between two points. */
static bool span_meets(const bounds *window, vec3 a, vec3 b) {
  bounds box = {a, a};
  include_point(&box, b);
  return bounds_meet(window, &box);
}

static bool link_meets(const bounds *window, const skeleton *graph, int32_t half) {
  return span_meets(window, position_of(graph, link_origin(graph, half)),
                    position_of(graph, link_at(graph, half).to));
}

/* A vertex may lie a little outside its cell. */
static void include_samples(bounds *box, const frame *place, arete_extent samples) {
  bounds around;
  for (int axis = 0; axis < 3; axis++) {
    around.lower.at[axis] = (double)(samples.lower[axis] - 3) * place->spacing.at[axis];
    around.upper.at[axis] = (double)(samples.upper[axis] + 3) * place->spacing.at[axis];
  }
  if (extent_count(&samples) > 0)
    include_bounds(box, &around);
}

typedef struct curve_extent {
  bounds box;
  double widest; /* of the scales */
} curve_extent;

static void include_vertex(curve_extent *self, const skeleton_vertex *vertex) {
  include_point(&self->box, from_floats(vertex->position));
  self->widest = greater(self->widest, vertex->scale);
}

static curve_extent measure_own(context *ctx, const renewal *self) {
  const skeleton *graph = &self->old->graph;
  const int64_t links = graph->links.count / 2, count = links + self->wanted->candidates.count;
  curve_extent of_span[MOST_SPANS], all = {empty_bounds(), 0};
  FOR_EACH_SPAN (ctx, count, span) {
    curve_extent own = all;
    FOR_IN_SPAN (count, span, i)
      for (int k = 0; k < 2; k++) {
        const int32_t half = (int32_t)(2 * i + k);
        if (i >= links)
          include_vertex(&own, end_of_candidate(self, i - links, k));
        else if (self->is_live[i] && (owns_vertex(graph, link_at(graph, half).to) ||
                                      owns_vertex(graph, link_origin(graph, half))))
          include_vertex(&own, &graph->vertices[link_at(graph, half).to]);
      }
    of_span[span] = own;
  }
  for (int span = 0; span < span_count(count); span++) {
    include_bounds(&all.box, &of_span[span].box);
    all.widest = greater(all.widest, of_span[span].widest);
  }
  return all;
}

/* A thick curve of another rank widens the window if it can bear on a decision here. */
static bool find_windows(context *ctx, renewal *self) {
  const halo *wanted = self->wanted;
  const ridge_cells *cells = self->old->cells;
  const curve_extent own = measure_own(ctx, self);
  list all;
  if (!gather_items(ctx, &own, 1, sizeof own, &all))
    return false;
  double reach = 0;
  for (const curve_extent *other = all.items, *end = other + all.count; other < end; other++) {
    const double theirs = 1.01 * (wanted->in_scales * other->widest + wanted->length);
    const bounds around = grown(other->box, theirs);
    reach = bounds_meet(&own.box, &around) ? greater(reach, theirs) : reach;
  }
  bounds window = grown(self->box = own.box, reach);
  include_samples(&window, &cells->frame, cells->window);
  include_samples(&window, &cells->frame, cells->space->present);
  release(ctx, all.items);
  return gather_items(ctx, &window, 1, sizeof window, &self->windows);
}

/* Follows a branch for a rank, and has reached a vertex over a link. */
typedef struct walker {
  uint64_t vertex, link;
  int64_t rank;
} walker;

/* From a link that the rank has, to the end of its branch or to the next link in its window. */
static void send_branch(context *ctx, renewal *self, int rank, int32_t half) {
  const outline *old = self->old;
  const skeleton *graph = &old->graph;
  const bounds *window = (const bounds *)self->windows.items + rank;
  do {
    const int32_t vertex = link_at(graph, half).to;
    if (bounds_meet(window, &(bounds){position_of(graph, vertex), position_of(graph, vertex)}))
      return;
    if (!owns_vertex(graph, vertex)) {
      POST(ctx, &self->walkers, old->owner[vertex], walker,
           {old->vertices.key[vertex], key_at(old, half / 2), rank});
      return;
    }
    EACH_LINK (next, graph, vertex) {
      if (next != (half ^ 1))
        POST(ctx, &self->sent, rank, link_record, link_with(old, next));
    }
    half = continue_branch(graph, half);
  } while (half >= 0 && !link_meets(window, graph, half));
}

static void pass_walkers_on(context *ctx, renewal *self) {
  while (on_any_rank(ctx, self->walkers.items.count > 0)) {
    delivery route;
    walker *came = send_outbox(ctx, &self->walkers, sizeof *came, &route);
    for (int64_t i = 0; came && i < route.count; i++)
      EACH_LINK (half, &self->old->graph, vertex_with(self->old, came[i].vertex)) {
        if (key_at(self->old, half / 2) == came[i].link)
          send_branch(ctx, self, (int)came[i].rank, half ^ 1);
      }
    release(ctx, came);
    release_delivery(ctx, &route);
  }
}

static bool candidate_meets(const bounds *window, const renewal *self, int64_t i) {
  return span_meets(window, from_floats(end_of_candidate(self, i, 0)->position),
                    from_floats(end_of_candidate(self, i, 1)->position));
}

static link_record link_to_send(const context *ctx, const renewal *self, int64_t i) {
  if (i < self->own.count)
    return link_with(self->old, 2 * ((const int32_t *)self->own.items)[i]);
  i -= self->own.count;
  return (link_record){key_of_new_link(self, i),
                       {new_end(ctx, self, i, 0), new_end(ctx, self, i, 1)}};
}

static void send_to_window(context *ctx, renewal *self, int rank) {
  const bounds *window = (const bounds *)self->windows.items + rank;
  const int32_t *own = self->own.items;
  list inside = {0};
  LIST_WHERE(ctx, &inside, self->own.count + self->wanted->candidates.count, i,
             i < self->own.count ? link_meets(window, &self->old->graph, 2 * own[i])
                                 : candidate_meets(window, self, i - self->own.count));
  for (int64_t at = 0; at < inside.count; at++) {
    const int32_t i = ((const int32_t *)inside.items)[at];
    POST(ctx, &self->sent, rank, link_record, link_to_send(ctx, self, i));
    for (int k = 0; self->wanted->whole_branches && i < self->own.count && k < 2; k++)
      send_branch(ctx, self, rank, 2 * own[i] + k);
  }
  release(ctx, inside.items);
}

static bool trade_links(context *ctx, renewal *self) {
  for (int rank = 0; rank < rank_count(ctx); rank++)
    if (rank != own_rank(ctx) &&
        bounds_meet((const bounds *)self->windows.items + rank, &self->box))
      send_to_window(ctx, self, rank);
  if (self->wanted->whole_branches)
    pass_walkers_on(ctx, self);
  delivery route;
  self->came = send_outbox(ctx, &self->sent, sizeof *self->came, &route);
  self->new_links = self->wanted->candidates.count + route.count;
  release_delivery(ctx, &route);
  return self->came;
}

/* Gives the holding the distinct keys. Returns, for each, the place of a key that is like it. */
static int32_t *hold_keys(context *ctx, uint64_t *keys, int64_t count, int bits, holding *held) {
  if (count > INT32_MAX / 2) {
    record_error(ctx, ARETE_TOO_LARGE,
                 "A rank has too many curves. Use more ranks, or raise Scale.");
    return NULL;
  }
  *held = (holding){.key = COPY(ctx, keys, count)};
  bool *is_new = NEW(ctx, bool, count);
  if (failed(ctx) || !radix_sort(ctx, &held->key, count, 0, bits))
    return NULL;
  FOR_EACH_ITEM (ctx, count, i)
    is_new[i] = i == 0 || held->key[i] != held->key[i - 1];
  int64_t distinct = count;
  int32_t *source = keep_items(ctx, held->key, &distinct, sizeof *keys, is_new)
                        ? NEW_UNSET(ctx, int32_t, held->count = (int32_t)distinct)
                        : NULL;
  FOR_EACH_ITEM (ctx, source ? count : 0, i)
    raise_number(&source[range_holding((const int64_t *)held->key, held->count, (int64_t)keys[i])],
                 (int32_t)i);
  RELEASE(ctx, is_new, keys);
  return source;
}

/* The old vertices that stay. */
static list list_staying(context *ctx, const renewal *self) {
  const outline *old = self->old;
  bool *stays = NEW_ZEROED(ctx, bool, old->vertices.count);
  list staying = {0};
  if (!stays)
    return staying;
  FOR_EACH_ITEM (ctx, 2 * self->own.count, end)
    raise_flag(&stays[link_at(&old->graph,
                              2 * ((const int32_t *)self->own.items)[end / 2] + (int32_t)(end % 2))
                          .to]);
  FOR_EACH_ITEM (ctx, old->vertices.count > 0 ? old->standing.count : 0, i)
    raise_flag(&stays[vertex_with(old, ((const uint64_t *)old->standing.items)[i])]);
  LIST_WHERE(ctx, &staying, old->vertices.count, vertex, stays[vertex]);
  release(ctx, stays);
  return staying;
}

/* The new vertices are found among those that stay, the wanted ones, and the ends of the new links.
 */
static vertex_record record_at(const context *ctx, const renewal *from, const list *staying,
                               int64_t i) {
  const list *wanted = &from->wanted->vertices;
  if (i < staying->count)
    return record_of(from->old, ((const int32_t *)staying->items)[i]);
  if ((i -= staying->count) < wanted->count)
    return ((const vertex_record *)wanted->items)[i];
  i -= wanted->count;
  return new_end(ctx, from, i / 2, i % 2);
}

static bool build_vertices(context *ctx, const renewal *from, outline *self) {
  const list staying = list_staying(ctx, from);
  const int64_t first_end = staying.count + from->wanted->vertices.count,
                count = first_end + 2 * from->new_links;
  uint64_t *keys = NEW(ctx, uint64_t, count);
  if (!staying.items || failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, count, i)
    keys[i] = i < first_end ? record_at(ctx, from, &staying, i).key
                            : key_of_new_end(from, (i - first_end) / 2, (i - first_end) % 2);
  int32_t *source = hold_keys(ctx, keys, count, VERTEX_KEY_BITS, &self->vertices),
          *owner = NEW(ctx, int32_t, self->vertices.count);
  self->owner = NEW(ctx, int32_t, self->vertices.count);
  self->terrain = NEW(ctx, uint8_t, self->vertices.count);
  if (failed(ctx) || !create_skeleton(ctx, &self->local->frame, self->vertices.count, &self->graph))
    return false;
  FOR_EACH_ITEM (ctx, self->vertices.count, vertex) {
    const vertex_record taken = record_at(ctx, from, &staying, source[vertex]);
    self->graph.vertices[vertex] = taken.vertex;
    self->graph.sheet[vertex] = taken.sheet;
    self->terrain[vertex] = taken.terrain;
    self->owner[vertex] = taken.owner;
    owner[vertex] = taken.owner == own_rank(ctx) ? -1 : taken.owner;
  }
  self->graph.sheet_count = from->old->graph.sheet_count;
  self->graph.held_vertices = &self->vertices;
  meet_owners(ctx, owner, &self->vertices);
  RELEASE(ctx, staying.items, source, owner);
  return !failed(ctx);
}

static bool build_links(context *ctx, const renewal *from, outline *self) {
  const outline *old = from->old;
  const int32_t *own = from->own.items;
  const int64_t kept = from->own.count, count = kept + from->new_links;
  uint64_t *keys = NEW(ctx, uint64_t, count);
  if (!keys)
    return false;
  FOR_EACH_ITEM (ctx, count, i)
    keys[i] = i < kept ? key_at(old, own[i]) : key_of_new_link(from, i - kept);
  int32_t *source = hold_keys(ctx, keys, count, 63, &self->links),
          *owner = NEW(ctx, int32_t, self->links.count);
  half_link *halves = APPEND(ctx, &self->graph.links, half_link, 2 * (int64_t)self->links.count);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, self->links.count, link) {
    const int32_t i = source[link];
    for (int k = 0; k < 2; k++) {
      const uint64_t key = i < kept ? old->vertices.key[link_origin(&old->graph, 2 * own[i] + k)]
                                    : key_of_new_end(from, i - kept, k);
      halves[2 * link + 1 - k] = (half_link){
          range_holding((const int64_t *)self->vertices.key, self->vertices.count, (int64_t)key),
          -1};
    }
    const int32_t first = halves[2 * link + 1].to;
    owner[link] = self->vertices.is_own[first] ? -1 : self->owner[first];
  }
  self->graph.held_links = &self->links;
  meet_owners(ctx, owner, &self->links);
  RELEASE(ctx, source, owner);
  return !failed(ctx);
}

/* Lays the links of earlier stages, in the order that gives each vertex its old list. */
static bool lay_links(context *ctx, link_stage stage, outline *self) {
  skeleton *graph = &self->graph;
  int32_t laid = 0;
  const uint64_t first_candidate = stage == NO_STAGE ? UINT64_MAX : key_of_link(stage, 0, 0);
  for (; laid < self->links.count && self->links.key[laid] < first_candidate; laid++)
    place_link(graph, 2 * laid, link_origin(graph, 2 * laid), link_at(graph, 2 * laid).to);
  self->candidates = (list){0};
  cell_link *candidates = APPEND(ctx, &self->candidates, cell_link, self->links.count - laid);
  FOR_EACH_ITEM (ctx, candidates ? self->candidates.count : 0, i) {
    const int32_t half = half_of_candidate(self, i);
    candidates[i] = (cell_link){{link_origin(graph, half), link_at(graph, half).to}, 0};
  }
  self->taken = allocate_filled(ctx, self->links.count, sizeof *self->taken, true);
  self->first_link_before = COPY(ctx, graph->first_link, graph->vertex_count);
  return !failed(ctx);
}

void release_outline(context *ctx, outline *self) {
  RELEASE(ctx, self->graph.vertices, self->graph.first_link, self->graph.sheet,
          self->graph.links.items, self->owner, self->terrain, self->candidates.items, self->taken,
          self->first_link_before);
  release_holding(ctx, &self->vertices);
  release_holding(ctx, &self->links);
}

bool renew_halo(context *ctx, outline *self, halo wanted) {
  if (!self || failed(ctx))
    return !failed(ctx);
  outline old = *self;
  old.graph.held_vertices = &old.vertices;
  renewal work = {&old, &wanted, .is_live = find_live_links(ctx, &old.graph)};
  if (!work.is_live)
    return false;
  LIST_WHERE(ctx, &work.own, old.graph.links.count / 2, link,
             work.is_live[link] &&
                 owns_vertex(&old.graph, link_origin(&old.graph, (int32_t)(2 * link))));
  if (failed(ctx) || !find_windows(ctx, &work) || !trade_links(ctx, &work) ||
      !build_vertices(ctx, &work, self) || !build_links(ctx, &work, self) ||
      !lay_links(ctx, wanted.stage, self))
    return false;
  RELEASE(ctx, work.is_live, work.own.items, work.windows.items, work.came, wanted.candidates.items,
          wanted.vertices.items);
  release_outline(ctx, &old);
  return true;
}
