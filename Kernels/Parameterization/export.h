#ifndef ARETE_EXPORT_H
#define ARETE_EXPORT_H

#include "Parameterization/distortion.h"

/* Fills the arrays of points and cells. */
bool export_layout(context *ctx, const arete_surface *input, const layout *self,
                   const distortion *measured, arete_parameterization_result *result);
/* For a surface all of whose faces have collapsed. */
bool export_unmapped(context *ctx, const arete_surface *input,
                     arete_parameterization_result *result);

#endif
