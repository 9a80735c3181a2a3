/* Each connected part is wound one way. A part that is closed is a shell, and all the others make
 * one together. A shell is turned by the sign of its volume, and again if it is a cavity: if it
 * lies within an odd number of shells that lie within each other. */
#include "Core/disjoint_sets.h"
#include "Geometry/inside.h"

enum { VOTES = 3, MOST_AROUND = 32 };

typedef struct shell {
  bounds box;
  vec3 normal_sum;
  double area, volume;
  int32_t largest[VOTES]; /* among every third triangle */
  double largest_area[VOTES];
  int32_t around[MOST_AROUND], around_count; /* the shells that it lies within */
  int depth;
} shell;

typedef struct shells {
  const triangle_mesh *mesh;
  triangle_tree tree;
  int8_t *reversed;
  int32_t *shell_of, count;
  groups triangles;
  shell *all;
  double tolerance;
} shells;

static vec3 normal_of(const shells *self, int32_t triangle) {
  return scale3(1 - 2 * self->reversed[triangle], area_vector(self->mesh, triangle));
}

/* An irregular place, so that a ray from it misses the edges of regular meshes. */
static vec3 place_on(const triangle_mesh *mesh, int32_t triangle) {
  return add_scaled3(add_scaled3(corner_position(mesh, 3 * (int64_t)triangle), 0.31831,
                                 edge_vector(mesh, 3 * triangle)),
                     -0.36788, edge_vector(mesh, 3 * triangle + 2));
}

static void measure_shell(const shells *self, int32_t index) {
  const triangle_mesh *mesh = self->mesh;
  shell *own = &self->all[index];
  vec3 origin = {0};
  *own = (shell){.box = empty_bounds()};
  for (int32_t at = self->triangles.start[index]; at < self->triangles.start[index + 1]; at++) {
    const int32_t triangle = self->triangles.items[at];
    if (is_collapsed(mesh, triangle))
      continue;
    const vec3 normal = normal_of(self, triangle),
               corner = corner_position(mesh, 3 * (int64_t)triangle);
    const double area = length3(normal);
    origin = own->area > 0 ? origin : corner;
    own->normal_sum = add3(own->normal_sum, normal);
    own->area += area;
    own->volume += dot3(normal, sub3(corner, origin)) / 3;
    for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
      include_point(&own->box, corner_position(mesh, edge));
    if (area > own->largest_area[at % VOTES]) {
      own->largest_area[at % VOTES] = area;
      own->largest[at % VOTES] = triangle;
    }
  }
}

static bool measure_shells(context *ctx, shells *self) {
  release(ctx, self->all);
  release_groups(ctx, &self->triangles);
  if (!(self->all = NEW(ctx, shell, self->count)) ||
      !group_by_key(ctx, self->shell_of, self->mesh->triangle_count, self->count, &self->triangles))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < self->count; index++)
    measure_shell(self, index);
  return true;
}

static void turn_shell(const shells *self, int32_t index) {
  for (int32_t at = self->triangles.start[index]; at < self->triangles.start[index + 1]; at++)
    self->reversed[self->triangles.items[at]] ^= 1;
}

/* Or -1. */
static int32_t any_large_triangle(const shells *self, int32_t index) {
  const shell *own = &self->all[index];
  const int best = largest_axis(from_doubles(own->largest_area));
  return own->largest_area[best] > 0 ? own->largest[best] : -1;
}

/* The crossings of a ray with some of the shells. */
typedef struct ray {
  const shells *shells;
  vec3 origin;
  int axis;
  int32_t from;       /* the triangle that it starts in, or -1 */
  const bool *counts; /* optional, of each shell */
  int32_t only;       /* a shell, or -1 */
  int crossings, winding;
} ray;

static void add_crossing(void *user, int32_t triangle) {
  ray *self = user;
  const int32_t index = self->shells->shell_of[triangle];
  double depth = 0;
  if (triangle == self->from || (self->counts ? !self->counts[index] : index != self->only))
    return;
  const int sign = cross_triangle(self->shells->mesh, triangle, self->origin, self->axis, &depth);
  if (sign != 0 && depth > self->origin.at[self->axis]) {
    self->crossings++;
    self->winding += sign * (1 - 2 * self->shells->reversed[triangle]);
  }
}

/* From just behind a triangle, along the axis that is nearest to its normal. */
static ray cast_from(const shells *self, int32_t triangle, double depth, const bool *counts,
                     int32_t only) {
  const vec3 normal = unit3(normal_of(self, triangle));
  ray cast = {self,
              add_scaled3(place_on(self->mesh, triangle), -depth, normal),
              largest_axis(normal),
              depth == 0 ? triangle : -1,
              counts,
              only,
              0,
              0};
  visit_triangles(&self->tree, ray_from(cast.origin, cast.axis), add_crossing, &cast);
  return cast;
}

/* Rays vote, since one may slip through a hole. One that crosses the open parts an odd number of
 * times has begun inside. */
static bool faces_inward(const shells *self, int32_t index, const bool *open) {
  const shell *own = &self->all[index];
  int votes = 0;
  for (int k = 0; k < VOTES; k++)
    if (own->largest_area[k] > 0) {
      const ray cast = cast_from(self, own->largest[k], 0, open, -1);
      votes += cast.crossings % 2 == (normal_of(self, own->largest[k]).at[cast.axis] > 0) ? 1 : -1;
    }
  return votes > 0;
}

/* Whether as many of the open parts' edges run one way as the other, wherever three or more meet.
 */
static bool is_wound_alike(context *ctx, const shells *self, const bool *open) {
  const triangle_mesh *mesh = self->mesh;
  uint64_t sum = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(+ : sum)
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (!is_collapsed(mesh, edge / 3) && open[self->shell_of[edge / 3]]) {
      const uint64_t a = (uint64_t)mesh->vertex[edge],
                     b = (uint64_t)mesh->vertex[next_corner(edge)],
                     forward = hash_number(a << 32 | b) - hash_number(b << 32 | a);
      sum += self->reversed[edge / 3] ? -forward : forward;
    }
  return sum == 0;
}

/* Its edges cancel, or what it lacks is too little to matter. */
static bool is_closed(const shells *self, int32_t index) {
  const triangle_mesh *mesh = self->mesh;
  const shell *own = &self->all[index];
  double rim = 0;
  for (int32_t at = self->triangles.start[index]; at < self->triangles.start[index + 1]; at++)
    for (int32_t edge = 3 * self->triangles.items[at], k = 0; k < 3; k++, edge++)
      if (mesh->twin[edge] == BORDER || mesh->twin[edge] == NON_MANIFOLD)
        rim += edge_length(mesh, edge);
  return rim == 0 || (rim * rim < 0.25 * own->area && length3(own->normal_sum) < 0.01 * own->area);
}

/* Bodies with faces in common may each be wound alike, and yet against each other. */
static bool has_both_windings(context *ctx, const shells *self, const bool *open) {
  int signs = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(| : signs)
  for (int32_t index = 0; index < self->count; index++)
    for (int side = -1; open[index] && side <= 1; side += 2) {
      const int32_t triangle = any_large_triangle(self, index);
      const int winding =
          triangle < 0 ? 0
                       : cast_from(self, triangle, 2 * side * self->tolerance, open, -1).winding;
      signs |= (winding > 0) | (winding < 0) << 1;
    }
  return signs == 3;
}

static bool join_open_parts(context *ctx, shells *self) {
  bool *open = NEW(ctx, bool, self->count), *inward = NEW_ZEROED(ctx, bool, self->count);
  int32_t first = INT32_MAX;
  if (!inward || !build_triangle_tree(ctx, self->mesh, &self->tree))
    return false;
  self->tolerance = rounding_within(self->tree.box[1]);
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : first)
  for (int32_t index = 0; index < self->count; index++)
    if ((open[index] = !is_closed(self, index)))
      first = (int32_t)min64(first, index);
  const bool votes = first < self->count &&
                     (!is_wound_alike(ctx, self, open) || has_both_windings(ctx, self, open));
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < (votes ? self->count : 0); index++)
    inward[index] = open[index] && !failed(ctx) && faces_inward(self, index, open);
  PARALLEL_FOR(ctx)
  for (int32_t triangle = 0; triangle < self->mesh->triangle_count; triangle++) {
    int32_t *index = &self->shell_of[triangle];
    self->reversed[triangle] = (int8_t)(self->reversed[triangle] != inward[*index]);
    *index = open[*index] ? first : *index;
  }
  RELEASE(ctx, open, inward);
  return first >= self->count || measure_shells(ctx, self);
}

typedef struct piercing {
  const shells *shells;
  int32_t triangle, outer;
  bool found;
} piercing;

/* They cross if they overlap by more than rounding along every axis that could separate them. */
static void test_piercing(void *user, int32_t other) {
  piercing *self = user;
  const triangle_mesh *mesh = self->shells->mesh;
  const int32_t pair[2] = {self->triangle, other};
  bool crosses = !self->found && self->shells->shell_of[other] == self->outer;
  for (int k = 0; k < 11 && crosses; k++) {
    const vec3 axis = unit3(k < 2 ? area_vector(mesh, pair[k])
                                  : cross3(edge_vector(mesh, 3 * pair[0] + k % 3),
                                           edge_vector(mesh, 3 * pair[1] + (k - 2) / 3)));
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 6; corner++) {
      const double along =
          dot3(axis, corner_position(mesh, 3 * (int64_t)pair[corner / 3] + corner % 3));
      low[corner / 3] = lesser(low[corner / 3], along);
      high[corner / 3] = greater(high[corner / 3], along);
    }
    crosses = (k >= 2 && length3(axis) == 0) ||
              lesser(high[0] - low[1], high[1] - low[0]) > self->shells->tolerance;
  }
  self->found |= crosses;
}

/* It may touch the outer one from within, but a copy of that is not within it. */
static bool lies_within(const shells *self, int32_t inner, int32_t outer) {
  const shell *a = &self->all[inner], *b = &self->all[outer];
  bool within = fabs(a->volume) < fabs(b->volume) - self->tolerance * b->area;
  for (int axis = 0; axis < 3; axis++)
    within &= a->box.lower.at[axis] >= b->box.lower.at[axis] - self->tolerance &&
              a->box.upper.at[axis] <= b->box.upper.at[axis] + self->tolerance;
  for (int32_t at = self->triangles.start[inner]; within && at < self->triangles.start[inner + 1];
       at++) {
    piercing test = {self, self->triangles.items[at], outer, false};
    if (is_collapsed(self->mesh, test.triangle) ||
        length3(area_vector(self->mesh, test.triangle)) <= self->tolerance * sqrt(a->area))
      continue;
    visit_triangles(&self->tree, bounds_of_triangle(self->mesh, test.triangle), test_piercing,
                    &test);
    within =
        !test.found && cast_from(self, test.triangle, 2 * self->tolerance, NULL, outer).winding > 0;
  }
  return within;
}

typedef struct search {
  const shells *shells;
  int32_t inner, tried[MOST_AROUND], tried_count;
} search;

static void try_shell(void *user, int32_t triangle) {
  search *self = user;
  const int32_t outer = self->shells->shell_of[triangle];
  shell *own = &self->shells->all[self->inner];
  for (int32_t k = 0; k < own->around_count; k++)
    if (own->around[k] == outer)
      return;
  for (int32_t k = 0; k < min64(self->tried_count, MOST_AROUND); k++)
    if (self->tried[k] == outer)
      return;
  self->tried[self->tried_count++ % MOST_AROUND] = outer;
  if (own->around_count < MOST_AROUND && lies_within(self->shells, self->inner, outer))
    own->around[own->around_count++] = outer;
}

static int depth_of(const shells *self, int32_t index) {
  int depth = __atomic_load_n(&self->all[index].depth, __ATOMIC_RELAXED);
  for (int32_t k = depth ? MOST_AROUND : 0; k < self->all[index].around_count; k++)
    depth = (int)max64(depth, 1 + depth_of(self, self->all[index].around[k]));
  __atomic_store_n(&self->all[index].depth, depth, __ATOMIC_RELAXED);
  return depth;
}

static bool is_cavity(const shells *self, int32_t index) { return depth_of(self, index) % 2; }

typedef struct crossing_search {
  const shells *shells;
  int32_t triangle;
  bool found;
} crossing_search;

static void test_cavity(void *user, int32_t other) {
  crossing_search *self = user;
  const shells *all = self->shells;
  piercing test = {all, self->triangle, all->shell_of[other], false};
  if (all->all[test.outer].volume * all->all[all->shell_of[self->triangle]].volume < 0 &&
      is_cavity(all, test.outer))
    test_piercing(&test, other);
  self->found |= test.found;
}

/* A shell that is wound like the one around it, and crosses a cavity that is not, is a body in
 * that. */
static bool spans_cavity(const shells *self, int32_t index) {
  crossing_search test = {self, 0, false};
  if (self->all[index].volume * self->all[self->all[index].around[0]].volume < 0)
    return false;
  for (int32_t at = self->triangles.start[index];
       !test.found && at < self->triangles.start[index + 1]; at++)
    if (!is_collapsed(self->mesh, test.triangle = self->triangles.items[at]))
      visit_triangles(&self->tree, bounds_of_triangle(self->mesh, test.triangle), test_cavity,
                      &test);
  return test.found;
}

/* Any shell around another is met by a ray from that. */
static void turn_cavities(context *ctx, const shells *self) {
  PARALLEL_TASKS(ctx)
  for (int32_t index = 0; index < self->count; index++)
    if (any_large_triangle(self, index) >= 0 && keep_going(ctx, 0))
      visit_triangles(&self->tree,
                      ray_from(place_on(self->mesh, any_large_triangle(self, index)), 0), try_shell,
                      &(search){self, index, .tried_count = 0});
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < self->count; index++)
    if (is_cavity(self, index) && !spans_cavity(self, index))
      turn_shell(self, index);
}

int8_t *find_inward_triangles(context *ctx, const triangle_mesh *mesh) {
  shells self = {mesh,
                 .reversed = is_oriented(ctx, mesh) ? NEW_ZEROED(ctx, int8_t, mesh->triangle_count)
                                                    : find_reversed_triangles(ctx, mesh),
                 .shell_of = new_sets(ctx, mesh->triangle_count)};
  if (failed(ctx))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
    if (mesh->twin[edge] > edge)
      join_sets_atomically(self.shell_of, edge / 3, mesh->twin[edge] / 3);
  self.count = number_sets(ctx, self.shell_of, mesh->triangle_count);
  if (!measure_shells(ctx, &self) || (self.count > 1 && !join_open_parts(ctx, &self)))
    return NULL;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < self.count; index++)
    if (self.all[index].volume < 0)
      turn_shell(&self, index);
  if (self.count > 1)
    turn_cavities(ctx, &self);
  RELEASE(ctx, self.shell_of, self.all, self.triangles.start, self.triangles.items, self.tree.order,
          self.tree.box);
  return failed(ctx) ? NULL : self.reversed;
}
