/* The engineering constants of a stiffness, which may be singular. */
#ifndef ARETE_CONSTANTS_H
#define ARETE_CONSTANTS_H

#include "Core/vec3.h"
#include "Homogenization/strains.h"
#include "arete/effective_stiffness.h"

/* Mixed conditions find the entries that an orthotropic solid lacks from strains with different
 * boundaries. If they would give a strain a negative energy, this sets them to 0 and says so. */
bool drop_impossible_couplings(double stiffness[STRAINS][STRAINS]);

/* About the least stiffness against any strain, over those against its components: near 0 where
 * it is a small difference of the entries. Components without any stiffness do not count. */
double least_relative_stiffness(double stiffness[STRAINS][STRAINS]);

/* From those axes to the world's. */
void turn_stiffness(const vec3 axis[3], double stiffness[STRAINS][STRAINS]);

/* From the stiffness: the compliance, the slack, the moduli and the ratios. */
void find_constants(arete_stiffness_result *result);

double youngs_modulus_along(const arete_stiffness_result *result, vec3 direction);

#endif
