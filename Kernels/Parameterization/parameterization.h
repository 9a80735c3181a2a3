#ifndef ARETE_PARAMETERIZATION_PARAMETERIZATION_H
#define ARETE_PARAMETERIZATION_PARAMETERIZATION_H

#include "Core/context.h"
#include "arete/parameterization.h"
#include "arete/texture.h"

bool parameterize(context *ctx, const arete_surface *surface,
                  const arete_parameterization_options *options,
                  arete_parameterization_result *result);

char *bake(context *ctx, const arete_bake_input *input, int size);
uint8_t *draw_checker(context *ctx, int size);

#endif
