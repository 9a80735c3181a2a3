#include "Ridges/Tracing/outline.h"

typedef struct vertex_record {
  uint64_t key;
  skeleton_vertex vertex;
  int32_t sheet;
  uint8_t terrain;
} vertex_record;

static void list_vertex(context *ctx, const outline *self, int32_t cell, list *records) {
  const cell_mean *curve = curve_in(self->cells, cell);
  PUSH(ctx, records, vertex_record,
       {self->cells->zone->key[cell], self->local->vertices[cell], self->local->sheet[cell],
        curve ? curve->terrain : 0});
}

static int32_t vertex_with(const outline *self, uint64_t key) {
  return (int32_t)find_word(self->key, self->graph.vertex_count, key);
}

static bool tie_sheets(context *ctx, skeleton *graph) {
  int32_t *first = NEW_UNSET(ctx, int32_t, graph->sheet_count);
  for (int32_t vertex = 0; first && vertex < graph->vertex_count; vertex++) {
    const int32_t sheet = graph->sheet[vertex];
    int32_t *added = sheet < 0 ? NULL : APPEND(ctx, &graph->triangles, int32_t, 3);
    if (!added)
      continue;
    added[0] = first[sheet] = first[sheet] < 0 ? vertex : first[sheet];
    added[1] = added[2] = vertex;
  }
  release(ctx, first);
  return !failed(ctx);
}

/* Pools the records, and adds the vertices that are new. */
static bool add_vertices(context *ctx, outline *self, list *records) {
  if (!pool_items(ctx, records, sizeof(vertex_record)))
    return false;
  qsort(records->items, (size_t)records->count, sizeof(vertex_record), compare_words);
  const outline old = *self;
  const int64_t most = old.graph.vertex_count + records->count;
  int32_t *moved = NEW(ctx, int32_t, old.graph.vertex_count), count = 0;
  self->key = NEW(ctx, uint64_t, most);
  self->terrain = NEW(ctx, uint8_t, most);
  if (failed(ctx) || !create_skeleton(ctx, &self->local->frame, most, &self->graph))
    return false;
  const vertex_record *next = records->items, *end = next + records->count;
  for (int32_t at = 0; at < old.graph.vertex_count || next < end;) {
    const bool is_old = at < old.graph.vertex_count && (next == end || old.key[at] <= next->key);
    const vertex_record taken = is_old ? (vertex_record){old.key[at], old.graph.vertices[at],
                                                         old.graph.sheet[at], old.terrain[at]}
                                       : *next++;
    if (is_old)
      moved[at++] = count;
    else if (count > 0 && self->key[count - 1] == taken.key)
      continue;
    self->key[count] = taken.key;
    self->terrain[count] = taken.terrain;
    self->graph.vertices[count] = taken.vertex;
    self->graph.sheet[count++] = taken.sheet;
  }
  self->graph.vertex_count = count;
  self->graph.sheet_count = self->local->sheet_count;
  copy_links(ctx, &old.graph, moved, &self->graph);
  RELEASE(ctx, records->items, moved, old.key, old.terrain, old.graph.vertices,
          old.graph.first_link, old.graph.sheet, old.graph.links.items, old.graph.triangles.items);
  return tie_sheets(ctx, &self->graph);
}

/* Numbers the sheets by their first cells, as one rank would. Lists those, and the strongest. */
static bool number_all_sheets(context *ctx, outline *self, list *records) {
  skeleton *local = self->local;
  const ridge_zone *zone = self->cells->zone;
  int32_t joined_count = local->sheet_count,
          *joined = join_across_ranks(ctx, zone, local->sheet, 1, false, &joined_count);
  double *first = NEW(ctx, double, local->sheet_count);
  int32_t(*ends)[2] = allocate_filled(ctx, local->sheet_count, sizeof *ends, 0xff);
  if (failed(ctx))
    return false;
  for (int32_t cell = local->vertex_count - 1; cell >= 0; cell--) {
    int32_t *own = local->sheet[cell] >= 0 && zone->is_own[cell] ? ends[local->sheet[cell]] : NULL;
    if (!own)
      continue;
    own[0] = cell;
    own[1] = own[1] < 0 || local->vertices[cell].strength > local->vertices[own[1]].strength
                 ? cell
                 : own[1];
  }
  for (int32_t sheet = 0; sheet < local->sheet_count; sheet++)
    first[sheet] = ends[sheet][0] < 0 ? INFINITY : (double)zone->key[ends[sheet][0]];
  reduce_joined(ctx, joined, joined_count, first, local->sheet_count, ARETE_MINIMUM);
  uint64_t *keys = APPEND(ctx, &self->first_of_sheet, uint64_t, local->sheet_count);
  for (int32_t sheet = 0; keys && sheet < local->sheet_count; sheet++)
    keys[sheet] = (uint64_t)first[sheet];
  if (!pool_items(ctx, &self->first_of_sheet, sizeof *keys))
    return false;
  const int64_t all = self->first_of_sheet.count =
      sort_distinct(self->first_of_sheet.items, self->first_of_sheet.count);
  for (int32_t sheet = 0; sheet < local->sheet_count; sheet++)
    joined[sheet] = (int32_t)find_word(self->first_of_sheet.items, all, (uint64_t)first[sheet]);
  FOR_EACH_ITEM (ctx, local->vertex_count, cell)
    local->sheet[cell] = local->sheet[cell] < 0 ? -1 : joined[local->sheet[cell]];
  for (int64_t k = 0; k < 2 * (int64_t)local->sheet_count; k++)
    if (ends[k / 2][k % 2] >= 0)
      list_vertex(ctx, self, ends[k / 2][k % 2], records);
  local->sheet_count = (int32_t)all;
  RELEASE(ctx, joined, first, ends);
  return !failed(ctx);
}

/* A link or a bridge. */
typedef struct span_record {
  uint64_t order, key[2];
  float value;
} span_record;

static void list_span(context *ctx, const outline *self, uint64_t order, cell_link span,
                      list *spans, list *vertices) {
  const uint64_t *key = self->cells->zone->key;
  PUSH(ctx, spans, span_record, {order, {key[span.vertex[0]], key[span.vertex[1]]}, span.strength});
  for (int k = 0; k < 2; k++)
    list_vertex(ctx, self, span.vertex[k], vertices);
}

/* Uses both lists up, and replaces `result` by the spans of all ranks. */
static bool pool_spans(context *ctx, outline *self, list *spans, list *vertices, list *result) {
  if (!add_vertices(ctx, self, vertices) || !pool_items(ctx, spans, sizeof(span_record)))
    return false;
  qsort(spans->items, (size_t)spans->count, sizeof(span_record), compare_words);
  result->count = 0;
  cell_link *added = APPEND(ctx, result, cell_link, spans->count);
  for (int64_t i = 0; added && i < spans->count; i++) {
    const span_record *span = (const span_record *)spans->items + i;
    added[i] = (cell_link){{vertex_with(self, span->key[0]), vertex_with(self, span->key[1])},
                           span->value};
  }
  release(ctx, spans->items);
  return added;
}

/* A link's first cell is that of its crossing's sample. */
static uint64_t order_of_link(const context *ctx, const ridge_zone *zone, const cell_link *link) {
  crossing at = {.on_face = zone->space->whole.dimensions == 3};
  int32_t behind[3];
  sample_of_key(zone, zone->key[link->vertex[0]], at.sample);
  sample_of_key(zone, zone->key[link->vertex[1]], behind);
  const int along = (at.sample[1] != behind[1]) + 2 * (at.sample[2] != behind[2]);
  at.axis = (uint8_t)(at.on_face ? along : 1 - along);
  return order_of_crossing(ctx, zone->space, &at);
}

bool begin_outline(context *ctx, const ridge_cells *cells, skeleton *local, outline *self) {
  *self = (outline){.cells = cells, .local = local};
  list vertices = {0}, spans = {0};
  if (!number_all_sheets(ctx, self, &vertices))
    return false;
  for (int64_t i = 0; i < cells->links.count; i++) {
    const cell_link *link = (const cell_link *)cells->links.items + i;
    if (cells->zone->is_own[link->vertex[0]])
      list_span(ctx, self, order_of_link(ctx, cells->zone, link), *link, &spans, &vertices);
  }
  return pool_spans(ctx, self, &spans, &vertices, &self->links);
}

bool mirror_links(context *ctx, const outline *self) {
  const ridge_zone *zone = self->cells->zone;
  int32_t *cell = NEW(ctx, int32_t, self->graph.vertex_count);
  for (int32_t vertex = 0; cell && vertex < self->graph.vertex_count; vertex++)
    cell[vertex] = (int32_t)find_word(zone->key, zone->count, self->key[vertex]);
  if (cell)
    copy_links(ctx, &self->graph, cell, self->local);
  release(ctx, cell);
  return !failed(ctx);
}

bool pool_bridges(context *ctx, outline *self, list *bridges) {
  list vertices = {0}, spans = {0};
  for (int64_t i = 0; i < bridges->count; i++) {
    const cell_link *bridge = (const cell_link *)bridges->items + i;
    if (bridge->vertex[1] >= 0)
      list_span(ctx, self, self->cells->zone->key[bridge->vertex[0]], *bridge, &spans, &vertices);
  }
  return pool_spans(ctx, self, &spans, &vertices, bridges);
}

bool follow_sheets(context *ctx, const outline *self) {
  skeleton *local = self->local;
  int32_t *now = NEW(ctx, int32_t, local->sheet_count);
  if (!now)
    return false;
  for (int32_t sheet = 0; sheet < local->sheet_count; sheet++)
    now[sheet] =
        self->graph.sheet[vertex_with(self, ((const uint64_t *)self->first_of_sheet.items)[sheet])];
  renumber_sheets(ctx, local, now, self->graph.sheet_count);
  release(ctx, now);
  return !failed(ctx);
}

bool fill_in_sheets(context *ctx, const outline *self, skeleton *graph, bool **own) {
  const skeleton *local = self->local, *lines = &self->graph;
  const ridge_zone *zone = self->cells->zone;
  const int64_t most = (int64_t)lines->vertex_count + local->vertex_count;
  int32_t *of_outline = NEW(ctx, int32_t, lines->vertex_count),
          *of_cell = NEW(ctx, int32_t, local->vertex_count), count = 0;
  if (!(*own = NEW_ZEROED(ctx, bool, most)) || failed(ctx) ||
      !create_skeleton(ctx, &local->frame, most, graph))
    return false;
  for (int32_t vertex = 0, cell = 0; vertex < lines->vertex_count || cell < zone->count; count++) {
    const uint64_t a = vertex < lines->vertex_count ? self->key[vertex] : UINT64_MAX,
                   b = cell < zone->count ? zone->key[cell] : UINT64_MAX;
    graph->vertices[count] = a <= b ? lines->vertices[vertex] : local->vertices[cell];
    graph->sheet[count] = a <= b ? lines->sheet[vertex] : local->sheet[cell];
    if (a <= b)
      of_outline[vertex++] = count;
    if (b <= a) {
      (*own)[count] = zone->is_own[cell];
      of_cell[cell++] = count;
    }
  }
  graph->vertex_count = count;
  graph->sheet_count = lines->sheet_count;
  graph->triangles = local->triangles;
  FOR_EACH_ITEM (ctx, graph->triangles.count, at)
    triangle_at(graph, 0)[at] = of_cell[triangle_at(graph, 0)[at]];
  graph->plates = local->plates;
  int32_t *plate = graph->plates.of_vertex =
      local->plates.of_vertex ? NEW_UNSET(ctx, int32_t, count) : NULL;
  FOR_EACH_ITEM (ctx, plate ? local->vertex_count : 0, cell)
    plate[of_cell[cell]] = local->plates.of_vertex[cell];
  copy_links(ctx, lines, of_outline, graph);
  RELEASE(ctx, of_outline, of_cell, local->plates.of_vertex, local->vertices, local->first_link,
          local->sheet);
  return !failed(ctx);
}
