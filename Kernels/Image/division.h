/* The division of a histogram into two classes. Otsu's (1979) has the greatest variance between
 * them, w0 w1 (m1 - m0)^2. */
#ifndef ARETE_DIVISION_H
#define ARETE_DIVISION_H

#include "Image/histogram.h"

enum { FEW_VALUES = 16 };

typedef struct division {
  bin_range lower, upper;
  moments below, above;            /* of the two classes */
  moments low_peak, high_peak, at; /* of a window in each, and around the threshold */
  double distance;                 /* between the means, in bins */
} division;

division divide(bin_range of);

/* `bin` is the first of the upper class. */
division divide_at(bin_range of, int bin);

/* Deeper than chance would make it. */
bool has_valley(const division *d);

/* Whether few samples lie near the threshold. */
bool is_distinct(const division *d);

#endif
