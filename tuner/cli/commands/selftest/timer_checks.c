#include "cli/commands/selftest/timer_checks.h"

#include "backend/devices.h"
#include "base/clock.h"
#include "compiler/toolchain.h"

#include <math.h>

enum { PATTERN = 0x5a, COPY_BYTES = 16 << 20, MOST_COPIES = 4096 };
enum { LONG_GRAPH = 32, COPIES_AHEAD = 32, GRAPH_REPEATS = 5 };
// The host's own delays, tens of microseconds, are lost in this.
static const double enough_us = 50e3;
static const double tolerance = 0.1, clock_tick_us = 0.5;

static const char empty_kernel[] = "#ifdef __cplusplus\n"
                                   "extern \"C\" __attribute__((global))\n"
                                   "#endif\n"
                                   "void nothing(long unused) {}\n";

typedef struct {
    const Device *device;
    const Backend *backend;
    char *memory; // a copy's source, and then its target
} OpenDevice;

// Each check describes what it found in `finding`, and gives whether that is good.
static bool queue_copies(const OpenDevice *open, int copies, Error *error) {
    bool ok = true;
    for (int i = 0; ok && i < copies; i++)
        ok = open->backend->copy(open->memory + COPY_BYTES, open->memory, COPY_BYTES, error);
    return ok;
}

// Times copies by the device's clock and by the host's.
static bool compare_clocks(const OpenDevice *open, Error *finding) {
    const Backend *backend = open->backend;
    bool ok = backend->fill(open->memory, PATTERN, COPY_BYTES, finding) &&
              backend->fill(open->memory + COPY_BYTES, 0, COPY_BYTES, finding);
    double device_us = 0, host_us = 0, bytes = 0;
    for (int copies = 1; ok && host_us < enough_us && copies <= MOST_COPIES; copies *= 4) {
        ok = backend->wait(finding);
        double started_at = clock_seconds();
        ok = ok && backend->start_clock(0, finding) && queue_copies(open, copies, finding) &&
             backend->stop_clock(0, finding) && backend->elapsed(0, &device_us, finding);
        host_us = 1e6 * (clock_seconds() - started_at);
        bytes = 2.0 * COPY_BYTES * copies;
    }
    unsigned char last = 0;
    if (!ok || !backend->read(&last, open->memory + COPY_BYTES + COPY_BYTES - 1, 1, finding))
        return false;
    if (last != PATTERN)
        return fail(finding, EXIT_MACHINE, "a copy on the device did not arrive");
    error_set(finding, EXIT_FOUND,
              "copies took %.1f ms by the device's clock and %.1f ms by the host's: %.0f GB/s",
              device_us / 1e3, host_us / 1e3, bytes / host_us / 1e3);
    return fabs(device_us / host_us - 1) <= tolerance;
}

// The least time of one launch, in a graph that is queued behind other work.
static bool time_graph(const OpenDevice *open, void *kernel, int launches, double *least_us,
                       Error *error) {
    const Backend *backend = open->backend;
    const LaunchShape shape = {{1, 1, 1}, {1, 1, 1}};
    const int64_t argument = 0;
    bool ok = backend->begin_graph(error);
    for (int i = 0; ok && i < launches; i++)
        ok = backend->launch(kernel, &shape, &argument, sizeof argument, error);
    void *graph = NULL;
    if (!ok || !backend->end_graph(&graph, error))
        return false;
    ok = backend->upload_graph(graph, error);
    *least_us = INFINITY;
    for (int i = 0; ok && i < GRAPH_REPEATS; i++) {
        double us = 0;
        ok = queue_copies(open, COPIES_AHEAD, error) && backend->start_clock(0, error) &&
             backend->launch_graph(graph, error) && backend->stop_clock(0, error) &&
             backend->elapsed(0, &us, error);
        *least_us = fmin(*least_us, us / launches);
    }
    backend->free_graph(graph);
    return ok;
}

// Short kernels are timed many to a graph. If the runtime leaves gaps between a graph's launches,
// each takes longer there than alone, and all such times are too long.
static bool compare_graphs(const OpenDevice *open, Error *finding) {
    Toolchain toolchain;
    Unit unit = {empty_kernel, digest_start(), ""};
    digest_add(&unit.source_digest, empty_kernel);
    void *module = NULL, *kernel = NULL;
    double alone_us = 0, among_us = 0;
    bool ok = toolchain_open(&toolchain, open->device, NULL, finding) &&
              toolchain_load(&toolchain, &unit, open->backend, &module, finding) &&
              open->backend->find_kernel(module, "nothing", 0, &kernel, finding) &&
              time_graph(open, kernel, 1, &alone_us, finding) &&
              time_graph(open, kernel, LONG_GRAPH, &among_us, finding);
    toolchain_close(&toolchain);
    if (ok)
        error_set(finding, EXIT_FOUND,
                  "an empty kernel took %.1f us in a graph of 1 and %.1f us in a graph of %d",
                  alone_us, among_us, LONG_GRAPH);
    return ok && among_us <= alone_us * (1 + tolerance) + clock_tick_us;
}

static bool add_row(Table *table, const char *name, bool passed, const Error *finding) {
    table_text(table, "check", name);
    table_text(table, "verdict", passed ? "ok" : "FAILED");
    table_text(table, "detail", finding->text);
    table_end_row(table);
    return passed;
}

int add_timer_rows(Table *table, const Device *device) {
    Error finding;
    OpenDevice open = {device, backend_load(device->backend, &finding)};
    const int64_t bytes = INT64_C(2) * COPY_BYTES;
    if (!open.backend || !open.backend->open(device->ordinal, &finding) ||
        !open.backend->allocate(bytes, (void **)&open.memory, &finding))
        return !add_row(table, "timer", false, &finding);
    int failures = !add_row(table, "timer", compare_clocks(&open, &finding), &finding);
    if (open.backend->begin_graph)
        failures += !add_row(table, "graphs", compare_graphs(&open, &finding), &finding);
    open.backend->release(open.memory, bytes);
    return failures;
}
