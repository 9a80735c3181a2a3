/* Elasticity of a thresholded image, of the inside of a closed surface, or of a finite-element
 * mesh: linear or corotational, static or in motion, and its modes of vibration and buckling. Any
 * consistent units will do. Vectors and regions are in world axes. */
#ifndef ARETE_ELASTICITY_H
#define ARETE_ELASTICITY_H

#include "arete/solid.h"

typedef enum arete_modulus_source {
  ARETE_MODULUS_CONSTANT,
  ARETE_MODULUS_ARRAY,
  ARETE_MODULUS_POWER_LAW, /* a value^b + c */
  ARETE_MODULUS_TABLE
} arete_modulus_source;

typedef struct arete_material {
  double label, youngs_modulus, poisson_ratio, density;
} arete_material;

typedef enum arete_element_order {
  ARETE_ORDER_AS_INPUT,
  ARETE_ORDER_QUADRATIC,
  ARETE_ORDER_AUTOMATIC
} arete_element_order;
typedef enum arete_plane_model { ARETE_PLANE_STRESS, ARETE_PLANE_STRAIN } arete_plane_model;
typedef enum arete_elastic_model { ARETE_LINEAR, ARETE_COROTATIONAL } arete_elastic_model;
typedef enum arete_analysis {
  ARETE_STATIC,
  ARETE_DYNAMIC,
  ARETE_MODAL,
  ARETE_BUCKLING
} arete_analysis;
typedef enum arete_integrator { ARETE_IMPLICIT_EULER, ARETE_NEWMARK } arete_integrator;

/* Each array takes the place of one that the solid has, with the same length and stride. One
 * without data leaves the solid's own. */
typedef struct arete_timed_loads {
  double time;
  arete_values body_forces;
  const arete_values *value_arrays; /* optional: one for each condition */
} arete_timed_loads;

/* The loads are linear between the steps, and held before the first and after the last. On several
 * ranks all give the same times. */
typedef struct arete_load_history {
  const arete_timed_loads *steps; /* by rising time */
  int count;
  /* Optional. While it is the same and not 0, a kept model takes the arrays to be the same too, and
   * need not read them all. */
  uint64_t version;
} arete_load_history;

/* The elements, the solver and the last solution of a solid. */
typedef struct arete_solid_model arete_solid_model;

typedef struct arete_elasticity_options {
  arete_execution execution;
  arete_solver_options solver;
  double youngs_modulus, poisson_ratio, density, gravity[3];
  /* ARETE_AUTOMATIC: as in threshold.h. With a table, the labels that have a row are solid. */
  double threshold;
  /* Voxels along a surface's longest side. 0: finite cells, refined to the tolerance. */
  int resolution;
  double error_tolerance;    /* of the deflection, relative */
  double displacement_scale; /* for the moved points */
  bool compute_elements;
  arete_modulus_source modulus_source;
  double power_law[3];
  const arete_material *materials;
  int material_count;

  int refinements;
  arete_element_order element_order;
  arete_plane_model plane_model;
  bool subdivide_surface;

  arete_elastic_model model;
  int load_steps; /* in a motion: the time steps over which the loads rise */
  arete_analysis analysis;
  arete_integrator integrator;
  double time_step, rayleigh_damping[2]; /* of the mass, of the stiffness */
  int frame;                             /* the time steps from rest to the result */
  /* Optional; start with a NULL in it. A call that differs from the last one only in its loads, its
   * solver options, its frame, its mode or its outputs then repeats no set-up. Any other replaces
   * the model.
   */
  arete_solid_model **solid_model;

  arete_elasticity_method method;
  arete_cycle cycle;
  arete_smoother smoother;
  int smoothing_steps; /* 0: automatic */
  arete_precision precision;

  arete_load_history history; /* optional, for a motion */

  /* Strain for each degree: one for all materials, or one for each row of their table. */
  const double *thermal_expansions;
  int expansion_count;
  double temperature_change;

  /* The result is the mode of that number, from 1. At an amplitude of 1 its greatest displacement
   * is about a tenth of the solid's diagonal. */
  int mode_count, mode;
  double amplitude;
} arete_elasticity_options;

typedef struct arete_elasticity_result {
  arete_fields fields;  /* at the image's samples or the input's points; 0 outside the solid */
  uint8_t *solid;       /* images only */
  double *moved_points; /* not for images */
  arete_element_mesh elements;
  double *reactions; /* [3 condition_count] the force that each condition puts on the solid */
  double maximum_von_mises, maximum_von_mises_location[3];
  double solid_volume, solid_bounds[6], strain_energy;
  int64_t degrees_of_freedom; /* held ones included */
  int64_t removed_elements;
  arete_convergence convergence; /* of all load steps, or of the last time step */
  double kinetic_energy;
  arete_subdivision subdivision; /* if asked for; the fields are then at its points */
  double threshold; /* of an image, as applied; for the rows of a table, the least label */
  bool reused_set_up;
  double estimated_error;   /* relative, of the deflection or the modes' values; finite cells only,
                               else NaN */
  double *reaction_moments; /* like the reactions, each about the centroid of its region */
  int mode_count;
  double *mode_values; /* rising: frequencies in cycles for each unit of time, or load factors */
} arete_elasticity_result;

ARETE_API arete_condition arete_condition_defaults(void);
ARETE_API arete_code arete_check_condition(const arete_condition *condition, arete_status *status);

/* The triangles that ARETE_REGION_FACE takes, as nine coordinates each. Free them with arete_free.
 */
ARETE_API arete_code arete_find_face(const arete_surface *surface, const arete_condition *condition,
                                     const arete_execution *execution, double **corners,
                                     int64_t *count, arete_status *status);

ARETE_API arete_elasticity_options arete_elasticity_defaults(void);
ARETE_API arete_code arete_deform(const arete_solid *solid, const arete_elasticity_options *options,
                                  arete_elasticity_result *result, arete_status *status);
ARETE_API void arete_elasticity_result_free(arete_elasticity_result *result);
ARETE_API void arete_solid_model_free(arete_solid_model **model);

#endif
