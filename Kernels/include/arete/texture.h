/* Square images over the unit square of texture coordinates. Rows run from v = 0 upward. Free the
 * pixels with arete_free. */
#ifndef ARETE_TEXTURE_H
#define ARETE_TEXTURE_H

#include "arete/core.h"

enum { ARETE_LARGEST_TEXTURE = 16384 };

typedef struct arete_bake_input {
  arete_surface surface;
  const float *uv;     /* two a point */
  arete_values values; /* all `stride` numbers of each point or cell are baked */
  bool on_cells;
} arete_bake_input;

/* The pixels have the values' type. Floats and colours (several uint8) are interpolated; other
 * integers, which may be labels, come from the nearest point. Every pixel outside the charts
 * continues the nearest one. */
ARETE_API arete_code arete_bake(const arete_bake_input *input, int size,
                                const arete_execution *execution, void **pixels,
                                arete_status *status);

/* Three bytes a pixel: red, green, blue. */
ARETE_API arete_code arete_draw_checker(int size, const arete_execution *execution,
                                        uint8_t **pixels, arete_status *status);

#endif
