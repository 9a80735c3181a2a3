#define WIDE_DOUBLE
#include "Fem/FiniteCells/cell_fields.h"
#include "Fem/corotation.h"

/* Beyond it, the rest of the law acts on the linear part of the divergence. */
static const double greatest_local_ratio = 0.4;
/* The springs are as stiff as a layer of the solid that is so many times thinner than the cell.
 * Where a support ends within a cell, stiff ones would hold the rest of that too. Along a curved
 * face they would lock, since few cubics slide on it exactly. */
static const double penalty = 3e4, partial_penalty = 30;

cell_law probe_law(const weak_form *form) {
  cell_law self = {0};
  double c[MOST_COEFFICIENTS], trace = 0;
  scaled_row(form, 0, 1, c);
  self.excess = take_out_excess(form, greatest_local_ratio, c);
  for (int column = 0; column < 9; column++) {
    double gradient[3][3] = {{0}}, flux[3][3];
    gradient[column / 3][column % 3] = 1;
    form->law->flux(c, gradient, flux);
    for (int row = 0; row < 9; row++)
      self.tangent[row][column] = flux[row / 3][row % 3];
    self.bulk += column % 4 == 0 ? (flux[0][0] + flux[1][1] + flux[2][2]) / 9 : 0;
    trace += self.tangent[column][column];
  }
  self.shear = (trace - 3 * self.bulk) / 10;
  self.bulk += self.excess;
  return self;
}

/* A wall that is held on its broad side gives way by its thickness, not by its cell's width. */
double stiffness_of_anchors(const cell_law *law, const finite_cell *cell) {
  const double factor = cell->is_partly_held || cell->slides_on_curve ? partial_penalty : penalty;
  return factor * (3 * law->shear + 0.03 * law->excess) /
         greater(6 * depth_of_piece(cell->piece), width_of(cell->piece) / 30);
}

void rotate_terms(const cell_rotation *r, bool back, int count, double (*terms)[TERMS]) {
  rotation same;
  memcpy(&same, r, sizeof same);
  for (int k = 0; k < count * TERMS; k++) {
    double v[3];
    for (int i = 0; i < 3; i++)
      v[i] = terms[i * count + k / TERMS][k % TERMS];
    rotate_vector(&same, back, v);
    for (int i = 0; i < 3; i++)
      terms[i * count + k / TERMS][k % TERMS] = v[i];
  }
}

static void find_mean(const cell_element *self, double unit, const cell_gradient *gradient,
                      double mean[3][3]) {
  for (int k = 0; k < 9; k++)
    mean[k / 3][k % 3] =
        sum_terms(gradient->at[k], self->piece->moments) / (unit * self->piece->moments[0]);
}

cell_rotation rotate_cell_back(const cell_element *self, double unit, cell_gradient *gradient) {
  rotation mean;
  cell_rotation r;
  for (int k = 0; k < 9; k += 4)
    gradient->at[k][0] += unit;
  find_mean(self, unit, gradient, mean.at);
  mean = nearest_rotation(mean, 3);
  memcpy(&r, &mean, sizeof r);
  rotate_terms(&r, true, 3, gradient->at);
  for (int k = 0; k < 9; k += 4)
    gradient->at[k][0] -= unit;
  return r;
}

void take_out_free_strain(const cell_space *space, int32_t element, const free_strain *expansion,
                          cell_gradient *gradient) {
  const finite_cell *cell = &space->cells[element];
  for (int k = 0; has_free_strain(expansion) && k < cell->node_count; k++) {
    const double own =
        space->base.unit * free_strain_at(expansion, &space->base, element,
                                          nodes_of(&space->base.elements, element)[k]);
    for (int entry = 0; entry < 9; entry += 4)
      for (int m = 0; m < TERMS; m++)
        gradient->at[entry][m] -= own * space->shape[cell->first_shape + k][m];
  }
}

/* The strain's trace is changed so that the whole law gives the pressure of the projected one. */
static void solve_cell(const cell_loops *loops, const cell_element *element, const cell_law *law,
                       double unit, bool corotational, cell_gradient g, cell_solution *found) {
  static const int pairs[6][2] = {{0, 0}, {4, 4}, {8, 8}, {1, 3}, {5, 7}, {2, 6}};
  double mean[3][3], linear[TERMS] = {0};
  find_mean(element, unit, &g, mean);
  found->rotation =
      scale3(0.5, make3(mean[2][1] - mean[1][2], mean[0][2] - mean[2][0], mean[1][0] - mean[0][1]));
  if (corotational) {
    const cell_rotation r = rotate_cell_back(element, unit, &g);
    rotate_terms(&r, false, 3, g.at);
    for (int64_t i = 0; i < 3; i++)
      rotate_terms(&r, false, 1, g.at + 3 * i);
  }
  if (law->excess > 0)
    loops->project(element, &g, linear);
  for (int m = 0; m < TERMS; m++) {
    const double change =
        law->excess / (3 * law->bulk) * (linear[m] - g.at[0][m] - g.at[4][m] - g.at[8][m]);
    for (int k = 0; k < 6; k++)
      found->strain[k][m] =
          ((g.at[pairs[k][0]][m] + g.at[pairs[k][1]][m]) / 2 + (k < 3 ? change : 0)) / unit;
  }
}

cell_solution *find_cell_solutions(context *ctx, const cell_space *space, const cell_law *law,
                                   const double *u, bool corotational,
                                   const free_strain *expansion) {
  const cell_loops *loops = space->loops;
  cell_solution *all = NEW(ctx, cell_solution, space->cell_count);
  PARALLEL_FOR(ctx)
  for (int32_t index = 0; index < (all ? space->cell_count : 0); index++) {
    const cell_element element = element_at(space, law, index);
    loops->gather(&element, nodes_of(&space->base.elements, index), u, &all[index].displacement);
    cell_gradient gradient;
    loops->differentiate(&element, &all[index].displacement, &gradient);
    take_out_free_strain(space, index, expansion, &gradient);
    solve_cell(loops, &element, law, space->base.unit, corotational, gradient, &all[index]);
  }
  return all;
}
