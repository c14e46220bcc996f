#include "export/codegen/helpers.h"

#include "backend/devices.h"
#include "compiler/source.h"
#include "ops/dtype.h"

#include <stdlib.h>

bool helpers_are_needed(const Survey *survey) {
    FOR_EACH_TUNED (tuned, survey) {
        const Problem *problem = &tuned->problem;
        bool is_narrow = dtype_info((int)problem_integer(problem, "dtype"))->bits <= 8;
        if (tuned->best && (op_field(problem->op, "top_k", NULL) >= 0 ||
                            (is_narrow && op_field(problem->op, "a_block", NULL) >= 0)))
            return true;
    }
    return false;
}

bool helpers_build(const Device *device, const Toolchain *toolchain, Text *code, Error *error) {
    char *path = built_in_kernel_path(device_is_cpu(device) ? "helpers/cpu.c" : "helpers/gpu.hip");
    Text source = {0};
    bool ok = source_flatten(path, &source, error) &&
              (toolchain_build(toolchain, &(Unit){source.data, source_digest(source.data, ""), ""},
                               code, error) ||
               fail_within(error, "the bundle's helper kernels"));
    text_free(&source);
    free(path);
    return ok;
}
