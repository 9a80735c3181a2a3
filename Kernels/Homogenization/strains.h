/* The six unit strains, in the order XX YY ZZ XY YZ XZ and with engineering shears. */
#ifndef ARETE_STRAINS_H
#define ARETE_STRAINS_H

enum { STRAINS = 6, NORMAL_STRAINS = 3 };

static inline int first_axis_of(int strain) { return strain == 5 ? 0 : strain % 3; }
static inline int second_axis_of(int strain) { return strain < 3 ? strain : strain == 3 ? 1 : 2; }

#endif
