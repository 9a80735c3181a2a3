/* Closes seams again. In each round the most promising pairs of charts are tried as one. */
#include "Core/joined_lists.h"
#include "Parameterization/Atlas/sheets.h"

enum { MOST_ROUNDS = 40, LEAST_EFFORT = 150000 };
/* Of the whole area. A larger chart is not bent to close a sharp edge. */
static const double largest_splinter = 1e-3;

/* A run of border edges along which two sheets can be sewn. */
typedef struct seam {
  int32_t sheet[2]; /* the first is the smaller */
  int32_t edge, count;
  plane_motion motion; /* of the first onto the second */
  double length, worth;
  bool fits; /* without bending */
} seam;

typedef struct joinery {
  workshop *shop;
  sheet *sheets;
  int32_t *sheet_of; /* of each triangle */
  bool *changed;     /* of each sheet, in the last round */
  list *seams_of;    /* of each sheet: where it is the first */
  seam *chosen;
} joinery;

static int32_t sheet_beyond(const joinery *self, int32_t edge) {
  const int32_t twin = self->shop->joinable[edge];
  return twin < 0 ? -1 : self->sheet_of[twin / 3];
}

static bool seam_goes_on(const joinery *self, int32_t edge, int32_t next) {
  const int32_t *twin = self->shop->joinable;
  return twin[edge] >= 0 && twin[next] >= 0 &&
         next_on_border(&self->shop->surface->mesh, twin[next]) == twin[edge];
}

/* Returns the mean square of what the banks are then apart. */
static double fit_banks(const workshop *shop, seam *own, double *length, double *sharp) {
  const triangle_mesh *mesh = &shop->surface->mesh;
  const uv_pair *place = shop->corner_place, from = place[own->edge],
                to = place[next_corner(shop->joinable[own->edge])];
  uv_pair sum[2] = {{0, 0}, {0, 0}}, turn = {0, 0};
  double squares = 0;
  for (int32_t i = 0, edge = own->edge; i < own->count; i++, edge = next_on_border(mesh, edge)) {
    const int32_t twin = shop->joinable[edge];
    const double weight = length2(sub2(place[next_corner(edge)], place[edge])) / 2;
    *length += 2 * weight;
    *sharp += bend_between(mesh, edge, twin) >= sharp_bend ? 2 * weight : 0;
    for (int k = 0; k < 2; k++) {
      const uv_pair p = sub2(place[k ? next_corner(edge) : edge], from),
                    q = sub2(place[k ? twin : next_corner(twin)], to);
      sum[0] = add_scaled2(sum[0], weight, p);
      sum[1] = add_scaled2(sum[1], weight, q);
      turn = add_scaled2(turn, weight, turn_between(p, q));
      squares += weight * (dot2(p, p) + dot2(q, q));
    }
  }
  const uv_pair p = scale2(1 / *length, sum[0]), q = scale2(1 / *length, sum[1]);
  turn = sub2(scale2(1 / *length, turn), turn_between(p, q));
  own->motion.turn = unit2(turn);
  own->motion.shift = sub2(add2(to, q), turn2(own->motion.turn, add2(from, p)));
  return squares / *length - dot2(p, p) - dot2(q, q) - 2 * length2(turn);
}

/* What the texture gains, as an area: the padding along the seam and something for the lost chart,
 * less the room that a worse outline takes. */
static double gain_of(const workshop *shop, const sheet *a, const sheet *b, const hull *joint,
                      double length) {
  if (!isfinite(shop->most_stretch))
    return length;
  if (joint->length > greater(longest_chart(shop), greater(a->hull.length, b->hull.length) * 1.01))
    return 0;
  const double padding = 1.3 * greater(shop->padding, 0.004) * sqrt(shop->area);
  return 2 * padding * (length + 4 * padding) + 0.1 * leniency(shop) * lesser(a->area, b->area) -
         (joint->area - a->hull.area - b->hull.area);
}

static void weigh_seam(context *ctx, const joinery *self, seam own) {
  const workshop *shop = self->shop;
  const sheet *a = &self->sheets[own.sheet[0]], *b = &self->sheets[own.sheet[1]];
  double length = 0, sharp = 0;
  const double misfit = fit_banks(shop, &own, &length, &sharp), area = a->area + b->area;
  own.length = length;
  own.fits = misfit < 1e-10 * length * length;
  const double room = area * shop->most_stretch - a->area * a->stretch - b->area * b->stretch;
  if (!own.fits && isfinite(room) &&
      (misfit > room || area > 1.7 * largest_chart(shop) ||
       (2 * sharp > length && a->area > largest_splinter * shop->area &&
        !shop->in_bundle[own.edge / 3])))
    return;
  const int32_t count = a->hull.count + b->hull.count;
  uv_pair *points =
      copy_with_room(ctx, b->hull.corners, b->hull.count, a->hull.count, sizeof(uv_pair));
  hull joint = {0};
  for (int32_t i = 0; points && i < a->hull.count; i++)
    points[b->hull.count + i] = move2(own.motion, a->hull.corners[i]);
  if (points && find_hull(ctx, points, count, &joint))
    own.worth = (gain_of(shop, a, b, &joint, length) - (isfinite(room) ? 2 * misfit : 0)) / area;
  if (own.worth > 0)
    PUSH(ctx, &self->seams_of[own.sheet[0]], seam, own);
  RELEASE(ctx, points, joint.corners);
}

/* Forgets the seams to sheets that have changed, and weighs them anew. */
static void find_seams(context *ctx, const joinery *self, int32_t s) {
  const triangle_mesh *mesh = &self->shop->surface->mesh;
  const sheet *own = &self->sheets[s];
  seam *known = self->seams_of[s].items;
  int64_t kept = 0;
  for (int64_t i = 0; i < self->seams_of[s].count && !self->changed[s]; i++)
    if (!self->changed[known[i].sheet[1]])
      known[kept++] = known[i];
  self->seams_of[s].count = kept;
  for (int32_t first = 0, end = 0; first < own->border_count && !own->is_pinned; first = end) {
    const int32_t *loop = own->border + first;
    for (end = first + 1; next_on_border(mesh, own->border[end - 1]) != loop[0];)
      end++;
    const int32_t size = end - first;
    int32_t start = 0;
    while (start < size && seam_goes_on(self, loop[(start + size - 1) % size], loop[start]))
      start++;
    for (int32_t i = start, count = 0; i < start + size; i += count) {
      for (count = 1; i + count < start + size &&
                      seam_goes_on(self, loop[(i + count - 1) % size], loop[(i + count) % size]);)
        count++;
      const int32_t other = sheet_beyond(self, loop[i % size]);
      if (other >= 0 && (self->changed[s] || self->changed[other]) &&
          (own->area < self->sheets[other].area ||
           (own->area == self->sheets[other].area && s < other)))
        weigh_seam(ctx, self, (seam){{s, other}, loop[i % size], count, .worth = 0});
    }
  }
}

static int32_t *sew(context *ctx, const workshop *shop, const seam *own) {
  triangle_mesh *mesh = &shop->surface->mesh;
  int32_t *edges = NEW(ctx, int32_t, own->count);
  for (int32_t i = 0; edges && i < own->count; i++)
    edges[i] = i == 0 ? own->edge : next_on_border(mesh, edges[i - 1]);
  for (int32_t i = 0; edges && i < own->count; i++)
    mesh->twin[mesh->twin[edges[i]] = shop->joinable[edges[i]]] = edges[i];
  return edges;
}

/* The patch has the second sheet's triangles first, and their places win. */
static bool lay_side_by_side(context *ctx, const workshop *shop, const seam *own, int32_t fixed,
                             patch *joint) {
  const triangle_mesh *mesh = &joint->surface.mesh;
  for (int32_t corner = 3 * mesh->triangle_count - 1; corner >= 0; corner--) {
    const uv_pair p = shop->corner_place[3 * joint->surface.source[corner / 3] + corner % 3];
    joint->place[mesh->vertex[corner]] = corner < 3 * fixed ? p : move2(own->motion, p);
  }
  measure_stretch(ctx, joint);
  return !isfinite(joint->stretch) || remove_overlap(ctx, joint, NULL, shop->most_stretch, 0);
}

static void try_seam(context *ctx, void *argument, int32_t i) {
  const joinery *self = argument;
  const workshop *shop = self->shop;
  const seam *own = &self->chosen[i];
  sheet *a = &self->sheets[own->sheet[0]], *b = &self->sheets[own->sheet[1]];
  int32_t *edges = sew(ctx, shop, own),
          *triangles = copy_with_room(ctx, b->triangles, b->count, a->count, sizeof(int32_t));
  if (failed(ctx))
    return;
  memcpy(triangles + b->count, a->triangles, (size_t)a->count * sizeof *triangles);
  patch joint;
  hull outline = {0};
  if (!extract_patch(ctx, shop->surface, triangles, a->count + b->count, shop->least_height,
                     shop->slot, &joint))
    return;
  joint.stretch = INFINITY;
  joint.steps = b->steps;
  joint.residual = b->residual;
  if (joint.border.count > 0 && !(own->fits ? lay_side_by_side(ctx, shop, own, b->count, &joint)
                                            : flatten_patch(ctx, shop, &joint, 0)))
    return;
  if (isfinite(joint.stretch) && joint.stretch <= shop->most_stretch &&
      outline_patch(ctx, &joint, &outline) && gain_of(shop, a, b, &outline, own->length) > 0) {
    for (int32_t t = 0; t < a->count; t++)
      self->sheet_of[a->triangles[t]] = own->sheet[1];
    release_sheet(ctx, a);
    keep_patch(ctx, shop, &joint, outline, b);
    self->changed[own->sheet[0]] = self->changed[own->sheet[1]] = true;
  } else {
    release(ctx, outline.corners);
    for (int32_t k = 0; k < own->count; k++)
      cut_edge(&shop->surface->mesh, edges[k]);
  }
  release_patch(ctx, &joint);
  RELEASE(ctx, edges, triangles);
}

static int by_falling_worth(const void *first, const void *second) {
  const seam *a = *(seam *const *)first, *b = *(seam *const *)second;
  return a->worth != b->worth ? (a->worth < b->worth) - (a->worth > b->worth) : a->edge - b->edge;
}

/* The best seams of which no two share a sheet, as far as the effort goes. Each is tried once. */
static int32_t choose_seams(context *ctx, joinery *self, int64_t *effort, int32_t *sizes) {
  const int64_t count = self->shop->sheets.count;
  list all = {0};
  for (const list *own = self->seams_of; own < self->seams_of + count; own++)
    for (seam *each = own->items; each && each < (seam *)own->items + own->count; each++)
      if (each->worth > 0)
        PUSH(ctx, &all, seam *, each);
  bool *taken = NEW_ZEROED(ctx, bool, count);
  int32_t chosen = 0;
  if (taken && all.count > 0)
    qsort(all.items, (size_t)all.count, sizeof(seam *), by_falling_worth);
  for (int64_t i = 0; taken && i < all.count; i++) {
    seam *own = ((seam **)all.items)[i];
    const int32_t size = self->sheets[own->sheet[0]].count + self->sheets[own->sheet[1]].count,
                  cost = own->fits ? size / 6 : size;
    if (taken[own->sheet[0]] || taken[own->sheet[1]] || cost > *effort)
      continue;
    taken[own->sheet[0]] = taken[own->sheet[1]] = true;
    *effort -= cost;
    sizes[chosen] = size;
    self->chosen[chosen++] = *own;
    own->worth = 0;
  }
  RELEASE(ctx, all.items, taken);
  return chosen;
}

bool join_sheets(context *ctx, workshop *shop) {
  const int32_t count = (int32_t)shop->sheets.count, triangles = shop->surface->mesh.triangle_count;
  joinery self = {shop,
                  shop->sheets.items,
                  NEW_UNSET(ctx, int32_t, triangles),
                  NEW(ctx, bool, count),
                  NEW_ZEROED(ctx, list, count),
                  NEW(ctx, seam, count)};
  int32_t *sizes = NEW(ctx, int32_t, count);
  if (failed(ctx))
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t s = 0; s < count; s++) {
    self.changed[s] = true;
    for (int32_t t = 0; t < self.sheets[s].count; t++)
      self.sheet_of[self.sheets[s].triangles[t]] = s;
  }
  int64_t effort = triangles / 8 + LEAST_EFFORT;
  /* A chart that may stretch at will takes many more steps. */
  effort /= isfinite(shop->most_stretch) ? 1 : 3;
  for (int round = 0, chosen = 1; round < MOST_ROUNDS && chosen > 0; round++) {
    const double done = 0.85 - 0.2 * pow(0.8, round);
    begin_stage(ctx, done, done);
    PARALLEL_FOR(ctx)
    for (int32_t s = 0; s < count; s++)
      find_seams(ctx, &self, s);
    memset(self.changed, 0, (size_t)count * sizeof(bool));
    chosen = failed(ctx) ? 0 : choose_seams(ctx, &self, &effort, sizes);
    if (!run_by_size(ctx, sizes, chosen, try_seam, &self))
      return false;
  }
  for (int32_t s = 0; s < count; s++)
    release(ctx, self.seams_of[s].items);
  RELEASE(ctx, self.sheet_of, self.changed, self.seams_of, self.chosen, sizes);
  return true;
}
