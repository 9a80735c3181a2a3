/* An array on an image's samples, at a corner or on a face of its voxels. On the boundary that lies
 * half a voxel beyond the last sample, so the array is extrapolated. The slope is the minmod of the
 * differences nearby: exact for a linear array, and 0 for one that is set only where it acts. */
#include "Fem/Voxels/boundary.h"

typedef struct sampled {
  const voxel_space *space;
  const arete_values *values;
  int numbers;
} sampled;

typedef struct voxel {
  int64_t at[3];
} voxel;

typedef struct slope {
  int count; /* of the differences so far */
  vec3 value;
} slope;

static voxel shifted(voxel self, int axis, int64_t steps) {
  self.at[axis] += steps;
  return self;
}

static bool is_filled(const sampled *self, voxel v) {
  return is_solid(self->space, v.at[0], v.at[1], v.at[2]);
}

static bool is_sampled(const sampled *self, voxel v) {
  return extent_has(&self->space->window, v.at[0], v.at[1], v.at[2]);
}

static vec3 value_of(const sampled *self, voxel v) {
  return read_tuple(self->values, place_in(&self->space->window, v.at[0], v.at[1], v.at[2]),
                    self->numbers);
}

static void add_difference(const sampled *self, voxel low, int axis, slope *found) {
  const vec3 step = sub3(value_of(self, shifted(low, axis, 1)), value_of(self, low));
  for (int i = 0; i < 3; i++) {
    const double next = isfinite(step.at[i]) ? step.at[i] : 0,
                 old = found->count > 0 ? found->value.at[i] : next;
    found->value.at[i] = next * old <= 0 ? 0 : fabs(next) < fabs(old) ? next : old;
  }
  found->count++;
}

static bool add_solid_difference(const sampled *self, voxel low, int axis, slope *found) {
  const bool solid = is_filled(self, low) && is_filled(self, shifted(low, axis, 1));
  if (solid)
    add_difference(self, low, axis, found);
  return solid;
}

/* From the voxel's own row, or else from the rows beside it, or else from the samples outside. */
static vec3 slope_at(const sampled *self, voxel own, int axis, int inward) {
  slope found = {0};
  const voxel low = shifted(own, axis, inward < 0 ? -1 : 0);
  if (add_solid_difference(self, low, axis, &found)) {
    add_solid_difference(self, shifted(low, axis, inward), axis, &found);
    return found.value;
  }
  for (int k = 0; k < 18; k++) {
    const voxel row =
        shifted(shifted(own, (axis + 1) % 3, k % 3 - 1), (axis + 2) % 3, k / 3 % 3 - 1);
    add_solid_difference(self, shifted(row, axis, -(k / 9)), axis, &found);
  }
  if (found.count == 0 && is_sampled(self, shifted(own, axis, -1)) &&
      is_sampled(self, shifted(own, axis, 1))) {
    add_difference(self, shifted(own, axis, -1), axis, &found);
    add_difference(self, own, axis, &found);
  }
  return found.value;
}

/* Two voxels on either side of the position need no slope: their mean interpolates. */
static vec3 value_from(const sampled *self, voxel own, vec3 position) {
  vec3 value = value_of(self, own);
  for (int axis = 0; axis < 3; axis++) {
    const int outward = (int)lround(2 * (position.at[axis] - (double)own.at[axis]) - 1);
    if (outward != 0 && !is_filled(self, shifted(own, axis, outward)))
      value = add_scaled3(value, outward / 2.0, slope_at(self, own, axis, -outward));
  }
  return value;
}

vec3 value_between_samples(const voxel_space *space, const arete_values *values, int numbers,
                           vec3 position) {
  const sampled self = {space, values, numbers};
  vec3 sum = {0};
  int count = 0;
  for (int corner = 0; corner < 8; corner++) {
    voxel own;
    for (int axis = 0; axis < 3; axis++)
      own.at[axis] = (int64_t)floor(position.at[axis] + (corner >> axis & 1 ? 0.25 : -0.25));
    if (is_filled(&self, own)) {
      sum = add3(sum, value_from(&self, own, position));
      count++;
    }
  }
  return count > 0 ? scale3(1.0 / count, sum) : sum;
}
