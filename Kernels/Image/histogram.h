/* The histogram of an image, with what tells a material from the blurred edge between two. The
 * counts are those of all ranks, and do not depend on the number of threads. */
#ifndef ARETE_HISTOGRAM_H
#define ARETE_HISTOGRAM_H

#include "Core/context.h"

enum { BINS = 4096, SUMS = 4 * BINS + 13, FEW_VALUES = 16 };

typedef struct histogram {
  double origin, width; /* bin b begins at origin + b width */
  bool whole_numbers;
  double least[BINS], most[BINS];
  union {
    double sums[SUMS]; /* all that follows: whole numbers, which add up in any order */
    struct {
      double count[BINS];
      /* From a part of the rows, and in bins: how many samples, and the sum of their slopes. A
       * slope is 0 in a uniform region and at its sharp edge, and the step of a sample on a ramp. A
       * rise is the height above the mean of the neighbours. */
      double probed[BINS], slopes[BINS], rises[BINS];
      double sloping; /* samples whose slope is not 0 */
      /* Pairs of samples, adjacent or 4 apart along each axis, and their squared differences. */
      double pairs[2][3], squares[2][3];
    };
  };
} histogram;

/* Of the samples from `lowest` to `highest`. All counts are 0 if there are none. */
histogram *make_histogram(context *ctx, const arete_image *image, double lowest, double highest);

/* The bins from `first` up to, but without, `end`. */
typedef struct bin_range {
  const histogram *bins;
  int first, end;
} bin_range;

typedef struct moments {
  double count, mean, variance, slope, rise; /* in bins */
  double least, most;
  double probed;
  int occupied;
} moments;

moments moments_of(bin_range of);

/* The division of a histogram into two classes. Otsu's (1979) has the greatest variance between
 * them, w0 w1 (m1 - m0)^2. */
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
