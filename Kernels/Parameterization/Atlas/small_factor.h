/* A = L D L^T of a small patch's Laplacian, on one thread: row by row (Davis, 2005), in the order
 * of a nested dissection by coordinates. */
#ifndef ARETE_SMALL_FACTOR_H
#define ARETE_SMALL_FACTOR_H

#include "Core/vec3.h"
#include "Linear/Matrices/csr.h"
#include "Parameterization/Atlas/plane.h"

typedef struct small_factor {
  int32_t size;
  int32_t *order, *rank, *parent; /* the rows as eliminated, its inverse, and the tree */
  int64_t *start;                 /* of each column of L */
  int32_t *row;
  double *value, *inverse_pivot;
  uv_pair *work;
  double operations;
} small_factor;

bool plan_factor(context *ctx, const csr *a, const vec3 *position, small_factor *self);
/* May be repeated for other values. */
bool compute_factor(context *ctx, const csr *a, small_factor *self);
void solve_by_factor(const small_factor *self, const uv_pair *load, uv_pair *solution);
void release_factor(context *ctx, small_factor *self);

#endif
