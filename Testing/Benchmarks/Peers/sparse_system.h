/* A symmetric matrix in compressed rows and its right-hand sides, from the files in a folder. */
#ifndef ARETE_SPARSE_SYSTEM_H
#define ARETE_SPARSE_SYSTEM_H

#include "peer.h"

#include <unistd.h>

typedef struct sparse_system {
  int rows, sides, *start, *column;
  double *value, *loads; /* one load after the other */
} sparse_system;

/* The arguments are the folder, which becomes the current one, and the numbers of rows and sides.
 */
static inline sparse_system read_system(int argc, char **argv) {
  require(argc >= 4 && chdir(argv[1]) == 0, "usage: PROGRAM FOLDER ROWS SIDES");
  sparse_system self = {.rows = (int)strtol(argv[2], NULL, 10),
                        .sides = (int)strtol(argv[3], NULL, 10)};
  self.start = read_raw("start", (size_t)self.rows + 1, sizeof(int));
  self.column = read_raw("column", (size_t)self.start[self.rows], sizeof(int));
  self.value = read_raw("value", (size_t)self.start[self.rows], sizeof(double));
  self.loads = read_raw("loads", (size_t)self.sides * (size_t)self.rows, sizeof(double));
  return self;
}

static inline void free_system(sparse_system *self) {
  free(self->start);
  free(self->column);
  free(self->value);
  free(self->loads);
}

#endif
