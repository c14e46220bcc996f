// Runs tuned operations. Written by `gfxtune export`; do not edit.
//
// Open the bundle once for each device. After that a gfxtune_run_ function may be called from any
// thread: it queues the work on your stream and returns, with no allocation and no waiting. On the
// CPU it ignores the stream and does the work before it returns.
#include "gfxtune_table.h"

typedef enum {
    GFXTUNE_OK,
    GFXTUNE_NO_DEVICE,
    GFXTUNE_NO_INSTANCE,
    GFXTUNE_NULL_POINTER,
    GFXTUNE_RUNTIME_FAILED,
    GFXTUNE_NO_WORKSPACE,
    GFXTUNE_BAD_QUANTIZATION,
    GFXTUNE_BAD_LAYER
} gfxtune_status;

// A flag: if no tuned device has this one's number of compute units, use the nearest of its arch.
#define GFXTUNE_NEAREST_CUS 1
// A flag: the card must have a tuned one's name too. An H100 and an H200 differ in nothing else.
#define GFXTUNE_SAME_NAME 2

typedef struct gfxtune_bundle gfxtune_bundle;

// Loads the kernels for the runtime's device of this number.
gfxtune_status gfxtune_bundle_open(gfxtune_bundle **bundle, int ordinal, int flags);
// Only once its work is done.
void gfxtune_bundle_close(gfxtune_bundle *bundle);
// For the finders, which say how much workspace the best instance wants. With less, the best one
// that fits is run. A workspace is aligned to 16 bytes, and serves one stream at a time.
int gfxtune_bundle_device(const gfxtune_bundle *bundle);
const char *gfxtune_status_text(gfxtune_status status);

// For a problem with a `b_packing`, gfxtune_pack_OPERATION reorders B, its scales and its zero
// points, from the order that they have with b_packing=none. It works once, in host memory, and not
// in place; `m` does not matter. The packed scales take gfxtune_OPERATION_scale_bytes, and the rest
// keep their sizes. They serve only the bundle that packed them.
typedef struct {
    const void *b, *b_scale, *b_zero;
} gfxtune_weights;

typedef struct {
    void *b, *b_scale, *b_zero;
} gfxtune_packed_weights;
