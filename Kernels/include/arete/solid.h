/* A solid with its boundary conditions, the solvers for it, and the fields on it. */
#ifndef ARETE_SOLID_H
#define ARETE_SOLID_H

#include "arete/core.h"

typedef enum arete_condition_type {
  ARETE_FIXED,
  ARETE_DISPLACEMENT,
  ARETE_FORCE,    /* the total, spread by area */
  ARETE_TRACTION, /* per area */
  ARETE_PRESSURE, /* positive pushes inward */
  ARETE_SLIDING,  /* holds the normal direction only */
  ARETE_MOMENT,   /* about the centroid of the region's faces */
  ARETE_BEARING   /* the total of a pressure on the side that it points at */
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
  /* Center, radius, length and origin start as ARETE_AUTOMATIC; see arete_place_region. */
  double center[3], radius, axis[3], length; /* sphere and cylinder */
  double origin[3], normal[3];               /* plane */
  double vector[3];
  bool axes[3]; /* the components that Fixed and Displacement hold */
  double pressure;
  double face_point[3], feature_angle; /* degrees */
  /* Both on the points of a surface or a mesh, or on an image's samples or corners, as its fields
   * are. */
  arete_values region_array; /* not 0 inside */
  arete_values value_array;  /* optional: replaces the vector (stride 3 or more) or the pressure */
  bool stop_at_fillets;      /* a face also ends between a flat part and a curved one */
} arete_condition;

/* A triangle of a surface, or a part of one, on which a condition acts. */
typedef struct arete_patch {
  double corners[3][3], normal[3]; /* outward */
  double value[3];                 /* the vector there, or the traction of a pressure */
  int condition;
} arete_patch;

/* Only the cells of the highest dimension are elements. Those of dimension 2 must lie in a plane.
 * They may be wound either way. Bodies whose faces coincide are one, unless point ids differ. */
typedef struct arete_mesh {
  arete_points points;
  arete_cells cells;
  const uint8_t *types;  /* of each cell, by VTK's numbers and with its order of points */
  const uint8_t *hidden; /* optional: not 0 where a cell does not exist */
  /* Optional, for a mesh that was put together from blocks: the block of each point. Points of
   * different blocks that coincide to rounding are one node. */
  const int32_t *point_block;
  /* Optional; negative for none. Points of a block that coincide are one node if their ids are
   * equal. Without ids they are if they lie on different ranks. A cell is an element on one rank,
   * and hidden on any other. */
  const int64_t *point_ids;
  const int64_t *cell_ids; /* optional, for messages */
} arete_mesh;

/* Exactly one of image, surface and mesh is set. On several ranks that is the same one, with the
 * same conditions: a subdomain of the image, the whole surface, or a piece of the mesh. A rank
 * without data needs no arrays. Each gets the fields on all that it gave, and the totals of the
 * whole solid. */
typedef struct arete_solid {
  const arete_image *image; /* each sample >= threshold is one element, centred on it */
  bool fields_at_corners;   /* report at the samples' corners: size + 1 along each axis */
  const arete_surface *surface;
  const arete_condition *conditions; /* later ones win */
  int condition_count;
  /* Optional, of each sample of an image or each cell of a mesh. */
  arete_values moduli;      /* in place of the image's values, for the modulus or the label */
  arete_values body_forces; /* per volume; stride 3 or more */
  const arete_mesh *mesh;
  bool body_forces_at_points; /* of a mesh */
  /* Optional: the change of temperature, in place of the options' one. Like the body forces, or on
   * a surface's points. */
  arete_values temperatures;
  bool temperatures_at_points; /* of a mesh */
} arete_solid;

typedef enum arete_elasticity_method {
  ARETE_AUTOMATIC_METHOD,
  ARETE_MULTIGRID_CG,
  ARETE_MULTIGRID,
  ARETE_PLAIN_CG,
  ARETE_BLOCK_JACOBI_CG,
  ARETE_BLOCK_MULTIGRID_BICGSTAB, /* for refined, plane meshes of linear quadrilaterals */
  ARETE_DIRECT
} arete_elasticity_method;

typedef enum arete_precision { ARETE_MIXED_PRECISION, ARETE_DOUBLE_PRECISION } arete_precision;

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
  /* Meshes only: the connectivity then has these offsets, and the elements these types of VTK's. */
  int64_t *offsets;
  uint8_t *types;
} arete_element_mesh;

/* A surface cut into small triangles. Its points are the input's, then the midpoints. */
typedef struct arete_subdivision {
  int64_t triangle_count, *triangle_points, *source_cell;
  int64_t midpoint_count, *midpoint_ends; /* two each, both before the midpoint */
} arete_subdivision;

/* Replaces ARETE_AUTOMATIC: the center and the origin by the middle of the bounds, which are the
 * least and greatest x, y and z; the radius by a tenth of their longest side, and the length by
 * twice that side. arete_deform does so with the bounds of its input. */
ARETE_API void arete_place_region(const double bounds[6], arete_condition *condition);

/* For drawing: where the conditions act on a closed surface, in their order. Their regions must be
 * placed, and are followed to 1/500 of the surface's size. If `wound_outward` is set, the surface
 * need not be closed. Free the patches with arete_free. */
ARETE_API arete_code arete_find_patches(const arete_solid *solid, bool wound_outward,
                                        const arete_execution *execution, arete_patch **patches,
                                        int64_t *count, arete_status *status);

#endif
