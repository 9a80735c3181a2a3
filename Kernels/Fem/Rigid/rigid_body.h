/* The six rigid-body modes of a set of nodes, and which of them some constrained unknowns leave
 * free. */
#ifndef ARETE_RIGID_BODY_H
#define ARETE_RIGID_BODY_H

#include "Fem/space.h"

/* Three translations, then three rotations about the body's centre, with its reach as the unit of
 * length.
 */
typedef struct rigid_mode {
  double at[6];
} rigid_mode;

typedef struct body {
  vec3 centre;
  double nodes, reach, load_size;
  rigid_mode constrained[6],
      mass[6];           /* the products of the six over the constrained unknowns, and over all */
  rigid_mode sliding[6]; /* and over the nodes with a slant */
  rigid_mode free[6];    /* orthonormal over all unknowns */
  int free_count, free_translations; /* the translations come first */
  int32_t assembly;                  /* of a part */
  int64_t pin;                       /* the best unknown so far to hold the next free mode at */
  double pin_score;
  rigid_mode sum; /* of a field times each of the six */
} body;

static inline double dot6(rigid_mode a, rigid_mode b) {
  double sum = 0;
  for (int i = 0; i < 6; i++)
    sum += a.at[i] * b.at[i];
  return sum;
}

static inline void add_scaled6(rigid_mode *sum, double factor, rigid_mode term) {
  for (int i = 0; i < 6; i++)
    sum->at[i] += factor * term.at[i];
}

static inline double product(const rigid_mode matrix[6], rigid_mode a, rigid_mode b) {
  double sum = 0;
  for (int i = 0; i < 6; i++)
    sum += a.at[i] * dot6(matrix[i], b);
  return sum;
}

static inline vec3 position_of(const fem_space *space, int64_t node) {
  return space->methods->position(space, (int32_t)node);
}

static inline vec3 arm_of(const fem_space *space, const body *own, int64_t node) {
  return scale3(1 / own->reach, sub3(position_of(space, node), own->centre));
}

/* How far each of the six moves a node with that arm along an axis. */
static inline rigid_mode row_at(vec3 arm, int axis) {
  const int next = (axis + 1) % 3, last = (axis + 2) % 3;
  rigid_mode row = {{0}};
  row.at[axis] = 1;
  row.at[3 + next] = arm.at[last];
  row.at[3 + last] = -arm.at[next];
  return row;
}

static inline rigid_mode row_along(vec3 arm, vec3 direction) {
  const vec3 turn = cross3(arm, direction);
  return (rigid_mode){{direction.x, direction.y, direction.z, turn.x, turn.y, turn.z}};
}

static inline rigid_mode row_of(const fem_space *space, const body *own, int64_t unknown) {
  const int64_t node = node_of_unknown(space, unknown);
  return row_at(arm_of(space, own, node), (int)(unknown - space->components * node));
}

/* How far a mode moves a node with that arm. */
static inline vec3 motion_at(const rigid_mode *mode, vec3 arm) {
  return add3(from_doubles(mode->at), cross3(from_doubles(mode->at + 3), arm));
}

static inline void add_square(rigid_mode matrix[6], double weight, rigid_mode row) {
  for (int i = 0; i < 6; i++)
    if (row.at[i] != 0)
      add_scaled6(&matrix[i], weight * row.at[i], row);
}

/* Gram-Schmidt over the constrained unknowns: what it leaves without any length there is free. So
 * is what leaves sliding faces by less than half a degree, since their normals are no truer. */
static inline void find_free(body *own, int components) {
  rigid_mode constrained[6];
  for (int i = 0, constrained_count = 0; i < 6; i++) {
    if (components == 2 && i >= 2 && i < 5)
      continue;
    rigid_mode rest = {{0}};
    rest.at[i] = 1;
    for (int k = 0; k < constrained_count; k++)
      add_scaled6(&rest, -product(own->constrained, constrained[k], rest), constrained[k]);
    const double length2 = product(own->constrained, rest, rest);
    if (length2 <= 1e-11 * (own->constrained[0].at[0] + own->constrained[1].at[1] +
                            own->constrained[2].at[2]) +
                       1e-4 * product(own->sliding, rest, rest)) {
      own->free[own->free_count++] = rest;
      own->free_translations += i < 3;
      continue;
    }
    constrained[constrained_count] = (rigid_mode){{0}};
    add_scaled6(&constrained[constrained_count++], 1 / sqrt(length2), rest);
  }
}

/* Turns the body's `sum` of a field into that field's part along its first free modes. */
static inline void keep_free_part(body *own, int count) {
  const rigid_mode moments = own->sum;
  own->sum = (rigid_mode){{0}};
  for (int i = 0; i < count; i++)
    add_scaled6(&own->sum, dot6(own->free[i], moments), own->free[i]);
}

static inline void orthonormalise_free(body *own) {
  for (int i = 0; i < own->free_count; i++) {
    rigid_mode rest = own->free[i];
    for (int k = 0; k < i; k++)
      add_scaled6(&rest, -product(own->mass, own->free[k], rest), own->free[k]);
    own->free[i] = (rigid_mode){{0}};
    add_scaled6(&own->free[i], 1 / sqrt(product(own->mass, rest, rest)), rest);
  }
}

#endif
