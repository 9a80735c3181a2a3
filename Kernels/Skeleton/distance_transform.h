/* The exact Euclidean distance transform with unequal spacing, one axis after the other, by the
 * lower envelope of parabolas (Felzenszwalb and Huttenlocher, 2012). */
#ifndef ARETE_DISTANCE_TRANSFORM_H
#define ARETE_DISTANCE_TRANSFORM_H

#include "Core/context.h"
#include "Core/vec3.h"

typedef struct parabola {
  double height; /* its value at 0 */
  double from;   /* where it becomes the lowest */
  int32_t apex;
} parabola;

/* site[q] becomes the p for which squared[p] + step2 (q - p)^2 is least; -1 if all are infinite. */
static inline void find_lowest_parabolas(const float *squared, int32_t length, double step2,
                                         parabola *hull, int32_t *site) {
  int32_t top = -1;
  for (int32_t q = 0; q < length; q++) {
    if (isinf(squared[q]))
      continue;
    const double height = squared[q] + step2 * q * q;
    while (top > 0 &&
           height - hull[top].height <= 2 * step2 * (q - hull[top].apex) * hull[top].from)
      top--;
    const double from =
        top < 0 ? -INFINITY : (height - hull[top].height) / (2 * step2 * (q - hull[top].apex));
    hull[++top] = (parabola){height, from, q};
  }
  for (int32_t q = length - 1; q >= 0; q--) {
    while (top > 0 && hull[top].from >= q)
      top--;
    site[q] = top < 0 ? -1 : hull[top].apex;
  }
}

/* On entry `squared` is 0 at the sites and infinite elsewhere; on return it is the squared
 * distance to the nearest site. `labels` then holds that site's label everywhere. */
bool distance_transform(context *ctx, const int64_t size[3], vec3 spacing, float *squared,
                        int32_t *labels);

#endif
