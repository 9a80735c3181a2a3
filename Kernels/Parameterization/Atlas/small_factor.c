#include "Parameterization/Atlas/small_factor.h"
#include "Core/memory.h"

enum { LEAF_ROWS = 6, MOST_DEPTH = 40 };

/* Moves the rows with the mark to the front, and returns how many. */
static int32_t gather_marked(int32_t *rows, int32_t count, const int32_t *mark, int32_t wanted) {
  int32_t found = 0;
  for (int32_t i = 0; i < count; i++)
    if (mark[rows[i]] == wanted) {
      const int32_t moved = rows[i];
      rows[i] = rows[found];
      rows[found++] = moved;
    }
  return found;
}

/* Marks are 1 and 2 on the two sides, and 0 elsewhere and afterwards. */
static void dissect(const csr *a, const vec3 *position, int32_t *rows, int32_t count, int depth,
                    int32_t *mark) {
  if (count <= LEAF_ROWS || depth == MOST_DEPTH)
    return;
  vec3 mean = {0}, spread = {0};
  for (int32_t i = 0; i < count; i++) {
    const vec3 p = sub3(position[rows[i]], position[rows[0]]);
    mean = add3(mean, p);
    spread = add3(spread, make3(p.x * p.x, p.y * p.y, p.z * p.z));
  }
  mean = scale3(1.0 / count, mean);
  const int axis = largest_axis(
      add_scaled3(spread, -count, make3(mean.x * mean.x, mean.y * mean.y, mean.z * mean.z)));
  const double middle = position[rows[0]].at[axis] + mean.at[axis];
  for (int32_t i = 0; i < count; i++)
    mark[rows[i]] = position[rows[i]].at[axis] < middle ? 1 : 2;
  /* The centre of a fan separates as much as its whole rim. */
  for (int32_t i = 0; i < count; i++) {
    const int64_t first = a->start[rows[i]], end = a->start[rows[i] + 1];
    for (int64_t at = first + 1; at < end && mark[rows[i]] == 1; at++) {
      const int32_t other = a->column[at];
      if (mark[other] == 2)
        mark[a->start[other + 1] - a->start[other] > 2 * (end - first) ? other : rows[i]] = 0;
    }
  }
  const int32_t left = gather_marked(rows, count, mark, 1),
                right = gather_marked(rows + left, count - left, mark, 2);
  for (int32_t i = 0; i < left + right; i++)
    mark[rows[i]] = 0;
  dissect(a, position, rows, left, depth + 1, mark);
  dissect(a, position, rows + left, right, depth + 1, mark);
}

bool plan_factor(context *ctx, const csr *a, const vec3 *position, small_factor *self) {
  const int32_t size = a->rows;
  *self =
      (small_factor){size, NEW(ctx, int32_t, size), NEW(ctx, int32_t, size),
                     NEW_UNSET(ctx, int32_t, size), .start = NEW_ZEROED(ctx, int64_t, size + 1)};
  int32_t *mark = NEW_ZEROED(ctx, int32_t, size);
  if (failed(ctx))
    return false;
  for (int32_t i = 0; i < size; i++)
    self->order[i] = i;
  dissect(a, position, self->order, size, 0, mark);
  for (int32_t i = 0; i < size; i++)
    self->rank[self->order[i]] = i;
  for (int32_t k = 0; k < size; k++) {
    mark[k] = k;
    for (int64_t at = a->start[self->order[k]]; at < a->start[self->order[k] + 1]; at++)
      for (int32_t i = self->rank[a->column[at]]; i < k && mark[i] != k; i = self->parent[i]) {
        self->parent[i] = self->parent[i] < 0 ? k : self->parent[i];
        self->start[i + 1]++;
        mark[i] = k;
      }
  }
  for (int32_t k = 0; k < size; k++) {
    self->operations += (double)self->start[k + 1] * (double)self->start[k + 1] / 2;
    self->start[k + 1] += self->start[k];
  }
  release(ctx, mark);
  return true;
}

bool compute_factor(context *ctx, const csr *a, small_factor *self) {
  const int32_t size = self->size;
  if (!self->row) {
    self->row = NEW(ctx, int32_t, self->start[size]);
    self->value = NEW(ctx, double, self->start[size]);
    self->inverse_pivot = NEW(ctx, double, size);
    self->work = NEW(ctx, uv_pair, size);
  }
  int32_t *mark = NEW_ZEROED(ctx, int32_t, 3 * (int64_t)size);
  double *dense = NEW_ZEROED(ctx, double, size);
  if (failed(ctx))
    return false;
  int32_t *filled = mark + size, *pattern = filled + size;
  for (int32_t k = 0; k < size; k++) {
    int32_t top = size;
    mark[k] = k;
    for (int64_t at = a->start[self->order[k]]; at < a->start[self->order[k] + 1]; at++) {
      int32_t i = self->rank[a->column[at]], length = 0;
      if (i > k)
        continue;
      dense[i] += a->value[at];
      for (; mark[i] != k; i = self->parent[i])
        mark[pattern[length++] = i] = k;
      while (length > 0)
        pattern[--top] = pattern[--length];
    }
    const double least = 1e-14 * dense[k];
    double pivot = dense[k];
    dense[k] = 0;
    for (; top < size; top++) {
      const int32_t i = pattern[top];
      const int64_t end = self->start[i] + filled[i]++;
      const double own = dense[i];
      dense[i] = 0;
      for (int64_t at = self->start[i]; at < end; at++)
        dense[self->row[at]] -= self->value[at] * own;
      self->row[end] = k;
      self->value[end] = own * self->inverse_pivot[i];
      pivot -= self->value[end] * own;
    }
    self->inverse_pivot[k] = 1 / greater(pivot, least);
  }
  RELEASE(ctx, mark, dense);
  return true;
}

void solve_by_factor(const small_factor *self, const uv_pair *load, uv_pair *solution) {
  uv_pair *x = self->work;
  for (int32_t k = 0; k < self->size; k++)
    x[k] = load[self->order[k]];
  for (int32_t k = 0; k < self->size; k++) {
    const uv_pair own = x[k];
    for (int64_t at = self->start[k]; at < self->start[k + 1]; at++)
      x[self->row[at]] = add_scaled2(x[self->row[at]], -self->value[at], own);
  }
  for (int32_t k = self->size - 1; k >= 0; k--) {
    uv_pair own = scale2(self->inverse_pivot[k], x[k]);
    for (int64_t at = self->start[k]; at < self->start[k + 1]; at++)
      own = add_scaled2(own, -self->value[at], x[self->row[at]]);
    solution[self->order[k]] = x[k] = own;
  }
}

void release_factor(context *ctx, small_factor *self) {
  RELEASE(ctx, self->order, self->rank, self->parent, self->start, self->row, self->value,
          self->inverse_pivot, self->work);
  *self = (small_factor){0};
}
