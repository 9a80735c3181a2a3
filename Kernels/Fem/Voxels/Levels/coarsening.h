/* The steps that find a coarse level's elements and nodes, for the CPU and the device. Each may run
 * for all its items at once, in any order.
 *
 * A coarse cell gets one element for each connected part of its children, and coarse elements
 * share a node only where their children do (Dick, Georgii and Westermann, 2011). Otherwise the
 * coarse levels of a porous solid would weld struts that merely pass each other. */
#ifndef ARETE_COARSENING_H
#define ARETE_COARSENING_H

#include "Core/disjoint_sets.h"
#include "Fem/device_kernels.h"

/* Where a child lies in its parent, as the bits of a corner. `halved` is 1 along the axes that are
 * coarsened. */
SHARED int child_octant(const int halved[3], const int32_t cell[3]) {
  return (cell[0] & halved[0]) | (cell[1] & halved[1]) << 1 | (cell[2] & halved[2]) << 2;
}

/* Which of its parent's 27 points a child's corner is. Here each axis has two bits. */
SHARED int packed_point(const int halved[3], int octant, int corner) {
  int point = 0;
  for (int axis = 0; axis < 3; axis++)
    point |= ((octant >> axis & 1) + (corner >> axis & 1) * (2 - halved[axis])) << 2 * axis;
  return point;
}

SHARED int point_number(int packed) {
  return (packed & 3) + 3 * (packed >> 2 & 3) + 9 * (packed >> 4);
}

/* A point is interpolated from a base corner, and from all that lie beyond it along the axes on
 * which the point is in the middle. Both as the bits of a corner. */
SHARED int middle_axes(int packed) { return (packed & 1) | (packed >> 1 & 2) | (packed >> 2 & 4); }
SHARED int base_corner(int packed) { return middle_axes(packed >> 1); }

typedef struct fine_elements {
  int halved[3];
  const int32_t *cell, *node;
  int64_t element_stride, corner_stride; /* in `node` */
  const int32_t *child_start, *children; /* of each coarse element, once those are known */
} fine_elements;

SHARED int32_t fine_node(const fine_elements *self, int64_t element, int corner) {
  return self->node[element * self->element_stride + corner * self->corner_stride];
}

/* Joins an element, which has that position in the order of the coarse cells, to those of its cell
 * that share a node. The eight cells around a node differ in their parities, and each has its own
 * place for the last visitor, which starts as -1. */
SHARED void join_siblings(const fine_elements *self, int64_t element, int32_t position,
                          int32_t *visitors, int32_t *sets) {
  int parity = 0;
  for (int axis = 0; axis < 3; axis++)
    parity |= (self->cell[3 * element + axis] >> self->halved[axis] & 1) << axis;
  for (int corner = 0, joined = -1; corner < 8; corner++) {
    const int32_t last = swap_atomically(
        &visitors[8 * (int64_t)fine_node(self, element, corner) + parity], position);
    if (last >= 0 && last != joined)
      join_sets_atomically(sets, joined = last, position);
  }
}

/* A claim on a fine node is a coarse element, and then the packed point. All bits start set. */
enum { POINT_BITS = 6 };
SHARED int32_t owner_in(uint64_t claim) { return (int32_t)(claim >> POINT_BITS); }
SHARED int point_in(uint64_t claim) { return (int)(claim & ((1 << POINT_BITS) - 1)); }

/* The first coarse element to meet a fine node interpolates it. */
SHARED void claim_nodes(const fine_elements *self, int64_t parent, uint64_t *claims) {
  for (int32_t at = self->child_start[parent]; at < self->child_start[parent + 1]; at++) {
    const int64_t child = self->children[at];
    const int octant = child_octant(self->halved, self->cell + 3 * child);
    for (int corner = 0; corner < 8; corner++)
      lower_atomically(&claims[fine_node(self, child, corner)],
                       (uint64_t)parent << POINT_BITS | packed_point(self->halved, octant, corner));
  }
}

/* Any other must agree there, so the corners that the node depends on become one. `sets` is over
 * [element][corner]. An element that spans a period meets a node at two of its points. */
SHARED void join_corners(const fine_elements *self, int64_t parent, const uint64_t *claims,
                         int32_t *sets) {
  int32_t joined[8] = {-1, -1, -1, -1, -1, -1, -1, -1};
  for (int32_t at = self->child_start[parent]; at < self->child_start[parent + 1]; at++) {
    const int64_t child = self->children[at];
    const int octant = child_octant(self->halved, self->cell + 3 * child);
    for (int corner = 0; corner < 8; corner++) {
      const uint64_t claim = claims[fine_node(self, child, corner)];
      const int point = packed_point(self->halved, octant, corner), middle = middle_axes(point);
      if (owner_in(claim) == parent && point_in(claim) == point)
        continue;
      for (int step = middle;; step = (step - 1) & middle) {
        const int ours = base_corner(point) | step;
        const int32_t theirs = 8 * owner_in(claim) + (base_corner(point_in(claim)) | step);
        if (joined[ours] != theirs)
          join_sets_atomically(sets, (int32_t)(8 * parent + ours), joined[ours] = theirs);
        if (step == 0)
          break;
      }
    }
  }
}

#endif
