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
  int card;
  void *(*allocate)(context *ctx, size_t bytes);
  void (*free)(int card, void *address);
  void (*fill)(context *ctx, void *address, int byte, size_t bytes);
  double (*free_bytes)(context *ctx);
  /* Until the calling thread's work is done. */
  void (*wait)(context *ctx);
  /* These two are safe on any thread. Each has a buffer that the bus can reach directly. */
  void (*copy)(context *ctx, void *target, const void *source, size_t bytes, bool to_device);
  void *(*buffer)(context *ctx);
  int64_t buffer_bytes;
  double (*clock)(void);                  /* times the work that it takes part in */
  const struct linear_kernels *linear[2]; /* by precision */
  const struct element_kernels *elements[2];
  const struct voxel_kernels *voxels;
  const struct ridge_kernels *ridges;
  const struct box_kernels *boxes;
  const struct triangle_kernels *triangles;
  struct device_record *record; /* see choice.h */
} device;

/* Of whichever runtime is linked. NULL, with a sentence on why, if none can be used. */
const device *find_device(char *reason, size_t size);
/* Before the first use: ranks on one machine take its GPUs in turn. */
void choose_card(int local_rank);
/* Whether the machine has a GPU at all, usable or not. */
bool has_card(void);
/* Whether Auto takes it at any size, and without a self-check. Only the tests' runtime says so. */
bool tests_want_the_device(void);
/* For the runtimes. Auto starts again on the CPU after this kind of error. */
void fail_on_device(context *ctx, const char *format, ...) PRINTF_LIKE(2);

/* What a thread has asked of devices so far. */
typedef struct device_meter {
  int64_t launches, uploaded_bytes, downloaded_bytes;
  int64_t waits; /* copies that came after a launch */
  double wait_seconds, copy_seconds;
  bool busy;
  /* Optional: is called before each launch with its function's name, and after it with NULL. */
  void (*trace)(const char *name);
} device_meter;

device_meter *thread_meter(void);

/* Not initialised. */
device_block *device_allocate(context *ctx, int64_t count, size_t size);
device_block *device_filled(context *ctx, int64_t count, size_t size, int byte);
/* A new block; NULL for NULL. */
device_block *uploaded(context *ctx, const void *source, int64_t count, size_t size);
#define UPLOADED(ctx, array, count) uploaded(ctx, array, count, sizeof *(array))
/* A new array; NULL for NULL. */
void *downloaded(context *ctx, const device_block *source, int64_t count, size_t size);
/* Offsets and lengths are in bytes. */
void upload(context *ctx, const void *source, device_block *target, int64_t offset, int64_t bytes);
void download(context *ctx, const device_block *source, int64_t offset, int64_t bytes,
              void *target);

/* Fills, or uses, the items from `first` on. It runs on all threads at once, so that one thread's
 * work overlaps another's copy. */
typedef void piece_function(const void *user, void *items, int64_t first, int64_t count);
device_block *upload_pieces(context *ctx, int64_t count, size_t size, piece_function *fill,
                            const void *user);
void download_pieces(context *ctx, const device_block *source, int64_t count, size_t size,
                     piece_function *use, const void *user);
static inline int64_t items_in_piece(const context *ctx, size_t size) {
  return ctx->device->buffer_bytes / (int64_t)size;
}

/* For C++ alone. */
void *device_address(const device_block *block);

#endif
