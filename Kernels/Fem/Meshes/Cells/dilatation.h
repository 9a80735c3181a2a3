/* The divergence of an element's displacement, projected on polynomials of a low degree.
 *
 * A nearly incompressible element that had to keep its volume at every integration point would have
 * few motions left. The stiffness that makes it so acts on this projection instead (Hughes's B-bar
 * method, 1980). */
#ifndef ARETE_DILATATION_H
#define ARETE_DILATATION_H

#include "Fem/Meshes/Cells/element_shape.h"

enum { MOST_PRESSURES = 4 };

/* The polynomials are 1 and the reference coordinates, made orthonormal over the element. */
typedef struct dilatation {
  int count;
  double factor[MOST_PRESSURES][MOST_PRESSURES]; /* Cholesky's, of their products */
  vec3 row[MOST_PRESSURES][MOST_ELEMENT_NODES];  /* the integral of each times grad N */
} dilatation;

SHARED double pressure_monomial(int m, vec3 place) { return m == 0 ? 1 : place.at[m - 1]; }

SHARED double divide_by_pivot(const dilatation *self, int m, double value) {
  return self->factor[m][m] > 0 ? value / self->factor[m][m] : 0;
}

SHARED void make_orthonormal(dilatation *self, int node_count) {
  for (int m = 0; m < self->count; m++) {
    double *own = self->factor[m];
    for (int l = 0; l <= m; l++) {
      for (int j = 0; j < l; j++)
        own[l] -= own[j] * self->factor[l][j];
      own[l] = l < m ? divide_by_pivot(self, l, own[l]) : own[m] > 0 ? sqrt(own[m]) : 0;
    }
    for (int k = 0; k < node_count; k++) {
      for (int l = 0; l < m; l++)
        self->row[m][k] = add_scaled3(self->row[m][k], -own[l], self->row[l][k]);
      self->row[m][k] = scale3(divide_by_pivot(self, m, 1), self->row[m][k]);
    }
  }
}

SHARED void find_dilatation(const element_shape *shape, dilatation *self) {
  const int n = shape->type->node_count;
  const rule *points = rule_for(shape);
  self->count = shape->type->pressure_count;
  for (int m = 0; m < self->count; m++) {
    for (int l = 0; l <= m; l++)
      self->factor[m][l] = 0;
    for (int k = 0; k < n; k++)
      self->row[m][k] = make3(0, 0, 0);
  }
  for (int q = 0; q < points->count; q++) {
    vec3 gradient[MOST_ELEMENT_NODES];
    const double volume = points->weight[q] * fabs(find_gradients(shape, &points->at[q], gradient));
    for (int m = 0; m < self->count; m++) {
      const double weight = volume * pressure_monomial(m, points->at[q].place);
      for (int l = 0; l <= m; l++)
        self->factor[m][l] += weight * pressure_monomial(l, points->at[q].place);
      for (int k = 0; k < n; k++)
        self->row[m][k] = add_scaled3(self->row[m][k], weight, gradient[k]);
    }
  }
  make_orthonormal(self, n);
}

/* The coefficient of one polynomial. */
SHARED double dilatation_mode(const dilatation *self, int m, const vec3 *u, int node_count) {
  double sum = 0;
  for (int k = 1; k < node_count; k++)
    sum += dot3(self->row[m][k], sub3(u[k], u[0]));
  return sum;
}

SHARED double dilatation_at(const dilatation *self, vec3 place, const vec3 *u, int node_count) {
  double value[MOST_PRESSURES], sum = 0;
  for (int m = 0; m < self->count; m++) {
    value[m] = pressure_monomial(m, place);
    for (int l = 0; l < m; l++)
      value[m] -= self->factor[m][l] * value[l];
    value[m] = divide_by_pivot(self, m, value[m]);
    sum += value[m] * dilatation_mode(self, m, u, node_count);
  }
  return sum;
}

#endif
