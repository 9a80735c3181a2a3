/* Runs a feature on the device and on the CPU, on data made here, and compares. */
#ifndef ARETE_SELF_CHECK_H
#define ARETE_SELF_CHECK_H

#include "Parallel/Device/device.h"

/* A scene has about size^3 samples, boxes or unknowns. */
enum { SELF_CHECK_SIZE = 24 };

typedef struct scene_result {
  arete_status status;
  double *numbers; /* the caller frees them with free */
  int64_t count;
  int iterations;
  bool unconverged;
  double seconds;     /* without making the input */
  double least_bytes; /* that any method of this kind must move through memory */
} scene_result;

typedef struct scene {
  const char *name;
  device_feature feature;
  int variant;
  double tolerance; /* over the largest number */
  void (*run)(int variant, int size, arete_execution execution, scene_result *result);
} scene;

/* Ends in one without a name. */
extern const scene self_check_scenes[];

typedef struct comparison {
  char complaint[600];
  scene_result cpu, card; /* without their numbers */
  double difference;
} comparison;

/* `threads` may be 0, for all. */
bool compare_scene(const scene *own, int size, int threads, comparison *result);
/* All scenes of the feature at SELF_CHECK_SIZE, up to the first that fails. */
bool compare_with_cpu(int feature, int threads, char *complaint, size_t size);

#endif
