/* The six rigid motions of a set of nodes, and which of them some held unknowns leave free. */
#ifndef ARETE_RIGID_BODY_H
#define ARETE_RIGID_BODY_H

#include "Elasticity/solid_model.h"

/* Three slides, then three turns about the body's centre, with its reach as the unit of length. */
typedef struct motion {
  double at[6];
} motion;

typedef struct body {
  vec3 centre;
  double nodes, reach, load_size;
  motion held[6], mass[6];     /* the products of the six over the held unknowns, and over all */
  motion free[6];              /* orthonormal over all unknowns */
  int free_count, free_slides; /* the slides come first */
  int32_t assembly;            /* of a part */
  int64_t pin;                 /* the best unknown so far to hold the next free motion at */
  double pin_score;
  motion sum; /* of a field times each of the six */
} body;

static inline double dot6(motion a, motion b) {
  double sum = 0;
  for (int i = 0; i < 6; i++)
    sum += a.at[i] * b.at[i];
  return sum;
}

static inline void add_scaled6(motion *sum, double factor, motion term) {
  for (int i = 0; i < 6; i++)
    sum->at[i] += factor * term.at[i];
}

static inline double product(const motion matrix[6], motion a, motion b) {
  double sum = 0;
  for (int i = 0; i < 6; i++)
    sum += a.at[i] * dot6(matrix[i], b);
  return sum;
}

static inline vec3 position_of(const solid_model *model, int64_t node) {
  return model->methods->position(model, (int32_t)node);
}

/* How far each of the six moves an unknown. */
static inline motion row_of(const solid_model *model, const body *own, int64_t unknown) {
  const int64_t node = model->width == 3 ? unknown / 3 : unknown / 2;
  const vec3 arm = scale3(1 / own->reach, sub3(position_of(model, node), own->centre));
  const int axis = (int)(unknown - model->width * node), next = (axis + 1) % 3,
            last = (axis + 2) % 3;
  motion row = {{0}};
  row.at[axis] = 1;
  row.at[3 + next] = arm.at[last];
  row.at[3 + last] = -arm.at[next];
  return row;
}

static inline void add_square(motion matrix[6], motion row) {
  for (int i = 0; i < 6; i++)
    if (row.at[i] != 0)
      add_scaled6(&matrix[i], row.at[i], row);
}

/* Gram-Schmidt over the held unknowns: what it leaves without any length there is free. */
static inline void find_free(body *own, int width) {
  motion held[6];
  for (int i = 0, held_count = 0; i < 6; i++) {
    if (width == 2 && i >= 2 && i < 5)
      continue;
    motion rest = {{0}};
    rest.at[i] = 1;
    for (int k = 0; k < held_count; k++)
      add_scaled6(&rest, -product(own->held, held[k], rest), held[k]);
    const double length2 = product(own->held, rest, rest);
    if (length2 <= 1e-11 * (own->held[0].at[0] + own->held[1].at[1] + own->held[2].at[2])) {
      own->free[own->free_count++] = rest;
      own->free_slides += i < 3;
      continue;
    }
    held[held_count] = (motion){{0}};
    add_scaled6(&held[held_count++], 1 / sqrt(length2), rest);
  }
}

static inline void orthonormalise_free(body *own) {
  for (int i = 0; i < own->free_count; i++) {
    motion rest = own->free[i];
    for (int k = 0; k < i; k++)
      add_scaled6(&rest, -product(own->mass, own->free[k], rest), own->free[k]);
    own->free[i] = (motion){{0}};
    add_scaled6(&own->free[i], 1 / sqrt(product(own->mass, rest, rest)), rest);
  }
}

#endif
