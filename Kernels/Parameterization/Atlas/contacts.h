/* If no triangle of a chart is flipped, a place is covered as often as the border winds around it.
 * So the chart has no overlap if its border nowhere meets itself, and only one of its loops runs
 * counter-clockwise. */
#ifndef ARETE_CONTACTS_H
#define ARETE_CONTACTS_H

#include "Geometry/triangle_mesh.h"
#include "Parameterization/Atlas/plane.h"

/* 1 if they run counter-clockwise, and 0 on a line. Exact. */
int orientation2(uv_pair a, uv_pair b, uv_pair c);

typedef struct contact {
  bool touches;
  int entered; /* how many more layers cover the edge's end than its start */
} contact;

/* Whether any two of the half-edges, which come loop after loop, meet or are nearer than the gap.
 * With a gap of 0 the test is exact, and two vertices may share a place. Adds to the mark of
 * each edge, unless those are NULL. Test failed(ctx) afterwards. */
bool find_contacts(context *ctx, const triangle_mesh *mesh, const uv_pair *place,
                   const int32_t *edges, int32_t count, double gap, contact *marks);

/* Counter-clockwise is positive. */
double enclosed_area(const triangle_mesh *mesh, const uv_pair *place, const int32_t *loop,
                     int32_t count);

#endif
