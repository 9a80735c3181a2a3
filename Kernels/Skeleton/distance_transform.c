#include "Skeleton/distance_transform.h"
#include "Core/memory.h"

/* Lines across the rows are taken this many at a time, so that each cache line is read once. */
enum { BUNDLE = 16 };

typedef struct parabola {
  double height; /* its value at 0 */
  double from;   /* where it becomes the lowest */
  int32_t apex, label;
  float least;
} parabola;

static void transform_run(float *squared, int32_t *labels, int32_t first, int32_t end, double step2,
                          parabola *hull) {
  int32_t top = -1;
  for (int32_t q = first; q < end; q++) {
    if (isinf(squared[q]))
      continue;
    const double height = squared[q] + step2 * q * q;
    while (top > 0 &&
           height - hull[top].height <= 2 * step2 * (q - hull[top].apex) * hull[top].from)
      top--;
    const double from =
        top < 0 ? -INFINITY : (height - hull[top].height) / (2 * step2 * (q - hull[top].apex));
    hull[++top] = (parabola){height, from, q, labels ? labels[q] : 0, squared[q]};
  }
  for (int32_t q = end - 1; top >= 0 && q >= first; q--) {
    while (hull[top].from >= q)
      top--;
    squared[q] = (float)(hull[top].least + step2 * (q - hull[top].apex) * (q - hull[top].apex));
    if (labels)
      labels[q] = hull[top].label;
  }
}

/* A site hides all that lies behind it, so each run between two sites is a problem of its own. */
static void transform_line(float *squared, int32_t *labels, int32_t length, double step2,
                           parabola *hull) {
  for (int32_t start = 0, end = 0; start < length; start = end + 1) {
    for (end = start; end < length && squared[end] > 0;)
      end++;
    if (end > start)
      transform_run(squared, labels, start > 0 ? start - 1 : 0, end < length ? end + 1 : end, step2,
                    hull);
  }
}

typedef struct line_buffers {
  float *squared;
  int32_t *labels;
  parabola *hull;
} line_buffers;

static void transform_bundle(float *squared, int32_t *labels, int64_t stride, int32_t length,
                             int64_t lines, double step2, line_buffers own) {
  const int64_t pitch = length | 1;
  for (int64_t q = 0; q < length; q++)
    for (int64_t line = 0; line < lines; line++)
      own.squared[line * pitch + q] = squared[q * stride + line];
  for (int64_t q = 0; labels && q < length; q++)
    for (int64_t line = 0; line < lines; line++)
      own.labels[line * pitch + q] = labels[q * stride + line];
  for (int64_t line = 0; line < lines; line++)
    transform_line(own.squared + line * pitch, labels ? own.labels + line * pitch : NULL, length,
                   step2, own.hull);
  for (int64_t q = 0; q < length; q++)
    for (int64_t line = 0; line < lines; line++)
      squared[q * stride + line] = own.squared[line * pitch + q];
  for (int64_t q = 0; labels && q < length; q++)
    for (int64_t line = 0; line < lines; line++)
      labels[q * stride + line] = own.labels[line * pitch + q];
}

bool distance_transform(context *ctx, const int64_t size[3], vec3 spacing, float *squared,
                        int32_t *labels) {
  const int64_t longest = max64(size[0], max64(size[1], size[2])) + 1,
                total = size[0] * size[1] * size[2];
  const line_buffers all = {NEW(ctx, float, ctx->threads *longest *BUNDLE),
                            NEW(ctx, int32_t, ctx->threads * longest * BUNDLE),
                            NEW(ctx, parabola, ctx->threads * longest)};
  int64_t stride = 1;
  for (int axis = 0; axis < 3 && total > 0 && keep_going(ctx, axis / 3.0); stride *= size[axis++]) {
    const int64_t bundles = divide_up(stride, BUNDLE),
                  jobs = size[axis] > 1 ? total / (stride * size[axis]) * bundles : 0;
    const double step2 = spacing.at[axis] * spacing.at[axis];
#pragma omp parallel for num_threads(ctx->threads) schedule(dynamic, 64)
    for (int64_t job = 0; job < jobs; job++) {
      const int64_t column = job % bundles * BUNDLE,
                    first = job / bundles * stride * size[axis] + column;
      const int64_t own = omp_get_thread_num() * longest;
      if (stride == 1)
        transform_line(squared + first, labels ? labels + first : NULL, (int32_t)size[axis], step2,
                       all.hull + own);
      else
        transform_bundle(
            squared + first, labels ? labels + first : NULL, stride, (int32_t)size[axis],
            min64(BUNDLE, stride - column), step2,
            (line_buffers){all.squared + own * BUNDLE, all.labels + own * BUNDLE, all.hull + own});
    }
  }
  release(ctx, all.squared);
  release(ctx, all.labels);
  release(ctx, all.hull);
  return !failed(ctx);
}
