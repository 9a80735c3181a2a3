#include "Fem/Integrals/element_integrals.h"

typedef struct force_sum {
  const strained_solid *solid;
  double factor;
} force_sum;

static void add_run(const void *source, void *sums, int32_t first, int32_t end) {
  const force_sum *job = source;
  const fem_space *space = job->solid->space;
  for (int32_t element = first; element < min64(end, solid_elements(space)); element++) {
    const int32_t *node = nodes_of(&space->elements, element);
    vec3 forces[MOST_SPACE_NODES];
    space->integrals->find_inner_forces(job->solid, element, forces);
    for (int k = size_of_element(&space->elements, element); k-- > 0;)
      for (int axis = 0; axis < space->components; axis++)
        ((double *)sums)[(int64_t)space->components * node[k] + axis] +=
            job->factor * forces[k].at[axis];
  }
}

void add_inner_forces(context *ctx, const strained_solid *self, double factor, vector sums) {
  self->space->methods->for_each_run(ctx, self->space, add_run, &(force_sum){self, factor},
                                     sums.data);
}

double integrate_energy(context *ctx, const strained_solid *self) {
  const int64_t count = solid_elements(self->space), parts = min64(count, MOST_SPANS);
  double of_part[MOST_SPANS], twice = 0;
  PARALLEL_TASKS(ctx)
  for (int64_t part = 0; part < parts; part++) {
    vec3 forces[MOST_SPACE_NODES];
    double sum = 0;
    for (int64_t element = count * part / parts; element < count * (part + 1) / parts; element++)
      sum += self->space->integrals->find_inner_forces(self, (int32_t)element, forces);
    of_part[part] = sum;
  }
  for (int64_t part = 0; part < parts; part++)
    twice += of_part[part];
  return reduced(ctx, twice, ARETE_SUM) / 2;
}
