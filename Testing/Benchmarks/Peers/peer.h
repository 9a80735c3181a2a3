/* A peer reads raw arrays, prints "name value" lines, and may write its answer to a file. */
#ifndef ARETE_PEER_H
#define ARETE_PEER_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void require(int condition, const char *complaint) {
  if (!condition) {
    fprintf(stderr, "%s\n", complaint);
    exit(1);
  }
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void *zeros(size_t count, size_t size) {
  void *data = calloc(count + 1, size);
  require(!!data, "out of memory");
  return data;
}

static inline void *read_raw(const char *path, size_t count, size_t size) {
  void *data = zeros(count, size);
  FILE *file = fopen(path, "rb");
  require(file && fread(data, size, count, file) == count && fclose(file) == 0,
          "cannot read the input");
  return data;
}

static inline void write_raw(const char *path, const void *data, size_t count, size_t size) {
  FILE *file = fopen(path, "wb");
  require(file && fwrite(data, size, count, file) == count && fclose(file) == 0,
          "cannot write the answer");
}

#endif
