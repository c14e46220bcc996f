// The host as a device: code objects are shared libraries, and a launch is a call.
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

// Its code is for one model of processor.
enum { GFXTUNE_NEEDS_SAME_NAME = 1 };

typedef int gfxtune_context;
typedef void *gfxtune_kernel;

typedef struct {
    void *handle;
    int file; // kept open, since dlopen knows libraries by name
} gfxtune_module;

static void gfxtune_read_processor_name(char *name, size_t size) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "model name", strlen("model name")) == 0) {
            const char *value = line + strlen("model name");
            value += strspn(value, " \t:");
            snprintf(name, size, "%.*s", (int)strcspn(value, "\n"), value);
            break;
        }
    }
    if (file)
        fclose(file);
}

static int gfxtune_attach(gfxtune_context *context, int ordinal, gfxtune_card *card) {
    struct utsname system;
    cpu_set_t cores;
    if (ordinal != 0 || uname(&system) != 0)
        return 0;
    *context = 0;
    snprintf(card->arch, sizeof card->arch, "%s", system.machine);
    snprintf(card->name, sizeof card->name, "%s", system.machine);
    gfxtune_read_processor_name(card->name, sizeof card->name);
    card->count = sched_getaffinity(0, sizeof cores, &cores) == 0
                      ? CPU_COUNT(&cores)
                      : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return 1;
}

static void gfxtune_detach(gfxtune_context context) {
    (void)context;
}

static int gfxtune_enter(gfxtune_context context, gfxtune_context *previous) {
    *previous = context;
    return 1;
}

static void gfxtune_leave(gfxtune_context context, gfxtune_context previous) {
    (void)context, (void)previous;
}

// OpenMP's threads outlive a call, and would crash if their runtime were unloaded with a kernel.
static void gfxtune_keep_openmp(void *handle) {
    Dl_info library;
    void *symbol = dlsym(handle, "omp_get_num_threads");
    if (symbol && dladdr(symbol, &library))
        (void)dlopen(library.dli_fname, RTLD_NOW | RTLD_NODELETE);
}

static int gfxtune_load(const gfxtune_code *code, gfxtune_module *module) {
    char path[64];
    int file = memfd_create("kernel", MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    int written = file >= 0 && write(file, code->bytes, code->size) == (ssize_t)code->size;
    module->handle = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    module->file = file;
    if (module->handle)
        gfxtune_keep_openmp(module->handle);
    else if (file >= 0)
        close(file);
    return module->handle != NULL;
}

static void gfxtune_unload(gfxtune_module module) {
    dlclose(module.handle);
    close(module.file);
}

static int gfxtune_resolve(gfxtune_module module, const char *entry, int64_t shared_limit,
                           gfxtune_kernel *kernel) {
    (void)shared_limit;
    *kernel = dlsym(module.handle, entry);
    return *kernel != NULL;
}

static int gfxtune_clear(void *memory, int64_t bytes, void *stream) {
    (void)stream;
    memset(memory, 0, (size_t)bytes);
    return 1;
}

#ifdef GFXTUNE_COPIES_C
static int gfxtune_copy(void *to, const void *from, int64_t bytes, void *stream) {
    (void)stream;
    memcpy(to, from, (size_t)bytes);
    return 1;
}
#endif

static int gfxtune_encode(void *encoded, const void *memory, const gfxtune_map *map) {
    (void)encoded, (void)memory, (void)map;
    return 0;
}

// A struct this large travels as the kernel's own does, and the kernel sees just its start.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static int gfxtune_start(gfxtune_kernel kernel, const gfxtune_launch *launch,
                         gfxtune_arguments *arguments, void *stream) {
    (void)launch, (void)stream;
    void (*function)(gfxtune_arguments);
    memcpy(&function, &kernel, sizeof function);
    function(*arguments);
    return 1;
}
