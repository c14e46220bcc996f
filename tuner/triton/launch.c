#include "triton/launch.h"

#include "base/files.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_MODULES = 4096, MOST_ARGUMENTS = 128, MOST_MAPS = 4 };
enum { NO_TENSOR = -2, WORKSPACE = -1 };

struct TritonArgument {
    int tensor;
    json_int_t bits; // a number, which is read from the start, or an offset in the tensor
    bool is_map;
    TensorMapShape map;
};

static void *module_at(const json_t *address) {
    return (void *)(intptr_t)json_integer_value(address); // NOLINT(performance-no-int-to-ptr)
}

void triton_loader_trim(TritonLoader *loader) {
    if (json_object_size(loader->modules) < MOST_MODULES)
        return;
    const char *path = NULL;
    const json_t *address = NULL;
    json_object_foreach(loader->modules, path, address) {
        loader->backend->unload(module_at(address));
    }
    json_object_clear(loader->modules);
}

static bool load(TritonLoader *loader, const char *path, void **module, Error *error) {
    *module = module_at(json_object_get(loader->modules, path));
    if (*module)
        return true;
    Text code = {0};
    bool ok = read_file(path, &code, error) && loader->backend->load(path, &code, module, error);
    if (ok)
        json_object_set_new(loader->modules, path, json_integer((intptr_t)*module));
    text_free(&code);
    return ok;
}

static void read_integers(const json_t *object, const char *key, int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = json_integer_value(json_array_get(json_object_get(object, key), i));
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool read_argument(TritonLaunch *launch, json_t *description, const Backend *backend,
                          Error *error) {
    TritonArgument *argument = APPEND(launch->arguments, launch->argument_count);
    json_t *map = NULL;
    json_int_t scratch_bytes = 0;
    argument->tensor = NO_TENSOR;
    json_unpack(description, "{s?I, s?i, s?I, s?o, s?I}", "bits", &argument->bits, "tensor",
                &argument->tensor, "offset", &argument->bits, "map", &map, "scratch",
                &scratch_bytes);
    argument->is_map = map != NULL;
    argument->map = (TensorMapShape){.element_bytes = integer_at(map, "element_bytes"),
                                     .swizzle_bytes = integer_at(map, "swizzle_bytes"),
                                     .steps = {1, 1, 1}};
    read_integers(map, "extents", argument->map.extents, TENSOR_MAP_RANK);
    read_integers(map, "box", argument->map.box, TENSOR_MAP_RANK);
    read_integers(map, "stride_bytes", argument->map.stride_bytes, TENSOR_MAP_RANK - 1);
    if (map && !backend->encode_tensor_map)
        return fail(error, EXIT_USAGE, "this backend has no tensor maps");
    if (scratch_bytes && !block_allocate(backend, &launch->scratch, scratch_bytes, error))
        return false;
    if (scratch_bytes)
        argument->bits = (intptr_t)launch->scratch.memory;
    return true;
}

static bool read_arguments(TritonLaunch *launch, const json_t *list, const Backend *backend,
                           Error *error) {
    size_t maps = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_argument(launch, json_array_get(list, i), backend, error))
            return false;
        maps += launch->arguments[i].is_map;
    }
    return (launch->argument_count <= MOST_ARGUMENTS && maps <= MOST_MAPS) ||
           fail(error, EXIT_USAGE, "a launch may have up to %d arguments, %d of them tensor maps",
                MOST_ARGUMENTS, MOST_MAPS);
}

bool triton_launch_read(TritonLaunch *launch, json_t *description, TritonLoader *loader,
                        Error *error) {
    const Backend *backend = loader->backend;
    int64_t grid[3], shared_bytes = integer_at(description, "shared_bytes");
    if (shared_bytes > loader->shared_limit)
        return fail(error, EXIT_USAGE,
                    "needs %" PRId64 " bytes of shared memory, and there are %" PRId64,
                    shared_bytes, loader->shared_limit);
    read_integers(description, "grid", grid, 3);
    launch->shape = (LaunchShape){{(unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2]},
                                  {(unsigned)integer_at(description, "threads"), 1, 1},
                                  (unsigned)shared_bytes,
                                  json_is_true(json_object_get(description, "overlaps"))};
    launch->is_staging = json_is_true(json_object_get(description, "is_staging"));
    void *module = NULL;
    return load(loader, json_string_value(json_object_get(description, "code")), &module, error) &&
           backend->find_kernel(module, json_string_value(json_object_get(description, "entry")),
                                launch->shape.shared_bytes, &launch->kernel, error) &&
           read_arguments(launch, json_object_get(description, "arguments"), backend, error);
}

void triton_launch_free(TritonLaunch *launch, const Backend *backend) {
    block_free(backend, &launch->scratch);
    free(launch->arguments);
}

bool triton_launch_enqueue(const TritonLaunch *launch, const Backend *backend, void *const *tensors,
                           void *workspace, Error *error) {
    _Alignas(64) char maps[MOST_MAPS][TENSOR_MAP_BYTES];
    char *pointers[MOST_ARGUMENTS];
    void *arguments[MOST_ARGUMENTS + 1] = {0};
    for (size_t i = 0, map_count = 0; i < launch->argument_count; i++) {
        TritonArgument *argument = &launch->arguments[i];
        if (argument->tensor == NO_TENSOR) {
            arguments[i] = &argument->bits;
            continue;
        }
        char *start = argument->tensor == WORKSPACE ? workspace : tensors[argument->tensor];
        pointers[i] = start + argument->bits;
        arguments[i] = argument->is_map ? (void *)maps[map_count++] : (void *)&pointers[i];
        if (argument->is_map &&
            !backend->encode_tensor_map(arguments[i], pointers[i], &argument->map, error))
            return false;
    }
    return backend->launch_list(launch->kernel, &launch->shape, arguments, error);
}
