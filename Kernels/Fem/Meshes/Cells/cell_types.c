#include "Fem/Meshes/Cells/cell_types.h"

vec3 reference_place(const cell_type *type, unsigned corners) {
  vec3 sum = {0};
  for (int corner = 0; corner < type->corner_count; corner++)
    sum = add_scaled3(sum, corners >> corner & 1, cell_families[type->family].corner[corner]);
  return scale3(1.0 / __builtin_popcount(corners), sum);
}

/* At a pyramid's apex x and y are 0, so a finite w gives the limit along its axis. */
static double monomial(const uint8_t power[4], vec3 place, vec3 *slope) {
  const double w = 1 / greater(1 - place.z, 1e-9), factor = power[3] ? w : 1;
  double along[3];
  for (int axis = 0; axis < 3; axis++)
    along[axis] = power[axis] == 0 ? 1 : place.at[axis] * (power[axis] == 2 ? place.at[axis] : 1);
  for (int axis = 0; axis < 3; axis++)
    slope->at[axis] = (power[axis] == 2 ? 2 * place.at[axis] : power[axis]) *
                      along[(axis + 1) % 3] * along[(axis + 2) % 3] * factor;
  const double value = along[0] * along[1] * along[2] * factor;
  slope->z += power[3] * value * w;
  return value;
}

void evaluate_shapes(const cell_type *type, vec3 place, shape_values *result) {
  memset(result, 0, sizeof *result);
  result->place = place;
  for (int m = 0; m < type->node_count; m++) {
    vec3 slope;
    const double value = monomial(type->power[m], place, &slope);
    for (int node = 0; node < type->node_count; node++) {
      result->value[node] += type->coefficient[m][node] * value;
      result->slope[node] = add_scaled3(result->slope[node], type->coefficient[m][node], slope);
    }
  }
}

/* Inverts the monomials' values at the nodes, by Gauss-Jordan elimination. */
static void find_coefficients(cell_type *type) {
  const int n = type->node_count;
  double rows[MOST_ELEMENT_NODES][2 * MOST_ELEMENT_NODES] = {{0}}, spare[2 * MOST_ELEMENT_NODES];
  for (int k = 0; k < n * n; k++) {
    rows[k / n][k % n] =
        monomial(type->power[k % n], reference_place(type, type->corners_of[k / n]), &(vec3){0});
    rows[k / n][n + k / n] = 1;
  }
  for (int column = 0; column < n; column++) {
    int best = column;
    for (int row = column; row < n; row++)
      best = fabs(rows[row][column]) > fabs(rows[best][column]) ? row : best;
    memcpy(spare, rows[best], sizeof spare);
    memmove(rows[best], rows[column], sizeof spare);
    for (int row = 0; row < n; row++) {
      const double factor = rows[row][column];
      for (int k = 0; k < 2 * n; k++)
        rows[row][k] = (row == column ? 0 : rows[row][k]) +
                       (row == column ? 1 : -factor) * spare[k] / spare[column];
    }
  }
  for (int k = 0; k < n * n; k++)
    type->coefficient[k / n][k % n] = rows[k / n][n + k % n];
}

static void add_point(const cell_type *type, vec3 place, double weight, rule *self) {
  evaluate_shapes(type, place, &self->at[self->count]);
  self->weight[self->count++] = weight;
}

/* Gauss's rule on a cube, which collapses into the triangle, the wedge or the pyramid. */
static void add_product_rule(const cell_type *type, int order, rule *self) {
  const double reach = order == 2 ? sqrt(1.0 / 3) : sqrt(0.6);
  for (int point = 0; point < (int)pow(order, type->dimension); point++) {
    vec3 p = {0};
    double weight = 1;
    for (int axis = 0, rest = point; axis < type->dimension; axis++, rest /= order) {
      p.at[axis] = reach * (2.0 * (rest % order) / (order - 1) - 1);
      weight *= order == 2 ? 1 : rest % order == 1 ? 8.0 / 9 : 5.0 / 9;
    }
    if (type->family == TRIANGLE || type->family == WEDGE) {
      weight *= (1 - p.y) / 8;
      p = make3((1 + p.x) * (1 - p.y) / 4, (1 + p.y) / 2, p.z);
    } else if (type->family == PYRAMID) {
      weight *= (1 - p.z) * (1 - p.z) / 8;
      p = make3(p.x * (1 - p.z) / 2, p.y * (1 - p.z) / 2, (1 + p.z) / 2);
    }
    add_point(type, p, weight, self);
  }
}

/* The four points whose barycentric coordinates are a, a, a and the rest. */
static void add_orbit(const cell_type *type, double a, double weight, rule *self) {
  for (int corner = 0; corner < 4; corner++)
    add_point(type, add_scaled3(make3(a, a, a), 1 - 4 * a, reference_place(type, 1U << corner)),
              weight / 6, self);
}

/* A curved tetrahedron needs the third degree to pass the patch test. */
static void find_rules(cell_type *type) {
  const bool linear = type == type->linear;
  const double second_degree = (5 - sqrt(5)) / 20, s = sqrt(17), spread = sqrt(1022 - 134 * s),
               shift = sqrt((1715161837 - 406006699 * s) / 23101) / 3120;
  if (type->family != TETRAHEDRON)
    add_product_rule(type, linear ? 2 : 3, &type->full);
  else if (linear)
    add_orbit(type, second_degree, 0.25, &type->full);
  for (int sign = -1; type->kind == TETRAHEDRON_10 && sign < 2; sign += 2)
    add_orbit(type, (55 - 3 * s + sign * spread) / 196, 0.125 + sign * shift, &type->full);
  if (type->kind == TETRAHEDRON_10)
    add_orbit(type, second_degree, 0.25, &type->straight);
  else if (type->kind == TETRAHEDRON_4 || type->kind == TRIANGLE_3)
    add_point(type, reference_place(type, (1U << type->corner_count) - 1),
              type->dimension == 2 ? 0.5 : 1.0 / 6, &type->straight);
  else
    type->straight = type->full;
}

static void describe(cell_kind kind, cell_type *types) {
  const kind_description *own = &cell_kinds[kind];
  const cell_family *family = &cell_families[own->family];
  cell_type *type = &types[kind];
  type->kind = kind;
  type->family = own->family;
  type->dimension = family->dimension;
  type->corner_count = family->corner_count;
  type->node_count = own->node_count;
  type->linear = &types[kind_with(own->family, family->corner_count)];
  /* A linear pressure would lock the cells that have few nodes of their own. */
  const bool is_box = own->family == QUADRILATERAL || own->family == HEXAHEDRON;
  type->pressure_count = is_box && type != type->linear ? 1 + family->dimension : 1;
  const char *nodes = family->nodes, *letter = family->monomials;
  for (int node = 0; node < own->node_count; node++, letter++) {
    type->corners_of[node] = next_corners(&nodes);
    for (; *letter > ' '; letter++)
      if (*letter != '1')
        type->power[node][*letter == 'w' ? 3 : *letter - 'x']++;
  }
}

/* A face has those nodes of its family's fullest kind that the cell has too. */
static void find_face(const cell_type *types, const cell_type *type, const unsigned *corner,
                      int corner_count, cell_face *face) {
  const cell_type *fullest = &types[corner_count == 2   ? LINE_3
                                    : corner_count == 3 ? TRIANGLE_6
                                                        : QUADRILATERAL_9];
  int found = 0;
  for (int k = 0; k < fullest->node_count; k++) {
    unsigned corners = 0;
    for (int i = 0; i < corner_count; i++)
      corners |= fullest->corners_of[k] >> i & 1 ? corner[i] : 0;
    face->corners |= corners;
    for (int node = 0; node < type->node_count; node++)
      if (type->corners_of[node] == corners)
        face->node[found++] = (uint8_t)node;
  }
  face->type = &types[kind_with(fullest->family, found)];
}

const cell_type *tabulate_cell_types(context *ctx) {
  cell_type *types = NEW_ZEROED(ctx, cell_type, KIND_COUNT);
  for (int kind = 0; types && kind < KIND_COUNT; kind++) {
    cell_type *type = &types[kind];
    describe((cell_kind)kind, types);
    find_coefficients(type);
    find_rules(type);
    evaluate_shapes(type, reference_place(type, (1U << type->corner_count) - 1), &type->at_centre);
    for (int node = 0; node < type->node_count; node++)
      evaluate_shapes(type, reference_place(type, type->corners_of[node]), &type->at_node[node]);
    for (const char *text = cell_families[type->family].faces; *text;) {
      unsigned corner[5];
      int count = 0;
      while ((corner[count] = next_corners(&text)))
        count++;
      find_face(types, type, corner, count, &type->face[type->face_count++]);
    }
  }
  return types;
}
