/* What the outputs of finite cells share. */
#ifndef ARETE_CELL_RECOVERY_H
#define ARETE_CELL_RECOVERY_H

#include "Fem/FiniteCells/cell_fields.h"
#include "Fem/FiniteCells/cell_regions.h"

/* The outputs have edges of about this share of the part's length. */
static const double output_spacing = 1.5 / 64;

typedef struct cell_recovery {
  const cell_space *space;
  recovery *job;
  cell_solution *solutions;
  double coefficients[MOST_COEFFICIENTS];
  int condition_count;
  selector *selectors;
  cell_region *regions;
} cell_recovery;

tensor strain_in_cell(const cell_recovery *self, int32_t element, vec3 point);

/* Returns the point's condition, as condition_at would. */
int32_t store_cell_point(const cell_recovery *self, int32_t element, vec3 point, int64_t index,
                         const arete_fields *fields);

/* The solid as hexahedra, and as tetrahedra where the surface cuts those. */
bool recover_cell_elements(context *ctx, const cell_recovery *self, arete_element_mesh *mesh);

#endif
