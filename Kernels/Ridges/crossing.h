/* Where a ridge crosses the grid, and what the search for that needs to know. */
#ifndef ARETE_CROSSING_H
#define ARETE_CROSSING_H

#include "Ridges/Pyramid/thick_derivatives.h"
#include "arete/ridges.h"

enum {
  ON_CREST = 0,
  STEEP = 1,  /* the image falls away along the curve, as past the end of a tube */
  IN_BLOB = 2 /* it is curved along the curve too, so the direction means little */
};

typedef struct crossing {
  int32_t sample[3]; /* the lowest of its edge or face */
  uint8_t axis;      /* along the edge, or normal to the face */
  bool on_face;      /* a curve's; else a surface's, on an edge */
  uint8_t terrain;
  bool sagging;    /* in a deep dip of the ridge, which may be a gap */
  float offset[3]; /* from the sample, in samples */
  float strength, tubularity, scale;
} crossing;

typedef struct scan_settings {
  float least_strength;
  float most_tubularity; /* of a surface; negative: no surfaces */
  float least_roundness; /* of a curve; above 1: no curves */
} scan_settings;

typedef struct sampler {
  int scale_count;
  int64_t stride[3];
  const float *volume[ARETE_MAXIMUM_SCALES];
  float per[ARETE_MAXIMUM_SCALES][3], sigma[ARETE_MAXIMUM_SCALES];
  float log_ratio, ratio2; /* of neighbouring scales */
  float coarsest_spacing;
  float least_roundness; /* of a sample that may be next to a curve */
  thick_derivatives thick;
  float thinnest_sigma; /* the scale that stands for what is not thick */
} sampler;

/* Dividing by the smoothed presence averages over the samples that exist, so a hole is no pit. */
SHARED float bridged(float value, float presence) {
  return presence > 1e-20F ? value / presence : 0;
}

enum { SAMPLE_FIELDS = 18 };

typedef struct crossing_scan {
  sampler source;
  scan_settings settings;
  int64_t pitch;        /* from one of a sample's fields to the next */
  float sheet_spacings; /* how far from a sheet a sample next to it may seem */
  bool one_width;       /* see scale_space.h */
  bool flat;            /* a 2D image, whose curves cross edges */
} crossing_scan;

#endif
