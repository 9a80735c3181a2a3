/* A binary space partition of a box into convex leaves that the surface does not cross (Thibault
 * and Naylor, 1987), and from those the connected pieces of solid in the box. Rays tell which
 * leaves are solid, so bodies may overlap or touch. */
#ifndef ARETE_BSP_H
#define ARETE_BSP_H

#include "Geometry/inside.h"
#include "Geometry/polygon.h"

/* A link is a node's index, or else leaf_link of a leaf's label. The label of a void is -1. */
typedef struct bsp_node {
  plane cut;
  int32_t child[2]; /* behind, and in front */
} bsp_node;

typedef struct bsp {
  bsp_node *nodes;
  int32_t root;
} bsp;

static inline int32_t leaf_link(int32_t label) { return -2 - label; }
static inline int32_t leaf_label(int32_t link) { return -2 - link; }

/* Cuts a polygon into its parts in the leaves below a link. */
typedef void leaf_visitor(void *user, int32_t label, const vec3 *corner, int count);
void visit_leaves(const bsp_node *nodes, int32_t link, const vec3 *corner, int count,
                  leaf_visitor *visit, void *user);

/* The label of the solid leaf that is nearest to the point by its planes, or -1 if none is within
 * `reach`. Lowers that to the distance. */
int32_t find_nearest_leaf(const bsp *self, vec3 point, double *reach);

/* One thread's work on one box after another. Start with the first three, and zeros. */
typedef struct box_cutter {
  context *ctx;
  const enclosure *solid;
  double tolerance; /* see rounding_within */
  /* The results. The leaves' labels are the pieces. */
  list nodes;
  int32_t root, piece_count;
  polygon_list hull;   /* closes each piece, which is the first tag, wound outward */
  polygon_list facets; /* the surface of the union, outward: its triangle, and its piece */
  list shares;         /* double, of each facet: below 1 where bodies have a face in common */
  bool has_joints;     /* where two bodies meet */
  /* Scratch. */
  bounds box;
  polygon_list surface, stack, portals;
  list leaves, path, whole_nodes;
} box_cutter;

/* The first step of cut_box. It makes whole_nodes from the surface, with a label for each leaf, and
 * the portals, whose tags are the leaf behind and the one in front, or -1 on the box. */
int32_t partition_box(box_cutter *self, int32_t *leaf_count);

bool cut_box(box_cutter *self, bounds box);
void release_cutter(const box_cutter *self);

#endif
