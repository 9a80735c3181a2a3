/* What lies within a tolerance of a triangle. */
#ifndef ARETE_PRISM_H
#define ARETE_PRISM_H

#include "Intersection/Parts/convex_piece.h"
#include "Intersection/Trees/oriented_box.h"

/* In tolerances: a piece that comes this near to a triangle loses what lies that near. */
static const double met_within = 0.5, cut_within = 0.9;

enum { FACES = 2, EDGES = 3, PRISM_SIDES = 7 };

/* Around a triangle: its two faces, its edges, and two ends that blunt sharp corners. */
typedef struct prism {
  plane side[PRISM_SIDES];
} prism;

static inline prism prism_around(const placed_triangle *t) {
  vec3 axis[3];
  axes_of_triangle(t, axis);
  const vec3 *corner = t->corner;
  prism self = {{{corner[0], axis[2]}, {corner[0], scale3(-1, axis[2])}}};
  self.side[FACES + EDGES] = (plane){corner[0], axis[0]};
  self.side[FACES + EDGES + 1] = (plane){corner[0], scale3(-1, axis[0])};
  for (int k = 0; k < 3; k++) {
    const vec3 edge = sub3(corner[(k + 1) % 3], corner[k]);
    self.side[FACES + k] = (plane){corner[k], unit3(cross3(edge, axis[2]))};
    for (plane *end = self.side + FACES + EDGES; end < self.side + PRISM_SIDES; end++)
      end->point = height_above(end, corner[k]) > 0 ? corner[k] : end->point;
  }
  return self;
}

typedef enum overlap { MISSES, MEETS, COVERS } overlap;

static inline overlap overlap_with(const prism *around, const convex_piece *piece,
                                   double tolerance) {
  bool covers = true;
  for (const plane *side = around->side; side < around->side + PRISM_SIDES; side++) {
    double lowest = INFINITY;
    for (int k = 0; k < piece->count; k++) {
      const double height = height_above(side, piece->corner[k]);
      lowest = lesser(lowest, height);
      covers &= height <= cut_within * tolerance;
    }
    if (lowest > met_within * tolerance)
      return MISSES;
  }
  if (covers)
    return COVERS;
  convex_piece common = *piece;
  for (int side = 0; side < PRISM_SIDES && common.count > 0; side++)
    cut_piece(&common, &around->side[side], met_within * tolerance, NULL);
  return common.count > 0 ? MEETS : MISSES;
}

#endif
