/* Shortest paths by near and far piles (Davidson, Baxter, Garland and Owens, 2014). The nodes
 * within a limit relax their edges all at once, until none improves, and then the limit rises. The
 * distances that no edge improves are the same in any order. */
#include "Core/joined_lists.h"
#include "Tree/tree.h"

/* By so many mean steps from fork to fork the limit rises. */
static const double steps_at_once = 8;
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

/* Always further, so that no two nodes can be each other's way back. */
static double beyond(const curve_graph *graph, int32_t half, double distance) {
  const double through = distance + edge_span(graph, half);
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

/* Appends the parts' lists, which keep their memory. */
static void collect(context *ctx, list *of_part, int parts, list *all) {
  for (list *own = of_part; own < of_part + parts; own++) {
    reached *target = own->count > 0 ? APPEND(ctx, all, reached, own->count) : NULL;
    if (target)
      memcpy(target, own->items, (size_t)own->count * sizeof *target);
    own->count = 0;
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
  collect(ctx, self->near, parts, near);
  collect(ctx, self->far, parts, far);
}

/* The mean length of a step from fork to fork. It decides the time only. */
static double measure_steps(context *ctx, search *self) {
  const curve_graph *graph = self->graph;
  double length = 0;
  int64_t steps = 1;
#pragma omp parallel for num_threads(span_team(ctx, graph->edge_count)) reduction(+ : length, steps)
  for (int32_t half = 0; half < 2 * graph->edge_count; half++) {
    length += edge_span(graph, half);
    steps += next_on_curve(graph, half) < 0;
  }
  self->edges_a_step = 4 + 2 * (int64_t)graph->edge_count / steps;
  return length / (double)steps;
}

static void find_distances(context *ctx, search *self, int32_t root) {
  const double rise = steps_at_once * measure_steps(ctx, self);
  list near = {0}, far = {0};
  PUSH(ctx, &far, reached, {self->distance[root] = 0, root});
  for (int64_t work = 0; far.count > 0 && !failed(ctx);) {
    const list emptied = near;
    near = far;
    far = emptied;
    self->limit = INFINITY;
    for (int64_t i = 0; i < near.count; i++)
      self->limit = lesser(self->limit, ((const reached *)near.items)[i].distance + rise);
    for (; near.count > 0 && !failed(ctx); relax_all(ctx, self, &near, &far)) {
      const int64_t before = work;
      work += near.count * self->edges_a_step;
      if (work >> 18 != before >> 18)
        keep_going(ctx, 0.6 * lesser(0.2 * (double)work / self->graph->edge_count, 1));
    }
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
