/* The data of the scenes. An array is NULL where memory ran out. */
#ifndef ARETE_SCENE_INPUTS_H
#define ARETE_SCENE_INPUTS_H

#include "arete/elasticity.h"

double next_uniform(uint64_t *seed);

/* A gyroid: positive in a porous solid, whose walls are ridges of its negated square. */
arete_image gyroid(int size, bool walls);

/* Distorted quadrilaterals over the unit square, lifted into hills, or hexahedra in the unit cube.
 */
arete_mesh distorted_grid(int dimension, int64_t cells, double height);
void free_distorted_grid(const arete_mesh *mesh);

#endif
