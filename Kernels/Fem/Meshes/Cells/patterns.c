#include "Fem/Meshes/Cells/patterns.h"

static const double nothing = 1e-8;

static unsigned corners_around(const cell_type *parent, vec3 place, shape_values *linear) {
  unsigned corners = 0;
  evaluate_shapes(parent->linear, place, linear);
  for (int k = 0; k < parent->corner_count; k++)
    corners |= (unsigned)(fabs(linear->value[k]) > nothing) << k;
  return corners;
}

static uint8_t faces_with(const cell_type *parent, unsigned corners) {
  uint8_t faces = 0;
  for (int face = 0; face < parent->face_count; face++)
    faces |= (uint8_t)(!(corners & ~parent->face[face].corners) << face);
  return faces;
}

static uint8_t find_point(const cell_type *parent, vec3 place, pattern *self) {
  for (int i = 0; i < self->point_count; i++)
    if (distance3(self->point[i].place, place) < nothing)
      return (uint8_t)i;
  pattern_point *point = &self->point[self->point_count];
  shape_values shapes;
  point->place = place;
  const unsigned corners = corners_around(parent, place, &shapes);
  for (int k = 0; faces_with(parent, corners) && k < parent->corner_count; k++)
    if (corners >> k & 1) {
      point->corner[point->corner_count] = (uint8_t)k;
      point->sixteenths[point->corner_count++] = (uint8_t)lround(16 * shapes.value[k]);
    }
  evaluate_shapes(parent, place, &shapes);
  for (int node = 0; node < parent->node_count; node++)
    if (fabs(shapes.value[node]) > nothing) {
      point->node[point->count] = (uint8_t)node;
      point->weight[point->count++] = shapes.value[node];
    }
  point->parent_node = point->count == 1 ? point->node[0] : -1;
  return (uint8_t)self->point_count++;
}

static void add_child(const cell_type *parent, const cell_type *type, const unsigned *corner,
                      pattern *self) {
  pattern_child *child = &self->child[self->child_count++];
  child->type = type;
  for (int node = 0; node < type->node_count; node++) {
    const double share = 1.0 / __builtin_popcount(type->corners_of[node]);
    vec3 place = {0};
    for (int k = 0; k < type->corner_count; k++)
      if (type->corners_of[node] >> k & 1)
        place = add_scaled3(place, share, reference_place(parent, corner[k]));
    child->point[node] = find_point(parent, place, self);
  }
  for (int face = 0; face < type->face_count; face++) {
    unsigned corners = 0;
    for (int k = 0; k < type->corner_count; k++)
      corners |= type->face[face].corners >> k & 1 ? corner[k] : 0;
    child->parent_face[face] = faces_with(parent, corners);
  }
}

void make_split_pattern(const cell_type *types, const cell_type *parent, int way, pattern *self) {
  for (const char *text = cell_families[parent->family].children[way]; *text;) {
    unsigned corner[9];
    int count = 0;
    while ((corner[count] = next_corners(&text)))
      count++;
    const cell_type *tetrahedron =
        &types[parent == parent->linear ? TETRAHEDRON_4 : TETRAHEDRON_10];
    add_child(parent, count == parent->corner_count ? parent : tetrahedron, corner, self);
  }
}

void make_upgrade_pattern(const cell_type *parent, pattern *self) {
  add_child(parent, parent == parent->linear ? parent + 1 : parent, parent->corners_of, self);
}
