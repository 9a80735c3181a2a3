/* The layers are taken from fine to coarse. Each adds what it is trusted with, except beside ridges
 * that are there already, and is sewn to those where they were cut off. */
#ifndef ARETE_LAYERS_H
#define ARETE_LAYERS_H

#include "Ridges/Layers/vertex_tree.h"
#include "arete/ridge_layers.h"

enum { LEFT_OUT, COVERED, KEPT };

typedef struct layer {
  const arete_ridge_layer *given;
  const arete_skeleton *found;
  int32_t first_vertex, first_segment; /* among those of all layers */
  double spacing;                      /* in the frame */
  bool is_coarsest;
  vertex_tree kept;
} layer;

typedef struct merging {
  layer *layers;
  double thresholds[2];
  skeleton graph; /* with a vertex for each point of each layer */
  /* Of each vertex. */
  uint8_t *fate;
  int32_t *stand_in; /* itself if it is kept, and a vertex of an earlier layer if it is covered */
  int32_t *beyond;   /* where a ridge was cut off: a neighbour that is left out; else -1 */
  int32_t *triangle; /* of its layer, at which it lies; else -1 */
  list loose_ends;   /* of int32_t: the cut ends of curves */
  /* Of each segment of each layer, twice: the sides of plates that go on in each other. */
  int32_t *sides;
} merging;

/* Among so many. */
static inline const layer *layer_of(const merging *self, int count, int32_t vertex) {
  while (self->layers[--count].first_vertex > vertex) {
  }
  return &self->layers[count];
}

static inline vec3 normal_of(const merging *self, const layer *own, int64_t triangle) {
  int32_t vertex[3];
  for (int k = 0; k < 3; k++)
    vertex[k] = own->first_vertex + (int32_t)own->found->triangle_points[3 * triangle + k];
  return unit3(triangle_normal(&self->graph, vertex));
}

/* Sets the fates of a layer's vertices, and what stands in for them. `loose_end` gets, for each of
 * its points, the loose end nearby or -1. */
bool choose_vertices(context *ctx, merging *self, int index, int32_t *loose_end);

bool sew_curves(context *ctx, merging *self, const layer *own, const int32_t *loose_end);
bool sew_sheets(context *ctx, merging *self, int index);
/* After the last layer. */
bool finish_sheets(context *ctx, merging *self, int count, double least_area);

bool merge_layers(context *ctx, const arete_ridge_layer *given, int count,
                  const arete_ridge_options *options, arete_merged_ridges *result);

#define EACH_LINE_PIECE(point, found, line)                                       \
  for (const int64_t *point = (found)->line_points + (found)->line_offsets[line]; \
       (point) + 1 < (found)->line_points + (found)->line_offsets[(line) + 1]; (point)++)

#endif
