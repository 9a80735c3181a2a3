#ifndef ARETE_NUMBERING_H
#define ARETE_NUMBERING_H

#include "Ranks/team.h"

#define NO_KEY UINT64_MAX

/* Numbers the distinct keys of all ranks in rising order, by a sample sort. NO_KEY gets -1. */
int32_t *number_keys(context *ctx, const uint64_t *keys, int64_t count, int64_t *distinct);

#endif
