#include "Ridges/Tracing/outline.h"
#include "Ridges/Tracing/bridges.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"

vertex_record record_of_cell(const context *ctx, const outline *self, int32_t cell) {
  const ridge_zone *zone = self->cells->zone;
  const cell_mean *curve = curve_in(self->cells, cell);
  return (vertex_record){zone->held.key[cell], self->local->vertices[cell],
                         self->local->sheet[cell], owner_of_cell(zone, cell, own_rank(ctx)),
                         curve ? curve->terrain : 0};
}

/* Of each local sheet, the first cell of this rank and the first that is strong; or none. */
enum { NO_CELL = 0x7f7f7f7f };
static int32_t *find_first_cells(context *ctx, const outline *self, ridge_thresholds strength) {
  const skeleton *local = self->local;
  int32_t *first = allocate_filled(ctx, 2 * (int64_t)local->sheet_count, sizeof *first, 0x7f);
  FOR_EACH_ITEM (ctx, first ? local->vertex_count : 0, cell) {
    const int64_t sheet = local->sheet[cell];
    if (sheet < 0 || !owns_cell(self->cells->zone, (int32_t)cell))
      continue;
    lower_number(&first[2 * sheet], (int32_t)cell);
    if (is_strong(self->cells->space, strength, &local->vertices[cell]))
      lower_number(&first[2 * sheet + 1], (int32_t)cell);
  }
  return first;
}

/* Numbers the sheets by their first cells, as one rank would. Lists those of all ranks, and a
 * strong cell of each sheet that has one here. */
static bool number_all_sheets(context *ctx, outline *self, ridge_thresholds strength,
                              list *records) {
  skeleton *local = self->local;
  const ridge_zone *zone = self->cells->zone;
  const int32_t count = local->sheet_count;
  int32_t joined_count = count, *joined = join_across_ranks(ctx, zone, local->sheet, &joined_count),
          *cells = find_first_cells(ctx, self, strength);
  double *first = NEW(ctx, double, count);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, count, sheet)
    first[sheet] =
        cells[2 * sheet] == NO_CELL ? INFINITY : (double)zone->held.key[cells[2 * sheet]];
  reduce_joined(ctx, joined, joined_count, first, count, ARETE_MINIMUM);
  COLLECT(
      ctx, records, vertex_record, count, FEWEST_TESTS, sheet, found,
      if (cells[2 * sheet] != NO_CELL && first[sheet] == (double)zone->held.key[cells[2 * sheet]])
          PUSH(ctx, &found, vertex_record, record_of_cell(ctx, self, cells[2 * sheet])));
  uint64_t *keys = pool_items(ctx, records, sizeof(vertex_record))
                       ? APPEND(ctx, &self->first_of_sheet, uint64_t, records->count)
                       : NULL;
  if (!keys)
    return false;
  vertex_record *firsts = records->items;
  const int64_t all = records->count;
  qsort(firsts, (size_t)all, sizeof *firsts, compare_words);
  FOR_EACH_ITEM (ctx, all, sheet) {
    keys[sheet] = firsts[sheet].key;
    firsts[sheet].sheet = (int32_t)sheet;
  }
  FOR_EACH_ITEM (ctx, count, sheet)
    joined[sheet] = (int32_t)find_word(keys, all, (uint64_t)first[sheet]);
  FOR_EACH_ITEM (ctx, local->vertex_count, cell)
    local->sheet[cell] = local->sheet[cell] < 0 ? -1 : joined[local->sheet[cell]];
  COLLECT(ctx, records, vertex_record, count, FEWEST_TESTS, sheet, found,
          if (cells[2 * sheet + 1] != NO_CELL)
              PUSH(ctx, &found, vertex_record, record_of_cell(ctx, self, cells[2 * sheet + 1])));
  uint64_t *standing = APPEND(ctx, &self->standing, uint64_t, records->count);
  FOR_EACH_ITEM (ctx, standing ? records->count : 0, i)
    standing[i] = ((const vertex_record *)records->items)[i].key;
  self->graph.sheet_count = local->sheet_count = (int32_t)all;
  RELEASE(ctx, joined, first, cells);
  return !failed(ctx);
}

/* A link's first cell is that of its crossing's sample. */
static uint64_t order_of_link(const context *ctx, const ridge_zone *zone, const cell_link *link) {
  crossing at = {.on_face = zone->space->whole.dimensions == 3};
  int32_t behind[3];
  sample_of_key(zone, zone->held.key[link->vertex[0]], at.sample);
  sample_of_key(zone, zone->held.key[link->vertex[1]], behind);
  const int along = (at.sample[1] != behind[1]) + 2 * (at.sample[2] != behind[2]);
  at.axis = (uint8_t)(at.on_face ? along : 1 - along);
  return order_of_crossing(ctx, zone->space, &at);
}

static void propose(context *ctx, const outline *self, uint64_t key, const cell_link *link,
                    list *candidates) {
  if (link->vertex[1] >= 0 && owns_cell(self->cells->zone, link->vertex[0]))
    PUSH(ctx, candidates, proposal, {key, {link->vertex[0], link->vertex[1]}});
}

bool begin_outline(context *ctx, const ridge_cells *cells, ridge_thresholds strength,
                   skeleton *local, outline *self) {
  *self = (outline){.cells = cells, .local = local};
  halo wanted = {shortest_loop / 2, .stage = CROSSED};
  const cell_link *links = cells->links.items;
  if (!number_all_sheets(ctx, self, strength, &wanted.vertices))
    return false;
  COLLECT(ctx, &wanted.candidates, proposal, cells->links.count, FEWEST_TESTS, i, found,
          propose(ctx, self,
                  key_of_link(CROSSED, priority_of_link(&links[i]),
                              order_of_link(ctx, cells->zone, &links[i])),
                  &links[i], &found));
  return renew_halo(ctx, self, wanted);
}

void take_links_back(context *ctx, const outline *self) {
  copy_bytes(ctx, self->graph.first_link, self->first_link_before,
             self->graph.vertex_count * (int64_t)sizeof *self->first_link_before);
}

bool must_lay_again(context *ctx, outline *self) {
  bool *guessed = self ? COPY(ctx, self->taken, self->links.count) : NULL;
  if (!guessed || !ask_owners(ctx, &self->links, NULL, self->taken, sizeof *self->taken))
    return false;
  const bool again = on_any_rank(ctx, memcmp(guessed, self->taken, (size_t)self->links.count) != 0);
  if (again)
    take_links_back(ctx, self);
  release(ctx, guessed);
  return again;
}

bool mirror_links(context *ctx, const outline *self) {
  const ridge_zone *zone = self->cells->zone;
  int32_t *cell = NEW(ctx, int32_t, self->graph.vertex_count);
  FOR_EACH_ITEM (ctx, cell ? self->graph.vertex_count : 0, vertex)
    cell[vertex] = (int32_t)find_word(zone->held.key, zone->held.count, self->vertices.key[vertex]);
  if (cell)
    copy_links(ctx, &self->graph, cell, self->local);
  release(ctx, cell);
  return !failed(ctx);
}

bool propose_bridges(context *ctx, outline *self, list *bridges) {
  const uint64_t *key = self->cells->zone->held.key;
  const cell_link *all = bridges->items;
  halo wanted = {shortest_loop / 2, .stage = BRIDGED};
  COLLECT(ctx, &wanted.candidates, proposal, bridges->count, FEWEST_TESTS, i, found,
          propose(ctx, self,
                  key_of_link(BRIDGED, priority_of_bridge(&all[i]), key[all[i].vertex[0]]), &all[i],
                  &found));
  release(ctx, bridges->items);
  *bridges = (list){0};
  return renew_halo(ctx, self, wanted);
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

/* The ghosts of the outline stay the ones that the ranks tell each other about. */
static void hand_ghosts_on(context *ctx, holding *from, const int32_t *new_number, holding *to) {
  to->ghosts = from->ghosts;
  to->asked = from->asked;
  from->ghosts = (delivery){0};
  from->asked = NULL;
  FOR_EACH_ITEM (ctx, sent_count(ctx, &to->ghosts), i)
    to->ghosts.sent.items[i] = new_number[to->ghosts.sent.items[i]];
  FOR_EACH_ITEM (ctx, to->ghosts.count, i)
    to->asked[i] = new_number[to->asked[i]];
}

/* For each of the items, how many of the others have a lower key. */
static void count_keys_below(context *ctx, const holding *items, const holding *others,
                             int32_t *below) {
  FOR_EACH_SPAN (ctx, items->count, span) {
    int32_t at = -1;
    FOR_IN_SPAN (items->count, span, i) {
      if (at < 0)
        at = range_holding((const int64_t *)others->key, others->count, (int64_t)items->key[i]);
      while (at < others->count && others->key[at] < items->key[i])
        at++;
      below[i] = at;
    }
  }
}

/* Numbers both in the order of their keys, where an equal key is one item. Returns how many those
 * are. */
static int32_t merge_keys(context *ctx, const holding *vertices, const holding *cells,
                          int32_t *of_vertex, int32_t *of_cell) {
  /* For each vertex, how many before it are no cells. */
  int64_t *extra = NEW(ctx, int64_t, (int64_t)vertices->count + 1);
  if (!extra || !of_vertex || !of_cell)
    return 0;
  count_keys_below(ctx, vertices, cells, of_vertex);
  count_keys_below(ctx, cells, vertices, of_cell);
  FOR_EACH_ITEM (ctx, vertices->count, vertex)
    extra[vertex] =
        of_vertex[vertex] == cells->count || cells->key[of_vertex[vertex]] != vertices->key[vertex];
  const int64_t count = cells->count + counts_to_offsets(ctx, extra, vertices->count);
  FOR_EACH_ITEM (ctx, vertices->count, vertex)
    of_vertex[vertex] += (int32_t)extra[vertex];
  FOR_EACH_ITEM (ctx, cells->count, cell)
    of_cell[cell] = (int32_t)(cell + extra[of_cell[cell]]);
  release(ctx, extra);
  return (int32_t)count;
}

/* Copies the vertices to their new numbers. */
static void place_vertices(context *ctx, const skeleton *from, const holding *held,
                           const int32_t *number, skeleton *graph) {
  FOR_EACH_ITEM (ctx, held->count, i) {
    graph->vertices[number[i]] = from->vertices[i];
    graph->sheet[number[i]] = from->sheet[i];
    graph->held_vertices->key[number[i]] = held->key[i];
    graph->held_vertices->is_own[number[i]] = held->is_own[i];
  }
}

bool fill_in_sheets(context *ctx, outline *self, skeleton *graph) {
  const skeleton *local = self->local, *lines = &self->graph;
  const holding *cells = &self->cells->zone->held;
  int32_t *of_outline = NEW(ctx, int32_t, lines->vertex_count),
          *of_cell = NEW(ctx, int32_t, local->vertex_count);
  const int32_t count = merge_keys(ctx, &self->vertices, cells, of_outline, of_cell);
  holding *held = NEW(ctx, holding, 1);
  if (!held || !create_skeleton(ctx, &local->frame, count, graph))
    return false;
  *held =
      (holding){.count = count, .key = NEW(ctx, uint64_t, count), .is_own = NEW(ctx, bool, count)};
  if (failed(ctx))
    return false;
  graph->held_vertices = held;
  /* The outline has the later state of a vertex that both have. */
  place_vertices(ctx, local, cells, of_cell, graph);
  place_vertices(ctx, lines, &self->vertices, of_outline, graph);
  hand_ghosts_on(ctx, &self->vertices, of_outline, held);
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
  release_outline(ctx, self);
  return !failed(ctx);
}
