/* Streaming loops, left to the compiler's vectoriser. `scalar` is the job's inner precision. */
#include "Core/wide.h"
#include "Linear/vector_job.h"

#define EACH(i) PRAGMA(omp simd) for (int64_t i = first; i < end; i++)
#define SUM_EACH(i, sum) \
  PRAGMA(omp simd simdlen(16) reduction(+ : sum)) for (int64_t i = first; i < end; i++)

static void noise(scalar *y, int64_t first, int64_t end) {
  EACH (i) {
    uint32_t hash = (uint32_t)i * 0x9e3779b1U + 0x7f4a7c15U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    y[i] = (scalar)(int32_t)(hash ^ hash >> 16) * 0x1p-31F;
  }
}

static void combine(scalar a, const scalar *x, scalar b, scalar *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = a * x[i] + b * y[i];
  }
}

static void multiply(const scalar *a, const scalar *b, scalar *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = a[i] * b[i];
  }
}

static void narrow(double scale, const double *x, scalar *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = (scalar)(scale * x[i]);
  }
}

static void widen(const scalar *x, double *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = x[i];
  }
}

static double dot(vector a, const scalar *b, int64_t first, int64_t end) {
  const double *wide_a = a.data;
  const float *narrow_a = a.data;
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

static double advance_block(const vector_job *job, int64_t first, int64_t end) {
  double *x = job->operand[1].data, *r = job->operand[2].data;
  const double *p = job->operand[3].data, *q = job->operand[4].data, step = job->a, scale = job->b;
  scalar *narrowed = job->operand[0].data;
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

static void redirect(const scalar *z, double keep, double *p, int64_t first, int64_t end) {
  EACH (i) {
    p[i] = (double)z[i] + keep * p[i];
  }
}

static void turn(const vector_job *job, int64_t first, int64_t end) {
  const double *r = job->operand[1].data, *q = job->operand[2].data, share = job->a, keep = job->b,
               scale = job->c;
  double *p = job->operand[3].data;
  scalar *narrowed = job->operand[0].data;
  EACH (i) {
    p[i] = r[i] + keep * p[i] - share * q[i];
    narrowed[i] = (scalar)(scale * p[i]);
  }
}

static void relax(const vector_job *job, int64_t first, int64_t end) {
  scalar *x = job->operand[0].data, *update = job->operand[1].data;
  const scalar *b = job->operand[2].data, *product = job->operand[3].data,
               *inverse_diagonal = job->operand[4].data;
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

double PRECISION_NAME(run_vector_block)(const vector_job *job, int64_t first, int64_t end) {
  const vector *v = job->operand;
  switch (job->operation) {
  case ZERO: memset((scalar *)v[0].data + first, 0, (size_t)(end - first) * sizeof(scalar)); break;
  case NOISE: noise(v[0].data, first, end); break;
  case COMBINE: combine((scalar)job->a, v[0].data, (scalar)job->b, v[1].data, first, end); break;
  case MULTIPLY: multiply(v[0].data, v[1].data, v[2].data, first, end); break;
  case NARROW: narrow(job->a, v[1].data, v[0].data, first, end); break;
  case WIDEN: widen(v[0].data, v[1].data, first, end); break;
  case DOT: return dot(v[1], v[0].data, first, end);
  case ADVANCE: return advance_block(job, first, end);
  case REDIRECT: redirect(v[0].data, job->a, v[1].data, first, end); break;
  case TURN: turn(job, first, end); break;
  case RELAX: relax(job, first, end); break;
  }
  return 0;
}
