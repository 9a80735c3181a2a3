#include "Homogenization/constants.h"
#include "Core/context.h"

#include <string.h>

/* An eigenvalue below this share of the greatest is 0, but for the error of the solves. */
static const double least_stiffness = 1e-10;
/* A stress cannot be carried if more than this share of its square lies in the slack. */
static const double most_slack = 1e-9;

/* In Mandel's notation stresses and strains turn alike, and eigenvalues do not depend on the axes.
 */
static double mandel_weight(int i) { return i < NORMAL_STRAINS ? 1 : sqrt(2); }

typedef struct spectrum {
  double value[STRAINS], vector[STRAINS][STRAINS], greatest;
} spectrum;

static void rotate_pair(double c, double s, double *a, double *b) {
  const double old = *a;
  *a = c * old - s * *b;
  *b = s * old + c * *b;
}

/* Jacobi's method, which has long converged after so many sweeps. */
static spectrum find_spectrum(double stiffness[STRAINS][STRAINS]) {
  enum { SWEEPS = 12 };
  spectrum found = {0};
  double a[STRAINS][STRAINS];
  for (int i = 0; i < STRAINS; i++) {
    found.vector[i][i] = 1;
    for (int j = 0; j < STRAINS; j++)
      a[i][j] = mandel_weight(i) * mandel_weight(j) * stiffness[i][j];
  }
  for (int step = 0; step < SWEEPS * STRAINS * STRAINS; step++) {
    const int p = step / STRAINS % STRAINS, q = step % STRAINS;
    if (p >= q || a[p][q] == 0)
      continue;
    const double ratio = (a[q][q] - a[p][p]) / (2 * a[p][q]),
                 t = copysign(1, ratio) / (fabs(ratio) + hypot(ratio, 1)), c = 1 / hypot(t, 1);
    for (int k = 0; k < STRAINS; k++)
      rotate_pair(c, t * c, &a[k][p], &a[k][q]);
    for (int k = 0; k < STRAINS; k++) {
      rotate_pair(c, t * c, &a[p][k], &a[q][k]);
      rotate_pair(c, t * c, &found.vector[p][k], &found.vector[q][k]);
    }
    a[p][q] = a[q][p] = 0;
  }
  for (int i = 0; i < STRAINS; i++)
    found.greatest = greater(found.greatest, found.value[i] = a[i][i]);
  return found;
}

bool drop_impossible_couplings(double stiffness[STRAINS][STRAINS]) {
  const spectrum found = find_spectrum(stiffness);
  bool impossible = false;
  for (int i = 0; i < STRAINS; i++)
    impossible |= found.value[i] < -least_stiffness * found.greatest;
  for (int i = NORMAL_STRAINS; impossible && i < STRAINS; i++)
    for (int j = 0; j < i; j++)
      stiffness[i][j] = stiffness[j][i] = 0;
  return impossible;
}

double least_relative_stiffness(double stiffness[STRAINS][STRAINS]) {
  double scaled[STRAINS][STRAINS], least = 1;
  for (int i = 0; i < STRAINS; i++)
    for (int j = 0; j < STRAINS; j++) {
      const double size = sqrt(stiffness[i][i] * stiffness[j][j]);
      scaled[i][j] = size > 0 ? stiffness[i][j] / size : i == j;
    }
  const spectrum found = find_spectrum(scaled);
  for (int i = 0; i < STRAINS; i++)
    least = lesser(least, fabs(found.value[i]));
  return least;
}

/* C = M C M^T, with Bond's matrix M, which turns a stress. */
void turn_stiffness(const vec3 axis[3], double stiffness[STRAINS][STRAINS]) {
  double turn[STRAINS][STRAINS], turned[STRAINS][STRAINS] = {{0}};
  for (int i = 0; i < STRAINS; i++)
    for (int j = 0; j < STRAINS; j++) {
      const vec3 a = axis[first_axis_of(j)], b = axis[second_axis_of(j)];
      const int m = first_axis_of(i), n = second_axis_of(i);
      turn[i][j] = a.at[m] * b.at[n] + (j < NORMAL_STRAINS ? 0 : b.at[m] * a.at[n]);
    }
  for (int i = 0; i < STRAINS; i++)
    for (int j = 0; j <= i; j++) {
      for (int k = 0; k < STRAINS; k++)
        for (int l = 0; l < STRAINS; l++)
          turned[i][j] += turn[i][k] * stiffness[k][l] * turn[j][l];
      turned[j][i] = turned[i][j];
    }
  memcpy(stiffness, turned, sizeof turned);
}

/* The stress over the strain that does work on it, for a stress of size 1. */
static double modulus_under(const arete_stiffness_result *result, const double stress[STRAINS]) {
  double work = 0, slack = 0;
  for (int i = 0; i < STRAINS; i++)
    for (int j = 0; j < STRAINS; j++) {
      work += stress[i] * result->compliance[i][j] * stress[j];
      slack += mandel_weight(i) * stress[i] * result->slack[i][j] * mandel_weight(j) * stress[j];
    }
  return slack < most_slack && work > 0 ? 1 / work : 0;
}

double youngs_modulus_along(const arete_stiffness_result *result, vec3 direction) {
  double stress[STRAINS];
  for (int i = 0; i < STRAINS; i++)
    stress[i] = direction.at[first_axis_of(i)] * direction.at[second_axis_of(i)];
  return modulus_under(result, stress);
}

void find_constants(arete_stiffness_result *result) {
  const spectrum found = find_spectrum(result->stiffness);
  for (int k = 0; k < STRAINS; k++)
    for (int i = 0; i < STRAINS; i++)
      for (int j = 0; j < STRAINS; j++) {
        const double share = found.vector[k][i] * found.vector[k][j];
        if (found.value[k] > least_stiffness * found.greatest)
          result->compliance[i][j] += mandel_weight(i) * mandel_weight(j) * share / found.value[k];
        else
          result->slack[i][j] += share;
      }
  for (int i = 0; i < STRAINS; i++) {
    double stress[STRAINS] = {0};
    stress[i] = 1;
    (i < NORMAL_STRAINS ? result->youngs_moduli : result->shear_moduli)[i % 3] =
        modulus_under(result, stress);
  }
  for (int i = NORMAL_STRAINS; i < STRAINS; i++) {
    const int pulled = first_axis_of(i), across = second_axis_of(i);
    const double modulus = result->youngs_moduli[pulled];
    result->poisson_ratios[i % 3] = modulus > 0 && result->youngs_moduli[across] > 0
                                        ? -result->compliance[pulled][across] * modulus
                                        : 0;
  }
}
