/* What the device computes in its own way, against the CPU. It runs on the stand-in and on a card.
 */
#include "../Kernels/scenes.h"
#include "arete/boxes.h"
#include "arete/ridges.h"

static double largest_difference(const float *a, const float *b, int64_t count) {
  double largest = 0, difference = 0;
  for (int64_t i = 0; i < count; i++) {
    expect(!isnan(b[i]));
    largest = fmax(largest, fabsf(a[i]));
    difference = fmax(difference, fabsf(a[i] - b[i]));
  }
  return difference / largest;
}

/* Two materials, with pores. */
static double labels(vec3 p) {
  return sin(p.x) * sin(p.y) * sin(p.z) > 0.5 ? 0 : 1 + (p.x + p.y > 0);
}

static void the_fields_on_voxels_are_the_same(NO_STATE) {
  static const arete_material table[] = {{1, 1, 0.2, 1}, {2, 5, 0.48, 2}};
  arete_image image = sample_image(21, 14, 11, labels);
  memcpy(image.grid.step, (double[3][3]){{0.6, 0.8, 0}, {1.2, -0.9, 0}, {0, 0, 0.7}},
         sizeof image.grid.step);
  arete_condition foot = arete_condition_defaults();
  foot.side = ARETE_Z_MIN;
  for (int variant = 0; variant < 8; variant++) {
    const arete_solid solid = {&image, .fields_at_corners = variant & 1, .conditions = &foot,
                               .condition_count = 1};
    arete_elasticity_options options = arete_elasticity_defaults();
    arete_elasticity_result cpu, card;
    arete_status status;
    options.solver.tolerance = 1e-9;
    options.threshold = 0.5;
    options.gravity[0] = 1e-3;
    options.model = variant & 2 ? ARETE_COROTATIONAL : ARETE_LINEAR;
    options.modulus_source = variant & 4 ? ARETE_MODULUS_TABLE : ARETE_MODULUS_ARRAY;
    options.materials = table;
    options.material_count = 2;
    options.execution.backend = ARETE_BACKEND_OPENMP;
    expect_ok(arete_deform(&solid, &options, &cpu, &status), status);
    options.execution.backend = ARETE_BACKEND_CUDA;
    expect_ok(arete_deform(&solid, &options, &card, &status), status);
    const arete_fields *a = &cpu.fields, *b = &card.fields;
    const int64_t count = a->count;
    expect(b->count == count);
    assert_memory_equal(cpu.solid, card.solid, (size_t)count);
    expect_near(largest_difference(a->strain, b->strain, 6 * count), 0, 1e-5);
    expect_near(largest_difference(a->stress, b->stress, 6 * count), 0, 1e-5);
    expect_near(largest_difference(a->principal_stress, b->principal_stress, 3 * count), 0, 1e-5);
    expect_near(largest_difference(a->von_mises, b->von_mises, count), 0, 1e-5);
    expect_near(largest_difference(a->strain_energy_density, b->strain_energy_density, count), 0,
                1e-5);
    for (int64_t i = 0; i < 3 * count; i++)
      expect_near(b->displacement[i], a->displacement[i], 1e-6);
    expect_near(card.maximum_von_mises / cpu.maximum_von_mises, 1, 1e-5);
    expect_near(card.solid_volume / cpu.solid_volume, 1, 1e-12);
    for (int k = 0; k < 6; k++) {
      expect_near(card.solid_bounds[k], cpu.solid_bounds[k], 1e-12);
      expect_near(card.maximum_von_mises_location[k / 2], cpu.maximum_von_mises_location[k / 2],
                  1e-12);
      expect_near(card.reactions[k / 2], cpu.reactions[k / 2], 1e-6);
    }
    arete_elasticity_result_free(&cpu);
    arete_elasticity_result_free(&card);
  }
  free_image(&image);
}

static double total_extent(const arete_segments *segments) {
  double sum = 0;
  for (int64_t i = 0; i < segments->count; i++)
    sum += segments->dimension[i] == 1 ? segments->length[i] : segments->area[i];
  return sum;
}

/* In integers, with hidden samples, in colour, flat and wider than a tile, and thick. */
static void the_ridges_of_any_image_are_the_same(NO_STATE) {
  for (int variant = 0; variant < 5; variant++) {
    const int64_t size[3] = {variant == 3 ? 1100 : 45, 40, variant == 3 ? 1 : 37},
                  count = size[0] * size[1] * size[2];
    const int channels = variant == 2 ? 3 : 1;
    int16_t *values = zeros(channels * count, sizeof *values);
    uint8_t *hidden = zeros(count, 1);
    uint64_t seed = 3;
    for (int64_t i = 0; i < channels * count; i++) {
      const int64_t at = i / channels, x = at % size[0], y = at / size[0] % size[1],
                    z = at / size[0] / size[1];
      const double level = sin(0.3 * (double)x) + sin(0.37 * (double)y) + sin(0.23 * (double)z);
      values[i] = (int16_t)(-900 + 2000 * exp((variant == 4 ? -0.4 : -4) * level * level) +
                            150 * uniform(&seed));
      hidden[at] = x > 20 && x < 26 && y > 10 && y < 19;
    }
    const arete_ridge_image input = {
        {{{size[0], size[1], size[2]}, .step = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1.5}}},
         {values, ARETE_INT16, channels},
         .hidden = variant % 2 ? hidden : NULL},
        variant == 2 ? ARETE_LUMINANCE : ARETE_ONE_CHANNEL};
    arete_ridge_options options = arete_ridge_defaults();
    arete_ridge_result found[2];
    arete_status status;
    options.compute_classification = true;
    options.valleys = variant == 1;
    options.number_of_scales = 1 + variant % 2;
    for (int side = 0; side < 2; side++) {
      options.execution.backend = side ? ARETE_BACKEND_CUDA : ARETE_BACKEND_OPENMP;
      expect_ok(arete_extract_ridges(&input, &options, &found[side], &status), status);
    }
    expect(found[0].skeleton.point_count > 1000);
    expect_near(found[1].maximum_strength / found[0].maximum_strength, 1, 1e-4);
    expect_near(found[1].strength_thresholds[0] / found[0].strength_thresholds[0], 1, 1e-4);
    expect_near(largest_difference(found[0].sample_strength, found[1].sample_strength, count), 0,
                2e-4);
    expect_near(total_extent(&found[1].skeleton.segments) /
                    total_extent(&found[0].skeleton.segments),
                1, 2e-3);
    arete_ridge_result_free(&found[0]);
    arete_ridge_result_free(&found[1]);
    free(values);
    free(hidden);
  }
}

/* On a lattice, many just touch. Far from the origin, rounding widens their boxes. */
static void particles_that_touch_have_the_same_pairs_and_gaps(NO_STATE) {
  enum { COUNT = 6000 };
  double *xyz = zeros(3 * (int64_t)COUNT, sizeof *xyz);
  for (int variant = 0; variant < 16; variant++) {
    uint64_t seed = 4;
    for (int i = 0; i < 3 * COUNT; i++)
      xyz[i] = (variant & 8 ? 3e14 : 0) + 0.1 * floor(40 * uniform(&seed)) * (i % 1000 ? 1 : -50);
    const arete_boxes boxes = {variant & 1 ? ARETE_SPHERES_AT_POINTS : ARETE_CUBES_AT_POINTS,
                               {xyz, ARETE_FLOAT64, COUNT},
                               .edge_length = 0.1,
                               .radius = 0.1};
    arete_box_options options = arete_box_defaults();
    arete_box_result found[2];
    arete_status status;
    double sums[2][COUNT] = {{0}};
    options.touching = variant & 2;
    options.padding = variant & 4 ? 0.05 : 0;
    for (int side = 0; side < 2; side++) {
      options.execution.backend = side ? ARETE_BACKEND_CUDA : ARETE_BACKEND_OPENMP;
      const arete_box_result *own = &found[side];
      expect_ok(arete_intersect_boxes(&boxes, &options, &found[side], &status), status);
      for (int64_t i = 0; i < own->pair_count; i++)
        sums[side][own->first[i]] +=
            (double)own->second[i] + (own->gaps ? round(own->gaps[i] * 0x1p40) : 0);
    }
    expect(found[0].pair_count > 100 && found[1].pair_count == found[0].pair_count);
    assert_memory_equal(found[0].counts, found[1].counts, COUNT * sizeof(int32_t));
    for (int i = 0; i < COUNT; i++)
      expect(sums[0][i] == sums[1][i]);
    arete_box_result_free(&found[0]);
    arete_box_result_free(&found[1]);
  }
  free(xyz);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_fields_on_voxels_are_the_same),
      cmocka_unit_test(the_ridges_of_any_image_are_the_same),
      cmocka_unit_test(particles_that_touch_have_the_same_pairs_and_gaps)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
