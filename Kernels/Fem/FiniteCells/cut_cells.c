/* The pieces of a cell, with their moments and their part of the surface. */
#include "Fem/FiniteCells/cell_loops.h"

/* The finite cell method fills the rest of a cell with a far softer solid, so that every function
 * has some stiffness. This is its share of a piece's volume. */
static const double fictitious_share = 1e-8;

static void measure_pieces(const box_cutter *cutter, cut_piece *pieces) {
  const polygon_list *hull = &cutter->hull;
  for (int64_t at = 0; at < hull->entries.count; at++) {
    const listed_polygon *face = polygon_at(hull, at);
    const vec3 *corner = corners_of(hull, face);
    const double area = area_of(corner, face->count);
    cut_piece *own = &pieces[face->tag[0]];
    own->centre = add_scaled3(own->centre, area, mean_of(corner, face->count));
    own->hull_area += area;
    for (int k = 0; k < face->count; k++)
      include_point(&own->box, corner[k]);
  }
  for (cut_piece *own = pieces; own < pieces + cutter->piece_count; own++)
    own->centre = scale3(1 / greater(own->hull_area, 1e-300), own->centre);
}

static void add_fictitious_solid(const basis *shapes, const bounds *box, cut_piece *own) {
  const vec3 from = local_point(own, box->lower), to = local_point(own, box->upper);
  double mean[3][2 * DEGREE + 1];
  for (int axis = 0; axis < 3; axis++) {
    double low = 1, high = 1;
    for (int k = 0; k <= 2 * DEGREE; k++)
      mean[axis][k] = ((high *= to.at[axis]) - (low *= from.at[axis])) / (k + 1);
  }
  own->volume = own->moments[0];
  for (int m = 0; m < MOMENTS; m++)
    own->moments[m] += fictitious_share * own->volume * mean[0][shapes->power[m][0]] *
                       mean[1][shapes->power[m][1]] * mean[2][shapes->power[m][2]];
}

static bool has_facet_of(const cut_piece *piece, int32_t triangle) {
  for (int32_t k = 0; k < piece->facet_count; k++)
    if (piece->facets[k].triangle == triangle)
      return true;
  return false;
}

/* The face beyond the edge may be no part of the union's surface. */
static bool touches_sharp_edge(const octree *tree, const cut_piece *piece, const cut_facet *facet) {
  for (int32_t k = 0, edge = 3 * facet->triangle; k < 3; k++, edge++)
    if (tree->sharp[facet->triangle] >> k & 1 && touches_edge(tree, facet, edge) &&
        has_facet_of(piece, tree->mesh.twin[edge] / 3))
      return true;
  return false;
}

static double width_of_triangle(const triangle_mesh *mesh, int32_t triangle) {
  double longest = 0;
  for (int32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
    longest = greater(longest, edge_length(mesh, edge));
  return 2 * length3(area_vector(mesh, triangle)) / longest;
}

/* A triangle's facets follow each other. */
static double find_facet_width(const triangle_mesh *mesh, const cut_piece *piece) {
  double sum = 0, count = 0;
  for (int32_t k = 0; k < piece->facet_count; k++)
    if (k == 0 || piece->facets[k].triangle != piece->facets[k - 1].triangle) {
      sum += log(width_of_triangle(mesh, piece->facets[k].triangle));
      count++;
    }
  return count > 0 ? exp(sum / count) : 0;
}

static void copy_facets(const box_cutter *cutter, const octree *tree, cut_piece *pieces,
                        cut_facet *facets, vec3 *corners) {
  const polygon_list *given = &cutter->facets;
  for (int64_t at = 0; at < given->entries.count; at++)
    pieces[polygon_at(given, at)->tag[1]].facet_count++;
  for (cut_piece *own = pieces; own < pieces + cutter->piece_count; own++) {
    own->facets = facets;
    facets += own->facet_count;
    own->facet_count = 0;
  }
  for (int64_t at = 0; at < given->entries.count; at++) {
    const listed_polygon *entry = polygon_at(given, at);
    cut_piece *own = &pieces[entry->tag[1]];
    cut_facet *added = &own->facets[own->facet_count++];
    memcpy(corners + entry->first, corners_of(given, entry),
           (size_t)entry->count * sizeof *corners);
    *added = (cut_facet){corners + entry->first, entry->count, entry->tag[0],
                         ((const double *)cutter->shares.items)[at]};
    own->has_sharp_corner =
        own->has_sharp_corner || cutter->has_joints || touches_sharp_edge(tree, own, added);
  }
  for (cut_piece *own = pieces; own < pieces + cutter->piece_count; own++)
    own->facet_width = find_facet_width(&tree->mesh, own);
}

bool integrate_cell(box_cutter *cutter, const octree *tree, const basis *shapes, cut_cell *cell) {
  const bounds box = box_of_cell(tree, cell);
  if (!cut_box(cutter, box))
    return false;
  cell->partition.root = cutter->root;
  if ((cell->piece_count = cutter->piece_count) == 0)
    return true;
  const size_t bytes[] = {sizeof(cut_piece) * (size_t)cutter->piece_count,
                          sizeof(bsp_node) * (size_t)cutter->nodes.count,
                          sizeof(cut_facet) * (size_t)cutter->facets.entries.count,
                          sizeof(vec3) * (size_t)cutter->facets.corners.count};
  char *block = allocate(cutter->ctx, 1, bytes[0] + bytes[1] + bytes[2] + bytes[3]);
  if (!block)
    return false;
  cell->pieces = (cut_piece *)block;
  cell->partition.nodes = bytes[1] ? memcpy(block + bytes[0], cutter->nodes.items, bytes[1]) : NULL;
  for (int32_t k = 0; k < cell->piece_count; k++)
    cell->pieces[k] = (cut_piece){(int32_t)(cell - cell_at(tree, 0)),
                                  .size = size_at_level(tree, cell->level), .box = empty_bounds()};
  measure_pieces(cutter, cell->pieces);
  for (int32_t k = 0; k < cell->piece_count; k++) {
    ISA_CALL(cutter->ctx, finite_cell_loops)
        ->find_moments(shapes, &cutter->hull, k, &cell->pieces[k]);
    add_fictitious_solid(shapes, &box, &cell->pieces[k]);
  }
  block += bytes[0] + bytes[1];
  copy_facets(cutter, tree, cell->pieces, (cut_facet *)block, (vec3 *)(block + bytes[2]));
  return true;
}
