/* Sizes the charts by their area, and stands their bounding boxes on shelves, tallest first. Lower
 * boxes are stacked within a shelf. */
#include "Parameterization/flatten.h"

/* Of the whole area, for each triangle: a smaller chart would vanish in float. */
static const double least_share = 1e-9;

typedef struct box {
  int32_t chart;
  uv_pair turn;        /* the cosine and the sine */
  uv_pair lower, size; /* of the turned outline */
  double area, mapped_area, scale;
  uv_pair corner; /* in the texture */
} box;

static uv_pair turned(const box *self, uv_pair p) {
  return (uv_pair){self->turn.u * p.u + self->turn.v * p.v,
                   self->turn.u * p.v - self->turn.v * p.u};
}

static box bound_outline(const layout *self, const border_loop *loop, double angle) {
  box own = {.chart = loop->chart, .turn = {cos(angle), sin(angle)}, .lower = {INFINITY, INFINITY}};
  uv_pair upper = {-INFINITY, -INFINITY};
  for (int32_t i = 0; i < loop->count; i++) {
    const uv_pair p = turned(&own, *place_of(self, loop, i));
    own.lower = (uv_pair){lesser(own.lower.u, p.u), lesser(own.lower.v, p.v)};
    upper = (uv_pair){greater(upper.u, p.u), greater(upper.v, p.v)};
  }
  own.size = (uv_pair){upper.u - own.lower.u, upper.v - own.lower.v};
  return own;
}

/* A free chart is turned to the smallest box, and lies on its long side. */
static box best_box(const layout *self, const border_loop *loop) {
  box best = bound_outline(self, loop, 0);
  if (self->options->boundary != ARETE_BOUNDARY_FREE)
    return best;
  double angle = 0;
  for (int round = 0; round < 3; round++) {
    const double around = angle, step = PI / 2 / pow(16, round + 1);
    for (int k = -8; k <= 8; k++) {
      const box tried = bound_outline(self, loop, around + k * step);
      if (tried.size.u * tried.size.v < (1 - 1e-9) * best.size.u * best.size.v) {
        best = tried;
        angle = around + k * step;
      }
    }
  }
  return best.size.v > best.size.u ? bound_outline(self, loop, angle + PI / 2) : best;
}

/* What is left of a settled chart may have a hole that is longer than its outline. */
static void enclose_other_loops(const layout *self, box *boxes) {
  for (const border_loop *loop = self->atlas.loops;
       loop < self->atlas.loops + self->atlas.loop_count; loop++) {
    box *own = &boxes[loop->chart];
    if (!self->atlas.charts[loop->chart].settled)
      continue;
    const box other = bound_outline(self, loop, atan2(own->turn.v, own->turn.u));
    if (other.size.u + other.size.v > own->size.u + own->size.v)
      *own = other;
  }
}

static void size_by_area(const layout *self, box *boxes) {
  const triangle_mesh *mesh = &self->surface.mesh;
  double total = 1e-290;
  for (int64_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    const int32_t *v = mesh->vertex + 3 * triangle;
    const uv_pair a = self->place[v[0]], b = self->place[v[1]], c = self->place[v[2]];
    box *own = &boxes[chart_of_triangle(&self->atlas, mesh, triangle)];
    const double area = length3(area_vector(mesh, (int32_t)triangle));
    total += area;
    own->area += area;
    own->mapped_area += fabs((b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u)) / 2;
  }
  for (box *own = boxes; own < boxes + self->atlas.chart_count; own++) {
    const chart *described = &self->atlas.charts[own->chart];
    const double area = greater(own->area, least_share * total * described->triangle_count);
    /* A chart that is nearly a line must not grow without bound. */
    const double longest = greater(self->atlas.loops[described->outer].length, 4 * sqrt(area));
    own->scale = lesser(sqrt(area / (own->mapped_area + 1e-290)),
                        longest / (greater(own->size.u, own->size.v) + 1e-140));
  }
}

static int by_falling_height(const void *first, const void *second) {
  const box *a = first, *b = second;
  const double p = a->scale * a->size.v, q = b->scale * b->size.v;
  return p != q ? (p < q) - (p > q) : a->chart - b->chart;
}

/* Each box takes half the padding on every side. False if they do not all fit. */
static bool shelve(box *boxes, int32_t count, double zoom, double padding) {
  double shelf = 0, shelf_top = 0, column = 0, column_end = 0, stacked = 0;
  for (box *own = boxes; own < boxes + count; own++) {
    const double width = zoom * own->scale * own->size.u + padding,
                 height = zoom * own->scale * own->size.v + padding;
    if (stacked + height > shelf_top || column + width > 1) {
      const bool new_shelf = own == boxes || column_end + width > 1;
      column = column_end = new_shelf ? 0 : column_end;
      stacked = shelf = new_shelf ? shelf_top : shelf;
      shelf_top += new_shelf ? height : 0;
    }
    own->corner = (uv_pair){column + padding / 2, stacked + padding / 2};
    stacked += height;
    column_end = greater(column_end, column + width);
    if (column_end > 1 || shelf_top > 1)
      return false;
  }
  return true;
}

static void arrange(layout *self, box *boxes) {
  const int32_t count = self->atlas.chart_count;
  size_by_area(self, boxes);
  qsort(boxes, (size_t)count, sizeof *boxes, by_falling_height);
  self->padding = lesser(self->options->chart_padding, 0.4 / sqrt(count));
  double longest = 0;
  for (int32_t i = 0; i < count; i++)
    longest = greater(longest, boxes[i].scale * greater(boxes[i].size.u, boxes[i].size.v));
  double fits = 0, too_much = 1 / (longest + 1e-290);
  while (too_much - fits > 1e-3 * too_much) {
    const double zoom = (fits + too_much) / 2;
    *(shelve(boxes, count, zoom, self->padding) ? &fits : &too_much) = zoom;
  }
  shelve(boxes, count, fits, self->padding);
  for (int32_t i = 0; i < count; i++)
    boxes[i].scale *= fits;
}

/* A lone chart fills the texture: its circle or square exactly. */
static void centre(const layout *self, box *own) {
  if (self->options->boundary != ARETE_BOUNDARY_FREE) {
    own->lower = (uv_pair){-0.5, -0.5};
    own->size = (uv_pair){1, 1};
  }
  own->scale = 1 / greater(greater(own->size.u, own->size.v), 1e-290);
  own->corner = (uv_pair){(1 - own->scale * own->size.u) / 2, (1 - own->scale * own->size.v) / 2};
}

/* Weights below 0 can carry a vertex out of its outline. */
static float to_texture(double corner, double scale, double offset, double size) {
  return (float)lesser(greater(corner + scale * lesser(greater(offset, 0), size), 0), 1);
}

bool pack_charts(context *ctx, layout *self) {
  const int32_t count = self->atlas.chart_count, vertices = self->surface.mesh.vertex_count;
  box *boxes = NEW(ctx, box, count);
  int32_t *box_of = NEW(ctx, int32_t, count);
  self->uv = NEW_ZEROED(ctx, float, 2 * (int64_t)vertices);
  if (!boxes || !box_of || !self->uv)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t c = 0; c < count; c++)
    boxes[c] = best_box(self, &self->atlas.loops[self->atlas.charts[c].outer]);
  enclose_other_loops(self, boxes);
  self->padding = self->options->chart_padding;
  if (count == 1)
    centre(self, boxes);
  else
    arrange(self, boxes);
  for (int32_t i = 0; i < count; i++)
    box_of[boxes[i].chart] = i;
  PARALLEL_FOR(ctx)
  for (int64_t vertex = 0; vertex < vertices; vertex++) {
    if (self->atlas.chart_of_vertex[vertex] < 0)
      continue;
    const box *own = &boxes[box_of[self->atlas.chart_of_vertex[vertex]]];
    const uv_pair p = turned(own, self->place[vertex]);
    self->uv[2 * vertex] = to_texture(own->corner.u, own->scale, p.u - own->lower.u, own->size.u);
    self->uv[2 * vertex + 1] =
        to_texture(own->corner.v, own->scale, p.v - own->lower.v, own->size.v);
  }
  RELEASE(ctx, boxes, box_of);
  return true;
}
