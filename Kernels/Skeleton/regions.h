/* Parts of sheets, and how long a border each two share. Measures are whole numbers of small parts,
 * which add up alike in any order. */
#ifndef ARETE_SKELETON_REGIONS_H
#define ARETE_SKELETON_REGIONS_H

#include "Core/memory.h"

enum { PARTS_OF_UNIT = 256 };

typedef struct contact {
  int32_t from, to;
  int64_t length;
} contact;

typedef struct region_size {
  int64_t area, rim; /* the rim is the border with no other region */
} region_size;

typedef struct regions {
  int32_t count;
  region_size *size;
  int32_t *first_contact, *contact_count; /* of each */
  contact *contacts;                      /* in both directions, by `from` and then `to` */
} regions;

#define EACH_CONTACT(met, self, region)                                       \
  for (const contact *met = (self)->contacts + (self)->first_contact[region], \
                     *met##_end = (met) + (self)->contact_count[region];      \
       (met) < met##_end; (met)++)

/* Uses the list up. It may have a pair many times, in either direction, and those add up. */
bool set_contacts(context *ctx, list *pairs, regions *self);

/* Makes one region of all that have the same number. Those with -1 are left out, and the contacts
 * with them become rim. */
bool unite_regions(context *ctx, const regions *self, const int32_t *number, int32_t count,
                   regions *united);

void release_regions(context *ctx, regions *self);

#endif
