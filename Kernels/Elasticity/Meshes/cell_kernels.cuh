// Corotational meshes; see Elasticity/device_kernels.h.
#include "Device/tables.cuh"

extern "C" {
#include "Elasticity/corotation.h"
#include "Elasticity/device_kernels.h"
#ifdef WIDE_DOUBLE
#include "Elasticity/Meshes/element_forces.h"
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

void turn_at_nodes(context *ctx, const device_cells *mesh, bool back, vector from, vector to) {
  const int64_t count = mesh->elements.node_count, width = mesh->elements.width;
  const on_device<const double> rotations(mesh->node_rotations), bases(mesh->base_rotations);
  const on_device<const uint8_t> held(mesh->elements.held_axes);
  const on_device<const scalar> source(from.device);
  const on_device<scalar> target(to.device);
  for_each_index(ctx, count, [=] DEVICE(int64_t node) {
    const rotation first = rotation_at(back ? rotations : bases, count, node),
                   second = rotation_at(back ? bases : rotations, count, node);
    real v[3] = {source[width * node], source[width * node + 1],
                 width == 3 ? source[3 * node + 2] : 0};
    turn_vector(&first, true, v);
    turn_vector(&second, false, v);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
      if (axis < width)
        target[width * node + axis] = held[node] >> axis & 1 ? 0 : v[axis];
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
  int64_t count, width, corners;
  on_device<const cell_type> types;
  on_device<const uint8_t> kind;
  on_device<const int32_t> node;
  on_device<const double> position, lame;
  on_device<double> forces;

  explicit cells(const device_cells *mesh)
      : count(mesh->elements.count), width(mesh->elements.width), corners(mesh->elements.corners),
        types(mesh->types), kind(mesh->kind), node(mesh->elements.node), position(mesh->position),
        lame(mesh->lame), forces(mesh->elements.forces) {}

  DEVICE void gather(on_device<const double> field, int64_t numbers, int64_t element,
                     vec3 *values) const {
    for (int k = 0; k < types[kind[element]].node_count; k++) {
      const int64_t at = numbers * node[k * count + element];
      values[k] = make3(field[at], field[at + 1], numbers == 3 ? field[at + 2] : 0);
    }
  }

  DEVICE void read_shape(int64_t element, element_shape &shape) const {
    shape.type = &types[kind[element]];
    gather(position, 3, element, shape.x);
  }

  DEVICE void put(int64_t element, const vec3 *values) const {
    for (int k = 0; k < types[kind[element]].node_count; k++)
      for (int axis = 0; axis < width; axis++)
        forces[(axis * corners + k) * count + element] = values[k].at[axis];
  }
};

void cell_forces(context *ctx, const device_cells *mesh, vector u) {
  const cells all(mesh);
  const on_device<const double> field(u.device), rotations(mesh->rotations);
  for_each_index(ctx, all.count, [=] DEVICE(int64_t element) {
    const rotation turn = rotation_at(rotations, all.count, element);
    element_shape shape;
    vec3 moved[MOST_ELEMENT_NODES], force[MOST_ELEMENT_NODES];
    all.read_shape(element, shape);
    all.gather(field, all.width, element, moved);
    find_warped_forces(&shape, all.lame[element], all.lame[all.count + element], &turn, moved,
                       force);
    all.put(element, force);
  });
}

void turn_nodes_with_elements(context *ctx, const device_cells *mesh) {
  const int64_t count = mesh->elements.count, nodes = mesh->elements.node_count;
  const int width = mesh->elements.width;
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
    put_rotation(of_nodes, nodes, node, nearest_rotation(sum, width));
  });
}

void turned_cell_forces(context *ctx, const device_cells *mesh, vector now, vector before,
                        double old_strain, double old_turn, vector energies) {
  const cells all(mesh);
  const double unit = mesh->unit;
  const on_device<const double> field(now.device), old(before.device);
  const on_device<double> rotations(mesh->rotations), energy(energies.device);
  for_each_index(ctx, all.count, [=] DEVICE(int64_t element) {
    const turning_element job = {all.lame[element], all.lame[all.count + element], unit, old_strain,
                                 old_turn};
    element_shape shape;
    rotation turn;
    vec3 u[MOST_ELEMENT_NODES], other[MOST_ELEMENT_NODES];
    all.read_shape(element, shape);
    all.gather(field, all.width, element, u);
    if (old_strain != 0 || old_turn != 0)
      all.gather(old, all.width, element, other);
    const double twice = find_turned_forces(&shape, job, u, other, &turn);
    if (energy)
      energy[element] = twice;
    put_rotation(rotations, all.count, element, turn);
    all.put(element, other);
  });
  turn_nodes_with_elements(ctx, mesh);
}

#else
constexpr auto cell_forces = nullptr, turned_cell_forces = nullptr;
#endif

} // namespace
