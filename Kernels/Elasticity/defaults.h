#ifndef ARETE_ELASTIC_DEFAULTS_H
#define ARETE_ELASTIC_DEFAULTS_H

#include "Core/context.h"
#include "arete/threshold.h"

/* Makes choose_threshold's result that of arete_choose_solid_threshold. */
bool choose_carrying_materials(context *ctx, const arete_image *image, bool has_moduli,
                               arete_threshold *chosen);

#endif
