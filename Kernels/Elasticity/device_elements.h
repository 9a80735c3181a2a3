#ifndef ARETE_DEVICE_ELEMENTS_H
#define ARETE_DEVICE_ELEMENTS_H

#include "Core/chunks.h"
#include "Elasticity/device_kernels.h"

/* All elements have the same number of corners. */
void upload_elements(context *ctx, const connectivity *elements, int width,
                     const uint8_t *held_axes, device_elements *self);
/* Before a kernel sets the forces. `shift` may have no entries. */
void prepare_forces(context *ctx, device_elements *self, vector shift, precision kind);

#endif
