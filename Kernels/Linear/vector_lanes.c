/* Streaming loops, left to the compiler's vectoriser. */
#include "Linear/vector_job.h"

#include <string.h>

#define EACH(i) PRAGMA(omp simd) for (int64_t i = first; i < end; i++)
#define SUM_EACH(i, sum) \
  PRAGMA(omp simd simdlen(16) reduction(+ : sum)) for (int64_t i = first; i < end; i++)

static void noise(float *y, int64_t first, int64_t end) {
  EACH (i) {
    uint32_t hash = (uint32_t)i * 0x9e3779b1U + 0x7f4a7c15U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    y[i] = (float)(int32_t)(hash ^ hash >> 16) * 0x1p-31F;
  }
}

static void combine(const vector_job *job, int64_t first, int64_t end) {
  if (job->operand[0].precision == DOUBLE) {
    const double a = job->a, b = job->b, *x = job->operand[0].data;
    double *y = job->operand[1].data;
    EACH (i) {
      y[i] = a * x[i] + b * y[i];
    }
  } else {
    const float a = (float)job->a, b = (float)job->b, *x = job->operand[0].data;
    float *y = job->operand[1].data;
    EACH (i) {
      y[i] = a * x[i] + b * y[i];
    }
  }
}

static void multiply(const float *a, const float *b, float *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = a[i] * b[i];
  }
}

static void narrow(double scale, const double *x, float *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = (float)(scale * x[i]);
  }
}

static void widen(const float *x, double *y, int64_t first, int64_t end) {
  EACH (i) {
    y[i] = x[i];
  }
}

static double dot(vector a, vector b, int64_t first, int64_t end) {
  const double *wide_a = a.data, *wide_b = b.data;
  const float *narrow_a = a.data, *narrow_b = b.data;
  double sum = 0;
  if (b.precision == DOUBLE) {
    SUM_EACH (i, sum) {
      sum += wide_a[i] * wide_b[i];
    }
  } else if (a.precision == DOUBLE) {
    SUM_EACH (i, sum) {
      sum += wide_a[i] * (double)narrow_b[i];
    }
  } else {
    SUM_EACH (i, sum) {
      sum += (double)narrow_a[i] * (double)narrow_b[i];
    }
  }
  return sum;
}

static double advance_block(const vector_job *job, int64_t first, int64_t end) {
  double *x = job->operand[0].data, *r = job->operand[1].data;
  const double *p = job->operand[2].data, *q = job->operand[3].data, step = job->a, scale = job->b;
  float *narrowed = job->operand[4].data;
  double sum = 0;
  SUM_EACH (i, sum) {
    const double residual = r[i] - step * q[i];
    x[i] += step * p[i];
    r[i] = residual;
    narrowed[i] = (float)(scale * residual);
    sum += residual * residual;
  }
  return sum;
}

static void redirect(const float *z, double keep, double *p, int64_t first, int64_t end) {
  EACH (i) {
    p[i] = (double)z[i] + keep * p[i];
  }
}

static void turn(const vector_job *job, int64_t first, int64_t end) {
  const double *r = job->operand[0].data, *q = job->operand[1].data, share = job->a, keep = job->b,
               scale = job->c;
  double *p = job->operand[2].data;
  float *narrowed = job->operand[3].data;
  EACH (i) {
    p[i] = r[i] + keep * p[i] - share * q[i];
    narrowed[i] = (float)(scale * p[i]);
  }
}

static void relax(const vector_job *job, int64_t first, int64_t end) {
  float *x = job->operand[0].data, *update = job->operand[1].data;
  const float *b = job->operand[2].data, *product = job->operand[3].data;
  const float *inverse_diagonal = job->operand[4].data, keep = (float)job->a, gain = (float)job->b;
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

double ISA_NAME(run_vector_block)(const vector_job *job, int64_t first, int64_t end) {
  const vector *v = job->operand;
  const size_t bytes = v[0].precision == SINGLE ? sizeof(float) : sizeof(double);
  switch (job->operation) {
  case ZERO:
    memset((char *)v[0].data + (size_t)first * bytes, 0, (size_t)(end - first) * bytes);
    break;
  case NOISE: noise(v[0].data, first, end); break;
  case COMBINE: combine(job, first, end); break;
  case MULTIPLY: multiply(v[0].data, v[1].data, v[2].data, first, end); break;
  case NARROW: narrow(job->a, v[0].data, v[1].data, first, end); break;
  case WIDEN: widen(v[0].data, v[1].data, first, end); break;
  case DOT: return dot(v[0], v[1], first, end);
  case ADVANCE: return advance_block(job, first, end);
  case REDIRECT: redirect(v[0].data, job->a, v[1].data, first, end); break;
  case TURN: turn(job, first, end); break;
  case RELAX: relax(job, first, end); break;
  }
  return 0;
}
