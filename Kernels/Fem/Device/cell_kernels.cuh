// Corotational meshes; see Fem/device_kernels.h. Follows a law; see form.h.
#include "Parallel/Device/tables.cuh"

extern "C" {
#include "Fem/corotation.h"
#include "Fem/device_kernels.h"
#ifdef WIDE_DOUBLE
#include "Fem/Meshes/Operator/element_forces.h"
#endif
}

namespace {

DEVICE inline rotation rotation_at(on_device<const double> all, int64_t count, int64_t index) {
  rotation own;
  UNROLL
  for (int k = 0; k < 9; k++)
    own.at[k / 3][k % 3] = scalar(all[k * count + index]);
  return own;
}

void rotate_at_nodes(context *ctx, const device_cells *mesh, bool back, vector from, vector to) {
  const int64_t count = mesh->elements.node_count, components = mesh->elements.components;
  const on_device<const double> rotations(mesh->node_rotations), bases(mesh->base_rotations);
  const on_device<const uint8_t> constrained(mesh->elements.constrained_axes);
  const on_device<const scalar> source(from.device);
  const on_device<scalar> target(to.device);
  for_each_index(ctx, count, [=] DEVICE(int64_t node) {
    const rotation first = rotation_at(back ? rotations : bases, count, node),
                   second = rotation_at(back ? bases : rotations, count, node);
    real v[3] = {source[components * node], source[components * node + 1],
                 components == 3 ? source[3 * node + 2] : 0};
    rotate_vector(&first, true, v);
    rotate_vector(&second, false, v);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
      if (axis < components)
        target[components * node + axis] = constrained[node] >> axis & 1 ? 0 : v[axis];
  });
}

#ifdef WIDE_DOUBLE

DEVICE inline void put_rotation(on_device<double> all, int64_t count, int64_t index,
                                const rotation &own) {
  UNROLL
  for (int k = 0; k < 9; k++)
    all[k * count + index] = own.at[k / 3][k % 3];
}

// An element's nodes vary in number, so their vectors lie in the thread's local memory.
struct cells {
  int64_t count, components, corners;
  on_device<const cell_type> types;
  on_device<const uint8_t> kind;
  on_device<const int32_t> node;
  on_device<const double> position, coefficients;
  on_device<double> forces;

  explicit cells(const device_cells *mesh)
      : count(mesh->elements.count), components(mesh->elements.components),
        corners(mesh->elements.corners), types(mesh->types), kind(mesh->kind),
        node(mesh->elements.node), position(mesh->position), coefficients(mesh->coefficients),
        forces(mesh->elements.forces) {}

  DEVICE void gather(on_device<const double> field, int64_t numbers, int64_t element,
                     vec3 *values) const {
    for (int k = 0; k < types[kind[element]].node_count; k++) {
      const int64_t at = numbers * node[k * count + element];
      values[k] = make3(field[at], field[at + 1], numbers == 3 ? field[at + 2] : 0);
    }
  }

  DEVICE void read(int64_t element, element_shape &shape, double *c) const {
    for (int k = 0; k < COEFFICIENTS; k++)
      c[k] = coefficients[k * count + element];
    shape.excess = coefficients[COEFFICIENTS * count + element];
    shape.type = &types[kind[element]];
    gather(position, 3, element, shape.x);
  }

  DEVICE void put(int64_t element, const vec3 *values) const {
    for (int k = 0; k < types[kind[element]].node_count; k++)
      for (int axis = 0; axis < components; axis++)
        forces[(axis * corners + k) * count + element] = values[k].at[axis];
  }
};

void cell_forces(context *ctx, const device_cells *mesh, vector u) {
  const cells all(mesh);
  const on_device<const double> field(u.device), rotations(mesh->rotations);
  for_each_index(ctx, all.count, [=] DEVICE(int64_t element) {
    const rotation r = rotation_at(rotations, all.count, element);
    double c[COEFFICIENTS];
    element_shape shape;
    vec3 moved[MOST_ELEMENT_NODES], force[MOST_ELEMENT_NODES];
    all.read(element, shape, c);
    all.gather(field, all.components, element, moved);
    find_warped_forces(&shape, c, &r, moved, force);
    all.put(element, force);
  });
}

void rotate_nodes_with_elements(context *ctx, const device_cells *mesh) {
  const int64_t count = mesh->elements.count, nodes = mesh->elements.node_count;
  const int components = mesh->elements.components;
  const on_device<const int32_t> start(mesh->elements.slot_start), slots(mesh->elements.slots);
  const on_device<const double> of_elements(mesh->rotations);
  const on_device<double> of_nodes(mesh->node_rotations);
  for_each_index(ctx, nodes, [=] DEVICE(int64_t node) {
    rotation sum = {};
    for (int32_t at = start[node]; at < start[node + 1]; at++) {
      UNROLL
      for (int k = 0; k < 9; k++)
        sum.at[k / 3][k % 3] += of_elements[k * count + slots[at] % count];
    }
    put_rotation(of_nodes, nodes, node, nearest_rotation(sum, components));
  });
}

void corotated_cell_forces(context *ctx, const device_cells *mesh, vector now, vector before,
                           double old_strain, double old_rotation, vector energies) {
  const cells all(mesh);
  const double unit = mesh->unit;
  const on_device<const double> field(now.device), old(before.device);
  const on_device<double> rotations(mesh->rotations), energy(energies.device);
  for_each_index(ctx, all.count, [=] DEVICE(int64_t element) {
    double c[COEFFICIENTS];
    const corotated_element job = {c, unit, old_strain, old_rotation};
    element_shape shape;
    rotation r;
    vec3 u[MOST_ELEMENT_NODES], other[MOST_ELEMENT_NODES];
    all.read(element, shape, c);
    all.gather(field, all.components, element, u);
    if (old_strain != 0 || old_rotation != 0)
      all.gather(old, all.components, element, other);
    const double twice = find_corotated_forces(&shape, job, u, other, &r);
    if (energy)
      energy[element] = twice;
    put_rotation(rotations, all.count, element, r);
    all.put(element, other);
  });
  rotate_nodes_with_elements(ctx, mesh);
}

#else
constexpr auto cell_forces = nullptr, corotated_cell_forces = nullptr;
#endif

} // namespace
