/* Finds the structures that are too thick for the finest scale.
 *
 * Smoothing alone would merge neighbours, and draw ridges through the valleys between them. Each
 * level here erodes the image before it smooths it, so thin things vanish and gaps only widen. What
 * a level's opening takes away is what the finer ones resolve (Matheron's granulometry). A level
 * has a say only where that is next to nothing, and where something stands out at a coarser one. */
#ifndef ARETE_PYRAMID_H
#define ARETE_PYRAMID_H

#include "Ridges/Pyramid/level.h"
#include "Ridges/Pyramid/thick_derivatives.h"

enum { MOST_LEVELS = 26 };

/* The first level covers a rank's samples. All ranks have the whole of the others. */
typedef struct pyramid {
  int count; /* 0, or at least 2: the last gives only the background */
  coarse_grid levels[MOST_LEVELS];
  float *eroded[MOST_LEVELS]; /* by the steps of the levels before; not kept of the first */
  thick_derivatives derivatives;
  int64_t kept_rows;
} pyramid;

/* The scale that a level stands for. */
static inline double sigma_of_level(const coarse_grid *self) { return 1.5 * self->step; }

/* The levels for radii up to `thickest`. */
pyramid plan_pyramid(const frame *whole, arete_extent present, double first_step, double thickest);

/* Collective. The image has its ridges high, and spans 0 to 1. */
bool build_pyramid(context *ctx, const frame *whole, arete_extent own, level_rows image,
                   double white_noise, pyramid *self);

#define PYRAMID_ARRAYS(self) \
  (void *)(self).derivatives.place_of_row, (void *)(self).derivatives.words

/* ---- The rows of thick_derivatives.h ---- */

/* A finer structure counts from these shares of the thick one's height: always, and if it rises
 * above the noise. One that loses more at the next level is that level's crest. */
static const float plain_detail = 0.35F, faintest_detail = 0.05F, crest_share = 0.65F;

typedef struct weight_rule {
  float least_height, texture; /* what noise gives: a height, and a top hat */
} weight_rule;

/* Replaces the height above the background by the weight. Returns whether any is above 0. */
typedef bool weigh_row_function(const weight_rule *rule, const float *top_hat,
                                const float *next_top_hat, int64_t count, float *height);
ISA_DECLARE(weigh_row_function, weigh_row);
typedef void derive_row_function(const coarse_grid *self, int64_t row, const float *smooth,
                                 const float *weight, const thick_derivatives *coarser,
                                 int64_t pitch, int32_t *words);
ISA_DECLARE(derive_row_function, derive_row);

#endif
