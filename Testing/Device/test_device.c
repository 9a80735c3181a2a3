/* What the CUDA backend's orchestration must do, on the tests' device. */
#include "Api/Device/self_check.h"

#include "../Kernels/kernel_runs.h"
#include "../Kernels/scenes.h"
#include "Api/call.h"
#include "arete/boxes.h"
#include "arete/effective_stiffness.h"
#include "arete/parameterization.h"
#include "arete/ridges.h"
#include "jobs.h"
#include "shuffled_runtime.h"

static const device *stand_in(void) { return find_device(NULL, 0); }

static double two_materials(vec3 p) { return 1 + (p.x + p.y > 0); }

static int reset_device(NO_STATE) {
  *stand_in()->record = (device_record){0};
  const int64_t leaked = the_test_device.bytes_in_use;
  the_test_device = (test_device){0};
  return leaked != 0;
}

static void every_scene_agrees_with_the_cpu(NO_STATE) {
  for (const scene *own = self_check_scenes; own->name; own++) {
    comparison found;
    const int64_t before = thread_meter()->launches;
    if (!compare_scene(stand_in(), own, SELF_CHECK_SIZE, 0, &found))
      fail_msg("%s", found.complaint);
    expect(thread_meter()->launches > before);
  }
}

/* Of a job that is long enough for a trial. */
static bool auto_takes_device(device_feature feature, double items, arete_status *status) {
  context ctx;
  the_test_device.like_a_card = true;
  expect(context_begin(&ctx, &(arete_execution){.threads = 2}, status));
  const bool taken = use_device(&ctx, feature, items, 100);
  expect_ok(context_end(&ctx), *status);
  assert_string_equal(status->backend, taken ? "Test device" : "OpenMP");
  return taken;
}

static void auto_notices_a_faulty_device(NO_STATE) {
  the_test_device.corrupts_downloads = true;
  for (device_feature feature = 0; feature < FEATURE_COUNT; feature++) {
    arete_status status;
    expect(!auto_takes_device(feature, 1e9, &status) && strstr(status.warnings, "failed a check"));
  }
}

/* The stand-in's clock is far from that of any CPU, either way. */
static void auto_takes_the_device_where_it_has_measured_it_to_win(NO_STATE) {
  static const struct {
    double a_launch, an_index, a_byte;
    bool wins_small, wins_huge;
  } devices[] = {{0, 1e-15, 1e-15, true, true},
                 {0, 1e-4, 0, false, false},
                 {0, 0, 1e-4, false, false},
                 {1e3, 0, 0, false, true}};
  for (int i = 0; i < COUNT_OF(devices); i++) {
    arete_status status;
    *stand_in()->record = (device_record){0};
    the_test_device = (test_device){.seconds_a_launch = devices[i].a_launch,
                                    .seconds_an_index = devices[i].an_index,
                                    .seconds_a_byte = devices[i].a_byte};
    expect(auto_takes_device(PARTICLES_FEATURE, 1e6, &status) == devices[i].wins_small);
    const int64_t launches = thread_meter()->launches;
    expect(auto_takes_device(PARTICLES_FEATURE, 1e18, &status) == devices[i].wins_huge);
    expect(thread_meter()->launches == launches && !status.warnings[0]);
  }
}

/* After earlier trials, in which the device won for one feature alone, or for all the others. */
static void each_job_follows_the_trial_of_its_own_feature(NO_STATE) {
  static const struct {
    const char *name;
    device_feature feature;
    double scale;
  } jobs[] = {{"ridges-200", RIDGES_FEATURE, 0.4},     {"map", MAP_FEATURE, 0.1},
              {"voxels-cube", VOXELS_FEATURE, 0.1},    {"stiffness", VOXELS_FEATURE, 0.25},
              {"tetrahedra", MESH_FEATURE, 0.25},      {"boxes-cubes", PARTICLES_FEATURE, 0.35},
              {"boxes-triangles", BOXES_FEATURE, 0.2}, {"meshes", TRIANGLES_FEATURE, 0.15}};
  for (int variant = 0; variant < 2 * COUNT_OF(jobs); variant++) {
    const bool wins = variant % 2;
    arete_status status;
    for (device_feature feature = 0; feature < FEATURE_COUNT; feature++) {
      const double pace = (feature == jobs[variant / 2].feature) == wins ? 0.5 : 1.5;
      stand_in()->record->of[feature] =
          (feature_times){2, {1, 2}, {1, 2}, .on_device = {pace, 2 * pace}};
      expect(auto_takes_device(feature, 1e6, &status) == (pace < 1));
    }
    const job *own = all_jobs;
    while (strcmp(own->name, jobs[variant / 2].name) != 0)
      own++;
    const job_run done =
        run_job(own, (job_run){.execution.threads = 2, .scale = jobs[variant / 2].scale}, 1);
    expect_ok(done.status.code, done.status);
    if ((done.used.launches > 0) != wins)
      fail_msg("%s ran with %s", own->name, done.status.backend);
  }
}

static void short_jobs_start_a_trial_once_they_add_up(NO_STATE) {
  the_test_device.like_a_card = true;
  const int64_t launches = thread_meter()->launches;
  for (int job_index = 0; job_index < 3; job_index++) {
    context ctx;
    arete_status status;
    expect(context_begin(&ctx, &(arete_execution){.threads = 1}, &status));
    expect(thread_meter()->launches == launches);
    expect(use_device(&ctx, TRIANGLES_FEATURE, 1e6, 0.4) == (job_index == 2));
    expect_ok(context_end(&ctx), status);
  }
}

static void data_crosses_the_bus_once_each_way(NO_STATE) {
  char *names[] = {"ridges-200", "ridges-widths", "voxels-bone", "voxels-cube", "voxels-plate",
                   "map",        "clashes",       "meshes",      "boxes"};
  for (const job *own = all_jobs; own->name; own++) {
    if (!is_chosen(own, COUNT_OF(names), names))
      continue;
    const job_run card = run_job(
                      own, (job_run){.execution.backend = ARETE_BACKEND_CUDA, .scale = 0.3}, 1),
                  cpu = run_job(
                      own, (job_run){.execution.backend = ARETE_BACKEND_OPENMP, .scale = 0.3}, 1);
    expect_ok(card.status.code, card.status);
    expect_near(card.figure, cpu.figure, own->tolerance * cpu.figure);
    const double moved = (double)(card.used.uploaded_bytes + card.used.downloaded_bytes);
    if (!(moved > 0 && moved <= 1.5 * card.bytes))
      fail_msg("%s moves %.2f times its input and its result", own->name, moved / card.bytes);
  }
}

static int64_t moved_bytes(void) {
  return thread_meter()->uploaded_bytes + thread_meter()->downloaded_bytes;
}

/* Only a cycle's coarse vectors cross in an iteration, and they are far shorter. */
static void no_vector_crosses_in_a_step_towards_a_mode(NO_STATE) {
  arete_image bar = sample_image(32, 14, 12, everywhere);
  const arete_condition foot = arete_condition_defaults();
  arete_elasticity_options options = arete_elasticity_defaults();
  arete_elasticity_result found[2];
  arete_status status;
  int64_t bytes[2];
  options.analysis = ARETE_MODAL;
  options.mode_count = 1;
  for (int closer = 0; closer < 2; closer++) {
    options.solver.tolerance = closer ? 1e-9 : 1e-2;
    *thread_meter() = (device_meter){0};
    expect_ok(arete_deform(&(arete_solid){.image = &bar, .conditions = &foot, .condition_count = 1},
                           &options, &found[closer], &status),
              status);
    bytes[closer] = moved_bytes();
  }
  const int steps = found[1].convergence.iterations - found[0].convergence.iterations;
  expect(steps > 0 && bytes[1] - bytes[0] < 8 * found[0].degrees_of_freedom * steps);
  arete_elasticity_result_free(&found[0]);
  arete_elasticity_result_free(&found[1]);
  free_image(&bar);
}

/* With plain CG no coarse level crosses either. */
static void no_fluctuation_of_a_strain_comes_down(NO_STATE) {
  arete_image sample = sample_image(12, 12, 12, two_materials);
  arete_stiffness_options options = arete_stiffness_defaults();
  arete_stiffness_result found;
  arete_status status;
  options.elasticity.threshold = 1.5;
  options.elasticity.method = ARETE_PLAIN_CG;
  *thread_meter() = (device_meter){0};
  expect_ok(
      arete_find_effective_stiffness(&(arete_solid){.image = &sample}, &options, &found, &status),
      status);
  expect(found.iterations > 6 && thread_meter()->downloaded_bytes < 8 * found.degrees_of_freedom);
  free_image(&sample);
}

/* A run that failed may leave launches behind, and waiting for those would be one more call. */
static void fail_at_call(int64_t call) {
  thread_meter()->busy = false;
  the_test_device.calls_until_failure = call;
}

/* Every call fails in turn at first, and then ever fewer. */
static void auto_finishes_on_the_cpu_where_cuda_reports_the_failure(NO_STATE) {
  for (int kernel = 0; kernel < kernel_count; kernel++) {
    const run cpu = run_kernel(kernel, 14, (arete_execution){.backend = ARETE_BACKEND_OPENMP});
    for (int64_t allowed = 1;; allowed += 1 + allowed / 6) {
      fail_at_call(allowed);
      const run forced = run_kernel(kernel, 14, (arete_execution){.backend = ARETE_BACKEND_CUDA});
      if (the_test_device.calls_until_failure > 0)
        break;
      expect_error(forced.status.code, forced.status, ARETE_UNAVAILABLE, "failed on request");
      fail_at_call(allowed);
      const run saved = run_kernel(kernel, 14, (arete_execution){0});
      expect_ok(saved.status.code, saved.status);
      if (forced.hash != 0 || saved.hash != cpu.hash ||
          !strstr(saved.status.warnings, "The CPU did the work"))
        fail_msg("Kernel %d, call %d: '%s'", kernel, (int)allowed, saved.status.warnings);
      assert_string_equal(saved.status.backend, "OpenMP");
    }
    the_test_device.calls_until_failure = 0;
  }
}

static arete_ridge_result ridges_of(const arete_image *image, arete_backend backend,
                                    arete_status *status) {
  arete_ridge_options options = arete_ridge_defaults();
  arete_ridge_result result;
  options.execution.backend = backend;
  options.number_of_scales = 2;
  options.compute_classification = true;
  arete_extract_ridges(&(arete_ridge_image){.image = *image}, &options, &result, status);
  return result;
}

static void a_volume_larger_than_the_card_goes_slab_by_slab(NO_STATE) {
  const int64_t samples = (int64_t)SHELL_IMAGE * SHELL_IMAGE * SHELL_IMAGE;
  arete_image image = sample_image(SHELL_IMAGE, SHELL_IMAGE, SHELL_IMAGE, torus_in_shell);
  ((float *)image.values.data)[samples / 2 + 2059] = NAN;
  arete_status status;
  arete_ridge_result whole = ridges_of(&image, ARETE_BACKEND_CUDA, &status);
  the_test_device.capacity = 3e6;
  arete_ridge_result slabs = ridges_of(&image, ARETE_BACKEND_CUDA, &status);
  expect_ok(status.code, status);
  expect(whole.skeleton.point_count > 5000 &&
         whole.skeleton.point_count == slabs.skeleton.point_count);
  expect(memcmp(whole.skeleton.points, slabs.skeleton.points,
                (size_t)whole.skeleton.point_count * 3 * sizeof *whole.skeleton.points) == 0);
  for (int64_t i = 0; i < samples; i++)
    expect(whole.sample_strength[i] == slabs.sample_strength[i]);
  arete_ridge_result_free(&whole);
  arete_ridge_result_free(&slabs);
  the_test_device.capacity = 1e4;
  ridges_of(&image, ARETE_BACKEND_CUDA, &status);
  expect_error(status.code, status, ARETE_UNAVAILABLE, "too little memory");
  free_image(&image);
}

static arete_convergence map_hill(arete_laplace_method method, arete_residual_check check) {
  arete_surface hill = hill_surface(100, 1);
  arete_parameterization_options options = arete_parameterization_defaults();
  arete_parameterization_result result;
  arete_status status;
  options.boundary = ARETE_BOUNDARY_CIRCLE;
  options.method = method;
  options.solver.residual_check = check;
  options.weights = ARETE_WEIGHTS_UNIFORM;
  options.cuts = ARETE_CUTS_TOPOLOGY_ONLY;
  thread_meter()->waits = 0;
  expect_ok(arete_parameterize(&hill, &options, &result, &status), status);
  const arete_convergence report = {.iterations = result.convergence.iterations};
  expect(result.convergence.converged);
  arete_parameterization_result_free(&result);
  free_surface(&hill);
  return report;
}

static void the_host_waits_only_at_checks_and_coarse_solves(NO_STATE) {
  int64_t iterations = map_hill(ARETE_LAPLACE_JACOBI_CG, ARETE_CHECK_EVERY_ITERATION).iterations;
  expect(iterations > 200 && thread_meter()->waits >= iterations);
  for (int lazy = 0; lazy < 2; lazy++) {
    iterations =
        map_hill(ARETE_LAPLACE_JACOBI_CG, lazy ? ARETE_CHECK_SECANT : ARETE_CHECK_AUTOMATIC)
            .iterations;
    expect(100 * thread_meter()->waits <= 8 * iterations);
  }
  /* Five more cycles, with a check after each. */
  int64_t waits[2];
  for (int run_index = 0; run_index < 2; run_index++) {
    arete_surface hill = hill_surface(50, 1);
    arete_parameterization_options options = arete_parameterization_defaults();
    arete_parameterization_result result;
    arete_status status;
    options.boundary = ARETE_BOUNDARY_CIRCLE;
    options.solver.maximum_iterations = 5 + 5 * run_index;
    options.solver.tolerance = 1e-14;
    thread_meter()->waits = 0;
    expect_ok(arete_parameterize(&hill, &options, &result, &status), status);
    waits[run_index] = thread_meter()->waits;
    arete_parameterization_result_free(&result);
    free_surface(&hill);
  }
  assert_int_equal(waits[1] - waits[0], 10);
}

static arete_elasticity_result step_to(arete_solid solid, arete_elasticity_options *options,
                                       int frame) {
  const arete_condition foot = arete_condition_defaults();
  arete_elasticity_result result;
  arete_status status;
  solid.conditions = &foot;
  solid.condition_count = 1;
  options->analysis = ARETE_DYNAMIC;
  options->frame = frame;
  expect_ok(arete_deform(&solid, options, &result, &status), status);
  expect(result.convergence.converged);
  return result;
}

/* A cycle's coarse vector goes up in each iteration; the matrix alone is hundreds of bytes an
 * unknown. */
static void a_second_time_step_uploads_no_matrix(NO_STATE) {
  arete_image bar = sample_image(24, 10, 10, everywhere);
  arete_mesh mesh = lattice_mesh(3, 10);
  for (int variant = 0; variant < 3; variant++) {
    const arete_solid solid = {.image = variant ? NULL : &bar, .mesh = variant ? &mesh : NULL};
    arete_solid_model *model = NULL;
    arete_elasticity_options options = arete_elasticity_defaults();
    options.model = variant == 1 ? ARETE_LINEAR : ARETE_COROTATIONAL;
    options.gravity[1] = 1e-4;
    options.time_step = 30;
    options.solid_model = &model;
    int64_t bytes[2];
    for (int frame = 0; frame < 2; frame++) {
      thread_meter()->uploaded_bytes = 0;
      arete_elasticity_result result = step_to(solid, &options, 1 + frame);
      bytes[frame] = thread_meter()->uploaded_bytes;
      expect(frame == 0 || bytes[1] <= 8 * result.degrees_of_freedom +
                                           (int64_t)4 * 2000 * result.convergence.iterations);
      arete_elasticity_result_free(&result);
    }
    expect(bytes[0] > 2 * bytes[1]);
    arete_solid_model_free(&model);
  }
  free_image(&bar);
  free_mesh(&mesh);
}

static void a_swinging_mesh_has_the_same_frame_however_it_is_reached(NO_STATE) {
  arete_mesh mesh = lattice_mesh(3, 3);
  arete_solid_model *model = NULL;
  arete_elasticity_options options = arete_elasticity_defaults();
  options.model = ARETE_COROTATIONAL;
  options.gravity[1] = 0.05;
  options.time_step = 0.5;
  options.solid_model = &model;
  double energies[3];
  for (int visit = 0; visit < 3; visit++) {
    arete_elasticity_result result =
        step_to((arete_solid){.mesh = &mesh}, &options, visit == 1 ? 40 : 21);
    energies[visit] = result.strain_energy;
    arete_elasticity_result_free(&result);
  }
  expect(energies[0] == energies[2] && energies[0] != energies[1]);
  arete_solid_model_free(&model);
  free_mesh(&mesh);
}

/* A wrong preconditioner still converges, so the iterations must agree too. */
static void expect_like_cpu(arete_solid solid, arete_elasticity_options options) {
  arete_elasticity_result found[2];
  options.gravity[1] = solid.image ? 2e-4 : 0.02;
  options.time_step = 50;
  options.solver.maximum_iterations = 5000;
  options.solver.residual_check = ARETE_CHECK_EVERY_ITERATION;
  for (int side = 0; side < 2; side++) {
    options.execution.backend = side ? ARETE_BACKEND_CUDA : ARETE_BACKEND_OPENMP;
    found[side] = step_to(solid, &options, 2);
  }
  expect_near(found[1].strain_energy / found[0].strain_energy, 1, 1e-5);
  expect_near(found[1].reactions[1] / found[0].reactions[1], 1, 1e-5);
  const int ours = found[1].convergence.iterations, cpu = found[0].convergence.iterations;
  /* A corotational mesh has another preconditioner on the device. */
  if (solid.mesh && options.model == ARETE_COROTATIONAL)
    expect(ours <= 2 * cpu);
  else
    expect_near(ours, cpu, 1 + 0.1 * cpu);
  arete_elasticity_result_free(&found[0]);
  arete_elasticity_result_free(&found[1]);
}

static void every_solver_takes_the_iterations_of_the_cpu(NO_STATE) {
  static const arete_material table[] = {{1, 1, 0.2, 1}, {2, 5, 0.4, 2}};
  arete_image bar = sample_image(36, 14, 12, two_materials);
  arete_mesh flat = lattice_mesh(2, 6), solid = lattice_mesh(3, 5);
  for (int variant = 0; variant < 6; variant++) {
    arete_elasticity_options options = arete_elasticity_defaults();
    options.method = (arete_elasticity_method[]){
        0, 0, ARETE_MULTIGRID, 0, ARETE_BLOCK_JACOBI_CG, ARETE_PLAIN_CG}[variant];
    options.smoother = variant == 1   ? ARETE_SMOOTHER_GAUSS_SEIDEL
                       : variant == 2 ? ARETE_SMOOTHER_JACOBI
                                      : 0;
    options.cycle = (arete_cycle)(variant % 3);
    options.precision = variant == 3 ? ARETE_DOUBLE_PRECISION : ARETE_MIXED_PRECISION;
    options.refinements = 3;
    expect_like_cpu((arete_solid){.mesh = &flat}, options);
    options.model = variant < 2 ? ARETE_COROTATIONAL : ARETE_LINEAR;
    options.integrator = (arete_integrator)(variant == 0);
    options.refinements = 1;
    options.element_order = ARETE_ORDER_AS_INPUT;
    expect_like_cpu((arete_solid){.mesh = &solid}, options);
    options.modulus_source = ARETE_MODULUS_TABLE;
    options.materials = table;
    options.material_count = 2;
    if (variant < 4)
      expect_like_cpu((arete_solid){.image = &bar}, options);
    options = arete_elasticity_defaults();
    options.method = ARETE_BLOCK_MULTIGRID_BICGSTAB;
    options.smoother = variant % 2 ? ARETE_SMOOTHER_ADI_TRIGS : ARETE_SMOOTHER_JACOBI;
    options.precision = (arete_precision)(variant / 2 % 2);
    options.smoothing_steps = variant < 4 ? 0 : 3;
    options.refinements = 3;
    expect_like_cpu((arete_solid){.mesh = &flat}, options);
  }
  free_image(&bar);
  free_mesh(&flat);
  free_mesh(&solid);
}

static void rubber_deforms_as_on_the_cpu(NO_STATE) {
  arete_image bar = sample_image(24, 10, 10, two_materials);
  arete_mesh solid = lattice_mesh(3, 5);
  for (int variant = 0; variant < 2; variant++) {
    arete_elasticity_options options = arete_elasticity_defaults();
    options.poisson_ratio = 0.49;
    options.method = variant ? ARETE_MULTIGRID_CG : ARETE_AUTOMATIC_METHOD;
    options.model = variant ? ARETE_COROTATIONAL : ARETE_LINEAR;
    expect_like_cpu((arete_solid){.image = &bar}, options);
    expect_like_cpu((arete_solid){.mesh = &solid}, options);
  }
  free_image(&bar);
  free_mesh(&solid);
}

#define ON_DEVICE(test) cmocka_unit_test_teardown(test, reset_device)

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_DEVICE(every_scene_agrees_with_the_cpu),
      ON_DEVICE(rubber_deforms_as_on_the_cpu),
      ON_DEVICE(short_jobs_start_a_trial_once_they_add_up), /* before any other counts */
      ON_DEVICE(auto_notices_a_faulty_device),
      ON_DEVICE(auto_takes_the_device_where_it_has_measured_it_to_win),
      ON_DEVICE(each_job_follows_the_trial_of_its_own_feature),
      ON_DEVICE(data_crosses_the_bus_once_each_way),
      ON_DEVICE(no_vector_crosses_in_a_step_towards_a_mode),
      ON_DEVICE(no_fluctuation_of_a_strain_comes_down),
      ON_DEVICE(auto_finishes_on_the_cpu_where_cuda_reports_the_failure),
      ON_DEVICE(a_volume_larger_than_the_card_goes_slab_by_slab),
      ON_DEVICE(the_host_waits_only_at_checks_and_coarse_solves),
      ON_DEVICE(a_second_time_step_uploads_no_matrix),
      ON_DEVICE(a_swinging_mesh_has_the_same_frame_however_it_is_reached),
      ON_DEVICE(every_solver_takes_the_iterations_of_the_cpu)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
