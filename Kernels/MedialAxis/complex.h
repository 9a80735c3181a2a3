/* A shape as a complex of cubes, faces, edges and vertices. The cubes are the samples' voxels.
 *
 * Cell 8 place + type starts at the low corner of that place's voxel, and extends along the axes
 * whose bits are set in its type. Each place has a byte with a bit for each type. */
#ifndef ARETE_COMPLEX_H
#define ARETE_COMPLEX_H

#include "MedialAxis/mask.h"

#include <endian.h>
#include <string.h>

enum { CUBE = 7, VERTEX_BIT = 1, EDGE_BITS = 0x16, FACE_BITS = 0x68, CUBE_BIT = 0x80 };

typedef struct cell_complex {
  const sample_mask *mask;
  uint8_t *present;
  /* A marked face lies on the medial surface. A marked cube or edge must stay. */
  uint8_t *marked;
} cell_complex;

static inline bool has_cell(const uint8_t *cells, int64_t cell) {
  return cells[cell >> 3] >> (cell & 7) & 1;
}
static inline void set_cell(uint8_t *cells, int64_t cell) {
  cells[cell >> 3] |= (uint8_t)(1 << (cell & 7));
}
static inline void clear_cell(uint8_t *cells, int64_t cell) {
  cells[cell >> 3] &= (uint8_t) ~(1 << (cell & 7));
}
static inline bool extends_along(int64_t cell, int axis) { return cell >> axis & 1; }

/* Half a voxel along an axis, to the low side (0) or the high side (1): a cell of the boundary
 * where the cell extends along that axis, and else one that it bounds. */
static inline int64_t cell_beside(const cell_complex *self, int64_t cell, int axis, int side) {
  return 8 * place_beside(self->mask, cell >> 3, axis, side - !extends_along(cell, axis)) +
         ((cell & CUBE) ^ 1 << axis);
}

/* Bit 2 axis + side is set where the cell bounds a present one. */
static inline unsigned cofaces_of(const cell_complex *self, int64_t cell) {
  const int64_t place = cell >> 3;
  const unsigned type = cell & CUBE;
  unsigned found = 0;
  for (int axis = 0; axis < 3; axis++) {
    const unsigned wider = type | 1U << axis;
    const unsigned low = self->present[place_beside(self->mask, place, axis, -1)];
    found |= ((low >> wider & 1U) | (self->present[place] >> wider & 1U) << 1) * (wider != type)
             << 2 * axis;
  }
  return found;
}
static inline bool is_one(unsigned bits) { return bits && !(bits & (bits - 1)); }

/* The first place from `place` up to `end` that has one of these cells, or -1. */
static inline int64_t next_place_with(const cell_complex *self, int64_t place, int64_t end,
                                      unsigned bits) {
  for (uint64_t eight = 0; place + 8 <= end; place += 8) {
    memcpy(&eight, self->present + place, sizeof eight);
    eight = le64toh(eight) & bits * 0x0101010101010101U;
    if (eight)
      return place + __builtin_ctzll(eight) / 8;
  }
  for (; place < end; place++)
    if (self->present[place] & bits)
      return place;
  return -1;
}
#define EACH_PLACE_BETWEEN(place, self, bits, first, end)                     \
  for (int64_t place = next_place_with(self, first, end, bits); (place) >= 0; \
       (place) = next_place_with(self, (place) + 1, end, bits))

/* Marks the faces between samples whose nearest outside samples lie on opposite sides, and one cube
 * at each of them. */
typedef void mark_function(const cell_complex *self, int64_t first_word, int64_t end_word);
ISA_DECLARE(mark_function, mark_medial_faces);

/* Leaves one ridge of marked cubes in each rod. The mask must be full. */
bool gather_anchors(context *ctx, const cell_complex *cells);

/* One bit a place. */
typedef struct thinning_state {
  sample_mask mask;
  uint8_t *solid;
  uint8_t *waiting; /* tested, and to be tested again when a neighbour goes */
  uint8_t *isthmus; /* was once part of a curve, so it stays if it becomes that curve's end */
} thinning_state;

/* Removes each sample or lets it wait, and gives the waiting neighbours of those that went. No two
 * samples that are thinned at the same time may be neighbours. */
typedef void thin_function(const thinning_state *state, const int64_t *places, int64_t count,
                           uint32_t *to_wake);
ISA_DECLARE(thin_function, thin_samples);

/* Peels the mask, shallowest sample first, without changing its topology. What is left of it (the
 * marked cubes and thin branches) becomes the complex, with all its cubes marked. */
bool thin_mask(context *ctx, cell_complex *self);

/* Leaves faces, edges and vertices. */
bool remove_cubes(context *ctx, const cell_complex *self);

/* The regions between the faces. `of_run` holds disjoint sets, which are not numbered. */
bool find_voids(context *ctx, const cell_complex *cells, mask_pieces *self);
/* Joins those on the two sides of a face, and returns whether they were two. */
bool join_voids_at(const cell_complex *cells, const mask_pieces *voids, int64_t face);

/* Collapses the complex to sheets and curves. A sheet stays if it is wider on both sides of some
 * place than `pruning` radii. */
bool collapse_to_sheets(context *ctx, cell_complex *self, double pruning);
/* Collapses it to curves, after opening the closed surfaces around cavities, which it counts. */
bool collapse_to_curves(context *ctx, cell_complex *self, int64_t *cavities);

/* With smooth sheets and all radii, and `spare` unused vertices at the end. */
bool complex_to_skeleton(context *ctx, const cell_complex *self, int64_t spare, skeleton *graph);

#endif
