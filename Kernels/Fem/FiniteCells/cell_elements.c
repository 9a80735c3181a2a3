/* A cell is divided into boxes as fine as the output. A box that is solid is a hexahedron. The
 * solid leaves in any other are convex, and each is a fan of tetrahedra. No two of these share
 * points. */
#include "Fem/FiniteCells/cell_recovery.h"

enum { TETRAHEDRON = 10, HEXAHEDRON = 12 }; /* VTK's numbers */

typedef struct tessellation {
  context *ctx;
  const cut_cell *cell;
  int32_t label;
  double tolerance;
  bounds box;
  list path;     /* planes that cut the box, facing outward */
  list points;   /* vec3 */
  list corners;  /* int32_t: the number of an element's points, and then those */
  int64_t count; /* of elements */
} tessellation;

static void add_element(tessellation *self, const int32_t *corner, int count) {
  int32_t *added = APPEND(self->ctx, &self->corners, int32_t, count + 1);
  if (added)
    memcpy(added + 1, corner, (size_t)(added[0] = count) * sizeof *corner);
  self->count++;
}

/* Returns its number. Looks for it among those from `first` on. */
static int32_t add_point(tessellation *self, int64_t first, vec3 point) {
  for (int64_t k = first; k < self->points.count; k++)
    if (distance3(((const vec3 *)self->points.items)[k], point) < 1e-3 * self->tolerance)
      return (int32_t)k;
  vec3 *added = APPEND(self->ctx, &self->points, vec3, 1);
  if (added)
    *added = point;
  return (int32_t)self->points.count - 1;
}

static void add_hexahedron(tessellation *self) {
  int32_t corner[8];
  for (int k = 0; k < 8; k++) {
    const vec3 low = self->box.lower, high = self->box.upper;
    corner[k] = add_point(
        self, self->points.count,
        make3((k + 1) & 2 ? high.x : low.x, k & 2 ? high.y : low.y, k & 4 ? high.z : low.z));
  }
  add_element(self, corner, 8);
}

static void add_fan(tessellation *self) {
  const plane *path = self->path.items;
  const int64_t first = self->points.count;
  for (int64_t k = 0; k < self->path.count + 6; k++) {
    polygon face;
    if (k < 6)
      face_of_box(&self->box, (int)k, &face);
    else
      cover_box(path[k - 6], &self->box, &face);
    bool any = k < 6 || clip_to_box(&face, &self->box);
    for (int64_t other = 0; any && other < self->path.count; other++)
      any = other == k - 6 || clip_polygon(&face, path[other]);
    for (int i = 2; any && i < face.count && !failed(self->ctx); i++) {
      const int32_t corner[4] = {(int32_t)first, add_point(self, first, face.corner[0]),
                                 add_point(self, first, face.corner[i - 1]),
                                 add_point(self, first, face.corner[i])};
      const vec3 triangle[3] = {face.corner[0], face.corner[i - 1], face.corner[i]};
      if (!failed(self->ctx) && is_wider_than(triangle, 3, 0.01 * self->tolerance) &&
          dot3(unit3(area_vector_of(triangle, 3)),
               sub3(triangle[0], ((const vec3 *)self->points.items)[first])) >
              0.01 * self->tolerance)
        add_element(self, corner, 4);
    }
  }
}

static void add_leaves(tessellation *self, int32_t link) {
  if (link < 0) {
    if (leaf_label(link) == self->label)
      (self->path.count > 0 ? add_fan : add_hexahedron)(self);
    return;
  }
  const bsp_node *node = &self->cell->partition.nodes[link];
  const vec3 half = scale3(0.5, sub3(self->box.upper, self->box.lower)), n = node->cut.normal;
  const double height = height_above(node->cut, add3(self->box.lower, half));
  if (fabs(height) >= fabs(n.x) * half.x + fabs(n.y) * half.y + fabs(n.z) * half.z) {
    add_leaves(self, node->child[height > 0]);
    return;
  }
  for (int side = 0; side < 2; side++) {
    plane *bound = APPEND(self->ctx, &self->path, plane, 1);
    if (!bound)
      return;
    *bound = side ? reversed_plane(node->cut) : node->cut;
    add_leaves(self, node->child[side]);
    self->path.count--;
  }
}

static void tessellate(const octree *tree, const cut_piece *piece, tessellation *self) {
  const vec3 size = sub3(piece->box.upper, piece->box.lower);
  int boxes[3];
  for (int axis = 0; axis < 3; axis++)
    boxes[axis] = (int)greater(ceil(size.at[axis] / (output_spacing * tree->length)), 1);
  for (int k = 0; k < boxes[0] * boxes[1] * boxes[2]; k++) {
    const int at[3] = {k % boxes[0], k / boxes[0] % boxes[1], k / boxes[0] / boxes[1]};
    /* A little smaller than the piece, so that a face of that does not cut it. */
    for (int axis = 0; axis < 3; axis++) {
      const double margin = lesser(tree->tolerance, size.at[axis] / 4),
                   step = (size.at[axis] - 2 * margin) / boxes[axis];
      self->box.lower.at[axis] = piece->box.lower.at[axis] + margin + at[axis] * step;
      self->box.upper.at[axis] = self->box.lower.at[axis] + step;
    }
    add_leaves(self, self->cell->partition.root);
  }
  release(self->ctx, self->path.items);
}

static void store_tessellation(const cell_recovery *self, int32_t element, const tessellation *own,
                               const int64_t first[3], const arete_element_mesh *mesh) {
  const vec3 *points = own->points.items;
  const int32_t *corner = own->corners.items;
  for (int64_t k = 0, node = first[0]; k < own->points.count; k++, node++) {
    mesh->condition_id[node] = store_cell_point(self, element, points[k], node, &mesh->at_nodes);
    to_doubles(mesh->points + 3 * node,
               add_scaled3(world_point(self->space->tree, points[k]), self->job->scale,
                           from_doubles(mesh->at_nodes.displacement + 3 * node)));
  }
  for (int64_t index = first[1], slot = first[2]; index < first[1] + own->count;
       index++, corner += *corner + 1) {
    vec3 middle = {0};
    mesh->types[index] = *corner == 8 ? HEXAHEDRON : TETRAHEDRON;
    for (int k = 1; k <= *corner; k++) {
      mesh->connectivity[slot++] = first[0] + corner[k];
      middle = add_scaled3(middle, 1.0 / *corner, points[corner[k]]);
    }
    mesh->offsets[index + 1] = slot;
    self->job->store(self->job, self->coefficients, strain_in_cell(self, element, middle), index,
                     &mesh->at_elements);
  }
}

bool recover_cell_elements(context *ctx, const cell_recovery *self, arete_element_mesh *mesh) {
  const cell_space *space = self->space;
  tessellation *all = NEW(ctx, tessellation, space->cell_count);
  int64_t(*first)[3] = allocate_filled(ctx, space->cell_count + 1, sizeof *first, 0);
  if (!first)
    return false;
  PARALLEL_TASKS(ctx)
  for (int32_t element = 0; element < space->cell_count; element++) {
    const cut_piece *piece = space->cells[element].piece;
    const cut_cell *cell = cell_at(space->tree, piece->cell);
    all[element] = (tessellation){ctx, cell, (int32_t)(piece - cell->pieces),
                                  .tolerance = space->tree->tolerance};
    if (keep_going(ctx, 0))
      tessellate(space->tree, piece, &all[element]);
  }
  for (int32_t element = 0; element < space->cell_count; element++) {
    first[element + 1][0] = first[element][0] + all[element].points.count;
    first[element + 1][1] = first[element][1] + all[element].count;
    first[element + 1][2] = first[element][2] + all[element].corners.count - all[element].count;
  }
  const int64_t *total = first[space->cell_count];
  *mesh = (arete_element_mesh){
      NEW(ctx, double, 3 * total[0]), NEW(ctx, int64_t, total[2]), NEW(ctx, int32_t, total[0]),
      .offsets = NEW_ZEROED(ctx, int64_t, total[1] + 1), .types = NEW(ctx, uint8_t, total[1])};
  if (!allocate_fields(ctx, self->job, total[0], true, &mesh->at_nodes) ||
      !allocate_fields(ctx, self->job, total[1], false, &mesh->at_elements))
    return false;
  PARALLEL_TASKS(ctx)
  for (int32_t element = 0; element < space->cell_count; element++) {
    store_tessellation(self, element, &all[element], first[element], mesh);
    RELEASE(ctx, all[element].points.items, all[element].corners.items);
  }
  return true;
}
