/* A coarse picture of the sheets: a facet is what one sheet has in one block of a lattice. Every
 * rank holds all facets, in the same order. */
#ifndef ARETE_SKELETON_FACETS_H
#define ARETE_SKELETON_FACETS_H

#include "Skeleton/regions.h"
#include "Skeleton/skeleton.h"

/* Sheets that were found at a large scale lie in blocks of a higher level, each twice as wide. */
enum { BLOCK_LEVELS = 12 };

typedef struct facet_name {
  uint64_t block; /* with its level */
  int64_t sheet;
} facet_name;

typedef struct facet_shape {
  float centre[3], side; /* the side of its block */
  float moment[6];       /* the mean of the normal's square: xx, yy, zz, xy, yz, zx */
} facet_shape;

typedef struct facets {
  double side;       /* of the smallest blocks */
  int64_t blocks[3]; /* of those, along each axis */
  int32_t levels;    /* a bit for each that is in use */
  regions graph;     /* ordered by their names */
  facet_name *name;
  facet_shape *shape;
  int32_t *of_vertex; /* or -1 */
} facets;

/* `neighbour` is that of find_neighbours. With `own`, only those vertices' quads count. */
bool find_facets(context *ctx, const skeleton *graph, const int32_t *neighbour, const bool *own,
                 facets *self);
void release_facets(context *ctx, facets *self);

/* The facets from `*first` up to the returned one lie in the block that holds the position. */
int32_t facets_at(const facets *self, int level, vec3 position, int32_t *first);

/* Marks the facets in which three plates meet, or in which one ends against another. */
bool *mark_junctions(context *ctx, const skeleton *graph, const int32_t *neighbour,
                     const mending *how, const facets *self);

#endif
