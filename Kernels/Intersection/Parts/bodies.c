/* What a part encloses: the union of its bodies, without their cavities. A point is in a body if a
 * ray crosses that an odd number of times, which needs no winding. */
#include "Core/atomics.h"
#include "Intersection/Parts/assembly.h"

enum { MOST_ODD = 256, WAYS = 6 };

typedef struct ray {
  const assembly *all;
  int count;
  int32_t odd[MOST_ODD]; /* the bodies that it has crossed an odd number of times */
} ray;

static bool cross_body(void *user, int32_t place) {
  ray *self = user;
  const int32_t body = body_at(self->all, place);
  int at = 0;
  while (at < self->count && self->odd[at] != body)
    at++;
  if (at < self->count)
    self->odd[at] = self->odd[--self->count];
  else if (body >= 0 && self->count < MOST_ODD)
    self->odd[self->count++] = body;
  else
    return body < 0;
  return true;
}

/* Toward the nearer sides of the part's box, at angles that no drawing has. False if this way
 * decides nothing. */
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
    end.at[axis] += (down ? -length : length) * slopes[way][axis];
  }
  self->all = all;
  self->count = 0;
  return visit_pierced(&all->trees, root, (segment){{point, end}}, cross_body, self);
}

bool part_encloses(const assembly *self, int32_t part, vec3 point) {
  const part_shells *own = &self->shells_of[part];
  if (own->bodies == 0 || squared_gap(&self->trees.roots[part].box, &(bounds){point, point}) > 0)
    return false;
  /* One ray may slip through a seam, or meet a face that was saved twice. */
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

/* A body lies in as many others as all of its triangles do. */
bool find_cavities(context *ctx, int32_t places, assembly *self) {
  int32_t shells = 0;
  for (int32_t index = 0; index < self->part_count; index++)
    shells = (int32_t)max64(shells, self->shells_of[index].end);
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
    int32_t others = 0;
    for (int i = 0; i < through.count; i++)
      others += through.odd[i] != own->body;
    raise_atomically(&least[own->body], -others);
  }
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < shells; index++)
    self->shells[index].nesting = -least[index];
  release(ctx, least);
  return !failed(ctx);
}
