/* Tests the pairs of triangles whose boxes meet. Most are neighbours on a smooth or flat surface,
 * which exact tests in space find hardest. Seen along an axis they are plainly apart, and floating
 * point proves that for a vector of pairs at a time. The few others get the exact test. */
#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Intersection/NarrowPhase/triangle_soup.h"

enum { PAIRS_AT_ONCE = 64 };

typedef struct pair_batch {
  double corner[2][3][3][PAIRS_AT_ONCE]; /* [triangle][corner][axis] */
  scalar_bits welded[PAIRS_AT_ONCE];
} pair_batch;

typedef struct wide_point {
  real at[3];
} wide_point;

typedef struct flat_point {
  real u, v;
} flat_point;

INLINE wide_point load_point(const pair_batch *batch, int which, int k, int i) {
  const double(*own)[PAIRS_AT_ONCE] = batch->corner[which][k];
  return (wide_point){{load(own[0] + i), load(own[1] + i), load(own[2] + i)}};
}

INLINE wide_point offset_from(wide_point origin, wide_point p) {
  return (wide_point){{p.at[0] - origin.at[0], p.at[1] - origin.at[1], p.at[2] - origin.at[2]}};
}

INLINE real area(flat_point a, flat_point b) { return a.u * b.v - a.v * b.u; }

/* Uses the barycentric coordinates of b's corners in a. If one coordinate is below 0 for them all,
 * or above 1, a line parts the triangles. Common corners may lie on that line. */
INLINE unsigned plainly_apart(const pair_batch *batch, int i) {
  wide_point p[6];
  UNROLL
  for (int k = 0; k < 6; k++)
    p[k] = load_point(batch, k / 3, k % 3, i);
  const wide_point e = offset_from(p[0], p[1]), f = offset_from(p[0], p[2]);
  const real nx = real_abs(e.at[1] * f.at[2] - e.at[2] * f.at[1]),
             ny = real_abs(e.at[2] * f.at[0] - e.at[0] * f.at[2]),
             nz = real_abs(e.at[0] * f.at[1] - e.at[1] * f.at[0]);
  const lane_mask drop_x = nx > real_max(ny, nz), drop_y = ny > real_max(nx, nz);
  flat_point flat[6];
  real widest_u = splat(0), widest_v = splat(0);
  UNROLL
  for (int k = 1; k < 6; k++) {
    const wide_point offset = offset_from(p[0], p[k]);
    flat[k] = (flat_point){choose(drop_x, offset.at[2], offset.at[0]),
                           choose(drop_y, offset.at[2], offset.at[1])};
    widest_u = real_max(widest_u, real_abs(flat[k].u));
    widest_v = real_max(widest_v, real_abs(flat[k].v));
  }
  /* No difference below has more than four areas, each within 2^-49 of this product. The product
   * overflows before they do. */
  const real error = widest_u * widest_v * 16 * 0x1p-50 + 0x1p-1000;
  const real signed_whole = area(flat[1], flat[2]), whole = real_abs(signed_whole),
             turn = choose(signed_whole < 0, splat(-1), splat(1));
  const lane_mask welded = load_bits(batch->welded + i), proper = whole > error;
  lane_mask below[3] = {proper, proper, proper}, above[3] = {proper, proper, proper};
  UNROLL
  for (int j = 3; j < 6; j++) {
    const real second = turn * area(flat[j], flat[2]), third = turn * area(flat[1], flat[j]);
    const real weight[3] = {whole - second - third, second, third};
    lane_mask common[3];
    UNROLL
    for (int k = 0; k < 3; k++)
      common[k] = welded & (p[j].at[0] == p[k].at[0]) & (p[j].at[1] == p[k].at[1]) &
                  (p[j].at[2] == p[k].at[2]);
    UNROLL
    for (int k = 0; k < 3; k++) {
      below[k] &= (weight[k] < -error) | common[(k + 1) % 3] | common[(k + 2) % 3];
      above[k] &= (weight[k] > whole + error) | common[k];
    }
  }
  return lanes_where(below[0] | below[1] | below[2] | above[0] | above[1] | above[2]);
}

INLINE void gather_pair(const triangle_soup *soup, bool single, id_pair pair, pair_batch *batch,
                        int i) {
  batch->welded[i] = -(scalar_bits)are_welded(soup, pair);
  UNROLL
  for (int k = 0; k < 6; k++) {
    const int64_t point = soup->corners[3 * (int64_t)(k < 3 ? pair.first : pair.second) + k % 3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
      batch->corner[k / 3][k % 3][axis][i] =
          single ? ((const float *)soup->points.xyz)[3 * point + axis]
                 : ((const double *)soup->points.xyz)[3 * point + axis];
  }
}

/* Keeps the indices of the pairs that remain in doubt, and returns how many. */
INLINE int sift(triangle_soup soup, bool single, const id_pair *pairs, bool swapped, int *doubtful,
                int count) {
  int kept = 0;
  for (int start = 0; start < count; start += PAIRS_AT_ONCE) {
    const int size = (int)min64(PAIRS_AT_ONCE, count - start);
    pair_batch batch;
    for (int i = 0; i < divide_up(size, LANES) * LANES; i++) {
      const id_pair pair = pairs[doubtful[start + (i < size ? i : 0)]];
      gather_pair(&soup, single, swapped ? (id_pair){pair.second, pair.first} : pair, &batch, i);
    }
    uint64_t apart = 0;
    for (int i = 0; i < size; i += LANES)
      apart |= (uint64_t)plainly_apart(&batch, i) << i;
    for (uint64_t rest = ~apart & (UINT64_MAX >> (PAIRS_AT_ONCE - size)); rest; rest &= rest - 1)
      doubtful[kept++] = doubtful[start + __builtin_ctzll(rest)];
  }
  return kept;
}

void ISA_NAME(test_triangles)(const void *objects, const id_pair *pairs, int count, uint8_t *keep) {
  const triangle_soup *soup = objects;
  int doubtful[NARROW_BATCH], left = count;
  for (int i = 0; i < count; i++)
    doubtful[i] = i;
  memset(keep, 0, (size_t)count);
  for (int swapped = 0; swapped < 2; swapped++)
    left = soup->points.type == ARETE_FLOAT32 ? sift(*soup, true, pairs, swapped, doubtful, left)
                                              : sift(*soup, false, pairs, swapped, doubtful, left);
  for (int i = 0; i < left; i++) {
    const id_pair pair = pairs[doubtful[i]];
    const placed_triangle a = triangle_at(soup, pair.first), b = triangle_at(soup, pair.second);
    /* A strip can cross itself. The triangles of a polygon may touch where its corners line up. */
    keep[doubtful[i]] = (soup->cell[pair.first] != soup->cell[pair.second] ||
                         (soup->in_strip && soup->in_strip[pair.first])) &&
                        triangles_meet(&a, &b, are_welded(soup, pair));
  }
}
