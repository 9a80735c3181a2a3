/* Slivers, fans, relations, periods and walls, on each backend. */
#include "Intersection/NarrowPhase/triangle_pair.h"
#include "arete/boxes.h"
#include "arete/mesh_intersections.h"
#include "support.h"

enum { MOST = 600 };

typedef struct loose_triangles {
  int32_t count, offsets[MOST + 1], corners[3 * MOST], part[MOST];
  placed_triangle placed[MOST];
} loose_triangles;

static vec3 tilted(vec3 p) {
  const vec3 q = make3(p.x, 0.8 * p.y - 0.6 * p.z, 0.6 * p.y + 0.8 * p.z);
  return make3(0.6 * q.x + 0.8 * q.z, q.y, 0.6 * q.z - 0.8 * q.x);
}

static void add_triangle(loose_triangles *self, int32_t part, vec3 a, vec3 b, vec3 c) {
  const int32_t at = self->count++;
  self->placed[at] = (placed_triangle){{tilted(a), tilted(b), tilted(c)}};
  self->part[at] = part;
  self->offsets[at + 1] = 3 * (at + 1);
  for (int k = 0; k < 3; k++)
    self->corners[3 * at + k] = 3 * at + k;
}

/* With caps that are fans. It goes around its axis so many times, in a wave of that height. */
static void add_cylinder(loose_triangles *self, int32_t part, int sides, double turns, double wave,
                         vec3 base) {
  const vec3 up = make3(0, 0, 6);
  for (int i = 0; i < sides; i++) {
    vec3 rim[2];
    for (int k = 0; k < 2; k++) {
      const double angle = 2 * PI * turns * ((i + k) % sides) / sides;
      rim[k] = add3(base, make3(cos(angle), sin(angle), wave * sin(2.5 * angle)));
    }
    add_triangle(self, part, base, rim[1], rim[0]);
    add_triangle(self, part, add3(base, up), add3(rim[0], up), add3(rim[1], up));
    add_triangle(self, part, rim[0], rim[1], add3(rim[1], up));
    add_triangle(self, part, rim[0], add3(rim[1], up), add3(rim[0], up));
  }
}

static arete_mesh_block block_of(const loose_triangles *self, int32_t first, int32_t end) {
  return (arete_mesh_block){
      {.points = {self->placed, ARETE_FLOAT64, 3 * (int64_t)self->count},
       .polygons = {self->offsets + first, self->corners, ARETE_INT32, end - first}},
      .parts = {self->part + first, ARETE_INT32, 1}};
}

static arete_mesh_intersection_result intersect(const loose_triangles *self, int32_t first_other,
                                                double clearance, arete_backend backend) {
  const arete_mesh_block blocks[2] = {block_of(self, 0, first_other),
                                      block_of(self, first_other, self->count)};
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  options.execution.backend = backend;
  options.clearance = clearance;
  arete_mesh_intersection_result result;
  arete_status status;
  expect_ok(
      arete_intersect_meshes(&(arete_mesh_blocks){blocks, 1},
                             first_other < self->count ? &(arete_mesh_blocks){blocks + 1, 1} : NULL,
                             &options, &result, &status),
      status);
  return result;
}

static void slivers_and_fans_equal_brute_force(NO_STATE) {
  for (int scene = 0; scene < 3; scene++) {
    loose_triangles *all = zeros(1, sizeof *all);
    /* Fans that cut themselves, two parts with common hubs, and two meshes. */
    add_cylinder(all, 0, scene ? 40 + 18 * scene : 91, scene ? 1 : 2, scene ? 0 : 0.2,
                 make3(0, 0, 0));
    const int32_t first_other = scene == 2 ? all->count : MOST;
    if (scene)
      add_cylinder(all, 1, 30 + 20 * scene, 1, 0.1, make3(0, 0, scene == 1 ? 0 : 0.5));
    const int32_t split = first_other < all->count ? first_other : all->count;
    bool *meets = zeros((int64_t)MOST * MOST, sizeof *meets);
    int64_t expected = 0;
    for (int64_t a = 0; a < split; a++)
      for (int64_t b = scene == 2 ? split : a + 1; b < all->count; b++)
        expected += meets[a * MOST + b] =
            triangles_meet(&all->placed[a], &all->placed[b], all->part[a] == all->part[b]);
    expect(expected > 100);
    EACH_BACKEND (backend) {
      arete_mesh_intersection_result found = intersect(all, split, 0, backend);
      expect(found.pair_count == expected);
      for (int64_t i = 0; i < expected; i++)
        expect(meets[found.first[i] * MOST + found.second[i] + (scene == 2 ? split : 0)]);
      arete_mesh_intersection_result_free(&found);
    }
    free(meets);
    free(all);
  }
}

static void cylinders_touch_cross_and_are_near(NO_STATE) {
  loose_triangles *all = zeros(1, sizeof *all);
  const vec3 bases[] = {{{0, 0, 0}}, {{0.3, 0, 6}}, {{0.2, 0.1, -5.9}}, {{2.05, 0, -0.2}}};
  for (int32_t part = 0; part < COUNT_OF(bases); part++)
    add_cylinder(all, part, 32, 1, 0, bases[part]);
  EACH_BACKEND (backend) {
    arete_mesh_intersection_result found = intersect(all, all->count, 0.06, backend);
    expect(found.meeting_count == 4);
    expect(found.relations[0] == ARETE_TOUCHES && found.relations[1] == ARETE_CROSSES &&
           found.relations[2] == ARETE_NEAR && found.relations[3] == ARETE_CROSSES);
    expect_near(found.depths[1], 0.1, 0.001);
    expect_near(found.part_distances[2], 0.05, 1e-14);
    arete_mesh_intersection_result_free(&found);
  }
  free(all);
}

enum { PARTICLES = 2500 };

/* Among themselves, and against a floor that spans the period. */
static void periodic_spheres_equal_brute_force(NO_STATE) {
  static vec3 centres[PARTICLES], floor_points[36];
  static int32_t counts[2][PARTICLES], offsets[26], corners[100];
  const double radius = 0.03;
  uint64_t seed = 5;
  for (int i = 0; i < 3 * PARTICLES; i++)
    centres[i / 3].at[i % 3] = uniform(&seed);
  for (int a = 0; a < PARTICLES; a++) {
    counts[1][a] = centres[a].z <= radius || centres[a].z >= 1 - radius;
    for (int b = 0; b < a; b++) {
      vec3 offset = sub3(centres[a], centres[b]);
      for (int axis = 0; axis < 3; axis++)
        offset.at[axis] = 0.5 - fabs(fabs(offset.at[axis]) - 0.5);
      counts[0][a] += length3(offset) <= 2 * radius;
      counts[0][b] += length3(offset) <= 2 * radius;
    }
  }
  for (int row = 0; row < 6; row++)
    for (int column = 0; column < 6; column++) {
      const int32_t point = 6 * row + column, cell = 5 * row + column;
      floor_points[point] = make3(column / 5.0, row / 5.0, 0);
      if (row < 5 && column < 5) {
        memcpy(corners + offsets[cell], (int32_t[]){point, point + 1, point + 7, point + 6}, 16);
        offsets[cell + 1] = offsets[cell] + 4;
      }
    }
  const arete_boxes spheres = {ARETE_SPHERES_AT_POINTS,
                               {centres, ARETE_FLOAT64, PARTICLES},
                               .radius = radius},
                    wall = {ARETE_WALL,
                            {floor_points, ARETE_FLOAT64, 36},
                            .cells = {{offsets, corners, ARETE_INT32, 25}},
                            .row_count = 25};
  arete_box_options options = arete_box_defaults();
  options.period[0] = options.period[1] = options.period[2] = 1;
  for (int walled = 0; walled < 2; walled++)
    EACH_BACKEND (backend) {
      options.execution.backend = backend;
      arete_box_result found;
      arete_status status;
      expect_ok(arete_intersect_box_blocks(&(arete_box_blocks){&spheres, 1},
                                           walled ? &(arete_box_blocks){&wall, 1} : NULL, &options,
                                           &found, &status),
                status);
      for (int i = 0; i < PARTICLES; i++)
        expect((walled ? found.counts[i] > 0 : found.counts[i]) == counts[walled][i]);
      for (int64_t i = 0; i < found.pair_count; i++)
        expect(found.gaps[i] <= 0 && found.gaps[i] >= -2 * radius);
      arete_box_result_free(&found);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(slivers_and_fans_equal_brute_force),
                                     cmocka_unit_test(cylinders_touch_cross_and_are_near),
                                     cmocka_unit_test(periodic_spheres_equal_brute_force)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
