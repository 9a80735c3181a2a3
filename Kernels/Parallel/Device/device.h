/* A GPU, as C sees it. Work on it is queued in order; the host waits only for a copy.
 * Once the context has failed, nothing more is queued, and a download gives zeros. */
#ifndef ARETE_DEVICE_H
#define ARETE_DEVICE_H

#include "Core/context.h"

/* Memory on the device. C cannot look into it. It is one of the context's blocks: use release. */
typedef struct device_block device_block;

/* A sum's block holds it first, and then room for its parts. */
enum { SUM_PARTS = 1024 };

typedef struct device {
  const char *name; /* of the backend */
  void *(*allocate)(context *ctx, size_t bytes);
  void (*free)(void *address);
  void (*copy)(context *ctx, void *target, const void *source, size_t bytes, bool to_device);
  double (*free_bytes)(context *ctx);
  const struct linear_kernels *linear[2]; /* by precision */
  const struct element_kernels *elements[2];
  const struct ridge_kernels *ridges;
  const struct box_kernels *boxes;
  bool *passed; /* of each feature: its self-check, in this process */
} device;

/* Of whichever runtime is linked. NULL, with a sentence on why, if none can be used. */
const device *find_device(char *reason, size_t size);
/* The same, with the reason as the context's error. */
const device *require_device(context *ctx);
/* Before the first use: ranks on one machine take its GPUs in turn. */
void choose_card(int local_rank);
/* Whether the machine has a GPU at all, usable or not. */
bool has_card(void);
/* Whether Auto takes it at any size, and without a self-check. Only the tests' runtime says so. */
bool tests_want_the_device(void);
/* For the runtimes. Auto starts again on the CPU after this kind of error. */
void fail_on_device(context *ctx, const char *format, ...) PRINTF_LIKE(2);

typedef enum device_feature {
  RIDGES_FEATURE,
  MAP_FEATURE,
  ELASTICITY_FEATURE,
  BOXES_FEATURE,
  FEATURE_COUNT
} device_feature;

/* Decides where the call's main work runs, and sets ctx->device if on the device. `seconds` is
 * roughly what one core would take, and `bytes` what the device would have to be sent and send
 * back. */
bool use_device(context *ctx, device_feature feature, double seconds, double bytes);
/* For a call that goes on with what an earlier one left on the device. */
bool resume_device(context *ctx);

/* Not initialised. */
device_block *device_allocate(context *ctx, int64_t count, size_t size);
/* A new block; NULL for NULL. */
device_block *uploaded(context *ctx, const void *source, int64_t count, size_t size);
#define UPLOADED(ctx, array, count) uploaded(ctx, array, count, sizeof *(array))
/* Offsets and lengths are in bytes. */
void upload(context *ctx, const void *source, device_block *target, int64_t offset, int64_t bytes);
void download(context *ctx, const device_block *source, int64_t offset, int64_t bytes,
              void *target);

/* For C++ alone. */
void *device_address(const device_block *block);

#endif
