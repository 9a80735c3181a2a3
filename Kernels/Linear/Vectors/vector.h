/* The vector operations that the solvers are written over. Vectors and numbers are handles: a
 * solver looks into neither, except through read_number, which is where a device makes the host
 * wait. The inner precision is a preconditioner's: float, unless double is asked for. */
#ifndef ARETE_VECTOR_H
#define ARETE_VECTOR_H

#include "Core/Simd/precision.h"
#include "Parallel/Device/choice.h"

typedef struct vector {
  void *data;
  int64_t size; /* operations touch no entry past it */
  enum precision precision;
  device_block *device; /* in place of the data */
} vector;

/* The result of a reduction, with room for its partial sums. */
typedef struct number {
  double *slots;
  device_block *device; /* in their place */
  struct halo *halo;    /* for a sum over all ranks */
} number;

/* y = A x, for a matrix, a transfer between levels or a preconditioner. */
typedef struct linear_map {
  void (*apply)(context *ctx, const void *self, vector x, vector y);
  const void *self;
} linear_map;

static inline void apply_map(context *ctx, linear_map map, vector x, vector y) {
  if (!failed(ctx))
    map.apply(ctx, map.self, x, y);
}

/* Zeroed, and padded by MAXIMUM_LANES entries. Test failed(ctx) before use. */
vector new_vector(context *ctx, int64_t size, precision kind);
vector new_vector_on(context *ctx, bool on_device, int64_t size, precision kind);
/* For the sums over vectors like this one. */
number new_number(context *ctx, vector like, struct halo *shared);
void release_vectors(context *ctx, const vector *all, size_t count);
#define RELEASE_VECTORS(ctx, ...)                     \
  release_vectors(ctx, (const vector[]){__VA_ARGS__}, \
                  sizeof((const vector[]){__VA_ARGS__}) / sizeof(vector))
static inline void release_vector(context *ctx, vector self) { release_vectors(ctx, &self, 1); }
void release_number(context *ctx, number self);
double read_number(context *ctx, number self);
static inline bool has_entries(vector self) { return self.data || self.device; }

/* For set-up on the host. */
static inline double read_entry(vector self, int64_t i) {
  return self.precision == SINGLE ? ((const float *)self.data)[i] : ((const double *)self.data)[i];
}
static inline void write_entry(vector self, int64_t i, double value) {
  if (self.precision == SINGLE)
    ((float *)self.data)[i] = (float)value;
  else
    ((double *)self.data)[i] = value;
}

void vector_zero(context *ctx, vector y);
/* Repeatable noise in [-1, 1]. */
void vector_noise(context *ctx, uint32_t seed, vector y);
/* Double y = x, whatever y constrained. */
void vector_copy(context *ctx, vector x, vector y);
/* y = a x + b y, both of one precision. */
void vector_combine(context *ctx, double a, vector x, double b, vector y);
/* y = a * b, entry by entry, all of one precision. */
void vector_multiply(context *ctx, vector a, vector b, vector y);
/* Inner y = scale * double x. */
void vector_narrow(context *ctx, double scale, vector x, vector y);
/* a must be at least as precise as b. */
void vector_dot(context *ctx, vector a, vector b, number result);
static inline double read_dot(context *ctx, number sum, vector a, vector b) {
  vector_dot(ctx, a, b, sum);
  return read_number(ctx, sum);
}

/* With s = above / below: x += s p, r -= s q, narrow = scale * r, norm2 = r . r.
 * No step is taken from norm2 <= goal2, nor one that is not finite or, if so asked, not positive.
 */
typedef struct advance {
  number above, below, norm2;
  vector x, r, p, q, narrow;
  double scale, goal2;
  bool only_forward;
} advance;
void vector_advance(context *ctx, const advance *step);
/* Double p = inner z + factor (above / below) p. */
void update_cg_direction(context *ctx, vector z, double factor, number above, number below,
                         vector p);

/* p = r + (above / below) ((keep_above / keep_below) p - q), narrow = scale * p */
typedef struct bicgstab_direction {
  number above, below, keep_above, keep_below;
  vector r, q, p, narrow;
  double scale;
} bicgstab_direction;
void update_bicgstab_direction(context *ctx, const bicgstab_direction *step);

/* Inner: update = keep * update + gain * inverse_diagonal * (b - product), x += update.
 * A product without entries stands for x = 0, and then x is not read. */
typedef struct relaxation {
  vector x, update, b, product, inverse_diagonal;
  double keep, gain;
} relaxation;
void vector_relax(context *ctx, const relaxation *step);

#endif
