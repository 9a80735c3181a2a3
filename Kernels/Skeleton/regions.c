#include "Skeleton/regions.h"
#include "Core/grouping.h"
#include "Skeleton/lists.h"

/* The words have the other region above the pair's number. Returns how many contacts are left. */
static int32_t add_up(const contact *pairs, int32_t region, uint64_t *words, int32_t count,
                      contact *merged) {
  int32_t kept = 0;
  sort_words(words, count);
  for (int32_t i = 0; i < count; i++) {
    const int32_t to = (int32_t)(words[i] >> 32);
    if (kept == 0 || merged[kept - 1].to != to)
      merged[kept++] = (contact){region, to, 0};
    merged[kept - 1].length += pairs[(uint32_t)words[i]].length;
  }
  return kept;
}

bool set_contacts(context *ctx, list *pairs, regions *self) {
  const contact *all = pairs->items;
  const int64_t ends = 2 * pairs->count;
  if (ends > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "The sheets are too large to be told apart. Crop the image with Extract Subset.");
  int32_t *origin = NEW(ctx, int32_t, ends);
  uint64_t *words = NEW(ctx, uint64_t, ends);
  self->contacts = NEW(ctx, contact, ends);
  self->contact_count = NEW(ctx, int32_t, self->count);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, ends, end)
    origin[end] = end & 1 ? all[end / 2].to : all[end / 2].from;
  groups leaving;
  if (!group_by_key(ctx, origin, ends, self->count, &leaving))
    return false;
  FOR_EACH_WALK (ctx, self->count, region) {
    const int32_t first = leaving.start[region], end = leaving.start[region + 1];
    for (int32_t at = first; at < end; at++)
      words[at] = (uint64_t)origin[leaving.items[at] ^ 1] << 32 | (uint64_t)(leaving.items[at] / 2);
    self->contact_count[region] =
        add_up(all, (int32_t)region, words + first, end - first, self->contacts + first);
  }
  self->first_contact = leaving.start;
  RELEASE(ctx, pairs->items, origin, words, leaving.items);
  return true;
}

static void hand_on(context *ctx, const regions *self, const int32_t *number, int64_t region,
                    regions *united, list *pairs) {
  const int32_t own = number[region];
  if (own < 0)
    return;
  int64_t rim = self->size[region].rim;
  EACH_CONTACT(met, self, region) {
    if (number[met->to] < 0)
      rim += met->length;
    else if (number[met->to] < own)
      PUSH(ctx, pairs, contact, {own, number[met->to], met->length});
  }
  __atomic_fetch_add(&united->size[own].area, self->size[region].area, __ATOMIC_RELAXED);
  if (rim > 0)
    __atomic_fetch_add(&united->size[own].rim, rim, __ATOMIC_RELAXED);
}

bool unite_regions(context *ctx, const regions *self, const int32_t *number, int32_t count,
                   regions *united) {
  list pairs = {0};
  *united = (regions){.count = count, .size = NEW_ZEROED(ctx, region_size, count)};
  if (!united->size)
    return false;
  COLLECT(ctx, &pairs, contact, self->count, FEWEST_TESTS / 8, region, found,
          hand_on(ctx, self, number, region, united, &found));
  return !failed(ctx) && set_contacts(ctx, &pairs, united);
}

void release_regions(context *ctx, regions *self) {
  RELEASE(ctx, self->size, self->first_contact, self->contact_count, self->contacts);
}
