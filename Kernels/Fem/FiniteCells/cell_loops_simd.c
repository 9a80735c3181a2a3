#define WIDE_DOUBLE
#include "Core/Simd/wide.h"
#include "Fem/FiniteCells/cell_loops.h"

enum { WIDTH = TERMS / LANES, BLOCK = 8 /* nodes, to which a row is padded */ };

/* Each triangle and the origin span a tetrahedron, whose moments are 6 V a! b! c! / (a + b + c +
 * 3)! times the coefficients of the product of 1 / (1 - t . v) over its corners v (Koehl, 2012). */
static void add_tetrahedra(const basis *shapes, real v[3][3], real sums[MOMENTS]) {
  real series[MOMENTS + 1][3], volume = splat(0);
  UNROLL
  for (int i = 0; i < 3; i++)
    volume +=
        v[0][i] * (v[1][(i + 1) % 3] * v[2][(i + 2) % 3] - v[1][(i + 2) % 3] * v[2][(i + 1) % 3]);
  for (int k = 0; k < 3; k++)
    series[MOMENTS][k] = splat(0);
  for (int m = 0; m < MOMENTS; m++) {
    const uint8_t *lower = shapes->lower[m];
    real term = m == 0 ? volume : splat(0);
    UNROLL
    for (int k = 0; k < 3; k++)
      series[m][k] = term += v[k][0] * series[lower[0]][k] + v[k][1] * series[lower[1]][k] +
                             v[k][2] * series[lower[2]][k];
    sums[m] += term;
  }
}

static void find_moments(const basis *shapes, const polygon_list *hull, int32_t tag,
                         cut_piece *piece) {
  real sums[MOMENTS] = {0}, v[3][3] = {0};
  int lane = 0;
  for (int64_t at = 0; at < hull->entries.count; at++) {
    const listed_polygon *face = polygon_at(hull, at);
    for (int i = 2; face->tag[0] == tag && i < face->count; i++) {
      for (int k = 0; k < 3; k++) {
        const vec3 corner = local_point(piece, corners_of(hull, face)[k == 0 ? 0 : i - 2 + k]);
        for (int axis = 0; axis < 3; axis++)
          LANE(v[k][axis], lane) = corner.at[axis];
      }
      if (++lane < LANES)
        continue;
      add_tetrahedra(shapes, v, sums);
      memset(v, 0, sizeof v);
      lane = 0;
    }
  }
  if (lane > 0)
    add_tetrahedra(shapes, v, sums);
  for (int m = 0; m < MOMENTS; m++) {
    double sum = 0;
    for (lane = 0; lane < LANES; lane++)
      sum += LANE(sums[m], lane);
    piece->moments[m] =
        sum * shapes->simplex_factor[m] * (piece->size.x * piece->size.y * piece->size.z);
  }
}

INLINE void add_terms(double factor, const double *terms, double *sum) {
  UNROLL
  for (int64_t k = 0; k < WIDTH; k++)
    store(sum + k * LANES, load(sum + k * LANES) + factor * load(terms + k * LANES));
}

INLINE double dot_terms(const double *a, const double *b) {
  real sum = splat(0);
  UNROLL
  for (int64_t k = 0; k < WIDTH; k++)
    sum += load(a + k * LANES) * load(b + k * LANES);
  double total = 0;
  for (int lane = 0; lane < LANES; lane++)
    total += LANE(sum, lane);
  return total;
}

/* product = factors rows, where there are `count` rows of TERMS numbers. */
INLINE void combine_rows(const double *factors, int64_t step, int count, const double *rows,
                         double *product) {
  real sum[WIDTH] = {0};
  for (int64_t row = 0; row < count; row++) {
    UNROLL
    for (int64_t k = 0; k < WIDTH; k++)
      sum[k] += factors[row * step] * load(rows + row * TERMS + k * LANES);
  }
  memcpy(product, sum, sizeof sum);
}

/* The integrals of the monomials' products. */
static void find_gram(const cell_element *self, int rows, double gram[][TERMS]) {
  for (int k = 0; k < rows * TERMS; k++)
    gram[k / TERMS][k % TERMS] = self->piece->moments[self->shapes->product[k / TERMS][k % TERMS]];
}

/* Takes the first node's value off the others, so that a translation costs no digits. */
static void gather(const cell_element *self, const int32_t *node, const double *u,
                   cell_field *field) {
  for (int i = 0; i < 3; i++) {
    double relative[MOST_CELL_NODES];
    for (int k = 0; k < self->count; k++)
      relative[k] = u[3 * (int64_t)node[k] + i] - u[3 * (int64_t)node[0] + i];
    combine_rows(relative, 1, self->count, *self->shape, field->at[i]);
    field->at[i][0] += u[3 * (int64_t)node[0] + i];
  }
}

INLINE void differentiate_terms(const cell_element *self, const double *terms,
                                double slope[3][TERMS]) {
  double local[3][TERMS] = {{0}};
  for (int m = 1; m < TERMS; m++)
    for (int a = 0; a < 3; a++)
      if (self->shapes->power[m][a] > 0)
        local[a][self->shapes->lower[m][a]] = self->shapes->power[m][a] * terms[m];
  for (int j = 0; j < 3; j++) {
    const vec3 size = self->piece->size;
    combine_rows((double[]){self->axis[0].at[j] / size.x, self->axis[1].at[j] / size.y,
                            self->axis[2].at[j] / size.z},
                 1, 3, *local, slope[j]);
  }
}

static void differentiate(const cell_element *self, const cell_field *field,
                          cell_gradient *gradient) {
  for (int64_t i = 0; i < 3; i++)
    differentiate_terms(self, field->at[i], gradient->at + 3 * i);
}

/* Gram-Schmidt on the linear monomials: the integrals of an orthonormal basis of them with each
 * monomial, and the basis itself. */
static void find_linear_basis(const cell_element *self, double integrals[LINEAR_TERMS][TERMS],
                              double terms[LINEAR_TERMS][LINEAR_TERMS]) {
  find_gram(self, LINEAR_TERMS, integrals);
  for (int i = 0; i < LINEAR_TERMS; i++) {
    for (int k = 0; k < LINEAR_TERMS; k++)
      terms[i][k] = i == k;
    for (int j = 0; j < i; j++) {
      const double along = integrals[j][i];
      add_terms(-along, integrals[j], integrals[i]);
      for (int k = 0; k < LINEAR_TERMS; k++)
        terms[i][k] -= along * terms[j][k];
    }
    const double scale = integrals[i][i] > 0 ? 1 / sqrt(integrals[i][i]) : 0;
    for (int k = 0; k < TERMS; k++)
      integrals[i][k] *= scale;
    for (int k = 0; k < LINEAR_TERMS; k++)
      terms[i][k] *= scale;
  }
}

static void project(const cell_element *self, const cell_gradient *gradient,
                    double linear[LINEAR_TERMS]) {
  double integrals[LINEAR_TERMS][TERMS], terms[LINEAR_TERMS][LINEAR_TERMS], divergence[TERMS];
  find_linear_basis(self, integrals, terms);
  for (int m = 0; m < TERMS; m++)
    divergence[m] = gradient->at[0][m] + gradient->at[4][m] + gradient->at[8][m];
  memset(linear, 0, sizeof(double[LINEAR_TERMS]));
  for (int i = 0; i < LINEAR_TERMS; i++)
    for (int k = 0; k < LINEAR_TERMS; k++)
      linear[k] += dot_terms(integrals[i], divergence) * terms[i][k];
}

static double add_flux(const cell_element *self, const cell_gradient *gradient, cell_field *sums) {
  double gram[TERMS][TERMS], linear[LINEAR_TERMS] = {0}, energy = 0;
  find_gram(self, TERMS, gram);
  if (self->excess > 0)
    project(self, gradient, linear);
  for (int i = 0; i < 3; i++) {
    double flux[TERMS], integrals[3][TERMS], local[TERMS];
    for (int j = 0; j < 3; j++) {
      combine_rows(self->tangent[3 * i + j], 1, 9, *gradient->at, flux);
      for (int k = 0; i == j && k < LINEAR_TERMS; k++)
        flux[k] += self->excess * linear[k];
      combine_rows(flux, 1, TERMS, *gram, integrals[j]);
      energy += dot_terms(integrals[j], gradient->at[3 * i + j]);
    }
    for (int a = 0; a < 3; a++) {
      combine_rows(scale3(1 / self->piece->size.at[a], self->axis[a]).at, 1, 3, *integrals, local);
      for (int m = 1; m < TERMS; m++)
        if (self->shapes->power[m][a] > 0)
          sums->at[i][m] += self->shapes->power[m][a] * local[self->shapes->lower[m][a]];
    }
  }
  return energy;
}

static void add_inertia(const cell_element *self, const cell_field *field, cell_field *sums) {
  double gram[TERMS][TERMS], integrals[TERMS];
  find_gram(self, TERMS, gram);
  for (int i = 0; i < 3; i++) {
    combine_rows(field->at[i], 1, TERMS, *gram, integrals);
    add_terms(self->inertia, integrals, sums->at[i]);
  }
}

static void scatter(const cell_element *self, const cell_field *sums, vec3 *force) {
  for (int k = 0; k < self->count; k++)
    for (int i = 0; i < 3; i++)
      force[k].at[i] = dot_terms(self->shape[k], sums->at[i]);
}

/* product[row][node] = sum over m of left[row][m] right[m][node], for BLOCK rows. */
static void multiply_block(const double (*left)[TERMS], const double (*right)[MOST_CELL_NODES],
                           int padded, double (*product)[MOST_CELL_NODES]) {
  for (int node = 0; node < padded; node += LANES) {
    real sum[BLOCK] = {0};
    for (int m = 0; m < TERMS; m++) {
      UNROLL
      for (int row = 0; row < BLOCK; row++)
        sum[row] += left[row][m] * load(right[m] + node);
    }
    UNROLL
    for (int row = 0; row < BLOCK; row++)
      store(product[row] + node, sum[row]);
  }
}

/* weighted[m][node] = sum over k of weights[m][k] terms[node][k] */
static void weigh_terms(const double (*weights)[TERMS], const double (*terms)[TERMS], int padded,
                        double (*weighted)[MOST_CELL_NODES]) {
  double turned[TERMS][MOST_CELL_NODES];
  for (int node = 0; node < padded; node++)
    for (int m = 0; m < TERMS; m++)
      turned[m][node] = terms[node][m];
  for (int m = 0; m < TERMS; m += BLOCK)
    multiply_block(weights + m, (const double(*)[MOST_CELL_NODES])turned, padded, weighted + m);
}

static void add_stiffness(const cell_element *self, const double (*slope)[MOST_CELL_NODES][TERMS],
                          const double (*weighted)[TERMS][MOST_CELL_NODES], int64_t padded,
                          double *matrix) {
  for (int first = 0; first < padded; first += BLOCK) {
    double products[9][BLOCK][MOST_CELL_NODES];
    for (int k = 0; k < 9; k++)
      multiply_block(slope[k / 3] + first, weighted[k % 3], (int)padded, products[k]);
    for (int64_t block = 0; block < 9; block++)
      for (int64_t row = 0, i = block / 3, k = block % 3; row < BLOCK; row++)
        for (int node = 0; node < padded; node += LANES) {
          real sum = splat(0);
          UNROLL
          for (int64_t pair = 0; pair < 9; pair++)
            sum += self->tangent[3 * i + pair / 3][3 * k + pair % 3] *
                   load(products[pair][row] + node);
          store(matrix + ((i * padded + first + row) * 3 + k) * padded + node, sum);
        }
  }
}

static void add_excess(const cell_element *self, const double (*slope)[MOST_CELL_NODES][TERMS],
                       int padded, double *matrix) {
  double integrals[LINEAR_TERMS][TERMS], terms[LINEAR_TERMS][LINEAR_TERMS],
      divergence[3 * MOST_CELL_NODES] = {0};
  find_linear_basis(self, integrals, terms);
  for (int i = 0; i < LINEAR_TERMS; i++) {
    for (int k = 0; k < 3 * padded; k++)
      divergence[k] = dot_terms(integrals[i], slope[k / padded][k % padded]);
    for (int64_t row = 0, size = 3 * (int64_t)padded; row < size; row++)
      for (int64_t k = 0; k < size; k += LANES)
        store(matrix + row * size + k, load(matrix + row * size + k) +
                                           self->excess * divergence[row] * load(divergence + k));
  }
}

static void add_on_axes(const cell_element *self, const double (*weights)[TERMS], int64_t axis,
                        int64_t other, int64_t padded, double *matrix) {
  double shape[MOST_CELL_NODES][TERMS], weighted[TERMS][MOST_CELL_NODES],
      product[BLOCK][MOST_CELL_NODES];
  memset(shape, 0, (size_t)padded * sizeof *shape);
  memcpy(shape, self->shape, (size_t)self->count * sizeof *shape);
  weigh_terms(weights, (const double(*)[TERMS])shape, (int)padded, weighted);
  for (int first = 0; first < padded; first += BLOCK) {
    multiply_block((const double(*)[TERMS])shape + first,
                   (const double(*)[MOST_CELL_NODES])weighted, (int)padded, product);
    for (int64_t row = 0; row < BLOCK; row++)
      for (int node = 0; node < padded; node++)
        matrix[((axis * padded + first + row) * 3 + other) * padded + node] += product[row][node];
  }
}

static void find_matrix(const cell_element *self, const cell_springs *springs, int stride,
                        double *matrix) {
  const int padded = stride / 3;
  double gram[TERMS][TERMS], slope[3][MOST_CELL_NODES][TERMS], weighted[3][TERMS][MOST_CELL_NODES];
  find_gram(self, TERMS, gram);
  for (int k = 0; k < padded; k++) {
    double own[3][TERMS] = {{0}};
    if (k < self->count)
      differentiate_terms(self, self->shape[k], own);
    for (int j = 0; j < 3; j++)
      memcpy(slope[j][k], own[j], sizeof own[j]);
  }
  for (int j = 0; j < 3; j++)
    weigh_terms((const double(*)[TERMS])gram, (const double(*)[TERMS])slope[j], padded,
                weighted[j]);
  add_stiffness(self, (const double(*)[MOST_CELL_NODES][TERMS])slope,
                (const double(*)[TERMS][MOST_CELL_NODES])weighted, padded, matrix);
  if (self->excess > 0)
    add_excess(self, (const double(*)[MOST_CELL_NODES][TERMS])slope, padded, matrix);
  for (int axis = 0; axis < 3 && (springs || self->inertia > 0); axis++) {
    double weights[TERMS][TERMS];
    for (int k = 0; k < TERMS * TERMS; k++)
      weights[k / TERMS][k % TERMS] = self->inertia * gram[k / TERMS][k % TERMS] +
                                      (springs ? springs->at[axis][k / TERMS][k % TERMS] : 0);
    add_on_axes(self, (const double(*)[TERMS])weights, axis, axis, padded, matrix);
  }
  for (int pair = 3; springs && pair < springs->count; pair++) {
    add_on_axes(self, springs->at[pair], pair % 3, (pair + 1) % 3, padded, matrix);
    add_on_axes(self, springs->at[pair], (pair + 1) % 3, pair % 3, padded, matrix);
  }
}

static void evaluate(const basis *shapes, const cut_piece *piece, const weighted_point *points,
                     int point_count, const double (*terms)[TERMS], int count,
                     double (*values)[BATCH]) {
  for (int first = 0; first < point_count; first += LANES) {
    real at[3] = {0}, monomials[TERMS];
    for (int lane = 0; lane < LANES && first + lane < point_count; lane++)
      for (int axis = 0; axis < 3; axis++)
        LANE(at[axis], lane) = points[first + lane].position.at[axis];
    for (int axis = 0; axis < 3; axis++)
      at[axis] = (at[axis] - piece->centre.at[axis]) * (1 / piece->size.at[axis]);
    monomials[0] = splat(1);
    for (int m = 1; m < TERMS; m++)
      monomials[m] = monomials[shapes->lower[m][shapes->first_axis[m]]] * at[shapes->first_axis[m]];
    for (int row = 0; row < count; row += 6) {
      real sum[6] = {0};
      for (int m = 0; m < TERMS; m++) {
        UNROLL
        for (int k = 0; k < 6; k++)
          sum[k] += terms[row + k][m] * monomials[m];
      }
      for (int k = 0; k < 6; k++)
        store(values[row + k] + first, sum[k]);
    }
  }
}

static void add_square(double factor, const double values[TERMS], double sum[TERMS][TERMS]) {
  for (int m = 0; m < TERMS; m++)
    add_terms(factor * values[m], values, sum[m]);
}

const cell_loops ISA_NAME(finite_cell_loops) = {
    find_moments, gather,  differentiate, project,  add_flux,
    add_inertia,  scatter, find_matrix,   evaluate, add_square};
