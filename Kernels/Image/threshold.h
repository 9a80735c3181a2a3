#ifndef ARETE_IMAGE_THRESHOLD_H
#define ARETE_IMAGE_THRESHOLD_H

#include "Core/context.h"
#include "arete/threshold.h"

/* As arete_choose_threshold, among the samples from `lowest` to `highest`. */
bool choose_threshold(context *ctx, const arete_image *image, double lowest, double highest,
                      arete_threshold *result);

/* Whether the samples below the threshold hold a material besides the background. If so, lowers it
 * to take that in. */
bool include_lighter_material(context *ctx, const arete_image *image, double *threshold);

/* The same for a scan that may lack air: whether the positive samples below the threshold are flat
 * regions that stand clear of 0. So does air, if the scanner adds an offset. */
bool include_lightest_material(context *ctx, const arete_image *image, double *threshold);

/* The least positive value if the image has a few values only; else as above. */
bool choose_threshold_of_moduli(context *ctx, const arete_image *image, arete_threshold *result);

#endif
