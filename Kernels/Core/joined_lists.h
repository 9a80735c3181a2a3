/* For threads that each fill lists of their own. */
#ifndef ARETE_JOINED_LISTS_H
#define ARETE_JOINED_LISTS_H

#include "Core/memory.h"
#include "Core/spans.h"

/* Appends the lists in their order, and releases them. */
bool append_lists(context *ctx, const list *from, int64_t count, size_t size, list *to);

/* Appends to a list of int32_t the items below `count` for which a condition holds, rising. For a
 * condition that few meet. Test failed(ctx) afterwards. */
#define LIST_ITEMS_WHERE(ctx, count, item, condition, to)               \
  do {                                                                  \
    list of_span[MOST_SPANS];                                           \
    FOR_EACH_SPAN (ctx, count, span) {                                  \
      list found = {0};                                                 \
      FOR_IN_SPAN (count, span, item)                                   \
        if (condition)                                                  \
          PUSH(ctx, &found, int32_t, (int32_t)(item));                  \
      of_span[span] = found;                                            \
    }                                                                   \
    append_lists(ctx, of_span, span_count(count), sizeof(int32_t), to); \
  } while (0)

#endif
