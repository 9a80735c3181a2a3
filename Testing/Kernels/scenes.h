/* Small inputs with known answers. Each is freed with its own function. */
#ifndef ARETE_TEST_SCENES_H
#define ARETE_TEST_SCENES_H

#include "arete/elasticity.h"
#include "support.h"

/* Float samples at unit spacing, with the grid's middle at the world's origin. */
arete_image sample_image(int64_t nx, int64_t ny, int64_t nz, double (*value)(vec3 position));
void free_image(arete_image *image);

enum { TORUS_RADIUS = 11, SHELL_RADIUS = 24, SHELL_IMAGE = 64 };
/* Gaussian profiles of sigma 2. */
double torus_in_shell(vec3 position);
double everywhere(vec3 position);

/* A grid of side x side jittered points over [-1, 1]^2, lifted to a hill of this height. */
arete_surface hill_surface(int side, double height);
/* The closed surface of the box [0, size], as six quads. */
arete_surface box_surface(vec3 size);
void free_surface(arete_surface *surface);

/* The unit square or cube in so many distorted quadrilaterals or hexahedra a side. */
arete_mesh lattice_mesh(int dimension, int cells);
void free_mesh(arete_mesh *mesh);

#endif
