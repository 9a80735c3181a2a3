/* A quicker search for cubes or spheres of one size that fill their bounds fairly evenly.
 *
 * Centres become three integers in one word. They are sorted into slabs, each slab into columns,
 * and each column along its length, all within the caches. A particle near the end of a slab or
 * column is sorted last in it, and so also begins the next, where it is foreign; see box_search.h.
 * Only distances that the integers cannot decide go back to double. */
#ifndef ARETE_PARTICLES_H
#define ARETE_PARTICLES_H

#include "Intersection/BroadPhase/box_problem.h"

bool are_particles(const box_set *set);
/* Of the centres, without a few of the outermost. */
bounds sample_bounds(const box_set *set);
/* Leaves the search as it was, and *done false, where the data does not suit. */
bool search_particles(context *ctx, box_search *search, bool *done);

enum { PARTICLE_BITS = 21, PARTICLE_BLOCK = 1 << 15, MOST_BANDS = 1024, LONGEST_COLUMN = 1 << 15 };
enum { ALONG, ACROSS_COLUMNS, ACROSS_SLABS };

typedef struct __attribute__((packed, aligned(4))) particle {
  uint64_t place; /* PARTICLE_BITS for each of the three ways */
  int32_t id;
} particle;

/* Slabs and columns are both bands of 2^shift units. Band b has the keys 2 b and 2 b + 1. */
typedef struct particle_grid {
  arete_points points;
  bool round;
  int axis[3]; /* of each way */
  double origin[3], scale;
  int shift, keys[3], filled_slabs;
  int32_t surely,
      at_most;         /* two particles meet below the first distance, and not above the second */
  particle *particles; /* each block in the order of its slab keys */
  int32_t *key_start;  /* [block][keys + 1], within the block */
} particle_grid;

/* False if a centre lies outside the grid. */
typedef bool sort_block_function(const particle_grid *grid, int64_t block, uint64_t *places);
ISA_DECLARE(sort_block_function, sort_particle_block);

typedef struct particle_workspace {
  hit_sink sink;
  list slab, column, hits;
  bool dense; /* it met a column that would take too long */
} particle_workspace;

/* One of so many parts of a slab's columns. Slabs that run at once must not be neighbours. */
typedef void search_slab_function(const particle_grid *grid, int slab, int part, int parts,
                                  particle_workspace *own);
ISA_DECLARE(search_slab_function, search_particle_slab);

#endif
