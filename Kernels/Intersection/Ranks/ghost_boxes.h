/* Boxes that have been sent to a rank, by value and with their names. */
#ifndef ARETE_GHOST_BOXES_H
#define ARETE_GHOST_BOXES_H

#include "Intersection/BroadPhase/box_problem.h"
#include "Intersection/NarrowPhase/triangle_soup.h"
#include "Parallel/Ranks/partition.h"

/* Names sort as one rank would number the boxes: by side, block and id. */
enum { ID_BITS = 40, BLOCK_BITS = 22 };

static inline uint64_t make_name(bool other, int32_t block_id, int64_t id) {
  return ((uint64_t)other << BLOCK_BITS | (uint64_t)block_id) << ID_BITS | (uint64_t)id;
}
static inline int64_t id_in_name(uint64_t name) { return name & ((INT64_C(1) << ID_BITS) - 1); }
static inline int32_t block_in_name(uint64_t name) {
  return (int32_t)(name >> ID_BITS) & ((1 << BLOCK_BITS) - 1);
}

bool check_names(context *ctx, int32_t block_id, const int64_t *ids, int64_t first_id,
                 int64_t count);

/* Read on the fly. */
box_reader reader_of(const box_set *set);

/* How all ranks write their boxes. Equal cubes stay what they are, for the faster search. */
typedef struct ghost_set_form {
  arete_box_kind kind;
  int dimensions;
  double size;   /* of every cube or sphere; negative where they differ */
  int wall_side; /* negative without a wall */
} ghost_set_form;

/* Also gives a rank without boxes the others' dimensions. */
bool agree_on_form(context *ctx, box_set *set, ghost_set_form *form);

typedef struct ghost_set {
  arete_boxes boxes; /* their ids are names */
  delivery route;    /* its items are the sender's boxes */
} ghost_set;

/* The boxes are all of one side. */
bool send_ghost_set(context *ctx, const box_set *set, ghost_set_form form, int side, outbox *which,
                    ghost_set *self);

/* The set of one ghost set, or of two sides. */
bool set_of_ghost_sets(context *ctx, const ghost_set *first, const ghost_set *other,
                       const arete_box_options *options, box_set *set);

static inline uint64_t name_of_box(const box_set *set, int64_t box) {
  const int index = range_holding(set->block_start, set->block_count, box);
  const arete_boxes *block = &set->blocks[index];
  const int64_t within = box - set->block_start[index],
                id = block->ids ? block->ids[within] : block->first_id + within;
  return set->ids_are_names ? (uint64_t)id
                            : make_name(box >= set->first_other, block->block_id, id);
}

/* All of arete_intersect_box_blocks that follows the checks. */
bool intersect_on_ranks(context *ctx, box_set *given, const arete_box_options *options,
                        arete_box_result *result);

/* Like intersect_soup, with the soups of all ranks. */
bool intersect_soups(context *ctx, const triangle_soup *given, double most_pairs,
                     arete_mesh_intersection_result *result);

#endif
