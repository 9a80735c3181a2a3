/* What a layer adds. */
#include "Ridges/Layers/layers.h"
#include "Skeleton/lists.h"
#include "Skeleton/shared_values.h"

/* In spacings. A wider ridge is left to a coarser layer, which does not see the kinks between the
 * cells. The first limit is for a segment's narrowest place, and the second for each point. */
static const double widest_segment = 4, widest_point = 8;
/* In spacings. Ridges that the smoothing melts into one lie no farther from that. */
static const double least_cover = 2.5;
/* A piece with fewer vertices only grazes the layer's territory. */
enum { FEWEST_VERTICES = 6 };

static double cover_of(const merging *self, const layer *own, int32_t vertex) {
  return greater(least_cover * own->spacing, self->graph.vertices[vertex].radius / 2);
}

static bool is_eligible(const merging *self, const layer *own, int32_t segment, int64_t point) {
  const arete_ridge_layer *given = own->given;
  return segment >= 0 && given->trusted[point] &&
         given->ridges->strength[point] >= 0.999 * self->thresholds[0] &&
         (own->is_coarsest ||
          (own->found->radius[point] < widest_point * given->spacing &&
           own->found->segments.minimum_radius[segment] < widest_segment * given->spacing));
}

/* In the plane of a sheet that was cut off. Such a vertex comes nearer, or the seam would cut
 * corners. */
static bool lies_past_cut(const merging *self, int index, vec3 position, nearest_vertex rim) {
  if (self->beyond[rim.vertex] < 0 || self->triangle[rim.vertex] < 0 ||
      rim.distance < 0.75 * self->layers[index].spacing)
    return false;
  const vec3 normal =
                 normal_of(self, layer_of(self, index, rim.vertex), self->triangle[rim.vertex]),
             offset = sub3(position, position_of(&self->graph, rim.vertex));
  return fabs(dot3(offset, normal)) < 0.25 * rim.distance;
}

/* Also tells whether the vertex lies well away from all earlier ones. */
static bool look_for_cover(merging *self, int index, const vertex_tree *ends, int32_t vertex,
                           int32_t *loose_end) {
  const vec3 position = position_of(&self->graph, vertex);
  const double cover = cover_of(self, &self->layers[index], vertex);
  nearest_vertex best = {-1, 2 * cover}, end = {-1, 1.5 * cover};
  for (int earlier = index - 1; earlier >= 0; earlier--)
    find_nearer(&self->layers[earlier].kept, &self->graph, position, &best);
  const bool on_sheet = self->triangle[vertex] >= 0,
             covered =
                 best.distance < cover && !(on_sheet && lies_past_cut(self, index, position, best));
  self->fate[vertex] = covered ? COVERED : KEPT;
  self->stand_in[vertex] = covered ? best.vertex : vertex;
  if (covered && !on_sheet)
    find_nearer(ends, &self->graph, position, &end);
  *loose_end = end.vertex;
  return best.vertex < 0;
}

static bool is_passed_by(const merging *self, int32_t vertex, int32_t loose_end) {
  return self->fate[vertex] == COVERED && loose_end < 0 &&
         !is_free_end(&self->graph, self->stand_in[vertex]);
}

/* A curve that comes near another ridge and leaves it again is not that ridge. */
static void uncover_passages(merging *self, const layer *own, const int32_t *loose_end,
                             int64_t line) {
  const int64_t *point = own->found->line_points + own->found->line_offsets[line],
                count = own->found->line_offsets[line + 1] - own->found->line_offsets[line];
  const int32_t first = own->first_vertex;
  for (int64_t start = 0, end = 1; end < count; start = end++) {
    const int32_t from = first + (int32_t)point[start];
    while (end + 1 < count &&
           is_passed_by(self, first + (int32_t)point[end], loose_end[point[end]]))
      end++;
    const int32_t to = first + (int32_t)point[end];
    if (self->fate[from] != KEPT || self->fate[to] != KEPT ||
        distance3(position_of(&self->graph, from), position_of(&self->graph, to)) >
            4 * cover_of(self, own, from))
      continue;
    for (int64_t at = start + 1; at < end; at++) {
      self->fate[first + point[at]] = KEPT;
      self->stand_in[first + point[at]] = first + (int32_t)point[at];
    }
  }
}

typedef struct pieces {
  int32_t *sets; /* of the layer's points */
  bool *goes_on; /* of each point: beside a place where an earlier layer was cut off */
  const int32_t *loose_end;
} pieces;

static void meet(const merging *self, const layer *own, const pieces *all, int64_t a, int64_t b) {
  const uint8_t *fate = self->fate + own->first_vertex;
  if (fate[a] != KEPT)
    return;
  if (fate[b] == KEPT)
    join_sets_atomically(all->sets, (int32_t)a, (int32_t)b);
  else if (fate[b] == LEFT_OUT)
    raise_number(&self->beyond[own->first_vertex + a], own->first_vertex + (int32_t)b);
  else if (self->triangle[own->first_vertex + b] < 0
               ? all->loose_end[b] >= 0
               : self->beyond[self->stand_in[own->first_vertex + b]] >= 0)
    raise_flag(&all->goes_on[a]);
}

static void find_pieces(context *ctx, const merging *self, const layer *own, const pieces *all) {
  const arete_skeleton *found = own->found;
  FOR_EACH_WALK (ctx, found->line_count, line)
    EACH_LINE_PIECE(point, found, line) {
      meet(self, own, all, point[0], point[1]);
      meet(self, own, all, point[1], point[0]);
    }
  FOR_EACH_ITEM (ctx, found->triangle_count, triangle) {
    const int64_t *point = found->triangle_points + 3 * triangle;
    for (int k = 0; k < 6; k++)
      meet(self, own, all, point[k % 3], point[(k + 1 + k / 3) % 3]);
  }
  flatten_sets(ctx, all->sets, found->point_count);
}

/* A piece stays if it carries an earlier one on, or if it is a strong ridge of its own. The others
 * are faint, or what a coarse image makes of ridges that a finer one has shown. */
static bool keep_pieces(context *ctx, merging *self, const layer *own, const int32_t *segment,
                        const int32_t *loose_end, bool *is_apart) {
  const int64_t count = own->found->point_count;
  const int32_t *component = own->found->segments.component_id;
  uint8_t *fate = self->fate + own->first_vertex;
  const pieces all = {new_sets(ctx, count), NEW_ZEROED(ctx, bool, count), loose_end};
  bool *is_strong = NEW_ZEROED(ctx, bool, own->found->segments.count);
  int32_t *size = NEW_ZEROED(ctx, int32_t, count);
  if (failed(ctx))
    return false;
  find_pieces(ctx, self, own, &all);
  FOR_EACH_ITEM (ctx, count, point) {
    const int32_t piece = all.sets[point];
    if (segment[point] >= 0 && own->given->ridges->strength[point] >= 0.999 * self->thresholds[1])
      raise_flag(&is_strong[component[segment[point]]]);
    if (LOAD(all.goes_on[point]))
      raise_flag(&all.goes_on[piece]);
    if (LOAD(is_apart[point]))
      raise_flag(&is_apart[piece]);
    if (LOAD(size[piece]) < FEWEST_VERTICES)
      __atomic_fetch_add(&size[piece], 1, __ATOMIC_RELAXED);
  }
  FOR_EACH_ITEM (ctx, count, point) {
    const int32_t piece = all.sets[point];
    if (fate[point] == KEPT && !all.goes_on[piece] &&
        !(is_apart[piece] && is_strong[component[segment[point]]] &&
          (own->is_coarsest || size[piece] >= FEWEST_VERTICES)))
      fate[point] = LEFT_OUT;
  }
  RELEASE(ctx, all.sets, all.goes_on, is_strong, size);
  return true;
}

bool choose_vertices(context *ctx, merging *self, int index, int32_t *loose_end) {
  layer *own = &self->layers[index];
  const int64_t count = own->found->point_count;
  const int32_t first = own->first_vertex, *ends = self->loose_ends.items;
  int32_t *segment = segment_of_points(ctx, own->found);
  bool *is_apart = NEW_ZEROED(ctx, bool, count);
  list open = {0}, kept = {0};
  vertex_tree tree;
  COLLECT(ctx, &open, int32_t, self->loose_ends.count, FEWEST_TESTS, i, found,
          if (self->beyond[ends[i]] >= 0) PUSH(ctx, &found, int32_t, ends[i]));
  if (failed(ctx) || !build_vertex_tree(ctx, &self->graph, &open, &tree))
    return false;
  FOR_EACH_ITEM (ctx, 3 * own->found->triangle_count, corner)
    raise_number(&self->triangle[first + own->found->triangle_points[corner]],
                 (int32_t)(corner / 3));
  FOR_EACH_WALK (ctx, count, point)
    if (is_eligible(self, own, segment[point], point))
      is_apart[point] =
          look_for_cover(self, index, &tree, first + (int32_t)point, &loose_end[point]);
  FOR_EACH_WALK (ctx, own->found->line_count, line)
    uncover_passages(self, own, loose_end, line);
  if (!keep_pieces(ctx, self, own, segment, loose_end, is_apart))
    return false;
  COLLECT(ctx, &kept, int32_t, count, FEWEST_TESTS, point, found,
          if (self->fate[first + point] == KEPT)
              PUSH(ctx, &found, int32_t, first + (int32_t)point));
  RELEASE(ctx, segment, is_apart, tree.words, tree.box);
  return !failed(ctx) && build_vertex_tree(ctx, &self->graph, &kept, &own->kept);
}
