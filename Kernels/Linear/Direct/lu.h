/* Dense LU factorization with partial pivoting. */
#ifndef ARETE_LU_H
#define ARETE_LU_H

#include "Linear/Matrices/block_csr.h"

/* A panel's interchanges are not carried into the panels before it. */
enum { LU_PANEL = 96, LU_TILE = 8 };

typedef struct dense_lu {
  int64_t size, padded; /* to whole tiles, with the identity */
  int64_t stride;       /* from one column to the next */
  double *values, *work;
  int32_t *pivot;
} dense_lu;

static inline double *lu_entry(const dense_lu *self, int64_t row, int64_t column) {
  return self->values + column * self->stride + row;
}

/* The entries start as zeros. */
bool create_lu(context *ctx, int64_t size, dense_lu *self);
/* Refuses a matrix that is singular within rounding; the message ends with `advice`. */
bool factorize_lu(context *ctx, dense_lu *self, const char *advice);
/* Both steps. An unknown with a zero on the diagonal is constrained. */
bool factorize_blocks_lu(context *ctx, const block_csr *a, dense_lu *self, const char *advice);
linear_map lu_solver(const dense_lu *self);
void release_lu(context *ctx, dense_lu *self);

/* Factorizes the panel that begins at `first`, and packs its part below the diagonal block. */
typedef void lu_panel_function(const dense_lu *self, int64_t first, double *packed);
ISA_DECLARE(lu_panel_function, factorize_panel);
/* Applies that panel to a later one. */
typedef void lu_update_function(const dense_lu *self, int64_t first, const double *packed,
                                int64_t later);
ISA_DECLARE(lu_update_function, update_panel);
typedef void lu_substitute_function(const dense_lu *self, double *x);
ISA_DECLARE(lu_substitute_function, substitute_lu);

#endif
