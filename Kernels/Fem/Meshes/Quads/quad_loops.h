/* The loops of quad_level.h, with an element in each lane. Follows a law; see form.h. */
#include "Core/Simd/wide_pairs.h"
#include "Fem/Meshes/Quads/quad_level.h"
#include "Fem/Meshes/Quads/quadrilateral.h"

INLINE quad_modes gather_modes(const scalar *field, int64_t components, const int32_t *node) {
  real v[4][2];
  UNROLL
  for (int k = 0; k < 4; k++)
    gather_pairs(field, components, node + k, 4, v[k]);
  return modes_of(v);
}

/* In float, coordinates are subtracted before they are rounded. */
INLINE quad_modes gather_shape(const mesh_level *mesh, const int32_t *node) {
#ifdef WIDE_DOUBLE
  return gather_modes(mesh->position->at, 3, node);
#else
  quad_modes modes = {0};
  for (int lane = 0; lane < LANES; lane++, node += 4)
    for (int i = 0; i < 2; i++) {
      const double a = mesh->position[node[0]].at[i], b = mesh->position[node[1]].at[i],
                   c = mesh->position[node[2]].at[i], d = mesh->position[node[3]].at[i];
      LANE(modes.diagonal[0][i], lane) = (float)(a - c);
      LANE(modes.diagonal[1][i], lane) = (float)(b - d);
      LANE(modes.hourglass[i], lane) = (float)((a - b) + (c - d));
    }
  return modes;
#endif
}

INLINE void gather_coefficients(const quad_level *level, int32_t first, real c[COEFFICIENTS]) {
  const int32_t last = (int32_t)min64(first + LANES, level->mesh->elements.count) - 1;
  const fem_space *space = level->a->space;
  for (int32_t index = first;
       index <= (level->mesh->root[first] == level->mesh->root[last] ? first : last); index++) {
    const int32_t child = index << 2 * level->halvings;
    UNROLL
    for (int k = 0; k < COEFFICIENTS; k++) {
      const scalar own = (scalar)(space->scale[child] *
                                  level->a->form.rows[COEFFICIENTS * label_of(space, child) + k]);
      if (index == first)
        c[k] = splat(own);
      else
        LANE(c[k], index - first) = own;
    }
  }
}

INLINE quad work_out(const quad_level *level, int32_t first) {
  const quad_modes x = gather_shape(level->mesh, nodes_of(&level->mesh->elements, first));
  const real *p = x.diagonal[0], *q = x.diagonal[1], *h = x.hourglass;
  const real twice_area = p[0] * q[1] - p[1] * q[0], inverse = 1 / twice_area;
  /* Four times the tangents at the centre. */
  const real along[2] = {q[0] - p[0], q[1] - p[1]}, across[2] = {-p[0] - q[0], -p[1] - q[1]};
  const scalar gauss = (scalar)0.57735026918962576;
  real c[COEFFICIENTS] = {0}, g[3] = {0}, block[3][3];
  gather_coefficients(level, first, c);
  UNROLL
  for (int point = 0; point < 4; point++) {
    const scalar xi = point & 1 ? gauss : -gauss, eta = point & 2 ? gauss : -gauss;
    const real s[2] = {along[0] + eta * h[0], along[1] + eta * h[1]},
               t[2] = {across[0] + xi * h[0], across[1] + xi * h[1]};
    const real dx = eta * t[1] - xi * s[1], dy = xi * s[0] - eta * t[0],
               weight = (scalar)(1.0 / 16) / real_abs(s[0] * t[1] - s[1] * t[0]);
    g[0] += weight * dx * dx;
    g[1] += weight * dy * dy;
    g[2] += weight * dx * dy;
  }
  find_block(c, 2, (real[3][3]){{g[0], g[2]}, {g[2], g[1]}}, block);
  quad self = {{{q[1] * inverse, -q[0] * inverse}, {-p[1] * inverse, p[0] * inverse}},
               {h[0], h[1]},
               .hourglass = {block[0][0], block[1][1], block[0][1]}};
  UNROLL
  for (int k = 0; k < COEFFICIENTS; k++)
    self.c[k] = c[k] * (real_abs(twice_area) / 2);
  return self;
}

static void find_quad_numbers(const void *level, void *numbers, int32_t first, int32_t end) {
  for (; first < end; first += LANES) {
    const quad_numbers self = {work_out(level, first)};
    UNROLL
    for (int k = 0; k < QUAD_NUMBERS; k++)
      store((scalar *)numbers + lane_position(first, k, QUAD_NUMBERS), self.at[k]);
  }
}

INLINE void add_forces(const quad *self, const scalar *u, const int32_t *node, int count,
                       scalar *force) {
  real f[4][2];
  quad_forces(self, gather_modes(u, 2, node), f);
  UNROLL
  for (int k = 0; k < 4; k++)
    scatter_add_pairs(force, node + k, 4, count, f[k]);
}

INLINE void add_run(const quad_job *job, bool stored, scalar *force, int32_t first, int32_t end) {
  const scalar *numbers = job->level->numbers[OWN_PRECISION].data;
  for (; first < end; first += LANES) {
    UNROLL
    for (int k = 0; k < QUAD_NUMBERS; k++)
      if (stored)
        __builtin_prefetch(numbers + lane_position(first + 64, k, QUAD_NUMBERS));
    const quad self = stored ? load_quad(numbers, first) : work_out(job->level, first);
    const int32_t *node = job->level->mesh->elements.node + 4 * (int64_t)first;
    UNROLL
    for (int64_t k = 0; k < LANES; k += 4)
      __builtin_prefetch(node + 512 + 4 * k);
    if (end - first >= LANES)
      add_forces(&self, job->u, node, LANES, force);
    else
      add_forces(&self, job->u, node, end - first, force);
  }
}

static void add_quad_forces(const void *job, void *force, int32_t first, int32_t end) {
  if (((const quad_job *)job)->level->numbers[OWN_PRECISION].data)
    add_run(job, true, force, first, end);
  else if (bytes_of(OWN_PRECISION) == sizeof(double))
    add_run(job, false, force, first, end);
}

static void add_quad_diagonals(const void *source, void *diagonal, int32_t first, int32_t end) {
  const quad_level *level = source;
  for (; first < end; first += LANES) {
    const quad self = load_quad(level->numbers[OWN_PRECISION].data, first);
    for (int k = 0; k < 4; k++) {
      const real *slope = self.slope[k % 2];
      const real bent =
          (scalar)((k + 1) & 2 ? -1 : 1) - slope[0] * self.skew[0] - slope[1] * self.skew[1];
      real own[2], block[3][3];
      find_block(self.c, 2,
                 (real[3][3]){{slope[0] * slope[0], slope[0] * slope[1]},
                              {slope[0] * slope[1], slope[1] * slope[1]}},
                 block);
      for (int i = 0; i < 2; i++)
        own[i] = block[i][i] + self.hourglass[i] * bent * bent;
      scatter_add_pairs(diagonal, nodes_of(&level->mesh->elements, first) + k, 4,
                        (int)min64(end - first, LANES), own);
    }
  }
}

#define QUAD_LOOPS find_quad_numbers, add_quad_forces, add_quad_diagonals
