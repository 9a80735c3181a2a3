/* What a part encloses: the union of its bodies, without their cavities. A point is in a body if a
 * ray crosses one of its cycles an odd number of times, which needs no winding. */
#include "Core/atomics.h"
#include "Intersection/Parts/assembly.h"

enum { MOST_ODD = 256, WAYS = 6 };

typedef struct ray {
  const assembly *all;
  int count;
  int32_t odd[MOST_ODD]; /* the bodies with cycles that it has crossed an odd number of times */
  uint64_t cycles[MOST_ODD];
} ray;

static int find_body(const ray *self, int32_t body) {
  int at = 0;
  while (at < self->count && self->odd[at] != body)
    at++;
  return at;
}

static void forget_body(ray *self, int32_t body) {
  const int at = find_body(self, body);
  if (at == self->count)
    return;
  self->odd[at] = self->odd[--self->count];
  self->cycles[at] = self->cycles[self->count];
}

static bool cross_body(void *user, int32_t place) {
  ray *self = user;
  const int32_t body = body_at(self->all, place);
  if (body < 0)
    return true;
  const int at = find_body(self, body);
  if (at == MOST_ODD)
    return false;
  if (at == self->count) {
    self->odd[self->count] = body;
    self->cycles[self->count++] = 0;
  }
  if (!(self->cycles[at] ^= self->all->shells[self->all->shell_at[place]].cycles))
    forget_body(self, body);
  return true;
}

/* Toward the nearer sides of the part's box and away from them by turns, at angles that no drawing
 * has. False if this way decides nothing. */
static bool cast_ray(const assembly *all, int32_t part, vec3 point, int way, ray *self) {
  static const double slopes[WAYS][3] = {{1, 0.3719, 0.2153},  {0.2837, 1, 0.4391},
                                         {0.4127, 0.1933, 1},  {1, -0.7309, 0.5779},
                                         {0.6143, 1, -0.8231}, {-0.6761, 0.5417, 1}};
  const tree_node *root = &all->trees.roots[part];
  const double length = 2 * longest_side_of(&root->box);
  vec3 end = point;
  for (int axis = 0; axis < 3; axis++) {
    const bool down =
        point.at[axis] - root->box.lower.at[axis] < root->box.upper.at[axis] - point.at[axis];
    end.at[axis] += (down != (way % 2 == 1) ? -length : length) * slopes[way][axis];
  }
  self->all = all;
  self->count = 0;
  return visit_pierced(&all->trees, root, (segment){{point, end}}, cross_body, self);
}

bool part_encloses(const assembly *self, int32_t part, vec3 point) {
  const part_shells *own = &self->shells_of[part];
  if (own->bodies == 0 || squared_gap(&self->trees.roots[part].box, &(bounds){point, point}) > 0)
    return false;
  /* One ray may slip through a seam or a small hole. */
  int lead = 0;
  for (int way = 0; way < WAYS && abs(lead) < 1 + own->has_seams; way++) {
    ray through;
    if (!cast_ray(self, part, point, way, &through))
      continue;
    int winding = 0;
    for (int i = 0; i < through.count; i++)
      winding += self->shells[through.odd[i]].nesting % 2 ? -1 : 1;
    lead += winding > 0 ? 1 : -1;
  }
  return lead > 0;
}

typedef struct start_of_ray {
  ray *through;
  vec3 point;
  double width;
  int32_t body;
  bool touches;
} start_of_ray;

/* A point on a body does not lie in it, however it was rounded. */
static bool forget_touched(void *user, int32_t place) {
  start_of_ray *self = user;
  ray *through = self->through;
  const int32_t body = body_at(through->all, place);
  if (body < 0 || body == self->body)
    return true;
  const placed_triangle t = triangle_in(&through->all->trees, place);
  if (length3(offset_to_triangle(self->point, &t)) <= self->width) {
    self->touches = true;
    forget_body(through, body);
  }
  return true;
}

/* A body lies in as many others as all of its triangles do. */
bool find_cavities(context *ctx, assembly *self) {
  const int32_t shells = self->shell_count, places = places_in(self);
  /* Negated, so that it can be raised. */
  int32_t *least = NEW(ctx, int32_t, shells);
  if (!least)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < shells; index++)
    least[index] = 1 - (int32_t)max64(self->shells_of[self->shells[index].part].bodies, 1);
  FOR_EACH_ITEM (ctx, places, place) {
    const shell *own = &self->shells[self->shell_at[place]];
    if (own->body < 0 || load_atomically(&least[own->body]) == 0 ||
        !(place % 1024 ? !failed(ctx) : keep_going(ctx, 0)))
      continue;
    const placed_triangle t = triangle_in(&self->trees, (int32_t)place);
    ray through;
    if (!cast_ray(self, own->part, centroid_of(&t), 0, &through))
      continue;
    forget_body(&through, own->body);
    start_of_ray start = {&through, centroid_of(&t), 2 * slack_of(&self->parts[own->part]),
                          own->body, false};
    const oriented_box box = box_of_bounds(&(bounds){start.point, start.point});
    if (through.count > 0)
      visit_near(&self->trees, &self->trees.roots[own->part], &box, start.width, forget_touched,
                 &start);
    /* What touches it within material is a cavity that it fills, as at hanging nodes. */
    raise_atomically(&least[own->body], -through.count - (start.touches && through.count % 2));
  }
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < shells; index++)
    self->shells[index].nesting = -least[index];
  release(ctx, least);
  return !failed(ctx);
}
