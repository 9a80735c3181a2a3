/* Where the bodies of a part overlap or abut, some of its faces are buried in it, and no depth is
 * measured to or from those. Each triangle is split by the planes of the other shells' triangles
 * that meet it, and a piece is left out if the part lies on both of its sides. */
#include "Core/atomics.h"
#include "Core/joined_lists.h"
#include "Intersection/Parts/assembly.h"
#include "Intersection/Parts/prism.h"

typedef struct skin_triangle {
  placed_triangle placed;
  int32_t part;
} skin_triangle;

typedef struct uncut_piece {
  convex_piece shape;
  int64_t first, end; /* in `knives`: those that may cut it */
} uncut_piece;

typedef struct skinner {
  context *ctx;
  const assembly *all;
  int32_t place, part;
  double width; /* of a crack between two bodies, at most */
  placed_triangle own;
  convex_piece whole;
  list prisms, knives, uncut, kept;
} skinner;

static void take_triangle(skinner *self, int64_t place) {
  const assembly *all = self->all;
  self->place = (int32_t)place;
  self->part = all->shells[all->shell_at[place]].part;
  self->width = 2 * slack_of(&all->parts[self->part]);
  self->own = triangle_in(&all->trees, self->place);
  self->whole.count = 3;
  memcpy(self->whole.corner, self->own.corner, sizeof self->own.corner);
  self->prisms.count = self->knives.count = 0;
}

static bool meets_other_shell(const skinner *self, int32_t place, prism *around) {
  const assembly *all = self->all;
  if (all->shell_at[place] == all->shell_at[self->place] || is_copy(all, place))
    return false;
  const placed_triangle t = triangle_in(&all->trees, place);
  const bounds own = bounds_of_placed(&self->own), other = bounds_of_placed(&t);
  if (squared_gap(&own, &other) > self->width * self->width)
    return false;
  *around = prism_around(&t);
  return overlap_with(around, &self->whole, 2 * self->width) != MISSES;
}

static bool is_apart(void *user, int32_t place) {
  prism around;
  return !meets_other_shell(user, place, &around);
}

static bool add_knife(void *user, int32_t place) {
  skinner *self = user;
  prism around;
  return !meets_other_shell(self, place, &around) ||
         (PUSH(self->ctx, &self->knives, int32_t, (int32_t)self->prisms.count) &&
          PUSH(self->ctx, &self->prisms, prism, around));
}

static bool visit_around(skinner *self, place_visitor *visit) {
  const forest *trees = &self->all->trees;
  const oriented_box box = box_of_triangle(&self->own);
  return visit_near(trees, &trees->roots[self->part], &box, self->width, visit, self);
}

static bool is_buried(const skinner *self, const convex_piece *piece) {
  vec3 axis[3];
  axes_of_triangle(&self->own, axis);
  const vec3 middle = middle_of(piece), step = scale3(2 * self->width, axis[2]);
  return part_encloses(self->all, self->part, add3(middle, step)) &&
         part_encloses(self->all, self->part, sub3(middle, step));
}

static void keep(skinner *self, const convex_piece *piece) {
  for (int k = 2; k < piece->count; k++) {
    const placed_triangle t = {{piece->corner[0], piece->corner[k - 1], piece->corner[k]}};
    if (has_area(&t))
      PUSH(self->ctx, &self->kept, skin_triangle, {t, self->part});
  }
}

/* Gives the piece a list of its own, and draws a knife from it at random. NULL if none is left. */
static const plane *draw_knife(skinner *self, uncut_piece *piece) {
  const prism *prisms = self->prisms.items;
  self->knives.count = piece->end;
  for (int64_t at = piece->first; at < piece->end; at++) {
    const int32_t index = ((const int32_t *)self->knives.items)[at];
    if (parts_corners(&piece->shape, prisms[index].side, 2 * self->width) &&
        overlap_with(prisms + index, &piece->shape, 2 * self->width) != MISSES)
      PUSH(self->ctx, &self->knives, int32_t, index);
  }
  piece->first = piece->end;
  piece->end = self->knives.count;
  const uint64_t count = (uint64_t)(piece->end - piece->first);
  if (count == 0)
    return NULL;
  int32_t *knives = self->knives.items, *drawn = knives + piece->first + hash_number(count) % count;
  const plane *knife = prisms[*drawn].side;
  *drawn = knives[--piece->end];
  return knife;
}

static void keep_exposed(skinner *self) {
  const int64_t before = self->kept.count;
  bool any_buried = false;
  visit_around(self, add_knife);
  PUSH(self->ctx, &self->uncut, uncut_piece, {self->whole, 0, self->knives.count});
  while (self->uncut.count > 0 && !failed(self->ctx)) {
    uncut_piece own = ((const uncut_piece *)self->uncut.items)[--self->uncut.count];
    const bool is_full = own.shape.count == MOST_PIECE_CORNERS;
    const plane *knife = is_full ? NULL : draw_knife(self, &own);
    if (is_full || knife) {
      uncut_piece rest = own;
      if (is_full)
        halve_corners(&own.shape, &rest.shape);
      else
        cut_piece(&own.shape, knife, 0, &rest.shape);
      PUSH(self->ctx, &self->uncut, uncut_piece, own);
      PUSH(self->ctx, &self->uncut, uncut_piece, rest);
    } else if (is_buried(self, &own.shape)) {
      any_buried = true;
    } else {
      keep(self, &own.shape);
    }
  }
  if (!any_buried) {
    self->kept.count = before;
    keep(self, &self->whole);
  }
}

static bool goes_on_at(context *ctx, int64_t place) {
  return place % 256 ? !failed(ctx) : keep_going(ctx, 0);
}

typedef struct suspicion {
  skinner *hand;
  const int64_t *changes; /* of the shell, before each place */
  int32_t *suspect;
  int64_t first, end; /* the places to look at */
} suspicion;

/* -1 if it has several. */
static int32_t shell_of_node(const suspicion *self, const tree_node *node) {
  return self->changes[node->first] == self->changes[node->first + node->count - 1]
             ? self->hand->all->shell_at[node->first]
             : -1;
}

static bool nears_other_shell(const suspicion *self, const tree_node *node,
                              const tree_node *other) {
  if (shell_of_node(self, other) == shell_of_node(self, node) ||
      nodes_are_beyond(node, other, self->hand->width))
    return false;
  if (!other->split)
    return true;
  const tree_node *child = children_of(&self->hand->all->trees, other);
  return nears_other_shell(self, node, child) || nears_other_shell(self, node, child + 1);
}

static void mark_suspects(const suspicion *self, const tree_node *root, const tree_node *node) {
  const assembly *all = self->hand->all;
  const int32_t index = shell_of_node(self, node);
  if (node->first >= self->end || node->first + node->count <= self->first ||
      (index >= 0 &&
       (load_atomically(&self->suspect[index]) || !nears_other_shell(self, node, root))))
    return;
  for (int k = 0; node->split && k < 2; k++)
    mark_suspects(self, root, children_of(&all->trees, node) + k);
  for (int32_t place = node->first; !node->split && place < node->first + node->count; place++) {
    int32_t *own = &self->suspect[all->shell_at[place]];
    take_triangle(self->hand, place);
    if (!load_atomically(own) && goes_on_at(self->hand->ctx, place) &&
        !visit_around(self->hand, is_apart))
      store_atomically(own, 1);
  }
}

/* Marks the shells that may be buried somewhere: the open ones, and those that meet another. */
static bool find_suspects(context *ctx, const assembly *all, const bool *wanted, int32_t *suspect) {
  const int32_t places = places_in(all);
  int64_t *changes = NEW(ctx, int64_t, (int64_t)places + 1);
  if (!changes)
    return false;
  FOR_EACH_ITEM (ctx, places, place)
    changes[place] = place + 1 < places && all->shell_at[place + 1] != all->shell_at[place];
  counts_to_offsets(ctx, changes, places);
  FOR_EACH_ITEM (ctx, all->shell_count, index)
    suspect[index] = wanted[all->shells[index].part] && all->shells[index].body < 0;
  FOR_EACH_SPAN (ctx, places, span) {
    skinner hand = {.ctx = ctx, .all = all};
    const suspicion self = {&hand, changes, suspect, span_start(places, span),
                            span_start(places, span + 1)};
    for (int64_t place = self.first; place < self.end;) {
      take_triangle(&hand, place);
      const tree_node *root = &all->trees.roots[hand.part];
      if (wanted[hand.part])
        mark_suspects(&self, root, root);
      place = root->first + root->count;
    }
  }
  release(ctx, changes);
  return !failed(ctx);
}

static bool list_exposed(context *ctx, const assembly *all, const int32_t *suspect, list *kept) {
  list of_span[MOST_SPANS];
  FOR_EACH_SPAN (ctx, places_in(all), span) {
    skinner self = {.ctx = ctx, .all = all};
    FOR_IN_SPAN (places_in(all), span, place) {
      const int32_t index = all->shell_at[place];
      if (!all->shells_of[all->shells[index].part].has_skin || is_copy(all, place) ||
          !goes_on_at(ctx, place))
        continue;
      take_triangle(&self, place);
      if (suspect[index])
        keep_exposed(&self);
      else
        keep(&self, &self.whole);
    }
    of_span[span] = self.kept;
    RELEASE(ctx, self.prisms.items, self.knives.items, self.uncut.items);
  }
  return append_lists(ctx, of_span, span_count(places_in(all)), sizeof(skin_triangle), kept) &&
         !failed(ctx) &&
         (kept->count <= MOST_TRIANGLES ||
          refuse(ctx, "The bodies of one part cut each other into too many pieces. Make them "
                      "parts of their own, with Connectivity and PartArray."));
}

static bool plant_skins(context *ctx, const list *kept, assembly *all) {
  const skin_triangle *found = kept->items;
  placed_triangle *placed = NEW(ctx, placed_triangle, kept->count);
  triangle_soup *soup = &all->skin_soup;
  *soup = (triangle_soup){.count = (int32_t)kept->count,
                          .points = {placed, ARETE_FLOAT64, 3 * kept->count},
                          .corners = NEW(ctx, int32_t, 3 * kept->count),
                          .part = NEW(ctx, int32_t, kept->count)};
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, kept->count, i) {
    placed[i] = found[i].placed;
    soup->part[i] = found[i].part;
    for (int k = 0; k < 3; k++)
      soup->corners[3 * i + k] = (int32_t)(3 * i + k);
  }
  return plant_forest(ctx, soup, soup->part, all->part_count, &all->skins);
}

bool find_skins(context *ctx, const bool *wanted, assembly *all) {
  int32_t *suspect = NEW(ctx, int32_t, all->shell_count);
  if (!suspect || !find_suspects(ctx, all, wanted, suspect))
    return false;
  bool any = false;
  for (int32_t index = 0; index < all->shell_count; index++)
    any |= all->shells_of[all->shells[index].part].has_skin |= suspect[index] != 0;
  list kept = {0};
  if (any && !(list_exposed(ctx, all, suspect, &kept) &&
               (kept.count == 0 || plant_skins(ctx, &kept, all))))
    return false;
  for (int32_t part = 0; part < all->part_count; part++)
    all->shells_of[part].has_skin &= kept.count > 0 && all->skins.roots[part].count > 0;
  RELEASE(ctx, suspect, kept.items);
  return !failed(ctx);
}
