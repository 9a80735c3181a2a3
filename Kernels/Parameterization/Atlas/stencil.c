#include "Parameterization/Atlas/stencil.h"

static void drop_interval(stencil_row *row, int i) {
  row->count--;
  for (; i < row->count; i++) {
    row->taken[i] = row->taken[i + 1];
    row->winding[i] = row->winding[i + 1];
  }
}

static void join_with_next(stencil_row *row, int i) {
  row->taken[i].end = (float)greater(row->taken[i].end, row->taken[i + 1].end);
  row->winding[i] += row->winding[i + 1];
  drop_interval(row, i + 1);
}

/* A row with too many loses its narrowest gap. */
static void add_interval(stencil_row *row, interval added, int winding) {
  int i = 0;
  while (i < row->count && row->taken[i].end < added.start)
    i++;
  if (i < row->count && row->taken[i].start <= added.end) {
    row->taken[i] = (interval){(float)lesser(row->taken[i].start, added.start),
                               (float)greater(row->taken[i].end, added.end)};
    row->winding[i] += winding;
    while (i + 1 < row->count && row->taken[i + 1].start <= row->taken[i].end)
      join_with_next(row, i);
    return;
  }
  for (int k = row->count++; k > i; k--) {
    row->taken[k] = row->taken[k - 1];
    row->winding[k] = row->winding[k - 1];
  }
  row->taken[i] = added;
  row->winding[i] = winding;
  if (row->count <= MOST_INTERVALS)
    return;
  int narrowest = 0;
  for (int k = 1; k + 1 < row->count; k++)
    if (row->taken[k + 1].start - row->taken[k].end <
        row->taken[narrowest + 1].start - row->taken[narrowest].end)
      narrowest = k;
  join_with_next(row, narrowest);
}

/* How far right of a rising edge its margin reaches within a row: at the height nearest to its
 * rightmost end, on one of the two round caps or on the straight part between them. */
static inline double reach_right(uv_pair a, uv_pair b, double slope, double lift, double shift,
                                 double margin, double row) {
  const double v = lesser(greater(b.u > a.u ? b.v : a.v, row), row + 1);
  if (v > a.v - lift && v < b.v - lift)
    return a.u + slope * (v - a.v) + shift;
  const uv_pair end = v <= a.v - lift ? a : b;
  return end.u + sqrt(greater(margin * margin - (v - end.v) * (v - end.v), 0));
}

static void draw_edge(stencil *self, uv_pair from, uv_pair to, double margin) {
  const bool rises = to.v > from.v;
  const uv_pair a = rises ? from : to, b = rises ? to : from, along = unit2(sub2(b, a));
  const bool level = along.v < 1e-6;
  const double slope = level ? 0 : along.u / along.v, shift = level ? 0 : margin / along.v,
               lift = margin * along.u;
  const int64_t end = min64((int64_t)(b.v + margin) + 1, self->rows.count);
  for (int64_t row = (int64_t)greater(a.v - margin, 0); row < end; row++) {
    const double v = (double)row;
    const double right = level ? greater(a.u, b.u) + margin
                               : reach_right(a, b, slope, lift, shift, margin, v),
                 left = level ? lesser(a.u, b.u) - margin
                              : -reach_right((uv_pair){-a.u, a.v}, (uv_pair){-b.u, b.v}, -slope,
                                             -lift, shift, margin, v);
    add_interval((stencil_row *)self->rows.items + row, (interval){(float)left, (float)right},
                 a.v <= v + 0.5 && v + 0.5 < b.v ? 2 * rises - 1 : 0);
  }
}

bool draw_stencil(context *ctx, const silhouette *shape, plane_motion motion, double margin,
                  int32_t height, stencil *self) {
  *self = (stencil){{self->rows.items, 0, self->rows.capacity}, .motion = motion};
  stencil_row *rows = APPEND(ctx, &self->rows, stencil_row, height);
  if (!rows)
    return false;
  for (int32_t row = 0; row < height; row++)
    rows[row].count = 0;
  for (const segment2 *edge = shape->border; edge < shape->border + shape->count; edge++)
    draw_edge(self, move2(motion, edge->from), move2(motion, edge->to), margin);
  double area = 1e-30;
  for (int32_t row = 0; row < height; row++) {
    stencil_row *own = &rows[row];
    for (int i = 0; i < own->count; i++) {
      while (own->winding[i] != 0 && i + 1 < own->count)
        join_with_next(own, i);
      const float length = own->taken[i].end - own->taken[i].start;
      area += length;
      self->centre_height += (row + 0.5) * length;
      self->width = greater(self->width, own->taken[i].end);
      self->widest_row = length > self->widest ? row : self->widest_row;
      self->widest = (float)greater(self->widest, length);
    }
  }
  self->centre_height /= area;
  return true;
}
