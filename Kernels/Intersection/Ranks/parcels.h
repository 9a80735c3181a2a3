/* Boxes that have been sent to a rank, by value and with their names. */
#ifndef ARETE_PARCELS_H
#define ARETE_PARCELS_H

#include "Intersection/Ranks/homes.h"

/* How all ranks write their boxes. Equal cubes stay what they are, for the faster search. */
typedef struct parcel_form {
  arete_box_kind kind;
  int dimensions;
  double size; /* of every cube or sphere; negative where they differ */
} parcel_form;

/* Also gives a rank without boxes the others' dimensions. */
bool agree_on_form(context *ctx, box_set *set, parcel_form *form);

typedef struct parcel {
  arete_boxes boxes; /* their ids are names */
  delivery route;
  int32_t *box; /* the sender's, in the order of route.sent */
  int64_t sent;
} parcel;

bool send_parcel(context *ctx, const box_set *set, parcel_form form, journeys *which, parcel *self);

/* The set of one parcel, or of two sides. */
bool set_of_parcels(context *ctx, const parcel *first, const parcel *other,
                    const arete_box_options *options, box_set *set);

static inline uint64_t name_of_box(const box_set *set, int64_t box) {
  const int index = range_holding(set->block_start, set->block_count, box);
  const arete_boxes *block = &set->blocks[index];
  const int64_t within = box - set->block_start[index],
                id = block->ids ? block->ids[within] : block->first_id + within;
  return set->ids_are_names ? (uint64_t)id
                            : make_name(box >= set->first_other, block->block_id, id);
}

#endif
