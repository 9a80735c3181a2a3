/* Largest first, each chart takes the turn and the free place that put its centre lowest, in any
 * hollow or hole. Several scales and orders are tried, and the largest that fits is kept. */
#include "Parameterization/Atlas/nesting.h"
#include "Core/atomics.h"
#include "Core/grouping.h"
#include "Core/vec3.h"

enum { TRIES_A_ROUND = 4, MOST_TURNS = 16, SEARCHES_FROM_BELOW = 150 };
/* In rows: more than the intervals and the UVs are rounded by. */
static const double safety = 2e-3;

typedef struct free_row {
  interval *gaps;
  int32_t count;
  float longest;
} free_row;

typedef struct nest_job {
  const silhouette *shapes;
  int32_t count, side, most_gaps; /* the side is in rows */
  double padding, area;
  uv_pair square_turn; /* of the longest chart */
  int32_t longest;
} nest_job;

static void take_interval(const nest_job *job, free_row *row, float start, float end) {
  const float useless = (float)(0.5 * job->padding * job->side);
  row->longest = 0;
  for (int32_t i = 0; i < row->count; i++) {
    const interval gap = row->gaps[i], left = {gap.start, start}, right = {end, gap.end};
    if (gap.end > start && gap.start < end) {
      const int keeps_left = left.end - left.start > useless,
                keeps_right =
                    right.end - right.start > useless && row->count + keeps_left <= job->most_gaps;
      memmove(row->gaps + i + keeps_left + keeps_right, row->gaps + i + 1,
              (size_t)(row->count - i - 1) * sizeof gap);
      row->count += keeps_left + keeps_right - 1;
      if (keeps_left)
        row->gaps[i] = left;
      if (keeps_right)
        row->gaps[i + keeps_left] = right;
      i--;
    } else {
      row->longest = (float)greater(row->longest, gap.end - gap.start);
    }
  }
}

static void stamp(const nest_job *job, free_row *rows, const stencil *own, float x, int32_t y) {
  const stencil_row *row = own->rows.items;
  for (int64_t r = 0; r < own->rows.count; r++)
    for (int i = 0; i < row[r].count; i++)
      take_interval(job, &rows[y + r], x + row[r].taken[i].start, x + row[r].taken[i].end);
}

/* The least shift from x on at which the interval is free, or infinity. */
static inline float shift_to_fit(const free_row *row, interval wanted, float x) {
  const float length = wanted.end - wanted.start;
  if (row->longest < length)
    return INFINITY;
  const interval *gap = row->gaps;
  for (int32_t count = row->count; count > 8; count -= count / 2)
    gap += gap[count / 2 - 1].end - wanted.end < x ? count / 2 : 0;
  for (; gap < row->gaps + row->count; gap++)
    if (gap->end - wanted.end >= x && gap->end - gap->start >= length)
      return gap->start - wanted.start > x ? gap->start - wanted.start : x;
  return INFINITY;
}

/* Far rows are tried in turn, from the one that ruled out the last height, to fail early. */
static float leftmost_fit(const free_row *rows, const stencil *own, int32_t stride, float last,
                          int32_t *row) {
  const stencil_row *wanted = own->rows.items;
  const int32_t height = (int32_t)own->rows.count;
  float x = 0;
  for (int32_t passed = 0; passed < height; passed++) {
    for (int i = 0; i < wanted[*row].count; i++) {
      const float shifted = shift_to_fit(&rows[*row], wanted[*row].taken[i], x);
      if (shifted > last)
        return INFINITY;
      if (shifted > x) {
        x = shifted;
        passed = wanted[*row].count > 1 ? -1 : 0;
      }
    }
    *row += *row + stride < height ? stride : stride - height;
  }
  return x;
}

static int32_t stride_through(int32_t height) {
  for (int32_t stride = (int32_t)(0.382 * height) + 1;; stride++) {
    int32_t a = height, b = stride;
    while (b > 0) {
      const int32_t rest = a % b;
      a = b;
      b = rest;
    }
    if (a == 1)
      return stride;
  }
}

typedef struct spot {
  float x;
  int32_t y;
  double cost;
} spot;

/* Replaces the best spot if there is a lower one. */
static bool find_spot(const nest_job *job, const free_row *rows, const stencil *own, int32_t from,
                      spot *best) {
  const int32_t height = (int32_t)own->rows.count, stride = stride_through(height);
  const double above = 0.7 * own->centre_height + 0.15 * height;
  int32_t row = own->widest_row;
  for (int32_t y = from; y + height <= job->side && y + above < best->cost; y++) {
    if (rows[y + own->widest_row].longest < own->widest)
      continue;
    const float x = leftmost_fit(rows + y, own, stride, (float)(job->side - own->width), &row);
    if (isfinite(x)) {
      *best = (spot){x, y, y + above};
      return true;
    }
  }
  return false;
}

/* From 0 to 1; 0 in the first round. */
static double shake_of(uint64_t seed, int64_t item) {
  return seed < TRIES_A_ROUND ? 0
                              : (double)(hash_number(seed << 40 | (uint64_t)item) % 1024) / 1024;
}

static double margin_of(const nest_job *job, const silhouette *shape, double scale) {
  return job->padding / 2 * job->side + shape->tolerance * scale + safety;
}

/* A box that leans fits low, but spoils the room beside it. So every other try keeps them upright.
 */
static bool is_boxy(const hull *own) {
  uv_pair lower;
  const uv_pair size = bound_hull(own, own->box_turn, &lower);
  return own->area > 0.85 * size.u * size.v;
}

/* `stencils` has two, and the first becomes that of the spot. */
static bool place_chart(context *ctx, const nest_job *job, const free_row *rows, int32_t chart,
                        double zoom, int32_t from, bool upright, stencil *stencils, spot *best) {
  const silhouette *shape = &job->shapes[chart];
  const double scale = zoom * job->side, margin = margin_of(job, shape, scale),
               share = shape->hull.area / job->area;
  const int fine = share > 0.01 ? MOST_TURNS : share > 1e-3 ? 8 : share > 1e-4 ? 4 : 2;
  const int turns = upright && fine > 4 && is_boxy(&shape->hull) ? 4 : fine;
  *best = (spot){.cost = INFINITY};
  for (int k = 0; k < turns + 4 * (chart == job->longest); k++) {
    const uv_pair turn = k < turns
                             ? turn2(shape->hull.box_turn, turn_of(2 * PI * k / greater(turns, 4)))
                             : turn2(job->square_turn, turn_of(PI / 2 * k));
    uv_pair lower;
    const uv_pair size = bound_hull(&shape->hull, scale2(scale, turn), &lower);
    if (greater(size.u, size.v) + 2 * margin >= job->side)
      continue;
    const plane_motion motion = {scale2(scale, turn), {margin - lower.u, margin - lower.v}};
    if (!draw_stencil(ctx, shape, motion, margin, (int32_t)(size.v + 2 * margin) + 1, &stencils[1]))
      return false;
    if (find_spot(job, rows, &stencils[1], from, best)) {
      const stencil earlier = stencils[0];
      stencils[0] = stencils[1];
      stencils[1] = earlier;
    }
  }
  return isfinite(best->cost);
}

/* By a blend of area and length, which all tries but the first shake. */
static void order_charts(const nest_job *job, uint64_t seed, uint64_t *words) {
  for (int32_t c = 0; c < job->count; c++) {
    const hull *own = &job->shapes[c].hull;
    const double shake = 1 + 0.7 * shake_of(seed, c);
    const double size = (own->area + 0.1 * own->length * own->length) / job->area * shake;
    words[c] = sortable_word(job->shapes[c].is_pinned ? 0 : (float)(1 / (size + 1e-30)), c);
  }
  qsort(words, (size_t)job->count, sizeof *words, compare_words);
}

static bool try_zoom(context *ctx, const nest_job *job, double zoom, uint64_t seed,
                     plane_motion *motions) {
  free_row *rows = NEW(ctx, free_row, job->side);
  interval *gaps = NEW(ctx, interval, (int64_t)job->side * job->most_gaps);
  uint64_t *words = NEW(ctx, uint64_t, job->count);
  if (failed(ctx))
    return false;
  for (int32_t y = 0; y < job->side; y++) {
    rows[y] = (free_row){gaps + (int64_t)y * job->most_gaps, 1, (float)job->side};
    rows[y].gaps[0] = (interval){0, (float)job->side};
  }
  order_charts(job, seed, words);
  stencil stencils[2] = {0};
  spot found = {0};
  bool fits = true;
  /* Of many charts, most go on where the one before them, of about their size, found room. */
  const int32_t run = job->count / SEARCHES_FROM_BELOW + 1;
  for (int32_t i = 0; i < job->count && fits && keep_going(ctx, 0); i++) {
    const int32_t c = (int32_t)(words[i] & INT32_MAX),
                  from = i % run == 0 || i < SEARCHES_FROM_BELOW ? 0 : found.y;
    const silhouette *shape = &job->shapes[c];
    found = (spot){0};
    fits =
        shape->is_pinned
            ? draw_stencil(ctx, shape, (plane_motion){{job->side, 0}, {0, 0}},
                           margin_of(job, shape, job->side), job->side, stencils)
            : place_chart(ctx, job, rows, c, zoom, from, seed % 2, stencils, &found) ||
                  (from > 0 && place_chart(ctx, job, rows, c, zoom, 0, seed % 2, stencils, &found));
    if (!fits)
      break;
    stamp(job, rows, stencils, found.x, found.y);
    motions[c] = (plane_motion){
        scale2(1.0 / job->side, stencils->motion.turn),
        scale2(1.0 / job->side, add2(stencils->motion.shift, (uv_pair){found.x, found.y}))};
  }
  RELEASE(ctx, rows, gaps, words, stencils[0].rows.items, stencils[1].rows.items);
  return fits && !failed(ctx);
}

/* The zooms fall. Returns the first that fits, or TRIES_A_ROUND. */
static int try_zooms(context *ctx, const nest_job *job, const double *zooms, int round,
                     plane_motion *tried, plane_motion *motions) {
  uint64_t first = TRIES_A_ROUND;
  PARALLEL_TASKS(ctx)
  for (int k = 0; k < TRIES_A_ROUND; k++)
    if (__atomic_load_n(&first, __ATOMIC_RELAXED) > (uint64_t)k &&
        try_zoom(ctx, job, zooms[k], (uint64_t)round * TRIES_A_ROUND + (uint64_t)k,
                 tried + (int64_t)k * job->count))
      lower_atomically(&first, (uint64_t)k);
  if (first < TRIES_A_ROUND)
    memcpy(motions, tried + (int64_t)first * job->count, (size_t)job->count * sizeof *motions);
  return (int)first;
}

/* At which the charts with their padding would fill the texture, or the longest reach across it. */
static double largest_zoom(nest_job *job) {
  double perimeter = 0, length = 0;
  for (int32_t c = 0; c < job->count; c++) {
    const silhouette *own = &job->shapes[c];
    if (own->is_pinned)
      continue;
    job->area += own->area;
    perimeter += own->perimeter;
    job->longest = own->hull.length > length ? c : job->longest;
    length = greater(length, own->hull.length);
  }
  const silhouette *longest = &job->shapes[job->longest];
  uv_pair lower;
  job->square_turn = turn_into_square(&longest->hull);
  const uv_pair size = bound_hull(&longest->hull, job->square_turn, &lower);
  const double rim = perimeter * job->padding / 2,
               room = 1 - job->count * job->padding * job->padding;
  return lesser((sqrt(rim * rim + 4 * job->area * room) - rim) / (2 * job->area),
                (1 - job->padding - 3 * safety / job->side) /
                    (greater(size.u, size.v) + 2 * longest->tolerance));
}

static plane_motion fill_texture(const silhouette *shape) {
  uv_pair lower;
  const uv_pair turn = turn_into_square(&shape->hull),
                size = bound_hull(&shape->hull, turn, &lower);
  const double scale = 1 / greater(size.u, size.v);
  return (plane_motion){scale2(scale, turn),
                        add_scaled2((uv_pair){0.5, 0.5}, -scale, add_scaled2(lower, 0.5, size))};
}

bool nest(context *ctx, const silhouette *shapes, int32_t count, double padding, double zoom,
          plane_motion *motions) {
  int32_t loose = 0;
  for (int32_t c = 0; c < count; c++) {
    motions[c] = (plane_motion){{1, 0}, {0, 0}};
    loose += !shapes[c].is_pinned;
  }
  if (count == 1 && loose == 1)
    motions[0] = fill_texture(shapes);
  if (count == 1 || loose == 0)
    return true;
  const int32_t side = (int32_t)greater(count < 40 ? 384 : 640, 6 * sqrt(count));
  nest_job job = {shapes, count, side, (int32_t)min64(count + 64, side / 2), .padding = padding};
  plane_motion *tried = NEW(ctx, plane_motion, (int64_t)TRIES_A_ROUND * count);
  const double most = lesser(largest_zoom(&job), zoom);
  double zooms[TRIES_A_ROUND], best = 0, step = count < 5000 ? 0.045 : 0.12;
  for (double next = zoom == most ? most : 0.9 * most; best == 0; step *= 1.5) {
    if (next < 1e-3 * most)
      return refuse(ctx, "The charts find no room in the texture. Lower ChartPadding, or leave "
                         "room beside the pinned pieces.");
    for (int k = 0; k < TRIES_A_ROUND; k++, next /= 1 + step)
      zooms[k] = next;
    const int found = tried ? try_zooms(ctx, &job, zooms, 0, tried, motions) : 0;
    if (failed(ctx))
      return false;
    best = found < TRIES_A_ROUND ? zooms[found] : 0;
  }
  const int rounds = count < 40 ? 10 : count < 150 ? 4 : count < 500 ? 2 : count < 50000;
  step /= 1.5 * (TRIES_A_ROUND + 1);
  for (int round = 1; round <= rounds && best < most && keep_going(ctx, 1.0 * round / rounds);
       round++) {
    for (int k = 0; k < TRIES_A_ROUND; k++)
      zooms[k] = lesser(best * (1 + step * (TRIES_A_ROUND - k)), most);
    const int found = try_zooms(ctx, &job, zooms, round, tried, motions);
    best = found < TRIES_A_ROUND ? zooms[found] : best;
    step = found == 0 ? 1.5 * step : greater(step / 2, 0.003);
  }
  release(ctx, tried);
  return !failed(ctx);
}
