// Loads and launches the kernels of kernels/reference/.
#ifndef GFXTUNE_HARNESS_CHECKER_H
#define GFXTUNE_HARNESS_CHECKER_H

#include "compiler/toolchain.h"
#include "harness/buffers.h"
#include "ops/call.h"

#include <reference/harness_arguments.h>

typedef enum {
    CHECK_FILL_INPUT,
    CHECK_PAIR_TERMS,
    CHECK_FILL_POISON,
    CHECK_COPY_ELEMENTS,
    CHECK_COMPARE_OUTPUT,
    CHECK_COUNT_TIES,
    CHECK_CHECKSUM,
    CHECK_SURVEY,
    CHECK_READ_THROUGH,
    CHECK_KERNEL_COUNT
} CheckKernel;

// One for each tensor, and a last one for the workspace.
enum { WORKSPACE_FINDINGS = MAX_TENSORS, FINDINGS_COUNT };
typedef gfxtune_findings Findings[FINDINGS_COUNT];

typedef struct {
    const Backend *backend;
    const Device *device;
    const Toolchain *toolchain;
    void *module, *kernels[CHECK_KERNEL_COUNT];
    void *reference_module;
    char *reference_macros;
    bool has_used_two_streams;

    // On the device:
    Block *scratch; // grows when it is needed, up to twice the last-level cache
    int64_t *wanted_rounds;
    Findings *findings; // for the launch on each clock, and then for the inputs after them all
} Checker;

// Close it whether or not this succeeds.
bool checker_open(Checker *checker, const Backend *backend, const Device *device,
                  const Toolchain *toolchain, Error *error);
void checker_close(Checker *checker);

bool checker_launch(const Checker *checker, CheckKernel kernel, const gfxtune_check_args *arguments,
                    Error *error);
bool checker_launch_survey(const Checker *checker, const gfxtune_survey_args *survey, Error *error);
// `entry` is a kernel of the operation's own file.
bool checker_launch_reference(Checker *checker, const char *entry, const Problem *problem,
                              const Call *call, const gfxtune_reference_header *header,
                              Error *error);
// Gives no more than an eviction takes, which is at least 32 MiB.
bool checker_reserve_scratch(const Checker *checker, int64_t bytes, Error *error);
int64_t checker_eviction_bytes(const Checker *checker);
bool checker_evict_caches(const Checker *checker, Error *error);
// Occupies the device, and not its caches, for about as long as it takes to queue these launches.
bool checker_keep_busy(const Checker *checker, int launches, Error *error);
// Once a process has launched on two streams, NVIDIA's driver takes about 0.35 us longer over every
// kernel of a graph, for good. This brings that about, and leaves later work on the first stream.
bool checker_use_two_streams(Checker *checker, Error *error);
// The same work on every run, whose time tells how the device itself is doing.
bool checker_launch_control(const Checker *checker, Error *error);

// Fills the compile cache with what checking the problem needs.
bool checker_build(const Toolchain *toolchain, const Problem *problem, Error *error);

#endif
