/* A bounding volume hierarchy for each group of a soup's triangles. Where the boxes along the
 * world's axes crowd each other, as those of long tilted triangles do, the nodes get oriented ones.
 * A tree follows from its triangles' coordinates, in whichever order they come. */
#ifndef ARETE_FOREST_H
#define ARETE_FOREST_H

#include "Intersection/NarrowPhase/triangle_soup.h"
#include "Intersection/Trees/oriented_box.h"

typedef struct tight_fit {
  oriented_box box;
  /* In a fan, all triangles are of one part and have the hub as a corner. */
  bool is_fan;
  int32_t part;
  vec3 hub;
  oriented_box rim; /* of the edges opposite to the hub */
} tight_fit;

typedef struct tree_node {
  bounds box;
  const tight_fit *fit; /* optional */
  int32_t first, count; /* places in the forest's order */
  int32_t split;        /* where the second child starts; 0 in a leaf */
  bool crowded, crowded_below;
} tree_node;

typedef struct forest {
  const triangle_soup *soup;
  int32_t *order;   /* the triangle at each place */
  tree_node *roots; /* of each group */
  tree_node *nodes;
} forest;

enum { SMALLEST_LEAF = 4, LARGEST_LEAF = 2 * SMALLEST_LEAF - 1 };

/* A triangle whose group is negative is left out. */
bool plant_forest(context *ctx, const triangle_soup *soup, const int32_t *group, int32_t groups,
                  forest *self);

/* Splits lie a leaf apart at least, so no two nodes get the same children. */
static inline tree_node *children_of(const forest *self, const tree_node *node) {
  return self->nodes + node->split / 2 - 1;
}

static inline placed_triangle triangle_in(const forest *self, int32_t place) {
  return triangle_at(self->soup, self->order[place]);
}

static inline oriented_box box_of_node(const tree_node *node) {
  return node->fit ? node->fit->box : box_of_bounds(&node->box);
}

/* True only if they are farther apart than the distance. */
static inline bool nodes_are_beyond(const tree_node *a, const tree_node *b, double distance) {
  if (squared_gap(&a->box, &b->box) > distance * distance)
    return true;
  if (!a->fit && !b->fit)
    return false;
  const oriented_box first = box_of_node(a), second = box_of_node(b);
  return boxes_are_beyond(&first, &second, distance);
}

/* ---- crowded_search.c ---- */

/* Whether a sample finds so many bounds to meet that a forest is quicker than their search. */
bool is_crowded(const context *ctx, const triangle_soup *soup);
/* In place of search_boxes. It lists the pairs that the narrow phase keeps. */
bool search_crowded(context *ctx, const triangle_soup *soup, box_search *search);

#endif
