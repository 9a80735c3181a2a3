#include "Parameterization/distortion.h"
#include "Core/memory.h"

enum { CELLS_PER_BLOCK = 8192 };

/* Keeps the arrays finite where a triangle collapses. */
static const double worst_distortion = 1e6;

typedef struct tally {
  double area, mapped_area, weighted_angle, starved_area;
  int64_t flipped;
} tally;

static void measure_triangle(const triangle_mesh *mesh, const float *uv, int64_t triangle,
                             tally *sum) {
  vec3 edge[2];
  double du[2], dv[2];
  const int32_t *vertex = mesh->vertex + 3 * triangle;
  const float *origin = uv + 2 * (int64_t)vertex[0];
  for (int k = 0; k < 2; k++) {
    edge[k] = sub3(mesh->position[vertex[k + 1]], mesh->position[vertex[0]]);
    du[k] = (double)uv[2 * (int64_t)vertex[k + 1]] - origin[0];
    dv[k] = (double)uv[2 * (int64_t)vertex[k + 1] + 1] - origin[1];
  }
  const double twice_area = length3(cross3(edge[0], edge[1]));
  const double first2 = dot3(edge[0], edge[0]), second2 = dot3(edge[1], edge[1]);
  if (twice_area <= 1e-12 * (first2 + second2))
    return;
  const double twice_mapped = du[0] * dv[1] - du[1] * dv[0];
  /* With the stretches s and t, (s/t + t/s) / 2 is |J|^2 / (2 |det J|). */
  const double energy = (du[0] * du[0] + dv[0] * dv[0]) * second2 +
                        (du[1] * du[1] + dv[1] * dv[1]) * first2 -
                        2 * (du[0] * du[1] + dv[0] * dv[1]) * dot3(edge[0], edge[1]);
  const double mean =
      greater(lesser(energy / (2 * twice_area * fabs(twice_mapped)), worst_distortion / 2), 1);
  sum->area += twice_area / 2;
  sum->mapped_area += fabs(twice_mapped) / 2;
  sum->weighted_angle += twice_area / 2 * (mean + sqrt(mean * mean - 1));
  sum->flipped += twice_mapped <= 0;
}

static tally add_blocks(const tally *blocks, int64_t count) {
  tally total = {0};
  for (int64_t i = 0; i < count; i++) {
    total.area += blocks[i].area;
    total.mapped_area += blocks[i].mapped_area;
    total.starved_area += blocks[i].starved_area;
    total.flipped += blocks[i].flipped;
  }
  return total;
}

bool measure_distortion(context *ctx, const triangle_mesh *mesh, const float *uv,
                        distortion *result) {
  const int64_t cells = result->cell_count, block_count = divide_up(cells, CELLS_PER_BLOCK);
  tally *blocks = NEW(ctx, tally, block_count);
  double *area = NEW(ctx, double, cells);
  if (!blocks || !area)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < block_count; block++) {
    tally sum = {0};
    for (int64_t cell = block * CELLS_PER_BLOCK; cell < min64(cells, (block + 1) * CELLS_PER_BLOCK);
         cell++) {
      tally own = {0};
      for (int64_t triangle = mesh->first_triangle[cell]; triangle < mesh->first_triangle[cell + 1];
           triangle++)
        if (!is_collapsed(mesh, triangle))
          measure_triangle(mesh, uv, triangle, &own);
      area[cell] = own.area;
      result->angle[cell] = own.area > 0 ? (float)(own.weighted_angle / own.area) : 1;
      result->area[cell] = (float)own.mapped_area;
      sum = add_blocks((tally[]){sum, own}, 2);
    }
    blocks[block] = sum;
  }
  const tally total = add_blocks(blocks, block_count);
  if (!(total.mapped_area > 0))
    return refuse(
        ctx, "The surface has no area: its points lie on a line. Use a surface with some area.");
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < block_count; block++)
    for (int64_t cell = block * CELLS_PER_BLOCK; cell < min64(cells, (block + 1) * CELLS_PER_BLOCK);
         cell++) {
      const double share =
          area[cell] > 0 ? result->area[cell] / total.mapped_area * (total.area / area[cell]) : 1;
      result->area[cell] = (float)lesser(share, worst_distortion);
      if (share < 0.01)
        blocks[block].starved_area += area[cell];
    }
  result->flipped = total.flipped;
  result->starved_share = add_blocks(blocks, block_count).starved_area / total.area;
  release(ctx, area);
  return true;
}
