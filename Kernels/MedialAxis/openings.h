/* The holes of a surface, of which some are the open ends of vessels. */
#ifndef ARETE_OPENINGS_H
#define ARETE_OPENINGS_H

#include "Geometry/triangle_mesh.h"
#include "MedialAxis/mask.h"

enum { VERTICES_AN_OPENING = 24 };

/* In the world's units. */
typedef struct opening {
  vec3 centre, normal; /* which points either way */
  double area;
  double radius, extent; /* the least and the greatest distance of the rim from the centre */
} opening;

/* Closes each hole with a fan, and lists it. The rim of a sheet is no hole, and is only reported.
 */
bool cap_holes(context *ctx, triangle_mesh *mesh, list *openings, bool *has_sheets);

/* Whether a position in the frame lies in the wedge that an oblique cut leaves of a vessel. */
bool is_at_oblique_end(const sample_mask *mask, const list *openings, vec3 position);

/* Leads a curve to each opening that is about as wide as the shape behind it. The graph ends with
 * VERTICES_AN_OPENING unused vertices for each. */
bool run_to_openings(context *ctx, const sample_mask *mask, const list *openings, skeleton *graph);

#endif
