#include "Parameterization/layout.h"

enum { BLOCK = 8192 };

static stretch measure_triangle(const triangle_mesh *mesh, const float *uv, int64_t triangle) {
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
  const double twice_mapped = du[0] * dv[1] - du[1] * dv[0];
  if (twice_area <= 1e-14 * (first2 + second2))
    return (stretch){0, 0, 1};
  /* With the stretches s and t, (s/t + t/s) / 2 is |J|^2 / (2 |det J|). */
  const double energy = (du[0] * du[0] + dv[0] * dv[0]) * second2 +
                        (du[1] * du[1] + dv[1] * dv[1]) * first2 -
                        2 * (du[0] * du[1] + dv[0] * dv[1]) * dot3(edge[0], edge[1]);
  const double mean =
      greater(lesser(energy / (2 * twice_area * fabs(twice_mapped)), worst_distortion / 2), 1);
  return (stretch){(float)(twice_area / 2), (float)(twice_mapped / 2),
                   (float)(mean + sqrt(mean * mean - 1))};
}

static void add_blocks(const distortion *blocks, int64_t count, distortion *total) {
  *total = (distortion){.of_triangle = total->of_triangle};
  for (int64_t i = 0; i < count; i++) {
    total->area += blocks[i].area;
    total->mapped_area += blocks[i].mapped_area;
    total->collapsed_area += blocks[i].collapsed_area;
    total->shrinkage += blocks[i].shrinkage;
    total->flipped += blocks[i].flipped;
    total->vanished += blocks[i].vanished;
    total->degenerate += blocks[i].degenerate;
  }
}

bool measure_distortion(context *ctx, layout *from) {
  distortion *self = &from->measured;
  const triangle_mesh *mesh = &from->surface.mesh;
  const int64_t count = mesh->triangle_count, block_count = divide_up(count, BLOCK);
  release(ctx, self->of_triangle);
  stretch *all = self->of_triangle = NEW(ctx, stretch, count);
  distortion *blocks = NEW(ctx, distortion, block_count);
  if (!all || !blocks)
    return false;
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < block_count; block++) {
    distortion sum = {0};
    for (int64_t triangle = block * BLOCK; triangle < min64(count, (block + 1) * BLOCK);
         triangle++) {
      const stretch own = all[triangle] = measure_triangle(mesh, from->uv, triangle);
      sum.area += own.area;
      sum.mapped_area += fabsf(own.mapped);
      if (own.mapped != 0)
        sum.shrinkage +=
            (double)own.area * own.area / fabsf(own.mapped) * (own.angle + 1 / own.angle) / 2;
      sum.flipped += is_flipped(own);
      sum.vanished += has_vanished(own);
      sum.degenerate += own.area == 0;
    }
    blocks[block] = sum;
  }
  add_blocks(blocks, block_count, self);
  PARALLEL_FOR(ctx)
  for (int64_t block = 0; block < block_count; block++)
    for (int64_t triangle = block * BLOCK; triangle < min64(count, (block + 1) * BLOCK); triangle++)
      if (has_area_collapse(self, all[triangle]))
        blocks[block].collapsed_area += all[triangle].area;
  add_blocks(blocks, block_count, self);
  release(ctx, blocks);
  return self->area > 0 ||
         refuse(ctx,
                "The surface has no area: its points lie on a line. Use a surface with some area.");
}
