/* A strain that is the same in all directions and causes no stress, as that of a change of
 * temperature: a coefficient of each label times a field. */
#ifndef ARETE_FREE_STRAIN_H
#define ARETE_FREE_STRAIN_H

#include "Fem/space.h"

typedef struct free_strain {
  double *of_label; /* NULL for no strain */
  /* The field is the first of these that there is. */
  vec3 *of_nodes; /* the first number of each */
  double *of_elements, uniform;
  double share;  /* how far it has risen */
  bool in_plane; /* for a law of plane stress, which knows no strain across */
} free_strain;

static inline bool has_free_strain(const free_strain *self) { return self && self->of_label; }

static inline double free_strain_at(const free_strain *self, const fem_space *space,
                                    int32_t element, int32_t node) {
  return self->share * self->of_label[label_of(space, element)] *
         (self->of_nodes      ? self->of_nodes[node].x
          : self->of_elements ? self->of_elements[element]
                              : self->uniform);
}

/* From the values of the element's shape functions. */
static inline double free_strain_within(const free_strain *self, const fem_space *space,
                                        int32_t element, int count, const double *shape) {
  double sum = 0;
  for (int k = 0; k < count; k++)
    sum += shape[k] * free_strain_at(self, space, element, nodes_of(&space->elements, element)[k]);
  return sum;
}

static inline int strained_axes(const free_strain *self) { return self->in_plane ? 2 : 3; }

#endif
