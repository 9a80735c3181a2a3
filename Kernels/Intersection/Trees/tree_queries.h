/* What lies near a point, a triangle or a node, in one tree of a forest. */
#ifndef ARETE_TREE_QUERIES_H
#define ARETE_TREE_QUERIES_H

#include "Intersection/NarrowPhase/closest_points.h"
#include "Intersection/Trees/forest.h"

/* False only if nothing of the tree is within the distance of the node's box. */
bool tree_reaches(const forest *trees, const tree_node *root, const tree_node *node,
                  double distance);

/* Visits at least the places within the distance of the box, until a visit returns false. */
typedef bool place_visitor(void *user, int32_t place);
bool visit_near(const forest *trees, const tree_node *root, const oriented_box *box,
                double distance, place_visitor *visit, void *user);

typedef struct foot {
  double distance;
  vec3 offset;
  int32_t place;
} foot;

/* The nearest triangle to a thousandth of its distance, since from the axis of a tube all tie; or
 * any that is within `enough`. The search starts from a guess. */
foot nearest_to_point(const forest *trees, const tree_node *root, vec3 point, int32_t guess,
                      double enough);

/* The closest points if they are within the limit, and else any or none. The guess is a place, and
 * becomes that of the answer. Where hundreds of triangles tie, as across from a fan, any that is
 * within the slack of the nearest will do. */
closest_pair nearest_to_triangle(const forest *trees, const tree_node *root,
                                 const placed_triangle *t, double limit, double slack,
                                 int32_t *guess);

/* Visits the places that the segment passes through, exactly. False if it grazes an edge. */
bool visit_pierced(const forest *trees, const tree_node *root, segment path, place_visitor *visit,
                   void *user);

#endif
