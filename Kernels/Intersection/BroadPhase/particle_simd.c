#include "Core/Simd/wide_bits.h"
#include "Core/Simd/wide_packing.h"
#include "Core/atomics.h"
#include "Intersection/BroadPhase/particles.h"

/* Tests for each particle and pair past which the general search is faster; a doubt costs more. */
enum { MOST_TESTS = 96, TESTS_PER_DOUBT = 400, MARGIN = 3 * MAXIMUM_LANES };

/* The vector instructions read only the sign bits of a mask. */
INLINE unsigned lanes_with_sign(lane_mask bits) {
#ifdef FLOAT_INTRINSIC
  return lanes_where(bits);
#else
  return lanes_where(bits < 0);
#endif
}

INLINE int32_t coordinate_of(uint64_t place, int way) {
  return (int32_t)(place >> way * PARTICLE_BITS & ((1U << PARTICLE_BITS) - 1));
}

/* Its band, plus the band of what it reaches. */
INLINE int32_t key_of(int shift, int32_t reach, uint64_t place, int way) {
  return (coordinate_of(place, way) >> shift) + ((coordinate_of(place, way) + reach) >> shift);
}

INLINE bool find_places(const particle_grid *grid, bool single, int64_t first, int count,
                        uint64_t *restrict places) {
  const double limit = (1 << PARTICLE_BITS) - 1, scale = grid->scale;
  double origin[3];
  int64_t bit[3], outside = 0;
  for (int way = 0; way < 3; way++) {
    origin[grid->axis[way]] = grid->origin[way];
    bit[grid->axis[way]] = (int64_t)way * PARTICLE_BITS;
  }
  const float *narrow = (const float *)grid->points.xyz + 3 * first;
  const double *wide = single ? NULL : (const double *)grid->points.xyz + 3 * first;
  for (int64_t i = 0; i < count; i++) {
    uint64_t place = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
      const double exact = ((single ? narrow[3 * i + axis] : wide[3 * i + axis]) - origin[axis]) *
                           scale,
                   kept = lesser(greater(exact, 0), limit);
      outside |= kept != exact;
      place |= (uint64_t)(int32_t)kept << bit[axis];
    }
    places[i] = place;
  }
  return !outside;
}

/* From counts at start[1] on, to the cursors of a counting sort there. */
INLINE void start_cursors(int32_t *start, int keys) {
  for (int32_t key = 1, sum = 0; key <= keys; key++) {
    const int32_t own = start[key];
    start[key] = sum;
    sum += own;
  }
}

bool ISA_NAME(sort_particle_block)(const particle_grid *grid, int64_t block, uint64_t *places) {
  const int64_t first = block * PARTICLE_BLOCK;
  const int count = (int)min64(PARTICLE_BLOCK, grid->points.count - first),
            keys = grid->keys[ACROSS_SLABS], shift = grid->shift, reach = grid->at_most;
  if (!(grid->points.type == ARETE_FLOAT32 ? find_places(grid, true, first, count, places)
                                           : find_places(grid, false, first, count, places)))
    return false;
  int32_t *restrict start = grid->key_start + block * (keys + 1);
  particle *restrict sorted = grid->particles + first;
  memset(start, 0, (size_t)(keys + 1) * sizeof *start);
  for (int i = 0; i < count; i++) {
    start[1 + key_of(shift, reach, places[i], ACROSS_SLABS)]++;
    __builtin_prefetch(sorted + i, 1);
  }
  start_cursors(start, keys);
  for (int i = 0; i < count; i++)
    sorted[start[1 + key_of(shift, reach, places[i], ACROSS_SLABS)]++] =
        (particle){places[i], (int32_t)(first + i)};
  return true;
}

/* Sorted into buckets along its length. Across it, coordinates start at the band's own start. */
typedef struct column {
  int32_t count;
  float bucket_length;
  float *at[3];
  int32_t *id, *hits;
} column;

static column sort_column(const particle_grid *grid, const particle *given, int32_t count, int slab,
                          int band, int32_t *memory) {
  const int64_t stride = (divide_up(count + MARGIN, MAXIMUM_LANES) | 1) * MAXIMUM_LANES;
  const int shift = PARTICLE_BITS - (32 - __builtin_clz((unsigned)count)),
            buckets = 1 << (PARTICLE_BITS - shift);
  const int32_t corner[3] = {0, band << grid->shift, slab << grid->shift};
  float *restrict at = (float *)memory;
  int32_t *restrict id = memory + 3 * stride, *restrict start = memory + 4 * stride;
  memset(start, 0, (size_t)(buckets + 1) * sizeof *start);
  for (int32_t i = 0; i < count; i++)
    start[1 + (coordinate_of(given[i].place, ALONG) >> shift)]++;
  start_cursors(start, buckets);
  for (int32_t i = 0; i < count; i++) {
    const particle own = given[i];
    const int32_t to = start[1 + (coordinate_of(own.place, ALONG) >> shift)]++;
    UNROLL
    for (int way = 0; way < 3; way++)
      at[way * stride + to] = (float)(coordinate_of(own.place, way) - corner[way]);
    id[to] = own.id;
  }
  /* Far from each other, too. */
  for (int k = 0; k < 3 * MARGIN; k++)
    at[k / MARGIN * stride + count + k % MARGIN] = 1e9F * (float)(1 + k % MARGIN);
  memset(start, 0, (size_t)count * sizeof *start);
  return (column){count, (float)(1 << shift), {at, at + stride, at + 2 * stride}, id, start};
}

static bool deliver_hits(hit_sink *sink, column self, const int32_t *hits, int count) {
  const box_search *search = sink->search;
  for (int i = 0; i < count; i++) {
    const id_pair at = positions_in_hit(hits[i]);
    self.hits[at.first]++;
    self.hits[at.second]++;
  }
  if (search->list_pairs && !search->clusters && search->set->spheres && count > self.count)
    return deliver_column(sink, self.id, self.count, hits, count);
  for (int start = 0; start < count; start += NARROW_BATCH) {
    id_pair pairs[NARROW_BATCH];
    const int size = (int)min64(NARROW_BATCH, count - start);
    for (int i = 0; i < size; i++)
      pairs[i] = pair_in_column(self.id, hits[start + i]);
    if (!deliver_pairs(sink, pairs, size))
      return false;
  }
  return true;
}

/* Removes those of the hits that the integers cannot decide and double denies. Returns how many
 * hits are left, and adds to the doubts. */
static __attribute__((noinline)) int settle_doubts(const hit_sink *sink, const column *self,
                                                   bool round, float inner, int32_t *hits,
                                                   int count, int64_t *doubts) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    const id_pair at = positions_in_hit(hits[i]);
    float distance = 0;
    for (int way = 0; way < 3; way++) {
      const float offset = self->at[way][at.second] - self->at[way][at.first];
      distance = round ? distance + offset * offset : fmaxf(distance, fabsf(offset));
    }
    *doubts += distance >= inner;
    if (distance < inner || pair_meets(sink, pair_in_column(self->id, hits[i])))
      hits[kept++] = hits[i];
  }
  return kept;
}

enum { STEPS_IN_STRIDE = 4, HITS_AT_ONCE = 1 << 16 };

/* Each lane holds a particle, and meets the one `step` places on. */
INLINE void sweep_column(const particle_grid *grid, bool round, column self,
                         particle_workspace *own) {
  const float surely = (float)grid->surely, at_most = (float)grid->at_most,
              inner = round ? surely * surely : surely;
  const real outer = splat(round ? at_most * at_most : at_most),
             horizon = splat(at_most + self.bucket_length);
  int32_t *hits = own->hits.items;
  const int32_t *counts = own->sink.search->counts;
  int found = 0;
  int64_t tests = 0, doubts = 0, allowed = MOST_TESTS * (int64_t)(self.count + 1024);
  for (int32_t a = 0; a < self.count && !own->dense; a += LANES) {
    const float *xs = self.at[0] + a, *ys = self.at[1] + a, *zs = self.at[2] + a;
    const real x = load(xs), y = load(ys), z = load(zs);
    /* The counts lie all over the memory. Asked for now, they are in the cache for add_hits. */
    for (int32_t i = a; counts && i < min64(a + LANES, self.count); i++)
      __builtin_prefetch(counts + self.id[i], 1, 2);
    int64_t step = 1;
    do {
      const int before = found;
      lane_mask doubtful = {0};
      UNROLL
      for (int k = 0; k < STEPS_IN_STRIDE; k++, step++) {
        const real other_y = load(ys + step), other_z = load(zs + step), dx = load(xs + step) - x,
                   dy = other_y - y, dz = other_z - z;
        const real distance = round ? dx * dx + dy * dy + dz * dz
                                    : real_max(real_abs(dx), real_max(real_abs(dy), real_abs(dz)));
        /* By their sign bits: beyond reach, or both foreign along one way. */
        const lane_mask apart = bits_of_real(outer - distance) |
                                (bits_of_real(y) & bits_of_real(other_y)) |
                                (bits_of_real(z) & bits_of_real(other_z));
        doubtful |= ~(apart | bits_of_real(distance - inner));
        found += store_lane_indices(hits + found, lanes_with_sign(~apart), LANES,
                                    a | (int32_t)step << 16);
      }
      if (__builtin_expect(lanes_with_sign(doubtful), 0))
        found = before + settle_doubts(&own->sink, &self, round, inner, hits + before,
                                       found - before, &doubts);
      if (found > HITS_AT_ONCE) {
        if (!deliver_hits(&own->sink, self, hits, found))
          return;
        allowed += (int64_t)MOST_TESTS * found;
        found = 0;
      }
    } while (lanes_at_least(horizon, load(xs + step - 1) - x));
    tests += (step - 1) * LANES;
    own->dense = tests + TESTS_PER_DOUBT * doubts > allowed + (int64_t)MOST_TESTS * found;
  }
  deliver_hits(&own->sink, self, hits, found);
  __atomic_fetch_add(&own->sink.search->comparisons, tests, __ATOMIC_RELAXED);
}

/* A column at the end of a part shares particles with the next. */
static void add_hits(column self, bool shared, int32_t *counts) {
  for (int32_t i = 0; counts && i < self.count; i++) {
    __builtin_prefetch(counts + self.id[min64(i + 32, self.count - 1)], 1);
    if (shared)
      add_atomically(&counts[self.id[i]], self.hits[i]);
    else
      counts[self.id[i]] += self.hits[i];
  }
}

/* Counts the slab's particles by their column keys; or, given room for them, sorts them. */
INLINE void visit_slab(const particle_grid *grid, int slab, int32_t *restrict start,
                       particle *restrict sorted) {
  const int shift = grid->shift, reach = grid->at_most, keys = grid->keys[ACROSS_SLABS],
            from = (int)max64(2 * slab - 1, 0);
  const int32_t *range = grid->key_start;
  for (int64_t first = 0; first < grid->points.count; first += PARTICLE_BLOCK, range += keys + 1) {
    const particle *own = grid->particles + first + range[from],
                   *end = grid->particles + first + range[2 * slab + 2],
                   *ahead = first + PARTICLE_BLOCK < grid->points.count
                                ? grid->particles + first + PARTICLE_BLOCK + range[keys + 1 + from]
                                : own;
    for (; own < end; own++, ahead++) {
      const int32_t to = start[1 + key_of(shift, reach, own->place, ACROSS_COLUMNS)]++;
      __builtin_prefetch(ahead);
      if (sorted) {
        __builtin_prefetch(sorted + to + 8, 1);
        sorted[to] = *own;
      }
    }
  }
}

void ISA_NAME(search_particle_slab)(const particle_grid *grid, int slab, int part, int parts,
                                    particle_workspace *own) {
  context *ctx = own->sink.ctx;
  const int keys = grid->keys[ACROSS_COLUMNS];
  int32_t start[4 * MOST_BANDS + 1] = {0};
  int64_t total = 0;
  visit_slab(grid, slab, start, NULL);
  for (int key = 0; key < keys; key++)
    total += start[key + 1];
  particle *sorted = total > 1 ? reuse(ctx, &own->slab, total + 8, sizeof *sorted) : NULL;
  if (!sorted || !reuse(ctx, &own->hits, HITS_AT_ONCE + (STEPS_IN_STRIDE + 1) * MAXIMUM_LANES,
                        sizeof(int32_t)))
    return;
  start_cursors(start, keys);
  visit_slab(grid, slab, start, sorted);
  int first_band = 0, end_band = 0;
  for (int key = 0; key < keys; key += 2) {
    first_band += start[key] < total * part / parts;
    end_band += start[key] < total * (part + 1) / parts;
  }
  for (int band = first_band; band < end_band && !own->dense; band++) {
    const int32_t first = start[max64(2 * band - 1, 0)], count = start[2 * band + 2] - first;
    own->dense = count >= LONGEST_COLUMN;
    int32_t *memory =
        count < 2 || own->dense
            ? NULL
            : reuse(ctx, &own->column, 6 * (int64_t)(count + 2 * MARGIN), sizeof *memory);
    if (!memory || !keep_going(ctx, own->sink.progress))
      continue;
    const column self = sort_column(grid, sorted + first, count, slab, band, memory);
    if (grid->round)
      sweep_column(grid, true, self, own);
    else
      sweep_column(grid, false, self, own);
    add_hits(self, parts > 1 && (band == first_band || band == end_band - 1),
             own->sink.search->counts);
  }
}
