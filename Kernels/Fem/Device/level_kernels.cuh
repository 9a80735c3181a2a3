// The set-up of the voxel levels; see Fem/Voxels/Levels/setup_kernels.h.
#include "Parallel/Device/algorithms.cuh"

extern "C" {
#include "Fem/Voxels/Levels/setup_kernels.h"
}

namespace {

template <typename Item> Item *address_of(const device_block *block) {
  return on_device<Item>(block).device_pointer();
}

void list_voxels(context *ctx, const device_block *cell_words, const device_block *node_words,
                 arete_extent window, device_voxels *finest) {
  const int64_t count = finest->elements.count, width = extent_size(&window, 0),
                height = extent_size(&window, 1);
  finest->cell = device_allocate(ctx, 3 * count, sizeof(int32_t));
  finest->elements.node = device_allocate(ctx, 8 * count, sizeof(int32_t));
  const sparse_index cells = {address_of<index_word>(cell_words), 0},
                     nodes = {address_of<index_word>(node_words), 0};
  const arete_extent corners = with_corners(window);
  const on_device<int32_t> cell(finest->cell), node(finest->elements.node);
  for_each_index(ctx, extent_count(&window), [=] DEVICE(int64_t place) {
    if (!index_has(&cells, place))
      return;
    const int64_t element = index_rank(&cells, place),
                  at[3] = {window.lower[0] + place % width,
                           window.lower[1] + place / width % height,
                           window.lower[2] + place / width / height};
    for (int axis = 0; axis < 3; axis++)
      cell[3 * element + axis] = int32_t(at[axis]);
    for (int corner = 0; corner < 8; corner++)
      node[corner * count + element] =
          index_rank(&nodes, place_in(&corners, at[0] + (corner & 1), at[1] + (corner >> 1 & 1),
                                      at[2] + (corner >> 2)));
  });
}

fine_elements children_in(const device_coarsening *step) {
  return {{step->halved[0], step->halved[1], step->halved[2]},
          address_of<int32_t>(step->fine->cell),
          address_of<int32_t>(step->fine->elements.node),
          1,
          step->fine->elements.count,
          address_of<int32_t>(step->coarse->child_start),
          address_of<int32_t>(step->coarse->children)};
}

// Sets are over positions in the order of the coarse cells, which numbers the parents that way.
void find_children(context *ctx, const device_coarsening *step) {
  const int64_t count = step->fine->elements.count;
  const fine_elements fine = children_in(step);
  const arete_extent cells = step->cells;
  device_block *key_block = device_allocate(ctx, count, sizeof(uint32_t)),
               *order_block = new_sets_on_device(ctx, count),
               *set_block = new_sets_on_device(ctx, count),
               *visitor_block =
                   device_filled(ctx, 8 * step->fine->elements.node_count, sizeof(int32_t), 0xff);
  const on_device<uint32_t> keys(key_block);
  for_each_index(ctx, count, [=] DEVICE(int64_t element) {
    const int32_t *cell = fine.cell + 3 * element;
    keys[element] = uint32_t(place_in(&cells, cell[0] >> fine.halved[0], cell[1] >> fine.halved[1],
                                      cell[2] >> fine.halved[2]));
  });
  sort_by_key(ctx, &key_block, &order_block, count, bits_for(extent_count(&cells)));
  const on_device<int32_t> order(order_block), sets(set_block), visitors(visitor_block),
      parent(key_block);
  for_each_index(ctx, count, [=] DEVICE(int64_t at) {
    join_siblings(&fine, order[at], int32_t(at), visitors.items(), sets.items());
  });
  device_voxels *coarse = step->coarse;
  coarse->elements.count = number_sets_on_device(ctx, set_block, count);
  for_each_index(ctx, count, [=] DEVICE(int64_t at) { parent[order[at]] = sets[at]; });
  group_on_device(ctx, key_block, count, coarse->elements.count, &coarse->child_start,
                  &coarse->children);
  release_all(ctx, {order_block, set_block, visitor_block});
}

void find_coarse_elements(context *ctx, const device_coarsening *step) {
  find_children(ctx, step);
  device_voxels *coarse = step->coarse;
  const int64_t count = coarse->elements.count, fine_nodes = step->fine->elements.node_count;
  const fine_elements fine = children_in(step);
  device_block *claim_block = device_filled(ctx, fine_nodes, sizeof(uint64_t), 0xff),
               *set_block = new_sets_on_device(ctx, 8 * count),
               *owner_block = device_allocate(ctx, fine_nodes, sizeof(int32_t));
  coarse->cell = device_allocate(ctx, 3 * count, sizeof(int32_t));
  coarse->elements.node = device_allocate(ctx, 8 * count, sizeof(int32_t));
  coarse->finer_point = device_allocate(ctx, fine_nodes, 1);
  const on_device<uint64_t> claims(claim_block);
  const on_device<int32_t> sets(set_block), owner(owner_block), cell(coarse->cell),
      node(coarse->elements.node);
  const on_device<uint8_t> point(coarse->finer_point);
  for_each_index(ctx, count, [=] DEVICE(int64_t parent) {
    claim_nodes(&fine, parent, claims.items());
    for (int axis = 0; axis < 3; axis++)
      cell[3 * parent + axis] =
          fine.cell[3 * int64_t(fine.children[fine.child_start[parent]]) + axis] >>
          fine.halved[axis];
  });
  for_each_index(ctx, count, [=] DEVICE(int64_t parent) {
    join_corners(&fine, parent, claims.items(), sets.items());
  });
  coarse->elements.node_count = number_sets_on_device(ctx, set_block, 8 * count);
  for_each_index(ctx, 8 * count,
                 [=] DEVICE(int64_t slot) { node[slot % 8 * count + slot / 8] = sets[slot]; });
  for_each_index(ctx, fine_nodes, [=] DEVICE(int64_t index) {
    owner[index] = owner_in(claims[index]);
    point[index] = uint8_t(point_number(point_in(claims[index])));
  });
  group_on_device(ctx, owner_block, fine_nodes, count, &coarse->finer_start, &coarse->finer_nodes);
  release_all(ctx, {claim_block, set_block});
}

// A finer level's operator: factors and constraints on the finest, else weights and matrices.
struct finer_operator {
  fine_elements elements;
  on_device<const galerkin_tables> tables;
  on_device<const uint32_t> constrained;
  on_device<const float> factor[2];
  on_device<const int32_t> matrix_index;
  on_device<const hex_matrix> matrices;

  DEVICE int octant(int64_t child) const {
    return child_octant(elements.halved, elements.cell + 3 * child);
  }
  DEVICE bool has_matrix(int64_t child) const {
    return constrained ? is_partly_constrained(constrained[child]) : matrix_index[child] >= 0;
  }
  DEVICE double entry(int64_t child, int i, int j) const {
    if (!constrained)
      return matrices[matrix_index[child]].at[i][j];
    return (constrained[child] >> i | constrained[child] >> j) & 1
               ? 0
               : factor[0][child] * tables[0].full[0].at[i][j] +
                     factor[1][child] * tables[0].full[1].at[i][j];
  }

  // A parent's corner acts on the child's corner at its place, and on those next to that along the
  // halved axes on which the child lies at its side. Calls visit(child's corner, share).
  template <typename Visit> DEVICE void interpolate(int octant, int corner, Visit visit) const {
    const int halved = elements.halved[0] | elements.halved[1] << 1 | elements.halved[2] << 2,
              near = halved & ~(octant ^ corner);
    for (int step = near;; step = (step - 1) & near) {
      const int inner = (halved & ~near) | step;
      visit(corner ^ step, 1.0 / (1 << ((inner & 1) + (inner >> 1 & 1) + (inner >> 2))));
      if (step == 0)
        return;
    }
  }
};

void move_weights(context *ctx, const finer_operator &fine, const device_coarsening *step,
                  int term) {
  device_voxels *coarse = step->coarse;
  const int64_t count = coarse->elements.count;
  coarse->exact_weights[term] = device_allocate(ctx, HEX_POINTS * count, sizeof(double));
  coarse->weights[term] = coarse->weights[1] =
      device_allocate(ctx, HEX_POINTS * (count + MAXIMUM_LANES), sizeof(float));
  const on_device<const double> finer(step->fine->exact_weights[term]);
  const on_device<const float> factor = fine.factor[term];
  const on_device<double> exact(coarse->exact_weights[term]);
  const on_device<float> narrow(coarse->weights[term]);
  for_each_index(ctx, HEX_POINTS * count, [=] DEVICE(int64_t index) {
    const int64_t parent = index / HEX_POINTS, point = index % HEX_POINTS;
    double sum = 0;
    for (int32_t at = fine.elements.child_start[parent]; at < fine.elements.child_start[parent + 1];
         at++) {
      const int64_t child = fine.elements.children[at];
      const int octant = fine.octant(child);
      for (int from = 0; finer && from < HEX_POINTS; from++)
        sum += finer[HEX_POINTS * child + from] * fine.tables[0].moved[octant][from][point];
      if (!finer && !fine.constrained[child])
        sum += factor[child] * fine.tables[0].moved_full[octant][point];
    }
    exact[index] = sum;
    narrow[lane_position(parent, int(point), HEX_POINTS)] = float(sum);
  });
}

void number_matrices(context *ctx, const finer_operator &fine, device_voxels *coarse) {
  const int64_t count = coarse->elements.count;
  device_block *block = device_allocate(ctx, count + 1, sizeof(int32_t));
  const on_device<int32_t> before(block);
  for_each_index(ctx, count, [=] DEVICE(int64_t parent) {
    bool needed = false;
    for (int32_t at = fine.elements.child_start[parent]; at < fine.elements.child_start[parent + 1];
         at++)
      needed |= fine.has_matrix(fine.elements.children[at]);
    before[parent] = needed;
  });
  coarse->matrix_count = scan_counts<int32_t>(ctx, block, count);
  coarse->matrix_index = device_allocate(ctx, count, sizeof(int32_t));
  coarse->matrix_owner = device_allocate(ctx, coarse->matrix_count, sizeof(int32_t));
  const on_device<int32_t> index(coarse->matrix_index), owner(coarse->matrix_owner);
  for_each_index(ctx, count, [=] DEVICE(int64_t parent) {
    index[parent] = before[parent + 1] > before[parent] ? before[parent] : -1;
    if (index[parent] >= 0)
      owner[index[parent]] = int32_t(parent);
  });
  release(ctx, block);
}

// P^T A P, with a thread for each entry.
void restrict_matrices(context *ctx, const finer_operator &fine, device_voxels *coarse) {
  constexpr int64_t ENTRIES = int64_t(HEX_UNKNOWNS) * HEX_UNKNOWNS;
  coarse->exact_matrices = device_allocate(ctx, coarse->matrix_count, sizeof(hex_matrix));
  coarse->matrices = device_allocate(ctx, ENTRIES * coarse->matrix_count, sizeof(float));
  const on_device<const int32_t> owner(coarse->matrix_owner);
  const on_device<double> exact(coarse->exact_matrices);
  const on_device<float> narrow(coarse->matrices);
  for_each_index(ctx, ENTRIES * coarse->matrix_count, [=] DEVICE(int64_t index) {
    const int32_t parent = owner[index / ENTRIES];
    const int i = int(index % ENTRIES) / HEX_UNKNOWNS, j = int(index % HEX_UNKNOWNS);
    double sum = 0;
    for (int32_t at = fine.elements.child_start[parent]; at < fine.elements.child_start[parent + 1];
         at++) {
      const int64_t child = fine.elements.children[at];
      const int octant = fine.octant(child);
      if (fine.has_matrix(child))
        fine.interpolate(octant, i / 3, [&](int a, double left) {
          fine.interpolate(octant, j / 3, [&](int b, double right) {
            sum += left * right * fine.entry(child, 3 * a + i % 3, 3 * b + j % 3);
          });
        });
    }
    exact[index] = sum;
    narrow[index] = float(sum);
  });
}

void find_galerkin_operator(context *ctx, const device_coarsening *step,
                            const device_block *tables) {
  const device_voxels *level = step->fine;
  const fine_elements elements = children_in(step);
  const int64_t finest_count = level->matrix_index ? 0 : level->elements.count;
  device_block *block =
      finest_count ? device_allocate(ctx, finest_count, sizeof(uint32_t)) : nullptr;
  const on_device<uint32_t> constrained(block);
  const on_device<const uint8_t> axes(level->elements.constrained_axes);
  for_each_index(ctx, finest_count, [=] DEVICE(int64_t element) {
    constrained[element] = constrained_unknowns(&elements, axes.items(), element);
  });
  const finer_operator fine = {
      elements,
      on_device<const galerkin_tables>(tables),
      on_device<const uint32_t>(block),
      {on_device<const float>(level->factor[0]), on_device<const float>(level->factor[1])},
      on_device<const int32_t>(level->matrix_index),
      on_device<const hex_matrix>(level->exact_matrices)};
  for (int term = 0; term < step->terms; term++)
    move_weights(ctx, fine, step, term);
  number_matrices(ctx, fine, step->coarse);
  restrict_matrices(ctx, fine, step->coarse);
  release(ctx, block);
}

void find_diagonals(context *ctx, const device_voxels *level, int terms,
                    const device_block *given) {
  const int64_t count = level->elements.count;
  const on_device<const diagonal_tables> tables(given);
  const on_device<const double> first(level->exact_weights[0]),
      second(level->exact_weights[terms - 1]);
  const on_device<const float> first_factor(level->factor[0]), second_factor(level->factor[1]);
  const on_device<const int32_t> matrix_index(level->matrix_index);
  const on_device<const hex_matrix> matrices(level->exact_matrices);
  const on_device<float> forces(level->elements.forces);
  for_each_index(ctx, count, [=] DEVICE(int64_t element) {
    double own[HEX_UNKNOWNS] = {0};
    if (first) {
      const double *const weights[2] = {&first[HEX_POINTS * element],
                                        &second[HEX_POINTS * element]};
      coarse_diagonal(tables.items(), terms, weights,
                      matrix_index[element] < 0 ? nullptr : &matrices[matrix_index[element]], own);
    }
    for (int i = 0; i < HEX_UNKNOWNS; i++)
      forces[(i % 3 * 8 + i / 3) * count + element] =
          float(first ? own[i]
                      : first_factor[element] * tables[0].of_full[0][i] +
                            second_factor[element] * tables[0].of_full[1][i]);
  });
}

void invert_sums(context *ctx, const device_voxels *level, vector given_sums, vector inverse) {
  const on_device<const float> sums(given_sums.device);
  const on_device<const double> mass(level->elements.mass_diagonal[DOUBLE].device);
  const on_device<const uint8_t> constrained(level->elements.constrained_axes);
  const on_device<float> narrow(inverse.precision == SINGLE ? inverse.device : nullptr);
  const on_device<double> wide(inverse.device);
  const bool rotates = level->rotations;
  for_each_index(ctx, level->elements.node_count, [=] DEVICE(int64_t node) {
    vec3 own = from_floats(&sums[3 * node]);
    if (mass)
      own = add3(own, from_doubles(&mass[3 * node]));
    for (int axis = 0; axis < 3; axis++) {
      const double value =
          constrained && constrained[node] >> axis & 1 ? 0 : invert_entry(own, axis, rotates);
      if (narrow)
        narrow[3 * node + axis] = float(value);
      else
        wide[3 * node + axis] = value;
    }
  });
}

} // namespace
