/* Linear, static elasticity of a thresholded image or of the inside of a closed surface, on
 * trilinear hexahedra. Any consistent units will do. Vectors and regions are in world axes. */
#ifndef ARETE_ELASTICITY_H
#define ARETE_ELASTICITY_H

#include "arete/core.h"

typedef enum arete_condition_type {
  ARETE_FIXED,
  ARETE_DISPLACEMENT,
  ARETE_FORCE,    /* the total, spread by area */
  ARETE_TRACTION, /* per area */
  ARETE_PRESSURE  /* positive pushes inward */
} arete_condition_type;

/* The numbers are stored in ParaView's state files. */
typedef enum arete_region {
  ARETE_REGION_SIDE = 0,
  ARETE_REGION_FACE = 1, /* the smooth face around a point */
  ARETE_REGION_BOX = 2,
  ARETE_REGION_SPHERE = 3,
  ARETE_REGION_CYLINDER = 4,
  ARETE_REGION_PLANE = 5, /* all on the normal's side */
  ARETE_REGION_ARRAY = 7
} arete_region;

typedef enum arete_side {
  ARETE_X_MIN,
  ARETE_X_MAX,
  ARETE_Y_MIN,
  ARETE_Y_MAX,
  ARETE_Z_MIN,
  ARETE_Z_MAX
} arete_side;

typedef struct arete_condition {
  arete_condition_type type;
  arete_region region;
  arete_side side;
  /* The box [0, box_length] is turned about Y, then X, then Z (degrees), then moved. */
  double box_position[3], box_rotation[3], box_length[3];
  double center[3], radius, axis[3], length; /* sphere and cylinder */
  double origin[3], normal[3];               /* plane */
  double vector[3];
  bool axes[3]; /* the components that a support holds */
  double pressure;
  double face_point[3], feature_angle; /* degrees */
  /* Both on a surface's points, or on an image's samples or corners, as its fields are. */
  arete_values region_array; /* not 0 inside */
  arete_values value_array;  /* optional: replaces the vector (stride 3 or more) or the pressure */
} arete_condition;

/* Exactly one of image and surface is set. */
typedef struct arete_solid {
  const arete_image *image; /* each sample >= threshold is one element, centred on it */
  bool fields_at_corners;   /* report at the samples' corners: size + 1 along each axis */
  const arete_surface *surface;
  const arete_condition *conditions; /* later ones win */
  int condition_count;
  /* Optional, of each sample of an image. */
  arete_values moduli;      /* in place of the image's values, for the modulus */
  arete_values body_forces; /* per volume; stride 3 or more */
} arete_solid;

typedef enum arete_modulus_source {
  ARETE_MODULUS_CONSTANT,
  ARETE_MODULUS_ARRAY,
  ARETE_MODULUS_POWER_LAW /* a value^b + c */
} arete_modulus_source;

typedef struct arete_elasticity_options {
  arete_execution execution;
  arete_solver_options solver;
  double youngs_modulus, poisson_ratio, density, gravity[3];
  double threshold;
  int resolution;            /* elements along a surface's longest side */
  double displacement_scale; /* for the moved points */
  bool compute_elements;
  arete_modulus_source modulus_source;
  double power_law[3];
} arete_elasticity_options;

/* Tensors are in the order XX YY ZZ XY YZ XZ; shear strains are tensor components. */
typedef struct arete_fields {
  int64_t count;
  double *displacement;    /* 3 each; not on elements */
  float *strain, *stress;  /* 6 each */
  float *principal_stress; /* 3 each, largest first */
  float *von_mises, *strain_energy_density;
} arete_fields;

typedef struct arete_element_mesh {
  double *points;        /* moved; [3 at_nodes.count] */
  int64_t *connectivity; /* [8 at_elements.count], in VTK's order for a hexahedron */
  int32_t *condition_id; /* of each node: the support that holds it, else its last load, else -1 */
  arete_fields at_nodes, at_elements;
} arete_element_mesh;

typedef struct arete_elasticity_result {
  arete_fields fields;  /* at the image's samples or the surface's points; 0 outside the solid */
  uint8_t *solid;       /* images only */
  double *moved_points; /* surfaces only */
  arete_element_mesh elements;
  double *reactions; /* [3 condition_count] the force that each condition puts on the solid */
  double maximum_von_mises, maximum_von_mises_location[3];
  double solid_volume, solid_bounds[6], strain_energy;
  int64_t degrees_of_freedom; /* three a node, held ones included */
  int64_t removed_elements;
  arete_convergence convergence;
} arete_elasticity_result;

ARETE_API arete_condition arete_condition_defaults(void);
ARETE_API arete_code arete_check_condition(const arete_condition *condition, arete_status *status);

/* The triangles that ARETE_REGION_FACE takes, as nine coordinates each. Free them with arete_free.
 */
ARETE_API arete_code arete_find_face(const arete_surface *surface, const arete_condition *condition,
                                     double **corners, int64_t *count, arete_status *status);

ARETE_API arete_elasticity_options arete_elasticity_defaults(void);
ARETE_API arete_code arete_deform(const arete_solid *solid, const arete_elasticity_options *options,
                                  arete_elasticity_result *result, arete_status *status);
ARETE_API void arete_elasticity_result_free(arete_elasticity_result *result);

#endif
