#ifndef ARETE_VEC3_H
#define ARETE_VEC3_H

#include "Core/Simd/isa.h"

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

typedef union vec3 {
  struct {
    double x, y, z;
  };
  double at[3];
} vec3;

SHARED vec3 make3(double x, double y, double z) { return (vec3){{x, y, z}}; }
SHARED vec3 from_doubles(const double a[3]) { return make3(a[0], a[1], a[2]); }
SHARED vec3 from_floats(const float a[3]) { return make3(a[0], a[1], a[2]); }
SHARED vec3 add3(vec3 a, vec3 b) { return make3(a.x + b.x, a.y + b.y, a.z + b.z); }
SHARED vec3 sub3(vec3 a, vec3 b) { return make3(a.x - b.x, a.y - b.y, a.z - b.z); }
SHARED vec3 scale3(double s, vec3 a) { return make3(s * a.x, s * a.y, s * a.z); }
SHARED vec3 add_scaled3(vec3 a, double s, vec3 b) { return add3(a, scale3(s, b)); }
SHARED double dot3(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
SHARED double length3(vec3 a) { return sqrt(dot3(a, a)); }
static inline double distance3(vec3 a, vec3 b) { return length3(sub3(a, b)); }
static inline bool finite3(vec3 a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); }

SHARED vec3 cross3(vec3 a, vec3 b) {
  return make3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* The zero vector stays zero. */
static inline vec3 unit3(vec3 a) {
  const double length = length3(a);
  return length > 0 ? scale3(1 / length, a) : a;
}

SHARED void to_doubles(double target[3], vec3 a) {
  for (int axis = 0; axis < 3; axis++)
    target[axis] = a.at[axis];
}

SHARED void to_floats(float target[3], vec3 a) {
  for (int axis = 0; axis < 3; axis++)
    target[axis] = (float)a.at[axis];
}

SHARED int largest_axis(vec3 a) {
  const int of_two = fabs(a.y) > fabs(a.x);
  return fabs(a.z) > fabs(a.at[of_two]) ? 2 : of_two;
}

#endif
