/* The passes over the image on the device, slab by slab if it does not fit there. They give what
 * their twins in scale_space.h and scan.h do. */
#ifndef ARETE_DEVICE_RIDGES_H
#define ARETE_DEVICE_RIDGES_H

#include "Ridges/scan.h"

bool smooth_on_device(context *ctx, const scale_space *space, int scale, bool presence,
                      float *volume);
double find_strongest_on_device(context *ctx, const scale_space *space);
bool find_crossings_on_device(context *ctx, const scale_space *space, const scan_settings *settings,
                              crossings *found);
bool describe_on_device(context *ctx, const scale_space *space, float *strength, float *tubularity);

#endif
