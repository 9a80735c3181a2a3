/* The loops of quad_level.h, with an element in each lane. */
#include "Core/wide_pairs.h"
#include "Elasticity/Quads/quad_level.h"

typedef struct quad {
  real slope[2]
            [2]; /* of the first two shape functions at the centre; the others have the opposite */
  real skew[2];  /* the hourglass mode of the coordinates */
  real lambda, mu;   /* times the area */
  real hourglass[3]; /* its stiffness: XX YY XY */
} quad;

/* The two diagonals and the hourglass mode of a field. */
typedef struct quad_modes {
  real diagonal[2][2], hourglass[2];
} quad_modes;

INLINE quad_modes gather_modes(const scalar *field, int64_t width, const int32_t *node) {
  real v[4][2];
  quad_modes modes;
  UNROLL
  for (int k = 0; k < 4; k++)
    gather_pairs(field, width, node + k, 4, v[k]);
  UNROLL
  for (int i = 0; i < 2; i++) {
    modes.diagonal[0][i] = v[0][i] - v[2][i];
    modes.diagonal[1][i] = v[1][i] - v[3][i];
    modes.hourglass[i] = (v[0][i] - v[1][i]) + (v[2][i] - v[3][i]);
  }
  return modes;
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

INLINE void gather_materials(const quad_level *level, int32_t first, real *lambda, real *mu) {
  const int32_t last = (int32_t)min64(first + LANES, level->mesh->elements.count) - 1;
  const material own = quad_material(level, first);
  *lambda = splat((scalar)own.lambda);
  *mu = splat((scalar)own.mu);
  for (int32_t index = first + 1;
       level->mesh->root[first] != level->mesh->root[last] && index <= last; index++) {
    LANE(*lambda, index - first) = (scalar)quad_material(level, index).lambda;
    LANE(*mu, index - first) = (scalar)quad_material(level, index).mu;
  }
}

INLINE quad work_out(const quad_level *level, int32_t first) {
  const quad_modes x = gather_shape(level->mesh, nodes_of(&level->mesh->elements, first));
  const real *p = x.diagonal[0], *q = x.diagonal[1], *h = x.hourglass;
  const real twice_area = p[0] * q[1] - p[1] * q[0], inverse = 1 / twice_area;
  /* Four times the tangents at the centre. */
  const real along[2] = {q[0] - p[0], q[1] - p[1]}, across[2] = {-p[0] - q[0], -p[1] - q[1]};
  const scalar gauss = (scalar)0.57735026918962576;
  real lambda, mu, g[3] = {0};
  gather_materials(level, first, &lambda, &mu);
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
  const real area = real_abs(twice_area) / 2, shear = mu * (g[0] + g[1]);
  return (quad){{{q[1] * inverse, -q[0] * inverse}, {-p[1] * inverse, p[0] * inverse}},
                {h[0], h[1]},
                lambda * area,
                mu * area,
                {(lambda + mu) * g[0] + shear, (lambda + mu) * g[1] + shear, (lambda + mu) * g[2]}};
}

INLINE bool has_numbers(const quad_level *level) {
  return level->numbers.data && level->numbers.precision == OWN_PRECISION;
}

/* They are laid out for the widest lanes, since a later call may use another backend. */
INLINE scalar *numbers_at(void *numbers, int32_t first, int64_t which) {
  return (scalar *)numbers +
         ((int64_t)(first / MAXIMUM_LANES) * QUAD_NUMBERS + which) * MAXIMUM_LANES +
         first % MAXIMUM_LANES;
}

typedef union quad_numbers {
  quad named;
  real at[QUAD_NUMBERS];
} quad_numbers;

INLINE quad load_quad(const quad_level *level, int32_t first) {
  quad_numbers self;
  UNROLL
  for (int k = 0; k < QUAD_NUMBERS; k++) {
    self.at[k] = load(numbers_at(level->numbers.data, first, k));
    __builtin_prefetch(numbers_at(level->numbers.data, first, k + 4 * QUAD_NUMBERS));
  }
  return self.named;
}

void PRECISION_NAME(find_quad_numbers)(const void *level, void *numbers, int32_t first,
                                       int32_t end) {
  for (; first < end; first += LANES) {
    const quad_numbers self = {work_out(level, first)};
    UNROLL
    for (int k = 0; k < QUAD_NUMBERS; k++)
      store(numbers_at(numbers, first, k), self.at[k]);
  }
}

INLINE void add_forces(const quad *self, const scalar *u, const int32_t *node, int count,
                       scalar *force) {
  const quad_modes v = gather_modes(u, 2, node);
  real g[2][2], bent[2], stress[2][2], f[4][2];
  UNROLL
  for (int i = 0; i < 2; i++) {
    g[i][0] = v.diagonal[0][i] * self->slope[0][0] + v.diagonal[1][i] * self->slope[1][0];
    g[i][1] = v.diagonal[0][i] * self->slope[0][1] + v.diagonal[1][i] * self->slope[1][1];
    bent[i] = v.hourglass[i] - g[i][0] * self->skew[0] - g[i][1] * self->skew[1];
  }
  UNROLL
  for (int i = 0; i < 2; i++) {
    const real moment = self->hourglass[i] * bent[i] + self->hourglass[2] * bent[1 - i];
    UNROLL
    for (int j = 0; j < 2; j++)
      stress[i][j] = self->mu * (g[i][j] + g[j][i]) - moment * self->skew[j];
    stress[i][i] += self->lambda * (g[0][0] + g[1][1]);
    UNROLL
    for (int k = 0; k < 2; k++) {
      const real pull = stress[i][0] * self->slope[k][0] + stress[i][1] * self->slope[k][1];
      f[k][i] = (k ? -moment : moment) + pull;
      f[k + 2][i] = (k ? -moment : moment) - pull;
    }
  }
  UNROLL
  for (int k = 0; k < 4; k++)
    scatter_add_pairs(force, node + k, 4, count, f[k]);
}

INLINE void add_run(const quad_job *job, bool stored, scalar *force, int32_t first, int32_t end) {
  for (; first < end; first += LANES) {
    const quad self = stored ? load_quad(job->level, first) : work_out(job->level, first);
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

void PRECISION_NAME(add_quad_forces)(const void *job, void *force, int32_t first, int32_t end) {
  if (has_numbers(((const quad_job *)job)->level))
    add_run(job, true, force, first, end);
  else if (OWN_PRECISION == DOUBLE)
    add_run(job, false, force, first, end);
}

void PRECISION_NAME(add_quad_diagonals)(const void *source, void *diagonal, int32_t first,
                                        int32_t end) {
  const quad_level *level = source;
  for (; first < end; first += LANES) {
    const quad self = load_quad(level, first);
    for (int k = 0; k < 4; k++) {
      const real *slope = self.slope[k % 2];
      const real bent = (scalar)((k + 1) & 2 ? -1 : 1) - slope[0] * self.skew[0] -
                        slope[1] * self.skew[1],
                 shear = self.mu * (slope[0] * slope[0] + slope[1] * slope[1]);
      real own[2];
      for (int i = 0; i < 2; i++)
        own[i] =
            (self.lambda + self.mu) * slope[i] * slope[i] + shear + self.hourglass[i] * bent * bent;
      scatter_add_pairs(diagonal, nodes_of(&level->mesh->elements, first) + k, 4,
                        (int)min64(end - first, LANES), own);
    }
  }
}
