/* Which shells close up together, where more or fewer than two faces meet in an edge.
 *
 * A cycle is a set of shells that has an even number of faces at every edge. Fins are in none, and
 * are peeled off. What is left of a body is mostly one cycle, at least without the walls that two
 * neighbours have saved. Else it has chambers, and a point is in one of them if it is in any cycle
 * (Alexander duality); 64 cycles drawn at random stand for all. */
#include "Core/disjoint_sets.h"
#include "Intersection/Parts/assembly.h"

/* So few shells leave no room for a cavity, but may be bodies that overlap from a common face. */
enum { FEW_SHELLS = 4 };

typedef struct junctions {
  shell *shells;
  int32_t shell_count, count;  /* the latter of borders */
  int32_t *edge_of, *shell_of; /* each border; an edge is named by its first one */
  groups of_edge, of_shell;    /* their borders */
  bool *unknown;               /* of each shell: whether its cycles are */
  int32_t *waiting;            /* at each edge: the borders of unknown shells */
  uint64_t *sum;               /* at each edge: of the cycles of the others */
  int32_t *ready, ready_count; /* edges where one border was left waiting */
} junctions;

typedef struct body_tally {
  int32_t shells, first_closed;
  bool odd, odd_without_walls, has_single;
  uint64_t *conflicts; /* [64] by their lowest bit; optional */
} body_tally;

static void settle(junctions *self, int32_t index, uint64_t cycles) {
  self->unknown[index] = false;
  self->shells[index].cycles = cycles;
  for (int32_t at = self->of_shell.start[index]; at < self->of_shell.start[index + 1]; at++) {
    const int32_t edge = self->edge_of[self->of_shell.items[at]];
    self->sum[edge] ^= cycles;
    if (--self->waiting[edge] == 1)
      self->ready[self->ready_count++] = edge;
  }
}

static int32_t shell_in(const junctions *self, int32_t at) {
  return self->shell_of[self->of_edge.items[at]];
}

/* The last shell at an edge must even it out. */
static void propagate(junctions *self) {
  while (self->ready_count > 0) {
    const int32_t edge = self->ready[--self->ready_count];
    for (int32_t at = self->of_edge.start[edge]; self->waiting[edge] == 1; at++)
      if (self->unknown[shell_in(self, at)])
        settle(self, shell_in(self, at), self->sum[edge]);
  }
}

/* Leaves out the shells that are closed by themselves. */
static bool index_borders(context *ctx, const border *borders, junctions *self) {
  uint64_t *keys = NEW(ctx, uint64_t, self->count),
           *unpaired = NEW_ZEROED(ctx, uint64_t, self->shell_count);
  if (failed(ctx))
    return false;
  FOR_EACH_ITEM (ctx, self->count, i) {
    keys[i] = hash_number((uint64_t)borders[i].edge);
    __atomic_fetch_xor(&unpaired[borders[i].shell], keys[i], __ATOMIC_RELAXED);
  }
  if (!(self->edge_of = first_with_key(ctx, keys, self->count)))
    return false;
  FOR_EACH_ITEM (ctx, self->shell_count, index)
    self->unknown[index] = unpaired[index] != 0;
  FOR_EACH_ITEM (ctx, self->count, i) {
    self->shell_of[i] = self->unknown[borders[i].shell] ? borders[i].shell : -1;
    if (self->shell_of[i] < 0)
      self->edge_of[i] = -1;
    else
      add_atomically(&self->waiting[self->edge_of[i]], 1);
  }
  RELEASE(ctx, keys, unpaired);
  return group_by_key(ctx, self->edge_of, self->count, self->count, &self->of_edge) &&
         group_by_key(ctx, self->shell_of, self->count, self->shell_count, &self->of_shell);
}

static bool is_single(const shell *self) { return self->copies % 2 == 0; }

static void group_shells(context *ctx, const junctions *self, int32_t *body, body_tally *tallies) {
  FOR_EACH_ITEM (ctx, self->count, edge)
    for (int32_t at = self->of_edge.start[edge], last = -1; at < self->of_edge.start[edge + 1];
         at++)
      if (self->unknown[shell_in(self, at)]) {
        if (last >= 0)
          join_sets_atomically(body, last, shell_in(self, at));
        last = shell_in(self, at);
      }
  flatten_sets(ctx, body, self->shell_count);
  for (int32_t index = 0; index < self->shell_count; index++) {
    tallies[body[index]].shells++;
    tallies[body[index]].has_single |= is_single(&self->shells[index]);
  }
  for (int32_t edge = 0; edge < self->count; edge++) {
    body_tally *own = NULL;
    bool odd = false;
    for (int32_t at = self->of_edge.start[edge]; at < self->of_edge.start[edge + 1]; at++)
      if (self->unknown[shell_in(self, at)]) {
        own = &tallies[body[shell_in(self, at)]];
        odd ^= is_single(&self->shells[shell_in(self, at)]);
      }
    if (own) {
      own->odd |= self->waiting[edge] % 2 == 1;
      own->odd_without_walls |= odd;
    }
  }
}

static void choose_cycles(junctions *self, const int32_t *body, const body_tally *tallies) {
  for (int32_t index = 0; index < self->shell_count; index++) {
    const body_tally *own = &tallies[body[index]];
    if (!self->unknown[index])
      continue;
    if (own->shells > FEW_SHELLS && (!own->odd || (!own->odd_without_walls && own->has_single))) {
      self->shells[index].cycles = !own->odd || is_single(&self->shells[index]);
      continue;
    }
    /* A seed from within the body is the same on whichever rank judges it. */
    settle(self, index, hash_number((uint64_t)(index - body[index])));
    propagate(self);
  }
}

static uint64_t without_conflicts(const body_tally *own, uint64_t cycles) {
  for (int bit = 0; own->conflicts && bit < 64; bit++)
    cycles ^= cycles >> bit & 1 ? own->conflicts[bit] : 0;
  return cycles;
}

/* A choice that was not free after all leaves an edge odd. Gauss's elimination takes it back. */
static void resolve_conflicts(context *ctx, const junctions *self, const int32_t *body,
                              body_tally *tallies) {
  for (int32_t edge = 0; edge < self->count; edge++) {
    if (!self->sum[edge])
      continue;
    int32_t at = self->of_edge.start[edge];
    while (!self->shells[shell_in(self, at)].cycles)
      at++;
    body_tally *own = &tallies[body[shell_in(self, at)]];
    const uint64_t left = without_conflicts(own, self->sum[edge]);
    if (left && (own->conflicts || (own->conflicts = NEW_ZEROED(ctx, uint64_t, 64))))
      own->conflicts[__builtin_ctzll(left)] = left;
  }
  for (int32_t index = 0; index < self->shell_count; index++) {
    body_tally *own = &tallies[body[index]];
    shell *next = &self->shells[index];
    next->cycles = without_conflicts(own, next->cycles);
    if (index == body[index] || own->first_closed < 0)
      own->first_closed = next->cycles ? index : -1;
    next->body = next->cycles ? own->first_closed : -1;
  }
  for (int32_t index = 0; index < self->shell_count; index++)
    release(ctx, tallies[index].conflicts);
}

bool close_shells(context *ctx, const list *borders, assembly *all) {
  const int32_t count = (int32_t)borders->count;
  if (count == 0)
    return true;
  junctions self = {all->shells,
                    all->shell_count,
                    count,
                    .shell_of = NEW(ctx, int32_t, count),
                    .unknown = NEW(ctx, bool, all->shell_count),
                    .waiting = NEW_ZEROED(ctx, int32_t, count),
                    .sum = NEW_ZEROED(ctx, uint64_t, count),
                    .ready = NEW(ctx, int32_t, count)};
  int32_t *body = new_sets(ctx, all->shell_count);
  body_tally *tallies = NEW_ZEROED(ctx, body_tally, all->shell_count);
  if (failed(ctx) || !index_borders(ctx, borders->items, &self))
    return false;
  for (int32_t edge = 0; edge < count; edge++)
    if (self.waiting[edge] == 1)
      self.ready[self.ready_count++] = edge;
  propagate(&self);
  group_shells(ctx, &self, body, tallies);
  choose_cycles(&self, body, tallies);
  resolve_conflicts(ctx, &self, body, tallies);
  release_groups(ctx, &self.of_edge);
  release_groups(ctx, &self.of_shell);
  RELEASE(ctx, self.edge_of, self.shell_of, self.unknown, self.waiting, self.sum, self.ready, body,
          tallies);
  return !failed(ctx);
}
