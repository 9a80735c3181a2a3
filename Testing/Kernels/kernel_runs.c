#include "kernel_runs.h"
#include "arete/boxes.h"
#include "arete/effective_stiffness.h"
#include "arete/elasticity.h"
#include "arete/medial_axis.h"
#include "arete/mesh_intersections.h"
#include "arete/parameterization.h"
#include "arete/ranks.h"
#include "arete/ridges.h"
#include "arete/skeleton_tree.h"
#include "arete/texture.h"
#include "scenes.h"

static void hash_array(run *self, const void *data, int64_t count, size_t size) {
  for (size_t i = 0; i < (size_t)count * size; i++)
    self->hash = (self->hash ^ ((const uint8_t *)data)[i]) * 1099511628211U + 1;
}
#define HASH(self, array, count) hash_array(self, array, count, sizeof *(array))

static void hash_skeleton(run *self, const arete_skeleton *found) {
  HASH(self, found->points, 3 * found->point_count);
  HASH(self, found->radius, found->point_count);
  HASH(self, found->triangle_points, 3 * found->triangle_count);
  HASH(self, found->line_points, found->line_count ? found->line_offsets[found->line_count] : 0);
  HASH(self, found->segments.length, found->segments.count);
  HASH(self, found->segments.area, found->segments.count);
}

/* Where this rank's share begins, or with 1 where it ends. */
static int64_t share_of(const run *self, int64_t count, int end) {
  const arete_ranks *ranks = self->execution.ranks;
  return ranks ? count * (ranks->rank + end) / ranks->count : count * end;
}

static void take_slab(const run *self, arete_image *image, arete_subdomain *subdomain) {
  const int64_t *size = image->grid.size;
  *subdomain = (arete_subdomain){
      image->grid,
      {{0}, {size[0], size[1], size[2]}},
      {{0, 0, share_of(self, size[2], 0)}, {size[0], size[1], share_of(self, size[2], 1)}}};
  image->subdomain = self->execution.ranks ? subdomain : NULL;
}

/* Marks the items of the other ranks. */
static uint8_t *mark_others(const run *self, int64_t count) {
  uint8_t *others = self->execution.ranks ? zeros(count, 1) : NULL;
  for (int64_t i = 0; others && i < count; i++)
    others[i] = i < share_of(self, count, 0) || i >= share_of(self, count, 1);
  return others;
}

static double sponge(vec3 p) {
  return 0.5 + sin(0.4 * p.x) * cos(0.3 * p.y) + sin(0.3 * p.y) * cos(0.5 * p.z) +
         sin(0.5 * p.z) * cos(0.4 * p.x);
}

static void run_ridges(run *self) {
  arete_ridge_image input = {.image = sample_image(self->size, self->size, self->size, sponge)};
  ((float *)input.image.values.data)[100] = NAN;
  arete_subdomain subdomain;
  take_slab(self, &input.image, &subdomain);
  arete_ridge_cache *cache = NULL;
  arete_ridge_options options = arete_ridge_defaults();
  arete_ridge_result result;
  options.execution = self->execution;
  options.compute_classification = true;
  options.cache = &cache;
  if (arete_extract_ridges(&input, &options, &result, &self->status) == ARETE_OK)
    HASH(self, result.sample_dimension, (int64_t)self->size * self->size * self->size);
  hash_skeleton(self, &result.skeleton);
  arete_ridge_result_free(&result);
  arete_ridge_cache_free(&cache);
  free_image(&input.image);
}

static void find_axis(run *self, arete_shape shape, arete_medial_axis_options options) {
  arete_medial_axis_result result;
  options.execution = self->execution;
  options.compute_classification = true;
  if (arete_find_medial_axis(&shape, &options, &result, &self->status) == ARETE_OK) {
    const int64_t count = result.grid.size[0] * result.grid.size[1] * result.grid.size[2];
    HASH(self, result.sample_segment, count);
    HASH(self, result.local_thickness, count);
  }
  hash_skeleton(self, &result.skeleton);
  arete_medial_axis_result_free(&result);
}

static void run_image_axis(run *self) {
  arete_image image = sample_image(self->size, self->size, self->size, sponge);
  arete_medial_axis_options options = arete_medial_axis_defaults();
  options.dimension = ARETE_CURVES;
  options.open_border = true;
  options.minimum_volume = 3;
  find_axis(self, (arete_shape){.image = &image}, options);
  free_image(&image);
}

static void run_surface_axis(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.2));
  arete_medial_axis_options options = arete_medial_axis_defaults();
  options.resolution = self->size;
  find_axis(self, (arete_shape){.surface = &box}, options);
  free_surface(&box);
}

/* A thin square pipe, askew and with open ends. */
static void run_pipe_axis(run *self) {
  double points[8][3];
  int32_t offsets[5] = {0}, corners[16];
  for (int k = 0; k < 8; k++)
    to_doubles(points[k],
               add_scaled3(make3(0, cos(k * PI / 2), sin(k * PI / 2)), k >= 4, make3(20, 2, 0.3)));
  for (int k = 0; k < 4; k++) {
    memcpy(corners + offsets[k], (int32_t[]){k, (k + 1) % 4, (k + 1) % 4 + 4, k + 4},
           sizeof(int32_t[4]));
    offsets[k + 1] = offsets[k] + 4;
  }
  const arete_surface pipe = {{points, ARETE_FLOAT64, 8},
                              .polygons = {offsets, corners, ARETE_INT32, 4}};
  find_axis(self, (arete_shape){.surface = &pipe}, arete_medial_axis_defaults());
}

/* Rings in a row, with gaps between them. */
static void run_tree(run *self) {
  const int64_t rings = (int64_t)self->size * self->size, sides = 12, count = rings * sides;
  vec3 *points = zeros(count, sizeof *points);
  int64_t *offsets = zeros(rings + 1, sizeof *offsets), *ids = zeros(count + rings, sizeof *ids);
  for (int64_t ring = 0; ring < rings; ring++) {
    offsets[ring + 1] = offsets[ring] + sides + 1;
    for (int64_t k = 0; k <= sides; k++) {
      const double turn = 2 * PI * (double)k / (double)sides;
      points[ids[offsets[ring] + k] = ring * sides + k % sides] =
          make3(2.5 * (double)ring + cos(turn), sin(turn), 0);
    }
  }
  arete_tree_options options = arete_tree_defaults();
  arete_tree_result result;
  options.execution = self->execution;
  options.maximum_gap = 1;
  options.target[0] = 2.5 * (double)rings;
  arete_grow_tree(
      &(arete_curves){{points, ARETE_FLOAT64, count}, .lines = {offsets, ids, ARETE_INT64, rings}},
      &options, &result, &self->status);
  HASH(self, result.parent, result.point_count);
  HASH(self, result.distance, result.point_count);
  HASH(self, result.curvature, result.point_count);
  HASH(self, result.path, result.path_count);
  arete_tree_result_free(&result);
  free(points);
  free(offsets);
  free(ids);
}

static void map_as(run *self, arete_surface *surface, arete_weights weights,
                   arete_boundary boundary) {
  arete_parameterization_options options = arete_parameterization_defaults();
  options.weights = weights;
  options.boundary = boundary;
  arete_parameterization_result result;
  options.execution = self->execution;
  arete_parameterize(surface, &options, &result, &self->status);
  HASH(self, result.uv, 2 * result.point_count);
  HASH(self, result.convergence.check_residuals, result.convergence.checks);
  arete_parameterization_result_free(&result);
  free_surface(surface);
}

static void map_with(run *self, arete_surface *surface, arete_weights weights) {
  map_as(self, surface, weights,
         weights == ARETE_WEIGHTS_COTANGENT   ? ARETE_BOUNDARY_CIRCLE
         : weights == ARETE_WEIGHTS_AUTOMATIC ? ARETE_BOUNDARY_FREE
                                              : ARETE_BOUNDARY_SQUARE);
}

/* So steep that it must be divided. */
static void run_atlas(run *self) {
  arete_surface surface = hill_surface(self->size / 4, 6);
  map_as(self, &surface, ARETE_WEIGHTS_AUTOMATIC, ARETE_BOUNDARY_AUTOMATIC);
}

static void run_parameterization(run *self) {
  arete_surface surface = hill_surface(4 * self->size, 1);
  map_with(self, &surface, ARETE_WEIGHTS_COTANGENT);
}

static void run_delaunay_map(run *self) {
  arete_surface surface = hill_surface(self->size, 3);
  map_with(self, &surface, ARETE_WEIGHTS_INTRINSIC_DELAUNAY);
}

/* Triangles at random among few points need every repair, cut and remedy. */
static void run_tangle(run *self) {
  enum { POINTS = 12 };
  arete_surface surface = hill_surface(self->size / 3, 1);
  uint64_t seed = 2;
  for (int64_t corner = 0; corner < 3 * surface.polygons.count; corner++)
    ((int32_t *)surface.polygons.connectivity)[corner] =
        (int32_t)((double)(surface.points.count < POINTS ? surface.points.count : POINTS) *
                  uniform(&seed));
  map_with(self, &surface, ARETE_WEIGHTS_AUTOMATIC);
}

static void run_closed_map(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.2));
  map_with(self, &box, ARETE_WEIGHTS_MEAN_VALUE);
}

static void run_baking(run *self) {
  arete_surface surface = hill_surface(self->size, 1);
  float *uv = zeros(2 * surface.points.count, sizeof *uv);
  for (int64_t i = 0; i < 2 * surface.points.count; i++)
    uv[i] = (float)(0.5 + 0.4 * ((const double *)surface.points.xyz)[i / 2 * 3 + i % 2]);
  void *pixels = NULL;
  if (arete_bake(&(arete_bake_input){surface, uv, {surface.points.xyz, ARETE_FLOAT64, 3}, false},
                 50, &self->execution, &pixels, &self->status) == ARETE_OK)
    HASH(self, (const double *)pixels, (int64_t)3 * 50 * 50);
  arete_free(pixels);
  free(uv);
  free_surface(&surface);
}

static void deform(run *self, arete_solid solid, arete_elasticity_options options) {
  arete_condition ends[2] = {arete_condition_defaults(), arete_condition_defaults()};
  ends[1].type = ARETE_FORCE;
  ends[1].side = ARETE_X_MAX;
  ends[1].vector[1] = 1e-3;
  solid.conditions = ends;
  solid.condition_count = 2;
  arete_solid_model *model = NULL;
  options.solid_model = &model;
  arete_elasticity_result result;
  options.execution = self->execution;
  options.compute_elements = true;
  arete_deform(&solid, &options, &result, &self->status);
  HASH(self, result.fields.displacement, 3 * result.fields.count);
  HASH(self, result.elements.at_nodes.stress, 6 * result.elements.at_nodes.count);
  arete_elasticity_result_free(&result);
  arete_solid_model_free(&model);
}

static void run_image_elasticity(run *self) {
  arete_image image = sample_image(self->size, self->size, self->size, sponge);
  arete_subdomain subdomain;
  take_slab(self, &image, &subdomain);
  deform(self, (arete_solid){.image = &image}, arete_elasticity_defaults());
  free_image(&image);
}

static void run_surface_elasticity(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.5));
  arete_elasticity_options options = arete_elasticity_defaults();
  options.resolution = self->size;
  deform(self, (arete_solid){.surface = &box}, options);
  free_surface(&box);
}

static void run_finite_cells(run *self) {
  arete_surface box = box_surface(make3(1, 0.03, 0.04));
  arete_elasticity_options options = arete_elasticity_defaults();
  options.error_tolerance = 0.5;
  options.subdivide_surface = true;
  deform(self, (arete_solid){.surface = &box}, options);
  free_surface(&box);
}

static void run_motion(run *self) {
  arete_surface box = box_surface(make3(1, 0.3, 0.2));
  arete_elasticity_options options = arete_elasticity_defaults();
  options.model = ARETE_COROTATIONAL;
  options.analysis = ARETE_DYNAMIC;
  options.integrator = ARETE_NEWMARK;
  options.smoother = ARETE_SMOOTHER_GAUSS_SEIDEL;
  options.frame = 2;
  options.resolution = self->size;
  options.subdivide_surface = true;
  deform(self, (arete_solid){.surface = &box}, options);
  free_surface(&box);
}

static void deform_lattice(run *self, int dimension, int cells, arete_elasticity_options options) {
  arete_mesh mesh = lattice_mesh(dimension, cells);
  uint8_t *others = mark_others(self, mesh.cells.count);
  mesh.hidden = others;
  deform(self, (arete_solid){.mesh = &mesh}, options);
  free(others);
  free_mesh(&mesh);
}

static void run_turning_mesh(run *self) {
  arete_elasticity_options options = arete_elasticity_defaults();
  options.model = ARETE_COROTATIONAL;
  options.solver.tolerance = 1e-2;
  options.element_order = ARETE_ORDER_QUADRATIC;
  deform_lattice(self, 3, 3 + self->size / 7, options);
}

static void run_refined_mesh(run *self) {
  arete_elasticity_options options = arete_elasticity_defaults();
  options.refinements = 2;
  deform_lattice(self, 2, self->size, options);
}

static void run_patches(run *self) {
  arete_elasticity_options options = arete_elasticity_defaults();
  options.refinements = 3;
  options.method = ARETE_BLOCK_MULTIGRID_BICGSTAB;
  deform_lattice(self, 2, self->size / 3, options);
}

/* Of a turned sheet that slides along one edge. */
static void run_modes(run *self) {
  arete_mesh mesh = lattice_mesh(2, self->size / 4);
  for (vec3 *at = (vec3 *)mesh.points.xyz; at < (vec3 *)mesh.points.xyz + mesh.points.count; at++)
    *at = make3(at->x + 0.3 * at->y, at->y - 0.3 * at->x, 0);
  uint8_t *others = mark_others(self, mesh.cells.count);
  mesh.hidden = others;
  arete_condition edge = arete_condition_defaults();
  edge.type = ARETE_SLIDING;
  edge.region = ARETE_REGION_FACE;
  edge.face_point[0] = 0.5;
  arete_elasticity_options options = arete_elasticity_defaults();
  options.execution = self->execution;
  options.analysis = ARETE_MODAL;
  options.mode_count = options.mode = 2;
  options.solver.tolerance = 1e-2;
  arete_elasticity_result result;
  arete_deform(&(arete_solid){.mesh = &mesh, .conditions = &edge, .condition_count = 1}, &options,
               &result, &self->status);
  HASH(self, result.fields.displacement, 3 * result.fields.count);
  arete_elasticity_result_free(&result);
  free(others);
  free_mesh(&mesh);
}

/* Small, since each has six solves. */
static void homogenize(run *self, arete_stiffness_boundary boundary) {
  const int size = self->size / 4 + 1;
  arete_image image = sample_image(size, size, size, sponge);
  arete_subdomain subdomain;
  take_slab(self, &image, &subdomain);
  arete_stiffness_options options = arete_stiffness_defaults();
  options.elasticity.execution = self->execution;
  options.elasticity.threshold = 0;
  options.boundary = boundary;
  arete_stiffness_result result;
  if (arete_find_effective_stiffness(&(arete_solid){.image = &image}, &options, &result,
                                     &self->status) == ARETE_OK)
    HASH(self, result.stiffness, 6);
  free_image(&image);
}

static void run_periodic_stiffness(run *self) { homogenize(self, ARETE_STIFFNESS_PERIODIC); }
static void run_held_stiffness(run *self) { homogenize(self, ARETE_STIFFNESS_DISPLACEMENT); }

static void run_boxes(run *self) {
  const int count = self->size * self->size * self->size;
  double *centres = zeros(count, 3 * sizeof *centres);
  uint64_t seed = 4;
  for (int i = 0; i < 3 * count; i++)
    centres[i] = self->size * uniform(&seed);
  const int64_t first = share_of(self, count, 0);
  const arete_boxes boxes = {
      .points = {centres + 3 * first, ARETE_FLOAT64, share_of(self, count, 1) - first},
      .edge_length = 0.7,
      .first_id = first};
  arete_box_options options = arete_box_defaults();
  arete_box_result result;
  options.execution = self->execution;
  arete_intersect_boxes(&boxes, &options, &result, &self->status);
  HASH(self, result.first, result.pair_count);
  HASH(self, result.second, result.pair_count);
  arete_box_result_free(&result);
  free(centres);
}

/* Two sets of spheres, each with a tight cluster that needs a frame of its own. */
static void run_spheres(run *self) {
  const int count = self->size * self->size * self->size;
  double(*spheres)[3] = zeros(count, sizeof *spheres), *radii = zeros(count, sizeof *radii);
  uint64_t seed = 5;
  for (int i = 0; i < count; i++) {
    const double scale = i % 3 ? 1 : 1e-10;
    radii[i] = scale * uniform(&seed);
    for (int axis = 0; axis < 3; axis++)
      spheres[i][axis] = 1 + scale * self->size * uniform(&seed);
  }
  arete_boxes sets[2];
  uint8_t *others = mark_others(self, count / 2);
  for (int s = 0; s < 2; s++)
    sets[s] = (arete_boxes){.kind = ARETE_SPHERES_AT_POINTS,
                            .points = {spheres[s * count / 2], ARETE_FLOAT64, count / 2},
                            .radii = {&radii[s * count / 2], ARETE_FLOAT64, 1},
                            .ignored = others};
  arete_box_options options = arete_box_defaults();
  arete_box_result result;
  options.execution = self->execution;
  options.compute_clusters = options.list_blocks = true;
  options.period[1] = 4 + self->size / 4.0;
  arete_intersect_box_blocks(&(arete_box_blocks){sets, 1}, &(arete_box_blocks){sets + 1, 1},
                             &options, &result, &self->status);
  HASH(self, result.gaps, result.pair_count);
  HASH(self, result.counts, result.box_count);
  HASH(self, result.cluster_ids, result.box_count);
  arete_box_result_free(&result);
  free(others);
  free(spheres);
  free(radii);
}

static void run_meshes(run *self) {
  arete_mesh_block blocks[2] = {{.surface = hill_surface(3 * self->size, 1), .block_id = 1},
                                {.surface = box_surface(make3(1, 0.6, 0.5)), .block_id = 2}};
  uint8_t *others[2];
  for (int i = 0; i < 2; i++)
    blocks[i].ignored = others[i] = mark_others(self, blocks[i].surface.polygons.count);
  arete_mesh_intersection_options options = arete_mesh_intersection_defaults();
  arete_mesh_intersection_result result;
  options.execution = self->execution;
  options.clearance = 0.05;
  arete_intersect_meshes(&(arete_mesh_blocks){blocks, 2}, NULL, &options, &result, &self->status);
  HASH(self, result.first, result.pair_count);
  HASH(self, result.line_ends, 6 * result.line_count);
  HASH(self, result.depths, result.meeting_count);
  arete_mesh_intersection_result_free(&result);
  for (int i = 0; i < 2; i++) {
    free_surface(&blocks[i].surface);
    free(others[i]);
  }
}

static void run_checker(run *self) {
  enum { SIZE = 840 }; /* large enough to be mapped, and not on the heap */
  uint8_t *pixels = NULL;
  if (arete_draw_checker(SIZE, &self->execution, &pixels, &self->status) == ARETE_OK)
    HASH(self, pixels, SIZE);
  arete_free(pixels);
}

static void run_find_face(run *self) {
  arete_surface box = box_surface(make3(1, 0.6, 0.5));
  arete_condition face = arete_condition_defaults();
  face.region = ARETE_REGION_FACE;
  double *corners = NULL;
  int64_t count = 0;
  arete_find_face(&box, &face, &self->execution, &corners, &count, &self->status);
  HASH(self, corners, 9 * count);
  arete_free(corners);
  free_surface(&box);
}

/* arete_probe and arete_check_condition allocate nothing. */
static void (*const others[])(run *) = {run_checker, run_find_face};
/* The collective ones begin with the ridges. */
static void (*const kernels[])(run *) = {run_image_axis,
                                         run_surface_axis,
                                         run_pipe_axis,
                                         run_tree,
                                         run_atlas,
                                         run_parameterization,
                                         run_delaunay_map,
                                         run_tangle,
                                         run_closed_map,
                                         run_baking,
                                         run_periodic_stiffness,
                                         run_ridges,
                                         run_image_elasticity,
                                         run_surface_elasticity,
                                         run_finite_cells,
                                         run_held_stiffness,
                                         run_boxes,
                                         run_spheres,
                                         run_meshes,
                                         run_motion,
                                         run_turning_mesh,
                                         run_refined_mesh,
                                         run_modes,
                                         run_patches};

const int kernel_count = COUNT_OF(kernels), entry_count = COUNT_OF(kernels) + COUNT_OF(others);

bool is_collective(int kernel) {
  int first = 0;
  while (kernels[first] != run_ridges)
    first++;
  return kernel >= first;
}

run run_kernel(int kernel, int size, arete_execution execution) {
  run self = {.execution = execution, .size = size};
  (kernel < kernel_count ? kernels[kernel] : others[kernel - kernel_count])(&self);
  return self;
}
