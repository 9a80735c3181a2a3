/* The verdict on spheres, in double and without fused arithmetic. */
#ifndef ARETE_SPHERES_H
#define ARETE_SPHERES_H

#include "Intersection/box_set.h"

typedef struct sphere {
  vec3 centre;
  double radius;
} sphere;

static inline sphere sphere_at(const box_set *set, int64_t id) {
  const int index = range_holding(set->block_start, set->block_count, id);
  const arete_boxes *block = &set->blocks[index];
  id -= set->block_start[index];
  return (sphere){point_at(&block->points, id), size_at(&block->radii, block->radius, id)};
}

static inline double centre_distance(sphere a, sphere b) {
  const vec3 offset = sub3(a.centre, b.centre);
  const double distance = length3(offset);
  /* Beyond these the squares underflow or overflow. */
  return distance > 1e-140 && distance < 1e140 ? distance
                                               : hypot(hypot(offset.x, offset.y), offset.z);
}

static inline double sphere_gap(const box_set *set, id_pair pair) {
  const sphere a = sphere_at(set, pair.first), b = sphere_at(set, pair.second);
  return centre_distance(a, b) - (a.radius + b.radius);
}

static inline void test_spheres(const void *objects, const id_pair *pairs, int count,
                                uint8_t *keep) {
  const box_set *set = objects;
  for (int i = 0; i < count; i++) {
    const sphere a = sphere_at(set, pairs[i].first), b = sphere_at(set, pairs[i].second);
    const double distance = centre_distance(a, b),
                 reach = (a.radius + set->padding) + (b.radius + set->padding);
    keep[i] = set->spheres_touch ? distance <= reach : distance < reach;
  }
}

#endif
