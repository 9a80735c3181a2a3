/* The runs of elements, and the tiles of a mask, that threads take at once. */
#include "Api/call.h"
#include "Fem/Meshes/mesh_space.h"
#include "Fem/Voxels/voxel_space.h"
#include "MedialAxis/fronts.h"
#include "arete/medial_axis.h"
#include "scenes.h"

static double porous(vec3 p) {
  return sin(0.9 * p.x) * sin(0.7 * p.y) + sin(0.5 * p.z) + (p.z < -8) * -1.7;
}

static void expect_apart(context *ctx, const connectivity *elements, const groups *chunks,
                         int32_t colours, int64_t length) {
  int32_t *user = NEW_UNSET(ctx, int32_t, elements->node_count);
  expect(user && chunks->start[colours] == divide_up(elements->count, length));
  for (int32_t colour = 0; colour < colours; colour++)
    for (int32_t at = chunks->start[colour]; at < chunks->start[colour + 1]; at++) {
      const int64_t first = chunks->items[at] * length;
      for (const int32_t *node = nodes_of(elements, first);
           node < nodes_of(elements, min64(first + length, elements->count)); node++) {
        expect(user[*node] < chunks->start[colour] || user[*node] == at);
        user[*node] = at;
      }
    }
}

static void expect_no_shared_node(context *ctx, const voxel_level *level) {
  const connectivity elements = elements_of(level);
  expect_apart(ctx, &elements, &level->chunks, level->colour_count, level->chunk_length);
}

/* The share of the time in which so many threads would have work. */
static double occupancy_of(const groups *chunks, int32_t colours, int threads) {
  int64_t rounds = 0;
  for (int32_t colour = 0; colour < colours; colour++)
    rounds += divide_up(chunks->start[colour + 1] - chunks->start[colour], threads);
  return (double)chunks->start[colours] / (double)(rounds * threads);
}

static double occupancy(const voxel_level *level, int threads) {
  return occupancy_of(&level->chunks, level->colour_count, threads);
}

static void solids_of_any_shape_keep_64_threads_busy_and_apart(NO_STATE) {
  static const int64_t shapes[][3] = {{70, 70, 70},  {600, 500, 1}, {1, 400, 700}, {300, 3, 300},
                                      {30000, 3, 3}, {3, 30000, 3}, {3, 3, 30000}};
  for (int variant = 0; variant < 2 * COUNT_OF(shapes); variant++) {
    const int64_t *size = shapes[variant / 2];
    arete_image image = sample_image(size[0], size[1], size[2], variant % 2 ? porous : everywhere);
    context ctx;
    arete_status status;
    expect(context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_OPENMP}, &status));
    const fem_space *space =
        new_voxel_space(&ctx, &(arete_solid){.image = &image}, &(space_options){.threshold = -0.3});
    expect(space);
    expect_no_shared_node(&ctx, &voxels_of(space)->level);
    if (!(occupancy(&voxels_of(space)->level, 64) > 0.5))
      fail_msg("Solid %d leaves the threads idle", variant);
    context_end(&ctx);
    free_image(&image);
  }
}

static void periodic_grids_keep_threads_busy_and_apart(NO_STATE) {
  static const int64_t shapes[][3] = {{33, 31, 29}, {150, 90, 1}, {1, 70, 90}, {200, 2, 40},
                                      {300, 9, 2},  {3, 900, 3},  {3, 3, 900}, {9000, 4, 4}};
  for (int variant = 0; variant < 2 * COUNT_OF(shapes); variant++) {
    const int64_t *size = shapes[variant / 2];
    arete_image image = sample_image(size[0], size[1], size[2], variant % 2 ? porous : everywhere);
    context ctx;
    arete_status status;
    expect(context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_OPENMP}, &status));
    voxel_space *space = (voxel_space *)new_voxel_space(&ctx, &(arete_solid){.image = &image},
                                                        &(space_options){.threshold = -0.3});
    expect(space && wrap_voxels(&ctx, space, extent_of_size(size)));
    expect_no_shared_node(&ctx, &space->level);
    expect(variant % 2 || occupancy(&space->level, 8) > 0.5);
    context_end(&ctx);
    free_image(&image);
  }
}

static void meshes_keep_64_threads_busy_and_apart(NO_STATE) {
  enum { COLOURS = 32 };
  for (int dimension = 2; dimension <= 3; dimension++) {
    arete_mesh mesh = lattice_mesh(dimension, dimension == 2 ? 300 : 44);
    context ctx;
    arete_status status;
    expect(context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_OPENMP}, &status));
    const fem_space *space =
        new_mesh_space(&ctx, &(arete_solid){.mesh = &mesh}, &(space_options){0});
    coloured_chunks chunks = {0};
    expect(space && colour_chunks(&ctx, &space->elements, &chunks));
    expect_apart(&ctx, &space->elements, &chunks.by_colour, COLOURS, chunks.length);
    expect(occupancy_of(&chunks.by_colour, COLOURS, 64) > 0.5);
    context_end(&ctx);
    free_mesh(&mesh);
  }
}

static arete_image full_box(const int64_t size[3], uint8_t *ones) {
  memset(ones, 1, (size_t)(size[0] * size[1] * size[2]));
  return (arete_image){{{size[0], size[1], size[2]}, .step = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                       .values = {ones, ARETE_UINT8, 1}};
}

/* Two tiles of one colour have a whole tile between them, or are one. */
static void expect_neighbours_to_touch(const sample_mask *mask, const fronts *all) {
  for (int64_t place = plane_start(mask, PADDING);
       place < plane_start(mask, mask->size[2] - PADDING); place += 31)
    for (int k = 0; k < 27 && index_has(&mask->index, place); k++) {
      const int a = all->tile_of[place / 32],
                b = all->tile_of[place_near(mask, place, k % 3 > 0, k / 3 % 3 - 1, k / 9 - 1) / 32];
      expect(abs(a % all->slabs - b % all->slabs) <= 1 &&
             abs(a / all->slabs - b / all->slabs) <= 1);
    }
}

static void masks_of_any_shape_have_tiles_for_64_threads(NO_STATE) {
  static const int64_t shapes[][3] = {{170, 170, 170}, {900, 900, 3},  {6, 500, 500},
                                      {1200, 6, 700},  {9000, 20, 20}, {20, 3000, 20},
                                      {20, 20, 3000}};
  uint8_t *ones = zeros(1 << 23, 1);
  for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
    const arete_image image = full_box(shapes[shape], ones);
    context ctx;
    arete_status status;
    sample_mask mask;
    fronts all;
    expect(context_begin(&ctx, &(arete_execution){.backend = ARETE_BACKEND_OPENMP}, &status));
    expect(threshold_image(&ctx, &image, 0.5, 2, &mask));
    expect(create_fronts(
        &ctx, &(cell_complex){&mask, .present = NEW_ZEROED(&ctx, uint8_t, mask.places)}, &all));
    if (all.count < 48 * (all.count > all.slabs ? 4 : 2))
      fail_msg("Mask %d has %d tiles in %d slabs", shape, all.count, all.slabs);
    expect_neighbours_to_touch(&mask, &all);
    context_end(&ctx);
  }
  free(ones);
}

/* Each is cut into other tiles and bands. The box's mid-surface ends half its thickness before each
 * side, and its local thickness is the box's. */
static void a_plate_has_its_mid_surface_along_any_axes(NO_STATE) {
  static const int64_t shapes[][3] = {
      {700, 60, 9}, {60, 700, 9}, {700, 9, 60}, {9, 60, 700}, {620, 600, 9}};
  uint8_t *ones = zeros(1 << 22, 1);
  for (int shape = 0; shape < COUNT_OF(shapes); shape++) {
    const int64_t *size = shapes[shape], count = size[0] * size[1] * size[2];
    const arete_image image = full_box(size, ones);
    arete_medial_axis_options options = arete_medial_axis_defaults();
    arete_medial_axis_result result;
    arete_status status;
    options.compute_classification = true;
    options.open_border = false;
    expect_ok(arete_find_medial_axis(&(arete_shape){.image = &image}, &options, &result, &status),
              status);
    const double longest = (double)max64(size[0], max64(size[1], size[2])),
                 width = (double)count / 9 / longest, inner = (longest - 9) * (width - 9);
    expect(result.skeleton.segments.count == 1);
    expect_near(result.skeleton.segments.area[0], inner, 2 * (longest + width));
    for (int64_t i = 0; i < count; i++) {
      const int64_t at[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
      bool is_inner = true;
      for (int axis = 0; axis < 3; axis++)
        is_inner &= size[axis] == 9 || (at[axis] > 9 && at[axis] < size[axis] - 10);
      if (is_inner && fabsf(result.local_thickness[i] - 9) > 0.5F)
        fail_msg("Plate %d is %g thick at sample %d", shape, result.local_thickness[i], (int)i);
    }
    arete_medial_axis_result_free(&result);
  }
  free(ones);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(solids_of_any_shape_keep_64_threads_busy_and_apart),
      cmocka_unit_test(periodic_grids_keep_threads_busy_and_apart),
      cmocka_unit_test(meshes_keep_64_threads_busy_and_apart),
      cmocka_unit_test(masks_of_any_shape_have_tiles_for_64_threads),
      cmocka_unit_test(a_plate_has_its_mid_surface_along_any_axes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
