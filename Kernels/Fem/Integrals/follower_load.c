#include "Fem/Integrals/follower_load.h"

static bool is_on_face(const boundary_point *at, int k) {
  return at->shape[k] != 0 || length3(cross3(at->normal, at->slope[k])) > 0;
}

/* The points of one face follow each other, and share their couplings. */
static void add_point(boundary_integral *integral, const boundary_point *at) {
  list *couplings = integral->target;
  const double force = at->area * pressure_at(integral->where->region.condition, at);
  coupling own[MOST_FACE_NODES * MOST_FACE_NODES];
  int count = 0;
  for (int a = 0; a < at->count; a++)
    for (int b = 0; b < at->count; b++)
      if (a != b && is_on_face(at, a) && is_on_face(at, b))
        own[count++] = (coupling){
            at->node[a], at->node[b],
            scale3(force / 2, cross3(at->normal, sub3(scale3(at->shape[a], at->slope[b]),
                                                      scale3(at->shape[b], at->slope[a]))))};
  coupling *last = count > 0 && couplings->count >= count
                       ? (coupling *)couplings->items + couplings->count - count
                       : NULL;
  for (int k = 0; last && k < count; k++)
    last = last[k].row == own[k].row && last[k].column == own[k].column ? last : NULL;
  for (int k = 0; k < count; k++)
    if (last)
      last[k].w = add3(last[k].w, own[k].w);
    else
      PUSH(integral->ctx, couplings, coupling, own[k]);
}

bool add_follower(context *ctx, selector *where, follower_load *self) {
  if (where->space->boundary->list_couplings)
    where->space->boundary->list_couplings(ctx, where, &self->couplings);
  else
    integrate_over_boundary(ctx, where,
                            &(boundary_integral){.visit = add_point, .target = &self->couplings});
  return !failed(ctx);
}

bool finish_followers(context *ctx, const fem_space *space, follower_load *self) {
  const int64_t count = self->couplings.count;
  if (count > INT32_MAX)
    return fail(ctx, ARETE_TOO_LARGE,
                "A Pressure acts on too many faces for Buckling. Use a coarser solid.");
  int32_t *rows = count > 0 ? NEW(ctx, int32_t, count) : NULL;
  if (!rows)
    return !failed(ctx);
  FOR_EACH_ITEM (ctx, count, i)
    rows[i] = ((const coupling *)self->couplings.items)[i].row;
  group_by_key(ctx, rows, count, space->elements.node_count, &self->rows);
  release(ctx, rows);
  return !failed(ctx);
}

void add_follower_forces(context *ctx, const fem_space *space, const follower_load *self, vector u,
                         vector y) {
  const int components = space->components;
  const int64_t nodes = self->rows.start && !failed(ctx) ? space->elements.node_count : 0;
  PARALLEL_FOR(ctx)
  for (int64_t node = 0; node < nodes; node++) {
    vec3 sum = {0};
    for (int32_t at = self->rows.start[node]; at < self->rows.start[node + 1]; at++) {
      const coupling *own = (const coupling *)self->couplings.items + self->rows.items[at];
      sum = add3(sum, cross3(own->w, node_vector(u.data, components, own->column)));
    }
    for (int k = 0; k < components; k++)
      ((double *)y.data)[components * node + k] += sum.at[k];
  }
}
