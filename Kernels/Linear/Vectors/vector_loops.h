/* Streaming loops, left to the compiler's vectoriser. `scalar` is the job's inner precision. On the
 * device each thread runs them for one entry. */
#include "Core/Simd/wide.h"
#include "Linear/Vectors/vector_job.h"

#ifdef __cplusplus
#define EACH(i) for (int64_t i = first; i < end; i++)
#define SUM_EACH(i, sum) EACH (i)
#else
#define EACH(i) PRAGMA(omp simd) for (int64_t i = first; i < end; i++)
#define SUM_EACH(i, sum) \
  PRAGMA(omp simd simdlen(16) reduction(+ : sum)) for (int64_t i = first; i < end; i++)
#endif
#define INNER(k) ((scalar *)job->operand[k].data)
#define OUTER(k) ((double *)job->operand[k].data)

INLINE void noise(scalar *y, uint32_t seed, int64_t first, int64_t end) {
  EACH (i) {
    uint32_t hash = ((uint32_t)i * 0x9e3779b1U + 0x7f4a7c15U) ^ seed;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    y[i] = (scalar)(int32_t)(hash ^ hash >> 16) * 0x1p-31F;
  }
}

INLINE double dot(vector a, const scalar *b, int64_t first, int64_t end) {
  const double *wide_a = (const double *)a.data;
  const float *narrow_a = (const float *)a.data;
  double sum = 0;
  if (a.precision == DOUBLE) {
    SUM_EACH (i, sum) {
      sum += wide_a[i] * (double)b[i];
    }
  } else {
    SUM_EACH (i, sum) {
      sum += (double)narrow_a[i] * (double)b[i];
    }
  }
  return sum;
}

INLINE double advance_block(const vector_job *job, int64_t first, int64_t end) {
  double *x = OUTER(1), *r = OUTER(2);
  const double *p = OUTER(3), *q = OUTER(4), step = job->a, scale = job->b;
  scalar *narrowed = INNER(0);
  double sum = 0;
  SUM_EACH (i, sum) {
    const double residual = r[i] - step * q[i];
    x[i] += step * p[i];
    r[i] = residual;
    narrowed[i] = (scalar)(scale * residual);
    sum += residual * residual;
  }
  return sum;
}

INLINE void bicgstab_direction_block(const vector_job *job, int64_t first, int64_t end) {
  const double *r = OUTER(1), *q = OUTER(2), share = job->a, keep = job->b, scale = job->c;
  double *p = OUTER(3);
  scalar *narrowed = INNER(0);
  EACH (i) {
    p[i] = r[i] + keep * p[i] - share * q[i];
    narrowed[i] = (scalar)(scale * p[i]);
  }
}

INLINE void relax(const vector_job *job, int64_t first, int64_t end) {
  scalar *x = INNER(0), *update = INNER(1);
  const scalar *b = INNER(2), *product = INNER(3), *inverse_diagonal = INNER(4);
  const scalar keep = (scalar)job->a, gain = (scalar)job->b;
  if (!product) {
    EACH (i) {
      x[i] = update[i] = gain * inverse_diagonal[i] * b[i];
    }
    return;
  }
  EACH (i) {
    update[i] = keep * update[i] + gain * inverse_diagonal[i] * (b[i] - product[i]);
    x[i] += update[i];
  }
}

INLINE double run_entries(const vector_job *job, int64_t first, int64_t end) {
  const double a = job->a, b = job->b;
  scalar *x = INNER(0), *y = INNER(1), *z = INNER(2);
  double *wide = OUTER(1);
  switch (job->operation) {
  case ZERO:
    EACH (i)
      x[i] = 0;
    break;
  case NOISE: noise(x, (uint32_t)a, first, end); break;
  case COMBINE:
    EACH (i)
      y[i] = (scalar)a * x[i] + (scalar)b * y[i];
    break;
  case MULTIPLY:
    EACH (i)
      z[i] = x[i] * y[i];
    break;
  case NARROW:
    EACH (i)
      x[i] = (scalar)(a * wide[i]);
    break;
  case WIDEN:
    EACH (i)
      wide[i] = x[i];
    break;
  case DOT: return dot(job->operand[1], x, first, end);
  case ADVANCE: return advance_block(job, first, end);
  case CG_DIRECTION:
    EACH (i)
      wide[i] = (double)x[i] + a * wide[i];
    break;
  case BICGSTAB_DIRECTION: bicgstab_direction_block(job, first, end); break;
  case RELAX: relax(job, first, end); break;
  }
  return 0;
}

#ifndef __cplusplus
double PRECISION_NAME(run_vector_block)(const vector_job *job, int64_t first, int64_t end) {
  return run_entries(job, first, end);
}
#endif
