/* Runs a feature on the device and on the CPU, on data made here, and compares. */
#ifndef ARETE_SELF_CHECK_H
#define ARETE_SELF_CHECK_H

#include "Parallel/Device/choice.h"

/* A scene has about size^3 samples, boxes or unknowns. */
enum { SELF_CHECK_SIZE = 24 };

typedef struct scene_result {
  arete_status status;
  double *numbers; /* the caller frees them with free */
  int64_t count;
  int iterations;
  bool unconverged;
  double (*clock)(void);
  double seconds, items; /* without making the input; as use_device counts them */
} scene_result;

typedef struct scene {
  const char *name;
  device_feature feature;
  int variant;
  double tolerance; /* over the largest number */
  void (*run)(int variant, int size, arete_execution execution, scene_result *result);
} scene;

/* Ends in one without a name. The first of each feature has its default settings. */
extern const scene self_check_scenes[];

typedef struct comparison {
  char complaint[600];
  scene_result cpu, card; /* without their numbers */
  double difference;
} comparison;

/* `threads` may be 0, for all. */
bool compare_scene(const device *found, const scene *own, int size, int threads,
                   comparison *result);
/* Compares all scenes of the feature at SELF_CHECK_SIZE, and then times its first. */
void try_feature(const device *found, int feature, feature_times *times);

#endif
