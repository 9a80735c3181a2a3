/* The free map is turned and scaled onto the pins as well as that goes, then bent onto them, and
 * relaxed again. */
#include "Parameterization/Atlas/sheets.h"

enum { MOST_STEPS = 400, TURNS = 360 };
/* Of the texture: by so much rounding may put a border outside it. */
static const double slack = 1e-6;

/* Of the copies that a seam makes of a vertex, the first is held. */
static int32_t find_pins(const workshop *self, const patch *own, bool *held, uv_pair *target) {
  const triangle_mesh *whole = &self->surface->mesh, *mesh = &own->surface.mesh;
  int32_t count = 0;
  for (int32_t corner = 0; corner < 3 * mesh->triangle_count; corner++) {
    const int32_t original = 3 * own->surface.source[corner / 3] + corner % 3,
                  vertex = whole->vertex[original];
    if (isnan(self->pin[vertex].u) ||
        whole->corners.items[whole->corners.start[vertex]] != original)
      continue;
    held[mesh->vertex[corner]] = true;
    target[mesh->vertex[corner]] = self->pin[vertex];
    count++;
  }
  return count;
}

/* At which the turned outline stays in the texture. */
static double largest_scale(const hull *outline, uv_pair turn, uv_pair from, uv_pair to) {
  double scale = INFINITY;
  for (int32_t i = 0; i < outline->count; i++) {
    const uv_pair p = turn2(turn, sub2(outline->corners[i], from));
    scale = lesser(scale, p.u == 0 ? scale : (fabs((p.u > 0) - to.u) + slack) / fabs(p.u));
    scale = lesser(scale, p.v == 0 ? scale : (fabs((p.v > 0) - to.v) + slack) / fabs(p.v));
  }
  return scale;
}

/* The turn and scale that make it largest. A pin on the texture's side may leave only the turns
 * that lay an edge of the outline along that side. */
static uv_pair best_turn(const hull *outline, uv_pair from, uv_pair to) {
  uv_pair best = {0, 0};
  for (int32_t i = 0; i < TURNS / 4 + outline->count; i++) {
    uv_pair turn = turn2(turn_of(2 * PI * i / TURNS), outline->box_turn);
    if (i >= TURNS / 4) {
      const int32_t k = i - TURNS / 4;
      const uv_pair a = outline->corners[k],
                    along = unit2(sub2(outline->corners[(k + 1) % outline->count], a));
      if (fabs(cross2(along, sub2(from, a))) > slack * outline->length)
        continue;
      turn = (uv_pair){along.u, -along.v};
    }
    for (int quarter = 0; quarter < 4; quarter++, turn = left_of(turn)) {
      const double scale = largest_scale(outline, turn, from, to);
      best = scale > (1 + slack) * length2(best) ? scale2(scale, turn) : best;
    }
  }
  return best;
}

/* One pin bends nothing. Beside other pieces, this one takes its share of half the texture. */
static bool turn_around_pin(context *ctx, const workshop *self, patch *own, const bool *held,
                            const uv_pair *pin) {
  int32_t at = 0;
  while (!held[at])
    at++;
  hull outline = {0};
  if (!outline_patch(ctx, own, &outline))
    return false;
  const uv_pair from = own->place[at];
  uv_pair turn = best_turn(&outline, from, pin[at]);
  release(ctx, outline.corners);
  if (!(length2(turn) * outline.length > 1000 * slack))
    return refuse(ctx,
                  "The only pin of a piece is so near the texture's side that the piece has no "
                  "room around it. Move the pin inwards, or pin a second point.");
  if (own->surface.mesh.triangle_count < self->surface->mesh.triangle_count)
    turn = scale2(lesser(length2(turn), sqrt(0.5 / self->area)), unit2(turn));
  FOR_EACH_ITEM (ctx, own->surface.mesh.vertex_count, vertex) {
    const uv_pair p = add2(pin[at], turn2(turn, sub2(own->place[vertex], from)));
    own->place[vertex] = lower_of(upper_of(p, (uv_pair){0, 0}), (uv_pair){1, 1});
  }
  return true;
}

static plane_motion fit_to_pins(const patch *own, const bool *held, const uv_pair *target,
                                int32_t count) {
  const int32_t size = own->surface.mesh.vertex_count;
  uv_pair from = {0, 0}, to = {0, 0}, turn = {0, 0};
  double spread = 0, target_spread = 0;
  for (int32_t vertex = 0; vertex < size; vertex++)
    if (held[vertex]) {
      from = add_scaled2(from, 1.0 / count, own->place[vertex]);
      to = add_scaled2(to, 1.0 / count, target[vertex]);
    }
  for (int32_t vertex = 0; vertex < size; vertex++)
    if (held[vertex]) {
      const uv_pair p = sub2(own->place[vertex], from), q = sub2(target[vertex], to);
      turn = add2(turn, turn_between(p, q));
      spread += dot2(p, p);
      target_spread += dot2(q, q);
    }
  turn = scale2(sqrt(target_spread / spread), unit2(turn));
  return (plane_motion){turn, sub2(to, turn2(turn, from))};
}

/* By a harmonic displacement. */
static bool bend_onto_pins(context *ctx, patch *own, const bool *held, const uv_pair *target) {
  const triangle_mesh *mesh = &own->surface.mesh;
  uv_pair *shift = NEW_ZEROED(ctx, uv_pair, mesh->vertex_count);
  membrane skin;
  if (!shift || !create_membrane(ctx, own, &skin))
    return false;
  for (int32_t edge = 0; edge < 3 * mesh->triangle_count; edge++) {
    const int32_t a = mesh->vertex[edge], b = mesh->vertex[next_corner(edge)],
                  fixed = held[a] ? a : b, loose = a ^ b ^ fixed;
    if (held[a] != held[b])
      shift[loose] = add_scaled2(shift[loose], half_cotangent(own, edge),
                                 sub2(target[fixed], own->place[fixed]));
  }
  skin.held = held;
  if (!stiffen_membrane(ctx, &skin, NULL, 0) || !solve_membrane(ctx, &skin, 1e-6, shift))
    return false;
  FOR_EACH_ITEM (ctx, mesh->vertex_count, vertex)
    own->place[vertex] = held[vertex] ? target[vertex] : add2(own->place[vertex], shift[vertex]);
  if (relax(ctx, &skin, INFINITY, MOST_STEPS) && isfinite(own->stretch))
    remove_overlap(ctx, own, &skin, INFINITY, MOST_STEPS / 4);
  release_membrane(ctx, &skin);
  release(ctx, shift);
  return !failed(ctx);
}

static bool follow_pins(context *ctx, patch *own, const bool *held, const uv_pair *pin,
                        int32_t count) {
  const int32_t size = own->surface.mesh.vertex_count;
  uv_pair *target = NEW(ctx, uv_pair, size);
  if (!target)
    return false;
  const plane_motion forth = fit_to_pins(own, held, pin, count);
  const double scale = length2(forth.turn);
  if (!(scale > 0 && isfinite(scale)))
    return refuse(ctx, "The pins of a piece leave it no size in the texture. Pin two of its points "
                       "to different places.");
  const uv_pair back = scale2(1 / (scale * scale), (uv_pair){forth.turn.u, -forth.turn.v});
  FOR_EACH_ITEM (ctx, size, vertex)
    target[vertex] = turn2(back, sub2(pin[vertex], forth.shift));
  if (!bend_onto_pins(ctx, own, held, target))
    return false;
  if (!isfinite(own->stretch))
    return refuse(ctx, "A pinned piece would fold or overlap. Check that the pins are not mirrored "
                       "or crossed, use fewer, or add seams.");
  FOR_EACH_ITEM (ctx, size, vertex)
    own->place[vertex] = held[vertex] ? pin[vertex] : move2(forth, own->place[vertex]);
  release(ctx, target);
  return true;
}

bool pin_patch(context *ctx, const workshop *self, patch *own) {
  bool *held = NEW_ZEROED(ctx, bool, own->surface.mesh.vertex_count);
  uv_pair *pin = NEW_ZEROED(ctx, uv_pair, own->surface.mesh.vertex_count);
  if (failed(ctx))
    return false;
  const int32_t count = find_pins(self, own, held, pin);
  if (!(count == 1 ? turn_around_pin(ctx, self, own, held, pin)
                   : follow_pins(ctx, own, held, pin, count)))
    return false;
  FOR_EACH_ITEM (ctx, own->surface.mesh.triangle_count, t)
    self->is_pinned[own->surface.source[t]] = true;
  RELEASE(ctx, held, pin);
  return true;
}
