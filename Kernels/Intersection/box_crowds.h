/* Sets with so many pairs that finding them one by one would be the wrong thing to do. */
#ifndef ARETE_BOX_CROWDS_H
#define ARETE_BOX_CROWDS_H

#include "Intersection/box_set.h"

/* The share of the pairs in a small sample whose closed boxes meet. */
double sampled_share_of_pairs(const context *ctx, const box_set *set);

typedef enum crowd { MIXED_CROWD, ALL_MEET, NONE_MEET } crowd;
/* What the bounds of all boxes together prove. Reads every box. */
crowd classify_crowd(const context *ctx, const box_set *set);

#endif
