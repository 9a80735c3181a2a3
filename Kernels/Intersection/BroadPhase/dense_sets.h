/* Sets with so many pairs that finding them one by one would be the wrong thing to do. */
#ifndef ARETE_DENSE_SETS_H
#define ARETE_DENSE_SETS_H

#include "Intersection/box_set.h"

/* The share of the pairs in a small sample whose closed boxes meet. */
double sampled_share_of_pairs(const context *ctx, const box_set *set);

typedef enum dense_set { MIXED_SET, ALL_MEET, NONE_MEET } dense_set;
/* What the bounds of all boxes together prove. Reads every box. */
dense_set classify_dense_set(const context *ctx, const box_set *set);

#endif
