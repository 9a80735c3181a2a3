/* The threshold that ARETE_AUTOMATIC stands for, from an image's histogram:
 *
 * - between two classes, Otsu's;
 * - of three, such as air, tissue and bone, the one below the densest;
 * - of small whole-number labels, 0.5;
 * - of a uniform image, with or without noise, its least value.
 *
 * Hidden samples, those that are not finite, and a few stray ones play no part. */
#ifndef ARETE_THRESHOLD_H
#define ARETE_THRESHOLD_H

#include "arete/core.h"

typedef struct arete_threshold {
  double value;
  /* The samples form regions with edges between them, as in a scan, and are no smooth field. */
  bool has_classes;
  double fill;   /* a value far above the others that stands for no data, or 0 if there is none */
  bool is_blank; /* all samples are 0, as in a mask that marks nothing */
} arete_threshold;

/* Collective on several ranks. */
ARETE_API arete_code arete_choose_threshold(const arete_image *image,
                                            const arete_execution *execution,
                                            arete_threshold *result, arete_status *status);

/* That of elasticity, which also takes the lighter material if the densest lies in loose pieces. In
 * a scan without air it does so only with `has_moduli`: if each sample will get its own modulus. It
 * warns of a scan with both, and refuses one that is blank. */
ARETE_API arete_code arete_choose_solid_threshold(const arete_image *image, bool has_moduli,
                                                  const arete_execution *execution,
                                                  arete_threshold *result, arete_status *status);

#endif
