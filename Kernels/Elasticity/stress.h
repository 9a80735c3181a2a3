/* From a strain to everything that is reported about it. */
#ifndef ARETE_STRESS_H
#define ARETE_STRESS_H

#include "Core/context.h"
#include "Core/vec3.h"
#include "Core/views.h"
#include "arete/elasticity.h"

typedef struct tensor {
  double at[6]; /* XX YY ZZ XY YZ XZ */
} tensor;

typedef struct material {
  double lambda, mu;
} material;

static inline material material_of(double youngs_modulus, double poisson_ratio) {
  const double mu = youngs_modulus / (2 * (1 + poisson_ratio));
  return (material){2 * mu * poisson_ratio / (1 - 2 * poisson_ratio), mu};
}

/* In plane stress the solid thins freely, which softens it against a change of area. */
static inline material in_plane_stress(material solid) {
  return (material){2 * solid.lambda * solid.mu / (solid.lambda + 2 * solid.mu), solid.mu};
}

static inline void add_tensor(tensor *sum, double factor, tensor term) {
  for (int i = 0; i < 6; i++)
    sum->at[i] += factor * term.at[i];
}

/* g[i][j] is du_i / dx_j. */
static inline tensor linear_strain(double g[3][3]) {
  return (tensor){{g[0][0], g[1][1], g[2][2], (g[0][1] + g[1][0]) / 2, (g[1][2] + g[2][1]) / 2,
                   (g[0][2] + g[2][0]) / 2}};
}
/* What is left without the rotation, along the axes of the deformed solid. */
tensor corotated_strain(double g[3][3], int width);

static inline tensor stress_of(material solid, tensor strain) {
  const double pressure = solid.lambda * (strain.at[0] + strain.at[1] + strain.at[2]);
  tensor stress;
  for (int i = 0; i < 6; i++)
    stress.at[i] = 2 * solid.mu * strain.at[i] + (i < 3 ? pressure : 0);
  return stress;
}

static inline double von_mises(tensor stress) {
  const double *s = stress.at;
  const double normal =
      (s[0] - s[1]) * (s[0] - s[1]) + (s[1] - s[2]) * (s[1] - s[2]) + (s[2] - s[0]) * (s[2] - s[0]);
  return sqrt(normal / 2 + 3 * (s[3] * s[3] + s[4] * s[4] + s[5] * s[5]));
}

/* Sums over elements. */
typedef struct summary {
  double volume, turned_volume, peak;
  vec3 peak_position;
} summary;

/* In radians. A linear model stretches what it turns so far by 2 %. */
static const double largest_small_turn = 0.2;

static inline bool turns_far(double g[3][3]) {
  const vec3 curl = make3(g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]);
  return dot3(curl, curl) > 4 * largest_small_turn * largest_small_turn;
}

/* Adds the blocks up in their order, and warns of what a linear model cannot do. */
bool report_summary(context *ctx, const summary *blocks, int64_t count, bool corotational,
                    arete_elasticity_result *result);

/* Zeroed. */
bool allocate_fields(context *ctx, int64_t count, bool with_displacement, arete_fields *fields);
void store_strain(material solid, tensor strain, int64_t index, const arete_fields *fields);

/* Sets the moved points, from the displacement at them. */
bool move_points(context *ctx, const arete_points *points, double scale,
                 arete_elasticity_result *result);

/* The arrays of the fields, one by one. */
enum { FIELD_COUNT = 6 };
typedef struct field_array {
  void **array;
  arete_type type;
  int width;
} field_array;

static inline field_array field_at(arete_fields *fields, int index) {
  return (field_array[FIELD_COUNT]){
      {(void **)&fields->displacement, ARETE_FLOAT64, 3},
      {(void **)&fields->strain, ARETE_FLOAT32, 6},
      {(void **)&fields->stress, ARETE_FLOAT32, 6},
      {(void **)&fields->principal_stress, ARETE_FLOAT32, 3},
      {(void **)&fields->von_mises, ARETE_FLOAT32, 1},
      {(void **)&fields->strain_energy_density, ARETE_FLOAT32, 1}}[index];
}

static inline size_t bytes_in(field_array self) {
  return size_of_type(self.type) * (size_t)self.width;
}

#define FIELD_ARRAYS(fields)                                                          \
  (fields).displacement, (fields).strain, (fields).stress, (fields).principal_stress, \
      (fields).von_mises, (fields).strain_energy_density

#endif
