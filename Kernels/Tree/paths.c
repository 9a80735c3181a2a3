/* Shortest paths by near and far piles (Davidson, Baxter, Garland and Owens, 2014). The nodes
 * within a limit relax their edges all at once, until none improves, and then the limit rises. The
 * distances that no edge improves are the same in any order. */
#include "Tree/tree.h"

/* By so many mean steps from fork to fork the limit rises at most. Where the steps are far shorter,
 * a node would improve in round after round, so the rise follows the number of rounds. */
static const double steps_at_once = 8;
enum { FEWEST_ROUNDS = 6, MOST_ROUNDS = 24 };
/* Less is done sooner than the threads have started. */
enum { EDGES_A_PART = 1024 };

typedef struct reached {
  double distance;
  int32_t node;
} reached;

typedef struct search {
  const curve_graph *graph;
  double *distance, limit;
  int64_t edges_a_step;
  list near[MOST_SPANS], far[MOST_SPANS]; /* of each part */
} search;

static void push_reached(context *ctx, list *heap, reached added) {
  if (!APPEND(ctx, heap, reached, 1))
    return;
  reached *items = heap->items;
  int64_t at = heap->count - 1;
  for (; at > 0 && items[(at - 1) / 2].distance > added.distance; at = (at - 1) / 2)
    items[at] = items[(at - 1) / 2];
  items[at] = added;
}

static reached take_nearest(list *heap) {
  reached *items = heap->items;
  const int64_t count = --heap->count;
  const reached nearest = items[0], moved = items[count];
  int64_t at = 0;
  for (int64_t child = 1; child < count; at = child, child = 2 * at + 1) {
    child += items[child + 1].distance < items[child].distance;
    if (items[child].distance >= moved.distance)
      break;
    items[at] = items[child];
  }
  items[at] = moved;
  return nearest;
}

/* Always further, so that no two nodes can be each other's way back. */
static double beyond(const curve_graph *graph, int32_t half, double distance) {
  const double through = distance + lesser(edge_span(graph, half), 1e200);
  return through > distance ? through : nextafter(distance, INFINITY);
}

static double distance_now(double *place) {
  double held = 0;
  __atomic_load(place, &held, __ATOMIC_RELAXED);
  return held;
}

static bool improve(double *place, double distance) {
  for (double held = distance_now(place); distance < held;)
    if (__atomic_compare_exchange(place, &held, &distance, true, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED))
      return true;
  return false;
}

/* Follows each edge along its curve, up to the next fork. */
static void relax(context *ctx, const search *self, reached from, list *near, list *far) {
  const curve_graph *graph = self->graph;
  if (from.distance > distance_now(&self->distance[from.node]))
    return;
  if (from.distance > self->limit) {
    PUSH(ctx, far, reached, from);
    return;
  }
  EACH_HALF_EDGE(first, graph, from.node) {
    reached own = from;
    for (int32_t half = first; half >= 0;) {
      own = (reached){beyond(graph, half, own.distance), graph->origin[half ^ 1]};
      if (!improve(&self->distance[own.node], own.distance))
        break;
      if ((half = next_on_curve(graph, half)) < 0)
        PUSH(ctx, own.distance > self->limit ? far : near, reached, own);
    }
  }
}

static void relax_all(context *ctx, search *self, list *near, list *far) {
  const int64_t count = near->count;
  const int parts =
      (int)max64(min64(min64(count * self->edges_a_step / EDGES_A_PART, count), MOST_SPANS), 1);
  FOR_EACH_PART (ctx, parts, part) {
    list own_near = self->near[part], own_far = self->far[part];
    for (int64_t i = count * part / parts; i < count * (part + 1) / parts; i++)
      relax(ctx, self, ((const reached *)near->items)[i], &own_near, &own_far);
    self->near[part] = own_near;
    self->far[part] = own_far;
  }
  near->count = 0;
  for (int part = 0; part < parts; part++) {
    list *own = &self->near[part];
    reached *target = APPEND(ctx, near, reached, own->count);
    if (target && own->count > 0)
      memcpy(target, own->items, (size_t)own->count * sizeof *target);
    for (int64_t i = 0; i < self->far[part].count; i++)
      push_reached(ctx, far, ((const reached *)self->far[part].items)[i]);
    own->count = self->far[part].count = 0;
  }
}

/* The mean length of a step from fork to fork. It decides the time only. */
static double measure_steps(context *ctx, search *self) {
  const curve_graph *graph = self->graph;
  double length = 0;
  int64_t steps = 1;
#pragma omp parallel for num_threads(span_team(ctx, graph->edge_count)) reduction(+ : length, steps)
  for (int32_t half = 0; half < 2 * graph->edge_count; half++) {
    length += lesser(edge_span(graph, half), 1e200);
    steps += next_on_curve(graph, half) < 0;
  }
  self->edges_a_step = 4 + 2 * (int64_t)graph->edge_count / steps;
  return length / (double)steps;
}

static void find_distances(context *ctx, search *self, int32_t root) {
  const double greatest_rise = steps_at_once * measure_steps(ctx, self);
  double rise = greatest_rise;
  list near = {0}, far = {0}; /* the second is a heap */
  push_reached(ctx, &far, (reached){self->distance[root] = 0, root});
  for (int64_t work = 0; far.count > 0 && !failed(ctx);) {
    const double nearest = ((const reached *)far.items)->distance;
    self->limit = nearest + rise;
    while (far.count > 0 && ((const reached *)far.items)->distance <= self->limit)
      PUSH(ctx, &near, reached, take_nearest(&far));
    int rounds = 0;
    for (; near.count > 0 && !failed(ctx); relax_all(ctx, self, &near, &far)) {
      const int64_t before = work;
      work += near.count * self->edges_a_step;
      if (work >> 18 != before >> 18)
        keep_going(ctx, 0.6 * lesser(0.2 * (double)work / self->graph->edge_count, 1));
      if (++rounds % MOST_ROUNDS == 0)
        self->limit = nearest + (rise /= 8);
    }
    rise = lesser(rounds < FEWEST_ROUNDS ? 2 * rise : rise, greatest_rise);
  }
  for (int part = 0; part < MOST_SPANS; part++)
    RELEASE(ctx, self->near[part].items, self->far[part].items);
  RELEASE(ctx, near.items, far.items);
}

bool find_shortest_paths(context *ctx, const curve_graph *self, int32_t root, double *distance,
                         int32_t *arrival) {
  FOR_EACH_ITEM (ctx, self->node_count, node)
    distance[node] = INFINITY;
  find_distances(ctx, &(search){self, .distance = distance}, root);
  FOR_EACH_ITEM (ctx, self->node_count, node) {
    arrival[node] = -1;
    EACH_HALF_EDGE(half, self, node) {
      const int32_t from = self->origin[half ^ 1];
      if (distance[from] < distance[node] &&
          beyond(self, half ^ 1, distance[from]) == distance[node] &&
          (arrival[node] < 0 ||
           self->nodes[from].name < self->nodes[self->origin[arrival[node]]].name))
        arrival[node] = half ^ 1;
    }
  }
  return keep_going(ctx, 0.6);
}
