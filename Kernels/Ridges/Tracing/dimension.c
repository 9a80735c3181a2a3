/* The choice between curve and surface, with hysteresis. Cells that are clearly one or the other
 * are seeds; all others take the dimension of the seed that is fewest steps away along the ridge.
 * Both fronts advance a whole step at a time, so the order of the cells does not matter. */
#include "Core/disjoint_sets.h"
#include "Ridges/Tracing/ridge_cells.h"

/* In units of sigma. Anything smaller is a fluctuation, such as the flat spot in a fork. */
static const double least_seed_length = 2, least_seed_area = 6, least_sheet_area = 12;

static const cell_quad *quad_at(const ridge_cells *cells, int64_t quad) {
  return (const cell_quad *)cells->quads.items + quad;
}
static const cell_link *link_of(const ridge_cells *cells, int64_t link) {
  return (const cell_link *)cells->links.items + link;
}

static bool all_are(const uint8_t *label, const int32_t *vertex, int count, uint8_t value) {
  bool all = true;
  for (int k = 0; k < count; k++)
    all &= label[vertex[k]] == value;
  return all;
}

static float link_in_sigmas(const ridge_cells *cells, const int32_t vertex[2]) {
  const cell_mean *curves = cells->curves.items, *a = curves + cells->curve_slot[vertex[0]],
                  *b = curves + cells->curve_slot[vertex[1]];
  return (float)distance3(from_floats(a->position), from_floats(b->position)) / a->scale;
}

/* In squared sigmas. */
static float *measure_quads(context *ctx, const ridge_cells *cells) {
  float *area = NEW(ctx, float, cells->quads.count);
  PARALLEL_FOR(ctx)
  for (int64_t quad = 0; quad < (area ? cells->quads.count : 0); quad++) {
    const int32_t *vertex = quad_at(cells, quad)->vertex;
    vec3 p[4];
    for (int k = 0; k < 4; k++)
      p[k] = from_floats(cells->sheet[vertex[k]].position);
    const double scale = cells->sheet[vertex[0]].scale;
    area[quad] = (float)(length3(cross3(sub3(p[2], p[0]), sub3(p[3], p[1]))) / (2 * scale * scale));
  }
  return area;
}

/* The sets are flat. Leaves the size on all ranks at each root. */
static bool add_sizes_of_ranks(context *ctx, const ridge_cells *cells, const int32_t *sets,
                               const uint8_t *label, uint8_t dimension, float *size) {
  int32_t *patch = NEW(ctx, int32_t, cells->count), count = 0;
  if (!patch)
    return false;
  for (int32_t cell = 0; cell < cells->count; cell++)
    patch[cell] = label[cell] != dimension ? -1 : sets[cell] == cell ? count++ : patch[sets[cell]];
  double *sums = NEW(ctx, double, count);
  for (int32_t cell = 0; sums && cell < cells->count; cell++)
    if (patch[cell] >= 0 && sets[cell] == cell)
      sums[patch[cell]] = size[cell];
  int32_t joined_count = count,
          *joined = join_across_ranks(ctx, cells->zone, patch, 1, false, &joined_count);
  if (!sums || !reduce_joined(ctx, joined, joined_count, sums, count, ARETE_SUM))
    return false;
  for (int32_t cell = 0; cell < cells->count; cell++)
    if (patch[cell] >= 0 && sets[cell] == cell)
      size[cell] = (float)sums[patch[cell]];
  RELEASE(ctx, patch, sums, joined);
  return true;
}

/* Relabels the connected patches of one dimension that are too small. */
static inline __attribute__((always_inline)) bool
relabel_small(context *ctx, const ridge_cells *cells, const float *quad_area, uint8_t dimension,
              double least, uint8_t instead, uint8_t *label) {
  int32_t *sets = new_sets(ctx, cells->count);
  float *size = NEW_ZEROED(ctx, float, cells->count);
  if (!sets || !size)
    return false;
  const int corners = dimension == SHEET ? 4 : 2;
  for (int64_t piece = 0; piece < (dimension == SHEET ? cells->quads : cells->links).count;
       piece++) {
    const int32_t *vertex =
        dimension == SHEET ? quad_at(cells, piece)->vertex : link_of(cells, piece)->vertex;
    if (!all_are(label, vertex, corners, dimension))
      continue;
    if (owns_cell(cells->zone, vertex[0]))
      size[vertex[0]] += dimension == SHEET ? quad_area[piece] : link_in_sigmas(cells, vertex);
    for (int k = 1; k < corners; k++)
      if (sets[vertex[k]] != sets[vertex[0]])
        join_sets(sets, vertex[0], vertex[k]);
  }
  for (int32_t cell = 0; cell < cells->count; cell++)
    if (sets[cell] != cell) {
      sets[cell] = sets[sets[cell]];
      size[sets[cell]] += size[cell];
    }
  if (cells->zone && !add_sizes_of_ranks(ctx, cells, sets, label, dimension, size))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t cell = 0; cell < cells->count; cell++)
    if (label[cell] == dimension && size[sets[cell]] < least)
      label[cell] = instead;
  RELEASE(ctx, sets, size);
  return true;
}

/* Lists the steps that end in an undecided cell, as pairs (from, to). */
static bool list_steps(context *ctx, const ridge_cells *cells, const uint8_t *label, list *from,
                       list *to) {
  for (int64_t piece = 0; piece < cells->quads.count + cells->links.count; piece++) {
    const int corners = piece < cells->quads.count ? 4 : 2;
    const int32_t *vertex = corners == 4 ? quad_at(cells, piece)->vertex
                                         : link_of(cells, piece - cells->quads.count)->vertex;
    for (int k = 0; k < corners; k++) {
      if (label[vertex[k]] != UNDECIDED || !owns_cell(cells->zone, vertex[k]))
        continue;
      int32_t *sources = APPEND(ctx, from, int32_t, corners / 2),
              *targets = APPEND(ctx, to, int32_t, corners / 2);
      if (!sources || !targets)
        return false;
      for (int side = 0; side < corners / 2; side++) {
        sources[side] = vertex[(k + 1 + 2 * side) % corners];
        targets[side] = vertex[k];
      }
    }
  }
  return true;
}

typedef struct front {
  groups steps;
  const int32_t *target; /* of each step */
  int32_t *queue, done, queued;
  list waiting; /* the ghosts that have steps, and no label yet */
} front;

/* Curves go first, so they win every tie. */
static void advance(const ridge_cells *cells, front *self, uint8_t *label) {
  const int32_t end = self->queued;
  for (int dimension = CURVE; dimension <= SHEET; dimension++)
    for (const int32_t *cell = self->queue + self->done; cell < self->queue + end; cell++)
      for (int32_t at = self->steps.start[*cell];
           label[*cell] == dimension && at < self->steps.start[*cell + 1]; at++) {
        const int32_t next = self->target[self->steps.items[at]];
        if (label[next] == UNDECIDED && (dimension == CURVE || cells->sheet[next].count > 0)) {
          label[next] = (uint8_t)dimension;
          self->queue[self->queued++] = next;
        }
      }
  self->done = end;
}

static void queue_ghosts(front *self, const uint8_t *label) {
  int32_t *waiting = self->waiting.items;
  int64_t left = 0;
  for (int64_t i = 0; i < self->waiting.count; i++)
    *(label[waiting[i]] == UNDECIDED ? &waiting[left++] : &self->queue[self->queued++]) =
        waiting[i];
  self->waiting.count = left;
}

static bool spread_labels(context *ctx, const ridge_cells *cells, uint8_t *label) {
  list from = {0}, to = {0};
  front self = {.queue = NEW(ctx, int32_t, cells->count)};
  if (!self.queue || !list_steps(ctx, cells, label, &from, &to) ||
      !group_by_key(ctx, from.items, from.count, cells->count, &self.steps))
    return false;
  self.target = to.items;
  for (int32_t cell = 0; cell < cells->count; cell++) {
    if (self.steps.start[cell + 1] == self.steps.start[cell])
      continue;
    if (label[cell] != UNDECIDED)
      self.queue[self.queued++] = cell;
    else if (!owns_cell(cells->zone, cell))
      PUSH(ctx, &self.waiting, int32_t, cell);
  }
  while (on_any_rank(ctx, self.done < self.queued)) {
    advance(cells, &self, label);
    refresh_labels(ctx, cells->zone, label);
    queue_ghosts(&self, label);
  }
  RELEASE(ctx, self.steps.start, self.steps.items, self.queue, self.waiting.items, from.items,
          to.items);
  return !failed(ctx);
}

/* Labels the undecided cells whose tubularity is below `low` or, on a curve, from `high` on. */
static bool label_by_thresholds(context *ctx, const ridge_cells *cells, double low, double high,
                                uint8_t *label) {
  PARALLEL_FOR(ctx)
  for (int32_t cell = 0; cell < cells->count; cell++) {
    const cell_mean *curve = curve_in(cells, cell), *sheet = &cells->sheet[cell];
    if (label[cell] == UNDECIDED && curve && curve->tubularity >= high)
      label[cell] = CURVE;
    else if (label[cell] == UNDECIDED && sheet->count > 0 && sheet->tubularity < low)
      label[cell] = SHEET;
  }
  return refresh_labels(ctx, cells->zone, label);
}

/* A quad with two corners of its own hangs on the sheet by one edge, or by less. */
static bool keep_sheet_quads(context *ctx, ridge_cells *cells, uint8_t *label) {
  cell_quad *quads = cells->quads.items;
  uint8_t *uses = NEW_ZEROED(ctx, uint8_t, cells->count);
  if (!uses)
    return false;
  for (int round = 0; round < 3; round++) {
    int64_t kept = 0;
    for (int64_t quad = 0; quad < cells->quads.count; quad++) {
      const int32_t *v = quads[quad].vertex;
      const bool keep =
          round == 0
              ? all_are(label, v, 4, SHEET)
              : (uses[v[0]] == 1) + (uses[v[1]] == 1) + (uses[v[2]] == 1) + (uses[v[3]] == 1) < 2;
      const cell_quad own = quads[quad];
      /* The quads that go are swapped to the end, so that `uses` stays fixed within a round. */
      quads[quad] = quads[kept];
      quads[kept] = own;
      kept += keep;
    }
    for (int64_t quad = round == 0 ? 0 : kept; quad < (round == 0 ? kept : cells->quads.count);
         quad++)
      for (int k = 0; k < 4; k++)
        uses[quads[quad].vertex[k]] =
            (uint8_t)(uses[quads[quad].vertex[k]] + (round == 0 ? 1 : -1));
    cells->quads.count = kept;
  }
  for (int32_t cell = 0; cell < cells->count; cell++)
    label[cell] = uses[cell] ? SHEET : CURVE;
  release(ctx, uses);
  return refresh_labels(ctx, cells->zone, label);
}

uint8_t *decide_dimensions(context *ctx, const arete_ridge_options *options, ridge_cells *cells) {
  const double low = options->dimension_thresholds[0], high = options->dimension_thresholds[1];
  uint8_t *label = NEW_ZEROED(ctx, uint8_t, cells->count);
  float *area = measure_quads(ctx, cells);
  if (!label || !area)
    return NULL;
  if (!label_by_thresholds(ctx, cells, options->dimension == ARETE_SURFACES ? INFINITY : low, high,
                           label))
    return NULL;
  if (low < high && options->dimension == ARETE_CURVES_AND_SURFACES &&
      on_any_rank(ctx, cells->quads.count > 0)) {
    if (!relabel_small(ctx, cells, area, CURVE, least_seed_length, UNDECIDED, label) ||
        !relabel_small(ctx, cells, area, SHEET, least_seed_area, UNDECIDED, label) ||
        !spread_labels(ctx, cells, label) ||
        !label_by_thresholds(ctx, cells, (low + high) / 2, (low + high) / 2, label))
      return NULL;
  }
  if (!relabel_small(ctx, cells, area, SHEET, low < high ? least_sheet_area : 0, CURVE, label) ||
      !keep_sheet_quads(ctx, cells, label))
    return NULL;
  release(ctx, area);
  cell_link *links = cells->links.items;
  int64_t kept = 0;
  for (int64_t link = 0; link < cells->links.count; link++)
    if (!all_are(label, links[link].vertex, 2, SHEET))
      links[kept++] = links[link];
  cells->links.count = kept;
  return label;
}
