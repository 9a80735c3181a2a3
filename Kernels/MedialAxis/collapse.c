/* A cell that bounds exactly one other is free, and the two can go together without changing the
 * topology. Done in rounds, this burns the complex from its rims like a grass fire. Hairs burn as
 * fast as the faces around them; an edge that outlives its faces by some rounds is part of a real
 * curve, and stays (Liu, Chambers, Letscher and Ju, 2010). */
#include "MedialAxis/fronts.h"

#include <stdlib.h>

typedef struct fire {
  cell_complex cells;
  double pruning;
} fire;

static inline void notice(context *ctx, const fire *self, tile *own, front at) {
  const unsigned cofaces = cofaces_of(&self->cells, at.cell);
  if (is_one(cofaces))
    send_front(ctx, own, at);
  else if (cofaces == 0 && (at.cell & CUBE))
    let_ripen(ctx, own, at);
}

/* The front after crossing to a neighbouring cell. */
static inline front step(const cell_complex *self, front from, int axis, int side, bool counted) {
  from.cell = cell_beside(self, from.cell, axis, side);
  for (int k = 0; k < 3; k++)
    from.travelled[k] =
        (int16_t)(from.travelled[k] +
                  (2 * side - 1) * (counted & (k == axis) & (abs(from.travelled[k]) < INT16_MAX)));
  return from;
}

static bool is_within_pruning(const fire *self, front at_face) {
  const sample_mask *mask = self->cells.mask;
  const vec3 way = reach_in_frame(
      mask, (reach){{at_face.travelled[0], at_face.travelled[1], at_face.travelled[2]}});
  const double excess = length3(way) / 2 - 1;
  if (excess <= self->pruning)
    return true;
  const int64_t place = at_face.cell >> 3;
  const double depth = depth_at(mask, place),
               radius =
                   depth > 0
                       ? depth
                       : depth_at(mask, place_beside(mask, place,
                                                     __builtin_ctz((unsigned)~at_face.cell), -1));
  return excess <= self->pruning * radius;
}

static inline void notice_boundary(context *ctx, const fire *self, tile *own, front at,
                                   int64_t except, bool counted) {
  for (unsigned axes = at.cell & CUBE; axes; axes &= axes - 1)
    for (int side = 0; side < 2; side++) {
      const front next = step(&self->cells, at, __builtin_ctz(axes), side, counted);
      if (next.cell != except)
        notice(ctx, self, own, next);
    }
}

static void burn_cell(context *ctx, const fire *self, tile *own, front at) {
  const cell_complex *cells = &self->cells;
  const unsigned cofaces = cofaces_of(cells, at.cell);
  if (!is_one(cofaces))
    return;
  const int axis = __builtin_ctz(cofaces) / 2, side = __builtin_ctz(cofaces) % 2;
  const bool marked = has_cell(cells->marked, cell_beside(cells, at.cell, axis, side));
  const front over = step(cells, at, axis, side, marked);
  if ((at.cell & CUBE) == 0) {
    /* A piece's last edge stays, since a single point could not be shown. */
    if (marked || is_one(cofaces_of(cells, cell_beside(cells, over.cell, axis, side))))
      return;
  } else if (marked && !is_within_pruning(self, over)) {
    return;
  }
  clear_cell(cells->present, at.cell);
  clear_cell(cells->present, over.cell);
  notice_boundary(ctx, self, own, over, at.cell, marked);
  notice_boundary(ctx, self, own, at, -1, false);
}

/* With a copy of the mask that no write to the cells can change, its strides stay in registers. */
static inline fire fire_on(const fire *shared, const sample_mask *mask) {
  fire own = *shared;
  own.cells.mask = mask;
  return own;
}

static inline void burn_cells(context *ctx, const fire *shared, const sample_mask mask, tile *own,
                              const front *at, int64_t count) {
  const fire self = fire_on(shared, &mask);
  for (int64_t i = 0; i < count; i++)
    burn_cell(ctx, &self, own, at[i]);
}

__attribute__((flatten)) static void burn(context *ctx, const void *user, tile *own,
                                          const front *at, int64_t count) {
  const fire *self = user;
  if (self->cells.mask->sparse)
    burn_cells(ctx, self, *self->cells.mask, own, at, count);
  else
    burn_cells(ctx, self, full_mask(self->cells.mask), own, at, count);
}

static inline void light_edges(context *ctx, const fire *shared, const sample_mask mask,
                               tile *own) {
  const fire self = fire_on(shared, &mask);
  EACH_PLACE_IN_TILE (place, &self.cells, EDGE_BITS, own)
    for (unsigned edges = self.cells.present[place] & EDGE_BITS; edges; edges &= edges - 1)
      notice(ctx, &self, own, (front){.cell = 8 * place + __builtin_ctz(edges)});
}

__attribute__((flatten)) static void light_tile(context *ctx, const fire *self, tile *own) {
  if (self->cells.mask->sparse)
    light_edges(ctx, self, *self->cells.mask, own);
  else
    light_edges(ctx, self, full_mask(self->cells.mask), own);
}

static void light_rims(context *ctx, const fire *self, fronts *rims) {
  PARALLEL_TASKS(ctx)
  for (int64_t i = 0; i < rims->count; i++)
    light_tile(ctx, self, &rims->tiles[i]);
}

static bool burn_from_rims(context *ctx, const fire *self, fronts *rims) {
  if (!create_fronts(ctx, &self->cells, rims) || !remove_cubes(ctx, &self->cells))
    return false;
  light_rims(ctx, self, rims);
  return spread_fronts(ctx, rims, NULL, self->cells.marked, burn, self);
}

/* Only the faces between two of the voids, or without those, all. Returns how many. */
static int64_t puncture_faces(context *ctx, const fire *self, fronts *rims,
                              const mask_pieces *voids) {
  const cell_complex *cells = &self->cells;
  int64_t count = 0;
  for (tile *own = rims->tiles; own < rims->tiles + rims->count && keep_going(ctx, 0); own++)
    EACH_PLACE_IN_TILE (place, cells, FACE_BITS, own)
      for (int axis = 2; axis >= 0; axis--) {
        const int64_t face = 8 * place + (CUBE ^ 1 << axis);
        if (!has_cell(cells->present, face) || (voids && !join_voids_at(cells, voids, face)))
          continue;
        clear_cell(cells->present, face);
        count++;
        notice_boundary(ctx, self, own, (front){.cell = face}, -1, false);
        spread_fronts(ctx, rims, own, cells->marked, burn, self);
      }
  return count;
}

static bool has_faces(context *ctx, const cell_complex *cells) {
  const int64_t places = cells->mask->places;
  bool any = false;
#pragma omp parallel for num_threads(span_team(ctx, places / 32)) reduction(|| : any)
  for (int span = 0; span < span_count(places); span++)
    any = any || next_place_with(cells, span_start(places, span), span_start(places, span + 1),
                                 FACE_BITS) >= 0;
  return any;
}

/* A face with one void on both sides spans a loop, and burns once the cavities around it are open.
 */
bool collapse_to_curves(context *ctx, cell_complex *cells, int64_t *cavities) {
  const fire self = {.cells = *cells};
  fronts rims;
  mask_pieces voids = {0};
  if (!burn_from_rims(ctx, &self, &rims))
    return false;
  if (has_faces(ctx, cells) && find_voids(ctx, cells, &voids)) {
    *cavities = puncture_faces(ctx, &self, &rims, &voids);
    puncture_faces(ctx, &self, &rims, NULL);
  }
  RELEASE(ctx, voids.starts.words, voids.of_run);
  release_fronts(ctx, &rims);
  return !failed(ctx);
}

/* A face can come back if it meets the complex along one stretch of its boundary, and only at rims:
 * that undoes a collapse, and grows no fin. */
static bool can_grow_back(const cell_complex *self, int64_t face) {
  const int u = extends_along(face, 0) ? 0 : 1, v = extends_along(face, 2) ? 2 : 1;
  int edges = 0, vertices = 0;
  for (int k = 0; k < 4; k++) {
    const int64_t edge = cell_beside(self, face, k < 2 ? u : v, k & 1);
    edges += has_cell(self->present, edge);
    vertices +=
        has_cell(self->present, cell_beside(self, cell_beside(self, face, u, k & 1), v, k >> 1));
    const unsigned faces = cofaces_of(self, edge);
    if (faces && !is_one(faces))
      return false;
  }
  return vertices - edges == 1;
}

static void grow_from(context *ctx, const fire *self, tile *own, front at) {
  const cell_complex *cells = &self->cells;
  for (int k = 0; k < 6; k++) {
    if (extends_along(at.cell, k / 2))
      continue;
    const front over = step(cells, at, k / 2, k & 1, true);
    if (!has_cell(cells->marked, over.cell) || has_cell(cells->present, over.cell) ||
        !can_grow_back(cells, over.cell) || !is_within_pruning(self, over))
      continue;
    set_cell(cells->present, over.cell);
    for (int j = 0; j < 6; j++) {
      const front edge = step(cells, over, j / 2, j & 1, true);
      if (!extends_along(over.cell, j / 2) || has_cell(cells->present, edge.cell))
        continue;
      set_cell(cells->present, edge.cell);
      for (int side = 0; side < 2; side++)
        set_cell(cells->present,
                 cell_beside(cells, edge.cell, __builtin_ctz((unsigned)edge.cell), side));
      send_front(ctx, own, edge);
    }
  }
}

static void grow(context *ctx, const void *user, tile *own, const front *at, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    grow_from(ctx, user, own, at[i]);
}

/* The sheets that survive the fire grow back by as much as it took. */
bool collapse_to_sheets(context *ctx, cell_complex *cells, double pruning) {
  const fire self = {.cells = *cells, .pruning = pruning};
  fronts rims;
  if (!burn_from_rims(ctx, &self, &rims) || !keep_going(ctx, 0.7))
    return false;
  light_rims(ctx, &self, &rims);
  if (!spread_fronts(ctx, &rims, NULL, cells->marked, grow, &self))
    return false;
  release_fronts(ctx, &rims);
  return true;
}
