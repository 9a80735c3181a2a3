/* The deepest point of one surface in a solid, by branch and bound.
 *
 * A triangle is first carved: what lies within the tolerance of the solid's surface is cut away, so
 * each piece that is left lies wholly inside or outside. The distance to one triangle is convex, so
 * its largest value at a piece's corners bounds the piece's depth. Pieces are cut where the nearest
 * triangle changes, which settles a flat or ridged maximum in a few steps, however wide it is. */
#include "Intersection/Parts/assembly.h"
#include "Intersection/Parts/prism.h"

static const double accuracy = 0.005;

enum { DEEPEST_CUT = 300 };

typedef struct waiting_piece {
  convex_piece shape;
  int64_t first, end; /* in `near`: the prisms that it may meet */
  int cuts;
} waiting_piece;

typedef struct diver {
  context *ctx;
  const assembly *all;
  const forest *own_trees, *trees; /* the latter of the target */
  const tree_node *root;
  int32_t target, guess;
  dive kind;
  double tolerance, known, best;
  list prisms, near, uncarved, unsounded;
  int64_t steps;
  oriented_box carved; /* the triangle in hand */
} diver;

/* Nothing that is at most this deep matters. */
static double bar_of(const diver *self) {
  return self->best * (1 + accuracy) + self->tolerance / 4;
}

static bool goes_on(diver *self) {
  return !(self->kind == FIND_ESCAPE && self->best > self->known) &&
         (++self->steps % 1024 ? !failed(self->ctx) : keep_going(self->ctx, 0));
}

static bool is_on_wanted_side(const diver *self, vec3 point) {
  return part_encloses(self->all, self->target, point) != (self->kind == FIND_ESCAPE);
}

static foot foot_of(diver *self, vec3 point, double enough) {
  const foot found = nearest_to_point(self->trees, self->root, point, self->guess, enough);
  self->guess = found.place;
  return found;
}

/* ---- Sounding a piece that lies on the wanted side ---- */

/* The largest distance from a corner to the triangle at that place. */
static double bound_by(const diver *self, const convex_piece *piece, int32_t place, vec3 *worst) {
  const placed_triangle t = triangle_in(self->trees, place);
  double most = -1;
  for (int k = 0; k < piece->count; k++) {
    const vec3 offset = offset_to_triangle(piece->corner[k], &t);
    *worst = dot3(offset, offset) > most ? piece->corner[k] : *worst;
    most = greater(most, dot3(offset, offset));
  }
  return sqrt(most);
}

/* False if the point proves to lie on the other side, as it may behind a seam. */
static bool note_depth(diver *self, vec3 point, double depth) {
  if (depth > self->best && !is_on_wanted_side(self, point))
    return false;
  self->best = greater(self->best, depth);
  return true;
}

/* Where the nearest triangle changes, between two points: at the ridge between their feet, or at an
 * edge of the first one's triangle. */
static bool find_border(const diver *self, const convex_piece *piece, const vec3 point[2],
                        const foot feet[2], plane *knife) {
  const double margin = accuracy / 4 * self->best + self->tolerance / 16;
  const vec3 up[2] = {unit3(feet[0].offset), unit3(feet[1].offset)}, turn = sub3(up[1], up[0]);
  const double lead = feet[0].distance - feet[1].distance + dot3(up[1], sub3(point[0], point[1]));
  if (dot3(turn, turn) > 0.1) {
    *knife = (plane){add_scaled3(point[0], -lead / dot3(turn, turn), turn), turn};
    if (parts_corners(piece, knife, margin))
      return true;
  }
  const placed_triangle t = triangle_in(self->trees, feet[0].place);
  const prism around = prism_around(&t);
  for (int k = 0; k < EDGES; k++) {
    *knife = around.side[FACES + k];
    if (height_above(knife, point[1]) > margin && parts_corners(piece, knife, margin))
      return true;
  }
  return false;
}

/* Returns whether the piece must be cut, and where. */
static bool sound_piece(diver *self, const waiting_piece *own, plane *knife) {
  const convex_piece *piece = &own->shape;
  vec3 point[2] = {middle_of(piece)}, unused = point[0];
  const vec3 tip = farthest_corner(piece, point[0]);
  const double enough = bar_of(self) - distance3(tip, point[0]);
  foot feet[2] = {foot_of(self, point[0], enough)};
  if (feet[0].distance <= enough || !note_depth(self, point[0], feet[0].distance) ||
      bound_by(self, piece, feet[0].place, &point[1]) <= bar_of(self))
    return false;
  feet[1] = foot_of(self, point[1], self->best);
  note_depth(self, point[1], feet[1].distance);
  if (bound_by(self, piece, feet[0].place, &unused) <= bar_of(self) ||
      bound_by(self, piece, feet[1].place, &unused) <= bar_of(self))
    return false;
  /* Some cuts are plain halvings, so that the pieces are sure to shrink. */
  if (own->cuts % 6 == 5 || !find_border(self, piece, point, feet, knife)) {
    const vec3 other = farthest_corner(piece, tip);
    *knife = (plane){scale3(0.5, add3(tip, other)), sub3(other, tip)};
  }
  return own->cuts < DEEPEST_CUT;
}

static void put_off(diver *self, list *stack, const waiting_piece *piece) {
  if (piece->shape.count > 0)
    list_push(self->ctx, stack, piece, sizeof *piece);
}

/* With room for the corners that cuts will add. */
static waiting_piece take_up(diver *self, list *stack) {
  waiting_piece own = ((const waiting_piece *)stack->items)[--stack->count];
  while (own.shape.count > MOST_PIECE_CORNERS / 2) {
    waiting_piece rest = own;
    halve_corners(&own.shape, &rest.shape);
    put_off(self, stack, &rest);
  }
  return own;
}

static void sound(diver *self, const convex_piece *whole) {
  put_off(self, &self->unsounded, &(waiting_piece){.shape = *whole});
  while (self->unsounded.count > 0 && goes_on(self)) {
    waiting_piece own = take_up(self, &self->unsounded);
    plane knife;
    if (!sound_piece(self, &own, &knife))
      continue;
    waiting_piece rest = {.cuts = ++own.cuts};
    cut_piece(&own.shape, &knife, 0, &rest.shape);
    put_off(self, &self->unsounded, &own);
    put_off(self, &self->unsounded, &rest);
  }
}

/* ---- Carving ---- */

/* Gives the piece a list of its own. False if a prism covers it. */
static bool keep_near(diver *self, waiting_piece *piece) {
  self->near.count = piece->end;
  for (int64_t at = piece->first; at < piece->end; at++) {
    const int32_t index = ((const int32_t *)self->near.items)[at];
    const overlap found =
        overlap_with((const prism *)self->prisms.items + index, &piece->shape, self->tolerance);
    if (found == COVERS || (found == MEETS && !PUSH(self->ctx, &self->near, int32_t, index)))
      return false;
  }
  piece->first = piece->end;
  piece->end = self->near.count;
  return true;
}

/* By a prism drawn at random, which keeps the lists short (Paterson and Yao, 1990). */
static void carve_piece(diver *self, waiting_piece *own, vec3 normal) {
  int32_t *near = self->near.items;
  const uint64_t count = (uint64_t)(own->end - own->first);
  int32_t *drawn = near + own->first + hash_number(count) % count;
  const prism *around = (const prism *)self->prisms.items + *drawn;
  *drawn = near[--own->end];
  const bool steep = fabs(dot3(normal, around->side[0].normal)) < 0.9;
  waiting_piece rest = *own;
  for (int side = 0, halves = 0; side < PRISM_SIDES; side++) {
    cut_piece(&own->shape, &around->side[side], cut_within * self->tolerance, &rest.shape);
    put_off(self, &self->uncarved, &rest);
    halves += rest.shape.count > 0;
    /* The strip between the halves is too narrow to be deeper than they are. */
    if (side == FACES - 1 && halves == FACES && steep)
      return;
  }
}

static bool add_prism(void *user, int32_t place) {
  diver *self = user;
  const placed_triangle t = triangle_in(self->trees, place);
  const oriented_box *box = &self->carved;
  bounds span = empty_bounds();
  for (int k = 0; k < 3; k++)
    include_point(&span, along_axes(box->axis, sub3(t.corner[k], box->centre)));
  if (squared_gap(&span, &(bounds){scale3(-1, box->half), box->half}) >
      self->tolerance * self->tolerance)
    return true;
  return PUSH(self->ctx, &self->near, int32_t, (int32_t)self->prisms.count) &&
         PUSH(self->ctx, &self->prisms, prism, prism_around(&t));
}

static void carve(diver *self, const placed_triangle *t, const convex_piece *whole) {
  const oriented_box box = self->carved = box_of_triangle(t);
  self->prisms.count = self->near.count = 0;
  visit_near(self->trees, self->root, &box, self->tolerance, add_prism, self);
  put_off(self, &self->uncarved, &(waiting_piece){*whole, 0, self->near.count, 0});
  while (self->uncarved.count > 0 && goes_on(self)) {
    waiting_piece own = take_up(self, &self->uncarved);
    if (!keep_near(self, &own))
      continue;
    const vec3 middle = middle_of(&own.shape);
    if (own.first == own.end) {
      if (is_on_wanted_side(self, middle))
        sound(self, &own.shape);
    } else if (2 * distance3(middle, farthest_corner(&own.shape, middle)) + self->tolerance >
               bar_of(self)) {
      carve_piece(self, &own, box.axis[2]);
    }
  }
}

/* ---- Descending the tree ---- */

typedef struct sounding {
  double depth, radius; /* of a point of a node, at most; and of the node around that */
  bool on_wanted_side;
} sounding;

static sounding sound_node(diver *self, const tree_node *node) {
  if (self->kind != FIND_ESCAPE && nodes_are_beyond(node, self->root, 0))
    return (sounding){0};
  const placed_triangle t = triangle_in(self->own_trees, node->first + node->count / 2);
  const vec3 point = centroid_of(&t);
  vec3 reach;
  for (int axis = 0; axis < 3; axis++)
    reach.at[axis] = greater(point.at[axis] - node->box.lower.at[axis],
                             node->box.upper.at[axis] - point.at[axis]);
  sounding found = {0, length3(reach), is_on_wanted_side(self, point)};
  if (found.on_wanted_side) {
    const double enough = bar_of(self) - found.radius;
    found.depth = foot_of(self, point, enough).distance;
    self->best = found.depth > enough ? greater(self->best, found.depth) : self->best;
  }
  return found;
}

/* A node is clear if it lies wholly on one side. */
static void descend(diver *self, const tree_node *node, sounding here, bool clear) {
  const forest *trees = self->own_trees;
  if (here.depth + here.radius <= bar_of(self) || !goes_on(self))
    return;
  clear = clear || !tree_reaches(self->trees, self->root, node, self->tolerance);
  if (clear && !here.on_wanted_side)
    return;
  for (int k = 0; !node->split && self->kind != GUESS_DEPTH && k < node->count; k++) {
    const placed_triangle t = triangle_in(trees, node->first + k);
    const convex_piece whole = {3, {t.corner[0], t.corner[1], t.corner[2]}};
    vec3 unused = t.corner[0];
    if (bound_by(self, &whole, self->guess, &unused) <= bar_of(self))
      continue;
    if (clear)
      sound(self, &whole);
    else
      carve(self, &t, &whole);
  }
  if (!node->split)
    return;
  const tree_node *child = children_of(trees, node);
  sounding below[2];
  for (int k = 0; k < 2; k++)
    below[k] = sound_node(self, child + k);
  const int deeper = below[1].depth > below[0].depth || below[0].radius == 0;
  descend(self, child + deeper, below[deeper], clear);
  if (self->kind != GUESS_DEPTH)
    descend(self, child + !deeper, below[!deeper], clear);
}

double measure_depth(context *ctx, const assembly *all, const errand *task, dive kind,
                     double known) {
  /* A crack between two bodies is no way out, so an escape keeps clear of buried faces too. */
  const forest *trees = kind == FIND_ESCAPE ? &all->trees : skin_of(all, task->target);
  const tree_node *root = &trees->roots[task->target];
  diver self = {ctx,         all,  task->trees,     trees, root,         task->target,
                root->first, kind, task->tolerance, known, .best = known};
  descend(&self, task->node, sound_node(&self, task->node), false);
  RELEASE(ctx, self.prisms.items, self.near.items, self.uncarved.items, self.unsounded.items);
  return self.best;
}
