/* On several ranks the curves are decided in an outline beside the zone's sheets. It has the rank's
 * own curves, those of others as far as a decision looks, and the first vertex of every sheet.
 *
 * Decisions are made one after another, and depend on earlier ones nearby. Each rank makes those at
 * its own vertices, guesses the others, and starts again until all guesses were right. That ends
 * with the result of one rank, since every round settles the earliest decision that was wrong. */
#ifndef ARETE_OUTLINE_H
#define ARETE_OUTLINE_H

#include "Ridges/Tracing/ridge_cells.h"

/* A link's key is its stage above its priority above its place, and so the time of its laying. */
typedef enum link_stage { NO_STAGE, CROSSED, BRIDGED, LONG_BRIDGED } link_stage;
enum { PLACE_BITS = 51, PRIORITY_BITS = 10 };
static inline uint64_t key_of_link(link_stage stage, uint64_t priority, uint64_t place) {
  return ((uint64_t)stage << PRIORITY_BITS | priority) << PLACE_BITS | place;
}

typedef struct vertex_record {
  uint64_t key;
  skeleton_vertex vertex;
  int32_t sheet, owner;
  uint8_t terrain;
} vertex_record;

/* A link belongs to the owner of its first end. */
typedef struct link_record {
  uint64_t key;
  vertex_record end[2];
} link_record;

/* A link of this rank that is not in the outline yet. */
typedef struct proposal {
  uint64_t key;
  int32_t cell[2];
} proposal;

typedef struct outline {
  skeleton graph; /* without triangles */
  holding vertices, links;
  int32_t *owner;   /* of each vertex */
  uint8_t *terrain; /* of each vertex */

  /* The last links, which are not laid yet. */
  list candidates; /* of cell_link, in their order and without strengths */
  bool *taken;     /* of each link */
  int32_t *first_link_before;

  const ridge_cells *cells;
  skeleton *local;     /* of the zone's cells, with the outline's numbers of sheets */
  list first_of_sheet; /* keys, of the sheets as they were at first */
  list standing;       /* keys, of the vertices that stay for a sheet */
} outline;

static inline vertex_record record_of(const outline *self, int32_t vertex) {
  return (vertex_record){self->vertices.key[vertex], self->graph.vertices[vertex],
                         self->graph.sheet[vertex], self->owner[vertex], self->terrain[vertex]};
}

vertex_record record_of_cell(const context *ctx, const outline *self, int32_t cell);

static inline int32_t vertex_with(const outline *self, uint64_t key) {
  return (int32_t)find_word(self->vertices.key, self->vertices.count, key);
}

/* The links between the cells become the candidates. */
bool begin_outline(context *ctx, const ridge_cells *cells, ridge_thresholds strength,
                   skeleton *local, outline *self);

/* Besides the links in its zone, a rank gets those within a length, and so many of the largest
 * scale there, of its own. */
typedef struct halo {
  double in_scales, length;
  bool whole_branches; /* and the rest of their branches, with all links at the ends of those */
  link_stage stage;    /* of all ranks' candidates: a later one than any before */
  list candidates;     /* of proposal */
  list vertices;       /* of vertex_record, to be held as well */
} halo;

/* Numbers the vertices anew, and uses the lists up. Does nothing without an outline. */
bool renew_halo(context *ctx, outline *self, halo wanted);
void release_outline(context *ctx, outline *self);

/* Whether a candidate is to be laid. `verdict` counts if it is this rank's. */
static inline bool is_taken(const outline *self, int64_t candidate, bool verdict) {
  if (!self)
    return verdict;
  const int64_t link = self->links.count - self->candidates.count + candidate;
  if (self->links.is_own[link])
    self->taken[link] = verdict;
  return self->taken[link];
}
static inline int32_t half_of_candidate(const outline *self, int64_t candidate) {
  return (int32_t)(2 * (self->links.count - self->candidates.count + candidate));
}
/* To the links that were laid when the halo was renewed. */
void take_links_back(context *ctx, const outline *self);
/* If any rank's guess was wrong, takes the candidates out again. */
bool must_lay_again(context *ctx, outline *self);

/* Gives the local graph the links that lie in its zone. */
bool mirror_links(context *ctx, const outline *self);
/* This rank's bridges between local vertices become candidates. Uses the list up. */
bool propose_bridges(context *ctx, outline *self, list *bridges);

/* Removes the local triangles whose sheets have left the outline. */
bool follow_sheets(context *ctx, const outline *self);
/* One graph of the outline and the local triangles. Uses both up. */
bool fill_in_sheets(context *ctx, outline *self, skeleton *graph);

#endif
