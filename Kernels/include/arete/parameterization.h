/* Texture coordinates for any surface: it is repaired, cut into disks, and each disk is laid
 * flat as a chart of its own. The enumerations are stored in ParaView's state files. */
#ifndef ARETE_PARAMETERIZATION_H
#define ARETE_PARAMETERIZATION_H

#include "arete/core.h"

typedef enum arete_weights {
  ARETE_WEIGHTS_AUTOMATIC, /* cotangent, changed where the map flips a triangle */
  ARETE_WEIGHTS_COTANGENT,
  ARETE_WEIGHTS_INTRINSIC_DELAUNAY,
  ARETE_WEIGHTS_MEAN_VALUE,
  ARETE_WEIGHTS_UNIFORM
} arete_weights;

typedef enum arete_boundary {
  ARETE_BOUNDARY_CIRCLE,
  ARETE_BOUNDARY_SQUARE,
  ARETE_BOUNDARY_FREE,     /* a conformal map */
  ARETE_BOUNDARY_AUTOMATIC /* an atlas of low distortion; ignores weights, method and solver */
} arete_boundary;

typedef enum arete_cuts {
  ARETE_CUTS_AUTOMATIC, /* also where the map stretches, starves, flips or overlaps */
  ARETE_CUTS_TOPOLOGY_ONLY
} arete_cuts;

/* With mean-value weights, CG stands for BiCGStab. */
typedef enum arete_laplace_method {
  ARETE_LAPLACE_AUTOMATIC,
  ARETE_LAPLACE_CG,
  ARETE_LAPLACE_JACOBI_CG,
  ARETE_LAPLACE_MULTIGRID_CG,
  ARETE_LAPLACE_DIRECT /* needs a build with CHOLMOD */
} arete_laplace_method;

/* A seam runs between two points whose values are not 0, or between two cells whose values differ.
 */
typedef struct arete_seams {
  arete_values values; /* no data for none */
  bool on_cells;
} arete_seams;

typedef struct arete_parameterization_options {
  arete_execution execution;
  arete_solver_options solver;
  arete_weights weights;
  arete_cuts cuts;
  arete_boundary boundary;
  arete_laplace_method method;
  double chart_padding;   /* between charts, as a share of the texture's side */
  bool reorder;           /* renumbers the mesh internally, for speed */
  double maximum_stretch; /* of each chart, with the Automatic boundary and cuts */
  arete_seams seams[2];   /* both are cut */
  arete_values
      pins; /* u and v of each point, with a stride of 2 or more; free if NaN or negative */
} arete_parameterization_options;

typedef struct arete_cell_list {
  int64_t count, *offsets, *points;
} arete_cell_list;

typedef struct arete_parameterization_result {
  int64_t point_count, cell_count; /* copies of seam points follow the input's points */
  float *uv;                       /* [2 point_count], within [0, 1]; (0, 0) for an unused point */
  float *flat_points;              /* [3 point_count]: (u, v, 0) */
  float *angle_distortion;         /* [cell_count] largest over smallest stretch; 1 is conformal */
  float *area_distortion; /* [cell_count] share of the charts' area over share of the surface */
  int64_t flipped_triangles;
  double stretch;      /* Sander's L2 of the whole atlas: 1 without distortion */
  double coverage;     /* the share of the texture that the charts cover */
  double true_size;    /* the texture's side in the surface's units */
  double *true_points; /* [3 point_count] with pins: each chart at its true size; else NULL */
  arete_convergence convergence; /* of the last solve */
  int64_t *original_point;       /* [point_count] */
  int32_t *chart_id;             /* [cell_count]; -1 for a cell without three distinct points */
  int32_t chart_count;
  /* Unless original_cell is NULL, these replace the input's cells. A cell that a seam runs through
   * becomes triangles, and one that was wound against its neighbours is turned. */
  int64_t *original_cell; /* [cell_count] */
  arete_cell_list polygons, strips;
} arete_parameterization_result;

ARETE_API arete_parameterization_options arete_parameterization_defaults(void);
ARETE_API arete_code arete_parameterize(const arete_surface *surface,
                                        const arete_parameterization_options *options,
                                        arete_parameterization_result *result,
                                        arete_status *status);
ARETE_API void arete_parameterization_result_free(arete_parameterization_result *result);

#endif
