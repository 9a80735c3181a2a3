/* The geometry of one isoparametric element. A flat one has no z, and is one unit thick. */
#ifndef ARETE_ELEMENT_SHAPE_H
#define ARETE_ELEMENT_SHAPE_H

#include "Fem/Meshes/Cells/cell_types.h"

/* A cell is flat if its thickness is less than this share of its length. */
#define FLAT_SHARE 2e-6

typedef struct element_shape {
  const cell_type *type;
  const int32_t *node;
  double excess; /* of its law, on top of its coefficients; see form.h and dilatation.h */
  vec3 x[MOST_ELEMENT_NODES];
} element_shape;

SHARED const rule *rule_for(const element_shape *self) {
  const int ends[6][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};
  for (int edge = 0; self->type->kind == TETRAHEDRON_10 && edge < 6; edge++) {
    const vec3 a = self->x[ends[edge][0]], b = self->x[ends[edge][1]],
               bulge = add_scaled3(add3(a, b), -2, self->x[4 + edge]);
    if (dot3(bulge, bulge) > 1e-10 * dot3(sub3(a, b), sub3(a, b)))
      return &self->type->full;
  }
  return &self->type->straight;
}

/* The derivatives of a field with respect to the reference coordinates. */
SHARED void find_tangents(const vec3 *field, int count, const shape_values *at, vec3 tangent[3]) {
  tangent[0] = tangent[1] = tangent[2] = make3(0, 0, 0);
  for (int k = 1; k < count; k++)
    for (int axis = 0; axis < 3; axis++)
      tangent[axis] = add_scaled3(tangent[axis], at->slope[k].at[axis], sub3(field[k], field[0]));
}

typedef struct jacobian {
  vec3 adjugate[3];
  double determinant;
  double squared_length, squared_area; /* sums over the tangents, and over their pairs */
} jacobian;

SHARED jacobian jacobian_at(const element_shape *self, const shape_values *at) {
  vec3 t[3];
  jacobian map;
  find_tangents(self->x, self->type->node_count, at, t);
  map.squared_length = dot3(t[0], t[0]) + dot3(t[1], t[1]) + dot3(t[2], t[2]);
  t[2].z += self->type->dimension == 2;
  map.adjugate[0] = cross3(t[1], t[2]);
  map.adjugate[1] = cross3(t[2], t[0]);
  map.adjugate[2] = cross3(t[0], t[1]);
  map.determinant = dot3(t[0], map.adjugate[0]);
  map.squared_area = dot3(map.adjugate[0], map.adjugate[0]) +
                     dot3(map.adjugate[1], map.adjugate[1]) +
                     (self->type->dimension == 3 ? dot3(map.adjugate[2], map.adjugate[2]) : 0);
  return map;
}

/* The gradients of the reference coordinates. Returns the Jacobian's determinant. */
SHARED double invert_tangents(const element_shape *self, const shape_values *at, vec3 inverse[3]) {
  const jacobian map = jacobian_at(self, at);
  for (int axis = 0; axis < 3; axis++)
    inverse[axis] = scale3(map.determinant != 0 ? 1 / map.determinant : 0, map.adjugate[axis]);
  return map.determinant;
}

/* Of the shape functions. Returns the Jacobian's determinant.
 *
 * A flat cell would be infinitely stiff against its two sides parting, and against nothing else.
 * The determinant of a sliver makes it a penalty that the solver can bear. */
SHARED double find_gradients(const element_shape *self, const shape_values *at, vec3 *gradient) {
  const jacobian map = jacobian_at(self, at);
  const double full = map.squared_length * map.squared_area,
               determinant = map.determinant * map.determinant > FLAT_SHARE * FLAT_SHARE * full
                                 ? map.determinant
                                 : 1e-3 * sqrt(full);
  vec3 inverse[3];
  for (int axis = 0; axis < 3; axis++)
    inverse[axis] = scale3(determinant != 0 ? 1 / determinant : 0, map.adjugate[axis]);
  for (int k = 0; k < self->type->node_count; k++)
    gradient[k] =
        add_scaled3(add_scaled3(scale3(at->slope[k].x, inverse[0]), at->slope[k].y, inverse[1]),
                    at->slope[k].z, inverse[2]);
  return determinant;
}

#endif
