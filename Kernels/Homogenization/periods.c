#include "Homogenization/periods.h"

/* Disjoint sets of parts, each with its offset in periods from its parent. */
typedef struct joined_part {
  int32_t parent;
  vec3 offset;
  /* Of a root: along how many independent directions it winds, up to 2, and the first. */
  int directions;
  vec3 winding;
} joined_part;

/* The second part touches the first once it is moved by the offset. */
typedef struct contact {
  int32_t first, second, offset[3];
} contact;

/* Leaves the part with the root as its parent. */
static int32_t find_root(joined_part *parts, int32_t part) {
  int32_t root = part;
  vec3 rest = {0};
  for (; parts[root].parent != root; root = parts[root].parent)
    rest = add3(rest, parts[root].offset);
  while (part != root) {
    const joined_part old = parts[part];
    parts[part].parent = root;
    parts[part].offset = rest;
    rest = sub3(rest, old.offset);
    part = old.parent;
  }
  return root;
}

static void add_winding(joined_part *root, vec3 winding) {
  if (root->directions == 0 && length3(winding) > 0) {
    root->directions = 1;
    root->winding = winding;
  } else if (length3(cross3(root->winding, winding)) > 0) {
    root->directions = 2;
  }
}

static void join_parts(joined_part *parts, const contact *at) {
  joined_part *first = &parts[find_root(parts, at->first)],
              *second = &parts[find_root(parts, at->second)];
  const vec3 offset =
      sub3(add3(parts[at->first].offset, place_of(at->offset)), parts[at->second].offset);
  if (first == second) {
    add_winding(first, offset);
    return;
  }
  second->parent = first->parent;
  second->offset = offset;
  add_winding(first, second->winding);
  first->directions = (int)max64(first->directions, second->directions);
}

static void add_contact(context *ctx, list *contacts, contact added) {
  if (contacts->count == 0 ||
      memcmp((contact *)contacts->items + contacts->count - 1, &added, sizeof added) != 0)
    PUSH(ctx, contacts, contact, added);
}

/* Uses up the contacts of each span of the elements. Every part then has its root as its parent. */
static joined_part *join_at_contacts(context *ctx, const specimen *self, list *contacts) {
  joined_part *parts = NEW(ctx, joined_part, self->part_count);
  if (failed(ctx))
    return NULL;
  for (int32_t part = 0; part < self->part_count; part++)
    parts[part] = (joined_part){.parent = part};
  for (int span = 0; span < span_count(self->space->level.element_count); span++) {
    for (int64_t i = 0; i < contacts[span].count; i++)
      join_parts(parts, (const contact *)contacts[span].items + i);
    release(ctx, contacts[span].items);
  }
  for (int32_t part = 0; part < self->part_count; part++)
    find_root(parts, part);
  return parts;
}

bool mark_endless_parts(context *ctx, const specimen *self, bool *marks) {
  const voxel_space *space = self->space;
  list contacts[MOST_SPANS] = {0};
  FOR_EACH_SPAN (ctx, space->level.element_count, span)
    FOR_IN_SPAN (space->level.element_count, span, element)
      for (int axis = 0; axis < 3; axis++) {
        const int32_t *cell = space->level.cell[element];
        if (cell[axis] + 1 < self->box.upper[axis])
          continue;
        int64_t at[3] = {cell[0], cell[1], cell[2]};
        at[axis] = self->box.lower[axis];
        const int32_t next =
            index_find(&space->cells, place_in(&space->window, at[0], at[1], at[2]));
        if (next >= 0)
          add_contact(ctx, &contacts[span],
                      (contact){self->part_of[element],
                                self->part_of[next],
                                {axis == 0, axis == 1, axis == 2}});
      }
  joined_part *parts = join_at_contacts(ctx, self, contacts);
  for (int32_t part = 0; parts && part < self->part_count; part++)
    marks[part] = parts[parts[part].parent].directions > 0;
  release(ctx, parts);
  return !failed(ctx);
}

/* An element's part, and then three bits for the axes along which its corner has wrapped. */
static int32_t visitor_at(const specimen *self, int64_t element, int corner) {
  const voxel_level *level = &self->space->level;
  const int32_t *cell = level->cell[element];
  const int last = (cell[0] + 1 == level->size[0]) | (cell[1] + 1 == level->size[1]) << 1 |
                   (cell[2] + 1 == level->size[2]) << 2;
  return self->part_of[element] << 3 | (corner & last);
}

typedef struct node_record {
  int32_t visitor; /* the greatest */
  float firmness;
} node_record;

static void visit_nodes(const void *source, void *target, int32_t first, int32_t end) {
  const specimen *self = source;
  for (int32_t element = first; element < end; element++)
    for (int corner = 0; corner < 8; corner++) {
      node_record *node = (node_record *)target + self->space->level.node[element][corner];
      node->visitor = (int32_t)max64(node->visitor, visitor_at(self, element, corner));
      node->firmness += self->space->base.scale[element];
    }
}

/* Parts that share no more than a node move as one body, too. */
static joined_part *join_at_nodes(context *ctx, const specimen *self, const node_record *nodes) {
  const voxel_level *level = &self->space->level;
  list contacts[MOST_SPANS] = {0};
  FOR_EACH_SPAN (ctx, level->element_count, span)
    FOR_IN_SPAN (level->element_count, span, element)
      for (int corner = 0; corner < 8; corner++) {
        const int32_t own = visitor_at(self, element, corner),
                      other = nodes[level->node[element][corner]].visitor;
        if (own == other)
          continue;
        contact found = {other >> 3, own >> 3, {0}};
        for (int axis = 0; axis < 3; axis++)
          found.offset[axis] = (other >> axis & 1) - (own >> axis & 1);
        add_contact(ctx, &contacts[span], found);
      }
  return join_at_contacts(ctx, self, contacts);
}

/* At a neighbour of the first corner, across the rod. */
static void pin_turn(const voxel_level *level, int32_t element, vec3 winding, uint8_t *axes) {
  vec3 along;
  for (int axis = 0; axis < 3; axis++)
    along.at[axis] = winding.at[axis] * (double)level->size[axis] * level->spacing.at[axis];
  const int main_axis = largest_axis(along), arm = (main_axis + 1) % 3;
  axes[level->node[element][1 << arm]] |= (uint8_t)(1 << (main_axis + 2) % 3);
}

bool pin_periodic_bodies(context *ctx, const specimen *self, uint8_t *axes) {
  const fem_space *space = &self->space->base;
  const voxel_level *level = &self->space->level;
  node_record *nodes = NEW_ZEROED(ctx, node_record, level->node_count);
  uint64_t *firmest = NEW_UNSET(ctx, uint64_t, self->part_count);
  if (failed(ctx))
    return false;
  space->methods->for_each_run(ctx, space, visit_nodes, self, nodes);
  joined_part *parts = join_at_nodes(ctx, self, nodes);
  if (!parts)
    return false;
  FOR_EACH_ITEM (ctx, level->element_count, element)
    lower_atomically(&firmest[parts[self->part_of[element]].parent],
                     sortable_word(1 / nodes[level->node[element][0]].firmness, (int32_t)element));
  for (int32_t part = 0; part < self->part_count; part++) {
    if (parts[part].parent != part)
      continue;
    const int32_t element = (int32_t)(uint32_t)firmest[part];
    axes[level->node[element][0]] = 7;
    if (parts[part].directions == 1)
      pin_turn(level, element, parts[part].winding, axes);
  }
  RELEASE(ctx, nodes, firmest, parts);
  return true;
}
