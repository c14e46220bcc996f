// Memory, launch and clock of one kind of device. A process uses one device, so a backend keeps
// its own state. Work is queued in order, and only `read`, `write`, `elapsed`, `wait` and
// `swap_streams` block.
#ifndef GFXTUNE_BACKEND_BACKEND_H
#define GFXTUNE_BACKEND_BACKEND_H

#include "base/text.h"

#include <stdint.h>

typedef struct {
    char backend[8];
    int ordinal;
    char arch[32]; // without feature suffixes
    char name[128];
    char driver[128];
    char bus_id[16]; // "0000:3b:00.0"; empty on the CPU
    int cu_count, wave_size;
    int simd_bytes; // a CPU's widest vector with fused multiply-add
    int64_t shared_limit, cache_bytes, memory_bytes;
} Device;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    bool overlaps; // it may start before the launch ahead of it ends, and waits for that itself
} LaunchShape;

enum { CLOCK_COUNT = 32, MOST_SEPARATE_ARGUMENTS = 64 };
enum { TENSOR_MAP_RANK = 3, WINDOW_AXES = 3, TENSOR_MAP_BYTES = 128 };

// A tensor, and the box in which a copy engine moves it. The first axis is contiguous.
typedef struct {
    int64_t element_bytes, swizzle_bytes;
    int64_t extents[TENSOR_MAP_RANK], box[TENSOR_MAP_RANK];
    int64_t stride_bytes[TENSOR_MAP_RANK - 1];
    // With `images`, the axes are the channels, columns and rows of each, and a box's lines are
    // windows: the first lies `first` from an image's start, and none beyond `last` from its end.
    // With `layers` too, an image is a volume of that many, and windows have a third axis.
    int images, layers;
    int16_t first[WINDOW_AXES], last[WINDOW_AXES], steps[WINDOW_AXES];
} TensorMapShape;

typedef struct {
    int (*device_count)(Error *error); // 0, with the reason, when there is none
    // Leaves alone what the runtime does not report.
    bool (*describe)(int ordinal, Device *device, Error *error);
    bool (*open)(int ordinal, Error *error);
    void *(*stream)(void);
    // Waits, and moves later work to the other of two streams. NULL on the CPU.
    bool (*swap_streams)(Error *error);

    int64_t (*free_bytes)(void);
    // Aligned to at least 256 bytes. Sets `out_of_memory` when that is why it failed.
    bool (*allocate)(int64_t bytes, void **memory, Error *error);
    void (*release)(void *memory, int64_t bytes);
    bool (*fill)(void *memory, int byte, int64_t bytes, Error *error);
    bool (*copy)(void *to, const void *from, int64_t bytes, Error *error);
    bool (*read)(void *host, const void *from, int64_t bytes, Error *error);
    bool (*write)(void *to, const void *host, int64_t bytes, Error *error);
    // Words `offset` to `offset + count` of the sequence that `seed` names.
    bool (*random)(uint32_t *words, int64_t count, uint64_t seed, int64_t offset, Error *error);

    // The file at `path` holds `code`; a backend uses whichever it needs.
    bool (*load)(const char *path, const Text *code, void **module, Error *error);
    void (*unload)(void *module);
    bool (*find_kernel)(void *module, const char *entry, unsigned shared_bytes, void **kernel,
                        Error *error);
    // The kernel takes `argument` as one struct, by value. A GPU's may instead take up to
    // MOST_SEPARATE_ARGUMENTS, each from the start of its own eight bytes.
    bool (*launch)(void *kernel, const LaunchShape *shape, const void *argument, size_t bytes,
                   Error *error);
    // With a pointer to each argument, whatever its size. NULL on the CPU.
    bool (*launch_list)(void *kernel, const LaunchShape *shape, void **arguments, Error *error);
    bool (*wait)(Error *error);
    // Fills TENSOR_MAP_BYTES at `map`, aligned to 64. NULL where there is no copy engine.
    bool (*encode_tensor_map)(void *map, void *memory, const TensorMapShape *shape, Error *error);

    bool (*start_clock)(int clock, Error *error);
    bool (*stop_clock)(int clock, Error *error);
    bool (*elapsed)(int clock, double *microseconds, Error *error);

    // Records launches and replays them without the host's overhead. NULL where there is none.
    bool (*begin_graph)(Error *error);
    bool (*end_graph)(void **graph, Error *error);
    bool (*upload_graph)(void *graph, Error *error); // which may launch it
    bool (*launch_graph)(void *graph, Error *error);
    void (*free_graph)(void *graph);
} Backend;

#endif
