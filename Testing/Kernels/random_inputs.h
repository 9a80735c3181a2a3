/* Small inputs and option values by chance. One number in so many is wild. */
#ifndef ARETE_RANDOM_INPUTS_H
#define ARETE_RANDOM_INPUTS_H

#include "scenes.h"

typedef struct dice {
  uint64_t seed;
  int wild_in; /* 0: never */
} dice;

/* These are never wild. The ends of a range are included. */
int roll(dice *d, int low, int high);
bool flip(dice *d);

/* A wild one is negative, 0, tiny, huge or not finite. */
double any_number(dice *d, double low, double high);
int any_count(dice *d, int low, int high);

arete_execution any_execution(dice *d);
arete_solver_options any_solver(dice *d);
/* Floats from 0 to 1, at unequal spacings of either sign. Free it with free_image. */
arete_image any_image(dice *d, int longest);
/* Polygons and strips among few points, which often coincide. Free it with free_soup. */
arete_surface any_soup(dice *d);
void free_soup(arete_surface *soup);

#endif
