/* A cubic overshoots in the thin tips of a cut cell, which hold little energy. So the strain that
 * is reported is a quadratic, fitted by least squares over the cell and, with less weight, over
 * those beside it (after Zienkiewicz and Zhu, 1992). */
#include "Fem/FiniteCells/cell_fields.h"

enum { FITTED = QUADRATIC_TERMS };

/* For a cell as full as those beside it; a sliver leans on them far more. */
static const double least_weight = 0.003, greatest_weight = 0.15;

typedef struct fit {
  double normal[FITTED][FITTED + 6]; /* the right-hand sides follow the matrix */
} fit;

/* The integrals over a cell of its own fitted monomials, with each other and with the strain. */
static void integrate_cell_strain(const basis *shapes, const cut_piece *piece,
                                  const cell_solution *solution, fit *sums) {
  for (int i = 0; i < FITTED; i++) {
    double row[TERMS];
    for (int m = 0; m < TERMS; m++)
      row[m] = piece->moments[shapes->product[i][m]];
    memcpy(sums->normal[i], row, sizeof(double[FITTED]));
    for (int k = 0; k < 6; k++)
      sums->normal[i][FITTED + k] = sum_terms(row, solution->strain[k]);
  }
}

/* Row i is a piece's monomial i in those of another. */
static void change_origin(const basis *shapes, const cut_piece *own, const cut_piece *other,
                          double change[FITTED][FITTED]) {
  const vec3 offset = local_point(own, other->centre);
  memset(change, 0, sizeof(double[FITTED][FITTED]));
  change[0][0] = 1;
  for (int i = 1; i < FITTED; i++) {
    const int axis = shapes->first_axis[i], lower = shapes->lower[i][axis];
    for (int k = 0; k < LINEAR_TERMS; k++) {
      change[i][k] += offset.at[axis] * change[lower][k];
      change[i][shapes->product[k][1 + axis]] +=
          other->size.at[axis] / own->size.at[axis] * change[lower][k];
    }
  }
}

/* Most of the change is zeros. */
static void add_neighbour(const double change[FITTED][FITTED], double weight, const fit *other,
                          fit *sums) {
  double turned[FITTED][FITTED];
  for (int i = 0; i < FITTED; i++) {
    double row[FITTED + 6] = {0};
    for (int j = 0; j <= i; j++)
      for (int k = 0; change[i][j] != 0 && k < FITTED + 6; k++)
        row[k] += weight * change[i][j] * other->normal[j][k];
    for (int k = 0; k < FITTED; k++)
      turned[k][i] = row[k];
    for (int k = FITTED; k < FITTED + 6; k++)
      sums->normal[i][k] += row[k];
  }
  for (int i = 0; i < FITTED; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; change[i][j] != 0 && k < FITTED; k++)
        sums->normal[i][k] += change[i][j] * turned[j][k];
}

/* Gauss-Jordan, in place. The fictitious solid keeps the matrix positive. */
static void solve_fit(fit *self, cell_solution *solution) {
  for (int i = 0; i < FITTED; i++) {
    const double inverse = self->normal[i][i] > 0 ? 1 / self->normal[i][i] : 0;
    double pivot_row[FITTED + 6];
    self->normal[i][i] = 1;
    for (int k = 0; k < FITTED + 6; k++)
      pivot_row[k] = self->normal[i][k] * inverse;
    for (int row = 0; row < FITTED; row++) {
      const double factor = self->normal[row][i];
      self->normal[row][i] = 0;
      for (int k = 0; k < FITTED + 6; k++)
        self->normal[row][k] -= factor * pivot_row[k];
    }
    memcpy(self->normal[i], pivot_row, sizeof pivot_row);
  }
  memset(solution->strain, 0, sizeof solution->strain);
  for (int i = 0; i < FITTED; i++) {
    memcpy(solution->inverse[i], self->normal[i], sizeof solution->inverse[i]);
    for (int k = 0; k < 6; k++)
      solution->strain[k][i] = self->normal[i][FITTED + k];
  }
}

tensor smooth_strain_at(const cell_solution *self, vec3 p, double *variance) {
  const double monomials[FITTED] = {1,         p.x,       p.y,       p.z,       p.x * p.x,
                                    p.x * p.y, p.y * p.y, p.x * p.z, p.y * p.z, p.z * p.z};
  double sums[FITTED] = {0}, total = 0;
  tensor found = {{0}};
  for (int m = 0; m < FITTED; m++) {
    for (int k = 0; k < FITTED; k++)
      sums[k] += self->inverse[m][k] * monomials[m];
    for (int k = 0; k < 6; k++)
      found.at[k] += self->strain[k][m] * monomials[m];
  }
  for (int m = 0; m < FITTED; m++)
    total += sums[m] * monomials[m];
  *variance = greater(total, self->inverse[0][0] / 100);
  return found;
}

bool smooth_strains(context *ctx, const cell_space *space, cell_solution *solutions) {
  fit *own = NEW(ctx, fit, space->cell_count);
  if (!own)
    return false;
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < space->cell_count; element++)
    integrate_cell_strain(&space->shapes, space->cells[element].piece, &solutions[element],
                          &own[element]);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < space->cell_count; element++) {
    const cut_piece *piece = space->cells[element].piece;
    const double fullness = space->cells[element].fullness,
                 weight = lesser(least_weight / (fullness * fullness), greatest_weight);
    fit sums = own[element];
    for (int32_t at = space->neighbours.start[element]; at < space->neighbours.start[element + 1];
         at++) {
      const int32_t other = space->neighbours.items[at];
      const double ratio = lesser(piece->size.x / space->cells[other].piece->size.x, 1);
      double change[FITTED][FITTED];
      change_origin(&space->shapes, piece, space->cells[other].piece, change);
      add_neighbour((const double(*)[FITTED])change, weight * pow(ratio, 6), &own[other], &sums);
    }
    solve_fit(&sums, &solutions[element]);
  }
  release(ctx, own);
  return true;
}
