#include "Fem/space.h"

void scale_elements(context *ctx, fem_space *self, const double *values, double range[2]) {
  double least = INFINITY, most = 0;
#pragma omp parallel for num_threads(team_size(ctx)) reduction(min : least) reduction(max : most)
  for (int32_t element = 0; element < self->elements.count; element++) {
    least = lesser(least, values[element]);
    most = greater(most, values[element]);
  }
  range[0] = reduced(ctx, least, ARETE_MINIMUM);
  range[1] = reduced(ctx, most, ARETE_MAXIMUM);
  PARALLEL_FOR(ctx)
  for (int32_t element = 0; element < self->elements.count; element++)
    self->scale[element] *= (float)(values[element] / range[1]);
}

typedef struct volume_integral {
  const fem_space *space;
  density_function *density;
  const void *source;
  bool lumped;
} volume_integral;

static void integrate_run(const void *given, void *sums, int32_t first, int32_t end) {
  const volume_integral *self = given;
  const fem_space *space = self->space;
  for (int32_t element = first; element < end; element++) {
    const int32_t *node = nodes_of(&space->elements, element);
    const int count = size_of_element(&space->elements, element);
    double shares[MOST_SPACE_NODES];
    vec3 density[MOST_SPACE_NODES];
    space->methods->share_volume(space, element, self->lumped, shares);
    self->density(self->source, element, count, density);
    for (int k = 0; k < count; k++)
      for (int axis = 0; axis < space->components; axis++)
        ((double *)sums)[(int64_t)space->components * node[k] + axis] +=
            shares[k] * density[k].at[axis];
  }
}

void integrate_over_volume(context *ctx, const fem_space *self, density_function *density,
                           const void *source, bool lumped, vector sums) {
  self->methods->for_each_run(ctx, self, integrate_run,
                              &(volume_integral){self, density, source, lumped}, sums.data);
}
