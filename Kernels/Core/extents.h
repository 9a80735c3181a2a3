/* Boxes of a grid's samples. An array over one has x running fastest. */
#ifndef ARETE_EXTENTS_H
#define ARETE_EXTENTS_H

#include "Core/views.h"

static inline arete_extent extent_of_size(const int64_t size[3]) {
  return (arete_extent){{0, 0, 0}, {size[0], size[1], size[2]}};
}

SHARED int64_t extent_size(const arete_extent *self, int axis) {
  return max64(self->upper[axis] - self->lower[axis], 0);
}

static inline int64_t extent_count(const arete_extent *self) {
  return extent_size(self, 0) * extent_size(self, 1) * extent_size(self, 2);
}

SHARED bool extent_has(const arete_extent *self, int64_t x, int64_t y, int64_t z) {
  return x >= self->lower[0] && y >= self->lower[1] && z >= self->lower[2] && x < self->upper[0] &&
         y < self->upper[1] && z < self->upper[2];
}

SHARED int64_t place_in(const arete_extent *self, int64_t x, int64_t y, int64_t z) {
  const int64_t *lower = self->lower, *upper = self->upper;
  return x - lower[0] +
         (upper[0] - lower[0]) * (y - lower[1] + (upper[1] - lower[1]) * (z - lower[2]));
}

static inline arete_extent overlap_of(arete_extent a, const arete_extent *b) {
  for (int axis = 0; axis < 3; axis++) {
    a.lower[axis] = max64(a.lower[axis], b->lower[axis]);
    a.upper[axis] = max64(a.lower[axis], min64(a.upper[axis], b->upper[axis]));
  }
  return a;
}

/* An empty one stays empty. */
static inline arete_extent widened(arete_extent self, int64_t below, int64_t above) {
  const bool empty = extent_count(&self) == 0;
  for (int axis = 0; axis < 3; axis++) {
    self.lower[axis] = empty ? 0 : self.lower[axis] - below;
    self.upper[axis] = empty ? 0 : self.upper[axis] + above;
  }
  return self;
}

static inline arete_extent with_corners(arete_extent cells) { return widened(cells, 0, 1); }

/* An image that is no part of a larger one is a subdomain of itself. */
static inline arete_subdomain subdomain_of_image(const arete_image *image) {
  const arete_extent all = extent_of_size(image->grid.size);
  return image->subdomain ? *image->subdomain : (arete_subdomain){image->grid, all, all};
}

#endif
