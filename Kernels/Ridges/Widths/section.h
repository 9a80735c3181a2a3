/* The profile across a ridge at one place, and its half width at half height. */
#ifndef ARETE_RIDGE_SECTION_H
#define ARETE_RIDGE_SECTION_H

#include "Ridges/Widths/interpolation.h"

/* How much a radius is worth. An estimate rests on the sides of the ridge that are free. */
enum { FROM_SCALE, ESTIMATED, MEASURED, GRADES };

typedef struct section {
  skeleton_vertex at; /* its radius is the result */
  float axis[3];      /* a curve's tangent, or a sheet's normal */
  bool of_sheet;
  uint8_t grade;
} section;

/* In samples along each axis: no ray of that scale is followed farther. */
int64_t section_reach(double scale);

void measure_section(const scale_space *space, interpolator *image, section *self);

/* Collective. The sections lie in or next to this rank's subdomain. */
bool measure_sections(context *ctx, const scale_space *space, section *all, int64_t count);

/* From 0 to 1: how much a section is to be averaged with those around it, to be rid of noise. */
static inline double need_for_averaging(const scale_space *space, const section *self) {
  const double share = space->noise / (0.1 * self->at.strength);
  return lesser(share * share, 1);
}

#endif
